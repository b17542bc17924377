"""The chart as a file, drawn by Matplotlib."""

import io
import os
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kg.ontology.support.errors import KgError, UsageError
from kg.queries.leaderboard import RankedTable
from kg.views.charts.timeline import (
    Point,
    date_span,
    date_ticks,
    short_label,
    timeline,
    value_ticks,
)
from kg.views.files.output import binary_output
from kg.views.tables.ranking import title

MAX_BARS = 20
RECORD_COLOUR, OTHER_COLOUR, GRID_COLOUR = "#0b6b63", "#9aa5b1", "#e4e7eb"

_STYLE: Any = {
    "text.parse_math": False,  # A "$" in a model's name is a dollar sign.
    "svg.fonttype": "none",
    "svg.hashsalt": "kg",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": OTHER_COLOUR,
    "axes.axisbelow": True,
}
_drawing = threading.Lock()


def plot_ranking(ranking: RankedTable, path: str | os.PathLike[str]) -> None:
    """Writes SVG or PNG, by the suffix. Where no paper has a date, draws the best rows as bars."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in ("svg", "png"):
        raise UsageError(f"{path}: a chart's name must end in .svg or .png")
    picture = chart_bytes(ranking, format)
    with binary_output(path) as output:
        output.write(picture)


def chart_bytes(ranking: RankedTable, format: str, filters: str = "") -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    if not ranking.rows:
        raise KgError("the ranking is empty, so there is nothing to draw")
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(8, 4.5), dpi=200, layout="constrained")
        axes = figure.add_subplot()
        axes.set_title(title(ranking, filters), loc="left", wrap=True)
        if points := timeline(ranking):
            _draw_timeline(axes, points, ranking)
            _label_records(figure, axes, points, ranking)
        else:
            _draw_bars(axes, ranking)
        picture = io.BytesIO()
        figure.savefig(picture, format=format, metadata={"Date": None} if format == "svg" else {})
    return picture.getvalue()


def _draw_timeline(axes: Any, points: Sequence[Point], ranking: RankedTable) -> None:
    first, last = date_span(points)
    if others := [(point.day, point.value) for point in points if not point.is_record]:
        axes.scatter(*zip(*others, strict=True), s=20, color=OTHER_COLOUR, label="Other results")
    if records := [(point.day, point.value) for point in points if point.is_record]:
        line = zip(*records, (last, records[-1][1]), strict=True)
        axes.step(*line, where="post", color=RECORD_COLOUR, label="State of the art")
        axes.scatter(*zip(*records, strict=True), s=32, color=RECORD_COLOUR, zorder=3)
        axes.figure.legend(loc="outside lower right", ncols=2, frameon=False)
    ticks = value_ticks([point.value for point in points])
    axes.set(xlim=(first, last), ylim=(ticks[0], ticks[-1]), yticks=ticks, ylabel=ranking.metric)
    axes.set_xticks(*zip(*date_ticks(first, last), strict=True))
    axes.grid(axis="y", color=GRID_COLOUR)
    if undated := len(ranking) - len(points):
        axes.set_xlabel(f"Not drawn, for want of a date: {undated} of {len(ranking)} results")


def _label_records(figure: Any, axes: Any, points: Sequence[Point], ranking: RankedTable) -> None:
    """The newest first, leaving out any label that would cover another."""
    figure.draw_without_rendering()
    taken: list[Any] = []
    offset = -13 if ranking.direction == "lower" else 7
    for point in (point for point in reversed(points) if point.is_record):
        place = {"xytext": (3, offset), "textcoords": "offset points", "in_layout": False}
        label = axes.annotate(point.label, (point.day, point.value), ha="right", **place)
        if label.get_window_extent().x0 < axes.bbox.x0:
            label.set_horizontalalignment("left")
        if any(map(label.get_window_extent().overlaps, taken)):
            label.remove()
        else:
            taken.append(label.get_window_extent())


def _draw_bars(axes: Any, ranking: RankedTable) -> None:
    rows = ranking.rows[:MAX_BARS]
    colours = [RECORD_COLOUR if row.rank == 1 else OTHER_COLOUR for row in rows]
    bars = axes.barh(range(len(rows)), [float(row.value) for row in rows], color=colours)
    axes.bar_label(bars, [f"{row.value:f}" for row in rows], padding=3)
    axes.set_yticks(range(len(rows)), [short_label(row) for row in rows])
    axes.set(ylim=(max(len(rows), 6), -1), xlabel=f"{ranking.metric} (no paper has a date)")
