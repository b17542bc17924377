"""`kg compare`: methods by benchmarks."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, OutputOption, StoreOption, open_graph
from kg.ontology.records.conditions import parse_conditions
from kg.views.files.output import text_output


class ComparisonFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"


def register(app: typer.Typer) -> None:
    app.command()(compare)


def compare(
    datasets: Annotated[
        list[str] | None,
        typer.Argument(help="Matched loosely. By default, those that most papers or models share."),
    ] = None,
    paper: Annotated[
        list[str] | None, typer.Option(help="An arXiv id, DOI, title or file. Repeatable.")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="A model, family, method or base model. Repeatable.")
    ] = None,
    metric: Annotated[
        list[str] | None, typer.Option(help="By default, the most reported. Repeatable.")
    ] = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Such as shots=0 or ratio=25%. Repeatable."),
    ] = None,
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Also what papers quote for comparison.")
    ] = False,
    all_rows: Annotated[
        bool, typer.Option("--all", help="Also ablations, later tables, and what is to be checked.")
    ] = False,
    format: Annotated[ComparisonFormat, typer.Option("--format", "-f")] = ComparisonFormat.TABLE,
    bibtex: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the papers' BibTeX entries.")
    ] = None,
    output: OutputOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Compare methods on several benchmarks, in a table that is ready for a paper."""
    with open_graph(store, base_iri) as graph:
        comparison = graph.compare(
            datasets or (),
            papers=paper or (),
            models=model or (),
            metrics=metric or (),
            conditions=parse_conditions("; ".join(condition or ())),
            baselines=baselines,
            all_rows=all_rows,
        )
    if bibtex:
        with text_output(bibtex) as stream:
            stream.write(comparison.to_bibtex())
    with text_output(output) as stream:
        comparison.write(format.value, stream)
        stream.flush()
    for note in comparison.notes():
        report(note)
