"""Reads a store for a server, and keeps what was last read from it."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from kg.api.graph import KnowledgeGraph
from kg.api.paper_files import PaperFiles
from kg.api.scores import NotFoundError, Score, StoredPaper, find_score, full_iri, read_paper
from kg.api.search import Found, SearchQuery, search
from kg.api.sparql.runner import QueryRunner
from kg.queries.boards import Board, board_at
from kg.queries.index import Index, papers

T = TypeVar("T")

PAPERS_KEPT = 32
SEARCHES_KEPT = 64


class StoreBrowser:
    def __init__(self, graph: KnowledgeGraph, files: PaperFiles, queries: QueryRunner) -> None:
        self.graph, self.files, self.queries = graph, files, queries
        self._paper = lru_cache(PAPERS_KEPT)(lambda iri, stamp: read_paper(graph, iri))
        self._found = lru_cache(SEARCHES_KEPT)(self._search)

    def close(self) -> None:
        self.queries.close()

    @property
    def index(self) -> Index:
        return self.graph.index

    def read(self, read: Callable[[Index], T]) -> T:
        """At one moment of the index."""
        index = self.index
        return index.recovering(lambda: read(index))

    def search(self, query: SearchQuery, *, by_dataset: bool = False) -> Found:
        text = query.model_dump_json()
        return self.read(lambda index: self._found(text, by_dataset, index.noted("stamp")))

    def _search(self, query: str, by_dataset: bool, stamp: int) -> Found:
        return search(self.index, SearchQuery.model_validate_json(query), by_dataset=by_dataset)

    def iri(self, name: str) -> str:
        return str(full_iri(self.graph.iris, name))

    def board(self, name: str) -> Board:
        if (board := self.read(lambda index: board_at(index, self.iri(name)))) is None:
            raise NotFoundError("there is no such leaderboard in the store")
        return board

    def paper(self, name: str) -> StoredPaper:
        """By its IRI, the part of that after the base, or whatever else `kg` takes for a paper."""
        is_iri = name.removeprefix(self.graph.iris.base).startswith("paper/")
        iri = self.iri(name) if is_iri else str(self.graph.find_paper(name))
        if not self.has_paper(iri):
            raise NotFoundError("there is no such paper in the store")
        return self._paper(iri, self.index.noted("stamp"))

    def has_paper(self, iri: str) -> bool:
        return self.read(lambda index: papers.digest_of(index, iri)) is not None

    def score(self, name: str) -> tuple[StoredPaper, Score]:
        if "/score/" not in name:
            return find_score(self.graph, name)
        paper = self.paper(self.iri(name).rpartition("/score/")[0])
        return paper, paper.score(self.iri(name))
