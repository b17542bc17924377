"""What a list or a service says of one paper, and how that joins what its file says."""

import html
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from kg.loaders.formats.dates import parse_date
from kg.ontology.records import Paper
from kg.ontology.records.identity import merge_papers, parse_arxiv_id, parse_doi

_PREPRINT = re.compile(
    r"(?:arxiv(?: preprint| e-prints)?[:,. ]*|abs/)(\d{4}\.\d{4,5}(?:v\d+)?|[a-z-]+/\d{7})",
    re.IGNORECASE,
)
_NO_VENUE = re.compile(r"arxiv\b.*|corr|preprint", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:i|b|sub|sup|span|sc|scp)(?: [^<>]*)?>")


@dataclass(frozen=True, kw_only=True)
class Reference:
    place: str
    """Such as `line 12`."""
    paper: Paper = field(default_factory=Paper)
    files: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """URLs, DOIs and arXiv ids."""
    fault: str | None = None


def described(
    title: str = "",
    authors: Iterable[str] = (),
    date: str = "",
    venue: str = "",
    doi: str = "",
    url: str | None = None,
) -> Paper:
    """arXiv is no venue, and its DOI is not that of the published paper."""
    venue = _plain(venue)
    return Paper(
        title=_plain(title) or None,
        authors=tuple(filter(None, map(_plain, authors))),
        date=_date(date),
        venue=None if _NO_VENUE.fullmatch(venue) else venue or None,
        doi=None if parse_arxiv_id(doi) else parse_doi(doi),
        url=url,
    )


def preprints_in(*texts: str) -> list[str]:
    """The ids in texts such as `arXiv preprint arXiv:1810.04805`, or DBLP's `abs/1810.04805`."""
    return [f"arXiv:{id}" for text in texts for id in _PREPRINT.findall(text)]


def as_described(read: Paper, description: Paper | None) -> Paper:
    """The description goes first, unless it only gives a coarser form of the date."""
    if description is None:
        return read
    if (read.date or "").startswith(description.date or ""):
        description = replace(description, date=None)
    return merge_papers([description, read])


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", html.unescape(_MARKUP.sub("", text))).split())


def _date(text: str) -> str | None:
    """Of `Spring 2020`, the year is all that counts."""
    with suppress(ValueError):
        return parse_date(text)
    year = re.search(r"\b(?:19|20)\d\d", text)
    return year[0] if year else None
