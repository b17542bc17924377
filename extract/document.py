"""A paper as every reader yields it, whatever its format."""

from dataclasses import dataclass
from decimal import Decimal
from zlib import crc32

from kg.ontology.records import Box, Evidence, Paper


@dataclass(frozen=True, kw_only=True, slots=True)
class Cell:
    """One cell. `88.1/90.3` becomes two, which share their indices and differ in `part`."""

    text: str
    row_index: int
    column_index: int
    part: int = 0
    row_span: int = 1
    column_span: int = 1
    is_header: bool = False
    """True for column headers, row labels and group rows."""
    value: Decimal | None = None
    """The number as printed: 24 for `24M`, 76.5 for `76.5%`."""
    spread: Decimal | None = None
    unit: str | None = None
    """What follows the number: `%`, `M`, `ms`, `×`."""
    change: Decimal | None = None
    """The 2.3 of `45.1 (+2.3)`."""
    signed: bool = False
    """Printed with a plus or an arrow, as gains and drops are."""
    marks: tuple[str, ...] = ()
    """Footnote marks on the cell or on its headers."""
    bold: bool = False
    underlined: bool = False
    shaded: bool = False
    row: tuple[str, ...] = ()
    """The row's labels, outermost first, group rows included. Citations stay in them."""
    column: tuple[str, ...] = ()
    row_heads: tuple[str, ...] = ()
    """For each label in `row`, the header above it (`Method`, `Backbone`), or an empty string."""
    page: int | None = None
    box: Box | None = None

    @property
    def is_number(self) -> bool:
        return self.value is not None and not self.is_header


@dataclass(frozen=True, kw_only=True, slots=True)
class Table:
    label: str
    """Such as `Table 5`, `Table III` or `Table 2(a)`."""
    caption: str
    """Without the label."""
    cells: tuple[Cell, ...]
    page: int | None = None
    box: Box | None = None
    ruled_rows: tuple[int, ...] = ()
    """The rows that have a rule above them."""
    notes: tuple[tuple[str, str], ...] = ()
    """Footnote marks with their texts, from beneath the table or from its caption."""
    mentions: tuple[str, ...] = ()
    """The sentences that refer to the table."""
    section: str = ""
    """The heading of the section that first refers to it, or else holds it."""

    @property
    def digest(self) -> str:
        """Of its numbers, in their order."""
        printed = " ".join(cell.text for cell in self.cells if cell.is_number)
        return f"{crc32(printed.encode(errors='replace')):08x}"

    def evidence(self, cell: Cell) -> Evidence:
        return Evidence(
            page=cell.page or self.page,
            table=self.label,
            row=cell.row,
            column=cell.column,
            box=cell.box,
            bold=cell.bold,
            caption=self.caption,
            table_box=self.box,
            notes=tuple(f"{mark} {note}" for mark, note in self.notes if mark in cell.marks),
        )


@dataclass(frozen=True, kw_only=True, slots=True)
class Section:
    heading: str
    text: str
    """Running text, without tables and captions."""
    page: int | None = None
    """Where the section starts."""
    page_turns: tuple[tuple[int, int], ...] = ()
    """Each further page, after the place in `text` at which it starts."""

    def page_at(self, place: int) -> int | None:
        return next((page for at, page in reversed(self.page_turns) if at <= place), self.page)


@dataclass(frozen=True, kw_only=True, slots=True)
class Document:
    paper: Paper
    abstract: str = ""
    sections: tuple[Section, ...] = ()
    """Body and appendices, without the bibliography."""
    tables: tuple[Table, ...] = ()
    lone_captions: tuple[str, ...] = ()
    """The captions of the tables that GROBID left without cells."""
    references: tuple[tuple[str, str], ...] = ()
    """Bibliography entries by the key that cites them in brackets: `12`, or a BibTeX key."""
    links: tuple[tuple[str, str], ...] = ()
    """Each URL outside the bibliography, with the sentence or footnote around it."""
    warnings: tuple[str, ...] = ()
    recognized: tuple[tuple[int, Box], ...] = ()
    """The page and the box of each area that was read by OCR."""
