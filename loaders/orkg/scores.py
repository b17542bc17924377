"""Scores as people type them into ORKG, where they are text."""

import re
from decimal import Decimal
from typing import NamedTuple

_NUMBER = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+|[0-9]+,[0-9]{1,2}"
_SCORE = re.compile(
    rf"(?P<value>[+-]?(?:{_NUMBER})(?:e[+-]?[0-9]{{1,2}})?) ?(?P<unit>%|[a-z]{{1,5}})?"
    rf"(?: ?\(?(?:±|\+/?-) ?(?P<spread>{_NUMBER}) ?%?\)?)?[*†‡]*",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    value: Decimal
    spread: Decimal | None
    unit: str | None


def read_score(text: str) -> Reading | None:
    """None unless the text holds just one score: "91.2 / 88.0" could mean either."""
    match = _SCORE.fullmatch(" ".join(text.replace("−", "-").split()))
    if not match:
        return None
    spread = _decimal(match["spread"]) if match["spread"] else None
    return Reading(_decimal(match["value"]), spread, match["unit"])


def is_same_score(typed: str, value: str) -> bool:
    """Also where one is a percentage and the other a fraction."""
    reading, number = read_score(typed), Decimal(value)
    return reading is not None and reading.value in (number, number * 100, number / 100)


def _decimal(text: str) -> Decimal:
    has_decimal_comma = re.search(r",[0-9]{1,2}(?![0-9])", text)
    return Decimal(text.replace(",", "." if has_decimal_comma else ""))
