"""`kg import`: our own and other tools' files into the store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph, with_bar
from kg.ontology.support.errors import UsageError
from kg.ontology.support.plural import counted

MAX_WARNINGS = 10


def register(app: typer.Typer) -> None:
    app.command("import")(import_files)


def import_files(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Or a folder. May be gzipped.")
    ],
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help="hub, lm-eval, pwc, nlp-progress, annotations, csv, tsv, parquet, jsonl or an RDF "
            "format; else detected.",
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(help="The name or URL that the results cite. By default the file's name."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop what the source had and the file lacks.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only read the files, and list every warning.")
    ] = False,
    own_graph: Annotated[
        str | None,
        typer.Option("--graph", metavar="IRI", help="Replace this graph of yours with any RDF."),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Load leaderboards from files. If one is faulty, none is loaded."""
    from kg.api.imports import read_files

    if own_graph:
        if len(files) > 1 or source or replace or dry_run:
            raise UsageError("--graph takes one file, and no --source, --replace or --dry-run")
        with open_graph(store, base_iri) as graph:
            count = graph.import_triples(files[0], own_graph, format)
        report(f"{files[0]}: <{own_graph}> now holds its {counted(count, 'triple')}.")
        return
    read, skipped = read_files(files, format, source)
    for cause in skipped:
        report(f"skipped {cause}")
    sources = [contents.source for _, contents in read]
    if replace and (None in sources or len(set(sources)) < len(sources)):
        raise UsageError("--replace takes one file of another tool for each source")
    if dry_run:
        for path, contents in read:
            _warn(contents.warnings, len(contents.warnings))
            results = sum(len(arrival.record.results) for arrival in contents.arrivals)
            report(f"{path}: would import {counted(results, 'result')} ({contents.format}).")
        return
    with open_graph(store, base_iri, create=True) as graph:
        for path, contents in read:
            done = graph.load(contents, replace_source=replace, progress=with_bar("Loading papers"))
            _warn(done.warnings, MAX_WARNINGS)
            counts = f"{counted(done.results, 'result')} of {counted(done.papers, 'paper')}"
            report(f"{path}: imported {counts} ({done.format}).")


def _warn(warnings: Sequence[str], most: int) -> None:
    for warning in warnings[:most]:
        report(f"warning: {warning}")
    if len(warnings) > most:
        report(f"warning: and {len(warnings) - most:,} more, which --dry-run lists")
