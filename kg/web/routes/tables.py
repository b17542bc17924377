"""A paper's tables as they are read, in which a click on a number adds a missed result."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from fastapi import APIRouter, Request, Response

from kg.api.pictures import Cutting, table_cuttings
from kg.api.scores import NotFoundError, StoredPaper
from kg.extract.document import Table
from kg.ontology.records import Evidence
from kg.review.cells import Number, numbers, suggested
from kg.review.edits import typed_fields
from kg.views.paper_tables.slots import slots_of
from kg.web.json_answer import json_answer
from kg.web.rendering import page
from kg.web.routes.papers import PaperName
from kg.web.site import CurrentSite, Site

router = APIRouter()


@dataclass(frozen=True)
class CellAnswer:
    cell: str
    """Names it in a correction that adds a result."""
    printed: str
    value: Decimal
    evidence: Evidence | None
    scores: list[str]


def numbers_of(site: Site, paper: StoredPaper) -> list[Number]:
    return list(numbers(site.files.source(paper.record)[1], paper))


def number_at(found: list[Number], key: str) -> Number:
    if (number := next((number for number in found if number.key == key), None)) is None:
        raise NotFoundError(f'the paper\'s tables have no number at "{key}"')
    return number


@router.get("/api/paper/cells", tags=["Review"], response_model=list[CellAnswer])
def cells(site: CurrentSite, id: PaperName) -> Response:
    """Every number in the paper's tables, with the results that it holds."""
    found = ((n.key, n.result, n.scores) for n in numbers_of(site, site.paper(id)))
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
        found, trouble = numbers_of(site, paper), None
    except NotFoundError as error:
        found, trouble = [], str(error)
    if cell is not None:
        number = number_at(found, cell)
        if number.rejection:
            return page(request, "rejected.html", rejection=number.rejection)
        fields = typed_fields(suggested(number, found))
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
