"""`kg eval`: a model's precision, recall and F1 on a labelled corpus."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.console import report, tracking
from kg.cli.model_options import (
    CatalogOption,
    DeviceOption,
    EncoderOption,
    MinConfidenceOption,
    ModelOption,
)
from kg.extract.evaluation.corpus import LabelledPaper, read_corpus
from kg.extract.evaluation.scoring import Measure
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.ontology.errors import KgError, UsageError
from kg.ontology.records import LeaderboardName
from kg.output import text_output
from kg.rows import RowFormat, write_rows

if TYPE_CHECKING:
    from kg.extract.pipeline import Extractor

_COLUMNS = ("measure", "precision", "recall", "f1", "macro_f1", "right", "predicted", "labelled")


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


def register(app: typer.Typer) -> None:
    app.command("eval", rich_help_panel="Models")(evaluate_command)


def evaluate_command(
    corpus: Annotated[Path, typer.Argument(help="A folder with papers.tsv and labels.tsv.")],
    split: Annotated[Split, typer.Option(case_sensitive=False)] = Split.TEST,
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
    format: Annotated[RowFormat, typer.Option(case_sensitive=False)] = RowFormat.TABLE,
    records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the records, as JSON lines.")
    ] = None,
) -> None:
    """Measure a model against the labels of a corpus. Figures are micro averages in percent."""
    if unseen and catalog:
        raise UsageError("--unseen makes its own catalogue, so it does not go with --catalog")
    papers = [paper for paper in read_corpus(corpus) if paper.split == split]
    if not papers:
        raise KgError(f"{corpus / 'papers.tsv'}: no paper is in the {split} split")
    settings = Settings(model, catalog, encoder, min_confidence, device)
    settings.run()
    from kg.extract.evaluation.report import evaluate
    from kg.extract.pipeline import Extractor

    extractor = _with_unseen(settings, papers) if unseen else Extractor(settings)
    with tracking() as track:
        outcome = evaluate(track(papers, "Extracting"), extractor, report)
    title = f"{corpus.resolve().name}, {split}: {len(papers):,} papers"
    write_measures(outcome.measures(extractor.entries), format, title)
    silent, unlabelled = outcome.silent
    if unlabelled:
        report(f"{silent} of the {unlabelled} papers without labels yield no known result.")
    if records:
        with text_output(records) as stream:
            stream.writelines(record.to_json() + "\n" for record in outcome.records)
    if any(record.error for record in outcome.records):
        raise typer.Exit(1)


def write_measures(measures: Sequence[Measure], format: RowFormat, title: str) -> None:
    rows = []
    for measure in measures:
        micro = measure.micro
        shares = (micro.precision, micro.recall, micro.f1, measure.macro_f1)
        values = (measure.name, *(round(100 * share, 1) for share in shares), *micro)
        rows.append(dict(zip(_COLUMNS, values, strict=True)))
    write_rows(rows, _COLUMNS, format, title=title)


def _with_unseen(settings: Settings, papers: Sequence[LabelledPaper]) -> "Extractor":
    """Through a file, so that the names take the way that a user's do."""
    from kg.extract.models.folder import read_model_catalog
    from kg.extract.pipeline import Extractor

    known = {entry.leaderboard.folded() for entry in read_model_catalog(settings.model_folder)[0]}
    labelled = {label.leaderboard for paper in papers for label in paper.labels}
    names = sorted(name for name in labelled if name.folded() not in known)
    if not names:
        return Extractor(settings)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "unseen.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([LeaderboardName._fields, *names])
        return Extractor(replace(settings, catalog=path))
