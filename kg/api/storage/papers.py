"""Papers into a store and out of it: one named graph each, with the index kept in step."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeVar

from rdflib import URIRef

from kg.api.storage.keeper import Keeper, Write
from kg.api.storage.prepared import Prepared, now, written
from kg.loaders.stores.embedded import EmbeddedStore
from kg.ontology.corrections import Correction, Details, apply_corrections
from kg.ontology.corrections.graph import correction_iri, correction_triples
from kg.ontology.rdf.from_rdf import BrokenPaperError
from kg.ontology.rdf.parts import Part, tidy, unplaced
from kg.ontology.rdf.store import Patch, Replace
from kg.ontology.rdf.terms import PackedLines, writable
from kg.ontology.rdf.to_rdf import PaperGraph
from kg.ontology.records import Paper, PaperRecord
from kg.ontology.records.identity import import_source, match_keys, merge_papers, same_paper
from kg.queries.index import Index, papers

RESULTS_PER_WRITE = 12_000
ARRIVALS_PER_WRITE = 1_000
PAPERS_PER_WRITE = 50
"""Of those that are rewritten or removed. A write is held in memory, so its size is bounded."""

T = TypeVar("T")
Combine = Callable[[URIRef, PaperRecord | None, PaperRecord], PaperRecord]
"""Given a paper, its record from some origin and a new one from there, gives the one to keep."""


@dataclass(frozen=True)
class Arrival:
    """A record, with what another store knew about it."""

    record: PaperRecord
    paper: URIRef | None = None
    """The IRI to use unless the paper is here under another."""
    time: datetime | None = None
    prepared: Prepared | None = None


def in_writes(arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
    batch: list[Arrival] = []
    results = 0
    for arrival in arrivals:
        batch.append(arrival)
        results += len(arrival.record.results)
        if results >= RESULTS_PER_WRITE or len(batch) == ARRIVALS_PER_WRITE:
            yield batch
            batch, results = [], 0
    if batch:
        yield batch


@dataclass
class Draft:
    """A paper as the store has it, and the records that it is about to have."""

    paper: Paper | None = None
    digest: str | None = None
    parts: Sequence[Part] = ()
    prepared: Prepared | None = None
    records: dict[str | None, tuple[PaperRecord, datetime | None]] = field(default_factory=dict)
    """By the source of an import, and under None the extracted one."""

    def ordered(self) -> list[tuple[PaperRecord, datetime | None]]:
        sources = sorted(self.records, key=lambda source: (source is not None, source))
        return [self.records[source] for source in sources]

    def forget(self, details: Details) -> None:
        """An identifier that only a correction gave goes with it."""
        if self.paper:
            self.paper = replace(
                self.paper,
                arxiv_id=None if details.arxiv_id else self.paper.arxiv_id,
                doi=None if details.doi else self.paper.doi,
            )

    def merge(self) -> Paper:
        """Identifiers stay once they are known, so that every copy of the paper finds it."""
        paper = merge_papers([record.paper for record, _ in self.ordered()])
        known = self.paper or paper
        self.paper = replace(
            paper, arxiv_id=paper.arxiv_id or known.arxiv_id, doi=paper.doi or known.doi
        )
        return self.paper


class StoredPapers:
    def __init__(self, keeper: Keeper, *, timed: bool = True) -> None:
        self._keeper, self._store, self._iris = keeper, keeper.store, keeper.iris
        self._timed = timed

    def all(self) -> list[URIRef]:
        return list(map(URIRef, self._read(papers.paper_iris)))

    def parts(self, paper: str) -> list[Part]:
        """The extracted record first."""
        return self._read(
            lambda index: [part.placed(index.registry) for part in papers.parts(index, paper)]
        )

    def corrections(self, of: Iterable[str | None] | None = None) -> list[Correction]:
        """Oldest first. Among the papers, None stands for the corrections of leaderboards."""
        return self._read(lambda index: papers.corrections(index, of))

    def matching(self, keys: Sequence[str]) -> list[URIRef]:
        """The papers that have one of these match keys, by the order of the keys."""
        return list(map(URIRef, self._read(lambda index: papers.matching(index, keys))))

    def holding(self, paper: Paper) -> URIRef | None:
        """The IRI under which the store has this paper."""
        found = self.matching(match_keys(paper))
        return next((n for n in found if same_paper(paper, self.parts(n)[0].stored.paper)), None)

    def sources(self) -> list[tuple[URIRef, str]]:
        """Each record's paper, and the file or site that it came from."""
        return [(URIRef(paper), source) for paper, source, _ in self._read(papers.sources)]

    def add(
        self, arrivals: Sequence[Arrival], combine: Combine | None = None
    ) -> list[URIRef | None]:
        """In one write. Gives each record's paper, or None for a record that was passed over."""
        time = now() if self._timed else None
        drafts: dict[URIRef, Draft] = {}
        by_key: dict[str, set[URIRef]] = defaultdict(set)
        added: list[URIRef | None] = []
        with self._keeper.writing() as write:
            for arrival in arrivals:
                record, origin = arrival.record, import_source(arrival.record)
                paper = None if record.error else self._place(arrival, drafts, by_key)
                if paper is None or _is_superseded(record, drafts[paper]):
                    added.append(None)
                    continue
                draft = drafts[paper]
                if combine:
                    record = combine(paper, draft.records.get(origin, [None])[0], unplaced(record))
                draft.prepared = None if draft.paper or combine else arrival.prepared
                draft.records[origin] = (record, arrival.time or time)
                for key in match_keys(writable(draft.merge())):
                    by_key[key].add(paper)
                added.append(paper)
            self._write(write, drafts)
        return added

    def remove(self, papers: Iterable[URIRef], source: str | None = None) -> int:
        """Whole papers or, with `source`, their records from there. Gives the number of records."""
        removed = 0
        with self._keeper.writing() as write:
            drafts = {paper: self._draft(paper) for paper in papers}
            for draft in drafts.values():
                held = draft.records.items()
                draft.records = {k: r for k, r in held if source not in (None, r[0].source)}
                removed += len(held) - len(draft.records)
            self._write(write, drafts)
        return removed

    def rewrite(
        self,
        papers: Iterable[str],
        added: Sequence[Correction] = (),
        undone: Sequence[Correction] = (),
    ) -> None:
        """Writes papers again from their records as received, in one write with corrections."""
        iris, graph = self._iris, self._iris.corrections_graph
        with self._keeper.writing() as write:
            write.update.correct(added, [correction.id for correction in undone])
            gone = self._store.triples(graph, [correction_iri(iris, c.id) for c in undone])
            new = [triple for each in added for triple in correction_triples(each, iris)]
            write.changes.append(Patch(graph, gone, new))
            drafts = {URIRef(paper): self._draft(URIRef(paper)) for paper in papers}
            for correction in undone:
                if correction.paper and isinstance(correction.change, Details):
                    drafts[URIRef(correction.paper)].forget(correction.change)
            self._write(write, {paper: each for paper, each in drafts.items() if each.parts})

    def _read(self, read: Callable[[Index], T]) -> T:
        index = self._keeper.index
        return index.recovering(lambda: read(index))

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

    def _draft(self, paper: URIRef) -> Draft:
        index = self._keeper.index
        draft = Draft(digest=papers.digest_of(index, paper))
        if draft.digest:
            with suppress(BrokenPaperError):  # It can still be replaced or removed.
                draft.parts = papers.parts(index, paper)
                draft.paper = draft.parts[0].stored.paper
        draft.records = {import_source(p.received): (p.received, p.time) for p in draft.parts}
        return draft

    def _write(self, write: Write, drafts: dict[URIRef, Draft]) -> None:
        for node, draft in drafts.items():
            paper, graph = str(node), self._iris.paper_graph(node)
            if not draft.records:
                write.update.drop(paper)
                write.changes.append(Replace(graph, ()))
                continue
            corrections = papers.corrections(self._keeper.index, [paper, None])
            if (prepared := draft.prepared) and self._fits(paper, draft, corrections):
                write.update.put(prepared.rows)
                write.new.append(Replace(graph, prepared.lines))
                continue
            new, rows = written(paper, _parts(draft, corrections), self._iris)
            if new.whole == draft.digest and draft.parts:
                continue
            write.update.put(rows)
            if draft.digest and draft.parts and isinstance(self._store, EmbeddedStore):
                old = PaperGraph(paper, draft.parts, draft.digest, self._iris)
                write.changes.append(Patch(graph, *new.changes_since(old)))
            else:  # A server takes a whole graph at once, but a patch only in pieces.
                whole = Replace(graph, PackedLines(new.lines()))
                (write.changes if draft.digest else write.new).append(whole)

    def _fits(self, paper: str, draft: Draft, corrections: Sequence[Correction]) -> bool:
        """Whether what was prepared is what this store would write."""
        [(record, _)] = draft.records.values()
        is_new = draft.prepared and draft.prepared.rows.iri == paper and not draft.digest
        return bool(is_new and self._timed) and apply_corrections(record, corrections) == record


def _parts(draft: Draft, corrections: Sequence[Correction]) -> list[Part]:
    merged = draft.merge()
    found: list[Part] = []
    for record, time in draft.ordered():
        is_kept = any(record is part.received for part in draft.parts)
        received = record if is_kept else unplaced(record)
        stored = apply_corrections(replace(received, paper=merged), corrections)
        stored = tidy(unplaced(stored) if corrections else stored)
        # The graph has one description of the paper, even if a correction changed it.
        paper = found[0].stored.paper if found else stored.paper
        found.append(Part.of(received, replace(stored, paper=paper), time))
    return found


def _is_superseded(record: PaperRecord, draft: Draft) -> bool:
    if import_source(record) is not None or None not in draft.records:
        return False
    ours, theirs = record.paper.arxiv_version, draft.records[None][0].paper.arxiv_version
    return ours is not None and theirs is not None and ours < theirs
