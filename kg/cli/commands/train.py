"""`kg train`: a model from labelled corpora."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kg.cli.console import report, tracking
from kg.cli.model_options import CatalogOption, DeviceOption, LabelsOption
from kg.cli.protocol_options import (
    PANEL,
    LeastPapersOption,
    ProtocolOption,
    RecipeOption,
    SeedOption,
    refuse,
)
from kg.extract.models.folder import DEFAULT_MODEL
from kg.extract.recipes.options import PUBLISHED_TUNING, Context, Recipe, Tuning
from kg.extract.recipes.protocols import Protocol, Trial
from kg.extract.training.options import DEFAULT_ENCODER, TrainingOptions
from kg.extract.training.sources import Sources
from kg.extract.training.steps import Tracker
from kg.ontology.support.errors import UsageError

if TYPE_CHECKING:
    from kg.extract.recipes.training import Trainer

_DEFAULTS = TrainingOptions()


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Models")(train)


def _of_recipe(help: str, least: int | None = None) -> Any:
    return typer.Option(min=least, rich_help_panel=PANEL, help=help)


def train(
    corpora: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Folders of papers with their labels."),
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
    labels: LabelsOption = None,
    catalog: CatalogOption = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|DIR",
            envvar="KG_ENCODER",
            help=f"The base encoder, on the Hugging Face hub or in a folder: {DEFAULT_ENCODER}. "
            f"For a recipe, {Tuning.encoder}.",
        ),
    ] = None,
    layers: Annotated[
        int | None,
        typer.Option(
            min=1,
            help=f"How many of the encoder's layers to keep: {_DEFAULTS.layers}. Recipes: all.",
        ),
    ] = None,
    pairs: Annotated[
        int | None,
        typer.Option(
            min=1,
            help=f"The most NLI pairs to fine-tune on: {_DEFAULTS.pairs:,}. Recipes: all.",
        ),
    ] = None,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    recipe: RecipeOption = None,
    protocol: ProtocolOption = None,
    least_papers: LeastPapersOption = None,
    epochs: Annotated[int | None, _of_recipe("tdms-ie: 3. orkg-tdm: 14.", 1)] = None,
    learning_rate: Annotated[float | None, _of_recipe("tdms-ie: 5e-5. orkg-tdm: 1e-5.")] = None,
    batch_size: Annotated[int | None, _of_recipe(f"{Tuning.batch_size} pairs a step.", 1)] = None,
    negatives: Annotated[
        int | None, _of_recipe("False leaderboards a paper. tdms-ie: all. orkg-tdm: 10.", 1)
    ] = None,
    max_tokens: Annotated[
        int | None, _of_recipe(f"Cut DocTAET and its hypothesis to {Tuning.max_tokens}.", 32)
    ] = None,
    full_length: Annotated[
        bool,
        typer.Option("--full-length", rich_help_panel=PANEL, help="Cut nothing. Needs XLNet."),
    ] = False,
    context: Annotated[
        Context | None, _of_recipe("What DocTAET holds besides title and abstract: all.")
    ] = None,
    echoes: Annotated[
        bool,
        typer.Option(
            "--echoes",
            rich_help_panel=PANEL,
            help="Mark the tokens that premise and hypothesis share. Neither paper does, but "
            "a tiny encoder needs it to learn anything in a short run.",
        ),
    ] = False,
) -> None:
    """Train a model on the train splits, and tune it on dev. Run it again to resume."""
    chosen = {
        "epochs": epochs,
        "learning_rate": learning_rate,
        "batch_size": batch_size,
        "negatives": negatives,
        "max_tokens": max_tokens,
        "context": context and context.value,
        "echoes": echoes,
    }
    tuning = None
    if recipe:
        refuse(
            "is for the default pipeline, not for a recipe",
            from_=start,
            catalog=catalog,
            labels=labels,
        )
        protocol = protocol or Protocol.PUBLISHED
    if recipe in PUBLISHED_TUNING:
        tuning = _tuning(recipe, full_length, encoder, layers=layers, pairs=pairs, **chosen)
    else:
        refuse("needs --recipe tdms-ie or orkg-tdm", full_length=full_length, **chosen)
        if recipe:
            refuse(f"does not go with {recipe}, which has no encoder", layers=layers, pairs=pairs)
    if start:
        refuse("does not go with --from, whose model has its layers already", layers=layers)
    if not protocol:
        refuse("needs --protocol or --recipe", least_papers=least_papers)
    options = TrainingOptions(
        start=DEFAULT_MODEL if start == "default" else Path(start) if start else None,
        catalog=catalog,
        encoder=encoder,
        layers=layers or _DEFAULTS.layers,
        pairs=pairs or _DEFAULTS.pairs,
        seed=seed,
        device=device,
    )
    if start and protocol is Protocol.TWO_FOLD:
        _warn("these splits are new, so the starting model may have learned from their test papers")
    sources = Sources.read(corpora, _warn, labels or ())
    with tracking() as track:
        if protocol:
            from kg.extract.recipes.training import train_trials

            trainer = _trainer(recipe, tuning, options, track)
            papers = train_trials(trainer, sources, protocol, least_papers, seed, output)
        else:
            papers = _train_default(sources, output, options, track)
    use = "Measure it with kg eval" if protocol else "Use it with"
    report(f"Trained on {papers:,} papers. {use} --model {output}")


def _tuning(recipe: Recipe, full_length: bool, encoder: str | None, **chosen: Any) -> Tuning:
    """The paper's settings, but for those that were chosen."""
    if encoder:
        chosen["encoder"] = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    given = {name: value for name, value in chosen.items() if value is not None}
    tuning = replace(PUBLISHED_TUNING[recipe], **given)
    if not 0 < tuning.learning_rate < 1:
        raise UsageError(f"--learning-rate is between 0 and 1, not {tuning.learning_rate}")
    if full_length:
        refuse("does not go with --full-length", max_tokens=chosen["max_tokens"])
        return replace(tuning, max_tokens=None)
    return tuning


def _trainer(
    recipe: Recipe | None, tuning: Tuning | None, options: TrainingOptions, track: Tracker
) -> "Trainer":
    from kg.extract.recipes.training import RecipeTrainer

    def default(sources: Sources, trial: Trial, output: Path) -> int:
        return _train_default(sources, output, options, track)

    if recipe:
        return RecipeTrainer(recipe, tuning, options.seed, options.device, _warn, track)
    return default


def _train_default(sources: Sources, output: Path, options: TrainingOptions, track: Tracker) -> int:
    from kg.extract.training.run import train as run_training

    return run_training(sources, output, options, _warn, track).training_papers


def _warn(message: str) -> None:
    report(f"warning: {message}")
