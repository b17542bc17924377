"""The embedded store: Oxigraph in a folder, or in memory.

Oxigraph lets one process write, and nobody read meanwhile. So readers open snapshots, and writers
take turns: each closes the database between two calls as soon as another is waiting.
"""

import os
import re
import secrets
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pyoxigraph
from rdflib import URIRef

from kg.loaders.stores.folder_lock import FolderLock, has_writer
from kg.loaders.stores.snapshots import Snapshot, copy_database, log_bytes, remove_abandoned
from kg.loaders.stores.updates import as_nquads, update_operations
from kg.ontology.rdf.store import Answer, Change, Patch, Replace
from kg.ontology.rdf.terms import Triple, from_oxigraph, triple_from_oxigraph
from kg.ontology.support.errors import KgError, UsageError

T = TypeVar("T")

INDEX_FILE = "index.sqlite"
PATIENCE_SECONDS = 30.0
WATCH_SECONDS = 0.05
# Each flush and each bulk load leaves a file for each of the database's indexes, and every second
# file has up to 512 MB of that index rewritten. So both must be seldom, as far as memory allows.
MAX_UNFLUSHED_CHARACTERS = 100_000_000
"""Of updates. Until a flush, the database keeps all that they wrote in memory and in its log."""
MIN_BULK_TRIPLES = 150_000
"""Fewer go through the log."""
SHORT_LOG_BYTES = 2_000_000
"""A longer log is worth getting rid of, as each snapshot copies and replays it."""
READ_ONLY = "the store is read-only; get write access to all of its folder, or work on a copy"

_OXIGRAPHS_ERRORS = (OSError, RuntimeError, FileNotFoundError, PermissionError)


class State(NamedTuple):
    """Tells one content of a store from another."""

    epoch: str
    """Changes when another program has opened the database for writing."""
    write: str
    """Changes before and after each write of ours."""


class _Held(threading.local):
    snapshot: Snapshot | None = None


