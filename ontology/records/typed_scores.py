"""Scores as people type them into leaderboards: `88.86%`, `15.0 ± 3.2`, `24M`, `63.7*`, `-`."""

import re
from decimal import Decimal
from typing import NamedTuple

from kg.ontology.support.errors import KgError

MAX_LENGTH = 200

_UNSIGNED = r"(?:[0-9][0-9.,]*+|\.[0-9]++)(?:e[-+]?[0-9]{1,2}(?![0-9]))?"
_SCORE = re.compile(
    rf"[~≈*$]* ?(?P<value>[-+]?{_UNSIGNED}) ?(?P<unit>%|[^\W\d_]{{1,12}}(?:/[a-z]+)?)?"
    rf"(?: ?\(? ?(?:±|\+/?-|\$?\\pm\$?) ?(?P<spread>{_UNSIGNED})"
    r" ?(?P<late_unit>%|[a-z]{1,3})? ?\)?)?"
    r"(?: ?[(\[][^()\[\]]*[)\]])?(?P<marks>[^\w/.,±<>-]*)",
    re.IGNORECASE,
)
_SIGNS = str.maketrans("−–％．０１２３４５６７８９", "--%.0123456789", "\ufeff\u200b")
_MAGNITUDES = {"thousand": "K", "k": "K", "million": "M", "billion": "B"}


class TypedScore(NamedTuple):
    value: Decimal
    spread: Decimal | None = None
    unit: str | None = None


class AmbiguousNumberError(KgError):
    pass


def parse_score(text: str, *, decimal_comma: bool | None = False) -> TypedScore | None:
    """None for text that is not one score, such as "-", "93.0/90.7" or "<5".

    "91,2" can only have a decimal comma. `decimal_comma` settles "1,234" and "1.234"; where it is
    None, "1,234" raises AmbiguousNumberError.
    """
    cleaned = " ".join(text[: MAX_LENGTH + 1].translate(_SIGNS).split())
    cleaned = re.sub(r"(?<=[0-9])[ '’](?=[0-9]{3}(?![0-9]))", "", cleaned)
    if len(text) > MAX_LENGTH or not (match := _SCORE.fullmatch(cleaned)):
        return None
    value = _number(match["value"], decimal_comma)
    spread = _number(match["spread"], decimal_comma) if match["spread"] else None
    unit = match["unit"] or match["late_unit"]
    if value is None or (match["spread"] and spread is None):
        return None
    return TypedScore(value, spread, unit and _MAGNITUDES.get(unit.lower(), unit))


def _number(text: str, decimal_comma: bool | None) -> Decimal | None:
    grouped = r"[-+]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+(?:%s[0-9]*)?"
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", text) and decimal_comma is None:
        raise AmbiguousNumberError(f'the comma in "{text}" may mark thousands or decimals')
    if re.fullmatch(grouped % (r"\.", ","), text) and (decimal_comma or "," in text):
        text = text.replace(".", "").replace(",", ".")
    elif re.fullmatch(grouped % (",", r"\."), text) and not (decimal_comma and "." not in text):
        text = text.replace(",", "")
    elif "." not in text:
        text = text.replace(",", ".")
    plain = re.fullmatch(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?", text)
    return Decimal(text) if plain else None
