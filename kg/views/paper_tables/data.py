"""Tables for programs: one JSON object a table, or one CSV row a cell."""

from dataclasses import asdict
from typing import IO

from kg.views.paper_tables.slots import Papers
from kg.views.tables.rows import RowFormat, write_rows

FORMAT_VERSION = 1
PATH_SEPARATOR = " > "

_TABLE_KEYS = (
    "format_version", "source", "label", "caption", "page", "box", "section", "notes", "mentions",
    "cells",
)  # fmt: skip
_CSV_COLUMNS = (
    "source", "table", "page", "row", "column", "text", "value", "spread", "unit", "bold",
    "underlined", "shaded", "marks", "row_index", "column_index", "caption",
)  # fmt: skip


def write_jsonl(papers: Papers, output: IO[str]) -> None:
    objects = (
        asdict(table)
        | {"format_version": FORMAT_VERSION, "source": str(path), "notes": dict(table.notes)}
        for path, document in papers
        for table in document.tables
    )
    write_rows(objects, _TABLE_KEYS, RowFormat.JSONL, output)


def write_csv(papers: Papers, output: IO[str]) -> None:
    """Headers and row labels have no rows of their own: they are in each cell's paths."""
    rows = (
        asdict(cell)
        | {"source": str(path), "table": table.label, "caption": table.caption}
        | {"row": PATH_SEPARATOR.join(cell.row), "column": PATH_SEPARATOR.join(cell.column)}
        for path, document in papers
        for table in document.tables
        for cell in table.cells
        if not cell.is_header
    )
    write_rows(rows, _CSV_COLUMNS, RowFormat.CSV, output)
