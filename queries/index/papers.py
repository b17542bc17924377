"""Papers, their records and their corrections, from the index."""

import zlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from kg.ontology.corrections import Correction
from kg.ontology.corrections.graph import read_change
from kg.ontology.rdf.from_rdf import BrokenPaperError, read_listing
from kg.ontology.rdf.parts import Part
from kg.ontology.records import LeaderboardName, Listing, Run
from kg.ontology.records.serialization import restore, unpacked
from kg.queries.index.database import Index

PARTS_KEPT = 8


def paper_iris(index: Index) -> list[str]:
    return index.column("SELECT iri FROM papers ORDER BY iri")


def digest_of(index: Index, paper: str) -> str | None:
    """None if the store lacks the paper."""
    found: str | None = index.value("SELECT digest FROM papers WHERE iri = ?", str(paper))
    return found


def titles(index: Index, papers: Iterable[str]) -> dict[str, str]:
    return dict(index.rows("SELECT iri, title FROM papers WHERE iri IN ?", list(papers)))


def parts(index: Index, paper: str) -> list[Part]:
    """The extracted record first. Their results are not yet placed in rankings."""
    rows = index.rows(
        "SELECT fault, body, changes, time FROM papers LEFT JOIN records ON paper = id "
        "WHERE iri = ? ORDER BY position",
        str(paper),
    )
    if rows and rows[0][0]:
        raise BrokenPaperError(rows[0][0])
    return [_part(*row[1:]) for row in rows]


@lru_cache(maxsize=PARTS_KEPT)
def _part(body: bytes, changes: str | None, time: str | None) -> Part:
    stored = unpacked(zlib.decompress(body))
    made = datetime.fromisoformat(time) if time else None
    return Part(restore(stored, changes), stored, made, changes)


def matching(index: Index, keys: Sequence[str]) -> list[str]:
    """The papers that have one of these match keys, by the order of the keys."""
    sql = "SELECT key, iri FROM paper_keys JOIN papers ON id = paper WHERE key IN ?"
    found = sorted((keys.index(key), iri) for key, iri in index.rows(sql, list(keys)))
    return list(dict.fromkeys(iri for _, iri in found))


def sources(index: Index) -> list[tuple[str, str, str]]:
    """Each record's paper, the file or site that it came from, and the paper's title."""
    return index.rows(
        "SELECT iri, source, title FROM records JOIN papers ON id = paper ORDER BY 1, 2"
    )


def runs(index: Index) -> dict[str, Run]:
    """By the SHA-256 of each file that was extracted."""
    rows = index.rows(
        "SELECT sha256, software, model FROM records JOIN papers ON id = paper "
        "WHERE software IS NOT NULL AND sha256 IS NOT NULL"
    )
    return {sha256: Run(software=software, model=model) for sha256, software, model in rows}


def score_with_id(index: Index, short_id: str) -> str | None:
    sql = (
        "SELECT iri || '/score/' || score FROM results JOIN papers ON id = paper WHERE short_id = ?"
    )
    return min(index.column(sql, int(short_id, 16)), default=None)


def papers_using(
    index: Index, boards: Iterable[LeaderboardName] = (), metric: str | None = None
) -> list[str]:
    """Those that name one of these leaderboards, or one with this folded metric."""
    paths = [index.iris.leaderboard(name).removeprefix(index.iris.base) for name in boards]
    return index.column(
        "SELECT DISTINCT iri FROM boards b CROSS JOIN entries e ON e.board = b.id "
        "CROSS JOIN uses u ON u.entry = e.id CROSS JOIN papers p ON p.id = u.paper "
        f"WHERE {'b.path IN ?' if metric is None else 'b.metric = ?'} ORDER BY iri",
        paths if metric is None else metric,
    )


def listings(index: Index) -> dict[tuple[str, bool], Listing]:
    """The commonest among each ranking's results, by its id and by whether they are errors."""
    rows = index.rows(
        "SELECT ranking, is_complement, listing FROM results r JOIN boards b ON id = board "
        "WHERE listing IS NOT NULL AND (has_one_split OR COALESCE(r.split, b.split) = b.split) "
        "GROUP BY 1, 2, 3 ORDER BY COUNT(*), listing DESC"
    )
    return {(ranking, bool(is_error)): read_listing(text) for ranking, is_error, text in rows}


def corrections(index: Index, papers: Iterable[str | None] | None = None) -> list[Correction]:
    """Oldest first. Among the papers, None stands for the corrections of leaderboards."""
    if papers is None:
        rows = index.rows("SELECT * FROM corrections ORDER BY number, id")
    else:
        sql = "SELECT * FROM corrections WHERE paper IN ? ORDER BY number, id"
        rows = index.rows(sql, [str(paper or "") for paper in papers])
    return list(map(_correction, rows))


def last_correction_number(index: Index) -> int:
    return index.value("SELECT MAX(number) FROM corrections") or 0


def _correction(row: Sequence[Any]) -> Correction:
    id, number, action, by, time, summary, note, paper, change = row
    return Correction(
        id=id,
        number=number,
        action=action,
        by=by,
        time=datetime.fromisoformat(time),
        summary=summary,
        note=note,
        paper=paper or None,
        change=read_change(change),
    )
