"""The embedded store: Oxigraph in a folder, or in memory.

Oxigraph lets one process write, and nobody read meanwhile. So processes take turns: each opens
the database when it needs it, and closes it between two calls as soon as another is waiting.
"""

import os
import re
import secrets
import shutil
import tempfile
import threading
import weakref
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import pyoxigraph
from rdflib import URIRef

from kg.loaders.stores.folder_lock import FolderLock, has_writer
from kg.loaders.stores.updates import update_operations
from kg.ontology.rdf.store import Answer, Change, Patch, Replace
from kg.ontology.rdf.terms import Triple, from_oxigraph, nquads, triple_from_oxigraph
from kg.ontology.support.errors import KgError, UsageError

INDEX_FILE = "index.sqlite"
PATIENCE_SECONDS = 30.0
WATCH_SECONDS = 0.05
# Each flush and each bulk load leaves a file for each of the database's indexes, and every second
# file has up to 512 MB of that index rewritten. So both must be seldom, as far as memory allows.
MAX_UNFLUSHED_CHARACTERS = 100_000_000
"""Of updates. Until a flush, the database keeps all that they wrote in memory and in its log."""
MIN_BULK_TRIPLES = 150_000
"""Fewer go through the log."""
READ_ONLY = "the store is read-only; get write access to all of its folder, or work on a copy"

_OXIGRAPHS_ERRORS = (OSError, RuntimeError, FileNotFoundError, PermissionError)


class State(NamedTuple):
    """Tells one content of a store from another."""

    epoch: str
    """Changes when another program has opened the database for writing."""
    write: str
    """Changes before each write of ours."""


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
        self._writable = folder is None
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
        with self.hold():
            try:
                return _answer(self._open().query(sparql, use_default_graph_as_union=True))
            except SyntaxError as error:
                problem = str(error).partition(": expected")[0]
        raise UsageError(f"the query is not valid SPARQL: {problem}")

    def triples(self, graph: URIRef, subjects: Collection[URIRef] | None = None) -> list[Triple]:
        name = pyoxigraph.NamedNode(graph)
        nodes = [None] if subjects is None else [pyoxigraph.NamedNode(s) for s in subjects]
        with self.hold():
            return [
                triple_from_oxigraph(quad)
                for node in nodes
                for quad in self._open().quads_for_pattern(node, None, None, name)
            ]

    def dump(self, graph: URIRef) -> bytes:
        name, format = pyoxigraph.NamedNode(graph), pyoxigraph.RdfFormat.N_TRIPLES
        with self.hold():
            return self._open().dump(format=format, from_graph=name) or b""

    def graphs(self, prefix: str) -> list[URIRef]:
        with self.hold():
            names = sorted(graph.value for graph in self._open().named_graphs())
        return [URIRef(name) for name in names if name.startswith(prefix)]

    def write(self, changes: Sequence[Change]) -> None:
        if not any(isinstance(c, Replace) or c.remove or c.add for c in changes):
            return
        with self.hold(write=True):
            self._note_write()
            database, changes = self._open(), list(self._without_idle_drops(changes))
            additions: list[Any] = list(takewhile(_only_adds, changes))
            if sum(len(patch.add) for patch in additions) >= MIN_BULK_TRIPLES:
                database.bulk_load(_nquads(additions), pyoxigraph.RdfFormat.N_QUADS, lenient=True)
                changes, additions = changes[len(additions) :], []
            # Either way is one transaction, but N-Quads parse in far less time and memory.
            if len(additions) == len(changes):
                self._unflushed += (lines := _nquads(additions)).getbuffer().nbytes
                database.load(lines, pyoxigraph.RdfFormat.N_QUADS)
            elif update := ";\n".join(step for c in changes for step in update_operations(c)):
                self._unflushed += len(update)
                database.update(update)
            if self._unflushed > MAX_UNFLUSHED_CHARACTERS:
                self._unflushed = 0
                database.flush()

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
        with self.hold(write=True):
            self._note_write()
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
        with self.hold():
            if self.folder is None:
                copy = pyoxigraph.Store(str(target))
                copy.bulk_extend(self._open())
                copy.flush()
            elif self._writable:
                self._open().backup(str(target))
            else:
                assert self.home
                shutil.copytree(self.home / "db", target, copy_function=_link_or_copy)

    @contextmanager
    def hold(self, *, write: bool = False) -> Iterator[None]:
        with self._mutex:
            if self._closed.is_set():
                raise KgError(f"{self.location}: the store has been closed")
            self._depth += 1
            writer = self._writer
            try:
                if self._database is None or (write and not self._writable):
                    self._take_turn(write)
                self._writer = threading.get_ident() if write else writer
                yield
            except (OSError, RuntimeError) as error:
                # Oxigraph's own errors carry no errno, unlike those of the caller's files.
                if getattr(error, "errno", None) or type(error) not in _OXIGRAPHS_ERRORS:
                    raise
                raise KgError(f"{self.location}: {_explain(error)}") from None
            finally:
                self._depth, self._writer = self._depth - 1, writer
                self._make_way()

    def close(self) -> None:
        with self._mutex:
            if not self._closed.is_set():
                self._closed.set()
                self._end_turn()
                if self._lock:
                    self._lock.close()

    def __del__(self) -> None:
        self.close()

    def _open(self) -> pyoxigraph.Store:
        assert self._database is not None
        return self._database

    def _take_turn(self, write: bool) -> None:
        assert self.home and self._lock
        self._end_turn()
        # A store whose creation was cut short has yet to be finished, which takes a writer.
        write = write or not (self.home / "ready").exists()
        self._wait_for(self._lock, exclusive=write)
        try:
            state = self.state()
            opener = pyoxigraph.Store if write else pyoxigraph.Store.read_only
            self._database, self._writable = opener(str(self.home / "db")), write
        except BaseException:
            self._lock.give_up()
            raise
        if write:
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
            shutil.copytree(self.folder / "db", self.home / "db", copy_function=_refer_or_copy)
            (self.home / "db").chmod(0o700)
            names = ("ready",) if self._copied else ("ready", INDEX_FILE, f"{INDEX_FILE}-wal")
            for name in (name for name in names if (self.folder / name).exists()):
                shutil.copyfile(self.folder / name, self.home / name)
            self._copied = _opening(self.folder), _read_mark(self.folder)

    def _end_turn(self) -> None:
        if self._database is not None and self._lock:
            if self._writable:
                # The log already holds everything; this only saves the next opener its replay.
                with suppress(OSError):
                    self._database.flush()
            self._database = None
            self._lock.give_up()

    def _make_way(self) -> None:
        idle = self._depth == 0 and self._database is not None
        if idle and self._lock and self._lock.someone_waits():
            self._end_turn()


def _watch(reference: "weakref.ref[EmbeddedStore]", closed: threading.Event) -> None:
    while not closed.wait(WATCH_SECONDS) and (store := reference()):
        with store._mutex:
            store._make_way()
        del store


def _only_adds(change: Change) -> bool:
    return isinstance(change, Patch) and not change.remove


def _nquads(patches: Sequence[Patch]) -> BytesIO:
    lines = BytesIO()
    lines.writelines(nquads(patch.add, patch.graph).encode() for patch in patches)
    lines.seek(0)
    return lines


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


def _refer_or_copy(source: str, target: str) -> None:
    (os.symlink if source.endswith(".sst") else shutil.copyfile)(source, target)


def _link_or_copy(source: str, target: str) -> None:
    if source.endswith(".sst"):  # The database never changes one of these.
        with suppress(OSError):
            return os.link(source, target)
    shutil.copyfile(source, target)
    return None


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
