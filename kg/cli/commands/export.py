"""`kg export`: the store as a file."""

from typing import Annotated

import typer

from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, OutputOption, StoreOption, open_graph


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help="turtle, trig, ntriples, nquads, jsonld, rdfxml; jsonl, csv, tsv. "
            "By default the file's suffix decides, or else turtle.",
        ),
    ] = None,
    output: OutputOption = None,
    compress: Annotated[bool, typer.Option("--gzip", help="Implied by a name in .gz.")] = False,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Write the store as RDF, or in another tool's format."""
    with open_graph(store, base_iri) as graph:
        graph.export(output, format, compress=compress)
