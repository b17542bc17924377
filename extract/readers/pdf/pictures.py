"""Pictures of pages, to show a table or a cell where it stands."""

import io
from collections.abc import Iterable
from pathlib import Path

import pypdfium2
from PIL import ImageDraw

from kg.extract.readers.pdf import source
from kg.ontology.records import Box
from kg.ontology.support.errors import UnreadablePaperError

_MAX_PIXELS = 4_000
"""Along either side."""
_HIGHLIGHT_FILL, _HIGHLIGHT_LINE = (255, 200, 0, 70), (214, 69, 0, 255)
_HIGHLIGHT_PADDING = 1.5


def render_region(
    path: Path | str,
    page: int,
    box: Box | None = None,
    *,
    highlights: Iterable[Box] = (),
    margin: float = 8.0,
    scale: float = 2.0,
) -> bytes:
    """A PNG of `box` and a margin, or of the whole page, at `scale` pixels to the point.

    Pages count from 1, and boxes are those of the records. Safe to call from several threads.
    """
    with source.open_document(source.load_bytes(Path(path))) as document:
        if not 1 <= page <= len(document):
            raise UnreadablePaperError(f"the PDF has no page {page}")
        try:
            sheet = document[page - 1]
            width, height = sheet.get_size()
            left, top, right, bottom = box or (0, 0, width, height)
            left, top = max(left - margin, 0), max(top - margin, 0)
            right, bottom = min(right + margin, width), min(bottom + margin, height)
            if right - left < 1 or bottom - top < 1:
                raise UnreadablePaperError(f"the box lies outside page {page}")
            scale = min(scale, _MAX_PIXELS / max(right - left, bottom - top))
            bitmap = sheet.render(scale=scale, crop=(left, height - bottom, width - right, top))
            image = bitmap.to_pil().convert("RGB")
            bitmap.close()
        except (pypdfium2.PdfiumError, ValueError) as error:
            raise UnreadablePaperError(f"page {page} cannot be drawn") from error
    pen = ImageDraw.Draw(image, "RGBA")
    for x0, y0, x1, y1 in highlights:
        pad = _HIGHLIGHT_PADDING
        corners = (x0 - pad - left, y0 - pad - top, x1 + pad - left, y1 + pad - top)
        pen.rectangle([value * scale for value in corners], _HIGHLIGHT_FILL, _HIGHLIGHT_LINE, 2)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
