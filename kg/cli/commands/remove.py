"""`kg remove`: papers, or an import, out of the store."""

from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.ontology.support.errors import UsageError
from kg.ontology.support.plural import counted


def register(app: typer.Typer) -> None:
    app.command()(remove)


def remove(
    papers: Annotated[
        list[str] | None,
        typer.Argument(metavar="PAPER...", help="An arXiv id, DOI, title, file or IRI."),
    ] = None,
    source: Annotated[
        str | None, typer.Option(help="Only what came from here; alone, a whole import.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Take papers out. Their corrections stay, and apply again if the paper comes back."""
    if not papers and source is None:
        raise UsageError("name a paper, or an import with --source")
    with open_graph(store, base_iri) as graph, graph.store.hold(write=True):
        if not papers and source is not None:
            reached = counted(graph.remove_source(source), "paper")
            report(f'Removed what {reached} had from "{source}".')
        # All are found first, so that one misspelt name removes nothing.
        for paper in dict.fromkeys([graph.find_paper(name) for name in papers or ()]):
            graph.remove(paper, source=source)
            report(f'Removed "{source}" from <{paper}>.' if source else f"Removed <{paper}>.")
