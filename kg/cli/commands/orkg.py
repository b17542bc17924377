"""`kg orkg sync` and `kg orkg pull`: results to ORKG's benchmark pages, and back."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.console import printable, progress_bar, report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.loaders.orkg.vocabulary import MACHINE_LEARNING, SANDBOX
from kg.ontology.support.errors import UsageError
from kg.ontology.support.plural import counted

if TYPE_CHECKING:
    from kg.loaders.orkg.client import Client
    from kg.loaders.orkg.plan import Plan
    from kg.loaders.orkg.projection import Scope

DEFAULT_RATE = 5.0


class Extra(StrEnum):
    ablation = "ablation"
    baseline = "baseline"
    dev = "dev"


class PlanFormat(StrEnum):
    text = "text"
    json = "json"


def _filter(name: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        f"--{name}", metavar="NAME", help=f"Only this {name}. May be repeated."
    )
    return option


HostOption = Annotated[
    str, typer.Option(envvar="ORKG_HOST", metavar="URL", help="The real one is https://orkg.org.")
]
RateOption = Annotated[float, typer.Option(metavar="N", help="Requests a second, at most.")]
TaskOption = Annotated[list[str] | None, _filter("task")]
DatasetOption = Annotated[list[str] | None, _filter("dataset")]
MetricOption = Annotated[list[str] | None, _filter("metric")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Exchange results with ORKG's benchmark pages.", no_args_is_help=True)
    group.command()(sync)
    group.command()(pull)
    app.add_typer(group, name="orkg")


def sync(
    saved: Annotated[
        Path | None,
        typer.Argument(metavar="[PLAN]", help="A saved plan, to use in place of the store."),
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Carry the plan out.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the plan, as JSON.")
    ] = None,
    format: Annotated[
        PlanFormat, typer.Option("--format", "-f", help="How the plan is printed.")
    ] = PlanFormat.text,
    paper: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this title, arXiv id or DOI. May be repeated."),
    ] = None,
    task: TaskOption = None,
    dataset: DatasetOption = None,
    metric: MetricOption = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only reviewed results.")] = False,
    min_confidence: Annotated[
        float | None,
        typer.Option(metavar="X", help="For results that are not reviewed. 0.8 by default."),
    ] = None,
    include: Annotated[
        list[Extra] | None,
        typer.Option(help="Also these, which a default ranking lacks. May be repeated."),
    ] = None,
    unchecked: Annotated[
        bool, typer.Option("--unchecked", help="Also send what the check would hold back.")
    ] = False,
    mapping: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV with the columns kind, name and id."),
    ] = None,
    research_field: Annotated[
        str | None,
        typer.Option(metavar="ID|NAME", help="For new papers. Machine Learning by default."),
    ] = None,
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Also withdraw the papers that only other stores have sent."),
    ] = False,
    host: HostOption = SANDBOX,
    token_url: Annotated[
        str | None,
        typer.Option(
            envvar="ORKG_TOKEN_URL", metavar="URL", help="Where to log in, if not at ORKG."
        ),
    ] = None,
    rate: RateOption = DEFAULT_RATE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Print what would make ORKG show the store's results. With --apply, do it.

    The login comes from ORKG_USERNAME and ORKG_PASSWORD.
    """
    from kg.loaders.orkg.local import records_to_sync
    from kg.loaders.orkg.mapping import read_mapping
    from kg.loaders.orkg.plan import read_plan
    from kg.loaders.orkg.planner import Request, make_plan
    from kg.loaders.orkg.projection import DEFAULT_MIN_CONFIDENCE, Selection
    from kg.queries.listed import Listed
    from kg.review.publishing import doubted_cells

    choices = (paper, task, dataset, metric, reviewed, include, mapping, research_field, prune)
    if saved and (any(choices) or unchecked or min_confidence is not None):
        raise UsageError("a saved plan holds its own choice of results; give no other")
    if reviewed and min_confidence is not None:
        raise UsageError("give either --reviewed or --min-confidence")
    selection = Selection(
        scope=_scope(task, dataset, metric),
        min_confidence=DEFAULT_MIN_CONFIDENCE if min_confidence is None else min_confidence,
        reviewed_only=reviewed,
        extras=tuple(extra.value for extra in include or ()),
        holds_back=not unchecked,
    )
    with _client(host, token_url, rate, must_log_in=apply) as client:
        if saved:
            plan = read_plan(saved)
        else:
            with open_graph(store, base_iri) as graph, graph.moment():
                records, as_read = records_to_sync(map(graph.papers.parts, graph.papers.all()))
                records = list(map(graph.read(Listed), records))
                selection = replace(selection, doubts=doubted_cells(graph))
                location = graph.store.location
            request = Request(
                store=location if "://" in location else str(Path(location).resolve()),
                selection=selection,
                papers=paper or (),
                research_field=research_field or MACHINE_LEARNING,
                mapping=read_mapping(mapping) if mapping else (),
                as_read=as_read,
                prune=prune,
            )
            with _progress("Comparing") as progress:
                plan = make_plan(client, records, request, progress)
        _show(plan, format, output)
        complete = _apply(client, plan) if apply else _advise(plan)
    if not complete:
        raise typer.Exit(1)


