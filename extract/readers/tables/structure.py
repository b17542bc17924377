"""From a grid of text to a table in which every number knows its row and column headers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kg.extract.document import Cell, Table
from kg.extract.readers.tables.column_paths import column_paths_by_row
from kg.extract.readers.tables.entries import Entry, Part, Sheet
from kg.extract.readers.tables.grid import Grid, GridCell
from kg.extract.readers.tables.layout import RowKind, find_layout
from kg.extract.readers.tables.markup import plain_text
from kg.extract.readers.tables.notes import find_notes, noted_marks
from kg.extract.readers.tables.parts import Path, name_parts, names_in_caption, split_bracketed
from kg.extract.readers.tables.row_paths import (
    groups_by_row,
    label_columns_by_column,
    labels_by_row,
)
from kg.extract.readers.tables.spread_rows import fold_spread_rows

_DIGIT = re.compile(r"\d")


def build_table(grid: Grid) -> Table:
    """Finds the grid's headers and labels, and reads its numbers."""
    caption = plain_text(grid.caption)
    sheet = Sheet(fold_spread_rows(grid), noted_marks(grid.notes, grid.caption))
    cells = tuple(_cells(sheet, caption)) if sheet.entries else ()
    marks = (mark for entry in sheet.entries for mark in entry.marks)
    return Table(
        label=grid.label,
        caption=caption,
        cells=cells,
        page=grid.page,
        box=grid.box,
        ruled_rows=tuple(sorted(row for row in sheet.rules if row < sheet.height)),
        notes=find_notes(marks, grid.notes, grid.caption),
    )


@dataclass(frozen=True, slots=True)
class _Headers:
    row: Path = ()
    row_heads: Path = ()
    column: Path = ()
    marks: tuple[str, ...] = ()


def _cells(sheet: Sheet, caption: str) -> Iterator[Cell]:
    layout = find_layout(sheet)
    paths = column_paths_by_row(sheet, layout)
    groups = groups_by_row(sheet, layout)
    labels = labels_by_row(sheet, layout)
    label_columns = label_columns_by_column(layout, paths[0])

    def row_headers(row: int, columns: list[int]) -> _Headers:
        heads = dict.fromkeys(groups[row], "")
        for column in columns:
            if (label := labels[row].get(column)) and not label.is_filler:
                heads.setdefault(label, paths[row][column][-1].text if paths[row][column] else "")
        marks = tuple(mark for label in heads for mark in label.marks)
        return _Headers(tuple(label.text for label in heads), tuple(heads.values()), (), marks)

    for row, entries in enumerate(sheet.rows):
        named_by: list[int] | None = None
        beside = _Headers()
        for entry in entries:
            column = entry.cell.column
            is_label = column in layout.label_columns and not _is_stray_score(entry)
            if is_label or layout.kinds[row] is not RowKind.DATA:
                yield _cell(entry, _Headers(), is_header=True)
                continue
            if label_columns[column] is not named_by:
                named_by = label_columns[column]
                beside = row_headers(row, named_by)
            above = paths[row][column]
            if len(entry.columns) > 1:
                above = [head for head in above if head in paths[row][entry.columns[-1]]] or above
            marks = beside.marks + tuple(mark for head in above for mark in head.marks)
            headers = _Headers(beside.row, beside.row_heads, tuple(h.text for h in above), marks)
            yield from _data_cells(entry, headers, caption)


def _is_stray_score(entry: Entry) -> bool:
    """A score in a column that otherwise holds words, as in a table with models as columns."""
    return entry.cell.column > 0 and entry.decimals > 0


def _data_cells(entry: Entry, headers: _Headers, caption: str) -> list[Cell]:
    parts, count = entry.parts, len(entry.parts)
    is_bracketed = count == 1 and "(" in entry.text
    if is_bracketed and (split := split_bracketed(entry, headers.column, caption)):
        parts, named = split[0], [replace(headers, column=column) for column in split[1]]
    elif count <= 1:
        return [_cell(entry, headers, part=parts[0] if parts else None)]
    elif columns := name_parts(headers.column, count):
        named = [replace(headers, column=column) for column in columns]
    elif rows := name_parts(headers.row, count):
        named = [replace(headers, row=row) for row in rows]
    elif not entry.decimals:
        return [_cell(entry, headers)]  # `3/10` may be a fraction or a date.
    elif names := names_in_caption(caption, count):
        named = [replace(headers, column=(*headers.column, name)) for name in names]
    else:
        named = [headers] * count
    return [
        _cell(entry, named[index], part=part, index=index)
        for index, part in enumerate(parts)
        if part.text
    ]


def _cell(
    entry: Entry,
    headers: _Headers,
    *,
    part: Part | None = None,
    index: int = 0,
    is_header: bool = False,
) -> Cell:
    source = entry.cell
    number = part.number if part else None
    marks = (number.marks if number else entry.marks) + headers.marks
    return Cell(
        text=number.text if number else part.text if part else entry.text,
        row_index=source.row,
        column_index=entry.columns.start,
        part=index,
        row_span=source.row_span,
        column_span=len(entry.columns),
        is_header=is_header,
        value=number.value if number else None,
        spread=number.spread if number else None,
        unit=number.unit if number else None,
        change=number.change if number else None,
        signed=number.signed if number else False,
        marks=tuple(dict.fromkeys(marks)) if marks else (),
        bold=bool(source.bold) and _is_bold(source, part),
        underlined=source.underlined,
        shaded=source.shaded,
        row=headers.row,
        column=headers.column,
        row_heads=headers.row_heads,
        page=source.page,
        box=source.box,
    )


def _is_bold(cell: GridCell, part: Part | None) -> bool:
    """A number is bold if its first digit is, and text if half of it is."""
    if part is None:
        return 2 * sum(end - start for start, end in cell.bold) >= len(cell.text.strip())
    digit = _DIGIT.search(cell.text, part.start) if part.number else None
    return digit is not None and any(start <= digit.start() < end for start, end in cell.bold)
