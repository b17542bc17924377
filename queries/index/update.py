"""One change to the index, inside a transaction: papers and corrections, and all that follows."""

import json
import time
from collections.abc import Callable, Iterable, Sequence

from kg.ontology.corrections import Correction, mergers, successor_entries
from kg.ontology.corrections.graph import change_text
from kg.ontology.rdf.catalog_graph import Descriptions
from kg.ontology.rdf.terms import digest, join_items, writable
from kg.ontology.rdf.to_rdf import LINES, NAMES, paper_label, paper_url
from kg.queries.index import papers
from kg.queries.index.catalog import CatalogUpdate
from kg.queries.index.database import Index, entry_text
from kg.queries.index.rows import PaperRows
from kg.queries.index.tallies import Tallies

CORRECTIONS = 0
"""In place of a paper's id."""


class Update:
    def __init__(self, index: Index, rows_of: Callable[[str], PaperRows]) -> None:
        """`rows_of` gives those of a paper that the index holds."""
        self._index, self._rows_of = index, rows_of
        self._catalog = CatalogUpdate(index)
        self._tallies = Tallies(index)
        self._written: dict[int, PaperRows] = {}
        self._stamped: set[int] = set()
        self._may_have_added = False

    def put(self, rows: PaperRows) -> None:
        index, paper = self._index, rows.paper
        old = index.rows("SELECT id, results FROM papers WHERE iri = ?", rows.iri)
        count = sum(rows.groups.values())
        id = index.value(
            "INSERT OR REPLACE INTO papers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *(old[0][0] if old else None, rows.iri, rows.digest, paper_label(paper)),
            *(join_items(paper.authors, NAMES), paper.date, paper_url(paper)),
            *(join_items(paper.code_urls, LINES), paper.sha256, count, rows.fault),
        )
        self._count(papers=not old, results=count - (old[0][1] if old else 0))
        self._fill(id, rows, is_new=not old)
        self._written[id] = rows

    def drop(self, paper: str) -> None:
        sql = "DELETE FROM papers WHERE iri = ? RETURNING id, results"
        for id, results in self._index.rows(sql, paper):
            self._count(papers=-1, results=-results)
            self._fill(id, PaperRows(paper, ""), is_new=False)
            self._written.pop(id, None)
            self._tallies.drop(id)

    def correct(self, added: Sequence[Correction] = (), removed: Iterable[str] = ()) -> None:
        """Adds corrections, and takes out those with these ids."""
        index = self._index
        gone = index.column("DELETE FROM corrections WHERE id IN ? RETURNING paper", list(removed))
        rows = (
            (c.id, c.number, c.action, c.by, c.time.isoformat(), writable(c.summary), c.note,
             c.paper or "", change_text(c.change))
            for c in added
        )  # fmt: skip
        index.each("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        if "" in gone or any(correction.paper is None for correction in added):
            held = [e for c in papers.corrections(index, [None]) for e in successor_entries([c])]
            self._catalog.use(CORRECTIONS, held)
            self._may_have_added = True

    def finish(self) -> Descriptions:
        """Gives the nodes of the catalogue graph that may have changed; no lines if one is gone."""
        index = self._index
        if self._may_have_added:
            self._renew_registry()
        described, moved = self._catalog.finish()
        sql = "SELECT DISTINCT id, iri FROM results JOIN papers ON id = paper WHERE board IN ?"
        for id, iri in index.rows(sql, moved):
            self._written.setdefault(id, self._written.get(id) or self._rows_of(iri))
        for id, rows in self._written.items():
            self._tallies.put(id, rows, self._catalog.ranking_of)
        self._tallies.finish()
        described |= self._catalog.name_models(self._tallies.models)
        index.rows("UPDATE boards SET stamp = ? WHERE id IN ?", time.time_ns(), self._stamped)
        index.note(stamp=time.time_ns())
        return described

    def _count(self, **more: int) -> None:
        sql = "UPDATE meta SET value = value + ? WHERE key = ?"
        self._index.each(sql, ((count, key) for key, count in more.items()))

    def _fill(self, id: int, rows: PaperRows, *, is_new: bool) -> None:
        index = self._index
        for table in ("paper_keys", "records", "paper_tables", "additions") if not is_new else ():
            held = index.rows(f"DELETE FROM {table} WHERE paper = ? RETURNING 1", id)
            self._may_have_added |= table == "additions" and bool(held)
        index.each("INSERT INTO paper_keys VALUES (?, ?)", ((key, id) for key in rows.keys))
        sql = "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        index.each(sql, ((id, *record) for record in rows.records))
        sql = "INSERT INTO paper_tables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        index.each(sql, ((id, *table) for table in rows.tables))
        for text in set(map(entry_text, rows.additions)):
            self._may_have_added |= not index.value("SELECT 1 FROM additions WHERE body = ?", text)
            index.rows("INSERT INTO additions VALUES (?, ?)", text, id)
        boards = self._catalog.use(id, rows.entries)
        new = [
            (id, result[0], boards[name.folded()], *result[1:])
            for name, results in rows.results.items()
            for result in results
        ]
        self._stamped.update(boards.values())
        if not is_new:
            old = set(index.rows("SELECT * FROM results WHERE paper = ?", id))
            self._stamped.update(row[2] for row in old)
            stale, new = old.difference(new), [row for row in new if row not in old]
            index.each("DELETE FROM results WHERE paper = ? AND score = ?", (r[:2] for r in stale))
        if new:
            index.each(f"INSERT INTO results VALUES (?{', ?' * (len(new[0]) - 1)})", new)

    def _renew_registry(self) -> None:
        index = self._index
        entries = index.column("SELECT DISTINCT body FROM additions ORDER BY body")
        merged = mergers(papers.corrections(index, [None]))
        before, after = index.noted("additions"), json.dumps([entries, merged])
        if after != (before or "[[], []]"):
            index.note(additions=after, registry=digest(after))
            self._catalog.follow_registry(before, after)
