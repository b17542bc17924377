"""The leaderboards that a reviewer can name: those of the store, and of the model's catalogue."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from rdflib import URIRef

from kg.graph import KnowledgeGraph
from kg.loaders.catalog import select_for
from kg.ontology.catalog import overlay
from kg.ontology.identity import loose
from kg.ontology.iris import fold
from kg.ontology.namespaces import KG
from kg.ontology.records import CatalogEntry, LeaderboardName
from kg.ontology.registry.metrics import canonical_metric
from kg.ontology.registry.splits import named_split
from kg.ontology.terms import term_text
from kg.queries.boards import Board, boards_where
from kg.queries.names import UnknownNameError, near_matches
from kg.review.scores import full_iri

if TYPE_CHECKING:
    from kg.extract.settings import Settings

_NO_SUBSET = re.compile(r"\b(single|ensembles?|models?|test|dev|val(id|idation)?|set)\b", re.I)
"""Words in brackets that speak of the system or the split."""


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
        wanted = [loose(word) for word in text.split()]
        return [entry for names, entry in self._texts if all(word in names for word in wanted)]

    @cached_property
    def _texts(self) -> list[tuple[str, CatalogEntry]]:
        entries = sorted(self.catalog.values(), key=lambda e: (-e.papers, e.leaderboard))
        return [(" ".join(map(loose, (*e.leaderboard, *e.aliases))), e) for e in entries]

    def likely(self, name: LeaderboardName) -> LeaderboardName | None:
        """The most used one in the catalogue that a paper may have meant by this name."""
        dataset = _stem(name.dataset)
        subset = loose(_NO_SUBSET.sub("", name.dataset.partition("(")[2]))
        for stem, entry in self._by_measure.get(_measure(name), ()):
            if subset not in loose(entry.dataset):  # PACS (Art) is only a part of PACS.
                continue
            # SQuAD may be SQuAD1.1, but CIFAR-10 is never CIFAR-100.
            rest = stem.removeprefix(dataset)
            is_version = rest != stem and rest[:1].isdigit() and not dataset[-1:].isdigit()
            if (stem == dataset or is_version) and entry.leaderboard.folded() != name.folded():
                return entry.leaderboard
        return None

    @cached_property
    def _by_measure(self) -> dict[object, list[tuple[str, CatalogEntry]]]:
        found = defaultdict(list)
        for _, entry in self._texts:
            found[_measure(entry.leaderboard)].append((_stem(entry.dataset), entry))
        return found

    def entry(self, name: LeaderboardName) -> CatalogEntry | None:
        """As it was before any correction, so that undoing one leaves no trace in another."""
        papers = self.papers_using([self._graph.iris.leaderboard(name)])
        records = (part for paper in papers for part in self._graph.papers.parts(paper))
        corrected = None
        for part in records:
            for entry in part.received.catalog:
                if entry.leaderboard.folded() == name.folded():
                    return entry
            found = (e for e in part.stored.catalog if e.leaderboard.folded() == name.folded())
            corrected = corrected or next(found, None)
        return self.catalog.get(name.folded(), corrected)

    def papers_using(self, nodes: Iterable[URIRef]) -> list[URIRef]:
        """Those with a catalogue entry that mentions one of these leaderboards or metrics."""
        store, catalog = self._graph.store, term_text(self._graph.iris.catalog_graph)
        query = "SELECT DISTINCT ?found WHERE {{ VALUES ?node {{ %s }} GRAPH {} {{ {} }} }}".format
        entries = select_for(store, nodes, query(catalog, f"?found <{KG.mentions}> ?node"))
        using = query("?g", f"?record <{KG.usesEntry}> ?node ; <{KG.about}> ?found")
        rows = select_for(store, [row["found"] for row in entries], using)
        return sorted({row["found"] for row in rows})

    def stored(self, name: str) -> Board:
        """By its IRI, the part of that after the base, or "Task / Dataset / Metric"."""
        iris, name = self._graph.iris, name.strip()
        is_iri = name.removeprefix(iris.base).startswith("leaderboard/")
        pattern = f"VALUES ?board {{ {term_text(full_iri(iris, name))} }}" if is_iri else ""
        boards = boards_where(self._graph.store, iris, pattern)
        for board in boards:
            if is_iri or _key(label(board.name)) == _key(name):
                return board
        near = near_matches(name, {label(board.name): () for board in boards})
        hint = "; the nearest are:" if near else '; write "Task / Dataset / Metric"'
        raise UnknownNameError(f'no leaderboard "{name}" in the store{hint}', near)

    def sharing(self, board: Board) -> list[Board]:
        pattern = f"?board kg:ranking {term_text(URIRef(board.ranking))} ."
        return boards_where(self._graph.store, self._graph.iris, pattern)

    def nearest(self, name: LeaderboardName) -> list[str]:
        stored = (board.name for board in boards_where(self._graph.store, self._graph.iris, ""))
        names = {*stored, *(entry.leaderboard for entry in self.catalog.values())}
        return near_matches(label(name), {label(other): () for other in names})


def _stem(dataset: str) -> str:
    return loose(dataset.partition("(")[0]) or dataset


def _measure(name: LeaderboardName) -> object:
    return canonical_metric(name.metric), named_split(name) or "test"


def _key(text: str) -> list[str]:
    return [fold(part) for part in text.split("/")]
