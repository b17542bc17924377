"""The catalogue as extraction asks it: which of its leaderboards stand in which ranking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kg.extract.models.terms import tokens
from kg.ontology.records import CatalogEntry, LeaderboardName, Listing
from kg.ontology.registry import Ranking, Registry, name_key

_LEAST_SUPPORT = 0.5


def listing_of(entry: CatalogEntry) -> Listing:
    return Listing(task=entry.task, dataset=entry.dataset, metric=entry.metric)


class Catalog:
    """The leaderboards that a model and its user know, by ranking."""

    def __init__(self, entries: Sequence[CatalogEntry], registry: Registry) -> None:
        self.entries, self.registry = entries, registry
        self.by_name = {entry.leaderboard: entry for entry in entries}
        self._given = self._by_ranking(n for n, x in enumerate(entries) if x.origin == "user")

    def ranking(self, board: int) -> Ranking:
        return self.registry.ranking_of(self.entries[board].leaderboard)

    def named(self, name: LeaderboardName, support: dict[int, float]) -> int | None:
        """The user's leaderboard of that ranking, or one on which the paper seems to compete."""
        wanted = self.registry.ranking_of(name).id
        likely = (board for board, chance in support.items() if chance >= _LEAST_SUPPORT)
        found = self._given.get(wanted) or self._by_ranking(likely).get(wanted, [])
        found = [board for board in found if self.is_same_way(name, board)]
        return max(found, key=lambda board: support.get(board, 0), default=None)

    def are_akin(self, first: str, second: str) -> bool:
        """Papers shorten names: `NYU` may be `NYU Hands`, but ImageNet is never ImageNet-R."""
        known = self.registry.dataset(first), self.registry.dataset(second)
        if None not in known:
            return known[0] == known[1]
        shorter, longer = sorted((set(tokens(first)), set(tokens(second))), key=len)
        return name_key(first) == name_key(second) or bool(shorter and shorter <= longer)

    def is_same_way(self, name: LeaderboardName, board: int) -> bool:
        """An error shares the accuracy's ranking, but not its leaderboard."""
        is_complement = self.registry.is_complement
        return is_complement(name) == is_complement(self.entries[board].leaderboard)

    def _by_ranking(self, boards: Iterable[int]) -> dict[str, list[int]]:
        found = defaultdict[str, list[int]](list)
        for board in boards:
            found[self.ranking(board).id].append(board)
        return found
