"""Our papers as ORKG's, and ORKG's as ours."""

import re
from typing import Any

from kg.loaders.orkg.client import Client
from kg.loaders.orkg.errors import RejectedError
from kg.loaders.orkg.names import Names
from kg.loaders.orkg.projection import is_web_link
from kg.loaders.orkg.replies import OrkgPaper
from kg.loaders.orkg.vocabulary import Name, label_key
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import Paper
from kg.ontology.records.identity import parse_arxiv_id, parse_doi, title_key


def dois(paper: Paper) -> list[str]:
    """ORKG has no key for arXiv ids, but every arXiv paper has a DOI made from its id."""
    arxiv = f"10.48550/arXiv.{paper.arxiv_id}" if paper.arxiv_id else ""
    found = filter(None, map(parse_doi, (paper.doi or "", arxiv)))
    return list({doi.lower(): doi for doi in found}.values())


def year_and_month(paper: Paper) -> tuple[int | None, int | None]:
    match = re.match(r"([0-9]{4})(?:-(0[1-9]|1[0-2]))?", paper.date or "")
    return (int(match[1]), int(match[2]) if match[2] else None) if match else (None, None)


def display_name(paper: Paper) -> str:
    return paper.title or paper.arxiv_id or paper.doi or "Untitled paper"


def lookup_keys(paper: Paper) -> set[str]:
    """Papers that share one of these are one paper to ORKG."""
    return {label_key(key) for key in (paper.title, *dois(paper)) if key}


def answers_to(paper: Paper, text: str) -> bool:
    """Whether a person means this paper by a title, arXiv id or DOI."""
    arxiv, doi = parse_arxiv_id(text), parse_doi(text)
    if arxiv and arxiv[0].lower() == (paper.arxiv_id or "").lower():
        return True
    if doi and doi.lower() in lookup_keys(paper):
        return True
    return bool(title_key(text)) and title_key(text) == title_key(paper.title)


def mapped_id(paper: Paper, names: Names) -> str | None:
    handles = filter(None, (paper.arxiv_id, *dois(paper), paper.title))
    return next(filter(None, (names.mapped(Name("paper", text)) for text in handles)), None)


def find_paper(client: Client, paper: Paper) -> OrkgPaper | None:
    """By DOI, then by title."""
    for doi in dois(paper):
        # ORKG lowercases the stored DOI for this comparison, but not the one that it is given.
        if found := client.papers(doi=doi.lower()):
            return _only(found)
    if not paper.title:
        raise RejectedError("it has no title, which ORKG needs")
    found = client.papers(title=paper.title, exact="true")
    plausible = [other for other in found if not _contradict(paper, as_our_paper(other))]
    if found and not plausible:
        raise RejectedError(
            f"{found[0].id} has this title but another DOI or arXiv id; "
            "if it is the same paper, say so in a mapping file"
        )
    return _only(plausible) if plausible else None


def _contradict(one: Paper, other: Paper) -> bool:
    for ours, theirs in ((one.arxiv_id, other.arxiv_id), (one.doi, other.doi)):
        if ours and theirs:
            return ours.lower() != theirs.lower()
    return False


def _only(found: list[OrkgPaper]) -> OrkgPaper:
    if len(found) > 1:
        listed = "; ".join(f"{paper.id} {paper.title!r}" for paper in found)
        raise RejectedError(f"several papers fit, so choose one in a mapping file: {listed}")
    return found[0]


def publication_info(paper: Paper, url: str | None) -> dict[str, Any]:
    year, month = year_and_month(paper)
    parts = {"published_year": year, "published_month": month, "url": url}
    return {key: value for key, value in parts.items() if value}


def paper_body(paper: Paper, research_field: str) -> dict[str, Any]:
    url = paper_url(paper)
    return {
        "title": paper.title,
        "research_fields": [research_field],
        "authors": [{"name": name} for name in paper.authors],
        "observatories": [],
        "organizations": [],
        "identifiers": {"doi": dois(paper)} if dois(paper) else {},
        "publication_info": publication_info(paper, url if url and is_web_link(url) else None),
    }


def as_our_paper(paper: OrkgPaper) -> Paper:
    publication = paper.publication_info
    listed = list(filter(None, map(parse_doi, paper.identifiers.get("doi", []))))
    arxiv = next(filter(None, map(parse_arxiv_id, [*listed, publication.url or ""])), None)
    year, month = publication.published_year, publication.published_month
    date = f"{year}-{month:02}" if month in range(1, 13) else str(year)
    return Paper(
        title=paper.title,
        authors=tuple(author.name for author in paper.authors),
        date=date if year in range(1000, 3000) else None,
        arxiv_id=arxiv[0] if arxiv else None,
        doi=next((doi for doi in listed if not parse_arxiv_id(doi)), None),
        url=None if arxiv else publication.url,
    )
