"""A paper's date as people and spreadsheets write it."""

import re
from collections.abc import Iterable
from datetime import date

from kg.loaders.formats.listing import is_blank

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(r"[T ]\d\d?:\d\d.*")
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)[-/ ](\d\d?)[-/ ]\d{4}")


def begin_with_day(texts: Iterable[str]) -> bool | None:
    """What the dates of one column tell of their order. None if nothing, or if they differ."""
    pairs = [(int(m[1]), int(m[2])) for text in texts if (m := _DAY_AND_MONTH.match(text))]
    orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


def parse_date(text: str, day_first: bool | None = None) -> str | None:
    """YYYY, YYYY-MM or YYYY-MM-DD. Raises ValueError where day and month cannot be told apart."""
    if is_blank(text):
        return None
    day_only = _TIME.sub("", text.strip()[:60])
    day_only = re.sub(
        r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", re.sub(r"^(\d{4})\.0$", r"\1", day_only)
    )
    numbers = [int(number) for number in re.findall(r"[0-9]+", day_only)]
    words = [word[:3] for word in re.findall(r"[^\W\d]{3,}", day_only.lower())]
    years = [number for number in numbers if 1900 <= number <= 2100]
    rest = [number for number in numbers if number not in years]
    if len(words) == 1 and words[0] in _MONTHS:
        rest, words = [_MONTHS.index(words[0]) + 1, *rest], []
    elif len(years) == 1 and len(rest) == 2 and numbers[0] != years[0]:
        if "." in day_only or rest[0] > 12 or day_first:
            rest.reverse()
        elif day_first is None and rest[1] <= 12 and rest[0] != rest[1]:
            raise ValueError(f'the date "{text}" may begin with day or month; write YYYY-MM-DD')
    try:
        if len(years) == 1 and len(rest) <= 2 and not words:
            return date(*[*years, *rest, 1, 1][:3]).isoformat()[: 4 + 3 * len(rest)]
    except (ValueError, OverflowError):
        pass
    raise ValueError(f'"{text[:60]}" is no date of the form YYYY, YYYY-MM or YYYY-MM-DD')
