"""The labels of each row: its group rows, its own labels, and those continued from above."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

from kg.extract.readers.tables.column_paths import ColumnPaths
from kg.extract.readers.tables.entries import Entry, Sheet
from kg.extract.readers.tables.layout import Layout, RowKind

DITTO = frozenset({'"', "''", "”", "“", "〃", "″"})

_GENERIC_CORNER = re.compile(
    r"(?:method|model|system|approach|algorithm|dataset|metric|setting|task|benchmark|hyperparameter)(?:e?s)?\W*",
    re.I,
)

RowLabels = dict[int, Entry]
"""A row's labels by their column."""


def groups_by_row(sheet: Sheet, layout: Layout) -> list[list[Entry]]:
    """For each row, the group rows that it stands under."""
    by_row: list[list[Entry]] = []
    groups: list[Entry] = []
    titles = _block_titles(sheet, layout)
    title: list[Entry] = []
    for row, kind in enumerate(layout.kinds):
        previous = layout.kinds[row - 1] if row else None
        if kind is RowKind.GROUP:
            entry = sheet.rows[row][0]
            is_outer = layout.kinds[row + 1 : row + 2] == [RowKind.GROUP]
            if previous is RowKind.GROUP:
                groups = [groups[-1], entry]
            elif is_outer or len(groups) < 2 or groups[-1].columns != entry.columns:
                groups = [entry]
            else:
                groups = [groups[0], entry]
        elif kind is RowKind.HEADER and previous is RowKind.DATA:
            groups = []
        title = titles.get(row, title)
        by_row.append(title + groups)
    return by_row


def _block_titles(sheet: Sheet, layout: Layout) -> dict[int, list[Entry]]:
    """Where a header repeats under another corner (`Campus`, `Shelf`), that names its block."""
    corners: dict[int, list[Entry]] = {}
    for kind, run in groupby(range(sheet.height), layout.kinds.__getitem__):
        if kind is RowKind.HEADER:
            rows = list(run)
            corners[rows[0]] = list(sheet.down(0, rows))
    repeats = Counter(text for block in corners.values() for text in {e.text for e in block})
    if len(corners) < 2 or not all(corners.values()):
        return {}
    return {
        row: [
            entry
            for entry in block
            if repeats[entry.text] == 1
            and entry.is_text
            and not _GENERIC_CORNER.fullmatch(entry.text)
            and set(entry.columns) <= {0, *layout.label_columns}
        ]
        for row, block in corners.items()
    }


def labels_by_row(sheet: Sheet, layout: Layout) -> list[RowLabels]:
    labels: list[RowLabels] = [{} for _ in range(sheet.height)]
    record: RowLabels = {}
    for row, kind in enumerate(layout.kinds):
        if kind is RowKind.DATA:
            record = labels[row]
            for column in layout.label_columns:
                if (entry := sheet.at(row, column)) is not None and not _is_score(entry):
                    is_ditto = entry.text in DITTO and row > 0
                    labels[row][column] = labels[row - 1].get(column, entry) if is_ditto else entry
        elif kind is RowKind.WRAPPED:
            for line in sheet.rows[row]:
                if first := record.get(line.cell.column):
                    record[line.cell.column] = replace(first, text=f"{first.text} {line.text}")
    for index, column in enumerate(layout.label_columns):
        if not any(row[column].is_tick for row in labels if column in row):
            _continue_labels(sheet, layout, labels, index)
    if len(layout.label_columns) > 1:
        _give_mean_its_group(labels, *layout.label_columns[:2])
    return [_without_displaced(own, row) for row, own in enumerate(labels)]


def _give_mean_its_group(labels: list[RowLabels], outer: int, inner: int) -> None:
    """A ruled-off mean is that of the group above it, if the table has no other group."""
    grouped = [
        row
        for row, own in enumerate(labels)
        if outer in own and own.get(inner, own[outer]) is not own[outer]
    ]
    if len({labels[row][outer] for row in grouped}) == 1 and grouped[-1] + 1 < len(labels):
        following = labels[grouped[-1] + 1]
        if inner in following and following[inner].is_mean:
            following.setdefault(outer, labels[grouped[-1]][outer])


