"""Keeps the index equal to the graph, and the catalogue graph equal to what the index derives.

The index notes which state of the graph it reflects. After a write that broke off, the papers'
digests tell which to read again. After another program's write, all are read again. Format 2
differs from format 1 only in the catalogue, so the same repair is the migration.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rdflib import URIRef

from kg.api.cache_folder import default_folder
from kg.api.storage.prepared import indexed
from kg.loaders.stores.about import about_triples, check_version, stored_bases
from kg.loaders.stores.embedded import INDEX_FILE, READ_ONLY, EmbeddedStore
from kg.loaders.stores.reading import GraphReader
from kg.ontology.corrections.graph import read_corrections
from kg.ontology.rdf.catalog_graph import Descriptions, is_derived
from kg.ontology.rdf.from_rdf import BrokenPaperError
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.store import Change, Patch, Store
from kg.ontology.rdf.terms import Line, Triple, digest, triple_text
from kg.ontology.support.errors import KgError
from kg.queries.index import Index, papers
from kg.queries.index.catalog import CatalogUpdate
from kg.queries.index.database import DamagedIndexError
from kg.queries.index.rows import PaperRows
from kg.queries.index.update import Update

RESULTS_PER_UPDATE = 5_000
"""An update is held in memory, so its size is bounded."""
REMOTE_RECHECK_SECONDS = 2.0
"""A server does not say when it changed, so its papers' digests are compared this often."""

Progress = Callable[[Sequence[Any]], Iterable[Any]]


@dataclass
class Write:
    """What goes into the index and the graph together."""

    update: Update
    new: list[Change] = field(default_factory=list)
    """The graphs of papers that the store lacks."""
    changes: list[Change] = field(default_factory=list)


def index_path(store: Store, iris: Iris) -> Path | None:
    if isinstance(store, EmbeddedStore):
        return store.home and store.home / INDEX_FILE
    folder = default_folder() / "indexes"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return folder / f"{digest(store.location, iris.base, length=24)}.sqlite"


def indexed_base(store: EmbeddedStore) -> str | None:
    """The base IRI of a store that needs no repair, found without waiting for its writer."""
    if store.home is None or not (store.home / INDEX_FILE).exists():
        return None
    with suppress(DamagedIndexError), closing(Index(store.home / INDEX_FILE, Iris())) as index:
        meta = index.meta()
        if meta.get("introduced") and _is_current(store, meta):
            return str(meta["base"])
    return None


def _is_current(store: EmbeddedStore, meta: dict[str, Any]) -> bool:
    """A writer brings the index up to date itself."""
    return meta.get("state") == " ".join(store.state()) or store.is_written_elsewhere()


