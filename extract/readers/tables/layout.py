"""Which rows of a table are headers, group rows or data, and which columns hold labels."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from kg.extract.readers.tables.entries import Entry, Sheet

MAX_HEADER_ROWS = 5
# The first rule ends the header only if it comes this early; a later one parts the body.
MAX_ROWS_ABOVE_RULE = 3
# A column holds values if this share of its cells are numbers.
MIN_NUMBER_SHARE = 0.34

_SETTING = re.compile(
    r"(?:#|no\.?|num(?:ber)?\.?(?: of)?|n)? ?(?:(?:pre-?)?train(?:ing)?|input|image|img\.?|crop"
    r"|batch|beam|patch|hidden|window)?[ -]?(?:years?|date|(?:[kn]-)?shots?|ways?|epochs?|ep\.?"
    r"|res(?:olution|\.)?|layers?|depth|heads|frames?|views|clips|crops|scales?|dim(?:ension)?s?\.?"
    r"|bits|id|index|row|exp\.?|ref(?:erence)?s?\.?|seed|stride|labels|k|#|no\.|input|backbone"
    r"|methods?|models?|venue|(?<=\w[ -])size)",
    re.IGNORECASE,
)
_ROUND = re.compile(r"\d+|\d\.\d|0\.0*\d5?|0\.9+|\d+\.[27]?5")
_CONTINUATION = re.compile(r"[(\[]|et al|and |with |w/")


class RowKind(Enum):
    HEADER = auto()
    GROUP = auto()
    DATA = auto()
    WRAPPED = auto()
    """The second line of the label above it."""


@dataclass(frozen=True, slots=True)
class Layout:
    kinds: list[RowKind]
    label_columns: list[int]


def find_layout(sheet: Sheet) -> Layout:
    rows_with_numbers = [r for r, row in enumerate(sheet.rows) if any(e.parts for e in row)]
    numeric = _numeric_columns(sheet, rows_with_numbers[1:] or rows_with_numbers) - {0}
    depth = _header_depth(sheet, numeric)
    kinds = [RowKind.HEADER] * depth
    for row in range(depth, sheet.height):
        kinds.append(_body_kind(sheet, row, numeric, kinds))
    data_rows = [row for row, kind in enumerate(kinds) if kind is RowKind.DATA]
    return Layout(kinds, _label_columns(sheet, depth, data_rows))


def _numeric_columns(sheet: Sheet, rows: list[int]) -> set[int]:
    numbers: Counter[int] = Counter()
    texts: Counter[int] = Counter()
    for row in rows:
        for entry in sheet.rows[row]:
            if entry.parts:
                numbers[entry.cell.column] += 1
            elif entry.is_text:
                texts[entry.cell.column] += 1
    return {c for c, count in numbers.items() if count >= (count + texts[c]) * MIN_NUMBER_SHARE}


def _over(entries: list[Entry], columns: set[int]) -> list[Entry]:
    return [entry for entry in entries if not columns.isdisjoint(entry.columns)]


def _header_depth(sheet: Sheet, numeric: set[int]) -> int:
    inner_rules = sorted(row for row in sheet.full_rules if 0 < row < sheet.height)
    first_rule = inner_rules[0] if inner_rules else 0
    if not numeric:
        spans = max((entry.rows.stop for entry in sheet.rows[0]), default=1)
        is_plausible = 0 < first_rule <= min(MAX_ROWS_ABOVE_RULE, sheet.height / 2)
        return min(first_rule if is_plausible else spans, sheet.height - 1)
    depth = 0
    for row in range(min(MAX_HEADER_ROWS, sheet.height - 1)):
        entries = sheet.rows[row]
        if row and _is_lone_text(entries) and not _is_lone_header(sheet, row, numeric, first_rule):
            continue
        if entries and not _is_header(sheet, row, numeric, first_rule):
            break
        depth = row + 1 if entries else depth
    return depth


def _is_lone_text(entries: list[Entry]) -> bool:
    return len(entries) == 1 and (entries[0].is_text or len(entries[0].columns) > 2)


def _is_lone_header(sheet: Sheet, row: int, numeric: set[int], first_rule: int) -> bool:
    """A lone cell is the header's last line if it stands above the rule, or beside a header."""
    entry = sheet.rows[row][0]
    is_title = entry.cell.column == 0 and len(entry.columns) > 1
    beside = [sheet.at(row, column) for column in numeric]
    return not is_title and (
        row < first_rule <= MAX_HEADER_ROWS
        or any(other is not None and other.cell.row < row for other in beside)
    )


