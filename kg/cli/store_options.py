"""The options that every command with a store shares."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kg.cli.console import progress_bar

if TYPE_CHECKING:
    from kg.api.graph import KnowledgeGraph

DEFAULT_STORE = "kg-store"

StoreOption = Annotated[
    str,
    typer.Option(
        "--store",
        envvar="KG_STORE",
        metavar="FOLDER|URL",
        help="A folder for the embedded store, or a SPARQL server's URL.",
    ),
]
BaseIriOption = Annotated[
    str | None,
    typer.Option(
        "--base-iri",
        envvar="KG_BASE_IRI",
        metavar="IRI",
        help="How the IRIs of the data start. A store remembers it.",
    ),
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]


def open_graph(
    store: str, base_iri: str | None = None, *, create: bool = False
) -> "KnowledgeGraph":
    """Only a command that writes passes `create`."""
    from kg.api.graph import open_store

    return open_store(store, create=create, base_iri=base_iri, progress=with_bar("Indexing papers"))


def with_bar(description: str) -> Callable[[Sequence[Any]], Iterator[Any]]:
    """For the `progress` argument of the store's long operations."""

    def track(items: Sequence[Any]) -> Iterator[Any]:
        with progress_bar() as bar:
            yield from bar.track(items, description=description)

    return track
