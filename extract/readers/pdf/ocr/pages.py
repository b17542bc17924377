"""The pages and pictures of one PDF that are read by OCR."""

from dataclasses import replace

from PIL import Image
from pypdfium2 import PdfiumError

from kg.extract.document import Table
from kg.extract.readers.pdf import source
from kg.extract.readers.pdf.drawing import Drawing
from kg.extract.readers.pdf.geometry import Rect
from kg.extract.readers.pdf.ocr.ink import POINT, in_grey, skew_of
from kg.extract.readers.pdf.ocr.recognition import recognize
from kg.extract.readers.pdf.text import TextLine
from kg.extract.readers.pdf.words import read_lines
from kg.ontology.records import Box
from kg.ontology.support.errors import UnreadablePaperError

MAX_PAGE_POINTS = 1_700
"""Along either side: A2."""
_NEAR_CAPTION = 40.0
_MIN_PICTURE_WIDTH, _MIN_PICTURE_HEIGHT = 60.0, 5.0
"""A picture may be stored in strips."""


class RecognizedPages:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self.drawings: dict[int, Drawing] = {}
        self.areas: list[tuple[int, Box]] = []
        self._skews: dict[int, float] = {}

    def read_page(self, number: int) -> list[TextLine]:
        picture = self._picture(number)
        if skew := skew_of(picture):
            self._skews[number] = skew
            picture = picture.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
        drawing = self.drawings[number] = recognize(picture)
        self.areas.append((number, (0.0, 0.0, drawing.width, drawing.height)))
        return [
            TextLine(
                *line.to_box(),
                text=line.text,
                page=number,
                size=line.size,
                starts_bold=line.words[0].glyphs[0].bold,
                bold=all(word.glyphs[0].bold for word in line.words),
                upright=True,
            )
            for line in read_lines(drawing.glyphs)
        ]

    def read_beside(self, number: int, drawing: Drawing, captions: list[Rect]) -> bool:
        """Puts what the pictures near these captions show in their place. False without any."""
        pictures = _pictures_near(drawing, captions)
        if not pictures or number in self.drawings:
            return False
        page = self._picture(number)
        shown = Image.new("L", page.size, 255)
        for picture in pictures:
            left, top, right, bottom = (round(edge * POINT) for edge in picture.to_box())
            shown.paste(
                page.crop((max(left, 0), max(top, 0), right, bottom)), (max(left, 0), max(top, 0))
            )
        found = recognize(shown)

        def outside(things: list[Rect]) -> list[Rect]:
            return [thing for thing in things if not any(p.holds(thing) for p in pictures)]

        kept = [g for g in drawing.glyphs if outside([Rect(g.x, g.y, g.x + g.width, g.y)])]
        self.drawings[number] = replace(
            drawing,
            glyphs=kept + found.glyphs,
            rules=outside(drawing.rules) + found.rules,
            pictures=outside(drawing.pictures) + found.pictures,
        )
        self.areas += [(number, picture.to_box()) for picture in pictures]
        return True

    def as_displayed(self, table: Table) -> Table:
        """With its boxes where they are on a page that had to be straightened."""
        cells = tuple(replace(c, box=self._skewed(c.page, c.box)) for c in table.cells)
        return replace(table, cells=cells, box=self._skewed(table.page, table.box))

    def _skewed(self, page: int | None, box: Box | None) -> Box | None:
        if page not in self._skews or box is None:
            return box
        x, y = self.drawings[page].width / 2, self.drawings[page].height / 2
        turned = Rect(box[0] - x, box[1] - y, box[2] - x, box[3] - y).turned(self._skews[page])
        return Rect(turned.left + x, turned.top + y, turned.right + x, turned.bottom + y).to_box()

    def _picture(self, number: int) -> Image.Image:
        with source.open_document(self._content) as document:
            try:
                page = document[number - 1]
                if max(page.get_size()) > MAX_PAGE_POINTS:
                    raise UnreadablePaperError(
                        f"page {number} is larger than A2, the limit for OCR"
                    )
                picture = in_grey(page.render(scale=POINT).to_pil())
            except PdfiumError as error:
                raise UnreadablePaperError(f"page {number} cannot be drawn") from error
        return picture


def _pictures_near(drawing: Drawing, captions: list[Rect]) -> list[Rect]:
    """And those that touch them in turn."""
    waiting = [
        picture
        for picture in drawing.pictures
        if picture.width >= _MIN_PICTURE_WIDTH and picture.height >= _MIN_PICTURE_HEIGHT
    ]
    found: list[Rect] = []
    anchors, reach = captions, _NEAR_CAPTION
    while anchors := [
        picture
        for picture in waiting
        if any(picture.shared_width(a) > 0 and picture.shared_height(a) > -reach for a in anchors)
    ]:
        found, reach = found + anchors, 1.0
        waiting = [picture for picture in waiting if picture not in anchors]
    return found