def _is_header(sheet: Sheet, row: int, numeric: set[int], first_rule: int) -> bool:
    cells = _over(sheet.rows[row], numeric)
    numbers = [entry for entry in cells if entry.parts]
    words = [entry for entry in cells if entry.is_text and not entry.is_tick]
    is_above_rule = row < first_rule <= MAX_ROWS_ABOVE_RULE
    if not numbers:
        if row == 0 or is_above_rule:
            return True
        if 0 < first_rule <= row and row not in sheet.rules and _is_remark(sheet, row, cells):
            return False
        if _is_under_span(sheet, row, cells):
            return any(entry.is_text for entry in cells)
        # Below the rule, words such as "not run" are data, unless another rule sets them apart.
        is_set_apart = not 0 < first_rule <= row or not sheet.full_rules.isdisjoint(
            (row + 1, row + 2)
        )
        return is_set_apart and len(words) >= max(len(cells), len(numeric) / 2)
    are_settings = _are_settings(numbers)
    corner = sheet.at(row, 0)
    if is_above_rule and row and corner is None and all(e.text[0] == "(" for e in numbers):
        return True
    if row == 0:
        is_series = are_settings and len(numbers) > 1
        return is_series or len(words) >= len(numbers) or first_rule == 1 or corner is None
    if corner is not None and corner.cell.row < row and not 0 < first_rule <= row:
        return are_settings or bool(words) or row + 1 == first_rule
    if _is_under_span(sheet, row, numbers):
        is_set_apart = corner is None or row + 1 in sheet.rules or sheet.at(row - 1, 0) is None
        return (are_settings and is_set_apart) or len(words) > len(numbers)
    is_cycle = len({entry.text for entry in numbers}) * 2 <= len(numbers)
    has_gaps_above = any(sheet.at(row - 1, entry.cell.column) is None for entry in numbers)
    if are_settings and (is_cycle or words) and has_gaps_above and row + 1 in sheet.full_rules:
        return True
    if is_above_rule:
        return are_settings or len(words) >= len(numbers)
    return len(words) > 2 * len(numbers) and row not in sheet.full_rules


def _is_remark(sheet: Sheet, row: int, cells: list[Entry]) -> bool:
    """A label with one text for all columns: `Optimizer | Adam`, `Swin-L | out of memory`."""
    return len(cells) == 1 and sheet.rows[row][0].cell.column == 0


def _opens_header(sheet: Sheet, row: int, numeric: set[int]) -> bool:
    """Whether a row has the table's own corner, or a rule above and column names beneath."""
    corners = {entry.text for entry in sheet.down(0, range(min(row, 2)))}
    beneath = _over(sheet.rows[row + 1], numeric)
    has_names = len(beneath) > 1 and all(entry.is_text for entry in beneath)
    is_text = any(entry.is_text for entry in _over(sheet.rows[row], numeric))
    is_ruled_off = row in sheet.full_rules and row + 1 in sheet.full_rules
    is_name = is_ruled_off and len(numeric) == 1
    return is_text and (
        sheet.rows[row][0].text in corners or is_name or (row in sheet.rules and has_names)
    )


def _is_under_span(sheet: Sheet, row: int, entries: list[Entry]) -> bool:
    """Whether the row above leaves some of these entries' columns without a name of their own."""
    above = [sheet.at(row - 1, entry.cell.column) for entry in entries]
    return any(
        len(upper.columns) > len(entry.columns) if upper else row not in sheet.full_rules
        for upper, entry in zip(above, entries, strict=True)
    )


def _are_settings(entries: list[Entry]) -> bool:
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


def _body_kind(sheet: Sheet, row: int, numeric: set[int], kinds: list[RowKind]) -> RowKind:
    entries = sheet.rows[row]
    if not entries:
        return RowKind.DATA
    if _is_lone_text(entries):
        return _lone_kind(sheet, row, numeric, kinds)
    if row + 1 < sheet.height and _is_repeated_header(sheet, row, numeric, kinds):
        return RowKind.HEADER
    return RowKind.DATA


