"""Where a table's columns part, judged by the gaps that its rows have in common."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.tight import cut_tight_rows, is_aligned
from kg.extract.readers.pdf.words import CELL_GAP, Line, Word, baselines, line_of

_STARTS_NUMBER = re.compile(r"[-−–]?\d*\.\d|[-–—]$")
_ENDS_NUMBER = re.compile(r"\d\.\d+[%)*∗†‡]*$")
_FIGURE = re.compile(r"\d[\d.,]*[%kKMGB]?(?:\([\d.%+\-]+\))?$")
_THOUSANDS = re.compile(r"\d{1,3} \d{3}(?!\d)")
_ANNEX = re.compile(r"[±(\[↑↓/]|\+/?-")
"""How a spread, a gain or a citation starts, which belong to the cell on their left."""
_MAX_CELL_LINES = 12
_OVERHANG = 0.8
"""By how many points a cell may reach over a separator without spanning it."""


@dataclass(frozen=True, slots=True)
class _Gap:
    left: float
    right: float
    between_numbers: bool


@dataclass(slots=True)
class Columns:
    separators: list[float]
    extents: list[Rect]
    """How far each column's own cells reach."""

    def covered_by(self, rect: Rect) -> tuple[int, int]:
        return _covered(self.separators, rect)


def _covered(separators: list[float], rect: Rect) -> tuple[int, int]:
    inset = min(_OVERHANG, rect.width / 2)
    return bisect_left(separators, rect.left + inset), bisect_left(separators, rect.right - inset)


def find_columns(lines: list[Line], verticals: list[Rect]) -> tuple[Columns, list[list[Line]]]:
    """The columns, and for each baseline the phrases on it, cut where the columns part."""
    stretched = _stretched_spaces(lines)
    rows = [_phrases(row, verticals, stretched) for row in baselines(lines)]
    columns = _columns(rows, verticals)
    recut = cut_tight_rows(rows, columns.extents)
    if sum(map(len, recut)) > sum(map(len, rows)):
        columns = _columns(recut, verticals)
    return columns, recut


def _stretched_spaces(lines: list[Line]) -> set[Word]:
    """The words that follow a space in a justified cell, where spaces may be wider than gaps.

    Such a cell gives itself away: its lines are drawn before its row goes on at the top.
    """
    drawn = sorted((line for line in lines if not line.angle), key=lambda line: line.order)
    words: set[Word] = set()
    for index, (first, second) in enumerate(pairwise(drawn)):
        head = [word for word in first.words if word.left > second.left - 0.5]
        if not head or head[0].left > second.left + 0.5 or second.top < first.middle:
            continue
        paragraph = [head]
        for line in drawn[index + 1 : index + _MAX_CELL_LINES]:
            if abs(line.left - second.left) < 0.5:
                paragraph.append(line.words)
                continue
            if abs(line.baseline - first.baseline) < 1 and line.left > first.right:
                words.update(word for row in paragraph if _is_justified(row) for word in row[1:])
            break
    return words


def _is_justified(words: list[Word]) -> bool:
    gaps = [b.left - a.right for a, b in pairwise(words) if a.text[-1].isalnum()]
    return not gaps or (max(gaps) - min(gaps) < 0.3 and words[-1].text[-1] not in "0123456789%")


def _phrases(row: list[Line], verticals: list[Rect], stretched: set[Word]) -> list[Line]:
    middle = row[0].middle
    walls = sorted(rule.centre for rule in verticals if rule.top < middle < rule.bottom)
    words = sorted((w for line in row if not line.angle for w in line.words), key=lambda w: w.left)
    groups: list[list[Word]] = []
    for word in words:
        if groups and (word in stretched or not _parted(groups[-1][-1], word, walls)):
            groups[-1].append(word)
        else:
            groups.append([word])
    phrases = [line_of(group) for group in groups] + [line for line in row if line.angle]
    return sorted(phrases, key=lambda phrase: phrase.left)


def _parted(left: Word, right: Word, walls: list[float]) -> bool:
    if right.left - left.right > CELL_GAP * max(left.size, right.size):
        return True
    if bisect_left(walls, left.right - 0.5) < bisect_left(walls, right.left + 0.5):
        return True
    if right.size < 0.9 * left.size or right.text in "-–—" or left.text in "-–—":
        return left.text == right.text
    if _FIGURE.match(left.text) and _FIGURE.match(right.text) and left.text[-1] not in ".,":
        return not _THOUSANDS.match(f"{left.text} {right.text}")
    return bool(_ENDS_NUMBER.search(left.text) and _STARTS_NUMBER.match(right.text))


def _columns(rows: list[list[Line]], verticals: list[Rect]) -> Columns:
    separators = _without_annexes(_separators(rows, verticals), rows)
    extents = _extents(rows, separators)
    while None in extents and separators:
        separators.pop(max(extents.index(None) - 1, 0))
        extents = _extents(rows, separators)
    return Columns(separators, [extent for extent in extents if extent])


