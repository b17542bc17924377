"""What the routes share: the store, its review desk, and the uploads."""

from typing import Annotated

from fastapi import Depends, Request

from kg.api.browser import StoreBrowser
from kg.api.graph import KnowledgeGraph
from kg.api.paper_files import PaperFiles
from kg.api.sparql.runner import QueryRunner
from kg.extract.settings import Settings
from kg.review.desk import ReviewDesk
from kg.web.options import Options
from kg.web.uploads import Uploads


class Site(StoreBrowser):
    def __init__(
        self, graph: KnowledgeGraph, options: Options, settings: Settings, location: str
    ) -> None:
        """`location` is the store's as it was typed, which may hold a login."""
        files = PaperFiles(graph, options.paper_folders, options.uploads)
        super().__init__(graph, files, QueryRunner(graph, location, options.query_seconds))
        self.options = options
        self.review = ReviewDesk(self, settings, options.reviewer)
        self.uploads = Uploads(graph, files, settings)

    def close(self) -> None:
        self.uploads.close()
        super().close()


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(site_of)]
