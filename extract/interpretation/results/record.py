"""Puts a paper's results, leaderboards and catalogue entries together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kg.extract.document import Table
from kg.extract.interpretation.form import Interpretation
from kg.extract.interpretation.linking.decisions import LIKELY
from kg.extract.interpretation.results.listing import Catalogue, listing_of
from kg.ontology.records import (
    CatalogEntry,
    Direction,
    Leaderboard,
    LeaderboardName,
    Result,
    TableReading,
)
from kg.ontology.registry.metrics import metric_direction, metric_kind
from kg.ontology.registry.placement import RANKED_ROLES

_FEW = 0.5


def without_repeats(results: Iterable[Result]) -> list[Result]:
    """A score that several tables print stands once, where it is surest."""
    surest: dict[tuple[object, ...], list[Result]] = {}
    for result in results:
        same = surest.setdefault(_identity(result), [])
        if not same or _table(same[0]) == _table(result):
            same.append(result)
        elif _standing(result) > _standing(same[0]):
            same[:] = [result]
    return [result for same in surest.values() for result in same]


def with_repeats(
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


def shortfall(table: Table, interpretation: Interpretation, results: int) -> Iterator[str]:
    """A warning for a table that holds scores, but gave few."""
    scores = sum(len(x.cells) for x in interpretation.series if x.holds_scores >= LIKELY)
    if interpretation.kind == "main" and results < _FEW * scores:
        yield f"{table.label}: {results} of {scores} numbers became results"


def leaderboards(
    results: Sequence[Result], competed: Mapping[int, float], catalogue: Catalogue
) -> list[Leaderboard]:
    """Those that the paper competes on, the surest first, whether or not a score was found."""
    found: dict[object, Leaderboard] = {}
    ranked = [result for result in results if result.role in RANKED_ROLES]
    for result in sorted(ranked, key=lambda result: result.confidence or 0):
        listing = result.listed_as
        found[listing or result.leaderboard] = Leaderboard(
            **result.leaderboard._asdict(),
            known=result.known,
            confidence=result.confidence,
            listed_as=listing,
        )
    for board, confidence in competed.items():
        entry, ranking = catalogue.entries[board], catalogue.ranking(board)
        name = LeaderboardName(entry.task, ranking.dataset, ranking.metric)
        listed = Leaderboard(
            **(entry.leaderboard if entry.origin == "user" else name)._asdict(),
            confidence=round(confidence, 3),
            listed_as=listing_of(entry),
        )
        found.setdefault(listed.listed_as, listed)
    listed_names = {board.leaderboard for board in found.values() if board.listed_as}
    boards = (x for x in found.values() if x.listed_as or x.leaderboard not in listed_names)
    return sorted(boards, key=lambda board: (-(board.confidence or 0), board.leaderboard))


def catalog_entries(
    used: Iterable[Result | Leaderboard],
    shown: Mapping[LeaderboardName, Direction | None],
    listed: Mapping[LeaderboardName, CatalogEntry],
) -> tuple[CatalogEntry, ...]:
    """`shown` is the direction that the paper's own tables show for a leaderboard."""
    found: dict[LeaderboardName, CatalogEntry] = {}
    for each in sorted(used, key=lambda each: each.listed_as is None):
        name = each.leaderboard
        if name in found:
            continue
        entry = CatalogEntry(
            **name._asdict(),
            direction=metric_direction(name.metric) or shown.get(name),
            metric_kind=metric_kind(name.metric),
            origin="model" if each.known else "discovered",
        )
        if source := listed.get(each.listed_as.leaderboard if each.listed_as else name):
            is_given = source.origin == "user" and source.leaderboard == name
            direction = entry.direction or source.direction
            entry = (
                source if is_given else replace(entry, direction=direction, papers=source.papers)
            )
        found[name] = entry
    return tuple(found[name] for name in sorted(found))
