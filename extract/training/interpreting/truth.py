"""Finds complete labels in a document's cells, by their numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from kg.extract.document import Cell, Document
from kg.extract.evaluation.agreement import compared, is_among, names_model
from kg.extract.evaluation.complete_labels import (
    CompleteLabels,
    LabelledColumn,
    LabelledRow,
    LabelledTable,
    printed_number,
)
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.layout import Levels
from kg.extract.interpretation.proposals.lines import Level

_LEAST_FIT = 0.3
Place = tuple[int, int]
"""Of a table in its document, and of a cell in that table."""


class CellTruth(NamedTuple):
    row: LabelledRow
    column: LabelledColumn


@dataclass
class Truth:
    kinds: dict[int, str] = field(default_factory=dict)
    """Of the tables that are labelled, and whose labels were found."""
    cells: dict[Place, CellTruth] = field(default_factory=dict)

    def of(self, table: int, cells: Iterable[int]) -> list[CellTruth]:
        return [self.cells[table, cell] for cell in cells if (table, cell) in self.cells]


def find_truth(document: Document, labels: CompleteLabels) -> Truth:
    truth = Truth()
    for labelled in (*labels.tables, *labels.appendix):
        tables = _tables_called(labelled, document)
        cells = {
            (number, index): cell
            for number in tables
            for index, cell in enumerate(document.tables[number].cells)
            if cell.value is not None and not cell.is_header
        }
        found = dict(_find_values(labelled, cells))
        wanted = sum(bool(value) for row in labelled.rows for value in row.values)
        if labelled.kind != "skip" and 2 * len(found) >= wanted:
            truth.kinds |= dict.fromkeys(tables, labelled.kind)
            truth.cells |= found
    return truth


def _tables_called(labelled: LabelledTable, document: Document) -> list[int]:
    """A label for Table 2 is also one for its parts, 2(a) and 2(b)."""
    name = re.compile(rf"(?:^|\s){re.escape(labelled.table)}(?:\(\w+\))?$")
    return [
        number
        for number, table in enumerate(document.tables)
        if name.search(table.label) and (not table.page or labelled.page in (None, table.page))
    ]


def _find_values(
    labelled: LabelledTable, cells: dict[Place, Cell]
) -> Iterator[tuple[Place, CellTruth]]:
    """Of the cells with a value's number, it is the one in line with its neighbours' cells."""
    holding = defaultdict[Decimal | None, list[Place]](list)
    for place, cell in cells.items():
        holding[abs(cell.value or Decimal(0))].append(place)
    rows = (*labelled.rows, *labelled.ablations)
    wanted = [
        (row, column, holding[printed_number(value)])
        for row in range(len(rows))
        for column, value in enumerate(rows[row].values)
        if value
    ]

    def lines(row: int, column: int, place: Place, is_turned: bool) -> list[tuple[object, ...]]:
        cell = cells[place]
        along, across = (cell.row_index, cell.column_index)[:: -1 if is_turned else 1]
        return [("row", row, place[0], along), ("column", column, place[0], across, cell.part)]

    def votes(is_turned: bool) -> dict[tuple[object, ...], float]:
        """A value that stands in one cell says most about where its row and its column are."""
        counted = defaultdict[tuple[object, ...], float](float)
        for row, column, places in wanted:
            for line in {x for place in places for x in lines(row, column, place, is_turned)}:
                counted[line] += 1 / len(places)
        return counted

    is_turned = max((False, True), key=lambda way: _most_votes(votes(way)))
    counted, taken = votes(is_turned), set[Place]()
    for row, column, places in wanted:
        fits = {
            place: sum(counted[line] for line in lines(row, column, place, is_turned))
            + names_model(" ".join(cells[place].row + cells[place].column), rows[row].model)
            + _is_headed(cells[place], labelled.columns[column])
            + cells[place].bold / 100
            for place in places
            if place not in taken
        }
        if fits:
            taken.add(best := max(fits, key=fits.__getitem__))
            yield best, CellTruth(rows[row], labelled.columns[column])


def _most_votes(votes: dict[tuple[object, ...], float]) -> float:
    """The sum over the labelled rows and columns of what their best lines got."""
    best = defaultdict[object, float](float)
    for line, count in votes.items():
        best[line[:2]] = max(best[line[:2]], count)
    return sum(best.values())


def _is_headed(cell: Cell, column: LabelledColumn) -> bool:
    names = (*column.dataset, *column.metric, *(column.subset or ()))
    return any(is_among(label, names) for label in (*cell.row, *cell.column))


def model_levels(
    levels: Levels, table: int, truth: Truth, method: Sequence[str]
) -> list[Level | None]:
    """The levels whose labels best name the labelled models, and part them from the others.

    None stands for a table of one model that no header names."""
    fit, named = defaultdict[Level, float](float), defaultdict[Level, set[str]](set)
    for line in (*levels.rows, *levels.columns):
        for row, column in truth.of(table, line.cells):
            for label, level in line.path if row.role != "ablation" else ():
                fit[level] += _naming(
                    f"{level.heading} " * (label.text in "✓✔√") + label.text, row, column, method
                )
                named[level].add(label.raw)
    count = sum(len(truth.of(table, line.cells)) for line in levels.rows)
    fits = {x: fit[x] / count + 0.3 * (len(named[x]) < len(x.labels)) for x in named if fit[x] > 0}
    best = max(fits.values(), default=0)
    if best > _LEAST_FIT:
        return [level for level in fits if fits[level] > max(best - 0.15, _LEAST_FIT)]
    found = [cell for line in levels.rows for cell in truth.of(table, line.cells)]
    numbers = sum(len(line.cells) for line in levels.rows)
    return [None] if len({x.row.model for x in found}) == 1 and 2 * count > numbers else []


def _naming(label: str, row: LabelledRow, column: LabelledColumn, method: Sequence[str]) -> float:
    if not compared(label):
        return 0
    if is_among(label, (*column.dataset, *column.metric, *(column.subset or ()))):
        return -1
    if lexicon.OURS.search(label) or names_model(label, method):
        return 1
    if names_model(label, row.model):
        return 0.7
    return 0.35 * any(compared(label) in compared(name) for name in row.model)
