"""Puts a paper's results, leaderboards and catalogue entries together."""

from collections.abc import Iterable, Mapping, Sequence

from kg.extract.assembly.cells import Placed
from kg.extract.linking.decisions import Decisions
from kg.ontology.ranking import RANKED_ROLES
from kg.ontology.records import CatalogEntry, Leaderboard, LeaderboardName, Result


def without_repeats(placed: Iterable[Placed]) -> list[Placed]:
    """A score that several tables print stands once, where it is surest."""
    surest: dict[tuple[object, ...], Placed] = {}
    for result, entry in placed:
        key = _identity(result)
        if key not in surest or _standing(result) > _standing(surest[key][0]):
            surest[key] = result, entry
    return list(surest.values())


def _identity(result: Result) -> tuple[object, ...]:
    model = (result.model or "").casefold()
    conditions = sorted(result.conditions.items())
    return result.leaderboard, model, result.value, result.split, result.kind, *conditions


def _standing(result: Result) -> tuple[bool, float]:
    return result.role in RANKED_ROLES, result.confidence or 0


def leaderboards(
    placed: Sequence[Placed],
    decisions: Decisions,
    entries: Sequence[CatalogEntry],
    least_confidence: float,
) -> dict[CatalogEntry, float]:
    """Those that the paper competes on, the surest first, whether or not a score was found."""
    found = {entries[n]: c for n, c in decisions.boards.items() if c >= least_confidence}
    for result, entry in placed:
        if result.role in RANKED_ROLES:
            found[entry] = max(found.get(entry, 0), result.confidence or 0)
    return dict(sorted(found.items(), key=lambda item: (-round(item[1], 3), item[0].leaderboard)))


def as_leaderboard(entry: CatalogEntry, confidence: float) -> Leaderboard:
    return Leaderboard(
        task=entry.task,
        dataset=entry.dataset,
        metric=entry.metric,
        known=entry.origin != "discovered",
        confidence=round(confidence, 3),
    )


def catalog_entries(
    used: Iterable[CatalogEntry], by_name: Mapping[LeaderboardName, CatalogEntry]
) -> tuple[CatalogEntry, ...]:
    """With the entries whose rankings they share."""
    found: dict[LeaderboardName, CatalogEntry] = {}
    for entry in used:
        found.setdefault(entry.leaderboard, entry)
        if entry.ranked_with in by_name and entry.ranked_with is not None:
            found.setdefault(entry.ranked_with, by_name[entry.ranked_with])
    return tuple(found[name] for name in sorted(found))
