"""Brings scores to one scale where some papers give shares and others percentages."""

import re
from collections.abc import Sequence
from decimal import Decimal
from statistics import median

from kg.ontology.metrics import main_measure

CLEARLY_PERCENT = 20
"""A leaderboard whose typical percentage is below this may really have scores below 1."""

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
