"""The headers above each column, for the table's own header and for those repeated in its body."""

import re
from dataclasses import replace
from itertools import groupby

from kg.extract.readers.tables.entries import Entry, Sheet
from kg.extract.readers.tables.layout import Layout, RowKind

_BROKEN_NAME = re.compile(r".*\w-")

ColumnPaths = list[list[Entry]]
"""For each column, its headers from the outermost to the innermost."""


def column_paths_by_row(sheet: Sheet, layout: Layout) -> list[ColumnPaths]:
    """For each row, the headers that are in force there."""
    by_row: list[ColumnPaths] = []
    levels: list[int] = []
    paths: ColumnPaths = [[] for _ in range(sheet.width)]
    runs = groupby(range(sheet.height), lambda row: layout.kinds[row] is RowKind.HEADER)
    for is_header, run in runs:
        rows = list(run)
        if is_header:
            for row in reversed(rows[:-1]):
                _widen(sheet, row, layout.label_columns)
            levels = _replace_levels(sheet, levels, rows)
            paths = [_path(sheet, column, levels) for column in range(sheet.width)]
        by_row += [paths] * len(rows)
    return by_row


def _path(sheet: Sheet, column: int, levels: list[int]) -> list[Entry]:
    path: list[Entry] = []
    for entry in sheet.down(column, levels):
        if entry.is_filler or (path and path[-1].text == entry.text):
            continue
        if path and path[-1].columns == entry.columns and _BROKEN_NAME.fullmatch(path[-1].text):
            start = path[-1].text
            is_hyphenated = start[:-1].isalpha() and start[-2].islower() and entry.text[0].islower()
            path[-1] = replace(entry, text=(start[:-1] if is_hyphenated else start) + entry.text)
        else:
            path.append(entry)
    return path


def _replace_levels(sheet: Sheet, levels: list[int], rows: list[int]) -> list[int]:
    """A header in mid-table takes the place of the old one, or of the levels that it resembles."""
    spans = [len(entry.columns) > 1 for entry in sheet.rows[rows[-1]] if entry.cell.column]
    if levels and spans and all(spans) and _bounds(sheet, rows[-1]) != _bounds(sheet, levels[-1]):
        finer = [
            level for level in levels if len(sheet.rows[level]) > len(sheet.rows[rows[-1]])
        ] or levels[-1:]
        return rows + finer
    is_titled = len(levels) > 1 and len(sheet.rows[levels[0]]) == 1
    return rows if is_titled else levels[: -len(rows)] + rows


def _bounds(sheet: Sheet, row: int) -> list[range]:
    return [entry.columns for entry in sheet.rows[row] if entry.cell.column]


def _widen(sheet: Sheet, row: int, label_columns: list[int]) -> None:
    """Lets an upper header cover the columns that it heads, where its cell does not say so."""
    uppers = [e for e in sheet.rows[row] if e.cell.row_span == 1]
    uppers = [e for e in uppers if e.cell.column not in label_columns]
    underlined = [range(r.first_column, r.last_column + 1) for r in sheet.rules.get(row + 1, ())]
    for span in [*(s for s in underlined if s.start), *_repeating_spans(sheet, row, label_columns)]:
        covering = {entry for column in span if (entry := sheet.at(row, column))}
        inside = {entry for entry in covering if entry.rows.stop == row + 1}
        entry = inside.pop() if len(inside) == 1 else None
        if entry and len(entry.columns) > 1 and len(covering) > 1:
            continue  # It has a span of its own, beside a header of several rows.
        if (
            entry in uppers
            and span.start <= entry.columns.start
            and entry.columns.stop <= span.stop
        ):
            entry.columns = span
            sheet.place(entry)


def _repeating_spans(sheet: Sheet, row: int, label_columns: list[int]) -> list[range]:
    """The two halves of `EM F1 EM F1` in the row beneath."""
    beneath = dict.fromkeys(sheet.at(row + 1, column) for column in range(sheet.width))
    lower = [entry for entry in beneath if entry and entry.cell.column not in label_columns]
    texts = [entry.text for entry in lower]
    for period in range(2, len(texts) // 2 + 1):
        for start in range(len(texts) - 2 * period + 1):
            unit = texts[start : start + period]
            stop = start + period
            while texts[stop : stop + period] == unit:
                stop += period
            if stop > start + period and len(set(unit)) == period:
                return [
                    range(lower[i].columns.start, lower[i + period - 1].columns.stop)
                    for i in range(start, stop, period)
                ]
    return []
