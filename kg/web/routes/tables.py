"""A paper's tables as they are read, in which a click on a number adds a missed result."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from fastapi import APIRouter, Request, Response

from kg.api.pictures import Cutting, table_cuttings
from kg.api.scores import NotFoundError
from kg.extract.document import Table
from kg.ontology.records import Evidence
from kg.review.desk import Number
from kg.views.paper_tables.slots import slots_of
from kg.web.json_answer import json_answer
from kg.web.rendering import page
from kg.web.routes.papers import PaperName
from kg.web.site import CurrentSite

router = APIRouter()


@dataclass(frozen=True)
class CellAnswer:
    cell: str
    """Names it in a correction that adds a result."""
    printed: str
    value: Decimal
    evidence: Evidence | None
    scores: list[str]


@router.get("/api/paper/cells", tags=["Review"], response_model=list[CellAnswer])
def cells(site: CurrentSite, id: PaperName) -> Response:
    """Every number in the paper's tables, with the results that it holds."""
    found = ((n.key, n.result, n.scores) for n in site.review.numbers(site.paper(id)))
    return json_answer(
        [
            CellAnswer(k, r.printed, r.value, r.evidence, [s.iri for s in held])
            for k, r, held in found
        ]
    )


@router.get("/tables/{id:path}", include_in_schema=False)
def tables_page(request: Request, site: CurrentSite, id: str, cell: str | None = None) -> Response:
    paper = site.paper(id)
    if cell == "typed":
        return page(request, "add.html", stored=paper, number=None, fields={"role": "own"})
    try:
        found, trouble = site.review.numbers(paper), None
    except NotFoundError as error:
        found, trouble = [], str(error)
    if cell is not None:
        number = site.review.number_at(found, cell)
        if number.rejection:
            return page(request, "rejected.html", rejection=number.rejection)
        fields = site.review.suggested_fields(number, found)
        return page(request, "add.html", stored=paper, number=number, fields=fields)
    groups = (list(group) for _, group in groupby(found, key=lambda n: n.key.partition(".")[0]))
    tables = [
        (group[0].table, {n.cell: n for n in group}, _cuttings(group[0].table, group))
        for group in groups
    ]
    return page(request, "tables.html", stored=paper, tables=tables, trouble=trouble, grid=slots_of)


def _cuttings(table: Table, found: list[Number]) -> list[tuple[Cutting, list[Number]]]:
    def on(cut: Cutting) -> list[Number]:
        return [n for n in found if n.cell.box and (n.cell.page or table.page) == cut.page]

    return [(cut, on(cut)) for cut in table_cuttings(table)]
