"""`kg serve`: the store in a browser, and for programs."""

import secrets
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.model_options import (
    CatalogOption,
    DeviceOption,
    EncoderOption,
    LlmModelOption,
    LlmOption,
    MinConfidenceOption,
    ModelOption,
)
from kg.cli.reviewing import PapersOption, ReviewerOption
from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, StoreOption, open_graph
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.ontology.support.errors import UsageError
from kg.web.options import Options


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    host: Annotated[
        str, typer.Option(help="On any but a loopback address, writing needs a token.")
    ] = Options.host,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = Options.port,
    open_browser: Annotated[bool, typer.Option("--open", help="Open a browser on it.")] = False,
    papers: PapersOption = None,
    reviewer: ReviewerOption = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="No corrections and no uploads.")
    ] = False,
    token: Annotated[
        str | None, typer.Option(envvar="KG_TOKEN", help="For writing. By default, a random one.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name of this server. Repeatable.")
    ] = None,
    cors: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="Let its pages read, or with * any. Repeatable."),
    ] = None,
    uploads: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep uploads here, not in the store's folder."),
    ] = None,
    max_upload: Annotated[
        int, typer.Option(min=1, metavar="MB", help="The largest PDF to take.")
    ] = Options.max_upload_megabytes,
    query_timeout: Annotated[
        float, typer.Option(min=0.1, max=86_400, metavar="SECONDS", help="For a SPARQL query.")
    ] = Options.query_seconds,
    model: ModelOption = None,
    catalog: CatalogOption = None,
    encoder: EncoderOption = None,
    min_confidence: MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
    device: DeviceOption = "auto",
    llm: LlmOption = None,
    llm_model: LlmModelOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Browse, check and correct leaderboards in a browser; serve SPARQL and a JSON API."""
    import webbrowser

    from kg.api.graph import IN_MEMORY
    from kg.web.server import Server, address, listen
    from kg.web.site import Site

    if store == IN_MEMORY:
        raise UsageError("a server needs a store in a folder or at a URL")
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise UsageError("a token consists of ASCII letters, digits and punctuation")
    options = Options(
        host=host,
        port=port,
        allowed_hosts=tuple(allow_host or ()),
        cors_origins=tuple(origin.rstrip("/") for origin in cors or ()),
        token=token,
        read_only=read_only,
        reviewer=reviewer,
        paper_folders=tuple(papers or ()),
        uploads=uploads,
        max_upload_megabytes=max_upload,
        query_seconds=query_timeout,
    )
    if not (options.is_private or token or read_only):
        options = replace(options, token=secrets.token_urlsafe(18))
    settings = Settings(
        model, catalog, encoder, min_confidence, device, llm=llm, llm_model=llm_model
    )
    if model or catalog:
        settings.run()  # A wrong one is refused now, and not at the first upload.
    with (
        listen(options) as listener,
        open_graph(store, base_iri, create=not read_only) as graph,
        closing(Site(graph, options, settings, store)) as site,
        suppress(KeyboardInterrupt),
    ):
        report(f"Reading {graph.store.location} ...")
        count, url = graph.index.noted("papers"), address(listener)
        if options.token != token:
            report(f"The token for writing: {options.token}")
        report(f"Serving {count:,} paper{'s' * (count != 1)} at {url} (Ctrl+C stops it)")
        if open_browser:
            webbrowser.open(url)
        Server(site).run([listener])
