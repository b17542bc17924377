"""Gathers a paper's results from its tables and its text, and keeps each score once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kg.extract.document import Table
from kg.extract.interpretation.form import Interpretation
from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.catalog import Catalog
from kg.extract.interpretation.linking.decisions import LIKELY
from kg.extract.interpretation.proposals import stated_scores
from kg.extract.interpretation.results.cells import table_results
from kg.extract.interpretation.results.readings import reading_of
from kg.extract.interpretation.results.statements import stated_results
from kg.extract.interpretation.stages import LinkedPaper, PaperResults
from kg.ontology.records import Result, TableReading
from kg.ontology.registry.placement import RANKED_ROLES

_FEW = 0.5


def gather_results(
    paper: LinkedPaper, board_index: BoardIndex, catalog: Catalog, min_confidence: float
) -> PaperResults:
    printed: list[Result] = []
    readings, directions, warnings = [], {}, list[str]()
    for interpretation in paper.interpreted.tables:
        table, before = paper.document.tables[interpretation.table], len(printed)
        for result, series in table_results(table, interpretation, catalog.registry):
            if (result.confidence or 0) >= min_confidence:
                printed.append(result)
                directions[result.leaderboard] = series.direction
        readings.append(reading_of(table, interpretation))
        warnings += _shortfall(table, interpretation, len(printed) - before)
    stated = stated_scores(paper.interpreted.proposal.paper)
    in_text = stated_results(stated, printed, paper.decisions.boards, board_index, catalog)
    printed += [x for x in in_text if (x.confidence or 0) >= max(min_confidence, LIKELY)]
    kept = _without_repeats(printed)
    return PaperResults(paper, kept, _with_repeats(readings, printed, kept), directions, warnings)


def _without_repeats(results: Iterable[Result]) -> list[Result]:
    """A score that several tables print stands once, where it is surest."""
    surest: dict[tuple[object, ...], list[Result]] = {}
    for result in results:
        same = surest.setdefault(_identity(result), [])
        if not same or _table(same[0]) == _table(result):
            same.append(result)
        elif _standing(result) > _standing(same[0]):
            same[:] = [result]
    return [result for same in surest.values() for result in same]


def _with_repeats(
    readings: Iterable[TableReading], printed: Iterable[Result], kept: Iterable[Result]
) -> tuple[TableReading, ...]:
    repeats = Counter(map(_table, printed)) - Counter(map(_table, kept))
    return tuple(replace(reading, repeats=repeats[reading.label]) for reading in readings)


def _table(result: Result) -> str | None:
    return result.evidence.table if result.evidence else None


def _identity(result: Result) -> tuple[object, ...]:
    model = (result.model or "").casefold()
    conditions = sorted(result.conditions.items())
    return result.dataset, result.metric, model, result.value, result.kind, *conditions


def _standing(result: Result) -> tuple[bool, bool, float]:
    return result.role in RANKED_ROLES, bool(result.listed_as), result.confidence or 0


def _shortfall(table: Table, interpretation: Interpretation, results: int) -> Iterator[str]:
    """A warning for a table that holds scores, but gave few."""
    scores = sum(len(x.cells) for x in interpretation.series if x.holds_scores >= LIKELY)
    if interpretation.kind == "main" and results < _FEW * scores:
        yield f"{table.label}: {results} of {scores} numbers became results"
