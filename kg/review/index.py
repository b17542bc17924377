"""A summary of the whole store in memory, kept up to date paper by paper."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from sys import intern
from typing import Any

from kg.graph import KnowledgeGraph
from kg.loaders.embedded import EmbeddedStore
from kg.loaders.updates import batches
from kg.ontology.sparql import with_prefixes
from kg.ontology.store import complete
from kg.ontology.terms import term_text
from kg.queries.boards import Board, boards_where
from kg.review.standings import Entry, Standing, standing_of

REMOTE_RECHECK_SECONDS = 2.0
"""A server does not say when it changed, so its papers' digests are compared this often."""
PAPERS_PER_QUERY = 20

_PAPER = """?paper kg:digest ?digest ; rdfs:label ?title .
  OPTIONAL { ?paper kg:authorList ?authors } OPTIONAL { ?paper kg:date ?date }
  OPTIONAL { ?paper fabio:hasArXivId ?arxiv_id } OPTIONAL { ?paper prism:doi ?doi }
  OPTIONAL { ?paper kg:codeList ?code }"""
_SCORES = """?iri kg:paper ?paper ; kg:leaderboard ?board ; kg:value ?value ; kg:printed ?printed ;
       kg:role ?role ; kg:kind ?kind ; kg:reviewed ?reviewed ; kg:known ?known .
  OPTIONAL { ?iri kg:split ?split } OPTIONAL { ?iri kg:confidence ?confidence }
  OPTIONAL { ?iri kg:modelName ?model ; kg:model ?model_iri }
  OPTIONAL { ?iri kg:spread ?spread } OPTIONAL { ?iri kg:unit ?unit }
  OPTIONAL { ?iri kg:importedFrom ?imported_from }"""


@dataclass(frozen=True)
class PaperSummary:
    iri: str
    digest: str
    title: str
    authors: str
    date: str | None
    identifiers: tuple[str, ...]
    has_code: bool
    entries: tuple[Entry, ...]


@dataclass(frozen=True, eq=False)
class Overview:
    """The store at one moment. Never changed, so any thread may read it."""

    papers: dict[str, PaperSummary] = field(default_factory=dict)
    boards: dict[str, Board] = field(default_factory=dict)
    standings: dict[str, Standing] = field(default_factory=dict)
    """By the IRI of the ranking. Only those that have results."""

    def standing(self, board: str) -> Standing | None:
        return self.standings.get(self.boards[board].ranking) if board in self.boards else None


class Index:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self._graph = graph
        self._lock = threading.Lock()
        self._overview = Overview()
        self._revision: object = None
        self.generation = 0
        """Rises whenever the store may have changed."""
        self._catalog: set[str] = set()
        self._on_board: dict[str, dict[str, list[Entry]]] = defaultdict(dict)

    def current(self) -> Overview:
        with self._lock:
            if (revision := self._store_revision()) != self._revision:
                self._overview = self._refreshed()
                self._revision = revision
                self.generation += 1
            return self._overview

    def expire(self) -> None:
        """To be called after a write, which a remote store would not show at once."""
        with self._lock:
            self._revision = None

    def _store_revision(self) -> object:
        if isinstance(self._graph.store, EmbeddedStore):
            return self._graph.store.revision()
        return time.monotonic() // REMOTE_RECHECK_SECONDS

    def _refreshed(self) -> Overview:
        old, iris = self._overview, self._graph.iris
        digests = {
            row["paper"]: row["digest"]
            for row in self._select("GRAPH ?g { ?paper kg:digest ?digest }", "?paper ?digest")
            if row["paper"].startswith(f"{iris.base}paper/")
        }
        papers = {
            iri: paper for iri, paper in old.papers.items() if digests.get(iri) == paper.digest
        }
        fresh = list(self._read(sorted(digests.keys() - papers.keys())))
        stale = [paper for iri, paper in old.papers.items() if iri not in papers]
        boards = self._boards()
        if not fresh and not stale and boards is old.boards:
            return old
        papers.update((paper.iri, paper) for paper in fresh)
        return Overview(papers, boards, self._standings(boards, self._move(stale, fresh)))

    def _boards(self) -> dict[str, Board]:
        """They are a function of the catalogue's entries, which are quicker to list."""
        store, iris = self._graph.store, self._graph.iris
        pattern = f"GRAPH {term_text(iris.catalog_graph)} {{ ?entry a kg:CatalogEntry }}"
        catalog = {row["entry"] for row in self._select(pattern)}
        if catalog == self._catalog:
            return self._overview.boards
        boards = {board.iri: board for board in boards_where(store, iris, "")}
        self._catalog = catalog
        return boards

    def _move(self, stale: Iterable[PaperSummary], fresh: Iterable[PaperSummary]) -> set[str]:
        """Returns the leaderboards whose results changed."""
        touched = set()
        for entry in (entry for paper in stale for entry in paper.entries):
            self._on_board[entry.board].pop(entry.paper, None)
            touched.add(entry.board)
        for entry in (entry for paper in fresh for entry in paper.entries):
            self._on_board[entry.board].setdefault(entry.paper, []).append(entry)
            touched.add(entry.board)
        return touched

    def _standings(self, boards: dict[str, Board], touched: set[str]) -> dict[str, Standing]:
        rankings: dict[str, list[Board]] = defaultdict(list)
        for board in boards.values():
            rankings[board.ranking].append(board)
        standings = {}
        for iri, members in rankings.items():
            members.sort(key=lambda board: board.iri != board.ranking)
            old = self._overview.standings.get(iri)
            if old and old.members == members and not any(b.iri in touched for b in members):
                standings[iri] = old
                continue
            entries = [e for b in members for some in self._on_board[b.iri].values() for e in some]
            if entries:
                standings[iri] = standing_of(members, entries)
        return standings

    def _read(self, papers: list[str]) -> Iterator[PaperSummary]:
        for batch in batches(papers, PAPERS_PER_QUERY):
            graphs = [term_text(self._graph.iris.paper_graph(paper)) for paper in batch]
            with self._graph.store.hold():
                described, scores = (
                    self._select(" UNION ".join(f"{{ GRAPH {g} {{ {pattern} }} }}" for g in graphs))
                    for pattern in (_PAPER, _SCORES)
                )
            rows = {row["paper"]: row for row in described}
            entries = defaultdict(list)
            for score in (score for score in scores if score["paper"] in rows):
                entries[score["paper"]].append(_entry(score, rows[score["paper"]]["date"]))
            for iri, row in rows.items():
                yield PaperSummary(
                    iri=iri,
                    digest=row["digest"],
                    title=row["title"],
                    authors=row["authors"] or "",
                    date=row["date"],
                    identifiers=tuple(filter(None, (row["arxiv_id"], row["doi"]))),
                    has_code=bool(row["code"]),
                    entries=tuple(entries[iri]),
                )

    def _select(self, pattern: str, variables: str = "*") -> list[dict[str, Any]]:
        query = with_prefixes(f"SELECT {variables} WHERE {{ {pattern} }}")
        return complete(self._graph.store.query(query)).rows


def _entry(row: dict[str, Any], date: str | None) -> Entry:
    confidence = None if row["confidence"] is None else float(row["confidence"])
    shared = {key: intern(row[key]) for key in ("paper", "board", "model", "model_iri") if row[key]}
    return Entry(
        **{**row, **shared, "value": Decimal(row["value"]), "confidence": confidence}, date=date
    )
