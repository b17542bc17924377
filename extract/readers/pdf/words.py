"""Glyphs to words, phrases and lines, following the order in which they were drawn."""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from kg.extract.readers.pdf.drawing import Glyph
from kg.extract.readers.pdf.geometry import Rect, enclose, turn

# Distances are in ems, that is, in shares of the font's size.
ASCENT, DESCENT = 0.75, 0.22
WORD_GAP = 0.14
CELL_GAP = 0.56
"""Wider than a space, even in a typewriter font."""
SCRIPT_SIZE = 0.93
_SAME_BASELINE = 0.2
_SCRIPT_SHIFT = 0.62
_OVERPRINT_SHIFT = 0.07
_OVERPRINT_MEMORY = 120
_NUMBER = re.compile(r"[(\[~∼≈<>≤≥+\-−–±↑↓$]{0,2}\s?(?:\d|\.\d)")
_LONG_WORD = re.compile(r"[^\W\d_]{3}")


@dataclass(slots=True, eq=False)
class Word(Rect):
    glyphs: list[Glyph]
    """Positioned so that they read from left to right, whichever way the word is turned."""
    text: str
    baseline: float
    size: float
    order: int


@dataclass(slots=True, eq=False)
class Line(Rect):
    """Words drawn one after the other on one baseline: a line of prose, a table's row, a cell."""

    words: list[Word]
    text: str
    baseline: float
    size: float
    angle: int = 0
    _phrases: list["Line"] | None = None

    @property
    def order(self) -> int:
        return self.words[0].order

    @property
    def is_numeric(self) -> bool:
        return bool(_NUMBER.match(self.text)) and not _LONG_WORD.search(self.text)

    def phrases(self, gap: float = CELL_GAP) -> list["Line"]:
        """The line cut at every gap wider than `gap` ems."""
        if self.angle or len(self.words) == 1:
            return [self]
        if gap != CELL_GAP:
            return self._cut_at(gap) or [self]
        if self._phrases is None:
            self._phrases = self._cut_at(gap)
        return self._phrases or [self]

    def _cut_at(self, gap: float) -> list["Line"]:
        """Empty if there is no such gap, since a line that held itself would be slow to free."""
        groups = [[self.words[0]]]
        for word in self.words[1:]:
            last = groups[-1][-1]
            if word.left - last.right > gap * max(word.size, last.size):
                groups.append([])
            groups[-1].append(word)
        return [line_of(group) for group in groups] if len(groups) > 1 else []


def main_word(words: list[Word]) -> Word:
    """The one that gives a line its size and baseline: the largest, and of those the longest."""
    main = words[0]
    for word in words:
        if word.size > main.size + 0.05 or (
            len(word.text) > len(main.text) and word.size > main.size - 0.05
        ):
            main = word
    return main


def line_of(words: list[Word]) -> Line:
    main = main_word(words)
    return Line(
        words[0].left,
        main.baseline - ASCENT * main.size,
        max([word.right for word in words]),
        main.baseline + DESCENT * main.size,
        words,
        " ".join([word.text for word in words]),
        main.baseline,
        main.size,
    )


def baselines(lines: list[Line]) -> list[list[Line]]:
    """The lines by their baseline, from the top."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if rows and line.baseline - rows[-1][0].baseline < 0.3 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def read_lines(glyphs: list[Glyph], angle: int = 0) -> list[Line]:
    """The lines of a page that is turned so that text at `angle` reads from left to right."""
    lines: list[Line] = []
    order = 0
    for own_angle, group in groupby(glyphs, key=attrgetter("angle")):
        run = list(group)
        if own_angle:
            run = list(map(_upright, run))
        for pieces in _cut(run):
            line = line_of([word_of(piece, order + index) for index, piece in enumerate(pieces)])
            order += len(pieces)
            if own_angle == angle:
                lines.append(line)
            else:
                lines += [_slanted(part, (own_angle - angle) % 360) for part in line.phrases()]
    return lines


def _upright(glyph: Glyph) -> Glyph:
    x, y = turn(glyph.x, glyph.y, glyph.angle)
    return replace(glyph, x=x, y=y)


def _slanted(line: Line, angle: int) -> Line:
    box = line.turned(-angle)
    if 15 < angle < 75:
        # A slanted header belongs to the column in which it starts.
        foot = Rect(line.left, line.top, line.left + line.size, line.bottom).turned(-angle)
        box = enclose([foot, Rect(foot.left, box.top, foot.right, box.bottom)])
    return Line(
        box.left, box.top, box.right, box.bottom, line.words, line.text,
        box.middle + line.size * (ASCENT - DESCENT) / 2, line.size, angle,
    )  # fmt: skip


def _cut(glyphs: list[Glyph]) -> list[list[list[Glyph]]]:
    """Lines of words of glyphs. A glyph printed twice in one place is kept once, as bold."""
    first = glyphs[0]
    word, kept = [first], [first]
    lines = [[word]]
    baseline, size, right = first.y, first.size, first.x + first.width
    for glyph in glyphs[1:]:
        gap = glyph.x - right
        # Most glyphs just go on with their word. What follows would find the same, more slowly.
        if glyph.y == baseline and glyph.size == size and -0.1 * size < gap < 0.1 * size:
            kept.append(glyph)
            word.append(glyph)
            end = glyph.x + glyph.width
            right = end if end > right else right
            continue
        shift = abs(glyph.y - baseline)
        em = size if size > glyph.size else glyph.size
        if gap < -0.15 * em and shift < em and _overprints(glyph, kept):
            continue
        kept.append(glyph)
        if gap > -2.5 * em and (
            (shift < _SAME_BASELINE * em and (gap > -em or len(word) > 1))
            or (
                shift < _SCRIPT_SHIFT * em
                # The mark that opens a footnote stands further off.
                and gap < (0.8 if len(lines[-1]) == len(word) == 1 else 0.45) * em
                and _is_script(glyph, size, gap)
            )
        ):
            if gap > WORD_GAP * (em if shift > 0.1 * em else max(glyph.size, word[-1].size)):
                word = [glyph]
                lines[-1].append(word)
            else:
                word.append(glyph)
            if glyph.size > size * 1.02 or gap > em:
                baseline, size = glyph.y, glyph.size
            if glyph.x + glyph.width > right:
                right = glyph.x + glyph.width
        else:
            word = [glyph]
            lines.append([word])
            baseline, size, right = glyph.y, glyph.size, glyph.x + glyph.width
    return lines


def _is_script(glyph: Glyph, size: float, gap: float) -> bool:
    """Whether a glyph off the baseline still belongs to the line, as accents and roots do too."""
    if min(glyph.size, size) < SCRIPT_SIZE * max(glyph.size, size):
        return True
    return -size < gap < WORD_GAP * size


def _overprints(glyph: Glyph, earlier: list[Glyph]) -> bool:
    near = _OVERPRINT_SHIFT * glyph.size
    for other in reversed(earlier[-_OVERPRINT_MEMORY:]):
        if abs(other.x - glyph.x) < near and other.text == glyph.text:  # noqa: SIM102
            if abs(other.y - glyph.y) < near:
                other.bold = True
                return True
    return False


def word_of(glyphs: list[Glyph], order: int) -> Word:
    main, last = glyphs[0], glyphs[-1]
    for glyph in glyphs:
        if glyph.size > main.size * 1.02:
            main = glyph
    return Word(
        glyphs[0].x,
        main.y - ASCENT * main.size,
        max(last.x + last.width, main.x + main.width),
        main.y + DESCENT * main.size,
        glyphs,
        "".join([glyph.text for glyph in glyphs]),
        main.y,
        main.size,
        order,
    )
