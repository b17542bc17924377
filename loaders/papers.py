"""Papers into a store and out of it: one named graph each, and the catalogue kept in step."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from rdflib import Literal, URIRef

from kg.loaders.about import about_triples
from kg.loaders.catalog import StoredCatalog, select_for
from kg.ontology.from_rdf import read_paper, read_parts
from kg.ontology.identity import import_source, match_keys, merge_papers, same_paper
from kg.ontology.iris import Iris
from kg.ontology.namespaces import KG
from kg.ontology.records import CatalogEntry, Paper, PaperRecord
from kg.ontology.store import Change, Patch, Replace, Store, complete
from kg.ontology.terms import Nodes, Triple, writable
from kg.ontology.to_rdf import Part, model_triples, paper_triples, tidy

RESULTS_PER_WRITE = 2000
PAPERS_PER_WRITE = 50
"""A write is held in memory, so its size is bounded."""

Correct = Callable[[URIRef, PaperRecord], PaperRecord]
"""Gives a record of the paper with this IRI as it is to be written."""


Combine = Callable[[URIRef, PaperRecord | None, PaperRecord], PaperRecord]
"""Given a paper, its record from some origin and a new one from there, gives the one to keep."""


@dataclass(frozen=True)
class Arrival:
    """A record, with what another store knew about it."""

    record: PaperRecord
    paper: URIRef | None = None
    """The IRI to use unless the paper is here under another."""
    time: datetime | None = None


def in_writes(arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
    batch: list[Arrival] = []
    results = 0
    for arrival in arrivals:
        batch.append(arrival)
        results += len(arrival.record.results)
        if results >= RESULTS_PER_WRITE or len(batch) == PAPERS_PER_WRITE:
            yield batch
            batch, results = [], 0
    if batch:
        yield batch


@dataclass
class Draft:
    """A paper as the store has it, and the records that it is about to have."""

    paper: Paper | None = None
    digest: object = None
    uses: set[URIRef] = field(default_factory=set)
    records: dict[str | None, tuple[PaperRecord, datetime | None]] = field(default_factory=dict)
    """By the source of an import, and under None the extracted one."""

    def ordered(self) -> list[tuple[PaperRecord, datetime | None]]:
        sources = sorted(self.records, key=lambda source: (source is not None, source))
        return [self.records[source] for source in sources]

    def merge(self) -> Paper:
        """Identifiers stay once they are known, so that every copy of the paper finds it."""
        paper = merge_papers([record.paper for record, _ in self.ordered()])
        known = self.paper or paper
        self.paper = replace(
            paper, arxiv_id=paper.arxiv_id or known.arxiv_id, doi=paper.doi or known.doi
        )
        return self.paper


class StoredPapers:
    def __init__(
        self, store: Store, iris: Iris, correct: Correct | None = None, *, timed: bool = True
    ) -> None:
        self._store, self._iris, self._correct, self._timed = store, iris, correct, timed
        self.catalog = StoredCatalog(store, iris)

    def all(self) -> list[URIRef]:
        graphs = self._store.graphs(f"{self._iris.graphs}paper/")
        return [self._iris.under(graph.removeprefix(self._iris.graphs)) for graph in graphs]

    def parts(self, paper: URIRef) -> list[Part]:
        with self._store.hold():
            return self._parts(paper, self._store.triples(self._iris.paper_graph(paper)))

    def add(
        self, arrivals: Sequence[Arrival], combine: Combine | None = None
    ) -> list[URIRef | None]:
        """In one write. Gives each record's paper, or None for a record that was passed over."""
        now = datetime.now(UTC).replace(microsecond=0) if self._timed else None
        drafts: dict[URIRef, Draft] = {}
        by_key: dict[str, set[URIRef]] = defaultdict(set)
        added: list[URIRef | None] = []
        with self._store.hold(write=True):
            for arrival in arrivals:
                record, origin = arrival.record, import_source(arrival.record)
                paper = None if record.error else self._place(arrival, drafts, by_key)
                if paper is None or _is_superseded(record, drafts[paper]):
                    added.append(None)
                    continue
                held = drafts[paper].records
                if combine:
                    record = combine(paper, held[origin][0] if origin in held else None, record)
                held[origin] = (record, arrival.time or now)
                for key in match_keys(writable(drafts[paper].merge())):
                    by_key[key].add(paper)
                added.append(paper)
            self._write(drafts)
        return added

    def remove(self, papers: Iterable[URIRef], source: str | None = None) -> int:
        """Whole papers or, with `source`, their records from there. Gives the number of records."""
        removed = 0
        with self._store.hold(write=True):
            drafts = {paper: self._draft(paper) for paper in papers}
            for draft in drafts.values():
                held = draft.records.items()
                draft.records = {k: r for k, r in held if source not in (None, r[0].source)}
                removed += len(held) - len(draft.records)
            self._write(drafts)
        return removed

    def rewrite(self, papers: Iterable[URIRef], also: Sequence[Change] = ()) -> None:
        """Writes papers again from their records as received, in one write with `also`."""
        with self._store.hold(write=True):
            self._write({paper: self._draft(paper) for paper in papers}, also)

    def hold_entries(self, holder: URIRef, entries: Sequence[CatalogEntry]) -> None:
        """Makes these the catalogue entries that a node of the corrections graph keeps in use."""
        graph, entries = self._iris.corrections_graph, writable(entries)
        with self._store.hold(write=True):
            links = [triple for triple in self._store.triples(graph) if triple[1] == KG.usesEntry]
            old = [triple for triple in links if triple[0] == holder]
            new = [(holder, KG.usesEntry, self._iris.entry(entry)) for entry in entries]
            dropped = {t[2] for t in old} - {t[2] for t in links if t[0] != holder}
            before, after = self.catalog.changes([graph], set(map(URIRef, dropped)), entries)
            self._store.write([before, Patch(graph, old, new), after])

    def matching(self, keys: Sequence[str]) -> Iterator[URIRef]:
        """The papers that have one of these match keys, by the order of the keys."""
        query = (
            "SELECT DISTINCT ?key ?paper WHERE { VALUES ?key { %s } "
            f"GRAPH ?g {{ ?paper <{KG.matchKey}> ?key }} }}"
        )
        rows = select_for(self._store, map(Literal, keys), query)
        ours = [row for row in rows if self._iris.is_paper(row["paper"])]
        for row in sorted(ours, key=lambda row: (keys.index(str(row["key"])), str(row["paper"]))):
            yield row["paper"]

    def holding(self, paper: Paper) -> URIRef | None:
        """The IRI under which the store has this paper."""
        for node in self.matching(match_keys(paper)):
            about = Nodes(self._store.triples(self._iris.paper_graph(node), [node]))
            if same_paper(paper, read_paper(about, node)):
                return node
        return None

    def sources(self) -> list[tuple[URIRef, str]]:
        """Each record's paper, and the file or site that it came from."""
        answer = self._store.query(
            "SELECT DISTINCT ?paper ?source WHERE { GRAPH ?g { "
            f"?record <{KG.about}> ?paper ; <{KG.source}> ?source }} }}"
        )
        found = sorted((row["paper"], row["source"]) for row in complete(answer).rows)
        return [(URIRef(p), source) for p, source in found if self._iris.is_paper(p)]

    def _place(
        self, arrival: Arrival, drafts: dict[URIRef, Draft], by_key: dict[str, set[URIRef]]
    ) -> URIRef:
        """Finds the record's paper, or mints an IRI for it, and sees that it has a draft."""
        described = writable(arrival.record.paper)
        keys = match_keys(described)
        pending = [paper for key in keys for paper in sorted(by_key.get(key, ()))]
        for paper in dict.fromkeys([*self.matching(keys), *pending]):
            draft = drafts.get(paper) or self._draft(paper)
            if draft.paper and same_paper(described, writable(draft.paper)):
                drafts[paper] = draft
                return paper
        paper = arrival.paper or self._iris.paper(arrival.record)
        drafts[paper] = drafts.get(paper) or self._draft(paper)
        return paper

    def _parts(self, paper: URIRef, triples: list[Triple]) -> list[Part]:
        nodes = Nodes(triples)
        # A graph without its digest is one whose upload broke off.
        if nodes.term(paper, KG.digest) is None:
            return []
        return read_parts(nodes, paper, self.catalog.entries, self._iris)

    def _draft(self, paper: URIRef) -> Draft:
        triples = self._store.triples(self._iris.paper_graph(paper))
        about = Nodes(triple for triple in triples if triple[0] == paper)
        linked = {URIRef(t[2]) for t in triples if t[1] in (KG.usesEntry, KG.model)}
        parts = self._parts(paper, triples)
        return Draft(
            paper=read_paper(about, paper) if triples else None,
            digest=about.term(paper, KG.digest),
            uses={node for node in linked if not str(node).startswith(f"{paper}/")},
            records={import_source(part.received): (part.received, part.time) for part in parts},
        )

    def _write(self, drafts: dict[URIRef, Draft], also: Sequence[Change] = ()) -> None:
        graphs: dict[URIRef, list[Triple]] = {}
        used_before: set[URIRef] = set()
        written: list[PaperRecord] = []
        for paper, draft in drafts.items():
            parts = self._finish(paper, draft) if draft.records else []
            triples = paper_triples(paper, parts, self._iris) if parts else []
            if not triples or triples[-1][2] != draft.digest:
                graphs[self._iris.paper_graph(paper)] = triples
                used_before |= draft.uses
                written += [part.stored for part in parts]
        changes = list(also)
        if graphs:
            entries = {entry for record in written for entry in record.catalog}
            models = dict.fromkeys(t for r in written for t in model_triples(r, self._iris))
            before, after = self.catalog.changes(graphs, used_before, entries, models)
            replaced = [Replace(graph, triples) for graph, triples in graphs.items()]
            changes += [*self._introduction(), before, *replaced, after]
        self._store.write(changes)

    def _finish(self, paper: URIRef, draft: Draft) -> list[Part]:
        merged = draft.merge()
        parts = []
        for record, time in draft.ordered():
            stored = replace(record, paper=merged)
            stored = self._correct(paper, stored) if self._correct else stored
            parts.append(Part(record, tidy(stored), time))
        # The graph has one description of the paper, even if a correction changed it.
        first = parts[0].stored.paper
        return [replace(part, stored=replace(part.stored, paper=first)) for part in parts]

    def _introduction(self) -> list[Change]:
        graph = self._iris.about_graph
        return [] if self._store.triples(graph) else [Replace(graph, about_triples(self._iris))]


def _is_superseded(record: PaperRecord, draft: Draft) -> bool:
    if import_source(record) is not None or None not in draft.records:
        return False
    ours, theirs = record.paper.arxiv_version, draft.records[None][0].paper.arxiv_version
    return ours is not None and theirs is not None and ours < theirs
