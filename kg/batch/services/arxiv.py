"""arXiv's query API. Its requests share one pace with those for the PDFs."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlencode
from xml.etree.ElementTree import Element

from kg.batch.downloads import ARXIV_URL, Downloader
from kg.batch.inputs import Input, arxiv_input
from kg.batch.references.reference import described
from kg.batch.services.replies import fetch_xml, text_of
from kg.ontology.records.identity import parse_arxiv_id
from kg.ontology.support.errors import UnreadablePaperError

PAGE_SIZE = 500
MAX_RESULTS = 30_000
"""As far as arXiv pages."""
IDS_A_REQUEST = 100
TRIES_FOR_AN_EMPTY_PAGE = 3


def changed_since(downloader: Downloader, query: str, day: str) -> Iterator[tuple[str, Input]]:
    """The papers whose last version is of that day or later, the latest first, with that day."""
    order = {"sortBy": "lastUpdatedDate", "sortOrder": "descending"}
    start, total = 0, 1
    while start < total:
        if start >= MAX_RESULTS:
            raise UnreadablePaperError(
                f"arXiv lists no more than {MAX_RESULTS:,} papers; follow it again with a later "
                "--since or a narrower query"
            )
        entries, total = _page(downloader, search_query=query, start=start, **order)
        for entry in entries:
            if (changed := text_of(entry, "{*}updated")[:10]) < day:
                return
            yield changed, _input(entry)
        start += len(entries)


def latest_versions(downloader: Downloader, ids: Sequence[str]) -> dict[str, Input]:
    """An id that arXiv does not know is left out."""
    found: dict[str, Input] = {}
    for start in range(0, len(ids), IDS_A_REQUEST):
        entries, _ = _page(downloader, id_list=",".join(ids[start : start + IDS_A_REQUEST]))
        found |= {item.arxiv[0]: item for item in map(_input, entries) if item.arxiv}
    return found


def _page(downloader: Downloader, **asked: str | int) -> tuple[list[Element], int]:
    """arXiv now and then sends an empty page in the midst of a list, and the right one after it."""
    url = f"{ARXIV_URL}/api/query?{urlencode({**asked, 'max_results': PAGE_SIZE})}"
    for _ in range(TRIES_FOR_AN_EMPTY_PAGE):
        feed = fetch_xml(downloader, url, "feed")
        entries, total = feed.findall("{*}entry"), text_of(feed, "{*}totalResults")
        if entries and "/api/errors" in text_of(entries[0], "{*}id"):
            raise UnreadablePaperError(f"arXiv says: {text_of(entries[0], '{*}summary')[:200]}")
        if entries and total.isdecimal():
            return entries, int(total)
    if total == "0" and not asked.get("start"):
        return [], 0
    raise UnreadablePaperError("arXiv keeps sending an empty page in place of its papers")


def _input(entry: Element) -> Input:
    if not (arxiv := parse_arxiv_id(text_of(entry, "{*}id"))):
        raise UnreadablePaperError("arXiv's reply has a paper without an id")
    paper = described(
        title=text_of(entry, "{*}title"),
        authors=[text_of(author, "{*}name") for author in entry.findall("{*}author")],
        date=text_of(entry, "{*}published"),
        venue=text_of(entry, "{*}journal_ref"),
        doi=text_of(entry, "{*}doi").partition(" ")[0],
    )
    return arxiv_input(arxiv, paper)
