"""One self-contained HTML page: each table as read, beside the picture of its page."""

import base64
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from jinja2 import Environment, PackageLoader
from PIL import Image

from kg.extract.document import Cell, Table
from kg.extract.readers.pdf import render_region
from kg.ontology.support.errors import UnreadablePaperError
from kg.views.paper_tables.slots import Papers, Slot, slots_of
from kg.views.tables.rows import cell_text

_SCALE = 2.0
_SIDE_MARGIN, _CAPTION_MARGIN = 14.0, 48.0
"""In points. The picture also shows the caption and what else stands close."""


@dataclass(frozen=True, slots=True)
class _Picture:
    page: int
    view: tuple[float, float, float, float]
    """Left, top, width and height, in points."""
    png: str
    cells: list[Cell]


def write_html(papers: Papers, output: IO[str]) -> None:
    environment = Environment(
        loader=PackageLoader("kg.views.paper_tables", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: cell_text(value) if type(value) is str else value,
    )
    template = environment.get_template("page.html")
    output.writelines(template.generate(papers=papers, pictures=_pictures, rows=_rows))


def _pictures(path: Path, table: Table) -> Iterator[_Picture]:
    """One for each page that the table covers. A paper without pages has none."""
    for page in sorted({cell.page for cell in table.cells if cell.page and cell.box}):
        cells = [cell for cell in table.cells if cell.page == page and cell.box and not cell.part]
        lefts, tops, rights, bottoms = zip(*(cell.box for cell in cells if cell.box), strict=True)
        left, top = max(min(lefts) - _SIDE_MARGIN, 0), max(min(tops) - _CAPTION_MARGIN, 0)
        box = (left, top, max(rights) + _SIDE_MARGIN, max(bottoms) + _CAPTION_MARGIN)
        try:
            png = render_region(path, page, box, margin=0, scale=_SCALE)
        except UnreadablePaperError:
            return  # TEI has boxes, but no pages to draw.
        # The page's edge may have cut the picture short.
        width, height = Image.open(io.BytesIO(png)).size
        view = (left, top, width / _SCALE, height / _SCALE)
        yield _Picture(page, view, base64.b64encode(png).decode(), cells)


def _rows(table: Table) -> Iterator[list[Slot]]:
    """The slots of each row, without those that a spanning cell covers."""
    covered: set[tuple[int, int]] = set()
    for row, slots in enumerate(slots_of(table)):
        shown = []
        for column, slot in enumerate(slots):
            if slot or (row, column) not in covered:
                shown.append(slot)
            for cell in slot[:1]:
                covered.update(
                    (row + down, column + across)
                    for down in range(cell.row_span)
                    for across in range(cell.column_span)
                )
        yield shown
