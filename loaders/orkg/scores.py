"""Scores as ORKG holds them: as text, with no place for a unit."""

from decimal import Decimal

from kg.loaders.orkg.vocabulary import clean_label
from kg.ontology.records import Result, decimal_text
from kg.ontology.records.identity import words
from kg.ontology.records.typed_scores import parse_score
from kg.ontology.registry.metrics import metric_kind

TELLING_DIGITS = 3
"""With fewer, too many other scores round to a number."""


def score_text(result: Result) -> str:
    """A bare number, but for a size or speed: 24 M parameters are fewer than 1.5 B."""
    number, unit = decimal_text(result.value), clean_label(result.unit or "")
    is_told = set(words(unit)) <= set(words(result.metric))
    return number if is_told or metric_kind(result.metric) == "quality" else f"{number} {unit}"


def score_datatype(text: str) -> str:
    return "xsd:string" if " " in text else "xsd:decimal"


def is_same_score(typed: str, ours: str) -> bool:
    """Also where one is a percentage and the other a fraction, or the paper rounds it."""
    theirs, number = parse_score(typed), Decimal(ours.partition(" ")[0])
    if theirs is None:
        return False
    _, digits, exponent = number.as_tuple()
    may_be_rounded = len(digits) >= TELLING_DIGITS and int(exponent) < 0
    margin = Decimal("0.5").scaleb(int(exponent)) if may_be_rounded else 0
    return any(abs(theirs.value.scaleb(power) - number) <= margin for power in (0, 2, -2))
