"""Which results of a ranking are to be checked before they may stand in it."""

import re
from collections.abc import Mapping, Sequence
from math import inf, log
from statistics import median
from typing import Literal

from kg.ontology.records import Direction
from kg.ontology.registry.metrics import main_measure, metric_kind
from kg.ontology.registry.placement import RANKED_ROLES
from kg.queries.agreement import Agreement, Row

Doubt = Literal["range", "confidence", "outlier"]
REASONS: dict[Doubt, str] = {
    "range": "outside the metric's range",
    "confidence": "low confidence",
    "outlier": "far beyond all others",
}

LEAST_CONFIDENCE = 0.5
LEAST_CONFIDENCE_TO_LEAD = 0.6
"""More, since a number from the wrong column or row is likelier than others to be the greatest."""
LEAST_PEERS = 3
"""The other papers that it takes to know what is usual."""
MOST_OUTLIERS = 3
"""So many papers may share one mistake, if they are at most a fifth of all."""
LEAD_IN_SPREADS = 2
"""A spread is the distance from the median paper's best to the best of all."""
LEAST_LEAD = {"higher": 0.15, "lower": log(2)}
"""A seventh more, or half as much."""

_DERIVED = re.compile(r"sum|total|delta|[Δ∆]|gain|improv|relative|diff|drop|change", re.IGNORECASE)


def doubts_among(
    rows: Sequence[Row], metric: str, direction: Direction | None, agreed: Mapping[str, Agreement]
) -> dict[str, Doubt]:
    """By score. A reviewed result is never doubted, and papers that agree vouch for each other."""
    measure = None if _DERIVED.search(metric) else main_measure(metric)
    low, high = measure.range if measure else (-inf, inf)
    found: dict[str, Doubt] = {}
    vouched, unsure = set(), set()
    for row in rows:
        agreement = agreed.get(row.score_iri)
        trust = agreement.trust if agreement and agreement.sources else row.confidence
        if row.reviewed:
            vouched.add(row.score_iri)
        elif not low <= row.value <= high:
            found[row.score_iri] = "range"
        elif trust is not None and trust < LEAST_CONFIDENCE:
            found[row.score_iri] = "confidence"
        elif agreement and agreement.sources:
            vouched.add(row.score_iri)
        if not row.reviewed and trust is not None and trust < LEAST_CONFIDENCE_TO_LEAD:
            unsure.add(row.score_iri)
    if direction:
        ranked = [r for r in rows if r.role in RANKED_ROLES and r.score_iri not in found]
        found.update(dict.fromkeys(_unsure_leaders(ranked, direction, unsure), "confidence"))
    if direction and metric_kind(metric) == "quality":
        left = [row for row in rows if row.score_iri not in found]
        found.update(dict.fromkeys(_outliers(left, direction, vouched), "outlier"))
    return found


def _unsure_leaders(rows: Sequence[Row], direction: Direction, unsure: set[str]) -> list[str]:
    sign = 1 if direction == "higher" else -1
    best = max((sign * row.value for row in rows if row.score_iri not in unsure), default=inf)
    return [row.score_iri for row in rows if sign * row.value > best]


def _outliers(rows: Sequence[Row], direction: Direction, vouched: set[str]) -> list[str]:
    """Errors and perplexities fall by factors, so they are compared by their logarithms."""

    def merit(row: Row) -> float:
        return float(row.value) if direction == "higher" else -log(max(float(row.value), 1e-9))

    if direction == "lower" and any(row.value < 0 for row in rows):
        return []
    bests: dict[str, float] = {}
    for row in rows:
        reporter = row.score_iri if row.imported_from else row.paper_iri
        bests[reporter] = max(bests.get(reporter, -inf), merit(row))
    ordered = sorted(bests.values(), reverse=True)
    proven = max((merit(row) for row in rows if row.score_iri in vouched), default=-inf)
    for ahead in range(min(max(len(ordered) // 5, 1), MOST_OUTLIERS), 0, -1):
        if len(peers := ordered[ahead:]) < LEAST_PEERS:
            continue
        best = max(peers[0], proven)
        least = LEAST_LEAD[direction] * (abs(best) if direction == "higher" else 1)
        limit = best + max(LEAD_IN_SPREADS * (best - median(peers)), least)
        if ordered[ahead - 1] > limit:
            return [row.score_iri for row in rows if merit(row) > limit]
    return []
