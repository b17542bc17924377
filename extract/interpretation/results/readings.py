"""What a record keeps of an interpretation, so that a curator can edit it without the model."""

from collections.abc import Iterable
from typing import Any

from kg.extract.document import Table
from kg.extract.interpretation.form import Entrant, Interpretation, Series
from kg.extract.interpretation.linking.decisions import LIKELY
from kg.ontology.records import EntrantReading, SeriesReading, TableReading


def reading_of(table: Table, interpretation: Interpretation) -> TableReading:
    """Lines that read alike are kept once."""
    series: list[SeriesReading] = []
    entrants: list[EntrantReading] = []
    measured: dict[int, int] = {}
    entered: dict[int, int] = {}
    for column in interpretation.series:
        if (thing := _series(column)) not in series:
            series.append(thing)
        measured |= dict.fromkeys(column.cells, series.index(thing))
    for row in interpretation.entrants:
        if (model := _entrant(row)) not in entrants:
            entrants.append(model)
        entered |= dict.fromkeys(row.cells, entrants.index(model))
    places = [n for n, cell in enumerate(table.cells) if cell.is_number]
    return TableReading(
        label=table.label,
        page=table.page,
        kind=interpretation.kind,
        models_in=interpretation.models_in,
        numbers=len(places),
        scores=sum(len(x.cells) for x in interpretation.series if x.holds_scores >= LIKELY),
        digest=table.digest,
        series=tuple(series),
        entrants=tuple(entrants),
        cells=" ".join(f"{measured[n]}.{entered[n]}" if n in measured else "-" for n in places),
    )


def _series(series: Series) -> SeriesReading:
    return SeriesReading(**_shared(series, SeriesReading.__dataclass_fields__))


def _entrant(entrant: Entrant) -> EntrantReading:
    return EntrantReading(**_shared(entrant, EntrantReading.__dataclass_fields__))


def _shared(line: Series | Entrant, names: Iterable[str]) -> dict[str, Any]:
    values = {name: getattr(line, name) for name in names}
    return values | {"conditions": dict(line.conditions), "runner_up": dict(line.runner_up)}
