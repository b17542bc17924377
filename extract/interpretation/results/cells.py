"""The results that follow from an interpretation: every entrant on every series."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from kg.extract.document import Cell, Table
from kg.extract.interpretation.form import Entrant, Interpretation, Series
from kg.ontology.records import LeaderboardName, Result
from kg.ontology.records.serialization import fits_a_store
from kg.ontology.registry import Ranking, Registry
from kg.ontology.registry.placement import UNSPECIFIED, placed


def table_results(
    table: Table, interpretation: Interpretation, registry: Registry
) -> Iterator[tuple[Result, Series]]:
    entrants = {cell: entrant for entrant in interpretation.entrants for cell in entrant.cells}
    for series in interpretation.series:
        if name := leaderboard_of(series, registry):
            known = bool(series.listed_as or registry.dataset(series.benchmark or ""))
            # A p-value of 1e-44 is no score, and no store could hold it.
            for index in (
                x for x in series.cells if fits_a_store(table.cells[x].value or Decimal(0))
            ):
                result = _result(table, table.cells[index], name, series, entrants[index])
                listing = series.listed_as if index in series.listed_cells else None
                yield placed(replace(result, known=known, listed_as=listing), registry), series


def leaderboard_of(series: Series, registry: Registry) -> LeaderboardName | None:
    """Clean names, from which the registry finds the series' ranking again."""
    if not (series.benchmark and series.metric):
        return None
    known = registry.dataset(series.benchmark)
    task = series.task or (known.tasks[0] if known and known.tasks else UNSPECIFIED)
    said = Ranking(
        benchmark=series.benchmark,
        subset=series.subset,
        metric=series.metric,
        protocol=series.protocol,
    )
    ranking = registry.ranking_of(LeaderboardName(task, said.dataset, series.metric))
    return LeaderboardName(task, ranking.on_split(series.split).dataset, series.metric)


def _result(
    table: Table, cell: Cell, name: LeaderboardName, series: Series, entrant: Entrant
) -> Result:
    notes, conversion = dict(table.notes), series.conversion
    conditions = {**series.conditions, **entrant.conditions}
    if cell.marks:
        conditions["note"] = " ".join(notes.get(mark, mark) for mark in cell.marks)
    return Result(
        task=name.task,
        dataset=name.dataset,
        metric=name.metric,
        printed=cell.text,
        value=conversion.value(cell.value or Decimal(0)),
        spread=None if cell.spread is None else conversion.value(cell.spread),
        model=entrant.model,
        role=entrant.role,
        split=series.split,
        unit=conversion.unit(cell.unit or series.unit),
        kind="difference" if cell.signed and cell.change is None else series.kind,
        conditions=conditions,
        citation=entrant.citation,
        confidence=round(series.confidence * entrant.confidence, 3),
        evidence=table.evidence(cell),
        reasons=(*entrant.reasons, *series.reasons, *conversion.reasons),
    )
