"""Follows a page's instructions as far as tables need: text, straight lines and fills."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, BinaryIO

from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, dict_value, list_value, resolve1, stream_value
from pdfminer.psparser import literal_name
from pdfminer.utils import MATRIX_IDENTITY, Matrix, apply_matrix_pt, mult_matrix

from kg.extract.readers.pdf import limits
from kg.extract.readers.pdf.drawing import WHITE, Drawing, Glyph
from kg.extract.readers.pdf.fonts import Font
from kg.extract.readers.pdf.geometry import Rect
from kg.extract.readers.pdf.tokens import instructions

_STRAIGHT = 0.3
"""How many points a line may stray and still be horizontal or vertical."""
_STROKED_TEXT_MODES = (1, 2, 5, 6)
_BYTES_PER_TEXT_IN_A_PICTURE = 600
_SMALL_FIGURE_BYTES = 3_000

Point = tuple[float, float]


class PageDrawings:
    """The drawings of a PDF's pages, each read on request."""

    def __init__(self, file: BinaryIO) -> None:
        self._pages = list(PDFPage.create_pages(PDFDocument(PDFParser(file))))
        self._resources = PDFResourceManager()
        self._fonts: dict[int, tuple[object, Font]] = {}

    def read(self, number: int) -> Drawing:
        page = self._pages[number - 1]
        matrix, width, height = _display(page)
        drawing = Drawing(width, height)
        stream = b"\n".join(stream_value(part).get_data() for part in page.contents)
        _Interpreter(drawing, self._font, matrix).run(stream, dict_value(page.resources))
        drawing.drop_invisible_glyphs()
        return drawing

    def _font(self, spec: dict[str, Any]) -> Font:
        if id(spec) not in self._fonts:
            self._fonts[id(spec)] = (spec, Font(spec, self._resources))
        return self._fonts[id(spec)][1]


def _display(page: PDFPage) -> tuple[Matrix, float, float]:
    """The matrix that leads to the top left of the page as it is displayed, and its size."""
    crop, media = _bounds_of(page.cropbox), _bounds_of(page.mediabox)
    x0, y0 = max(crop.left, media.left), max(crop.top, media.top)
    x1, y1 = min(crop.right, media.right), min(crop.bottom, media.bottom)
    if page.rotate == 90:
        return (0, 1, 1, 0, -y0, -x0), y1 - y0, x1 - x0
    if page.rotate == 180:
        return (-1, 0, 0, 1, x1, -y0), x1 - x0, y1 - y0
    if page.rotate == 270:
        return (0, -1, -1, 0, y1, x1), y1 - y0, x1 - x0
    return (1, 0, 0, -1, -x0, y1), x1 - x0, y1 - y0


def _bounds_of(box: Any, matrix: Matrix = MATRIX_IDENTITY) -> Rect:
    x0, y0, x1, y1 = (float(resolve1(value)) for value in box)
    return _bounds([apply_matrix_pt(matrix, (x, y)) for x in (x0, x1) for y in (y0, y1)])


def _bounds(points: list[Point]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))


def _lightness(colour: list[Any]) -> float:
    if not colour or isinstance(colour[-1], str):
        return 0.5
    if len(colour) == 4:
        return float(1 - min(1, sum(colour[:3]) / 3 + colour[3]))
    return float(sum(colour) / len(colour))


@dataclass(slots=True)
class _State:
    matrix: Matrix
    font: Font | None = None
    size: float = 0.0
    character_space: float = 0.0
    word_space: float = 0.0
    stretch: float = 100.0
    leading: float = 0.0
    rise: float = 0.0
    text_mode: float = 0.0
    line_width: float = 1.0
    fill: float = 0.0
    stroke: float = 0.0
    fills_with_ink: bool = False
    """In a spot colour, 1 is full ink and not white."""


