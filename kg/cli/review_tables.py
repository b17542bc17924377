"""`kg review tables` and `kg review table`: whole tables, by their rows and columns."""

import json
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.console import printable, report
from kg.cli.model_options import CatalogOption, ModelOption
from kg.cli.reviewing import (
    Format,
    Note,
    OnlyPaper,
    Paper,
    PapersOption,
    ReviewerOption,
    assigned,
    done,
    reviewing,
)
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.ontology.records import json_number
from kg.views.tables.rows import RowFormat, write_rows

if TYPE_CHECKING:
    from kg.review.sheet_view import LineView, SheetView

_LINE_HELP = "A heading, one of its labels, a number or a range such as 2-5. Repeatable."


class Kind(StrEnum):
    MAIN = "main"
    ABLATION = "ablation"
    NONE = "none"


def tables(
    paper: OnlyPaper = None,
    limit: Annotated[int, typer.Option(min=0, help="0 lists all.")] = 20,
    format: Format = RowFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """List the tables that are not checked, first those that change most."""
    from kg.review.table_queue import QueuedTable, table_queue

    with open_graph(store, base_iri) as graph:
        only = str(graph.find_paper(paper)) if paper else None
        found = graph.read(lambda index: table_queue(index, only, limit or None))
    columns = list(QueuedTable.__dataclass_fields__)
    write_rows(map(vars, found.tables), columns[:-1] if format.is_for_people else columns, format)
    report(f"{len(found.tables)} of {found.total} tables that wait for review.")


def table(
    paper: Paper,
    name: Annotated[str, typer.Argument(metavar="TABLE", help='Such as 2, "Table 2" or IV.')],
    fields: Annotated[list[str] | None, typer.Argument(metavar="[FIELD=VALUE]...")] = None,
    row: Annotated[list[str] | None, typer.Option(help=_LINE_HELP)] = None,
    column: Annotated[list[str] | None, typer.Option(help=_LINE_HELP)] = None,
    include: Annotated[
        bool, typer.Option("--include", help="Bring in the numbers that gave no results.")
    ] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Take the results out.")] = False,
    accept: Annotated[bool, typer.Option("--accept", help="Mark them as right.")] = False,
    turn: Annotated[bool, typer.Option("--turn", help="The models stand the other way.")] = False,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False, help="The table's.")] = None,
    version: Annotated[
        str | None, typer.Option(help="As shown before. Refuses if the table has changed since.")
    ] = None,
    format: Format = RowFormat.TABLE,
    papers: PapersOption = None,
    note: Note = None,
    reviewer: ReviewerOption = None,
    model: ModelOption = None,
    catalog: CatalogOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Show how a table is interpreted, or correct its rows and columns.

    The fields are dataset, subset, split, metric, protocol, task, kind, unit, model, role,
    citation and conditions, and for one cell value and spread. FIELD= clears one. Without --row
    and --column, a correction is of the whole table.
    """
    from kg.api.paper_files import PaperFiles
    from kg.api.scores import read_paper
    from kg.review.sheet_view import sheet_view
    from kg.review.sheets import read_sheet
    from kg.review.suggestions import Suggestions
    from kg.review.table_edits import TableRequest

    request = TableRequest(
        rows=row or (),
        columns=column or (),
        fields=assigned(fields or ()),
        include=include,
        reject=reject,
        accept=accept,
        turn=turn,
        kind=kind.value if kind else None,
    )
    with reviewing(store, base_iri, reviewer, note, model, catalog) as (graph, review):
        iri, files = graph.find_paper(paper), PaperFiles(graph, papers or ())
        if not request.is_empty:
            done(review.edit_table(iri, name, request, files, version))
            return
        stored = read_paper(graph, iri)
        sheet = read_sheet(stored, files.source(stored.record)[1], name)
        sheet.select(request.rows, request.columns)
        _show(sheet_view(sheet, Suggestions(graph.papers.corrections())), format)


def _show(view: "SheetView", format: RowFormat) -> None:
    from kg.review.sheets import LINE_FIELDS

    if format in (RowFormat.JSON, RowFormat.JSONL):
        indent = 1 if format == RowFormat.JSON else None
        print(json.dumps(asdict(view), default=json_number, ensure_ascii=False, indent=indent))
        return
    if not format.is_for_people:
        every = ({**vars(line), **line.fields} for line in (*view.columns, *view.rows))
        columns = ["axis", "number", "heading", *LINE_FIELDS, "results", "numbers", "confidence"]
        write_rows(every, columns, format)
        return
    state = "checked" if view.checked else "not checked"
    print(printable(f"{view.table}: {view.caption}"))
    print(f"{view.kind}, models in {view.models_in}s, {state}, version {view.version}")
    for lines in (view.columns, view.rows):
        said = [name for name in LINE_FIELDS if any(name in line.fields for line in lines)]
        print()
        write_rows(map(_row, lines), [lines[0].axis, "heading", *said, "results", "check"], format)


def _row(line: "LineView") -> dict[str, object]:
    perhaps = "".join(f"; or {offer.field}={offer.value}" for offer in line.offers[:1])
    is_open = line.doubtful or not line.results
    return {
        line.axis: line.number,
        "heading": line.heading,
        **line.fields,
        "results": f"{line.results} of {line.numbers}",
        "check": f"{line.confidence:.2f}{perhaps}" if is_open else None,
    }