class Keeper:
    def __init__(self, store: Store, iris: Iris, progress: Progress = iter) -> None:
        self.store, self.iris, self._progress = store, iris, progress
        self._index = Index(index_path(store, iris), iris, self.refresh)
        self._next_check = self._writing_until = 0.0
        self._checking = threading.RLock()

    def close(self) -> None:
        self._index.close()

    @property
    def index(self) -> Index:
        """Up to date or, for a server, at most a moment behind."""
        if isinstance(self.store, EmbeddedStore) or time.monotonic() >= self._next_check:
            self.refresh()
        return self._index

    def refresh(self) -> None:
        store, index = self.store, self._index
        if index.is_in_use:
            return
        if not isinstance(store, EmbeddedStore):
            with self._checking:
                self._retrying(self._catch_up)
                self._next_check = time.monotonic() + REMOTE_RECHECK_SECONDS
        elif not ((meta := self._meta()) and _is_current(store, meta)):
            with store.hold(write=True):
                if self._meta().get("state") != " ".join(store.state()):
                    self._retrying(self._catch_up)
                self.settle()

    def settle(self) -> None:
        """Makes the catalogue graph what the index derives, and notes the format last."""
        store, index, iris = self.store, self._index, self.iris
        with store.hold(write=True):
            if index.noted("settled"):
                return
            with index.transaction():
                described, held = CatalogUpdate(index).whole(), store.triples(iris.catalog_graph)
                gone: Descriptions = {str(s): [] for s, _, _ in held if s.startswith(iris.base)}
                is_filled = bool(
                    described or index.noted("papers") or store.triples(iris.about_graph)
                )
                about = [self._introduction()] if is_filled else []
                store.write([*self._catalog_patches(gone | described, held), *about])
                index.note(settled=True, introduced=is_filled, state=self._state())

    @contextmanager
    def writing(self) -> Iterator[Write]:
        """The graph is written first. If the index then is not, that is noticed."""
        store = self.store
        if isinstance(store, EmbeddedStore) and store.is_read_only:
            raise KgError(f"{store.location}: {READ_ONLY}")
        with store.hold(write=True):
            if time.monotonic() >= self._writing_until:
                self.refresh()
            index, self._writing_until = self.index, 0.0
            self.settle()
            with index.transaction():
                write = Write(Update(index, self._rows_of))
                yield write
                described = write.update.finish()
                held = store.triples(self.iris.catalog_graph, list(map(URIRef, described)))
                new, changed = self._catalog_patches(described, held)
                first = (
                    [self._introduction()] if write.new and not index.noted("introduced") else []
                )
                # In this order no paper ever points at something that the catalogue lacks.
                store.write([*first, new, *write.new, *write.changes, changed])
                index.note(state=self._state(), **({"introduced": True} if first else {}))
            # One process writes to a server at a time, so a run of writes need not ask again.
            self._next_check = self._writing_until = time.monotonic() + REMOTE_RECHECK_SECONDS

    def _meta(self) -> dict[str, Any]:
        try:
            meta = self._index.meta()
        except DamagedIndexError:
            meta = self._index.meta()
        return meta if meta.get("base") == self.iris.base else {}

    def _state(self) -> str | None:
        return " ".join(self.store.state()) if isinstance(self.store, EmbeddedStore) else None

    def _retrying(self, step: Callable[[], None]) -> None:
        try:
            step()
        except DamagedIndexError:
            step()

    def _catch_up(self) -> None:
        """In one transaction, so that a kill loses only time."""
        index, reader, meta = self._index, GraphReader(self.store, self.iris), self._meta()
        state = self._state()
        is_foreign = not meta or (state and (meta["state"] or "").split()[:1] != state.split()[:1])
        digests, corrections = reader.digests(), reader.correction_ids()
        held = {} if is_foreign else dict(index.rows("SELECT iri, digest FROM papers"))
        known = set() if is_foreign else set(index.column("SELECT id FROM corrections"))
        if not (is_foreign or state) and (held, known) == (digests, corrections):
            return
        if version := stored_bases(self.store).get(self.iris.base):
            check_version(version, self.store.location)
        with index.transaction():
            if is_foreign:
                index.clear()
            update, size = Update(index, self._rows_of), 0
            if corrections != known:
                update.correct(read_corrections(self.store, self.iris), known - corrections)
            for paper in held.keys() - digests.keys():
                update.drop(paper)
            stale = sorted(paper for paper in digests if digests[paper] != held.get(paper))
            for paper in self._progress(stale) if stale else ():
                rows = self._read(reader, paper, digests[paper])
                update.put(rows)
                if (size := size + 1 + rows.groups.total()) >= RESULTS_PER_UPDATE:
                    update.finish()
                    update, size = Update(index, self._rows_of), 0
            update.finish()
            index.note(state=state and state.split()[0], settled=False)

    def _read(self, reader: GraphReader, paper: str, whole: str) -> PaperRows:
        """A paper that another program has damaged is left out of rankings, and says why."""
        try:
            parts = reader.parts(URIRef(paper))
        except BrokenPaperError as error:
            fault = str(error)
        else:
            if parts:
                return indexed(paper, whole, parts, self.iris)
            fault = f"<{paper}> has no record; `kg validate` says what is missing"
        return PaperRows(paper, whole, entries=reader.entries(URIRef(paper)), fault=fault)

    def _rows_of(self, paper: str) -> PaperRows:
        return indexed(paper, "", papers.parts(self._index, paper), self.iris)

    def _introduction(self) -> Patch:
        graph, wanted = self.iris.about_graph, about_triples(self.iris)
        held = self.store.triples(graph)
        stale = [t for t in held if t not in wanted and is_derived(triple_text(t))]
        return Patch(graph, stale, [triple for triple in wanted if triple not in held])

    def _catalog_patches(
        self, described: Descriptions, held: Iterable[Triple]
    ) -> tuple[Patch, Patch]:
        """The nodes that are new, and the changes to the others."""
        present: dict[str, set[Line]] = defaultdict(set)
        for triple in held:
            present[str(triple[0])].add(triple_text(triple))
        new, remove, add = list[Line](), list[Line](), list[Line]()
        for node, lines in described.items():
            if node in present:
                remove += filter(is_derived, present[node].difference(lines))
                add += [line for line in lines if line not in present[node]]
            else:
                new += lines
        return Patch(self.iris.catalog_graph, add=new), Patch(self.iris.catalog_graph, remove, add)