class EmbeddedStore:
    def __init__(
        self, folder: Path | None, *, create: bool = False, patience: float = PATIENCE_SECONDS
    ) -> None:
        self.location = str(folder) if folder else "memory"
        self.folder = folder.absolute() if folder else None
        self._patience = patience
        self._mutex = threading.RLock()
        self._depth = 0
        self._writer: int | None = None
        self._state = State("memory", "")
        self._unflushed = 0
        self._closed = threading.Event()
        self._database = None if folder else pyoxigraph.Store()
        """Open for writing."""
        self._snapshot: Snapshot | None = None
        self._held = _Held()
        self._lock = None
        self.home = self.folder
        """Where the database is opened: the folder or, if that is read-only, a copy of it."""
        self._copied: object = None
        if self.folder:
            _prepare(Path(self.location), create)
            if not os.access(self.folder, os.W_OK):
                self.home = Path(tempfile.mkdtemp(prefix="kg-"))
                weakref.finalize(self, shutil.rmtree, self.home, ignore_errors=True)
                self._follow_original()
            self._lock = FolderLock(self.home or self.folder)
            watch = (weakref.ref(self), self._closed)
            threading.Thread(target=_watch, args=watch, daemon=True).start()

    def query(self, sparql: str) -> Answer:
        try:
            return self._read(lambda db: _answer(db.query(sparql, use_default_graph_as_union=True)))
        except SyntaxError as error:
            problem = str(error).partition(": expected")[0]
        raise UsageError(f"the query is not valid SPARQL: {problem}")

    def triples(self, graph: URIRef, subjects: Collection[URIRef] | None = None) -> list[Triple]:
        name = pyoxigraph.NamedNode(graph)
        nodes = [None] if subjects is None else [pyoxigraph.NamedNode(s) for s in subjects]

        def read(database: pyoxigraph.Store) -> list[Triple]:
            quads = (
                q for node in nodes for q in database.quads_for_pattern(node, None, None, name)
            )
            return list(map(triple_from_oxigraph, quads))

        return self._read(read)

    def dump(self, graph: URIRef) -> bytes:
        name, format = pyoxigraph.NamedNode(graph), pyoxigraph.RdfFormat.N_TRIPLES
        text = self._read(lambda database: database.dump(format=format, from_graph=name)) or b""
        if self._held.snapshot:
            with self._explained():
                self._held.snapshot.note_dumped(len(text))
        return text

    def graphs(self, prefix: str) -> list[URIRef]:
        names = self._read(lambda database: sorted(g.value for g in database.named_graphs()))
        return [URIRef(name) for name in names if name.startswith(prefix)]

    def write(self, changes: Sequence[Change]) -> None:
        if not any(isinstance(c, Replace) or c.remove or c.add for c in changes):
            return
        with self._changing():
            changes = list(self._without_idle_drops(changes))
            additions: list[Any] = list(takewhile(_only_adds, changes))
            if sum(len(patch.add) for patch in additions) >= MIN_BULK_TRIPLES:
                self._open().bulk_load(
                    as_nquads(additions), pyoxigraph.RdfFormat.N_QUADS, lenient=True
                )
                changes, additions = changes[len(additions) :], []
            # Either way is one transaction, but N-Quads parse in far less time and memory.
            if len(additions) == len(changes):
                self._unflushed += len(lines := as_nquads(additions).read())
                self._open().load(lines, pyoxigraph.RdfFormat.N_QUADS)
            elif update := ";\n".join(step for c in changes for step in update_operations(c)):
                self._unflushed += len(update)
                self._open().update(update)
            if self._unflushed > MAX_UNFLUSHED_CHARACTERS:
                self._flush()

    def _without_idle_drops(self, changes: Sequence[Change]) -> Iterator[Change]:
        """One DROP makes Oxigraph look up every triple of the update, which fills its caches and
        gets slower as the store grows."""
        touched = set[URIRef]()
        for change in changes:
            is_new = change.graph not in touched and not self._open().contains_named_graph(
                pyoxigraph.NamedNode(change.graph)
            )
            touched.add(change.graph)
            if is_new and isinstance(change, Replace):
                yield Patch(change.graph, add=change.triples)
            else:
                yield change

    def load(self, quads: Iterable[pyoxigraph.Quad]) -> None:
        """Fast, but not all or nothing: for a scratch store."""
        with self._changing():
            self._open().bulk_extend(quads)

    @property
    def is_read_only(self) -> bool:
        return self.home != self.folder

    def state(self) -> State:
        """Takes no lock."""
        if self.home is None:
            return self._state
        if self.is_read_only:
            self._follow_original()
        opening, noted = _read_mark(self.home)
        return noted if opening == _opening(self.home) else State("foreign", "")

    def is_written_elsewhere(self) -> bool:
        """Whether another thread or process is writing, or may be."""
        if self._writer is not None:
            return self._writer != threading.get_ident()
        return self._database is None and self.home is not None and has_writer(self.home)

    def snapshot(self, target: Path) -> None:
        """Makes a new folder with a copy that `pyoxigraph.Store.read_only` opens."""
        if self.home is None:
            with self.hold():
                copy = pyoxigraph.Store(str(target))
                copy.bulk_extend(self._open())
                copy.flush()
        else:
            with self._explained():
                self._prepare_for_copy()
                copy_database(self.home / "db", target)

    @contextmanager
    def hold(self, *, write: bool = False) -> Iterator[None]:
        if write or self.home is None:
            with self._turn(write):
                yield
        elif self._held.snapshot or self._writer == threading.get_ident():
            yield
        else:
            with self._explained():
                self._held.snapshot = self._latest_snapshot()
            try:
                yield
            finally:
                self._held.snapshot = None

    def close(self) -> None:
        with self._mutex:
            if not self._closed.is_set():
                self._closed.set()
                self._snapshot = None
                self._end_turn()
                if self._lock:
                    self._lock.close()

    def __del__(self) -> None:
        self.close()

    def _open(self) -> pyoxigraph.Store:
        assert self._database is not None
        return self._database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._closed.is_set():
            raise KgError(f"{self.location}: the store has been closed")
        try:
            yield
        except (OSError, RuntimeError) as error:
            # Oxigraph's own errors carry no errno, unlike those of the caller's files.
            if getattr(error, "errno", None) or type(error) not in _OXIGRAPHS_ERRORS:
                raise
            raise KgError(f"{self.location}: {_explain(error)}") from None

    @contextmanager
    def _turn(self, write: bool) -> Iterator[None]:
        with self._mutex, self._explained():
            self._depth += 1
            writer = self._writer
            try:
                if self._database is None:
                    self._take_turn()
                self._writer = threading.get_ident() if write else writer
                yield
            finally:
                self._depth, self._writer = self._depth - 1, writer
                self._make_way()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._turn(write=True):
            self._note_write()
            yield
            self._note_write()  # A snapshot from between the two notes may lack the change.

    @contextmanager
    def _if_idle(self) -> Iterator[bool]:
        """Whether this process has the database open, and this thread may use it at once."""
        is_free = self._mutex.acquire(blocking=False)
        try:
            yield is_free and self._database is not None
        finally:
            if is_free:
                self._mutex.release()

    def _read(self, read: Callable[[pyoxigraph.Store], T]) -> T:
        """A function, since the database closes only with the last reference to it."""
        held = self._held.snapshot if self._writer != threading.get_ident() else None
        if not held:
            with self._if_idle() as is_idle:
                if is_idle or self.home is None:
                    with self._turn(write=False):
                        return read(self._open())
        with self._explained():
            snapshot = held or self._latest_snapshot()
            try:
                return read(snapshot.database)
            except OSError as error:
                # Without hard links, a writer can take a snapshot's files away.
                if "No such file" not in str(error) or snapshot.version == self.state():
                    raise
        raise KgError(f"{self.location}: the store changed while it was read; try again")

    def _latest_snapshot(self) -> Snapshot:
        assert self.home
        snapshot, state = self._snapshot, self.state()
        if snapshot is None or snapshot.version != state or state.epoch == "foreign":
            self._prepare_for_copy()
            snapshot = self._snapshot = Snapshot(self.home, self.state())
        return snapshot

    def _prepare_for_copy(self) -> None:
        assert self.home
        # A store whose creation was cut short has yet to be finished, which takes a writer.
        if not (self.home / "ready").exists():
            with self._turn(write=False):
                pass
        with self._if_idle() as is_idle:
            if is_idle and self._unflushed > SHORT_LOG_BYTES:
                self._flush()

    def _flush(self) -> None:
        self._unflushed = 0
        self._open().flush()

    def _take_turn(self) -> None:
        assert self.home and self._lock
        self._wait_for(self._lock, exclusive=True)
        try:
            remove_abandoned(self.home)
            self._open_anew()
        except BaseException:
            self._database = None
            self._lock.give_up()
            raise

    def _open_anew(self) -> None:
        assert self.home
        state, self._database = self.state(), None
        self._database = pyoxigraph.Store(str(self.home / "db"))
        self._note(state if state.epoch != "foreign" else State(secrets.token_hex(8), ""))

    def _wait_for(self, lock: FolderLock, *, exclusive: bool) -> None:
        if not lock.take(exclusive=exclusive, patience=self._patience):
            raise KgError(
                f"{self.location}: the store is locked by another process, which did not let go "
                f"within {self._patience:g} s"
            )

    def _note_write(self) -> None:
        self._note(self._state._replace(write=secrets.token_hex(8)))

    def _note(self, state: State) -> None:
        self._state = state
        if self.home:
            (self.home / ".ready").write_text("\n".join([_opening(self.home), *state]))
            (self.home / ".ready").replace(self.home / "ready")

    def _follow_original(self) -> None:
        """Copies a read-only folder whenever it has changed. Its tables are only linked to."""
        assert self.folder and self.home
        if self._copied == (_opening(self.folder), _read_mark(self.folder)):
            return
        with self._mutex, closing(FolderLock(self.folder)) as lock:
            self._wait_for(lock, exclusive=False)
            self._end_turn()
            shutil.rmtree(self.home / "db", ignore_errors=True)
            copy_database(self.folder / "db", self.home / "db")
            names = ("ready",) if self._copied else ("ready", INDEX_FILE, f"{INDEX_FILE}-wal")
            for name in (name for name in names if (self.folder / name).exists()):
                shutil.copyfile(self.folder / name, self.home / name)
            self._copied = _opening(self.folder), _read_mark(self.folder)

    def _end_turn(self) -> None:
        if self._database is not None and self.home and self._lock:
            # The log already holds everything; this only saves the next opener its replay.
            with suppress(OSError, RuntimeError):
                self._flush()
                # Spent logs are kept for reuse, hundreds of megabytes, until the next opening.
                if not self.is_read_only and log_bytes(self.home / "db") > SHORT_LOG_BYTES:
                    self._open_anew()
            self._database = None
            self._lock.give_up()

    def _make_way(self) -> None:
        idle = self._depth == 0 and self._database is not None
        if idle and self._lock and self._lock.someone_waits():
            self._end_turn()

    def _drop_stale_snapshot(self) -> None:
        """Its links keep files on the disk that the database has done with."""
        snapshot = self._snapshot
        if snapshot and self.home and snapshot.version != _read_mark(self.home)[1]:
            self._snapshot = None


