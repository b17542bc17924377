"""What the commands of `kg review` share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.console import printable
from kg.cli.store_options import open_graph
from kg.ontology.support.errors import UsageError
from kg.views.tables.rows import RowFormat

if TYPE_CHECKING:
    from kg.api.graph import KnowledgeGraph
    from kg.ontology.corrections import Correction
    from kg.review.reviewer import Reviewer

ReviewerOption = Annotated[
    str | None,
    typer.Option("--reviewer", envvar="KG_REVIEWER", help="Your name. By default, your login."),
]
PapersOption = Annotated[
    list[Path] | None,
    typer.Option("--papers", metavar="DIR", help="Where moved or renamed PDFs are. Repeatable."),
]
Note = Annotated[str | None, typer.Option(help="Why; kept with the correction.")]
Format = Annotated[RowFormat, typer.Option("--format", "-f")]
Paper = Annotated[str, typer.Argument(help="Its arXiv id, DOI, title, file or IRI.")]
OnlyPaper = Annotated[str | None, typer.Option(help="Only this paper.")]


@contextmanager
def reviewing(
    store: str,
    base_iri: str | None,
    name: str | None,
    note: str | None = None,
    model: Path | None = None,
    catalog: Path | None = None,
) -> Iterator[tuple["KnowledgeGraph", "Reviewer"]]:
    from kg.extract.settings import Settings
    from kg.review.known_boards import KnownBoards
    from kg.review.reviewer import Reviewer

    with open_graph(store, base_iri) as graph:
        known = KnownBoards(graph, Settings(model=model, catalog=catalog))
        yield graph, Reviewer(graph, name, known, note)


def assigned(words: Sequence[str]) -> dict[str, str]:
    for word in words:
        if "=" not in word:
            raise UsageError(f'"{word}" is not of the form FIELD=VALUE')
    pairs = (word.partition("=") for word in words)
    return {name.strip().lower().replace("-", "_"): value for name, _, value in pairs}


def done(correction: "Correction") -> None:
    print(correction.id, printable(correction.summary), sep="\t")
