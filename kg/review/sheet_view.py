"""A sheet as plain data, for the command line, the API and the editor's page."""

from dataclasses import dataclass
from decimal import Decimal

from kg.ontology.corrections import CellState
from kg.ontology.records import Axis, TableKind
from kg.review.sheets import ENTRANT_FIELDS, Line, Sheet
from kg.review.suggestions import Offer, Suggestions


@dataclass(frozen=True, kw_only=True)
class LineView:
    axis: Axis
    number: int
    heading: str
    fields: dict[str, str]
    """What its cells share, but for what the lines across already say."""
    results: int
    numbers: int
    confidence: float
    doubtful: bool
    offers: list[Offer]


@dataclass(frozen=True, kw_only=True)
class CellView:
    row: int
    column: int
    printed: str
    value: Decimal
    spread: Decimal | None
    is_mended: bool
    """Whether the value is another than the printed one."""
    state: CellState
    reviewed: bool
    fields: dict[str, str]
    score_iri: str | None


@dataclass(frozen=True, kw_only=True)
class SheetView:
    paper_iri: str
    table: str
    caption: str
    page: int | None
    kind: TableKind
    models_in: Axis
    checked: bool
    version: str
    """Send it with a correction, to have that refused if the table has changed since."""
    rows: list[LineView]
    columns: list[LineView]
    cells: list[CellView]


def sheet_view(sheet: Sheet, offers: Suggestions) -> SheetView:
    rows = {entry: line.number for line in sheet.rows for entry in line.entries}
    columns = {entry: line.number for line in sheet.columns for entry in line.entries}
    return SheetView(
        paper_iri=sheet.paper.iri,
        table=sheet.key,
        caption=sheet.table.caption,
        page=sheet.table.page,
        kind=sheet.reading.kind,
        models_in=sheet.reading.models_in,
        checked=sheet.reading.checked,
        version=sheet.version,
        rows=[_line(sheet, line, sheet.columns, offers) for line in sheet.rows],
        columns=[_line(sheet, line, sheet.rows, offers) for line in sheet.columns],
        cells=[
            CellView(
                row=rows[entry],
                column=columns[entry],
                printed=entry.number.cell.text,
                value=entry.shown.value,
                spread=entry.shown.spread,
                is_mended=entry.shown.value != entry.number.cell.value,
                state=entry.state,
                reviewed=entry.shown.reviewed,
                fields=entry.fields,
                score_iri=next((score.iri for score in entry.number.scores), None),
            )
            for entry in sheet.entries
        ],
    )


def _line(sheet: Sheet, line: Line, across: list[Line], offers: Suggestions) -> LineView:
    """In a stacked table the rows also say the dataset, since no column can."""
    crossing = [other for other in across if other.results] or across
    fields = {
        name: value
        for name, value in line.fields.items()
        if value and (name, value) != ("kind", "measured")
        if name == "conditions"
        or (name in ENTRANT_FIELDS) == line.holds_models
        or any(name not in other.fields for other in crossing)
    }
    return LineView(
        axis=line.axis,
        number=line.number,
        heading=line.heading,
        fields=fields,
        results=len(line.results),
        numbers=len(line.entries),
        confidence=line.confidence,
        doubtful=line.is_doubtful,
        offers=offers.on(sheet, line),
    )
