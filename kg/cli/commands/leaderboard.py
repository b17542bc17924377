"""`kg leaderboard`: a ranking."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.store_options import DEFAULT_STORE, BaseIriOption, OutputOption, StoreOption, open_graph
from kg.ontology.records.conditions import parse_conditions
from kg.views.files.output import text_output
from kg.views.tables.rows import RowFormat, write_rows


class SplitChoice(StrEnum):
    TEST = "test"
    DEV = "dev"
    TRAIN = "train"


class DirectionChoice(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


def register(app: typer.Typer) -> None:
    app.command()(leaderboard)


def leaderboard(
    dataset: Annotated[
        str | None, typer.Argument(help="Matched loosely. By default, the most reported.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="Needed only where tasks share a metric.")
    ] = None,
    metric: Annotated[str | None, typer.Option(help="By default, the most reported.")] = None,
    all_rows: Annotated[
        bool, typer.Option("--all", help="Every result of each model, and ablations.")
    ] = False,
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Also what papers quote for comparison.")
    ] = False,
    split: Annotated[SplitChoice | None, typer.Option(help="Rank this split instead.")] = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Such as shots=5 or ensemble=no. Repeatable."),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Papers from then on.")] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Papers up to this year, month or day.")
    ] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Leave out less.")] = 0.0,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only reviewed results.")] = False,
    direction: Annotated[
        DirectionChoice | None, typer.Option(help="Which way is better, if the store errs.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many rows.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it over time, as SVG or PNG.")
    ] = None,
    format: Annotated[RowFormat, typer.Option("--format", "-f")] = RowFormat.TABLE,
    output: OutputOption = None,
    store: StoreOption = DEFAULT_STORE,
    base_iri: BaseIriOption = None,
) -> None:
    """Rank the results on a dataset."""
    from kg.cli.console import report
    from kg.queries.boards import NoRankingError
    from kg.queries.leaderboard import COLUMNS
    from kg.views.tables.ranking import notes, write_ranking

    try:
        with open_graph(store, base_iri) as graph:
            ranking = graph.leaderboard(
                dataset,
                task=task,
                metric=metric,
                all_rows=all_rows,
                baselines=baselines,
                split=split.value if split else None,
                conditions=parse_conditions("; ".join(condition or ())),
                since=since,
                until=until,
                min_confidence=min_confidence,
                reviewed_only=reviewed,
                direction=direction.value if direction else None,
                limit=limit,
            )
    except NoRankingError as nothing:
        with text_output(output) as stream:
            if not format.is_for_people:
                write_rows([], COLUMNS, format, stream)
        report(f"No leaderboard yet: {nothing}. `kg extract --explain PAPER` shows what is read.")
        return
    if plot:
        from kg.views.charts import plot_ranking

        plot_ranking(ranking, plot)
    with text_output(output) as stream:
        write_ranking(ranking, format, stream)
        stream.flush()
    for note in notes(ranking):
        report(note)
    if dataset is None:
        report("This ranking has the most papers. `kg query leaderboards` lists them all.")
