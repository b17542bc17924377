"""Which rows of a table are headers, group rows or data."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from kg.extract.readers.tables.column_kinds import (
    find_label_columns,
    numeric_columns,
    read_as_settings,
)
from kg.extract.readers.tables.entries import Entry, Sheet

MAX_HEADER_ROWS = 5
# The first rule ends the header only if it comes this early; a later one parts the body.
MAX_ROWS_ABOVE_RULE = 3
MIN_BOXED_ROWS = 3

_CONTINUATION = re.compile(r"[(\[]|et al|and |with |w/")


class RowKind(Enum):
    HEADER = auto()
    GROUP = auto()
    DATA = auto()
    WRAPPED = auto()
    """A further line of the labels above it."""


@dataclass(frozen=True, slots=True)
class Layout:
    kinds: list[RowKind]
    label_columns: list[int]


def find_layout(sheet: Sheet) -> Layout:
    rows_with_numbers = [r for r, row in enumerate(sheet.rows) if any(e.parts for e in row)]
    numeric = numeric_columns(sheet, rows_with_numbers[1:] or rows_with_numbers) - {0}
    depth = _header_depth(sheet, numeric)
    kinds = [RowKind.HEADER] * depth
    wrapped = _lines_in_boxes(sheet, [row for row in rows_with_numbers if row >= depth], numeric)
    for row in range(depth, sheet.height):
        is_wrapped = row in wrapped and kinds[-1] in (RowKind.DATA, RowKind.WRAPPED)
        kinds.append(RowKind.WRAPPED if is_wrapped else _body_kind(sheet, row, numeric, kinds))
    data_rows = [row for row, kind in enumerate(kinds) if kind is RowKind.DATA]
    return Layout(kinds, find_label_columns(sheet, depth, data_rows))


def _lines_in_boxes(sheet: Sheet, records: list[int], numeric: set[int]) -> set[int]:
    """Where a rule opens every row of numbers, the words beneath it still belong to that row."""
    if len(records) < MIN_BOXED_ROWS or not sheet.full_rules.issuperset(records):
        return set()
    return {
        row
        for row in range(records[0], sheet.height)
        if sheet.rows[row]
        and row not in sheet.rules
        and not _over(sheet.rows[row], numeric)
        and all(entry.is_text and not entry.is_tick for entry in sheet.rows[row])
    }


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
    are_settings = read_as_settings(numbers)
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
            are_settings = read_as_settings([entry for entry in cells if entry.parts])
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
