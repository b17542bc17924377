"""Spreads and gains that are printed in a row of their own, under the scores they belong to."""

import re
from dataclasses import replace

from kg.extract.readers.tables.grid import Grid, GridCell
from kg.extract.readers.tables.numbers import parse_number

_ANNEX = re.compile(r"(?:[\^_]\{)?[±(]")


def fold_spread_rows(grid: Grid) -> Grid:
    """Moves each into its score's cell, so that `(0.4)` is not taken for a score."""
    rows = {cell.row for cell in grid.cells} - {
        cell.row for cell in grid.cells if not _ANNEX.match(cell.text)
    }
    if not rows:
        return grid
    cells = {(cell.row, cell.column): cell for cell in grid.cells}
    for row in sorted(rows):
        annexes = [cell for cell in grid.cells if cell.row == row]
        folded = [_folded(cells.get((row - 1, annex.column)), annex) for annex in annexes]
        if all(folded):
            cells.update({(cell.row, cell.column): cell for cell in folded if cell})
            for annex in annexes:
                cells.pop((row, annex.column), None)
    return replace(grid, cells=tuple(cells.values()))


def _folded(score: GridCell | None, annex: GridCell) -> GridCell | None:
    if score is None:
        return None
    text = f"{score.text} {annex.text}"
    alone, whole = parse_number(score.text), parse_number(text)
    if alone and whole and (alone.spread, alone.change) != (whole.spread, whole.change):
        return replace(score, text=text)
    return None
