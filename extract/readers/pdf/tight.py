"""Cuts apart the cells of a tight table, which stand a space apart or even touch.

Their gaps do not give them away, but each lines up with the other cells of its column.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median

from kg.extract.readers.pdf.geometry import Rect
from kg.extract.readers.pdf.words import Line, Word, line_of, word_of

_EXACT, _ROUGH = 0.55, 2.5
"""By how many points a cell may miss its column's edge or centre."""
_CRACK = 0.03
"""In ems. Letters of one word stand closer than this."""
_USUAL_SPACE, _WIDEST_SPACE, _TIGHT = 0.3, 0.4, 0.5
_MAX_FRAGMENTS = 80
_SCORE = re.compile(r"[-−+]?\d*\.\d+[%*∗†‡]*$")

_Edge = Callable[[float, float], float]
_EDGES: tuple[_Edge, ...] = (lambda a, b: (a + b) / 2, lambda a, _: a, lambda _, b: b)


def is_aligned(phrase: Rect, column: Rect) -> bool:
    offsets = phrase.left - column.left, phrase.centre - column.centre, phrase.right - column.right
    return min(map(abs, offsets)) < 1


def cut_tight_rows(rows: list[list[Line]], columns: list[Rect]) -> list[list[Line]]:
    space = _usual_space(rows)
    cut: list[list[Line]] = [[]]
    is_tight = False
    for row in reversed(rows):
        cells: list[Line] = []
        for phrase in row:
            touched = [column for column in columns if phrase.shared_width(column) > 1]
            if len(touched) < 2 or phrase.angle:
                cells.append(phrase)
                continue
            lined_up = _by_alignment(phrase, touched, row, cut[-1], is_tight)
            numeric = [_holds_number(column, cut[-1]) for column in touched]
            has_scores = any(other.is_numeric for other in row) or numeric[:2] == [False, True]
            cells += lined_up or _cut_at_gaps(phrase, touched, space, has_scores)
        is_tight |= any(b.left - a.right < _TIGHT * a.size for a, b in pairwise(cells))
        cut.append(cells)
    return cut[:0:-1]


def _by_alignment(
    phrase: Line, columns: list[Rect], row: list[Line], below: list[Line], is_tight: bool
) -> list[Line]:
    fragments = list(_fragments(phrase))
    over_numbers = all(_holds_number(column, below) for column in columns)
    if len(row) > 1 and over_numbers:
        return _lined_up(fragments, columns, _EXACT, phrase) or _lined_up(
            phrase.words, columns, _ROUGH, phrase
        )
    if len(columns) > 2 or phrase.is_numeric:
        return _lined_up(fragments, columns, _EXACT, phrase)
    # The two words of a header over two columns may line up with them by chance.
    if (over_numbers or (len(row) > 1 and is_tight)) and not phrase.words[-1].text.isdigit():
        return _lined_up(phrase.words, columns, _EXACT, phrase)
    return []


def _holds_number(column: Rect, row: list[Line]) -> bool:
    return any(
        column.left < cell.centre < column.right
        and ((cell.is_numeric and cell.text[0].isdigit()) or cell.text in "-–—")
        for cell in row
    )


def _fragments(phrase: Line) -> Iterator[Word]:
    for word in phrase.words:
        start, reach = 0, word.left
        for index, glyph in enumerate(word.glyphs):
            after_script = index and glyph.size > 1.1 * word.glyphs[index - 1].size
            if index and glyph.x - reach > (-_CRACK if after_script else _CRACK) * word.size:
                yield word_of(word.glyphs[start:index], word.order)
                start = index
            reach = max(reach, glyph.x + glyph.width)
        yield word_of(word.glyphs[start:], word.order) if start else word


def _lined_up(parts: list[Word], columns: list[Rect], slack: float, whole: Line) -> list[Line]:
    """The parts as one cell for each column, all centred or all flush. Empty if they do not fit."""
    if not len(columns) <= len(parts) <= _MAX_FRAGMENTS:
        return []
    for edge in _EDGES:
        best: dict[int, tuple[float, list[int]]] = {0: (0.0, [0])}
        for column in columns:
            reached: dict[int, tuple[float, list[int]]] = {}
            for start, (cost, cuts) in best.items():
                if start == len(parts) or (start and _goes_on(parts[start], slack)):
                    continue
                left = parts[start].left
                for end in range(start + 1, len(parts) + 1):
                    right = parts[end - 1].right
                    miss = abs(edge(left, right) - edge(column.left, column.right))
                    if not start and column.width > 4 * whole.size:
                        miss = min(miss, abs(left - column.left))  # Labels are flush left.
                    fits = miss < slack and left < column.right and right > column.left
                    if fits and (end not in reached or cost + miss < reached[end][0]):
                        reached[end] = (cost + miss, [*cuts, end])
            best = reached
        if len(parts) in best:
            return [_mended(parts[a:b]) for a, b in pairwise(best[len(parts)][1])]
    return []


def _goes_on(word: Word, slack: float) -> bool:
    """A unit in brackets starts a cell only if it lines up exactly."""
    return word.text[0] in "/±)],.:%↑↓" or (word.text[0] in "([" and slack > _EXACT)


def _mended(fragments: list[Word]) -> Line:
    words: list[Word] = []
    for fragment in fragments:
        if words and words[-1].order == fragment.order:
            fragment = word_of(words.pop().glyphs + fragment.glyphs, fragment.order)
        words.append(fragment)
    return line_of(words)


def _usual_space(rows: list[list[Line]]) -> float:
    spaces = [
        (b.left - a.right) / a.size
        for row in rows
        for a, b in pairwise(row[0].words)
        if a.text[-1].isalpha()
    ]
    return min(median(spaces), 0.36) if spaces else _USUAL_SPACE


def _cut_at_gaps(phrase: Line, columns: list[Rect], space: float, has_scores: bool) -> list[Line]:
    """At gaps between two columns that are wider than a space, or that lie beside a score."""
    gaps = [(b.left - a.right) / phrase.size for a, b in pairwise(phrase.words)]
    if len(gaps) > 1 and space < min(gaps) < _WIDEST_SPACE:
        space = min(gaps)  # Its font has wider spaces than that of the row labels.
    for index, (a, b) in enumerate(pairwise(phrase.words), start=1):
        gap = (b.left - a.right) / (space * phrase.size)
        for left, right in pairwise(columns):
            if a.right > right.left + 0.5 or b.left < left.right - 0.5:
                continue
            head, tail = line_of(phrase.words[:index]), line_of(phrase.words[index:])
            if head.shared_width(left) <= 0 or tail.shared_width(right) <= 0:
                continue
            fits = is_aligned(head, left) and any(
                is_aligned(line_of(tail.words[:end]), right)
                for end in range(1, len(tail.words) + 1)
            )
            beside_score = has_scores and _SCORE.match(b.text) and is_aligned(b, right)
            wide = gap > (1.45 if a.text[-1] in ".:," else 1.25)
            if wide or (fits and gap > 1.05) or beside_score:
                return [head, *_cut_at_gaps(tail, columns, space, has_scores)]
    return [phrase]
