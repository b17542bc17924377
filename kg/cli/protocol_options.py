"""The options that `kg train` and `kg eval` share for the published methods and protocols."""

from typing import Annotated

import typer

from kg.extract.recipes.options import Recipe
from kg.extract.recipes.protocols import LEAST_PAPERS, Protocol
from kg.ontology.support.errors import UsageError

PANEL = "Published methods and protocols"

RecipeOption = Annotated[
    Recipe | None,
    typer.Option(
        case_sensitive=False,
        rich_help_panel=PANEL,
        help="A published method or baseline, in place of the default pipeline.",
    ),
]
ProtocolOption = Annotated[
    Protocol | None,
    typer.Option(
        case_sensitive=False,
        rich_help_panel=PANEL,
        help='published: only the common leaderboards, and "Unknown". two-fold: the same on two '
        "70/30 splits. zero-shot: test papers share no leaderboard with training papers.",
    ),
]
LeastPapersOption = Annotated[
    int | None,
    typer.Option(
        min=1,
        rich_help_panel=PANEL,
        help=f"The papers that a protocol wants on a leaderboard: {LEAST_PAPERS}; zero-shot, 1.",
    ),
]
SeedOption = Annotated[int, typer.Option(min=0, help="For sampling and shuffling.")]


def refuse(reason: str, **options: object) -> None:
    """For options that would otherwise be ignored in silence. None and False mean not given."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise UsageError(f"--{name.strip('_').replace('_', '-')} {reason}")
