"""What a store follows, which papers are yet to be built, and the news so far, in SQLite.

Every step of an update is one transaction here, so it goes on from wherever it was killed.
"""

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from math import inf
from pathlib import Path

from platformdirs import user_data_path
from pydantic import TypeAdapter

from kg.api.graph import KnowledgeGraph
from kg.batch.follow.changes import Before, EarlierScore
from kg.batch.follow.news import News
from kg.batch.inputs import Input
from kg.ontology.rdf.terms import digest
from kg.ontology.support.errors import KgError

FORMAT_VERSION = 1
PROMPT_TRIES = 3
"""After so many failures, a paper waits a day, then two, then four."""
LONGEST_WAIT_DAYS = 64

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS follows (name TEXT PRIMARY KEY, since TEXT, newest TEXT, checked TEXT);
CREATE TABLE IF NOT EXISTS papers (
    follow TEXT REFERENCES follows ON DELETE CASCADE, key TEXT, source TEXT, input TEXT,
    built INTEGER DEFAULT 0, failures INTEGER DEFAULT 0, due REAL DEFAULT 0, error TEXT,
    PRIMARY KEY (follow, key)
);
CREATE INDEX IF NOT EXISTS papers_by_source ON papers (follow, source);
CREATE TABLE IF NOT EXISTS files_before (files TEXT);
CREATE TABLE IF NOT EXISTS scores_before (file TEXT PRIMARY KEY, scores TEXT);
CREATE TABLE IF NOT EXISTS news (id INTEGER PRIMARY KEY, batch INTEGER, content TEXT);
CREATE TABLE IF NOT EXISTS concerns (ranking TEXT, news INTEGER, PRIMARY KEY (ranking, news));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_INPUT, _NEWS, _SCORES = TypeAdapter(Input), TypeAdapter(News), TypeAdapter(list[EarlierScore])


@dataclass(frozen=True)
class Follow:
    name: str
    since: str | None = None
    """The first day of an arXiv query."""
    newest: str | None = None
    """The day of the latest paper that it has listed."""
    checked: str | None = None
    built: int = 0
    waiting: int = 0
    failed: int = 0


def journal_path(graph: KnowledgeGraph) -> Path:
    """In the store's folder. That of a SPARQL server is among the user's data."""
    if folder := getattr(graph.store, "folder", None):
        return Path(folder) / "follows.sqlite"
    name = digest(graph.store.location.rstrip("/"), graph.iris.base)
    return user_data_path("leaderboard-kg") / "follows" / f"{name}.sqlite"


