"""A PDF as a `Document`: PDFium reads all text, and pages with tables are read glyph by glyph."""

import io
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pypdfium2
from pypdfium2 import raw

from kg.extract.document import Document, Section, Table
from kg.extract.readers.pdf import identifiers, source
from kg.extract.readers.pdf.authors import find_authors
from kg.extract.readers.pdf.captions import may_hold_caption
from kg.extract.readers.pdf.drawing import Drawing
from kg.extract.readers.pdf.interpreter import PageDrawings
from kg.extract.readers.pdf.legibility import (
    check_legible,
    has_little_text,
    illegible_pages,
    ocr_warning,
)
from kg.extract.readers.pdf.references import read_links, read_references
from kg.extract.readers.pdf.sections import (
    joined,
    page_turns,
    split_passages,
    take_abstract,
    without_furniture,
)
from kg.extract.readers.pdf.strays import may_hold_table
from kg.extract.readers.pdf.tables import Findings, find_tables
from kg.extract.readers.pdf.text import TextLine, page_lines
from kg.extract.readers.pdf.title import find_title, title_text
from kg.extract.readers.pdf.words import read_lines
from kg.extract.readers.tables.mentions import attach_mentions
from kg.extract.readers.tables.structure import build_table
from kg.ontology.records import Paper
from kg.ontology.support.errors import UnreadablePaperError

if TYPE_CHECKING:
    from kg.extract.readers.pdf.ocr.pages import RecognizedPages

# Without a handler, pdfminer.six's remarks on every flawed font would reach the terminal.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_SCAN_COVERS = 0.5
"""The share of a page that a picture covers if the page is a scan."""


@dataclass(slots=True)
class _Text:
    pages: list[list[TextLine]] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_pdf(path: Path | str, *, ocr: bool = False) -> Document:
    """Raises `UnreadablePaperError`, with the cause, for a file that holds no legible PDF."""
    content = source.load_bytes(Path(path))
    recognized = _recognizer(content) if ocr else None
    text = _read_text(content, recognized)
    drawings = _Drawings(content, recognized.drawings if recognized else {})
    findings = _find_tables(text, drawings, recognized)
    tables: list[Table] = []
    for grid in findings.grids:
        with findings.guard(f"{grid.label} on page {grid.page}"):
            tables.append(build_table(grid))
    areas = recognized.areas if recognized else []
    if recognized and areas:
        tables = list(map(recognized.as_displayed, tables))
        text.warnings.append(ocr_warning(sorted({page for page, _ in areas})))
    paper = _describe(text, drawings, findings)
    passages = split_passages(_running_text(text.pages, findings))
    front_matter = replace(passages[0])
    abstract = take_abstract(passages)
    has_headings = len(passages) > 1
    sections = tuple(
        Section(
            heading=passage.heading,
            text=joined(passage.lines),
            page=passage.page,
            page_turns=page_turns(passage.lines, passage.page),
        )
        for passage in passages
        if not passage.is_bibliography
        and (passage.heading or passage.lines)
        and not (has_headings and passage.lines is front_matter.lines)
    )
    cited = [entry for p in passages if p.is_bibliography for entry in read_references(p.lines)]
    return Document(
        paper=paper,
        abstract=abstract,
        sections=sections,
        tables=tuple(attach_mentions(tables, sections)),
        references=tuple(cited),
        links=tuple(read_links(passages, abstract)),
        warnings=(*text.warnings, *findings.warnings),
        recognized=tuple(areas),
    )


def _recognizer(content: bytes) -> "RecognizedPages":
    from kg.extract.readers.pdf.ocr.pages import RecognizedPages  # SciPy is slow to import.

    return RecognizedPages(content)


def _find_tables(
    text: _Text, drawings: "_Drawings", recognized: "RecognizedPages | None"
) -> Findings:
    pages = list(_pages_with_tables(text.pages))
    findings = find_tables(drawings.read, pages, len(text.pages))
    if recognized:
        lost = findings.lost.items()
        if sum(recognized.read_beside(n, drawings.read(n), captions) for n, captions in lost):
            return find_tables(drawings.read, pages, len(text.pages))
    return findings


