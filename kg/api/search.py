"""Search as the pages and the API give it: each hit summed up from its results."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from kg.api.standings import shown_score, standing_of
from kg.ontology.registry.placement import is_unspecified
from kg.queries.boards import heads
from kg.queries.index import Index
from kg.queries.index.search import Facet, Kind, Thing, find, marks

TASKS_NAMED = 3


class SearchQuery(BaseModel):
    q: str = Field(default="", max_length=1_000, description="Words, or their beginnings.")
    kind: Kind | None = Field(default=None, description="By default, the kind that fits best.")
    task: str | None = Field(default=None, description="Only with results on this task.")
    year: str | None = Field(default=None, description="Only with results of this year.")
    code: bool = Field(
        default=False, description="Only with results from a paper that links to code."
    )
    reviewed: bool = Field(default=False, description="Only with reviewed results.")
    page: int = Field(default=1, ge=1)
    size: int = Field(default=30, ge=1, le=1_000, description="Hits on a page.")


@dataclass(frozen=True, kw_only=True)
class Hit:
    kind: Kind
    name: str
    iri: str | None = None
    """None for a model, which stands for all of that name, and for a task or dataset."""
    about: str = ""
    """A leaderboard's task, a paper's authors, or the main tasks of a dataset or model."""
    metric: str | None = None
    date: str | None = None
    papers: int
    results: int
    reviewed: int
    best_score: str | None = None
    best_model: str | None = None
    new: bool = False
    benchmark: str | None = None
    """A leaderboard's dataset, without subset, split or protocol."""


@dataclass(frozen=True)
class Found:
    kind: Kind
    total: int
    hits: list[Hit]
    kinds: dict[Kind, int]
    facets: dict[Facet, dict[str, int]]
    """How many hits each choice would leave."""
    suggestion: str | None


def search(index: Index, query: SearchQuery, *, by_dataset: bool = False) -> Found:
    values: dict[Facet, Any] = {"task": query.task, "year": query.year}
    values |= {"code": "yes" * query.code, "reviewed": "yes" * query.reviewed}
    chosen = {facet: value for facet, value in values.items() if value}
    start = (query.page - 1) * query.size
    found = find(index, query.q, query.kind, chosen, start, query.size, by_dataset=by_dataset)
    hits = [_hit(index, found.kind, thing) for thing in found.things]
    return Found(found.kind, found.total, hits, found.kinds, found.facets, found.suggestion)


def _hit(index: Index, kind: Kind, thing: Thing) -> Hit:
    about: dict[str, Any]
    if kind == "leaderboard":
        [board] = heads(index, "b.ranking = ?", thing.key)
        best = standing_of(index, board).best
        about = {"name": board.name.dataset, "iri": board.iri, "about": board.name.task}
        about |= {"metric": board.name.metric, "new": board.is_new}
        about["benchmark"] = index.registry.ranking_of(board.name).benchmark
        if best:
            about |= {"best_score": shown_score(best), "best_model": best.model or best.paper}
    elif kind == "paper":
        sql = "SELECT title, authors, date FROM papers WHERE iri = ?"
        [(title, authors, date)] = index.rows(sql, thing.key)
        about = {"name": title, "iri": thing.key, "about": authors or "", "date": date}
    else:
        name = index.value("SELECT name FROM names WHERE kind = ? AND key = ?", kind, thing.key)
        tasks = [task for task in marks(index, thing.id, "task") if not is_unspecified(task)]
        about = {"name": name or marks(index, thing.id, "name")[0]}
        about["about"] = "" if kind == "task" else ", ".join(tasks[:TASKS_NAMED])
    return Hit(
        kind=kind, papers=thing.papers, results=thing.results, reviewed=thing.reviewed, **about
    )
