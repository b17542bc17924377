"""Which columns of a table hold values, and which hold the labels of its rows."""

import re
from collections import Counter
from itertools import pairwise

from kg.extract.readers.tables.entries import Entry, Sheet

# A column holds values if this share of its cells are numbers.
MIN_NUMBER_SHARE = 0.34

_SETTING = re.compile(
    r"(?:#|no\.?|num(?:ber)?\.?(?: of)?|n)? ?(?:(?:pre-?)?train(?:ing)?|input|image|img\.?|crop"
    r"|batch|beam|patch|hidden|window)?[ -]?(?:years?|date|(?:[kn]-)?shots?|ways?|epochs?|ep\.?"
    r"|res(?:olution|\.)?|layers?|depth|heads|frames?|views|clips|crops|scales?|dim(?:ension)?s?\.?"
    r"|bits|id|index|row|exp\.?|ref(?:erence)?s?\.?|seed|stride|labels|k|#|no\.|input|backbone"
    r"|methods?|models?|venue|horizons?|(?<=\w[ -])size)",
    re.IGNORECASE,
)
_ROUND = re.compile(r"\d+|\d\.\d|0\.0*\d5?|0\.9+|\d+\.[27]?5")


def numeric_columns(sheet: Sheet, rows: list[int]) -> set[int]:
    numbers: Counter[int] = Counter()
    texts: Counter[int] = Counter()
    for row in rows:
        for entry in sheet.rows[row]:
            if entry.parts:
                numbers[entry.cell.column] += 1
            elif entry.is_text:
                texts[entry.cell.column] += 1
    return {c for c, count in numbers.items() if count >= (count + texts[c]) * MIN_NUMBER_SHARE}


def read_as_settings(entries: list[Entry]) -> bool:
    """Whether numbers read like the steps of a setting (1, 5, 10 or 0.5, 0.75), not like scores."""
    values = [entry.number.value for entry in entries if entry.number]
    if all(entry.decimals == 0 for entry in entries):
        return True
    if any(len(entry.parts) > 1 for entry in entries):
        return False
    if len(values) < 2 or any(entry.number and entry.number.spread for entry in entries):
        return False
    is_round = all(_ROUND.fullmatch(f"{abs(value).normalize():f}") for value in values)
    rises = sum(a < b for a, b in pairwise(values))
    repeats = len(set(values)) <= len(values) / 2
    return is_round and (repeats or rises in (0, len(values) - 1))


def find_label_columns(sheet: Sheet, depth: int, data_rows: list[int]) -> list[int]:
    numeric = numeric_columns(sheet, data_rows)
    columns = {
        column: [e for e in sheet.down(column, data_rows) if e.cell.column == column]
        for column in range(sheet.width)
    }
    labels = [c for c in columns if c not in numeric and any(e.is_text for e in columns[c])]
    if not numeric:
        return labels[:1]
    for column in sorted(numeric)[:-1]:
        heads = [entry.text for entry in sheet.down(column, range(depth))]
        is_whole = all(entry.decimals == 0 for entry in columns[column])
        is_grouping = bool(columns[column]) and all(e.cell.row_span > 1 for e in columns[column])
        is_named = bool(heads) and _SETTING.fullmatch(heads[-1]) is not None
        if is_whole and (is_named or (is_grouping and not heads)):
            labels.append(column)
    first = min(numeric)
    if len(numeric) > 1 and all(column > first for column in labels):
        others = [entry for column in numeric - {first} for entry in columns[column]]
        is_under_corner = depth > 0 and not any(sheet.down(first, range(depth)))
        if is_under_corner or _names_rows(columns[first], others):
            labels.append(first)
    elif len(numeric) > 1 and first - 1 in labels and _subdivides(sheet, depth, columns[first]):
        labels.append(first)
    labels += [column for column in numeric if column < 2 and _counts_rows(columns[column])]
    return sorted(set(labels))


def _subdivides(sheet: Sheet, depth: int, entries: list[Entry]) -> bool:
    """Whether whole numbers such as `96 192 Avg` recur under each label to their left."""
    numbers = [entry for entry in entries if entry.parts]
    if not depth or any(entry.decimals or len(entry.parts) > 1 for entry in numbers):
        return False
    column = numbers[0].cell.column
    heads = list(sheet.down(column, range(depth)))
    has_own_head = bool(heads) and heads[-1].cell.column == column
    recurs = 2 * len({entry.text for entry in numbers}) <= len(numbers)
    return (recurs and not has_own_head) or any(entry.is_mean for entry in entries)


def _counts_rows(entries: list[Entry]) -> bool:
    texts = [entry.text.strip("().") for entry in entries]
    return len(texts) > 3 and texts == [str(number + 1) for number in range(len(texts))]


def _names_rows(first: list[Entry], others: list[Entry]) -> bool:
    """Whether a leading column of numbers says what was varied, and is no result itself."""
    numbers = [entry for entry in first if entry.parts]
    if len(numbers) < len(first) and any(entry.is_text for entry in first):
        return True
    usual = Counter(entry.decimals for entry in others if entry.parts).most_common(1)[0][0]
    is_like_others = all(entry.decimals == usual for entry in numbers)
    return read_as_settings(numbers) and (len(numbers) > 1 or not is_like_others)
