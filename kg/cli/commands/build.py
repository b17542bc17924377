"""`kg build`: papers into a store."""

from typing import Annotated

import typer

from kg.batch.limits import Limits
from kg.cli import batch_options as batch
from kg.cli import model_options as models
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings


def register(app: typer.Typer) -> None:
    app.command()(build)


def build(
    paths: batch.InputsArgument,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also store the papers that have not changed.")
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
    refresh: batch.RefreshOption = False,
    report: batch.ReportOption = None,
) -> None:
    """Extract the results of papers and load them into a store. Running it again resumes."""
    from kg.batch.memory import collect_seldom, keep_heap_small
    from kg.batch.runs import Batch
    from kg.cli.batch_progress import run_view

    collect_seldom()
    keep_heap_small()
    inputs = batch.inputs_beside(paths, report)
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
        open_graph(store, base_iri, create=True) as graph,
        run_view(report) as view,
    ):
        workers.build(inputs, graph, view.progress, force=force, each=view.show)
