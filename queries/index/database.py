"""The index's database. Its readers see one moment, and never wait for its writer."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.terms import digest
from kg.ontology.records import CatalogEntry, LeaderboardName
from kg.ontology.registry import Merger, Registry, shipped_registry
from kg.ontology.registry.files import registry_digest
from kg.ontology.support.errors import KgError
from kg.queries.index.schema import TABLES

T = TypeVar("T")

PATIENCE_SECONDS = 30.0
INDEX_FORMAT_VERSION = 2
"""Rises when the same tables are filled differently."""

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedIndexError(KgError):
    pass


def layout() -> str:
    """An index with another is built anew."""
    return digest(INDEX_FORMAT_VERSION, TABLES, registry_digest())


class _Session(threading.local):
    connection: sqlite3.Connection | None = None


class Index:
    def __init__(self, path: Path | None, iris: Iris, repair: Callable[[], None] | None = None):
        """Without a path it is kept in memory. `repair` fills it after a damaged one is deleted."""
        self.path, self.iris, self._repair = path, iris, repair
        self._idle: list[tuple[sqlite3.Connection, object]] = []
        self._session = _Session()
        # In memory there is one connection, for which threads queue.
        self._queue: AbstractContextManager[object] = nullcontext() if path else threading.RLock()
        self._additions: tuple[object, str | None] = (None, None)
        self.memo: dict[Any, Any] = {}
        """For readers to keep what they derive, under keys that change with it."""

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()

    @property
    def is_in_use(self) -> bool:
        """Whether this thread is inside `moment` or `transaction`."""
        return self._session.connection is not None

    @contextmanager
    def moment(self) -> Iterator[None]:
        """All reads inside see one state. May be nested."""
        if self.is_in_use:
            yield
            return
        with self._connected("BEGIN"):
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        assert not self.is_in_use
        with self._connected("BEGIN IMMEDIATE") as connection:
            yield
            connection.execute("COMMIT")

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Runs any statement. A list or set among the values is for `IN (SELECT value FROM
        json_each(?))`, which `IN ?` is short for."""
        sql = sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")
        bound = [json.dumps(list(v)) if isinstance(v, list | set) else v for v in values]
        with self.moment():
            assert self._session.connection
            try:
                return self._session.connection.execute(sql, bound).fetchall()
            except UnicodeEncodeError:  # No stored text has a lone surrogate.
                return []

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        assert self._session.connection
        self._session.connection.executemany(sql, rows)

    def meta(self) -> dict[str, Any]:
        """Empty for an index that is missing, or of another release."""
        with self.moment():
            if not self.value("SELECT 1 FROM sqlite_master WHERE name = 'meta'"):
                return {}
            found = dict(self.rows("SELECT key, value FROM meta WHERE key != 'additions'"))
        return found if found.get("layout") == layout() else {}

    def noted(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def note(self, **values: object) -> None:
        self.each("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())

    def clear(self) -> None:
        """Leaves empty tables."""
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rootpage"
        for table in self.column(listed):
            self.rows(f'DROP TABLE IF EXISTS "{table}"')
        for statement in TABLES.split(";\n"):
            self.rows(statement)
        self.note(layout=layout(), base=self.iris.base, papers=0, results=0)

    @property
    def registry(self) -> Registry:
        """The shipped one, with the store's catalogue files and merges."""
        with self.moment():
            version, additions = self._additions
            if (current := self.noted("registry")) != version:
                additions = self.noted("additions")
                self._additions = current, additions
        return registry_with(additions)

    def recovering(self, read: Callable[[], T]) -> T:
        """Reads at one moment, and once more if the index had to be repaired."""
        try:
            with self.moment():
                return read()
        except DamagedIndexError:
            if self.is_in_use:
                raise
        with self.moment():
            return read()

    @contextmanager
    def _connected(self, begin: str) -> Iterator[sqlite3.Connection]:
        connection, file, is_damaged = None, None, False
        try:
            with self._queue:
                try:
                    connection, file = self._take()
                    connection.execute(begin)
                    self._session.connection = connection
                    yield connection
                finally:
                    self._session.connection = None
                    if connection:
                        connection.rollback()
                        self._idle.append((connection, file))
        except sqlite3.DatabaseError as error:
            is_damaged = getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE
            if not is_damaged:
                raise KgError(f"{self.path or 'the index'}: {error}") from error
        if is_damaged:
            self._delete()
            if self._repair and begin == "BEGIN":
                self._repair()
            raise DamagedIndexError(f"{self.path} was damaged, and is built anew; try again")

    def _take(self) -> tuple[sqlite3.Connection, object]:
        while True:
            try:
                connection, file = self._idle.pop()
            except IndexError:
                break
            if file == self._file():
                return connection, file
            connection.close()
        connection = sqlite3.connect(
            self.path or ":memory:", PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA journal_mode = WAL")
        # A commit that a power cut loses is noticed, and read again from the graph.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA journal_size_limit = 16000000")
        connection.execute("PRAGMA cache_size = -16000")
        return connection, self._file()

    def _file(self) -> object:
        """Differs once another process has deleted the database."""
        try:
            return self.path and self.path.stat().st_ino
        except FileNotFoundError:
            return 0

    def _delete(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", "") if self.path else ():
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def entry_text(entry: CatalogEntry) -> str:
    return json.dumps(list(vars(entry).values()), separators=(",", ":"))


@lru_cache(maxsize=1 << 14)
def read_entry_text(text: str) -> CatalogEntry:
    fields = dict(zip(CatalogEntry.__dataclass_fields__, json.loads(text), strict=True))
    fields.update({name: tuple(fields[name]) for name in ("aliases", "metric_aliases")})
    fields["ranked_with"] = fields["ranked_with"] and LeaderboardName(*fields["ranked_with"])
    return CatalogEntry(**fields)


@lru_cache(maxsize=4)
def registry_with(additions: str | None) -> Registry:
    """From the JSON of entries' texts and of mergers."""
    entries, merged = json.loads(additions or "[[], []]")
    mergers = [
        Merger(tuple(LeaderboardName(*name) for name in boards), LeaderboardName(*into), whole)
        for boards, into, whole in merged
    ]
    return shipped_registry().with_entries(map(read_entry_text, entries)).with_mergers(mergers)
