"""Leaderboards in their rankings: which of them gives a ranking its name, and its direction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from kg.ontology.records import CatalogEntry, Direction, LeaderboardName, Origin, fold
from kg.ontology.registry import Ranking, Registry
from kg.ontology.registry.placement import is_unspecified

STRENGTH = {origin: strength for strength, origin in enumerate(get_args(Origin))}

_OPPOSITE: dict[Direction | None, Direction | None] = {"higher": "lower", "lower": "higher"}


@dataclass(frozen=True)
class Member:
    """One leaderboard's."""

    entry: CatalogEntry
    """The strongest that names it."""
    ranking: Ranking
    is_complement: bool
    direction: Direction | None
    head: LeaderboardName
    """The leaderboard that stands for the ranking."""
    lead: LeaderboardName
    """The same among those whose values compare as they are stored: errors, or the others."""


def strongest_first(entries: Iterable[CatalogEntry]) -> list[CatalogEntry]:
    return sorted(entries, key=lambda e: (-STRENGTH[e.origin], -e.papers, e.leaderboard, repr(e)))


def seats(boards: Iterable[Sequence[CatalogEntry]], registry: Registry) -> list[Member]:
    """Takes the entries of each leaderboard, the strongest first, and whole rankings."""
    members = defaultdict(list)
    for entries in boards:
        members[registry.ranking_of(entries[0].leaderboard).id].append(entries)
    return [seat for ranking in members.values() for seat in _seats(ranking, registry)]


def _seats(members: list[Sequence[CatalogEntry]], registry: Registry) -> list[Member]:
    def is_error(entries: Sequence[CatalogEntry]) -> bool:
        return registry.is_complement(entries[0].leaderboard)

    def precedence(entries: Sequence[CatalogEntry]) -> tuple[object, ...]:
        best, ranking = entries[0], registry.ranking_of(entries[0].leaderboard)
        return (
            best.origin == "correction" and best.ranked_with is not None,  # Merged away.
            is_error(entries),
            is_unspecified(best.task),
            fold(best.dataset) != fold(ranking.dataset),
            -STRENGTH[best.origin],
            -best.papers,
            best.leaderboard.folded(),
        )

    members.sort(key=precedence)
    stated = [
        (STRENGTH[e.origin], _OPPOSITE[e.direction] if is_error(entries) else e.direction)
        for entries in members
        for e in entries
        if e.direction
    ]
    direction = max(stated, key=lambda pair: pair[0])[1] if stated else None
    leads = {is_error(entries): entries[0].leaderboard for entries in reversed(members)}
    return [
        Member(
            entry=entries[0],
            ranking=registry.ranking_of(entries[0].leaderboard),
            is_complement=is_error(entries),
            direction=_OPPOSITE.get(direction) if is_error(entries) else direction,
            head=members[0][0].leaderboard,
            lead=leads[is_error(entries)],
        )
        for entries in members
    ]
