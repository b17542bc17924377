"""`kg push`: the store's graphs to a SPARQL server."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.console import report
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph, with_bar
from kg.ontology.support.plural import counted
from kg.views.tables.rows import RowFormat, write_rows

if TYPE_CHECKING:
    from kg.loaders.stores.push import PushPlan


def register(app: typer.Typer) -> None:
    app.command()(push)


def push(
    url: Annotated[str, typer.Argument(help="The server's root, dataset or query endpoint.")],
    preset: Annotated[
        str | None,
        typer.Option(help="oxigraph, virtuoso, fuseki, graphdb, qlever or generic; else detected."),
    ] = None,
    query_url: Annotated[str | None, typer.Option(metavar="URL")] = None,
    update_url: Annotated[str | None, typer.Option(metavar="URL")] = None,
    graph_store_url: Annotated[
        str | None, typer.Option(metavar="URL", help='"none" writes by SPARQL Update alone.')
    ] = None,
    login: Annotated[
        str | None, typer.Option(help="basic, digest or bearer; else detected.")
    ] = None,
    user: Annotated[str | None, typer.Option(help="Or KG_STORE_USER.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the changes; make none.")
    ] = False,
    resend: Annotated[bool, typer.Option("--resend", help="Send unchanged papers too.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Even if most papers there would be removed.")
    ] = False,
    format: Annotated[
        RowFormat, typer.Option("--format", "-f", help="Of --dry-run.")
    ] = RowFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Make a SPARQL server's copy equal to the store.

    Secrets come from KG_STORE_PASSWORD or KG_STORE_TOKEN.
    """
    with open_graph(store, base_iri) as graph:
        plan = graph.push(
            url,
            dry_run=dry_run,
            resend=resend,
            force=force,
            progress=with_bar("Sending papers"),
            preset=preset,
            query_url=query_url,
            update_url=update_url,
            graph_store_url=graph_store_url,
            login=login,
            user=user,
        )
    if dry_run:
        write_rows(_changes(plan), ("change", "graph"), format)
    report(
        f"{'Would push' if dry_run else 'Pushed and verified'}: "
        f"{counted(len(plan.new), 'new paper')}, "
        f"{len(plan.changed)} changed, {len(plan.removed)} removed, "
        f"{len(plan.unchanged)} unchanged."
    )
    if dry_run and plan.looks_like_another_store:
        report("That removes most papers there, and so would need --force.")


def _changes(plan: "PushPlan") -> Iterator[dict[str, str]]:
    for change, graphs in (("add", plan.new), ("replace", plan.changed), ("remove", plan.removed)):
        yield from ({"change": change, "graph": str(graph)} for graph in graphs)
    for patch in plan.patches:
        change = f"add {len(patch.add)} and remove {len(patch.remove)} triples"
        yield {"change": change, "graph": str(patch.graph)}
