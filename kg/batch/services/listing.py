"""From a volume or a venue to its papers."""

from kg.batch.addresses import Collection
from kg.batch.downloads import Downloader
from kg.batch.inputs import Input
from kg.batch.services.anthology import volume_papers
from kg.ontology.support.errors import UnreadablePaperError


def papers_of(collection: Collection, downloader: Downloader) -> list[Input]:
    """All of them, or an UnreadablePaperError."""
    if collection.service == "acl":
        return volume_papers(downloader, collection.name)
    if collection.service == "openreview":
        from kg.batch.services.openreview import venue_papers

        return venue_papers(downloader, collection.name)
    raise UnreadablePaperError("an arXiv category or query has no end; `kg follow add` takes it")
