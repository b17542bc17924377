"""What the routes share: the store, and what was last read from it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, TypeVar

from fastapi import Depends, Request

from kg.api.graph import KnowledgeGraph
from kg.api.paper_files import PaperFiles
from kg.api.scores import NotFoundError, Score, StoredPaper, find_score, full_iri, read_paper
from kg.api.search import Found, SearchQuery, search
from kg.api.sparql.runner import QueryRunner
from kg.extract.settings import Settings
from kg.queries.boards import Board, board_at
from kg.queries.index import Index, papers
from kg.review.known_boards import KnownBoards
from kg.review.reviewer import Reviewer, login_name
from kg.web.options import Options
from kg.web.uploads import Uploads

T = TypeVar("T")

PAPERS_KEPT = 32
SEARCHES_KEPT = 64


class Site:
    def __init__(
        self, graph: KnowledgeGraph, options: Options, settings: Settings, location: str
    ) -> None:
        """`location` is the store's as it was typed, which may hold a login."""
        self.graph, self.options = graph, options
        self.reviewer = options.reviewer or login_name()
        self.files = PaperFiles(graph, options.paper_folders, options.uploads)
        self.boards = KnownBoards(graph, settings)
        self.queries = QueryRunner(graph, location, options.query_seconds)
        self.uploads = Uploads(graph, self.files, settings)
        self._paper = lru_cache(PAPERS_KEPT)(lambda iri, stamp: read_paper(graph, iri))
        self._found = lru_cache(SEARCHES_KEPT)(self._search)

    def close(self) -> None:
        self.uploads.close()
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

    def reviewing(self, name: str | None, note: str | None = None) -> Reviewer:
        return Reviewer(self.graph, (name or "").strip() or self.reviewer, self.boards, note)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(site_of)]