def _lone_kind(sheet: Sheet, row: int, numeric: set[int], kinds: list[RowKind]) -> RowKind:
    entry = sheet.rows[row][0]
    if entry.is_tick or entry.cell.row_span > 1:
        return RowKind.DATA
    if entry.cell.column and numeric and numeric <= set(entry.columns) and row + 2 < sheet.height:
        beneath = _over(sheet.rows[row + 1], numeric)
        if len(beneath) > 1 and all(other.is_text and not other.is_tick for other in beneath):
            return RowKind.HEADER
    follows_data = bool(kinds) and kinds[-1] is RowKind.DATA and row not in sheet.rules
    if len(entry.columns) > 1 and (not follows_data or _over([entry], numeric)):
        return RowKind.DATA if entry.decimals else RowKind.GROUP
    if follows_data and _CONTINUATION.match(entry.text) and entry.cell.column not in numeric:
        return RowKind.WRAPPED
    if not follows_data or entry.text.endswith(":") or len(entry.columns) > 1:
        return RowKind.GROUP
    return RowKind.GROUP if RowKind.GROUP in kinds and _heads_rows(sheet, row) else RowKind.DATA


def _heads_rows(sheet: Sheet, row: int) -> bool:
    below = sheet.at(row + 1, sheet.rows[row][0].cell.column)
    return below is not None and row + 1 not in sheet.rules and len(sheet.rows[row + 1]) > 1


def _is_repeated_header(sheet: Sheet, row: int, numeric: set[int], kinds: list[RowKind]) -> bool:
    cells = _over(sheet.rows[row], numeric)
    if not cells or not kinds:
        return False
    if _is_remark(sheet, row, cells) and not _opens_header(sheet, row, numeric):
        return cells[0].is_text and kinds[-1] is RowKind.HEADER and RowKind.DATA in kinds
    opens_body = kinds[-1] is RowKind.HEADER and RowKind.DATA not in kinds
    has_label = sheet.rows[row][0].cell.column == 0
    is_flat = all(len(entry.columns) == 1 for entry in cells) or (has_label and len(cells) == 1)
    if opens_body and is_flat and not _is_under_span(sheet, row, cells):
        return False  # Such as `Optimizer | Adam | SGD`.
    words = [entry for entry in cells if entry.is_text and not entry.is_tick]
    if len(words) < len(cells):
        if any(entry.decimals > 2 for entry in cells):
            return False
        if kinds[-1] is RowKind.HEADER and row not in sheet.full_rules:
            is_set_apart = row + 1 in sheet.rules or not has_label
            are_settings = _are_settings([entry for entry in cells if entry.parts])
            return is_set_apart and are_settings and _is_under_span(sheet, row, cells)
        return len(cells) > 1 and _repeats_header(sheet, row, kinds)
    if sum(len(entry.columns) for entry in words) < len(numeric) / 2:
        return False
    if _repeats_header(sheet, row, kinds) or kinds[-1] is RowKind.HEADER:
        return True
    has_numbers_below = any(e.parts for later in sheet.rows[row + 1 : row + 4] for e in later)
    is_varied = len({entry.text for entry in words}) > 1 or len(words) == 1
    return has_numbers_below and is_varied and (row in sheet.rules or kinds[-1] is RowKind.GROUP)


def _repeats_header(sheet: Sheet, row: int, kinds: list[RowKind]) -> bool:
    texts = [entry.text for entry in sheet.rows[row] if entry.cell.column]
    return any(
        kind is RowKind.HEADER and texts == [e.text for e in sheet.rows[earlier] if e.cell.column]
        for earlier, kind in enumerate(kinds[:MAX_HEADER_ROWS])
    )


def _label_columns(sheet: Sheet, depth: int, data_rows: list[int]) -> list[int]:
    numeric = _numeric_columns(sheet, data_rows)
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
    labels += [column for column in numeric if column < 2 and _counts_rows(columns[column])]
    return sorted(set(labels))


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
    return _are_settings(numbers) and (len(numbers) > 1 or not is_like_others)
