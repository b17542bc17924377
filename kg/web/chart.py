"""A ranking's chart for a page. Places are in per cent, so it fits any width at one text size."""

from dataclasses import dataclass
from datetime import date

from kg.queries.leaderboard import RankedTable
from kg.views.charts.timeline import Point, date_span, date_ticks, timeline, value_ticks

MAX_DOTS = 1_500
LETTER_WIDTH, LINE_HEIGHT = 0.8, 7.0
"""In per cent of a chart of the usual size, to keep labels apart."""


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    point: Point


@dataclass(frozen=True)
class Chart:
    others: list[Dot]
    records: list[Dot]
    labelled: list[Dot]
    across: list[tuple[float, str]]
    up: list[tuple[float, str]]
    not_drawn: int


def chart_of(ranking: RankedTable) -> Chart | None:
    """None where fewer than two results have a date."""
    if len(points := timeline(ranking)) < 2:
        return None
    (first, last), ticks = date_span(points), value_ticks([point.value for point in points])

    def x(day: date) -> float:
        return round(100 * ((day - first) / (last - first)), 2)

    def y(value: float) -> float:
        return round(100 * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 2)

    dots = [Dot(x(point.day), y(point.value), point) for point in points]
    records = [dot for dot in dots if dot.point.is_record]
    others = [dot for dot in dots if not dot.point.is_record]
    others = others[:: len(others) // MAX_DOTS + 1]
    return Chart(
        others=others,
        records=records,
        labelled=_apart(records),
        across=[(x(day), text) for day, text in date_ticks(first, last)],
        up=[(y(tick), f"{tick:.10g}") for tick in ticks],
        not_drawn=len(ranking) - len(others) - len(records),
    )


def _apart(records: list[Dot]) -> list[Dot]:
    """The newest first, without those whose label would cover another."""
    kept: list[Dot] = []
    for dot in reversed(records):
        if not any(
            abs(dot.y - other.y) < LINE_HEIGHT
            and other.x - dot.x < LETTER_WIDTH * (len(other.point.label) + len(dot.point.label) / 2)
            for other in kept
        ):
            kept.append(dot)
    return kept
