"""`kg extract`: papers to results."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from kg.batch.limits import Limits
from kg.cli import batch_options as batch
from kg.cli import model_options as models
from kg.cli.store_options import BaseIriOption, OutputOption
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.ontology.records import PaperRecord
from kg.ontology.support.errors import UsageError

TABLE = "table"
JSON_LINES = "jsonl"


def register(app: typer.Typer) -> None:
    app.command()(extract)


def extract(
    paths: batch.InputsArgument,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help="table, jsonl, csv, turtle, or any other format of `kg export`. "
            "By default the suffix of -o decides, or else table.",
        ),
    ] = None,
    output: OutputOption = None,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Say why each score was read so, and what came second."),
    ] = False,
    baselines: Annotated[
        bool,
        typer.Option("--baselines", help="Show baselines in the table. Other formats always do."),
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
    base_iri: BaseIriOption = None,
    jobs: batch.JobsOption = None,
    scheduler: batch.SchedulerOption = None,
    time_limit: batch.TimeLimitOption = Limits.seconds,
    memory_limit: batch.MemoryLimitOption = Limits.megabytes,
    cache: batch.CacheOption = None,
    no_cache: batch.NoCacheOption = False,
    refresh: batch.RefreshOption = False,
    report: batch.ReportOption = None,
) -> None:
    """Find the results that papers report."""
    from kg.batch.memory import collect_seldom
    from kg.batch.outcomes import Outcome
    from kg.batch.runs import Batch
    from kg.cli.batch_progress import run_view

    format = _format(format, output)
    if explain and format not in (TABLE, JSON_LINES):
        raise UsageError(f"--explain goes with the formats table and jsonl, not with {format}")
    collect_seldom()
    inputs = batch.inputs_beside(paths, output, report)
    with (
        Batch(
            Settings(model, catalog, encoder, min_confidence, device, ocr, llm, llm_model),
            jobs=jobs,
            limits=Limits(time_limit, memory_limit),
            cache=not no_cache and (cache or True),
            refresh=refresh,
            scheduler=scheduler,
            grobid_url=grobid,
        ) as workers,
        run_view(report, shares_screen=output is None and sys.stdout.isatty()) as view,
    ):

        def records() -> Iterator[PaperRecord]:
            for record in workers.extract(inputs, view.progress):
                view.show(Outcome.of(record))
                with view.paused():
                    yield record

        if format == TABLE:
            from kg.views.tables.results import write_results

            write_results(records(), output, explain=explain, baselines=baselines)
        else:
            from kg.api.exports import write_records

            write_records(records(), output, format, base_iri=base_iri)


def _format(name: str | None, output: Path | None) -> str:
    if name is None and (output is None or output.suffix.lower() in ("", ".txt")):
        return TABLE
    if name is not None and name.lower() == TABLE:
        return TABLE
    from kg.api.exports import format_named, format_of

    return format_named(name) if name else format_of(output)
