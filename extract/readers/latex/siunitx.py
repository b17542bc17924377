"""Numbers as siunitx takes them."""

import re
from decimal import Decimal

_COMPACT = re.compile(r"(?<![\d.,])(\d+(?:[.,](\d{1,20}))?)\s*\((\d{1,20}(?:[.,]\d{1,20})?)\)")
_EXPONENT = re.compile(r"[eE][-+]?\d{1,2}")


def with_plain_spread(source: str) -> str:
    """`91.2(3)` is 91.2 ± 0.3: digits in brackets without a point count from the last place."""

    def plain(number: re.Match[str]) -> str:
        spread = Decimal(number[3].replace(",", "."))
        if number[3].isdecimal():
            spread = spread.scaleb(-len(number[2] or ""))
        exponent = _EXPONENT.match(source, number.end())
        return f"{number[1]}{exponent[0] if exponent else ''}\\pm {spread:f}"

    return _COMPACT.sub(plain, source) if "(" in source else source
