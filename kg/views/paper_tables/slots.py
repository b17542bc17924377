"""A table's cells by their place, for the formats that draw it."""

from collections.abc import Iterable
from pathlib import Path

from kg.extract.document import Cell, Document, Table

Papers = Iterable[tuple[Path, Document]]
Slot = list[Cell]
"""The cells in one place: none, one, or the parts of `88.1/90.3`."""


def slots_of(table: Table) -> list[list[Slot]]:
    """Row by row. A cell that spans several places stands in the first."""
    height = max((cell.row_index + 1 for cell in table.cells), default=0)
    width = max((cell.column_index + cell.column_span for cell in table.cells), default=0)
    rows: list[list[Slot]] = [[[] for _ in range(width)] for _ in range(height)]
    for cell in table.cells:
        rows[cell.row_index][cell.column_index].append(cell)
    return rows
