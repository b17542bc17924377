"""A paper as the rows of the index. They depend on no store, so a worker can make them."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from kg.ontology.rdf.catalog_graph import shared_models
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.parts import Part
from kg.ontology.rdf.terms import digest, writable
from kg.ontology.rdf.to_rdf import listing_text
from kg.ontology.records import CatalogEntry, LeaderboardName, Paper, Split, TableReading
from kg.ontology.records.conditions import conditions_text
from kg.ontology.records.identity import match_keys
from kg.ontology.registry.models import read_model
from kg.ontology.registry.placement import RANKED_ROLES

SHORT_ID_LENGTH = 10


class Group(NamedTuple):
    """The results of a paper that search need not tell apart."""

    board: LeaderboardName
    split: Split | None
    model: str | None
    is_ranked: bool
    is_baseline: bool
    reviewed: bool
    known: bool


@dataclass
class PaperRows:
    iri: str
    digest: str
    paper: Paper = field(default_factory=Paper)
    keys: list[str] = field(default_factory=list)
    records: list[tuple[object, ...]] = field(default_factory=list)
    results: dict[LeaderboardName, list[tuple[object, ...]]] = field(default_factory=dict)
    """The score's key, and then the columns after `board`."""
    tables: list[tuple[object, ...]] = field(default_factory=list)
    groups: Counter[Group] = field(default_factory=Counter)
    entries: list[CatalogEntry] = field(default_factory=list)
    additions: list[CatalogEntry] = field(default_factory=list)
    models: dict[str, str] = field(default_factory=dict)
    """Those that other papers may name too, and their names, by their path under the base."""
    fault: str | None = None


@lru_cache(maxsize=1 << 13)
def short_id(score: str) -> str:
    """To type. It does not depend on the base IRI."""
    return digest(*score.rsplit("/", 4)[1:], length=SHORT_ID_LENGTH)


def model_key(name: str) -> str:
    return read_model(name).key


def paper_rows(
    iri: str,
    whole: str,
    parts: Sequence[Part],
    bodies: Sequence[bytes],
    scores: Sequence[Sequence[str]],
    iris: Iris,
) -> PaperRows:
    """For each part, `bodies` has the `packed` stored record, and `scores` its results' IRIs."""
    paper = parts[0].stored.paper
    rows = PaperRows(iri, whole, paper, match_keys(paper), results=defaultdict(list))
    rows.entries = list(dict.fromkeys(e for part in parts for e in part.stored.catalog))
    added = (e for part in parts for e in part.received.catalog if e.origin == "user")
    rows.additions = list(map(writable, added))
    for position, (part, body) in enumerate(zip(parts, bodies, strict=True)):
        record, time = part.stored, part.time and part.time.isoformat()
        run = (record.run.software, record.run.model) if record.run else (None, None)
        rows.records.append(
            (position, record.source, *run, time, part.changes, zlib.compress(body, 1))
        )
        rows.models |= shared_models(record, iris)
        _add_results(rows, part, scores[position], iris)
    rows.tables = list(map(_table_row, parts[0].stored.tables))
    return rows


def _table_row(t: TableReading) -> tuple[object, ...]:
    doubts = (1 - x.confidence for x in t.entrants if x.role not in RANKED_ROLES)
    counts = (t.numbers, t.scores, t.repeats)
    return t.label, t.page, t.kind, t.checked, *counts, max(doubts, default=0.0)


def _add_results(rows: PaperRows, part: Part, scores: Sequence[str], iris: Iris) -> None:
    models: dict[tuple[str | None, str | None], tuple[str | None, str | None]] = {}
    for name, citation in {(result.model, result.citation) for result in part.stored.results}:
        models[name, citation] = None, None
        if name:
            path = iris.model(rows.iri, name, citation).removeprefix(rows.iri)
            models[name, citation] = model_key(name), path.removeprefix(iris.base)
    for score, r in zip(scores, part.stored.results, strict=True):
        cell, board = r.evidence, r.leaderboard
        rows.results[board].append((
            score.rpartition("/")[2], int(short_id(score), 16), r.model,
            *models[r.model, r.citation], f"{r.value:f}", r.printed,
            None if r.spread is None else f"{r.spread:f}", r.unit, conditions_text(r.conditions),
            r.split, r.role, r.kind, r.citation, cell and cell.page, cell and cell.table,
            r.imported_from, r.confidence, r.reviewed, listing_text(r.listed_as),
        ))  # fmt: skip
        is_ranked = r.role in RANKED_ROLES and r.kind != "difference"
        group = Group(board, r.split, r.model, is_ranked, r.role == "baseline", r.reviewed, r.known)
        rows.groups[group] += 1
