"""Puts a paper's results, leaderboards and catalogue entries together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from kg.extract.interpretation.language_model.endpoint import fallen_back
from kg.extract.interpretation.linking.catalog import Catalog, listing_of
from kg.extract.interpretation.proposals import code_urls
from kg.extract.interpretation.stages import PaperResults
from kg.ontology.records import (
    CatalogEntry,
    Direction,
    Leaderboard,
    LeaderboardName,
    PaperRecord,
    Result,
    Run,
)
from kg.ontology.registry.metrics import metric_direction, metric_kind
from kg.ontology.registry.placement import RANKED_ROLES


def make_record(
    found: PaperResults, source: str, run: Run, catalog: Catalog, board_threshold: float
) -> PaperRecord:
    """A leaderboard without a score is listed if its chance reaches `board_threshold`."""
    paper, document = found.paper, found.paper.document
    competed = {n: x for n, x in paper.decisions.boards.items() if x >= board_threshold}
    boards = _leaderboards(found.results, competed, catalog)
    return PaperRecord(
        source=source,
        warnings=(*document.warnings, *paper.warnings, *found.warnings),
        paper=replace(document.paper, code_urls=tuple(code_urls(document))),
        leaderboards=tuple(boards),
        results=tuple(found.results),
        catalog=catalog_entries([*found.results, *boards], found.directions, catalog.by_name),
        run=fallen_back(run) if paper.has_fallen_back else run,
        tables=tuple(found.tables),
    )


def _leaderboards(
    results: Sequence[Result], competed: Mapping[int, float], catalog: Catalog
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
        entry, ranking = catalog.entries[board], catalog.ranking(board)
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
