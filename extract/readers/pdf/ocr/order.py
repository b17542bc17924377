"""The order in which a typesetter would have drawn the phrases: by column, and there by row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kg.extract.readers.pdf.blocks import is_ruled_between
from kg.extract.readers.pdf.drawing import Glyph
from kg.extract.readers.pdf.geometry import Rect, enclose

_MIN_GUTTER = 7.0
_PROSE_WORDS = 6
_NUMBER = re.compile(r"[-+]?(?:\d*\.\d|[\d,]+%?$)")
_CELL_PITCH = 1.4
"""In ems."""


@dataclass(slots=True, eq=False)
class Text(Rect):
    words: list[list[Glyph]]

    @property
    def baseline(self) -> float:
        return self.words[0][0].y

    @property
    def size(self) -> float:
        return self.words[0][0].size

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.match("".join(glyph.text for glyph in self.words[0])))


def in_order(texts: Sequence[Text], rules: Sequence[Rect]) -> list[Text]:
    """The lines of a header's cell follow each other, which is what makes them one cell."""
    rows = _in_rows(texts, rules)
    heads = [row for row in rows if not any(text.is_number for text in row)]
    next_lines: dict[Text, Text] = {}
    for place, row in enumerate(heads):
        lower = [text for later in heads[place + 1 : place + 3] for text in later]
        for text in row:
            under = [other for other in lower if _is_under(other, text)]
            if len(under) == 1 and _is_next_line(under[0], text, rules):
                next_lines[text] = under[0]
    ordered: dict[Text, None] = {}
    for row in rows:
        for first in row:
            line: Text | None = first
            while line:
                ordered.setdefault(line)
                line = next_lines.get(line)
    return list(ordered)


def _is_under(lower: Text, upper: Text) -> bool:
    drop = (lower.baseline - upper.baseline) / upper.size
    return upper.shared_width(lower) > 0 and 0.7 < drop < _CELL_PITCH


def _is_next_line(lower: Text, upper: Text, rules: Sequence[Rect]) -> bool:
    return (
        max(len(lower.words), len(upper.words)) < _PROSE_WORDS
        and abs(lower.centre - upper.centre) < 0.25 * upper.size
        and not is_ruled_between(upper, lower, list(rules))
    )


def _in_rows(texts: Sequence[Text], rules: Sequence[Rect]) -> list[list[Text]]:
    """Cuts the page again and again: beside prose if it can, or else at the widest blank band."""
    rows: list[list[Text]] = []
    waiting: list[list[Rect]] = [[*texts, *(rule for rule in rules if rule.width > rule.height)]]
    while waiting:
        items = waiting.pop()
        inside = [item for item in items if isinstance(item, Text)]
        parts = len(inside) > 1 and (_columns(items) or _bands(items))
        if parts:
            waiting += reversed(parts)
        else:
            rows += _rows(inside)
    return rows


def _gaps(
    items: list[Rect], span: Callable[[Rect], tuple[float, float]]
) -> list[tuple[float, int]]:
    """Sorts the items, and gives the width of each gap with the number of items before it."""
    items.sort(key=span)
    gaps, reached = [], span(items[0])[1]
    for count, (start, end) in enumerate(map(span, items)):
        if start > reached:
            gaps.append((start - reached, count))
        reached = max(reached, end)
    return sorted(gaps, reverse=True)


def _columns(items: list[Rect]) -> list[list[Rect]] | None:
    for width, count in _gaps(items, lambda item: (item.left, item.right)):
        sides = [items[:count], items[count:]]
        if width >= _MIN_GUTTER and any(map(_is_prose, sides)):
            return sides
    return None


def _is_prose(items: list[Rect]) -> bool:
    least = max(0.75 * enclose(items).width, 130)
    lines = (item for item in items if isinstance(item, Text) and item.width > least)
    return any(len(line.words) >= _PROSE_WORDS for line in lines)


def _bands(items: list[Rect]) -> list[list[Rect]] | None:
    gaps = _gaps(items, lambda item: (item.top, item.bottom))
    return [items[: gaps[0][1]], items[gaps[0][1] :]] if gaps else None


def _rows(texts: list[Text]) -> list[list[Text]]:
    rows: list[list[Text]] = []
    for text in sorted(texts, key=lambda text: text.baseline):
        if rows and text.baseline - rows[-1][0].baseline < 0.25 * text.size:
            rows[-1].append(text)
        else:
            rows.append([text])
    return [sorted(row, key=lambda text: text.left) for row in rows]
