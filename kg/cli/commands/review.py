"""`kg review`: the queue of doubtful results, and corrections, for scripts and terminals."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kg.cli.console import report
from kg.cli.model_options import CatalogOption, ModelOption
from kg.cli.review_tables import table, tables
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
from kg.views.tables.rows import RowFormat, write_rows

if TYPE_CHECKING:
    from kg.api.graph import KnowledgeGraph

Scores = Annotated[list[str], typer.Argument(metavar="SCORE...", help="Ids or IRIs.")]
Score = Annotated[str, typer.Argument(help="Its id or IRI.")]
Assignments = Annotated[list[str], typer.Argument(metavar="FIELD=VALUE...")]
Text = Annotated[str | None, typer.Option()]

_BOARD_HELP = '"Task / Dataset / Metric", or its IRI.'
_PLACE = ("page", "table", "caption", "row", "column", "sentence", "imported_from")
_LOG = ("id", "time", "by", "action", "summary", "note", "paper")


class Better(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


class Thing(StrEnum):
    PAPER = "paper"
    TASK = "task"
    DATASET = "dataset"
    METRIC = "metric"
    MODEL = "model"


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Check and correct results. Alone, it lists the queue.")
    group.callback(invoke_without_command=True)(_queue_by_default)
    commands = (queue, show, accept, reject, correct, add, describe, boards, merge, direction)
    for command in (tables, table, *commands, task, link, merge_models, split_model, undo, log):
        group.command()(command)
    app.add_typer(group, name="review")


def _queue_by_default(
    context: typer.Context,
    format: Format = RowFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    if context.invoked_subcommand is None:
        queue(format=format, store=store, base_iri=base_iri)
    else:
        # So that these options may stand before the subcommand as well as after it.
        given = {"format": format, "store": store, "base_iri": base_iri}
        context.default_map = {context.invoked_subcommand: given}


def queue(
    paper: OnlyPaper = None,
    leaderboard: Annotated[str | None, typer.Option(help=_BOARD_HELP)] = None,
    unranked: Annotated[
        bool, typer.Option("--all", help="Also baselines, ablations and other unranked results.")
    ] = False,
    limit: Annotated[int, typer.Option(min=0, help="0 lists all.")] = 20,
    format: Format = RowFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """List unreviewed results, the doubtful ones that decide a ranking first."""
    from kg.review.known_boards import KnownBoards
    from kg.review.queue import QueuedResult, review_queue

    with open_graph(store, base_iri) as graph:
        found = review_queue(
            graph.index,
            paper=str(graph.find_paper(paper)) if paper else None,
            board=KnownBoards(graph).stored(leaderboard).iri if leaderboard else None,
            unranked=unranked,
            limit=limit or None,
        )
    hidden = ("task", "value", "score_iri", "paper_iri") if format.is_for_people else ()
    columns = [name for name in QueuedResult.__dataclass_fields__ if name not in hidden]
    write_rows(map(vars, found.results), columns, format)
    report(f"{len(found.results)} of {found.total} results that wait for review.")


def show(
    score: Score,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write its table as a PNG, the cell marked.")
    ] = None,
    papers: PapersOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Show a result, where it is printed, and why it was linked."""
    from kg.api.paper_files import PaperFiles
    from kg.api.pictures import evidence_picture
    from kg.api.scores import find_score
    from kg.review.edits import typed_fields
    from kg.views.files.output import binary_output
    from kg.views.tables.rows import cell_text

    with open_graph(store, base_iri) as graph:
        paper, found = find_score(graph, score)
        files = PaperFiles(graph, papers or ())
    result = found.result
    cell = {k: v for k, v in vars(result.evidence or result).items() if k in _PLACE}
    lines = {"paper": paper.title, **typed_fields(result), **cell}
    lines |= {"confidence": result.confidence, "reviewed": result.reviewed}
    lines |= {"reasons": result.reasons, "history": [c.summary for c in found.slot.history]}
    for name, value in lines.items():
        if text := " ".join(cell_text(value).split()):
            print(f"{name:<11}{text}")
    if picture:
        data = evidence_picture(files, paper.record, result.evidence)
        with binary_output(picture) as output:
            output.write(data)