def _without_displaced(labels: RowLabels, row: int) -> RowLabels:
    """Centred labels of unequal length start in different columns, yet none heads another."""
    taken = {column for entry in labels.values() if row in entry.rows for column in entry.columns}
    return {
        column: entry
        for column, entry in labels.items()
        if row in entry.rows or entry.cell.column in taken or taken.isdisjoint(entry.columns)
    }


def _is_score(entry: Entry) -> bool:
    """Unlike a width of 0.75 or a version 2.0, a score among labels does not name its row."""
    if not entry.cell.column or not entry.decimals or entry.number is None:
        return False
    return entry.number.value >= 10 or entry.decimals > 2 or len(entry.parts) > 1


def _continue_labels(sheet: Sheet, layout: Layout, labels: list[RowLabels], index: int) -> None:
    """Fills a label column's blanks with the label that is printed once for several rows."""
    column, outer = layout.label_columns[index], layout.label_columns[:index]
    has_inner = index + 1 < len(layout.label_columns)
    blocks = _ruled_blocks(sheet, layout, column)
    for block in blocks:
        printed = [row for row in block if column in labels[row]]
        if not printed or len(printed) == len(block):
            continue
        if index and any(len(labels[row][column].columns) > 1 for row in printed):
            continue  # A long label that reaches into this column is none of its own.
        is_centred = abs(2 * printed[0] - block[0] - block[-1]) <= 1 and len(blocks) > 1
        if len(printed) == 1 and (is_centred or (not outer and has_inner)):
            for row in block:
                labels[row][column] = labels[printed[0]][column]
        elif not outer and printed[0] != block[0] and 2 * len(printed) <= len(block):
            _spread_centred(labels, block, printed, column)
        else:
            for above, row in pairwise(block):
                is_same = all(labels[row].get(c) is labels[above].get(c) for c in outer)
                if column in labels[above] and is_same and (has_inner or not outer):
                    labels[row].setdefault(column, labels[above][column])


def _spread_centred(
    labels: list[RowLabels], block: list[int], printed: list[int], column: int
) -> None:
    """Labels set in the middle of their rows reach as far down as they do up."""
    start = 0
    for row, following in zip(printed, [*printed[1:], None], strict=True):
        middle = block.index(row)
        limit = len(block) if following is None else block.index(following)
        stop = limit if following is None else min(limit, 2 * middle - start + 1)
        for covered in block[start:stop]:
            labels[covered][column] = labels[row][column]
        start = stop


def _ruled_blocks(sheet: Sheet, layout: Layout, column: int) -> list[list[int]]:
    """The runs of data rows that no rule, group row or header parts in this column."""
    rows = [row for row, kind in enumerate(layout.kinds) if kind is RowKind.DATA]
    is_lattice = len(rows) > 2 and all(sheet.is_ruled(row, column) for row in rows[1:])
    blocks: list[list[int]] = []
    for row in rows:
        is_parted = sheet.is_ruled(row, column) and not is_lattice
        if not blocks or is_parted or layout.kinds[row - 1] in (RowKind.HEADER, RowKind.GROUP):
            blocks.append([])
        blocks[-1].append(row)
    return blocks


def label_columns_by_column(layout: Layout, paths: ColumnPaths) -> list[list[int]]:
    """For each column, the label columns that name its rows: a table may be set in two halves."""
    labels = layout.label_columns
    heads = {column: paths[column][-1].text if paths[column] else "" for column in labels}
    starts = [0]
    for before, column in pairwise(labels):
        follows_values = any(paths[between] for between in range(before + 1, column))
        if follows_values and heads[column] == heads[labels[0]] and column + 1 < len(paths):
            starts.append(column)
    by_column: list[list[int]] = []
    for start, stop in pairwise([*starts, len(paths)]):
        by_column += [[column for column in labels if start <= column < stop]] * (stop - start)
    return by_column
