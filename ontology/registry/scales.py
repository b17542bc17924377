"""Brings scores to one scale: shares with percentages, errors with accuracies, M with B."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median
from typing import Any, TypeVar

from kg.ontology.records import decimal_text
from kg.ontology.records.typed_scores import parse_score
from kg.ontology.registry.metrics import main_measure

Score = TypeVar("Score", bound=Any)
"""A dataclass with `value`, `spread`, `unit`, `printed` and `conditions`."""

CLEARLY_PERCENT = 20
"""A leaderboard whose typical percentage is below this may really have scores below 1."""

_UNITS: tuple[dict[str, int], ...] = (
    {"K": 10**3, "M": 10**6, "B": 10**9, "G": 10**9, "T": 10**12},
    {"KB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12},
    {"ms": 1, "s": 1000, "sec": 1000, "min": 60_000, "h": 3_600_000},
    {"mm": 1, "cm": 10, "m": 1000},
)


@dataclass(frozen=True)
class Conversion:
    """From a printed score to its leaderboard's scale."""

    power_of_ten: int = 0

    def value(self, printed: Decimal) -> Decimal:
        return Decimal(f"{printed.scaleb(self.power_of_ten):f}")

    def unit(self, printed: str | None) -> str | None:
        return {2: "%", -2: None}.get(self.power_of_ten, printed)

    @property
    def reasons(self) -> tuple[str, ...]:
        step = "multiplied by 100" if self.power_of_ten > 0 else "divided by 100"
        return (f"{step}, for the leaderboard's scale",) if self.power_of_ten else ()


def lone_conversion(value: Decimal, unit: str | None, median: float) -> Conversion:
    """For a score with no series around it. `median` is the leaderboard's, or NaN."""
    number = float(value)
    if unit != "%" and 10 * number < median <= 100 and number <= 1:
        return Conversion(2)
    return Conversion(-2 if median <= 1 < number <= 100 and number > 10 * median else 0)


def is_a_share(metric: str) -> bool:
    """Whether higher is better, and the best possible score is 1, or 100 per cent."""
    measure = main_measure(metric)
    return bool(measure and measure.direction == "higher" and measure.is_share)


def stated_top(score: Any) -> Decimal | None:
    """The top of the scale that a paper states, as in "from 1 to 10"."""
    top = parse_score(score.conditions["scale"]) if "scale" in score.conditions else None
    return top.value if top and top.value > 0 else None


def comparable(
    metric: str,
    scores: Sequence[Score],
    reporters: Sequence[object],
    errors: Sequence[bool],
    *,
    as_errors: bool = False,
) -> list[Score]:
    """The scores of a ranking. Those marked as `errors` are taken from the whole.

    With `as_errors` the others are. `metric` is that of the ranking."""
    scores = _on_one_stated_scale(scores)
    if not any(errors) and not as_errors:
        return on_one_scale(metric, scores, reporters)
    return _from_the_whole(scores, reporters, errors, as_errors)


def _on_one_stated_scale(scores: Sequence[Score]) -> Sequence[Score]:
    """The smallest scale that holds the scores which state none; without those, the largest."""
    tops = list(map(stated_top, scores))
    if len(stated := sorted(set(filter(None, tops)))) < 2:
        return scores
    others = [score.value for score, top in zip(scores, tops, strict=True) if not top]
    usual = next((top for top in stated if others and max(others) <= top), stated[-1])
    pairs = zip(scores, tops, strict=True)
    return [_times(score, usual / top, score.unit) if top else score for score, top in pairs]


def _from_the_whole(
    scores: Sequence[Score], reporters: Sequence[object], errors: Sequence[bool], as_errors: bool
) -> list[Score]:
    """An error of 0.3 may be a share or a percentage: whichever lies nearer to the others."""
    rows = list(zip(scores, zip(reporters, errors, strict=True), errors, strict=True))
    in_percent = {who for score, who, _ in rows if score.value > 1 or "%" in score.printed}
    sure = [100 - s.value if error else s.value for s, who, error in rows if who in in_percent]
    typical = sure or [score.value * 100 for score, _, error in rows if not error]
    middle, whole = median(typical) if typical else None, Decimal(100 if sure else 1)

    def turned(score: Score, is_percent: bool, is_error: bool) -> Score:
        if not is_percent and middle is not None:
            as_share, as_percent = score.value * 100, score.value
            if is_error:
                as_share, as_percent = 100 - as_share, 100 - as_percent
            is_percent = abs(as_percent - middle) < abs(as_share - middle)
        score = _times(score, whole / (100 if is_percent else 1), score.unit)
        return score if is_error == as_errors else replace(score, value=whole - score.value)

    return [turned(score, who in in_percent, error) for score, who, error in rows]


def factors(metric: str, scores: Sequence[tuple[object, Decimal, bool]]) -> list[int]:
    """What to multiply each (reporter, value, printed with a per cent sign) by: 1 or 100.

    Only where a reporter has nothing above 1, and all others are clearly in per cent.
    """
    in_percent = {reporter for reporter, value, signed in scores if value > 1 or signed}
    percentages = [value for reporter, value, _ in scores if reporter in in_percent]
    if not percentages or not is_a_share(metric):
        return [1] * len(scores)
    mixed = median(percentages) >= CLEARLY_PERCENT and max(percentages) <= 100
    return [100 if mixed and reporter not in in_percent else 1 for reporter, _, _ in scores]


def on_one_scale(metric: str, scores: Sequence[Score], reporters: Sequence[object]) -> list[Score]:
    """The scores of one leaderboard, in the unit that most of them have. `printed` stays."""
    signs = zip(reporters, scores, strict=True)
    times = factors(metric, [(reporter, s.value, "%" in s.printed) for reporter, s in signs])
    scaled = [_times(s, Decimal(factor), s.unit) for s, factor in zip(scores, times, strict=True)]
    for sizes in _UNITS:
        used = Counter(score.unit for score in scaled if score.unit in sizes)
        if len(used) > 1:
            usual = max(used, key=lambda unit: (used[unit], -sizes[unit], unit))
            scaled = [
                _times(score, Decimal(sizes[score.unit]) / sizes[usual], usual)
                if score.unit in sizes and _is_in_its_unit(score)
                else score
                for score in scaled
            ]
    return scaled


def _is_in_its_unit(score: Any) -> bool:
    """False where the value has been brought to another scale, and the unit is the printed one."""
    printed = parse_score(score.printed)
    return not printed or printed.value == score.value or printed.unit != score.unit


def _times(score: Score, factor: Decimal, unit: str | None) -> Score:
    def times(number: Decimal | None) -> Decimal | None:
        return number and Decimal(decimal_text(Decimal(f"{number * factor:.12f}")))

    if factor == 1:
        return score
    return replace(score, value=times(score.value), spread=times(score.spread), unit=unit)
