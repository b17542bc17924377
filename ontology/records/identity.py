"""When two descriptions are of one paper, and two mentions of one model."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import lru_cache

from kg.ontology.records.paper import Paper, PaperRecord

MIN_WORDS_OF_A_TELLING_TITLE = 3
"""A shorter title, such as "Introduction", identifies a paper only with its first author."""

_ARXIV_ID = re.compile(
    r"(?:arxiv:\s*|.*(?:arxiv|ar5iv|alphaxiv)\.org/(?:abs|pdf|html|overview)/|.*10\.48550/arxiv\."
    r"|.*(?:huggingface|hf)\.co/papers/)?"
    r"(\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v(\d+))?(?:\.pdf)?/?(?:[?#].*)?"
    r"(?:\s*\[[a-z.-]+\](?:\s+\d\d? [a-z]{3} \d{4})?)?",
    re.IGNORECASE,
)
_DOI = re.compile(r"(?:doi:\s*|https?://(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)", re.IGNORECASE)
_SELF_REFERENCE = re.compile(r"\b(ours?|proposed|this (work|paper|study))\b", re.IGNORECASE)
_AUTHOR_AND_YEAR = re.compile(r"([^\W\d]{2,})\b.*?\b((?:19|20)\d\d)[a-z]?\b")


def parse_arxiv_id(text: str) -> tuple[str, int | None] | None:
    """The id and version in an arXiv id, stamp, URL or DOI."""
    match = _ARXIV_ID.fullmatch(text.strip())
    return (match[1], int(match[2]) if match[2] else None) if match else None


def parse_doi(text: str) -> str | None:
    match = _DOI.fullmatch(text.strip())
    return match[1] if match else None


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def title_key(title: str | None) -> str:
    return "".join(words(title or ""))


def first_surname(paper: Paper) -> str:
    name = words(paper.authors[0].split(",")[0]) if paper.authors else []
    return name[-1] if name else ""


def match_keys(paper: Paper) -> list[str]:
    """The keys under which a store looks for this paper, strongest first."""
    keys = {
        "arxiv": (paper.arxiv_id or "").lower(),
        "doi": (paper.doi or "").lower(),
        "sha256": paper.sha256,
        "url": re.sub(r"^https?://(www\.)?|(\.pdf|/)$", "", paper.url or ""),
        "title": title_key(paper.title),
    }
    return [f"{kind}:{key}" for kind, key in keys.items() if key]


def same_paper(one: Paper, other: Paper) -> bool:
    """The strongest identifier that both have decides."""
    if one.sha256 and one.sha256 == other.sha256:
        return True
    for ours, theirs in ((one.arxiv_id, other.arxiv_id), (one.doi, other.doi)):
        if ours and theirs:
            return ours.lower() == theirs.lower()
    shared = {key.partition(":")[0] for key in set(match_keys(one)) & set(match_keys(other))}
    if "title" not in shared or "url" in shared:
        return "url" in shared
    if first_surname(one) and first_surname(other):
        return first_surname(one) == first_surname(other)
    return has_telling_title(one) or not (one.sha256 or other.sha256)


def has_telling_title(paper: Paper) -> bool:
    return len(words(paper.title or "")) >= MIN_WORDS_OF_A_TELLING_TITLE


def merge_papers(papers: Sequence[Paper]) -> Paper:
    """Each field from the first description that has it, and the code links of all."""
    found = {
        field.name: value
        for paper in reversed(papers)
        for field in fields(Paper)
        if (value := getattr(paper, field.name)) not in (None, ())
    }
    merged = Paper(**found)
    if len(papers) == 1:
        return merged
    links = dict.fromkeys(url for paper in papers for url in paper.code_urls)
    return replace(merged, code_urls=tuple(links))


def import_source(record: PaperRecord) -> str | None:
    """The source of a record that holds imported results alone. None for an extracted record."""
    imported = record.results and all(result.imported_from for result in record.results)
    return record.source if imported else None


def is_self_reference(model: str) -> bool:
    """Whether a name such as "Ours" means something only inside its paper."""
    return bool(_SELF_REFERENCE.search(model))


@lru_cache(maxsize=4096)
def shared_citation(model: str, citation: str | None) -> str | None:
    """Surname and year, where a mention means the same in every paper, unlike "[12]" or "Ours"."""
    if not citation or is_self_reference(model):
        return None
    match = _AUTHOR_AND_YEAR.search(" ".join(words(citation)))
    return f"{match[1]} {match[2]}" if match else None
