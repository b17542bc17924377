"""Papers as a BibTeX file, and as they are named in a table."""

import re
from collections import Counter
from collections.abc import Mapping
from textwrap import shorten
from urllib.parse import quote

from kg.ontology.rdf.terms import digest
from kg.ontology.records import Paper
from kg.ontology.records.identity import first_surname, words
from kg.views.files.latex_text import latex_text

_FILLERS = frozenset({"a", "an", "the", "on", "of", "to", "towards", "in", "is", "are"})


def citation_keys(papers: Mapping[str, Paper]) -> dict[str, str]:
    """By IRI, such as `author2024wren`. Where that does not tell a paper, a digest follows."""

    def key(paper: Paper) -> str:
        word = next((word for word in words(paper.title or "") if word not in _FILLERS), "")
        return re.sub(r"[^a-z0-9]", "", f"{first_surname(paper)}{_year(paper)}{word}")[:40]

    keys = {iri: key(paper) for iri, paper in papers.items()}
    uses = Counter(keys.values())
    return {
        iri: key if key and uses[key] == 1 else f"{key or 'paper'}-{digest(iri, length=6)}"
        for iri, key in keys.items()
    }


def short_citation(paper: Paper) -> str:
    """`Author et al., 2024`, or else the start of the title."""
    if not (paper.authors and (name := paper.authors[0].split(",")[0].split())):
        return shorten(paper.title or "Untitled", 32, placeholder="…")
    others = " et al." if len(paper.authors) > 1 else ""
    return ", ".join(filter(None, (name[-1] + others, _year(paper))))


def bibtex(papers: Mapping[str, Paper]) -> str:
    keys = citation_keys(papers)
    return "\n".join(_entry(keys[iri], papers[iri]) for iri in sorted(papers, key=keys.__getitem__))


def _entry(key: str, paper: Paper) -> str:
    arxiv = paper.arxiv_id and latex_text(paper.arxiv_id)
    url = f"https://arxiv.org/abs/{paper.arxiv_id}" if arxiv else paper.url
    fields = {
        "title": f"{{{latex_text(paper.title or 'Untitled')}}}",
        "author": " and ".join(map(_author, paper.authors)),
        "key": None if paper.authors else key,  # BibTeX sorts by it.
        "year": _year(paper),
        "howpublished": latex_text(paper.venue) if paper.venue else arxiv and f"arXiv:{arxiv}",
        "eprint": arxiv,
        "archiveprefix": arxiv and "arXiv",
        "doi": paper.doi and quote(paper.doi, safe="/():;"),
        "url": url and quote(url, safe="/:?&=%"),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n{lines}}}\n"


def _author(name: str) -> str:
    is_one_name = re.fullmatch(r"[^,]+(?:,[^,]+)?", name) and "and" not in name.lower().split()
    return latex_text(name) if is_one_name else f"{{{latex_text(name)}}}"


def _year(paper: Paper) -> str:
    return year if (year := (paper.date or "")[:4]).isascii() and year.isdigit() else ""