def _separators(rows: list[list[Line]], verticals: list[Rect]) -> list[float]:
    """The fewest places such that every gap between two phrases of a row holds one."""
    beside = [gap for pair in _overlapping(rows) for gap in _gaps_across(*pair)]
    beside += _gaps_after_turned_labels(rows)
    rows = [row for row in rows if len(row) > 1]
    gaps = beside + [
        _Gap(a.right, b.left, a.is_numeric and b.is_numeric and not _ANNEX.match(b.text))
        for row in rows
        for a, b in pairwise(row)
        if a.right < b.left
    ]
    lefts = sorted(phrase.left for row in rows for phrase in row)
    rights = sorted(phrase.right for row in rows for phrase in row)
    edges = sorted({*lefts, *rights, *(x for gap in beside for x in (gap.left, gap.right))})

    def crossing(x: float) -> int:
        return bisect_left(lefts, x) - bisect_right(rights, x)

    separators = []
    gaps.sort(key=lambda gap: gap.right)
    while gaps:
        first = gaps[0]
        starts = sorted(gap.left for gap in gaps if gap.left < first.right)
        inside = edges[bisect_left(edges, first.left) : bisect_right(edges, first.right)]
        _, _, x = max(
            (bisect_left(starts, (a + b) / 2) - crossing((a + b) / 2), b - a, (a + b) / 2)
            for a, b in pairwise(inside)
        )
        support = [gap for gap in gaps if gap.left < x < gap.right] or [first]
        walled = any(first.left < rule.centre < first.right for rule in verticals)
        numbers = sum(gap.between_numbers for gap in support)
        if len(support) + 4 * numbers + 2 * walled > crossing(x):
            separators.append(x)
            gaps = [gap for gap in gaps[1:] if not gap.left < x < gap.right]
        else:
            gaps = gaps[1:]
    return sorted(separators)


def _overlapping(rows: list[list[Line]]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Neighbouring baselines that share some height, as a cell of several rows does with each."""
    for above, below in pairwise(rows):
        if enclose(above).shared_height(enclose(below)) > 0.1 * above[0].size:
            yield above, below


def _gaps_across(one: list[Line], other: list[Line]) -> Iterator[_Gap]:
    pairs = list(pairwise(sorted([*one, *other], key=lambda phrase: phrase.left)))
    if any(a.right > b.left for a, b in pairs):
        return
    for a, b in pairs:
        if (a in one) != (b in one) and b.left - a.right > 1 and a.shared_height(b) > 0:
            yield _Gap(a.right, b.left, False)


def _gaps_after_turned_labels(rows: list[list[Line]]) -> Iterator[_Gap]:
    """A label that runs up the side of several rows has its own column, however few say so."""
    for label in (row[0] for row in rows if row[0].angle):
        beside = [row[0] for row in rows if label.top < row[0].middle < label.bottom]
        beside = [cell for cell in beside if not cell.angle and cell.left > label.right]
        if len(beside) > 1:
            yield from (_Gap(label.right, cell.left, True) for cell in beside)


def _without_annexes(separators: list[float], rows: list[list[Line]]) -> list[float]:
    """Spreads, gains and citations that are set apart, with no header, are not a column."""
    owned: list[list[Line]] = [[] for _ in range(len(separators) + 1)]
    for row in rows:
        for phrase in row:
            first, last = _covered(separators, phrase)
            if first == last:
                owned[first].append(phrase)
    annexes = [bool(cells) and all(_ANNEX.match(cell.text) for cell in cells) for cells in owned]
    signs = [bool(cells) and all(cell.text in "±/" for cell in cells) for cells in owned]
    return [x for index, x in enumerate(separators) if not annexes[index + 1] and not signs[index]]


def _extents(rows: list[list[Line]], separators: list[float]) -> list[Rect | None]:
    count = len(separators) + 1
    hemmed_in: list[list[Line]] = [[] for _ in range(count)]
    loose: list[list[Line]] = [[] for _ in range(count)]
    for row in rows:
        ranges = [_covered(separators, phrase) for phrase in row]
        taken = {-1, count}.union(*(range(first, last + 1) for first, last in ranges))
        for phrase, (first, last) in zip(row, ranges, strict=True):
            if first == last:
                # Beside an empty cell, a phrase may in truth be centred over several columns.
                sure = first + 1 in taken and (first - 1 in taken or first == 1)
                (hemmed_in if sure else loose)[first].append(phrase)
    return [_extent(sure, unsure) for sure, unsure in zip(hemmed_in, loose, strict=True)]


def _extent(sure: list[Line], unsure: list[Line]) -> Rect | None:
    if not sure:
        return enclose(unsure) if unsure else None
    box = enclose(sure)
    return enclose([box, *(phrase for phrase in unsure if is_aligned(phrase, box))])