def _watch(reference: "weakref.ref[EmbeddedStore]", closed: threading.Event) -> None:
    while not closed.wait(WATCH_SECONDS) and (store := reference()):
        with store._mutex:
            store._make_way()
            store._drop_stale_snapshot()
        del store


def _only_adds(change: Change) -> bool:
    return isinstance(change, Patch) and not change.remove


def _opening(home: Path) -> str:
    """The database starts a new manifest whenever it is opened for writing."""
    try:
        return (home / "db" / "CURRENT").read_text(errors="replace").strip()
    except FileNotFoundError:
        return "none"


def _read_mark(home: Path) -> tuple[str, State]:
    """Our last opening, and the state that we left."""
    try:
        opening, epoch, write = (home / "ready").read_text().split("\n")
    except (FileNotFoundError, ValueError):
        return "", State("", "")
    return opening, State(epoch, write)


def _prepare(folder: Path, create: bool) -> None:
    if (folder / "db").is_dir() and (folder / "lock").exists():
        return
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, not a store; `kg import` loads a file into a store")
    if not create:
        raise KgError(f"there is no store at {folder}; `kg build` or `kg import` makes one")
    folder.mkdir(parents=True, exist_ok=True)
    ours = {"db", "lock", "queue", "ready"}
    if any(item.name not in ours and item.name[0] != "." for item in folder.iterdir()):
        raise UsageError(f"{folder} holds other files and is no store; name a new or empty folder")
    (folder / "db").mkdir(exist_ok=True)


def _explain(error: Exception) -> str:
    if "lock" in str(error).lower() and "LOCK" in str(error):
        return "the store is locked by another program"
    said = str(error)
    if "Permission denied" in said or "Read-only file system" in said:
        return READ_ONLY
    if "Corruption" in said or "No such file" in said:
        file = re.search(r"db[/\\]([\w.-]+)", said)
        return (
            f"the store is damaged{f' (db/{file[1]})' if file else ''}; restore the folder from a "
            "backup, or fill a new store with `kg import` from an export or with `kg build`"
        )
    return f"the store failed: {error}"


def _answer(
    found: pyoxigraph.QuerySolutions | pyoxigraph.QueryBoolean | pyoxigraph.QueryTriples,
) -> Answer:
    if isinstance(found, pyoxigraph.QueryBoolean):
        return Answer(boolean=bool(found))
    if isinstance(found, pyoxigraph.QueryTriples):
        return Answer(triples=[triple_from_oxigraph(triple) for triple in found])
    columns = tuple(variable.value for variable in found.variables)
    bindings = [
        {name: from_oxigraph(t) for name, t in zip(columns, row, strict=True) if t is not None}
        for row in found
    ]
    return Answer(columns, bindings)
