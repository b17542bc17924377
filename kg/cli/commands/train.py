"""`kg train`: a model from labelled corpora."""

from pathlib import Path
from typing import Annotated

import typer

from kg.cli.console import report, tracking
from kg.cli.model_options import CatalogOption, DeviceOption
from kg.extract.training.options import DEFAULT_ENCODER, TrainingOptions
from kg.ontology.errors import UsageError

_DEFAULTS = TrainingOptions()


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Models")(train)


def train(
    corpora: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Folders with papers.tsv and labels.tsv."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")],
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="DIR|default",
            help="Adapt this model, which takes far fewer papers than starting from scratch.",
        ),
    ] = None,
    catalog: CatalogOption = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|DIR",
            envvar="KG_ENCODER",
            help=f"The base encoder, on the Hugging Face hub or in a folder: {DEFAULT_ENCODER}.",
        ),
    ] = None,
    layers: Annotated[
        int | None,
        typer.Option(min=1, help=f"How many of the encoder's layers to keep: {_DEFAULTS.layers}."),
    ] = None,
    pairs: Annotated[
        int, typer.Option(min=1, help="The most NLI pairs to fine-tune on.")
    ] = _DEFAULTS.lessons,
    seed: Annotated[int, typer.Option(min=0, help="For sampling and shuffling.")] = 0,
    device: DeviceOption = "auto",
) -> None:
    """Train a model on the train splits, and tune it on dev. Run it again to resume."""
    from kg.extract.models.folder import DEFAULT_MODEL

    if start and layers:
        raise UsageError("--layers does not go with --from, whose model has its layers already")
    options = TrainingOptions(
        start=DEFAULT_MODEL if start == "default" else Path(start) if start else None,
        catalog=catalog,
        encoder=encoder,
        layers=layers or _DEFAULTS.layers,
        lessons=pairs,
        seed=seed,
        device=device,
    )
    from kg.extract.training.run import train as run_training

    with tracking() as track:
        manifest = run_training(corpora, output, options, lambda x: report(f"warning: {x}"), track)
    report(f"Trained on {manifest.training_papers:,} papers. Use it with --model {output}")
