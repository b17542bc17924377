"""Weighs the ranker's opinion of a cell against the rules' reading of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from kg.extract.interpretation import Claim
from kg.extract.linking.decisions import LIKELY
from kg.ontology.records import Role

SURE_ROLE = 0.85
SURE_BASELINE = 0.9
"""Cited models, humans and reruns. Where the ranker favours one, it is nearly always wrong."""
DISPUTED = 0.75
"""The most confidence that a result gets when ranker and rules disagree on it."""
LEAST_FOR_FURTHER_MODEL = 0.4
LEAST_FOR_NAMED_RESULT = 0.4
SURE_CLAIM = 0.8


@dataclass(frozen=True)
class Verdict:
    role: Role
    confidence: float
    reason: str


def in_linked_series(claim: Claim, own: float, series: float) -> Verdict:
    """`own` is the ranker's confidence in this cell, and `series` that in the best beside it."""
    of_series = min(series, claim.role_confidence)
    is_foreign = claim.role == "baseline" and claim.role_confidence >= SURE_BASELINE
    if own >= LIKELY and not is_foreign:
        reason = f"the ranker takes it for a main result on this leaderboard ({own:.2f})"
        if claim.role == "own":
            return Verdict("own", max(own, of_series), reason)
        if claim.role == "evaluated" and claim.role_confidence >= SURE_ROLE:
            return Verdict("evaluated", of_series, reason)
        return Verdict("own", min(own, DISPUTED), reason)
    reason = f"the ranker links its series to this leaderboard ({series:.2f})"
    if claim.role != "own":
        return Verdict(claim.role, of_series, reason)
    # People often enter only a paper's best model, so the ranker underrates its other sizes.
    further = own >= LEAST_FOR_FURTHER_MODEL and claim.role_confidence >= SURE_ROLE
    return Verdict("own", min(of_series, DISPUTED) if further else own, reason)


def in_named_series(claim: Claim, own: float, *, by_user: bool, plain: bool) -> Verdict:
    """The paper competes on the leaderboard that the headers name, but the ranker doubts them.

    A `plain` case is the best own model, on a leaderboard to which no series has been linked."""
    reason = "the table names this dataset and metric"
    if by_user:
        return Verdict(claim.role, claim.confidence, reason)
    backed = plain or own >= LEAST_FOR_NAMED_RESULT
    if claim.role != "own" or (backed and claim.confidence >= SURE_CLAIM):
        return Verdict(claim.role, min(claim.confidence, DISPUTED), reason)
    return Verdict("own", own, reason)


def in_new_series(claim: Claim, *, leads: bool) -> Verdict:
    """The rules decide alone. What they most often take wrongly for an own model is an ablation."""
    doubted = claim.role == "own" and not leads
    confidence = min(claim.confidence, DISPUTED) if doubted else claim.confidence
    return Verdict(claim.role, confidence, "no known leaderboard fits")


def leading(
    claims: Sequence[Claim], values: Sequence[Decimal], *, lower_is_better: bool
) -> list[bool]:
    """Which claims of a series are of its best own model, if it compares that with other work."""
    own = [(v, c.model) for v, c in zip(values, claims, strict=True) if c.role == "own"]
    top = (min if lower_is_better else max)((value for value, _ in own), default=None)
    leaders = {model for value, model in own if value == top}
    compared = any(claim.role in ("baseline", "evaluated") for claim in claims)
    return [compared and claim.role == "own" and claim.model in leaders for claim in claims]
