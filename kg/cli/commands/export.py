"""`kg export`: the store as a file."""

from pathlib import Path
from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, OutputOption, StoreOption, open_graph
from kg.ontology.support.errors import UsageError


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help="turtle, trig, ntriples, nquads, jsonld, rdfxml, void; jsonl, csv, tsv, "
            "parquet; hub, pwc, nlp-progress, annotations; corpus. By default the file's name "
            "decides, else turtle.",
        ),
    ] = None,
    output: OutputOption = None,
    compress: Annotated[bool, typer.Option("--gzip", help="Implied by a name in .gz.")] = False,
    vocabulary: Annotated[str, typer.Option(help="Of the RDF: kg or orkg.")] = "kg",
    title: Annotated[str | None, typer.Option(help="For void: the dataset's title.")] = None,
    license: Annotated[
        str | None, typer.Option(metavar="IRI", help="For void. By default CC BY-SA 4.0.")
    ] = None,
    creator: Annotated[
        list[str] | None, typer.Option(help="For void: a name or an IRI. Repeatable.")
    ] = None,
    papers: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="For corpus: where the papers' files are now."),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Write the store as RDF, or in another tool's format."""
    with open_graph(store, base_iri) as graph:
        if format != "corpus":
            void = {"title": title, "license": license, "creators": creator or ()}
            graph.export(output, format, compress=compress, vocabulary=vocabulary.lower(), **void)
            return
        if output is None:
            raise UsageError("a corpus is a folder; name it with -o")
        from kg.review.corpus import write_corpus

        for note in write_corpus(graph, output, papers or ()):
            report(note)
