"""Where a table's rows lie, and which of them each cell takes up."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from kg.extract.readers.pdf.blocks import Block, is_ruled_between
from kg.extract.readers.pdf.geometry import Rect, enclose

_CITATION_ALONE = re.compile(r"[(\[][^()]*(?:(?:19|20)\d\d[a-z]?\)|\d\])\W?$")
_UNFINISHED = re.compile(r".*(?:\([^)]*|\w[,&]| \+| with| and)$")


@dataclass(slots=True, eq=False)
class _Level:
    """Cells that stand at one height."""

    top: float
    bottom: float
    blocks: list[Block]


def place_in_rows(blocks: list[Block], rules: list[Rect]) -> list[Rect]:
    """Sets each block's rows, and returns the rows' boxes."""
    levels = _rows(_levels(blocks), rules)
    tops = [level.top for level in levels]
    bottoms = [level.bottom for level in levels]
    for block in blocks:
        top, bottom = _core(block)
        first, last = bisect_right(bottoms, top), bisect_left(tops, bottom) - 1
        if first > last:  # It lies between two rows.
            first, last = max(last, 0), min(first, len(levels) - 1)
        if first < last and is_ruled_between(levels[first].blocks[0], block, rules):
            first += 1
        block.first_row, block.last_row = first, last
    return [enclose(level.blocks) for level in levels]


def _rows(levels: list[_Level], rules: list[Rect]) -> list[_Level]:
    chosen = _disjoint(levels)
    floating = set(chosen) - set(_without_floating(chosen, rules))
    if not floating:
        return chosen
    # A floating level may have crowded out a true row.
    return _without_floating(_disjoint([one for one in levels if one not in floating]), rules)


def _core(block: Block) -> tuple[float, float]:
    """Lines of tight rows touch, so their fringes are left out."""
    fringe = min(0.08 * block.lines[0].size, block.height / 4)
    return block.top + fringe, block.bottom - fringe


def _levels(blocks: list[Block]) -> list[_Level]:
    levels: list[_Level] = []
    for block in sorted(blocks, key=lambda block: (len(block.lines), block.middle)):
        top, bottom = _core(block)
        near = 0.25 * block.lines[0].size
        last = levels[-1] if levels else None
        if last and abs(last.top - top) < near and abs(last.bottom - bottom) < near:
            last.blocks.append(block)
        else:
            levels.append(_Level(top, bottom, [block]))
    return levels


def _disjoint(levels: list[_Level]) -> list[_Level]:
    """The most and fullest levels that do not overlap. The others span rows."""
    levels.sort(key=lambda level: level.bottom)
    bottoms = [level.bottom for level in levels]
    best, previous = [0.0], []
    for index, level in enumerate(levels):
        previous.append(min(bisect_right(bottoms, level.top), index))
        weight = 1 + 0.2 * len(level.blocks) - (level.bottom - level.top) / 1000
        best.append(max(best[-1], best[previous[-1]] + weight))
    chosen, index = [], len(levels)
    while index:
        if best[index] == best[index - 1]:
            index -= 1
        else:
            chosen.append(levels[index - 1])
            index = previous[index - 1]
    return chosen[::-1]


def _without_floating(levels: list[_Level], rules: list[Rect]) -> list[_Level]:
    """In a roomy table, a cell centred on two rows fits between them without touching either."""
    if len(levels) < 3:
        return levels
    pitch = median(below.top - above.top for above, below in pairwise(levels))
    kept = levels[:1]
    for index, (level, below) in enumerate(pairwise(levels[1:]), 1):
        above = kept[-1]
        own, upper, lower = (
            {column for block in one.blocks for column in block.columns}
            for one in (level, above, below)
        )
        cut_by_rule = any(level.top < rule.middle < level.bottom for rule in rules)
        squeezed = below.top - above.top < 1.45 * pitch
        heads = any(_lies_just_over(level, later) for later in levels[index + 2 : index + 4])
        if own & (upper | lower) or heads or not (cut_by_rule or squeezed):
            kept.append(level)
    return [*kept, levels[-1]]


def _lies_just_over(level: _Level, other: _Level) -> bool:
    return other.top - level.bottom < 1.3 * level.blocks[0].lines[0].size and all(
        any(set(block.columns) & set(under.columns) for under in other.blocks)
        for block in level.blocks
    )


def join_broken_labels(blocks: list[Block], rules: list[Rect]) -> list[Block]:
    """A label that its author broke over two rows, such as a name and its citation, as one."""
    by_row: dict[int, list[Block]] = {}
    for block in blocks:
        by_row.setdefault(block.first_row, []).append(block)
    absorbed = set()
    for row in sorted(by_row):
        upper, lower = by_row[row], by_row.get(row + 1, [])
        if len(upper) != 1 and len(lower) != 1:
            continue
        for above in upper:
            for below in lower:
                if above not in absorbed and _is_broken_label(above, below, rules):
                    keeper, other = (above, below) if len(lower) == 1 else (below, above)
                    keeper.absorb(other)
                    absorbed.add(other)
    return [block for block in blocks if block not in absorbed]


def _is_broken_label(above: Block, below: Block, rules: list[Rect]) -> bool:
    return (
        above.first_column == below.first_column
        and not above.is_numeric
        and below.top - above.bottom < 0.6 * below.lines[0].size
        and bool(_CITATION_ALONE.match(below.text) or _UNFINISHED.match(above.text))
        and not _CITATION_ALONE.match(above.text)
        and not is_ruled_between(above, below, rules)
    )
