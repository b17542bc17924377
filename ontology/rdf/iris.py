"""Deterministic IRIs under a base. Any name gives a valid one, and different names stay apart."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from rdflib import URIRef

from kg.ontology.rdf.terms import digest, iri, is_iri
from kg.ontology.records import CatalogEntry, LeaderboardName, PaperRecord, fold
from kg.ontology.records.identity import (
    first_surname,
    has_telling_title,
    import_source,
    shared_citation,
    title_key,
    words,
)
from kg.ontology.support.errors import UsageError

DEFAULT_BASE_IRI = "https://w3id.org/leaderboard-kg/data/"
MAX_SLUG_LENGTH = 60

_PLAIN_NAME = re.compile(r"[a-z0-9]+(?:[ .][a-z0-9]+)*")


@lru_cache(maxsize=1 << 15)
def slug(name: str) -> str:
    """Readable, with a digest added where letters and digits alone do not tell the name."""
    if len(name) <= MAX_SLUG_LENGTH and _PLAIN_NAME.fullmatch(name):
        return name.replace(" ", "-")
    return f"{_readable(name)}_{digest(name, length=10)}"


def _readable(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", " ".join(words(name))))[:MAX_SLUG_LENGTH].strip("-")


@dataclass(frozen=True)
class Iris:
    base: str = DEFAULT_BASE_IRI

    def __post_init__(self) -> None:
        if not is_iri(self.base) or "?" in self.base or "#" in self.base:
            raise UsageError(
                f"the base IRI {self.base!r} must be absolute and without '?' or '#', "
                "such as https://example.org/kg/"
            )
        if not self.base.endswith(("/", ":")):
            object.__setattr__(self, "base", self.base + "/")

    def under(self, path: str) -> URIRef:
        return iri(self.base + path)

    @property
    def graphs(self) -> str:
        """How the name of each of our graphs starts."""
        return f"{self.base}graph/"

    @property
    def about_graph(self) -> URIRef:
        return self.under("graph/about")

    @property
    def catalog_graph(self) -> URIRef:
        return self.under("graph/catalog")

    @property
    def corrections_graph(self) -> URIRef:
        return self.under("graph/corrections")

    def paper_graph(self, paper: str) -> URIRef:
        return self.under("graph/" + paper.removeprefix(self.base))

    def is_paper(self, node: str) -> bool:
        return str(node).startswith(f"{self.base}paper/")

    def is_paper_graph(self, graph: str) -> bool:
        return str(graph).startswith(f"{self.graphs}paper/")

    def paper(self, record: PaperRecord) -> URIRef:
        """For a paper that is new to a store. One that it holds keeps the IRI that it has."""
        paper, surname = record.paper, first_surname(record.paper)
        if paper.arxiv_id:
            return self.under(f"paper/arxiv/{slug(paper.arxiv_id.lower())}")
        if paper.doi:
            return self.under(f"paper/doi/{slug(paper.doi.lower())}")
        if title_key(paper.title) and (surname or has_telling_title(paper) or not paper.sha256):
            key = digest(title_key(paper.title), surname)
            return self.under(f"paper/title/{_readable(paper.title or '')}_{key}")
        # The rows of an import that name no paper stand together, as one paper of their source.
        content = paper.sha256 or paper.url or import_source(record)
        content = content or replace(record, source="").to_json()
        return self.under(f"paper/content/{digest(content, length=20)}")

    def task(self, name: str) -> URIRef:
        return self.under(f"task/{slug(fold(name))}")

    def dataset(self, name: str) -> URIRef:
        return self.under(f"dataset/{slug(fold(name))}")

    def metric(self, name: str) -> URIRef:
        return self.under(f"metric/{slug(fold(name))}")

    def protocol(self, name: str) -> URIRef:
        return self.under(f"protocol/{slug(fold(name))}")

    def ranking(self, id: str) -> URIRef:
        return self.under("ranking/" + "/".join(slug(x.replace("-", " ")) for x in id.split("/")))

    def leaderboard(self, name: LeaderboardName) -> URIRef:
        return self.under("leaderboard/" + "/".join(slug(fold(part)) for part in name))

    def entry(self, entry: CatalogEntry) -> URIRef:
        """By content, so that the papers that bring one entry share its node."""
        ranked_with = tuple(entry.ranked_with or ())
        content = (
            *entry.leaderboard, entry.direction, entry.metric_kind, tuple(entry.aliases),
            tuple(entry.metric_aliases), entry.part_of, ranked_with, entry.papers, entry.origin,
        )  # fmt: skip
        return self.under(f"entry/{digest(ascii(content), length=20)}")

    def model(self, paper: str, name: str, citation: str | None) -> URIRef:
        if shared := shared_citation(name, citation):
            return self.shared_model(name, shared)
        return iri(f"{paper}/model/{slug(name)}" + (f"/{slug(citation)}" if citation else ""))

    def model_name(self, name: str) -> URIRef:
        return self.under(f"model-name/{slug(name)}")

    def shared_model(self, name: str, citation: str) -> URIRef:
        return self.under(f"model/{slug(citation)}/{slug(name)}")
