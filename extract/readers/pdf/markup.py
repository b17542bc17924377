"""The text of a cell or caption, with its superscripts, subscripts and bold ranges."""

import re
import unicodedata
from itertools import groupby

from kg.extract.readers.pdf.drawing import Glyph
from kg.extract.readers.pdf.words import SCRIPT_SIZE, Line, main_word

_RAISED, _LOWERED = 0.18, 0.07
_ACCENTS = {
    "´": "\u0301", "`": "\u0300", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c",
    "¸": "\u0327", "˘": "\u0306", "¯": "\u0304", "˚": "\u030a", "˙": "\u0307", "˝": "\u030b",
}  # fmt: skip
_LOOSE_ACCENT = re.compile(r"([´¨ˆ˜ˇ˘¯˚˙˝]) ?([A-Za-zı])|([cCsS]) ?(¸)")

Piece = tuple[str, str, bool]
"""Text, the sign of its script (`^`, `_` or none), and whether it is bold."""


def marked_text(lines: list[Line]) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The lines as one text with `^{...}` and `_{...}`, and the ranges of it that are bold."""
    text = ""
    bold: list[tuple[int, int]] = []
    follows_bold = False
    for script, group in groupby(_pieces(lines), key=lambda piece: piece[1]):
        text += script and script + "{"
        for characters, _, is_bold in group:
            if characters != " ":
                if is_bold:
                    start = bold.pop()[0] if follows_bold else len(text)
                    bold.append((start, len(text) + len(characters)))
                follows_bold = is_bold
            text += characters
        text += script and "}"
    return text, tuple(bold)


def join_accents(text: str) -> str:
    """TeX draws an accent and its letter apart."""
    return _LOOSE_ACCENT.sub(
        lambda found: _accented(found[2] or found[3], found[1] or found[4]), text
    )


def _accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])


def _pieces(lines: list[Line]) -> list[Piece]:
    pieces: list[Piece] = []
    last_word = ""
    for line in lines:
        if len(pieces) > 1 and pieces[-1][0] == "-" and pieces[-2][0].isalnum():
            # TeX hyphenates no word that has a hyphen of its own.
            if line.text[0].islower() and pieces[-2][0].islower() and last_word.count("-") == 1:
                pieces.pop()
        elif pieces:
            pieces.append((" ", "", False))
        _add_line(line, pieces)
        last_word = line.words[-1].text
    return pieces


def _add_line(line: Line, pieces: list[Piece]) -> None:
    main = main_word(line.words)
    previous: Glyph | None = None
    for word in line.words:
        for glyph in word.glyphs:
            script = _script(glyph, main.baseline, main.size)
            starts_word = glyph is word.glyphs[0]
            if previous and not starts_word and not script and _shrinks(previous, glyph, pieces):
                script = "_"
            if previous and starts_word:
                pieces.append((" ", script if script == pieces[-1][1] else "", False))
            if previous and previous.text in _ACCENTS and _lies_under(glyph, previous):
                pieces[-1] = (_accented(glyph.text, previous.text), script, glyph.bold)
            else:
                pieces.append((glyph.text, script, glyph.bold))
            previous = glyph


def _script(glyph: Glyph, baseline: float, size: float) -> str:
    if glyph.size < SCRIPT_SIZE * size:
        if baseline - glyph.y > _RAISED * size:
            return "^"
        if glyph.y - baseline > _LOWERED * size:
            return "_"
    return ""


def _shrinks(previous: Glyph, glyph: Glyph, pieces: list[Piece]) -> bool:
    """Small digits on the baseline, straight after a number, are its spread and not its end."""
    if pieces[-1][1] == "_":
        return abs(glyph.size - previous.size) < 0.01 and abs(glyph.y - previous.y) < 0.01
    return previous.text.isdigit() and glyph.text.isdigit() and glyph.size < 0.85 * previous.size


def _lies_under(glyph: Glyph, accent: Glyph) -> bool:
    return glyph.text.isalpha() and glyph.x < accent.x + accent.width / 2
