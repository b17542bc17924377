"""Keeps the leaderboards, and the things that they name, equal to what the entries in use say."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from kg.ontology.rdf.catalog_graph import (
    Descriptions,
    entry_lines,
    family_lines,
    thing_iri,
    thing_lines,
)
from kg.ontology.records import CatalogEntry, LeaderboardName, fold
from kg.ontology.registry import Ranking, name_key
from kg.ontology.registry.descriptions import Statement, Thing, agreed, statements
from kg.ontology.registry.members import Member, seats, strongest_first
from kg.queries.index.database import Index, entry_text, read_entry_text, registry_with

Said = tuple[Thing, str, str]
"""A thing's kind and key, and a statement as JSON."""


class CatalogUpdate:
    """It reads only the families of the leaderboards that change."""

    def __init__(self, index: Index) -> None:
        self._index, self._iris = index, index.iris
        self._known: dict[CatalogEntry, tuple[int, int]] = {}
        self._rankings: dict[LeaderboardName, Ranking] = {}
        self._dropped: set[int] = set()
        self._changed: set[int] = set()
        self._described: Descriptions = {}

    def use(self, holder: int, entries: Iterable[CatalogEntry]) -> dict[LeaderboardName, int]:
        """Makes these the entries of a paper. Gives the ids of their leaderboards."""
        index, found = self._index, {entry: self._ids(entry) for entry in entries}
        self._dropped.update(
            index.column("DELETE FROM uses WHERE paper = ? RETURNING entry", holder)
        )
        index.each("INSERT INTO uses VALUES (?, ?)", ((id, holder) for id, _ in found.values()))
        return {entry.leaderboard.folded(): board for entry, (_, board) in found.items()}

    def follow_registry(self, before: str | None, after: str) -> None:
        """Finds the leaderboards that may now be read differently."""
        (old_entries, old_merges), (entries, merges) = (
            json.loads(before or "[[], []]"),
            json.loads(after),
        )
        names, starts = [], set[str]()
        for entry in map(read_entry_text, set(old_entries) ^ set(entries)):
            names.append(entry.leaderboard)
            starts.update(filter(None, map(name_key, entry.aliases)))
        # What one merge does depends on the others, and on the entries.
        for boards, into, _ in (*old_merges, *merges):
            names += [LeaderboardName(*name) for name in (*boards, into)]
        for registry in map(registry_with, (before, after)):
            starts.update(registry.ranking_of(name).id.partition("/")[0] for name in names)
            starts.update(name_key(registry.ranking_of(name).benchmark) for name in names)
        for start in filter(None, starts):
            for column in ("family", "dataset_key"):
                sql = f"SELECT id FROM boards WHERE {column} >= ? AND {column} < ?"
                self._changed.update(self._index.column(sql, start, f"{start}\U0010ffff"))

    def finish(self) -> tuple[Descriptions, set[int]]:
        """The nodes that may have changed, and the leaderboards that moved to another ranking."""
        index, said, families, moved = self._index, Counter[Said](), set(), set()
        unused = (
            "DELETE FROM entries WHERE id IN ? AND NOT EXISTS (SELECT 1 FROM uses WHERE entry = id)"
        )
        for key, board in index.rows(f"{unused} RETURNING key, board", self._dropped):
            self._described[str(self._iris.under(f"entry/{key}"))] = []
            self._changed.add(board)
        registry, entries = index.registry, self._entries("b.id IN ?", self._changed)
        sql = "SELECT id, path, ranking, family, benchmark, has_one_split, statements FROM boards"
        for id, path, was, family, *place, old in index.rows(f"{sql} WHERE id IN ?", self._changed):
            if was:
                said.subtract(map(tuple, json.loads(old)))
                families.add(family)
                self._described[str(self._iris.ranking(was))] = []
            if id not in entries:
                index.rows("DELETE FROM boards WHERE id = ?", id)
                self._described[self._iris.base + path] = []
                continue
            ranking = registry.ranking_of(entries[id][0].leaderboard)
            said.update(self._place(id, entries[id], ranking))
            families.add(ranking.family)
            if was and [was, *place] != [
                ranking.id,
                fold(ranking.benchmark),
                ranking.has_one_split,
            ]:
                moved.add(id)
        self._described |= self._seat(families)
        return self._described | self._name(said), moved

    def ranking_of(self, name: LeaderboardName) -> Ranking:
        """That of a leaderboard in use, which is read as its strongest entry spells it."""
        if name not in self._rankings:
            [entries] = self._entries("b.path = ?", self._path(name)).values()
            self._rankings[name] = self._index.registry.ranking_of(entries[0].leaderboard)
        return self._rankings[name]

    def name_models(self, models: Mapping[tuple[str, str], int]) -> Descriptions:
        """Takes how many more papers name each shared model, by its path and name."""
        said = {("model", path, json.dumps([0, name])): n for (path, name), n in models.items()}
        return self._name(said)  # type: ignore[arg-type]

    def whole(self) -> Descriptions:
        """Every node of the catalogue."""
        index = self._index
        entries = map(read_entry_text, index.column("SELECT body FROM entries"))
        described = {str(self._iris.entry(e)): entry_lines(e, self._iris) for e in entries}
        for family in self._families(set(index.column("SELECT DISTINCT family FROM boards"))):
            described |= family_lines(family, self._iris)
        for kind, key in index.rows("SELECT DISTINCT kind, key FROM statements"):
            described |= self._describe(kind, key, self._agreed(kind, key))
        return described

    def _path(self, name: LeaderboardName) -> str:
        return self._iris.leaderboard(name).removeprefix(self._iris.base)

    def _ids(self, entry: CatalogEntry) -> tuple[int, int]:
        """The entry's and its leaderboard's, which are added if they are new."""
        if entry not in self._known:
            iri = str(self._iris.entry(entry))
            found = self._index.rows("SELECT id, board FROM entries WHERE key = ?", iri[-20:])
            self._known[entry] = found[0] if found else self._add(entry, iri)
        return self._known[entry]

    def _add(self, entry: CatalogEntry, iri: str) -> tuple[int, int]:
        index, name = self._index, entry.leaderboard
        board = index.value(
            "INSERT INTO boards (path, task, dataset, metric, dataset_key) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET stamp = stamp RETURNING id",
            *(self._path(name), *name.folded(), name_key(name.dataset)),
        )
        sql = "INSERT INTO entries (key, board, body) VALUES (?, ?, ?) RETURNING id"
        self._changed.add(board)
        self._described[iri] = entry_lines(entry, self._iris)
        return index.value(sql, iri[-20:], board, entry_text(entry)), board

    def _entries(self, condition: str, value: object) -> dict[int, list[CatalogEntry]]:
        sql = "SELECT b.id, body FROM boards b CROSS JOIN entries e ON e.board = b.id"
        found = defaultdict(list)
        for board, body in self._index.rows(f"{sql} WHERE {condition}", value):
            found[board].append(read_entry_text(body))
        return {board: strongest_first(entries) for board, entries in found.items()}

    def _place(self, board: int, entries: list[CatalogEntry], ranking: Ranking) -> set[Said]:
        said = {
            (kind, fold(each.name), json.dumps(each, separators=(",", ":")))
            for kind, each in set(statements(entries, ranking))
        }
        self._index.rows(
            "UPDATE boards SET benchmark = ?, ranking = ?, family = ?, data = ?, split = ?, "
            "has_one_split = ?, statements = ? WHERE id = ?",
            *(fold(ranking.benchmark), ranking.id, ranking.family, ranking.data, ranking.split),
            *(ranking.has_one_split, json.dumps(sorted(said)), board),
        )
        self._rankings.update({entry.leaderboard: ranking for entry in entries})
        return said

    def _families(self, families: set[str]) -> Iterable[list[Member]]:
        found = defaultdict(list)
        for seat in seats(self._entries("b.family IN ?", families).values(), self._index.registry):
            found[seat.ranking.family].append(seat)
        return found.values()

    def _seat(self, families: set[str]) -> Descriptions:
        described: Descriptions = {}
        rows: list[tuple[Any, ...]] = []
        for family in self._families(families):
            described |= family_lines(family, self._iris)
            rows += [
                (self._path(s.head), s.direction, s.is_complement, self._path(s.entry.leaderboard))
                for s in family
            ]
        sql = "UPDATE boards SET head = ?, direction = ?, is_complement = ? WHERE path = ?"
        self._index.each(sql, rows)
        return described

    def _name(self, said: Mapping[Said, int]) -> Descriptions:
        """A thing changes only where a statement is made for the first time, or for the last."""
        index, changed = self._index, set()
        for statement, more in ((each, more) for each, more in said.items() if more):
            uses = index.value(
                "INSERT INTO statements VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET uses = uses + excluded.uses RETURNING uses",
                *(*statement, more),
            )
            if not uses:
                index.rows("DELETE FROM statements WHERE (kind, key, body) = (?, ?, ?)", *statement)
            if uses in (0, more):
                changed.add(statement[:2])
        described: Descriptions = {}
        for kind, key in changed:
            thing = self._agreed(kind, key)
            described |= self._describe(kind, key, thing)
            if thing is None:
                index.rows("DELETE FROM names WHERE kind = ? AND key = ?", kind, key)
            elif kind != "model":
                about = (
                    thing.name,
                    json.dumps(thing.aliases),
                    thing.broader and fold(thing.broader),
                )
                index.rows("INSERT OR REPLACE INTO names VALUES (?, ?, ?, ?, ?)", kind, key, *about)
        return described

    def _agreed(self, kind: Thing, key: str) -> Statement | None:
        sql = "SELECT body FROM statements WHERE kind = ? AND key = ?"
        said = [Statement(*json.loads(body)) for body in self._index.column(sql, kind, key)]
        return agreed(said) if said else None

    def _describe(self, kind: Thing, key: str, thing: Statement | None) -> Descriptions:
        iri = thing_iri(kind, key, self._iris)
        return {iri: thing_lines(kind, iri, thing, self._iris) if thing else []}
