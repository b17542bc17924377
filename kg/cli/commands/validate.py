"""`kg validate`: the store, or a file, against the SHACL shapes."""

from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import (
    DEFAULT_STORE,
    BaseIriOption,
    OutputOption,
    StoreOption,
    open_graph,
    with_bar,
)
from kg.ontology.support.plural import counted
from kg.views.files.output import text_output
from kg.views.tables.rows import RowFormat, write_rows


def register(app: typer.Typer) -> None:
    app.command()(validate)


def validate(
    file: Annotated[
        str | None, typer.Argument(help="Any file that `kg import` takes; by default the store.")
    ] = None,
    format: Annotated[RowFormat, typer.Option("--format", "-f")] = RowFormat.TABLE,
    output: OutputOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Check the graph against the SHACL shapes. Exit status 1 if it breaks one."""
    from kg.api.graph import open_version
    from kg.loaders.stores.reading import GraphReader
    from kg.ontology.rdf.validation import Violation, violations

    with open_version(file) if file else open_graph(store, base_iri) as graph:
        found = list(violations(graph.store, graph.iris, with_bar("Validating")))
        count = len(GraphReader(graph.store, graph.iris).papers())
    papers = f"{counted(count, 'paper')} and the catalogue"
    with text_output(output) as stream:
        if found or not format.is_for_people:
            write_rows(map(vars, found), list(Violation.__dataclass_fields__), format, stream)
        stream.flush()
    report(f"{counted(len(found), 'violation')} in {papers}." if found else f"{papers} conform.")
    if found:
        raise typer.Exit(1)
