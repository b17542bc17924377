"""Weighs the ranker's opinion of a cell against the rules' reading of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from kg.extract.interpretation import Claim
from kg.extract.linking.decisions import LIKELY
from kg.ontology.records import Role

SURE_ROLE = 0.85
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
    if own >= LIKELY:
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


def in_named_series(claim: Claim, own: float, *, by_user: bool) -> Verdict:
    """The paper competes on the leaderboard that the headers name, but the ranker doubts them."""
    reason = "the table names this dataset and metric"
    if by_user:
        return Verdict(claim.role, claim.confidence, reason)
    if claim.role != "own" or (own >= LEAST_FOR_NAMED_RESULT and claim.confidence >= SURE_CLAIM):
        return Verdict(claim.role, min(claim.confidence, DISPUTED), reason)
    return Verdict("own", own, reason)


def in_new_series(
    claims: Sequence[Claim], values: Sequence[Decimal], *, lower_is_better: bool
) -> list[Verdict]:
    """The rules decide alone. What they most often take for an own model wrongly is an ablation:
    a lesser variant beside the best one, or a row of a table that compares with no other work."""
    own = [(v, c.model) for v, c in zip(values, claims, strict=True) if c.role == "own"]
    best = min if lower_is_better else max
    top = best((value for value, _ in own), default=None)
    leaders = {model for value, model in own if value == top}
    compared = any(claim.role in ("baseline", "evaluated") for claim in claims)

    def verdict(claim: Claim) -> Verdict:
        doubted = claim.role == "own" and not (compared and claim.model in leaders)
        confidence = min(claim.confidence, DISPUTED) if doubted else claim.confidence
        return Verdict(claim.role, confidence, "no known leaderboard fits")

    return list(map(verdict, claims))
