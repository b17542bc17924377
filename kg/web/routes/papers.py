"""A paper, its scores, and the evidence for each."""

import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from kg.api.pictures import cutting_of, evidence_picture, picture
from kg.api.scores import NotFoundError, Score
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import Box, Leaderboard, Paper, Result
from kg.ontology.support.errors import UsageError
from kg.queries.index.rows import short_id
from kg.review.desk import typed_fields
from kg.web.json_answer import json_answer
from kg.web.rendering import page
from kg.web.site import CurrentSite, Site
from kg.web.uploads import file_name

router = APIRouter()

PaperName = Annotated[str, Query(description="Its IRI, arXiv id, DOI or title.")]
ScoreName = Annotated[str, Query(description="Its IRI, or the id that the queue gives.")]


@dataclass(frozen=True)
class ScoreAnswer:
    id: str
    iri: str
    paper_iri: str
    leaderboard_iri: str
    version: str
    """Send it with a correction, to have that refused if the result has changed since."""
    result: Result
    corrections: list[str]


@dataclass(frozen=True)
class PaperAnswer:
    iri: str
    paper: Paper
    source: str
    has_pdf: bool
    warnings: list[str]
    leaderboards: tuple[Leaderboard, ...]
    scores: list[ScoreAnswer]
    version: str
    """Send it with a new description, to have that refused if the old one has changed."""


def _score_answer(site: Site, score: Score) -> ScoreAnswer:
    board = site.graph.iris.leaderboard(score.result.leaderboard)
    history = [correction.id for correction in score.slot.history]
    names = (short_id(score.iri), score.iri, score.paper, board)
    return ScoreAnswer(*names, score.version, score.result, history)


@router.get("/api/paper", tags=["Browse"], response_model=PaperAnswer)
def paper(site: CurrentSite, id: PaperName) -> Response:
    """A paper with its warnings and all its results, corrected."""
    found = site.paper(id)
    record, scores = found.record, [_score_answer(site, score) for score in found.scores]
    about = (found.iri, found.paper, record.source, site.files.pdf(record) is not None)
    return json_answer(
        PaperAnswer(*about, found.warnings, record.leaderboards, scores, found.version)
    )


@router.delete("/api/paper", tags=["Review"])
def remove_paper(site: CurrentSite, id: PaperName) -> dict[str, str]:
    """Takes a paper out of the store. Its file and its corrections are kept."""
    return {"iri": site.graph.remove(site.paper(id).iri)}


@router.get("/api/score", tags=["Browse"], response_model=ScoreAnswer)
def score(site: CurrentSite, id: ScoreName) -> Response:
    """A result with its evidence, and the reasons for its leaderboard."""
    return json_answer(_score_answer(site, site.score(id)[1]))


@router.get("/api/score/picture", tags=["Browse"], response_class=Response)
def score_picture(site: CurrentSite, id: ScoreName) -> Response:
    """A PNG of the score's table, cut from the PDF, with the cell marked."""
    found, score = site.score(id)
    png = evidence_picture(site.files, found.record, score.result.evidence)
    return Response(png, media_type="image/png")


@router.get("/api/paper/picture", tags=["Browse"], response_class=Response)
def page_picture(
    site: CurrentSite,
    id: PaperName,
    page: Annotated[int, Query(ge=1)],
    box: Annotated[str | None, Query(description="left,top,right,bottom in points.")] = None,
    sha256: Annotated[str | None, Query(description="The PDF's, to allow caching.")] = None,
) -> Response:
    """A PNG of a page, or of a part of it."""
    record, edges = site.paper(id).record, _box(box) if box else None
    if sha256 not in (None, record.paper.sha256):
        raise NotFoundError("the store now has another version of this paper")
    kept = {"Cache-Control": "private, max-age=86400"} if sha256 else None
    return Response(picture(site.files, record, page, edges), media_type="image/png", headers=kept)


def _box(text: str) -> Box:
    if not re.fullmatch(r"(?:-?[0-9]{1,6}(?:\.[0-9]+)?,){4}", f"{text},"):
        raise UsageError("a box is four numbers: left,top,right,bottom")
    left, top, right, bottom = map(float, text.split(","))
    return left, top, right, bottom


@router.get("/api/paper/pdf", tags=["Browse"], response_class=Response)
def pdf(site: CurrentSite, id: PaperName) -> Response:
    """The PDF that the paper was read from."""
    if (path := site.files.pdf(site.paper(id).record)) is None:
        raise NotFoundError("this paper's PDF is not where the server can find it")
    name = file_name(path.name)
    return FileResponse(
        path, media_type="application/pdf", filename=name, content_disposition_type="inline"
    )


def paper_page(request: Request, site: Site, iri: str) -> Response:
    found = site.paper(iri)
    tables: dict[tuple[str, int | None, str | None], list[Score]] = {}
    for score in found.scores:
        tables.setdefault(_place(score.result), []).append(score)
    scored = {score.result.leaderboard for score in found.scores}
    return page(
        request,
        "paper.html",
        stored=found,
        url=paper_url(found.paper),
        has_pdf=site.files.pdf(found.record) is not None,
        tables=sorted(tables.items(), key=lambda item: item[0][1] or float("inf")),
        coverage=site.review.coverage(found),
        unscored=[board for board in found.record.leaderboards if board.leaderboard not in scored],
    )


def _place(result: Result) -> tuple[str, int | None, str | None]:
    if (cell := result.evidence) is None:
        return f"Imported from {result.imported_from or 'elsewhere'}", None, None
    return cell.table or "In the text", cell.page if cell.table else None, cell.caption


def score_page(request: Request, site: Site, iri: str) -> Response:
    is_panel = request.query_params.get("view") == "panel"
    try:
        found, score = site.score(iri)
    except NotFoundError:
        if is_panel and (rejection := site.paper(iri.rpartition("/score/")[0]).rejection(iri)):
            return page(request, "rejected.html", rejection=rejection)
        raise
    return page(
        request,
        "evidence.html" if is_panel else "score.html",
        stored=found,
        score=score,
        fields=typed_fields(score.result),
        cutting=cutting_of(score.result.evidence),
        has_pdf=site.files.pdf(found.record) is not None,
    )
