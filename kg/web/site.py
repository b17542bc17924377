"""What the routes share: the store, and all that is kept in memory about it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated

from fastapi import Depends, Request

from kg.extract.settings import Settings
from kg.graph import KnowledgeGraph
from kg.queries.boards import Board
from kg.queries.names import stored_names
from kg.review.files import PaperFiles
from kg.review.index import Index, Overview
from kg.review.known_boards import KnownBoards
from kg.review.reviewer import Reviewer, login_name
from kg.review.scores import NotFoundError, Score, StoredPaper, find_score, full_iri, read_paper
from kg.web.options import Options
from kg.web.search import Search
from kg.web.sparql.runner import QueryRunner
from kg.web.uploads import Uploads

PAPERS_KEPT = 32


class Site:
    def __init__(
        self, graph: KnowledgeGraph, options: Options, settings: Settings, location: str
    ) -> None:
        """`location` is the store's as it was typed, which may hold a login."""
        self.graph, self.options = graph, options
        self.reviewer = options.reviewer or login_name()
        self.index = Index(graph)
        self.files = PaperFiles(graph, options.paper_folders, options.uploads)
        self.boards = KnownBoards(graph, settings)
        self.queries = QueryRunner(graph, location, options.query_seconds)
        self.uploads = Uploads(graph, self.files, settings, self.index.expire)
        self._searching = threading.Lock()
        self._search: Search | None = None
        self._paper = lru_cache(PAPERS_KEPT)(lambda iri, generation: read_paper(graph, iri))

    def close(self) -> None:
        self.uploads.close()
        self.queries.close()

    @property
    def overview(self) -> Overview:
        return self.index.current()

    @property
    def search(self) -> Search:
        with self._searching:
            overview = self.overview
            if self._search is None or self._search.overview is not overview:
                self._search = Search(overview, stored_names(self.graph.store, "dataset"))
            return self._search

    def iri(self, name: str) -> str:
        return str(full_iri(self.graph.iris, name))

    def board(self, name: str) -> Board:
        if (board := self.overview.boards.get(self.iri(name))) is None:
            raise NotFoundError("there is no such leaderboard in the store")
        return board

    def paper(self, name: str) -> StoredPaper:
        """By its IRI, the part of that after the base, or whatever else `kg` takes for a paper."""
        is_iri = name.removeprefix(self.graph.iris.base).startswith("paper/")
        iri = self.iri(name) if is_iri else str(self.graph.find_paper(name))
        if iri not in self.overview.papers:
            raise NotFoundError("there is no such paper in the store")
        return self._paper(iri, self.index.generation)

    def score(self, name: str) -> tuple[StoredPaper, Score]:
        if "/score/" not in name:
            return find_score(self.graph, name)
        paper = self.paper(self.iri(name).rpartition("/score/")[0])
        return paper, paper.score(self.iri(name))

    @contextmanager
    def reviewing(self, name: str | None, note: str | None = None) -> Iterator[Reviewer]:
        try:
            yield Reviewer(self.graph, (name or "").strip() or self.reviewer, self.boards, note)
        finally:
            self.index.expire()


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(site_of)]
