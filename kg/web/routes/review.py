"""The queue, and making and undoing corrections."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import BaseModel, Field

from kg.api.search import SearchQuery
from kg.ontology.corrections import Action, Correction
from kg.ontology.records import Result
from kg.ontology.support.errors import UsageError
from kg.queries.index.papers import titles
from kg.review.desk import (
    Queue,
    TableRequest,
)
from kg.web.decisions import (
    Addition,
    Amendment,
    AnyDecision,
    Description,
    Judgement,
    Merger,
    ModelMerger,
    ModelSplit,
    Orientation,
    OutsideLink,
    TableDecision,
    TaskChoice,
)
from kg.web.json_answer import json_answer
from kg.web.rendering import Paging, page, parameters
from kg.web.site import CurrentSite, Site

router = APIRouter(tags=["Review"])

ROWS_ON_A_PAGE = 100
MAX_SUGGESTIONS = 8


class QueueQuery(BaseModel):
    paper: str | None = Field(None, description="Only this paper's results.")
    leaderboard: str | None = Field(None, description="Only this leaderboard's, by its IRI.")
    all: bool = Field(False, description="Also the results that stand in no ranking.")
    limit: int = Field(ROWS_ON_A_PAGE, ge=1)


@dataclass(frozen=True)
class CorrectionAnswer:
    id: str
    action: Action
    by: str
    time: datetime
    summary: str
    note: str | None
    paper: str | None

    @classmethod
    def of(cls, correction: Correction) -> "CorrectionAnswer":
        return cls(**{name: getattr(correction, name) for name in cls.__dataclass_fields__})


@dataclass(frozen=True)
class Suggestion:
    task: str
    dataset: str
    metric: str
    in_store: bool


def _queue(site: Site, query: QueueQuery) -> Queue:
    return site.review.queue(query.paper, query.leaderboard, unranked=query.all, limit=query.limit)


@router.get("/api/queue", response_model=Queue)
def queue(site: CurrentSite, query: Annotated[QueueQuery, Query()]) -> Response:
    """Unreviewed results, the doubtful ones that decide a ranking first."""
    return json_answer(_queue(site, query))


@router.get("/api/corrections")
def corrections(site: CurrentSite, paper: str | None = None) -> list[CorrectionAnswer]:
    """Who corrected what and when, oldest first."""
    papers = [site.paper(paper).iri] if paper else None
    found = site.graph.papers.corrections(papers)
    return list(map(CorrectionAnswer.of, found))


@router.post("/api/corrections", status_code=201)
def correct(
    site: CurrentSite, decision: Annotated[AnyDecision, Body(discriminator="action")]
) -> CorrectionAnswer:
    """Makes a correction of a result, a table, a paper, a leaderboard or a model."""
    reviewer = site.review.reviewer(decision.by, decision.note)
    match decision:
        case Judgement(action="accept"):
            made = reviewer.accept(decision.score, decision.version)
        case Judgement():
            made = reviewer.reject(decision.score, decision.version)
        case Amendment():
            made = reviewer.correct(
                decision.score,
                decision.fields,
                decision.version,
                whole_table=decision.whole_table,
                table_version=decision.table_version,
            )
        case TableDecision():
            asked = TableRequest(
                **decision.model_dump(include={*TableRequest.__dataclass_fields__})
            )
            paper = site.paper(decision.paper).iri
            made = reviewer.edit_table(paper, decision.table, asked, site.files, decision.version)
        case TaskChoice():
            made = reviewer.set_task(decision.dataset, decision.task, decision.instead_of)
        case OutsideLink():
            made = reviewer.link(decision.kind, decision.name, decision.iri)
        case Addition():
            paper = site.paper(decision.paper).iri
            made = reviewer.add(paper, _cell(site, decision), decision.fields)
        case Description():
            made = reviewer.describe(
                site.paper(decision.paper).iri, decision.fields, decision.version
            )
        case Merger():
            made = reviewer.merge(decision.leaderboard, decision.fields, create=decision.new)
        case Orientation(leaderboard=board, metric=metric):
            made = reviewer.set_direction(decision.direction, board=board, metric=metric)
        case ModelMerger():
            made = reviewer.merge_models(decision.model, decision.name)
        case ModelSplit():
            paper = site.paper(decision.paper).iri
            made = reviewer.split_model(decision.model, paper, decision.name)
    return CorrectionAnswer.of(made)


def _cell(site: Site, addition: Addition) -> Result:
    paper, desk = site.paper(addition.paper), site.review
    if addition.cell:
        return desk.number_at(desk.numbers(paper), addition.cell).result
    if not (addition.page and addition.printed):
        raise UsageError("give a cell, or a page and the printed number")
    return desk.typed_cell(paper, addition.printed, addition.page, addition.table)


@router.delete("/api/corrections/{id}")
def undo(site: CurrentSite, id: str) -> CorrectionAnswer:
    """Takes a correction back."""
    return CorrectionAnswer.of(site.review.reviewer().undo(id))


@router.get("/api/names")
def leaderboard_names(
    site: CurrentSite, q: Annotated[str, Query(max_length=1_000)]
) -> list[Suggestion]:
    """Leaderboards of the store and of the catalogue whose names hold these words."""
    hits = site.search(SearchQuery(q=q, kind="leaderboard", size=MAX_SUGGESTIONS)).hits
    stored = {(h.about, h.name, h.metric or ""): h.new for h in hits}
    listed = [(e.task, e.dataset, e.metric) for e in site.review.boards.search(q)[:MAX_SUGGESTIONS]]
    names = dict.fromkeys([*(name for name, new in stored.items() if not new), *listed, *stored])
    return [Suggestion(*name, in_store=name in stored) for name in names]


@router.get("/review", include_in_schema=False)
def queue_page(request: Request, site: CurrentSite) -> Response:
    query = parameters(request, QueueQuery)
    scope = [site.paper(query.paper).title] if query.paper else []
    scope += [" / ".join(site.board(query.leaderboard).name)] if query.leaderboard else []
    return page(request, "queue.html", queue=_queue(site, query), query=query, scope=scope)


@router.get("/review/leaderboards", include_in_schema=False)
def undecided_page(request: Request, site: CurrentSite) -> Response:
    found = site.review.undecided_boards()
    paging = Paging(parameters(request, SearchQuery).page, ROWS_ON_A_PAGE, len(found))
    return page(request, "undecided.html", boards=paging.of(found), paging=paging)


@router.get("/review/history", include_in_schema=False)
def history_page(request: Request, site: CurrentSite) -> Response:
    found = site.graph.papers.corrections()[::-1]
    paging = Paging(parameters(request, SearchQuery).page, ROWS_ON_A_PAGE, len(found))
    papers = titles(site.index, filter(None, (correction.paper for correction in paging.of(found))))
    return page(request, "history.html", corrections=paging.of(found), paging=paging, papers=papers)
