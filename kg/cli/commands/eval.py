"""`kg eval`: a model's precision, recall and F1 on a labelled corpus."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.model_options import (
    CatalogOption,
    DeviceOption,
    EncoderOption,
    LabelsOption,
    MinConfidenceOption,
    ModelOption,
)
from kg.cli.protocol_options import (
    PANEL,
    LeastPapersOption,
    ProtocolOption,
    RecipeOption,
    SeedOption,
    refuse,
)
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.views.files.output import text_output
from kg.views.tables.rows import RowFormat


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


def register(app: typer.Typer) -> None:
    app.command("eval", rich_help_panel="Models")(evaluate_command)


def evaluate_command(
    corpus: Annotated[Path, typer.Argument(help="A folder of papers with their labels.")],
    split: Annotated[Split, typer.Option(case_sensitive=False)] = Split.TEST,
    labels: LabelsOption = None,
    model: ModelOption = None,
    catalog: CatalogOption = None,
    unseen: Annotated[
        bool,
        typer.Option(
            "--unseen",
            help="Give the model, as a catalogue, the split's leaderboards that it lacks.",
        ),
    ] = False,
    min_confidence: MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
    encoder: EncoderOption = None,
    device: DeviceOption = "auto",
    format: Annotated[
        RowFormat, typer.Option("--format", "-f", case_sensitive=False)
    ] = RowFormat.TABLE,
    records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the records, as JSON lines.")
    ] = None,
    from_records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these records, and run no model.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only a seeded sample of the papers.")
    ] = None,
    seed: SeedOption = 0,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Measure the model without each signal in turn.")
    ] = False,
    recipe: RecipeOption = None,
    protocol: ProtocolOption = None,
    least_papers: LeastPapersOption = None,
    negatives: Annotated[
        int | None,
        typer.Option(
            min=1,
            rich_help_panel=PANEL,
            help="Offer a paper only its right leaderboards and so many others. Far easier.",
        ),
    ] = None,
    rankings: Annotated[
        bool,
        typer.Option(
            "--rankings",
            rich_help_panel=PANEL,
            help="Give the precision at 1, 3, 5 and 10 of the papers ranked for ten leaderboards.",
        ),
    ] = False,
) -> None:
    """Measure a model against the labels of a corpus. Figures are micro averages in percent.

    A model that was trained under a protocol is measured under it."""
    from kg.cli.measurement import Measurement, choose_trials
    from kg.extract.evaluation.complete_labels import read_complete_labels
    from kg.extract.evaluation.corpus import read_corpus

    if unseen:
        refuse("does not go with --unseen, which makes its own catalogue", catalog=catalog)
    if from_records:
        of_model = {"model": model, "catalog": catalog, "unseen": unseen, "recipe": recipe}
        refuse("does not go with --from-records", ablation=ablation, **of_model)
    if ablation:
        of_others = {"recipe": recipe, "protocol": protocol, "negatives": negatives}
        refuse("does not go with --ablation", rankings=rankings, records=records, **of_others)
    papers = read_corpus(corpus, complete=read_complete_labels(labels or ()))
    settings = Settings(model, catalog, encoder, min_confidence, device)
    trials = choose_trials(papers, model, recipe, protocol, least_papers, seed)
    if trials and not ablation:
        refuse("does not go with a protocol", catalog=catalog, unseen=unseen)
    elif not trials:
        refuse("needs a protocol", negatives=negatives, least_papers=least_papers)

    measurement = Measurement(
        corpus, papers, split, sample, seed, settings, from_records, rankings, format
    )
    if ablation:
        failed = measurement.ablate(unseen)
    else:
        made = measurement.under(trials, recipe, negatives) if trials else measurement.plain(unseen)
        failed = any(record.error for record in made)
        if records:
            with text_output(records) as stream:
                stream.writelines(record.to_json() + "\n" for record in made)
    if failed:
        raise typer.Exit(1)