def pull(
    task: TaskOption = None,
    dataset: DatasetOption = None,
    metric: MetricOption = None,
    research_field: Annotated[
        str | None, typer.Option(metavar="ID|NAME", help="Only the tasks of this field.")
    ] = None,
    host: HostOption = SANDBOX,
    rate: RateOption = DEFAULT_RATE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Bring ORKG's leaderboards into the store, as imported results. Needs no login."""
    from kg.loaders.orkg import pull as orkg
    from kg.loaders.orkg.client import Client
    from kg.loaders.orkg.local import store_update
    from kg.loaders.orkg.transport import Pace

    # The store is opened first, so that a wrong one shows before a long read and not after.
    with Client(host, Pace(rate)) as client, open_graph(store, base_iri, create=True) as graph:
        with _progress("Reading") as progress:
            pulled = orkg.pull(client, _scope(task, dataset, metric), research_field, progress)
        for warning in pulled.warnings:
            report(f"warning: {warning}")
        with graph.store.hold(write=True):
            stored = {str(paper): graph.papers.parts(paper) for paper in graph.papers.all()}
            update = store_update(pulled, stored)
            for paper in update.remove:
                graph.remove(paper, source=pulled.source)
            graph.add_all(update.add)
    papers, results = counted(len(pulled.records), "paper"), counted(update.results, "result")
    report(f"Read {papers} from {client.host} and imported {results}.")
    if update.already_extracted:
        repeated = counted(update.already_extracted, "result")
        report(f"Passed over {repeated} that the store has as extracted.")
    if update.remove:
        report(f"Dropped the earlier pull of {counted(len(update.remove), 'paper')}.")
    if pulled.unread:
        raise typer.Exit(1)


def _scope(*names: list[str] | None) -> "Scope":
    from kg.loaders.orkg.projection import Scope

    tasks, datasets, metrics = (tuple(listed or ()) for listed in names)
    return Scope(tasks=tasks, datasets=datasets, metrics=metrics)


def _client(host: str, token_url: str | None, rate: float, *, must_log_in: bool) -> "Client":
    from kg.loaders.orkg.client import Client
    from kg.loaders.orkg.login import read_credentials
    from kg.loaders.orkg.transport import Pace, checked_url

    credentials = read_credentials(os.environ, checked_url(host, "the host"), token_url)
    if must_log_in and credentials is None:
        raise UsageError("--apply needs a login; set ORKG_USERNAME and ORKG_PASSWORD")
    return Client(host, Pace(rate), credentials)


@contextmanager
def _progress(description: str) -> Iterator[Callable[[int, int], None]]:
    with progress_bar() as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show(plan: "Plan", format: PlanFormat, output: Path | None) -> None:
    from kg.loaders.orkg.plan_text import mapping_template, plan_lines
    from kg.views.files.output import text_output

    if output:
        with text_output(output) as file:
            file.write(plan.to_json())
    if format == PlanFormat.json:
        print(plan.to_json(), end="", flush=True)
    else:
        print("\n".join(map(printable, plan_lines(plan))), flush=True)
    if plan.undecided:
        report("Several resources fit these names. Fill in the ids, and give it to --mapping:")
        report(mapping_template(plan))


def _advise(plan: "Plan") -> bool:
    if plan.account is None:
        report("warning: made without a login, so it cannot correct or remove what you sent before")
    if plan.has_work:
        report("Nothing was written. Add --apply to carry this out.")
    return not any(paper.error for paper in plan.papers)


def _apply(client: "Client", plan: "Plan") -> bool:
    """Whether all went through."""
    from kg.loaders.orkg.apply import apply_plan
    from kg.loaders.orkg.papers import display_name

    written, failed = 0, sum(bool(paper.error) for paper in plan.papers)
    total = sum(paper.has_work for paper in plan.papers)
    with _progress("Writing") as progress:
        for done, outcome in enumerate(apply_plan(client, plan), start=1):
            if outcome.error:
                report(f"error: {display_name(outcome.paper.wanted.paper)}: {outcome.error}")
            written, failed = written + (not outcome.error), failed + bool(outcome.error)
            progress(done, total)
    if written or failed:
        failures = f"; {failed} failed" if failed else ""
        report(f"Brought {counted(written, 'paper')} up to date{failures}.")
    return not failed and not plan.undecided
