"""Of several files that are one paper, which the store keeps. Their order does not matter."""

import re
import time
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from kg.api.storage.papers import ARRIVALS_PER_WRITE, RESULTS_PER_WRITE, Arrival
from kg.batch.outcomes import Outcome, Status
from kg.batch.papers import PaperFile
from kg.batch.references.reference import as_described
from kg.ontology.records import PaperRecord
from kg.ontology.records.identity import import_source, match_keys, same_paper
from kg.queries.names import UnknownNameError

if TYPE_CHECKING:
    from kg.api.graph import KnowledgeGraph

MAX_HELD_SECONDS = 10.0
HELD_SHARE = 8
"""At most one in so many of a run's papers waits to be written, so the first go in at once."""


class Versions:
    """A stored file yields to any other, unless it is later and among this run's inputs itself.

    So a second run changes nothing, while a file that has been replaced or renamed is updated.
    The store, for its part, never goes back to an earlier arXiv version. Whichever file stays has
    the venue and the DOI that either came with.
    """

    def __init__(self, graph: "KnowledgeGraph", beside: Container[str] = ()) -> None:
        self._graph, self._beside = graph, beside
        self._waiting: list[PaperRecord] = []
        self._held: list[Outcome] = []
        self._held_keys: set[str] = set()
        self._held_since, self._taken = 0.0, 0
        self.present: set[str] = set()
        """The digests of the run's files so far."""

    def is_described(self, file: PaperFile) -> bool:
        """Whether the stored file already has what its list says of it."""
        if file.description is None:
            return True
        try:
            stored = next(self._graph.records(file.digest, corrected=False)).paper
        except UnknownNameError:  # A later version has just taken its place.
            return False
        return as_described(stored, file.description) == stored

    def take(self, outcome: Outcome | None) -> Iterator[Outcome]:
        """Gives the outcomes that are settled, in order. None only lets time pass.

        Papers that are new to the store are held for a moment, and loaded in bulk."""
        record = outcome.record if outcome and outcome.status == Status.EXTRACTED else None
        keys = match_keys(record.paper) if record else []
        if record and (self._held_keys.intersection(keys) or self._graph.papers.matching(keys)):
            yield from self._write_held()
            yield from filter(None, [self.store(record)])
        elif outcome:
            self._held_since = self._held_since if self._held else time.monotonic()
            self._held.append(outcome)
            self._held_keys.update(keys)
            self._taken += bool(record)
        if (
            not self._held_keys
            or len(self._held) >= min(self._taken // HELD_SHARE, ARRIVALS_PER_WRITE)
            or sum(len(o.record.results) for o in self._held if o.record) >= RESULTS_PER_WRITE
            or time.monotonic() >= self._held_since + MAX_HELD_SECONDS
        ):
            yield from self._write_held()

    def _write_held(self) -> Iterator[Outcome]:
        held, self._held, self._held_keys = self._held, [], set()
        new = [o for o in held if o.status == Status.EXTRACTED]
        arrivals = [Arrival(o.record, prepared=o.prepared) for o in new if o.record]
        added = iter(self._graph.papers.add(arrivals) if arrivals else ())
        for outcome in held:
            is_refused = outcome.status == Status.EXTRACTED and not next(added)
            status = Status.SUPERSEDED if is_refused else outcome.status
            yield replace(outcome, status=status, prepared=None)

    def store(self, record: PaperRecord, *, may_wait: bool = True) -> Outcome | None:
        """None if it depends on inputs that are still to come."""
        outcome = Outcome.of(record)
        with self._graph.store.hold(write=True):
            rival = self._stored(record)
            superseded = replace(
                outcome, status=Status.SUPERSEDED, detail=rival.source if rival else None
            )
            is_other = rival is not None and rival.paper.sha256 != record.paper.sha256
            if rival and is_other and _rank(rival) > _rank(record):
                is_beside = rival.source != record.source and rival.source in self._beside
                if is_beside or rival.paper.sha256 in self.present:
                    return self._keep(rival, superseded)
                if may_wait:
                    self._waiting.append(record)
                    return None
            if self._graph.add(_published_as(record, rival)):
                return replace(outcome, replaced=rival)
            return self._keep(rival, superseded) if rival else superseded

    def _keep(self, rival: PaperRecord, superseded: Outcome) -> Outcome:
        if (kept := _published_as(rival, superseded.record)) != rival:
            self._graph.add(kept)
        return superseded

    def finish(self) -> Iterator[Outcome]:
        yield from self._write_held()
        for record in self._waiting:
            if outcome := self.store(record, may_wait=False):
                yield outcome

    def _stored(self, record: PaperRecord) -> PaperRecord | None:
        papers = self._graph.papers
        for node in dict.fromkeys(papers.matching(match_keys(record.paper))):
            for part in papers.parts(node):
                stored = part.received
                if import_source(stored) is None and same_paper(record.paper, stored.paper):
                    return stored
        return None


def _published_as(record: PaperRecord, other: PaperRecord | None) -> PaperRecord:
    ours, theirs = record.paper, (other or record).paper
    paper = replace(ours, venue=ours.venue or theirs.venue, doi=ours.doi or theirs.doi)
    return replace(record, paper=paper)


def _rank(record: PaperRecord) -> tuple[object, ...]:
    """A PDF goes before its source, since its evidence has pages. In names, v10 follows v9."""
    has_pages = any(result.evidence and result.evidence.page for result in record.results)
    stem = re.sub(r"\.[^./]*$", "", record.source)
    name = re.sub(r"\d+", lambda number: number[0].zfill(12), stem)
    return record.paper.arxiv_version or 0, has_pages, record.paper.date or "", name, record.source
