"""The leaderboards that a reviewer can name: those of the store, and of the model's catalogue."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from kg.api.graph import KnowledgeGraph
from kg.api.scores import full_iri
from kg.ontology.records import CatalogEntry, LeaderboardName, fold
from kg.ontology.registry import Ranking, name_key, shipped_registry
from kg.ontology.registry.catalog import overlay, search
from kg.queries.boards import Board, board_at, boards_where, members
from kg.queries.index.papers import papers_using
from kg.queries.names import UnknownNameError, near_matches

if TYPE_CHECKING:
    from kg.extract.settings import Settings


def label(name: LeaderboardName) -> str:
    return " / ".join(name)


class KnownBoards:
    def __init__(self, graph: KnowledgeGraph, settings: "Settings | None" = None) -> None:
        self._graph, self._settings = graph, settings

    @cached_property
    def catalog(self) -> dict[LeaderboardName, CatalogEntry]:
        """By folded name."""
        if self._settings is None:
            return {}
        from kg.extract.models.folder import read_model_catalog

        entries = read_model_catalog(self._settings.model_folder)[0]
        return {e.leaderboard.folded(): e for e in overlay(entries, self._settings.user_entries())}

    def search(self, text: str) -> list[CatalogEntry]:
        """In the catalogue: those whose names hold all the words, the most used first."""
        return search(self.catalog.values(), [text])

    def likely(self, name: LeaderboardName) -> LeaderboardName | None:
        """The most used one in the catalogue that a paper may have meant by this name."""
        ranking = shipped_registry().ranking_of(name)
        meant = [d.name for d in shipped_registry().suggested_by(ranking.benchmark)]
        dataset = name_key(ranking.benchmark)
        for other, entry in self._by_measure.get(_measure(ranking), ()):
            # ActivityNet may be ActivityNet-1.3, but CIFAR-10 is never CIFAR-100.
            is_version = re.fullmatch(rf"{re.escape(dataset)}(?<!\d)\d.*", name_key(other))
            if is_version or other in meant:
                return entry.leaderboard
        return None

    @cached_property
    def _by_measure(self) -> dict[object, list[tuple[str, CatalogEntry]]]:
        found = defaultdict(list)
        for entry in self.search(""):
            ranking = shipped_registry().ranking_of(entry.leaderboard)
            found[_measure(ranking)].append((ranking.benchmark, entry))
        return found

    def entry(self, name: LeaderboardName) -> CatalogEntry | None:
        """As it was before any correction, so that undoing one leaves no trace in another."""
        papers = papers_using(self._graph.index, [name])
        records = (part for paper in papers for part in self._graph.papers.parts(paper))
        corrected = None
        for part in records:
            for entry in part.received.catalog:
                if entry.leaderboard.folded() == name.folded():
                    return entry
            found = (e for e in part.stored.catalog if e.leaderboard.folded() == name.folded())
            corrected = corrected or next(found, None)
        return self.catalog.get(name.folded(), corrected)

    def usual(self, name: LeaderboardName) -> CatalogEntry | None:
        """The entry of this name or, if there is none, of another spelling of its ranking."""
        registry = self._graph.index.registry
        wanted = registry.ranking_of(name).id, registry.is_complement(name)
        stored = sorted(members(self._graph.index, wanted[:1]), key=lambda b: not b.is_head)
        names = chain(
            (board.name for board in stored), (e.leaderboard for e in self.catalog.values())
        )
        alike = (
            n for n in names if (registry.ranking_of(n).id, registry.is_complement(n)) == wanted
        )
        return self.entry(name) or next(filter(None, map(self.entry, alike)), None)

    def stored(self, name: str) -> Board:
        """By its IRI, the part of that after the base, or "Task / Dataset / Metric"."""
        iris, name = self._graph.iris, name.strip()
        index = self._graph.index
        if name.removeprefix(iris.base).startswith("leaderboard/"):
            found = board_at(index, full_iri(iris, name))
        else:
            found = self._named(name)
        if found:
            return found
        boards = boards_where(index)
        near = near_matches(name, {label(board.name): () for board in boards})
        hint = "; the nearest are:" if near else '; write "Task / Dataset / Metric"'
        raise UnknownNameError(f'no leaderboard "{name}" in the store{hint}', near)

    def _named(self, text: str) -> Board | None:
        index, parts = self._graph.index, text.split(" / ")
        name = LeaderboardName(*parts) if len(parts) == 3 else None
        if found := name and board_at(index, self._graph.iris.leaderboard(name)):
            return found
        if alike := name and members(index, [index.registry.ranking_of(name).id]):
            is_error = index.registry.is_complement(LeaderboardName(*parts))
            return min(
                alike, key=lambda board: (board.is_complement != is_error, not board.is_head)
            )
        return next((b for b in boards_where(index) if _key(label(b.name)) == _key(text)), None)

    def sharing(self, board: Board) -> list[Board]:
        return members(self._graph.index, [board.ranking_id])

    def nearest(self, name: LeaderboardName) -> list[str]:
        stored = (board.name for board in boards_where(self._graph.index))
        names = {*stored, *(entry.leaderboard for entry in self.catalog.values())}
        return near_matches(label(name), {label(other): () for other in names})


def _measure(ranking: Ranking) -> object:
    """All of a ranking but its benchmark."""
    return replace(ranking, benchmark="").id


def _key(text: str) -> list[str]:
    return [fold(part) for part in text.split("/")]
