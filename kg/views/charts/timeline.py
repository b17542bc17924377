"""What a chart shows, however it is drawn: dated scores, the records among them, and the axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from kg.ontology.support.errors import UsageError
from kg.queries.leaderboard import RankedRow, RankedTable, day_range

MAX_LABEL_LENGTH = 24
MAX_DATE_TICKS = 7
LEAST_MARGIN = timedelta(days=30)

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


@dataclass(frozen=True)
class Point:
    day: date
    row: RankedRow
    is_record: bool
    """No result up to this day was as good."""

    @property
    def value(self) -> float:
        return float(self.row.value)

    @property
    def label(self) -> str:
        return short_label(self.row)


def short_label(row: RankedRow) -> str:
    name = " ".join((row.model or row.paper).split())
    return name if len(name) <= MAX_LABEL_LENGTH else f"{name[: MAX_LABEL_LENGTH - 1].rstrip()}…"


def timeline(ranking: RankedTable) -> list[Point]:
    """By date. A baseline sets no record, since its date is that of the paper that quotes it."""
    sign = -1 if ranking.direction == "lower" else 1
    dated = [(day, row) for row in ranking if (day := _middle_day(row.date))]
    dated.sort(key=lambda item: (item[0], -sign * item[1].value))
    points, best = [], None
    for day, row in dated:
        competes = ranking.direction is not None and row.role != "baseline"
        is_record = competes and (best is None or sign * row.value > best)
        best = sign * row.value if is_record else best
        points.append(Point(day, row, is_record))
    return points


def _middle_day(text: str | None) -> date | None:
    try:
        first, last = day_range(text or "")
    except UsageError:
        return None
    return first + (last - first) / 2 if 1000 < first.year < 9000 else None


def date_span(points: Sequence[Point]) -> tuple[date, date]:
    first, last = points[0].day, points[-1].day
    margin = max((last - first) / 16, LEAST_MARGIN)
    return first - margin, last + margin


def date_ticks(first: date, last: date, most: int = MAX_DATE_TICKS) -> list[tuple[date, str]]:
    start, end = first.year * 12 + first.month, last.year * 12 + last.month - 1
    steps = (1, 2, 3, 6, 12, 24, 60, 120, 600)
    step = next((step for step in steps if (end - start) / step < most), 12_000)
    days = [date(n // 12, n % 12 + 1, 1) for n in range(start, end + 1) if n % step == 0]
    if step >= 12:
        return [(day, str(day.year)) for day in days]
    return [(day, f"{_MONTHS.split()[day.month - 1]} {day.year}") for day in days]


def value_ticks(values: Sequence[float]) -> list[float]:
    """Round numbers, of which the first and the last enclose the values."""
    low, high = min(values), max(values)
    margin = (high - low) / 12 if high - low > abs(high) * 1e-9 else abs(high) / 50 or 1
    low, high = max(low - margin, 0) if low >= 0 else low - margin, high + margin
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(n * power for n in (1, 2, 5, 10) if n * power * 6 >= high - low)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