_SETTINGS = {
    b"Tc": "character_space", b"Tw": "word_space", b"Tz": "stretch", b"TL": "leading",
    b"Ts": "rise", b"Tr": "text_mode", b"w": "line_width",
}  # fmt: skip
_FILLING = {b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*"}
_STROKING = {b"S", b"s", b"B", b"B*", b"b", b"b*"}
_PAINTING = _FILLING | _STROKING | {b"n"}
_PATH = {b"m", b"l", b"c", b"v", b"y", b"re", b"h"}
_COLOUR = {b"g", b"rg", b"k", b"sc", b"scn", b"G", b"RG", b"K", b"SC", b"SCN", b"cs"}
_TEXT_POSITION = {b"BT", b"Td", b"TD", b"Tm", b"T*", b"'", b'"'}


class _Interpreter:
    def __init__(
        self, drawing: Drawing, fonts: Callable[[dict[str, Any]], Font], matrix: Matrix
    ) -> None:
        self.drawing, self.fonts = drawing, fonts
        self.state = _State(matrix)
        self.text_matrix: Matrix = MATRIX_IDENTITY
        self.advance = 0.0
        self.paths: list[list[Point]] = []
        self.curved = False
        self.open_figures: list[PDFStream] = []
        self.bytes_read = 0

    def run(self, stream: bytes, resources: dict[str, Any]) -> None:
        self.bytes_read += len(stream) + 1_000
        if self.bytes_read > limits.MAX_PAGE_INSTRUCTION_BYTES:
            raise limits.LimitError(
                f"it has over {limits.MAX_PAGE_INSTRUCTION_BYTES // 10**6} MB of instructions"
            )
        saved: list[_State] = []
        for operator, operands in instructions(stream):
            try:
                self._follow(operator, operands, resources, saved)
            except (ValueError, TypeError, IndexError, KeyError):
                continue  # Viewers skip an instruction with wrong operands, too.

    def _follow(
        self, operator: bytes, operands: list[Any], resources: dict[str, Any], saved: list[_State]
    ) -> None:
        state = self.state
        if operator == b"TJ" or operator == b"Tj":
            self._show(operands)
        elif operator in _TEXT_POSITION:
            self._move_text(operator, operands)
        elif operator in _PATH:
            self._extend_path(operator, operands)
        elif operator == b"Tf":
            state.font, state.size = None, float(operands[1])
            state.font = self.fonts(dict_value(dict_value(resources["Font"])[operands[0]]))
        elif operator in _COLOUR:
            self._set_colour(operator, operands, resources)
        elif operator == b"q":
            saved.append(replace(state))
        elif operator == b"Q":
            self.state = saved.pop()
        elif operator == b"cm":
            state.matrix = mult_matrix(_matrix(operands), state.matrix)
        elif operator in _PAINTING:
            self._paint(operator)
        elif operator in _SETTINGS:
            setattr(state, _SETTINGS[operator], float(operands[0]))
        elif operator == b"BI":
            self.drawing.add_image(_bounds_of((0, 0, 1, 1), state.matrix))
        elif operator == b"Do":
            self._place(stream_value(dict_value(resources["XObject"])[operands[0]]), resources)

    def _set_colour(self, operator: bytes, operands: list[Any], resources: dict[str, Any]) -> None:
        state = self.state
        if operator == b"cs":
            space = resolve1(dict_value(resources.get("ColorSpace", {})).get(operands[0]))
            family = literal_name(resolve1(space[0])) if isinstance(space, list) else ""
            state.fill, state.fills_with_ink = 0.0, family in ("Separation", "DeviceN", "Indexed")
        elif operator.isupper():
            state.stroke = _lightness(operands)
        elif operator.startswith(b"sc") and state.fills_with_ink:
            state.fill = min(1 - _lightness(operands), 0.9)
        else:
            state.fill = _lightness(operands)

    def _move_text(self, operator: bytes, operands: list[Any]) -> None:
        state = self.state
        self.advance = 0.0
        if operator == b"BT":
            self.text_matrix = MATRIX_IDENTITY
        elif operator == b"Tm":
            self.text_matrix = _matrix(operands)
        else:
            x, y = operands if operator in (b"Td", b"TD") else (0.0, -state.leading)
            a, b, c, d, e, f = self.text_matrix
            self.text_matrix = (a, b, c, d, x * a + y * c + e, x * b + y * d + f)
            if operator == b"TD":
                state.leading = -y
            elif operator == b'"':
                state.word_space, state.character_space = float(operands[0]), float(operands[1])
            if operator in (b"'", b'"'):
                self._show(operands[-1:])

    def _show(self, pieces: list[Any]) -> None:
        state, glyphs = self.state, self.drawing.glyphs
        font = state.font
        if font is None:
            return
        a, b, c, d, x, y = mult_matrix(self.text_matrix, state.matrix)
        x, y = x + c * state.rise, y + d * state.rise
        stretch = state.stretch / 100
        em, spacing = state.size * stretch, state.character_space * stretch
        word_space = 0.0 if font.multibyte else state.word_space * stretch
        along = math.hypot(a, b)
        size = abs(state.size * font.scale * (a * d - b * c)) / along if along else 0.0
        angle = round(math.degrees(math.atan2(-b * em, a * em))) % 360
        bold = font.bold or state.text_mode in _STROKED_TEXT_MODES
        white = state.fill >= WHITE and state.text_mode == 0
        advance, scale = self.advance, abs(em) * along
        is_multibyte, has_size, after_space = font.multibyte, size > 0, spacing + word_space
        for piece in pieces:
            if type(piece) is float:
                advance -= piece * em / 1000
                continue
            for code in font.decode(piece) if is_multibyte else piece:
                text, width = font[code]
                if text != " " and has_size:
                    at_x, at_y = x + advance * a, y + advance * b
                    glyphs.append(Glyph(text, at_x, at_y, width * scale, size, bold, angle, white))
                advance += width * em + (after_space if code == 32 else spacing)
        self.advance = advance
        if len(glyphs) > limits.MAX_PAGE_GLYPHS:
            raise limits.LimitError(f"it has over {limits.MAX_PAGE_GLYPHS:,} characters")

    def _extend_path(self, operator: bytes, operands: list[Any]) -> None:
        matrix = self.state.matrix
        if operator == b"re":
            x, y, width, height = operands
            corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)
            self.paths.append([apply_matrix_pt(matrix, corner) for corner in corners])
        elif operator == b"h":
            self.paths[-1].append(self.paths[-1][0])
        else:
            point = apply_matrix_pt(matrix, (operands[-2], operands[-1]))
            if operator == b"m":
                self.paths.append([point])
            else:
                self.paths[-1].append(point)
                self.curved |= operator != b"l"

    def _paint(self, operator: bytes) -> None:
        paths, curved = self.paths, self.curved
        self.paths, self.curved = [], False
        if operator == b"n":
            return
        for points in paths:
            if len(points) < 2:
                continue
            if operator in (b"s", b"b", b"b*"):
                points.append(points[0])
            if curved or any(
                abs(x0 - x1) > _STRAIGHT and abs(y0 - y1) > _STRAIGHT
                for (x0, y0), (x1, y1) in pairwise(points)
            ):
                self.drawing.pictures.append(_bounds(points))
                continue
            if operator in _FILLING:
                self.drawing.add_filled(_bounds(points), self.state.fill)
            if operator in _STROKING:
                self._stroke(points)

    def _stroke(self, points: list[Point]) -> None:
        a, b, c, d, _, _ = self.state.matrix
        half = self.state.line_width * math.sqrt(abs(a * d - b * c)) / 2
        for ends in pairwise(points):
            line = _bounds(list(ends))
            if line.width > line.height:
                line.top, line.bottom = line.top - half, line.bottom + half
            else:
                line.left, line.right = line.left - half, line.right + half
            self.drawing.add_filled(line, self.state.stroke)

    def _place(self, figure: PDFStream, resources: dict[str, Any]) -> None:
        outer = self.state
        if literal_name(resolve1(figure.get("Subtype"))) != "Form":
            self.drawing.add_image(_bounds_of((0, 0, 1, 1), outer.matrix))
            return
        if figure in self.open_figures or len(self.open_figures) >= limits.MAX_FIGURE_DEPTH:
            return
        own = [resolve1(value) for value in list_value(figure.get("Matrix", MATRIX_IDENTITY))]
        matrix = mult_matrix(_matrix(own), outer.matrix)
        frame = _bounds_of(list_value(figure["BBox"]), matrix)
        stream = figure.get_data()
        if _is_picture(stream, frame, self.drawing):
            self.drawing.pictures.append(frame)
            return
        self.drawing.figures.append(frame)
        first = len(self.drawing.glyphs)
        self.state = replace(outer, matrix=matrix)
        self.open_figures.append(figure)
        try:
            self.run(stream, dict_value(figure.get("Resources") or resources))
        finally:
            self.open_figures.pop()
            self.state = outer
        # A cropped figure still holds the text that was cropped away.
        self.drawing.glyphs[first:] = [
            glyph
            for glyph in self.drawing.glyphs[first:]
            if frame.left - 1 <= glyph.x <= frame.right and frame.top <= glyph.y <= frame.bottom + 1
        ]


def _is_picture(stream: bytes, frame: Rect, page: Drawing) -> bool:
    """Plots are many strokes with little text. Tables and whole pages come as figures, too."""
    if len(stream) < _SMALL_FIGURE_BYTES:
        return False
    is_page = frame.width * frame.height > 0.7 * page.width * page.height
    if is_page and len(stream) <= limits.MAX_FIGURE_BYTES:
        return False
    return (stream.count(b"Tj") + stream.count(b"TJ")) * _BYTES_PER_TEXT_IN_A_PICTURE < len(stream)


def _matrix(operands: list[Any]) -> Matrix:
    a, b, c, d, e, f = map(float, operands)
    return a, b, c, d, e, f