def accept(
    scores: Scores,
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Mark results as right."""
    with reviewing(store, base_iri, reviewer, note) as (graph, review):
        for iri in _score_iris(graph, scores):
            done(review.accept(iri))


def reject(
    scores: Scores,
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Take results out of the graph."""
    with reviewing(store, base_iri, reviewer, note) as (graph, review):
        for iri in _score_iris(graph, scores):
            done(review.reject(iri))


def correct(
    score: Score,
    fields: Assignments,
    whole_table: Annotated[
        bool,
        typer.Option(
            "--whole-table", help="Also move its table's other results on that leaderboard."
        ),
    ] = False,
    note: Note = None,
    reviewer: ReviewerOption = None,
    model: ModelOption = None,
    catalog: CatalogOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Change a result's fields.

    They are task, dataset, metric, value, spread, unit, model, citation, role, split, kind,
    conditions and printed. FIELD= clears one.
    """
    with reviewing(store, base_iri, reviewer, note, model, catalog) as (_, review):
        done(review.correct(score, assigned(fields), whole_table=whole_table))


def add(
    paper: Paper,
    fields: Assignments,
    table: Text = None,
    row: Text = None,
    column: Text = None,
    printed: Annotated[str | None, typer.Option(help="The number as the paper prints it.")] = None,
    cell: Annotated[str | None, typer.Option(help="As listed where several cells fit.")] = None,
    page: Annotated[
        int | None, typer.Option(min=1, help="With --printed: a number that no table as read has.")
    ] = None,
    papers: PapersOption = None,
    note: Note = None,
    reviewer: ReviewerOption = None,
    model: ModelOption = None,
    catalog: CatalogOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Add a missed result from its cell. It needs task=, dataset= and metric=."""
    from kg.api.paper_files import PaperFiles
    from kg.api.scores import read_paper
    from kg.review.cells import find_number, typed_cell

    with reviewing(store, base_iri, reviewer, note, model, catalog) as (graph, review):
        stored = read_paper(graph, graph.find_paper(paper))
        files = PaperFiles(graph, papers or ())
        if page:
            files.check_page(stored.record, page)
            result = typed_cell(printed or "", page, table)
        else:
            document = files.source(stored.record)[1]
            place = {"table": table, "row": row, "column": column, "printed": printed}
            result = find_number(document, key=cell, **place).result
        done(review.add(stored.iri, result, assigned(fields)))


def describe(
    paper: Paper,
    fields: Assignments,
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Change a paper's title, date, authors (separated by ;), code_urls, doi or arxiv_id."""
    with reviewing(store, base_iri, reviewer, note) as (graph, review):
        done(review.describe(graph.find_paper(paper), assigned(fields)))


def boards(
    format: Format = RowFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """List the leaderboards that are newly discovered, or have no direction."""
    from kg.review.known_boards import label
    from kg.review.queue import undecided_boards

    with open_graph(store, base_iri) as graph:
        found = undecided_boards(graph.index)
    rows = (
        {"leaderboard": label(board.name), "new": board.is_new, **vars(board)} for board in found
    )
    columns = ["leaderboard", "papers", "new", "direction"]
    write_rows(rows, columns if format.is_for_people else [*columns, "iri"], format)


def merge(
    leaderboard: Annotated[str, typer.Argument(help=_BOARD_HELP)],
    into: Annotated[
        list[str],
        typer.Argument(help='"Task / Dataset / Metric", or what differs, such as dataset=NAME.'),
    ],
    new: Annotated[bool, typer.Option("--new", help="Allow a name that is not known.")] = False,
    note: Note = None,
    reviewer: ReviewerOption = None,
    model: ModelOption = None,
    catalog: CatalogOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Move a leaderboard's results, now and in future, to another."""
    names = ("task", "dataset", "metric")
    parts = into[0].split(" / ") if len(into) == 1 else []
    is_label = len(parts) == len(names) and not into[0].startswith(tuple(f"{n}=" for n in names))
    fields = dict(zip(names, parts, strict=True)) if is_label else assigned(into)
    with reviewing(store, base_iri, reviewer, note, model, catalog) as (_, review):
        done(review.merge(leaderboard, fields, create=new))


def task(
    dataset: Annotated[str, typer.Argument(help="With all its subsets, splits and metrics.")],
    name: Annotated[str, typer.Argument(metavar="TASK")],
    instead_of: Annotated[str, typer.Option(metavar="TASK", help="The old one.")] = "Unspecified",
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Give a dataset's results a task, now and in future."""
    with reviewing(store, base_iri, reviewer, note) as (_, review):
        done(review.set_task(dataset, name, instead_of))


def link(
    kind: Annotated[Thing, typer.Argument(case_sensitive=False)],
    name: Annotated[str, typer.Argument(help="As the store has it.")],
    iri: Annotated[str, typer.Argument(help="The same thing in another graph.")],
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Link a paper, task, dataset, metric or model to an outside IRI."""
    with reviewing(store, base_iri, reviewer, note) as (_, review):
        done(review.link(kind.value, name, iri))


def merge_models(
    model: Annotated[str, typer.Argument(help="In any spelling.")],
    into: Annotated[str, typer.Argument(help="The name that its results take.")],
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Say that two names are one model, in all papers, now and in future."""
    with reviewing(store, base_iri, reviewer, note) as (_, review):
        done(review.merge_models(model, into))


def split_model(
    model: Annotated[str, typer.Argument(help="In any spelling.")],
    paper: Paper,
    name: Annotated[str, typer.Argument(help="What this paper's model is called from now on.")],
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Say that a paper means another model by a name than the other papers do."""
    with reviewing(store, base_iri, reviewer, note) as (graph, review):
        done(review.split_model(model, graph.find_paper(paper), name))


def direction(
    better: Annotated[Better, typer.Argument(case_sensitive=False)],
    leaderboard: Annotated[str | None, typer.Option(help=_BOARD_HELP)] = None,
    metric: Annotated[str | None, typer.Option(help="On every leaderboard that has it.")] = None,
    note: Note = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Say which way a metric is better."""
    with reviewing(store, base_iri, reviewer, note) as (_, review):
        done(review.set_direction(better.value, board=leaderboard, metric=metric))


def undo(
    correction: Annotated[str | None, typer.Argument(help="By default, your latest.")] = None,
    reviewer: ReviewerOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Take a correction back."""
    with reviewing(store, base_iri, reviewer) as (_, review):
        report(f"undone: {review.undo(correction).summary}")


def log(
    paper: OnlyPaper = None,
    format: Format = RowFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """List the corrections, with who made them and when."""
    with open_graph(store, base_iri) as graph:
        papers = [graph.find_paper(paper)] if paper else None
        found = graph.papers.corrections(papers)
    rows: list[Mapping[str, Any]] = [{**vars(c), "time": c.time.isoformat()} for c in found]
    write_rows(rows, _LOG[:-1] if format.is_for_people else _LOG, format)


def _score_iris(graph: "KnowledgeGraph", names: Sequence[str]) -> list[str]:
    """All are found before any is changed. The second result of a cell comes before the first,
    whose IRI it would take over."""
    from kg.api.scores import find_score

    iris = {find_score(graph, name)[1].iri for name in names}
    return sorted(iris, key=lambda iri: (len(iri), iri), reverse=True)
