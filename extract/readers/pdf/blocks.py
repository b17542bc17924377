"""The phrases of a table gathered into cells, which may have several lines."""

import re
from dataclasses import dataclass
from itertools import pairwise

from kg.extract.readers.pdf.columns import Columns
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.words import Line, line_of

_LINE_PITCH = 1.65
"""The most, in ems, from one line of a cell to the next."""
_BARE_NUMBER = re.compile(r"[-−+]?\d*[.,]?\d+%?[*∗†‡]*$|[-–—]$")


@dataclass(slots=True, eq=False)
class Block(Rect):
    """A cell in the making."""

    lines: list[Line]
    first_column: int
    last_column: int
    first_row: int = 0
    last_row: int = 0

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def is_numeric(self) -> bool:
        return self.lines[0].is_numeric

    @property
    def columns(self) -> range:
        return range(self.first_column, self.last_column + 1)

    @property
    def rows(self) -> range:
        return range(self.first_row, self.last_row + 1)

    def absorb(self, other: "Block") -> None:
        box = enclose([self, other])
        self.left, self.top, self.right, self.bottom = box.left, box.top, box.right, box.bottom
        self.lines = sorted(self.lines + other.lines, key=lambda line: line.order)
        self.first_column = min(self.first_column, other.first_column)
        self.last_column = max(self.last_column, other.last_column)


def gather_blocks(rows: list[list[Line]], columns: Columns, rules: list[Rect]) -> list[Block]:
    """In the order of drawing."""
    blocks = [block for row in rows for block in _blocks_of_row(row, columns)]
    blocks.sort(key=lambda block: block.lines[0].order)
    stacks = _stacks(blocks, rules)
    # Some tables list their rows inside tall cells. Their lines are rows, not one cell's.
    listed = sum(_bare(a) and _bare(b) for stack in stacks for a, b in pairwise(stack)) > 1
    numeric_baselines = {round(row[0].baseline) for row in rows if any(p.is_numeric for p in row)}
    cells: list[Block] = []
    for index, stack in enumerate(stacks):
        before = stacks[index - 1][-1] if index else None
        start = _start_of_cell(stack, before, stacks[index + 1 : index + 30])
        cells += stack[: start + 1]
        for above, below in pairwise(stack[start:]):
            both = {round(block.lines[-1].baseline) for block in (above, below)}
            if (_bare(above) and _bare(below)) or (listed and both <= numeric_baselines):
                cells.append(below)
            else:
                cells[-1].absorb(below)
    return cells


def _bare(block: Block) -> bool:
    return bool(_BARE_NUMBER.match(block.lines[-1].text))


def _blocks_of_row(row: list[Line], columns: Columns) -> list[Block]:
    blocks: list[Block] = []
    for phrase in row:
        first, last = columns.covered_by(phrase)
        block = Block(phrase.left, phrase.top, phrase.right, phrase.bottom, [phrase], first, last)
        if not blocks or first > blocks[-1].last_column:
            blocks.append(block)
            continue
        before = blocks[-1]
        far_apart = phrase.left - before.right > phrase.size
        if far_apart and last > before.last_column and before.first_column < first:
            # Two spanning cells reach into the same column: it goes to the one that covers more.
            extent = columns.extents[first]
            if before.shared_width(extent) >= phrase.shared_width(extent):
                block.first_column += 1
            else:
                before.last_column -= 1
            blocks.append(block)
        else:
            before.absorb(block)
            if not any(line.angle for line in before.lines):
                words = [word for line in before.lines for word in line.words]
                before.lines = [line_of(sorted(words, key=lambda word: word.left))]
    return blocks


def _stacks(blocks: list[Block], rules: list[Rect]) -> list[list[Block]]:
    """Runs of phrases of which each is drawn straight after the one above it."""
    stacks: list[list[Block]] = []
    for block in blocks:
        if stacks and _lies_under(block, stacks[-1][-1], rules):
            stacks[-1].append(block)
        else:
            stacks.append([block])
    return stacks


def _lies_under(below: Block, above: Block, rules: list[Rect]) -> bool:
    upper, lower = above.lines[-1], below.lines[0]
    if upper.angle or lower.angle:
        same_way = upper.angle == lower.angle and upper.shared_height(lower) > 0
        return same_way and above.columns == below.columns
    if below.first_column < above.first_column - (not above.is_numeric):
        return False  # A row across the table, which follows the last cell of the row above.
    drop = (lower.baseline - upper.baseline) / max(upper.size, lower.size)
    return (
        0.3 < drop < _LINE_PITCH
        and (above.shared_width(below) > 0 or above.columns == below.columns)
        and not is_ruled_between(above, below, rules)
    )


def is_ruled_between(above: Rect, below: Rect, rules: list[Rect]) -> bool:
    return any(
        above.middle < rule.middle < below.middle and rule.left < below.centre < rule.right
        for rule in rules
    )


def _start_of_cell(stack: list[Block], before: Block | None, later: list[list[Block]]) -> int:
    """From which phrase on the stack is one cell. Those before it are rows of their own."""
    last = stack[-1]
    if len(stack) == 1 or last.lines[0].angle:
        return 0
    size, foot = last.lines[0].size, last.lines[0].baseline
    rest_of_row: list[Block] = []
    for other in later:
        if other[0].left < (rest_of_row[-1] if rest_of_row else last).centre:
            break
        if other[0].top > last.bottom:
            break
        rest_of_row.append(other[0])
    head = stack[0].lines[0].baseline
    if before and before.right < stack[0].left and before.bottom > stack[0].top - 3 * size:
        goes_on_level = bool(rest_of_row) and abs(rest_of_row[0].lines[0].baseline - foot) < 1
        starts_row = goes_on_level and before.lines[-1].baseline < foot - 0.3 * size
        under_wider_header = bool(rest_of_row) and rest_of_row[0].shared_width(stack[-2]) > 0
        if before.lines[-1].baseline > head - 0.3 * size and not (starts_row or under_wider_header):
            return 0
    if not rest_of_row:
        return len(stack) - 1
    highest = min(other.lines[0].baseline for other in rest_of_row)
    mirrored = 2 * highest - foot - 0.5 * size
    if highest > foot - 0.3 * size:
        return len(stack) - 1
    return next(index for index, block in enumerate(stack) if block.lines[0].baseline > mirrored)