def _pages_with_tables(pages: list[list[TextLine]]) -> Iterator[int]:
    for number, lines in enumerate(pages, 1):
        if any(map(may_hold_caption, lines)) or may_hold_table([line.text for line in lines]):
            yield number


def _read_text(content: bytes, recognized: "RecognizedPages | None") -> _Text:
    text = _Text()
    pictured: set[int] = set()
    broken: list[int] = []
    with source.open_document(content) as document:
        text.metadata = {key: _metadata(document, key) for key in ("Title", "Subject", "doi")}
        for number in range(1, len(document) + 1):
            lines: list[TextLine] = []
            try:
                page = document[number - 1]
                lines = page_lines(page, number)
                if has_little_text(lines) and _is_pictured(page):
                    pictured.add(number)
                page.close()
            except pypdfium2.PdfiumError:
                broken.append(number)
            text.pages.append(lines)
    if source.is_cut_short(content):
        if broken or not all(text.pages):
            raise UnreadablePaperError("the PDF is cut short; download it again")
        text.warnings.append("the PDF lacks its end mark, and may be cut short")
    if len(broken) == len(text.pages):
        raise UnreadablePaperError("the PDF is damaged: none of its pages can be read")
    text.warnings += [f"page {number} is damaged and was left out" for number in broken]
    for number in illegible_pages(text.pages, pictured) if recognized else ():
        if recognized and number not in broken:
            text.pages[number - 1] = recognized.read_page(number)
            pictured.discard(number)
    text.warnings += check_legible(text.pages, pictured, recognized.drawings if recognized else ())
    return text


def _metadata(document: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _is_pictured(page: pypdfium2.PdfPage) -> bool:
    width, height = page.get_size()
    images = page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE], max_depth=2)
    bounds = (image.get_bounds() for image in images)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > _SCAN_COVERS * width * height)


class _Drawings:
    """Opens the file with pdfminer.six when first asked."""

    def __init__(self, content: bytes, recognized: dict[int, Drawing]) -> None:
        self._content, self._recognized = content, recognized
        self._pages: PageDrawings | None = None

    def read(self, number: int) -> Drawing:
        if number in self._recognized:
            return self._recognized[number]
        if self._pages is None:
            self._pages = self._open()
        return self._pages.read(number)

    def _open(self) -> PageDrawings:
        try:
            return PageDrawings(io.BytesIO(self._content))
        except Exception:  # PDFium repairs more kinds of damage than pdfminer.six does.
            repaired = io.BytesIO()
            with source.open_document(self._content) as document:
                document.save(repaired, flags=raw.FPDF_REMOVE_SECURITY)
            return PageDrawings(repaired)


def _describe(text: _Text, drawings: _Drawings, findings: Findings) -> Paper:
    number, lines = next((n, lines) for n, lines in enumerate(text.pages, 1) if lines)
    title, authors = None, tuple[str, ...]()
    with findings.guard(f"the title on page {number}"):
        drawing = drawings.read(number)
        page = read_lines(drawing.glyphs)
        title_lines = find_title(page, drawing.height)
        title, authors = title_text(title_lines), find_authors(page, title_lines)
    arxiv_id, version, submitted = identifiers.arxiv_stamp(lines) or (None, None, None)
    return Paper(
        title=title or text.metadata["Title"].strip() or None,
        authors=authors,
        date=submitted or identifiers.printed_date(lines),
        arxiv_id=arxiv_id,
        arxiv_version=version,
        doi=identifiers.own_doi(lines, text.metadata),
    )


def _running_text(pages: list[list[TextLine]], findings: Findings) -> list[TextLine]:
    return [
        line
        for line in without_furniture(pages)
        if not any(box.holds(line, 1) for box in findings.occupied.get(line.page, ()))
    ]