@contextmanager
def open_journal(graph: KnowledgeGraph, *, create: bool = False) -> Iterator["Journal"]:
    path = journal_path(graph)
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        place = path if create or path.exists() else ":memory:"
        with closing(sqlite3.connect(place, timeout=30)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise KgError(
                    f"{path} has format {version}, and this release reads {FORMAT_VERSION}"
                )
            database.executescript(f"PRAGMA foreign_keys = ON; {_SCHEMA * (version == 0)}")
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        raise KgError(f"{path}: {error}") from None


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def follows(self) -> list[Follow]:
        rows = self._database.execute(
            "SELECT name, since, newest, checked, count(*) FILTER (WHERE built), "
            "count(*) FILTER (WHERE NOT built AND NOT failures), count(*) FILTER (WHERE failures) "
            "FROM follows LEFT JOIN papers ON follow = name GROUP BY name ORDER BY follows.rowid"
        )
        return [Follow(*row) for row in rows]

    def follow(self, name: str, since: str | None) -> None:
        """With another first day, a query is listed anew from there."""
        self._write(
            "INSERT INTO follows (name, since) VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET since = excluded.since, newest = NULL",
            name,
            since,
        )

    def forget(self, name: str) -> None:
        self._write("DELETE FROM follows WHERE name = ?", name)

    def take_listing(self, follow: Follow, inputs: Mapping[str, Input], newest: str | None) -> None:
        """A paper that is new or differs is due. Without `newest`, these are all that it has."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self._database as database:
            database.executemany(
                "INSERT INTO papers (follow, key, source, input) VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET source = excluded.source, input = excluded.input, "
                "built = 0, failures = 0, due = 0, error = NULL WHERE input != excluded.input",
                ((follow.name, key, item.source, _json(item)) for key, item in inputs.items()),
            )
            database.execute(
                "DELETE FROM papers WHERE follow = ? AND ? IS NULL "
                "AND key NOT IN (SELECT value FROM json_each(?))",
                (follow.name, newest, json.dumps(list(inputs))),
            )
            database.execute(
                "UPDATE follows SET newest = ?, checked = ? WHERE name = ?",
                (newest, now, follow.name),
            )

    def listed(self, follow: Follow) -> dict[str, Input]:
        rows = self._database.execute(
            "SELECT key, input FROM papers WHERE follow = ?", [follow.name]
        )
        return {key: _input(text) for key, text in rows}

    def due(self, follow: Follow, *, retry: bool = False) -> list[Input]:
        rows = self._database.execute(
            "SELECT input FROM papers WHERE follow = ? AND NOT built AND due <= ? ORDER BY rowid",
            (follow.name, inf if retry else time.time()),
        )
        return [_input(text) for (text,) in rows]

    def built_sources(self) -> set[str]:
        return {
            source for (source,) in self._database.execute("SELECT source FROM papers WHERE built")
        }

    def mark_built(self, follow: Follow, source: str) -> None:
        self._write(
            "UPDATE papers SET built = 1, failures = 0, error = NULL "
            "WHERE follow = ? AND source = ?",
            follow.name,
            source,
        )

    def mark_failed(self, follow: Follow, item: Input, cause: str) -> None:
        """An entry that names no paper waits until it is mended."""
        self._write(
            "UPDATE papers SET failures = failures + 1, error = ?, "
            "due = ? + 86400 * min(?, 1 << min(failures + 1 - ?, 30)) "
            "WHERE follow = ? AND source = ?",
            cause,
            inf if item.error else time.time(),
            LONGEST_WAIT_DAYS,
            PROMPT_TRIES,
            follow.name,
            item.source,
        )

    def failures(self) -> list[tuple[str, str, str]]:
        """The follow, the paper and the cause."""
        return list(
            self._database.execute("SELECT follow, source, error FROM papers WHERE failures")
        )

    def before(self) -> Before | None:
        """The store before the papers that have yet to be announced."""
        if not (row := self._database.execute("SELECT files FROM files_before").fetchone()):
            return None
        scores = self._database.execute("SELECT file, scores FROM scores_before")
        return Before(json.loads(row[0]), {file: _SCORES.validate_json(s) for file, s in scores})

    def begin(self, files: Mapping[str, str]) -> None:
        self._write("INSERT INTO files_before VALUES (?)", json.dumps(files))

    def keep_scores(self, file: str, scores: list[EarlierScore]) -> None:
        content = json.dumps(scores, default=str)
        self._write("INSERT OR IGNORE INTO scores_before VALUES (?, ?)", file, content)

    def announce(self, news: Sequence[News]) -> None:
        with self._database as database:
            (batch,) = database.execute("SELECT 1 + ifnull(max(id), 0) FROM news").fetchone()
            for item in news:
                added = database.execute(
                    "INSERT INTO news (batch, content) VALUES (?, ?)", (batch, item.to_json())
                )
                rankings = [(place.ranking_iri, added.lastrowid) for place in item.places]
                database.executemany("INSERT OR IGNORE INTO concerns VALUES (?, ?)", rankings)
            database.execute("DELETE FROM files_before")
            database.execute("DELETE FROM scores_before")

    def news(self, ranking: str | None, limit: int, start: int = 0) -> tuple[list[News], int]:
        """The latest update first, and how many there are in all."""
        where = "WHERE ?1 IS NULL OR id IN (SELECT news FROM concerns WHERE ranking = ?1)"
        rows = self._database.execute(
            f"SELECT content FROM news {where} ORDER BY batch DESC, id LIMIT ?2 OFFSET ?3",
            (ranking, limit, start),
        ).fetchall()
        (total,) = self._database.execute(
            f"SELECT count(*) FROM news {where}", [ranking]
        ).fetchone()
        return [_NEWS.validate_json(content) for (content,) in rows], total

    def _write(self, statement: str, *values: object) -> None:
        with self._database as database:
            database.execute(statement, values)


def _json(item: Input) -> str:
    """Without empty fields, so that a release which adds one does not make every paper due."""
    fields = asdict(item, dict_factory=lambda pairs: {k: v for k, v in pairs if v})
    return json.dumps(fields, default=str, sort_keys=True)


def _input(text: str) -> Input:
    fields = json.loads(text)
    path = fields.pop("path", None)  # It need not be UTF-8, which pydantic insists on.
    return replace(_INPUT.validate_python(fields), path=path and Path(path))
