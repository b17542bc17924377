"""`kg mcp`: the store for an assistant."""

from contextlib import closing, suppress
from typing import Annotated

import typer

from kg.cli.reviewing import PapersOption
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.ontology.support.extras import needs_extra
from kg.web.options import Options


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
    papers: PapersOption = None,
    query_timeout: Annotated[
        float, typer.Option(min=0.1, max=86_400, metavar="SECONDS", help="For a SPARQL query.")
    ] = Options.query_seconds,
) -> None:
    """Serve the store to an assistant, read-only, by MCP on standard input and output."""
    with needs_extra("mcp", "`kg mcp`"):
        from kg.mcp.server import create_server
    from kg.api.browser import StoreBrowser
    from kg.api.paper_files import PaperFiles
    from kg.api.sparql.runner import QueryRunner

    with open_graph(store, base_iri) as graph:
        files, queries = PaperFiles(graph, papers or ()), QueryRunner(graph, store, query_timeout)
        with closing(StoreBrowser(graph, files, queries)) as browser, suppress(KeyboardInterrupt):
            create_server(browser).run()
