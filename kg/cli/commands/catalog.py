"""`kg catalog`: the leaderboards that a model knows."""

from typing import Annotated

import typer

from kg.cli.console import report
from kg.cli.model_options import CatalogOption, ModelOption
from kg.extract.models.folder import read_model_catalog
from kg.extract.settings import Settings
from kg.ontology.records import CatalogEntry
from kg.ontology.registry import Registry, shipped_registry
from kg.ontology.registry.catalog import overlay, search
from kg.views.tables.rows import RowFormat, write_rows

_BRIEF = ("task", "dataset", "metric", "direction", "kind", "papers")
_FULL = (*_BRIEF, "aliases", "metric_aliases", "part_of", "ranked_with", "ranking")
_ROWS_FOR_PEOPLE = 40


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Models")(catalog)


def catalog(
    words: Annotated[
        list[str] | None, typer.Argument(help="Each must occur in a name or an alias.")
    ] = None,
    model: ModelOption = None,
    catalog: CatalogOption = None,
    format: Annotated[
        RowFormat, typer.Option("--format", "-f", case_sensitive=False)
    ] = RowFormat.TABLE,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help=f"The most rows: {_ROWS_FOR_PEOPLE} in a table, otherwise all."),
    ] = None,
) -> None:
    """Search the known leaderboards. Those of the most training papers come first."""
    settings = Settings(model, catalog)
    entries = overlay(read_model_catalog(settings.model_folder)[0], settings.user_entries())
    registry = shipped_registry().with_entries(settings.user_entries())
    found = search(entries, words or [], registry)
    shown = found[: limit or (_ROWS_FOR_PEOPLE if format == RowFormat.TABLE else None)]
    if shown or not format.is_for_people:
        rows = (_row(entry, registry) for entry in shown)
        write_rows(rows, _BRIEF if format.is_for_people else _FULL, format)
    if not found:
        report(f"None of the {len(entries):,} leaderboards has all these words.")
    elif len(shown) < len(found):
        report(f"{len(shown):,} of {len(found):,} leaderboards. Add words, or raise --limit.")


def _row(entry: CatalogEntry, registry: Registry) -> dict[str, object]:
    return {
        **entry.leaderboard._asdict(),
        "direction": entry.direction or "unknown",
        "kind": entry.metric_kind,
        "papers": entry.papers,
        "aliases": "|".join(entry.aliases),
        "metric_aliases": "|".join(entry.metric_aliases),
        "part_of": entry.part_of,
        "ranked_with": " / ".join(entry.ranked_with) if entry.ranked_with else None,
        "ranking": registry.ranking_of(entry.leaderboard).id,
    }
