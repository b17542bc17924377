"""The lines of every page, from PDFium, which is far faster than reading glyph by glyph."""

import ctypes
import math
import re
import unicodedata
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

from kg.extract.readers.pdf.fonts import TEX_TEXT, is_bold_name
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.markup import join_accents

_LINE = re.compile(r"[^\r\n\x02\ufffe ][^\r\n\x02\ufffe]*[\x02\ufffe]?")
"""PDFium joins a hyphenated line to the next, with one of two codes for the hyphen."""
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_TEX_LIGATURE = re.compile(r"[\x0b\x0c\x0e\x1b-\x1d](?=[a-z]{2})")
"""Bitmap fonts do not say what their codes mean."""
_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")
_FONT_NAME_BYTES = 128


@dataclass(slots=True, eq=False)
class TextLine(Rect):
    text: str
    page: int
    size: float
    starts_bold: bool
    bold: bool
    upright: bool


def page_lines(page: pypdfium2.PdfPage, number: int) -> list[TextLine]:
    text_page = page.get_textpage()
    try:
        characters = _Characters(page, text_page)
        text = text_page.get_text_range(errors="replace")
        wide = _BEYOND_16_BITS.search(text) is not None
        lines: list[TextLine] = []
        position = offset = 0
        for found in _LINE.finditer(text):
            content = found[0].rstrip()
            if not content:
                continue
            # PDFium counts in UTF-16, where a mathematical letter takes two places.
            between = text[position : found.start()]
            offset += _utf16_length(between) if wide else len(between)
            position = found.start()
            length = _utf16_length(content) if wide else len(content)
            _append(lines, characters.line(_cleaned(content), offset, length, number))
        return lines
    finally:
        text_page.close()


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _cleaned(text: str) -> str:
    if text[-1] in "\x02\ufffe":
        text = text[:-1] + "-"
    if not text.isprintable():
        text = _TEX_LIGATURE.sub(lambda found: TEX_TEXT[ord(found[0])], text)
    if text.isascii():
        return text
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return join_accents(text.replace("\xa0", " "))


def _append(lines: list[TextLine], line: TextLine) -> None:
    """PDFium starts a new line at many a superscript and subscript."""
    last = lines[-1] if lines else None
    if not (
        last
        and last.upright
        and line.upright
        and -last.size < line.left - last.right < 1.2 * max(last.size, line.size)
        and last.shared_height(line) > -0.1 * last.size
    ):
        lines.append(line)
        return
    last.text += " " * (line.left - last.right > 0.15 * last.size) + line.text
    if len(line.text) > len(last.text) / 2:
        last.size = line.size
    last.bold = last.bold and (line.bold or len(line.text) < 3)
    box = enclose([last, line])
    last.top, last.right, last.bottom = box.top, box.right, box.bottom


class _Characters:
    def __init__(self, page: pypdfium2.PdfPage, text_page: pypdfium2.PdfTextPage) -> None:
        self._handle = text_page.raw
        self._rotation = page.get_rotation()
        left, bottom, right, top = page.get_bbox()
        self._frame = Rect(left, -top, right, -bottom).turned(self._rotation)
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()
        self._name = ctypes.create_string_buffer(_FONT_NAME_BYTES)
        self._bold: dict[bytes, bool] = {}

    def line(self, text: str, offset: int, length: int, page: int) -> TextLine:
        index_at = raw.FPDFText_GetCharIndexFromTextIndex
        first, last = index_at(self._handle, offset), index_at(self._handle, offset + length - 1)
        middle = index_at(self._handle, offset + _middle_letter(text, length))
        size = max(self._size(middle), self._size(first))
        direction = math.degrees(math.atan2(self._matrix.b, self._matrix.a))
        box = enclose((self._bounds(first), self._bounds(last)))
        box = box.turned(self._rotation) if self._rotation else box
        starts_bold = self._is_bold(first)
        return TextLine(
            box.left - self._frame.left,
            box.top - self._frame.top,
            box.right - self._frame.left,
            box.bottom - self._frame.top,
            text,
            page,
            size,
            starts_bold,
            starts_bold and self._is_bold(middle) and self._is_bold(last),
            round(direction - self._rotation) % 360 == 0,
        )

    def _size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        size: float = abs(raw.FPDFText_GetFontSize(self._handle, index)) * scale
        # The nominal size of a bitmap font says nothing.
        return size if size > 2 else self._bounds(index).height * 1.4

    def _bounds(self, index: int) -> Rect:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        return Rect(box.left, -box.top, box.right, -box.bottom)

    def _is_bold(self, index: int) -> bool:
        self._name[0] = b"\0"
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, _FONT_NAME_BYTES, None)
        name = self._name.value
        if name not in self._bold:
            self._bold[name] = is_bold_name(name.decode(errors="replace"))
        return self._bold[name]


def _middle_letter(text: str, length: int) -> int:
    """A place near the middle that is no space: PDFium makes spaces up, and they lack a font."""
    middle = min(length, len(text)) // 2
    return middle - 1 if middle and text[middle] == " " else middle
