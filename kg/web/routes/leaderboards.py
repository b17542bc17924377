"""A ranking: its page, its JSON, and its downloads."""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from kg.ontology.records import Split
from kg.ontology.records.conditions import parse_conditions
from kg.ontology.support.errors import UsageError
from kg.queries.boards import heads, sibling_datasets
from kg.queries.leaderboard import (
    RankedRow,
    RankedTable,
    Selection,
    family_scores,
    ranked,
    ranking_of,
)
from kg.views.charts.figure import chart_bytes
from kg.views.tables.ranking import filters_text, write_ranking
from kg.views.tables.rows import RowFormat
from kg.web.chart import chart_of
from kg.web.downloads import download
from kg.web.json_answer import json_answer
from kg.web.rendering import Paging, page, parameters
from kg.web.site import CurrentSite, Site

router = APIRouter()

ROWS_ON_A_PAGE = 200
MAX_RELATED = 12

_SORT_KEYS: dict[str, Callable[[RankedRow], Any]] = {
    "model": lambda row: row.model and row.model.casefold(),
    "score": lambda row: row.value,
    "paper": lambda row: row.paper.casefold(),
    "date": lambda row: row.date,
    "confidence": lambda row: 2 if row.reviewed else row.confidence,
}


class Filters(BaseModel):
    all: bool = Field(False, description="Every result of each model, and ablations.")
    baselines: bool = Field(False, description="Also what papers quote for comparison.")
    split: Split | None = Field(None, description="Rank this split instead.")
    condition: list[str] = Field([], description="Such as shots=5 or ensemble=no. Repeatable.")
    since: str | None = Field(None, description="Papers from this year, month or day on.")
    until: str | None = Field(None, description="Papers up to this year, month or day.")
    min_confidence: float = Field(0, ge=0, le=1)
    reviewed: bool = Field(False, description="Only reviewed results.")

    def selection(self) -> Selection:
        return Selection(
            all_rows=self.all,
            baselines=self.baselines,
            split=self.split,
            conditions=parse_conditions("; ".join(self.condition)),
            since=self.since,
            until=self.until,
            min_confidence=self.min_confidence,
            reviewed_only=self.reviewed,
        )


class Order(BaseModel):
    sort: Literal["model", "score", "paper", "date", "confidence"] | None = None
    descending: bool = False


class PageQuery(Filters, Order):
    page: int = Field(1, ge=1)


class RankingQuery(Filters):
    id: str | None = Field(None, description="The leaderboard's IRI, or its part after the base.")
    dataset: str | None = Field(None, description="In place of id. Names match loosely.")
    task: str | None = None
    metric: str | None = None


class DownloadQuery(RankingQuery, Order):
    format: Literal["csv", "tsv", "json", "markdown", "latex", "svg", "png"] = "csv"


def _ranking(site: Site, query: RankingQuery) -> RankedTable:
    graph, selection = site.graph, query.selection()
    if query.id:
        return site.read(lambda index: ranking_of(index, site.board(query.id or ""), selection))
    if not query.dataset:
        raise UsageError("give a leaderboard's id, or a dataset")
    return graph.leaderboard(query.dataset, task=query.task, metric=query.metric, **vars(selection))


@router.get("/api/leaderboard", tags=["Browse"], response_model=RankedTable)
def leaderboard(site: CurrentSite, query: Annotated[RankingQuery, Query()]) -> Response:
    """A ranking, as `kg leaderboard` gives it."""
    return json_answer(_ranking(site, query))


@router.get("/api/leaderboard/download", tags=["Browse"], response_class=Response)
def download_leaderboard(site: CurrentSite, query: Annotated[DownloadQuery, Query()]) -> Response:
    """A ranking's rows, or its chart, as a file."""
    ranking, filters = _ranking(site, query), filters_text(query.selection())
    if query.format in ("svg", "png"):
        content: str | bytes = chart_bytes(ranking, query.format, filters)
    else:
        write_ranking(
            _in_order(ranking, query), RowFormat(query.format), text := io.StringIO(), filters
        )
        content = text.getvalue()
    return download(content, f"{ranking.dataset} {ranking.metric}", query.format)


def leaderboard_page(request: Request, site: Site, iri: str) -> Response:
    query = parameters(request, PageQuery, ["condition"])
    return site.read(lambda index: _page(request, site, iri, query))


def _page(request: Request, site: Site, iri: str, query: PageQuery) -> Response:
    index, asked = site.index, site.board(iri)
    head = site.board(asked.ranking)
    board = head if head.is_complement == asked.is_complement else asked
    scores = family_scores(index, board)
    ranking = ranked(board, scores, query.selection())
    shown = _in_order(ranking, query)
    rows = shown.rows
    paging = Paging(query.page, ROWS_ON_A_PAGE, len(rows))
    return page(
        request,
        "leaderboard.html",
        ranking=shown,
        asked=asked,
        board=board,
        awaits_review=any(not (each.row.reviewed or each.row.imported_from) for each in scores),
        siblings=heads(index, "b.data = ?", board.data),
        related=sibling_datasets(index, board)[:MAX_RELATED],
        rows=paging.of(rows),
        paging=paging,
        query=query,
        conditions=_conditions(ranking.rows, query),
        chart=chart_of(ranking),
    )


def _in_order(ranking: RankedTable, order: Order) -> RankedTable:
    rows, doubted = (_sorted(rows, order) for rows in (ranking.rows, ranking.to_be_checked))
    return replace(ranking, rows=rows, to_be_checked=doubted)


def _sorted(rows: list[RankedRow], query: Order) -> list[RankedRow]:
    """Rows without a value come last either way."""
    if query.sort is None:
        return rows
    key = _SORT_KEYS[query.sort]
    filled = sorted((r for r in rows if key(r) is not None), key=key, reverse=query.descending)
    return [*filled, *(row for row in rows if key(row) is None)]


def _conditions(rows: Sequence[RankedRow], query: PageQuery) -> dict[str, dict[str, str]]:
    """Each condition's values with their labels. "no" also matches a result that lacks it."""
    labels = defaultdict[str, dict[str, str]](lambda: {"no": "Not stated"})
    for name, value in sorted({pair for row in rows for pair in row.conditions.items()}):
        labels[name][value] = "no, or not stated" if value == "no" else value
    for name, value in query.selection().conditions.items():
        labels[name].setdefault(value, value)
    return dict(labels)
