"""The table editor, and the queue of tables."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from kg.api.pictures import table_cuttings
from kg.api.search import SearchQuery
from kg.review.desk import (
    SheetView,
    TableQueue,
)
from kg.web.json_answer import json_answer
from kg.web.rendering import Links, Paging, page, parameters
from kg.web.routes.papers import PaperName
from kg.web.site import CurrentSite

router = APIRouter(tags=["Review"])

ROWS_ON_A_PAGE = 100

TableName = Annotated[str, Query(max_length=300, description='Such as 2 or "Table 2".')]
Text = Annotated[str, Query(max_length=300)]


@router.get("/api/paper/table", response_model=SheetView)
def table(site: CurrentSite, id: PaperName, table: TableName) -> Response:
    """What each row, column and number of a table is taken for."""
    return json_answer(site.review.view(site.review.sheet(site.paper(id), table)))


@router.get("/api/queue/tables", response_model=TableQueue)
def tables_to_check(
    site: CurrentSite,
    paper: str | None = None,
    limit: Annotated[int, Query(ge=1)] = ROWS_ON_A_PAGE,
) -> Response:
    """The tables that are not checked, first those that change most."""
    return json_answer(site.review.table_queue(paper, limit))


@router.get("/api/completions")
def completions(site: CurrentSite, field: Text, q: Text = "", dataset: Text = "") -> list[str]:
    """Names for a dataset, subset, metric, protocol or task, from the registry and corrections."""
    return site.review.completions(field, q, dataset)


@router.get("/review/tables", include_in_schema=False)
def queue_page(request: Request, site: CurrentSite, paper: str | None = None) -> Response:
    found = site.review.table_queue(paper).tables
    paging = Paging(parameters(request, SearchQuery).page, ROWS_ON_A_PAGE, len(found))
    return page(request, "table_queue.html", tables=paging.of(found), paging=paging)


@router.get("/review/table", include_in_schema=False)
def editor_page(
    request: Request, site: CurrentSite, paper: PaperName, table: TableName
) -> Response:
    called = site.review.sheets(site.paper(paper), table)
    if len(called) > 1:
        key = min(called, key=lambda each: each.reading.checked).key
        return RedirectResponse(Links(request).here(table=key))
    [sheet] = called
    view, tables = site.review.view(sheet), site.review.coverage(sheet.paper)
    labels = [each.table for each in tables]
    after = labels.index(sheet.table.label) + 1 if sheet.table.label in labels else 0
    later = (t for t in (*tables[after:], *tables[: max(after - 1, 0)]) if not t.checked)
    return page(
        request,
        "sheet.html",
        stored=sheet.paper,
        label=sheet.table.label,
        view=view,
        cells={(cell.row, cell.column): cell for cell in view.cells},
        places=list(zip(view.cells, (e.number.cell for e in sheet.entries), strict=True)),
        cuttings=table_cuttings(sheet.table) if site.files.pdf(sheet.paper.record) else [],
        tables=tables,
        following=next((t.table for t in later if t.scores or t.results), None),
        history=sheet.history,
    )
