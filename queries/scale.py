"""Brings scores to one scale: shares with percentages, and millions with billions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from statistics import median
from typing import Any, TypeVar

from kg.ontology.registry.metrics import main_measure
from kg.ontology.terms import decimal_text
from kg.ontology.typed_scores import parse_score

Score = TypeVar("Score", bound=Any)
"""A dataclass with `value`, `spread`, `unit` and `printed`."""

CLEARLY_PERCENT = 20
"""A leaderboard whose typical percentage is below this may really have scores below 1."""

_UNITS: tuple[dict[str, int], ...] = (
    {"K": 10**3, "M": 10**6, "B": 10**9, "G": 10**9, "T": 10**12},
    {"KB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12},
    {"ms": 1, "s": 1000, "sec": 1000, "min": 60_000, "h": 3_600_000},
    {"mm": 1, "cm": 10, "m": 1000},
)
_SHARES = re.compile(
    r"accuracy|f1|f0\.5|exact match|precision|recall|auc|iou|dice|hits|mrr|ndcg|rouge|bleu|meteor"
    r"|^m?a[pr][sml]?$|^[ul]as$|^top-|^rank-|^pass|correlation|mcc|ssim|sensitivity|specificity"
    r"|^pq|^pck|^nmi$|smatch|success rate",
    re.IGNORECASE,
)


def is_a_share(metric: str) -> bool:
    """Whether higher is better, and the best possible score is 1, or 100 per cent."""
    measure = main_measure(metric)
    return bool(measure and measure.direction == "higher" and _SHARES.search(measure.name))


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
