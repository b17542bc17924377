"""`kg update`: build what is new in the followed sources, and say what changed."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from kg.batch.limits import Limits
from kg.cli import batch_options as batch
from kg.cli import model_options as models
from kg.cli.console import printable
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.ontology.support.errors import UsageError

if TYPE_CHECKING:
    from kg.batch.follow.news import News

MAX_SHOWN_OF_A_KIND = 20


class NewsFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def register(app: typer.Typer) -> None:
    app.command()(update)


def update(
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
    format: Annotated[NewsFormat, typer.Option("--format", "-f")] = NewsFormat.TEXT,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print only news and failures, as for cron.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list the papers that are due.")
    ] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Try every paper that has failed again now.")
    ] = False,
    model: models.ModelOption = None,
    catalog: models.CatalogOption = None,
    min_confidence: models.MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
    encoder: models.EncoderOption = None,
    device: models.DeviceOption = "auto",
    llm: models.LlmOption = None,
    llm_model: models.LlmModelOption = None,
    grobid: batch.GrobidOption = None,
    ocr: batch.OcrOption = False,
    jobs: batch.JobsOption = None,
    scheduler: batch.SchedulerOption = None,
    time_limit: batch.TimeLimitOption = Limits.seconds,
    memory_limit: batch.MemoryLimitOption = Limits.megabytes,
    cache: batch.CacheOption = None,
    no_cache: batch.NoCacheOption = False,
    report: batch.ReportOption = None,
) -> None:
    """Build what is new in the followed sources, and say what changed. Running it again resumes."""
    from kg.batch.follow.journal import open_journal
    from kg.batch.follow.updates import announce, build_due, find_due, only_update
    from kg.batch.memory import collect_seldom, keep_heap_small
    from kg.batch.runs import Batch
    from kg.cli.batch_progress import run_view

    collect_seldom()
    keep_heap_small()
    with open_graph(store, base_iri) as graph, open_journal(graph) as journal:
        if not journal.follows():
            raise UsageError(f"{graph.store.location} follows nothing; see `kg follow add`")
        with (
            only_update(graph),
            run_view(report, shares_screen=True, quiet=quiet or dry_run) as view,
        ):
            due = find_due(journal, view.show, retry=retry)
            if dry_run:
                with view.paused():
                    _print([item.source for inputs in due.values() for item in inputs])
                return
            if due:
                with Batch(
                    Settings(model, catalog, encoder, min_confidence, device, ocr, llm, llm_model),
                    jobs=jobs,
                    limits=Limits(time_limit, memory_limit),
                    cache=not no_cache and (cache or True),
                    scheduler=scheduler,
                    grobid_url=grobid,
                ) as workers:
                    build_due(due, journal, graph, workers, view.progress, view.show)
            news = announce(journal, graph)
            with view.paused():
                _print(_text(news) if format == NewsFormat.TEXT else [n.to_json() for n in news])


def _text(news: Sequence["News"]) -> list[str]:
    lines = []
    for _, grouped in groupby(news, key=lambda item: item.kind):
        items = list(grouped)
        shown = items if items[0].kind == "first" else items[:MAX_SHOWN_OF_A_KIND]
        for item in shown:
            lines += [item.headline, *(f"    {line}" for line in item.details)]
        if more := len(items) - len(shown):
            lines.append(f"And {more:,} more of these, which `kg serve` shows under News.")
    return lines


def _print(lines: Sequence[str]) -> None:
    for line in lines:
        print(printable(line))
