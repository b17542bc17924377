"""Finds a cell again among the results of another model, reader or version of the paper."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from kg.ontology.records import Box, Evidence, Result, fold
from kg.ontology.registry import name_key

MIN_SHARED_AREA = 0.5
"""Of the smaller of two boxes."""


class CellFinder:
    """`same_cell` for many cells, without looking at every result for each."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._results: list[Result] = []
        self._near: dict[object, list[int]] = defaultdict(list)
        for result in results:
            self.add(result)

    def add(self, result: Result) -> int:
        for key in _nearness(result):
            self._near[key].append(len(self._results))
        self._results.append(result)
        return len(self._results) - 1

    def find(self, wanted: Result, *, same_file: bool) -> list[int]:
        near = sorted({place for key in _nearness(wanted) for place in self._near.get(key, ())})
        found = same_cell(wanted, [self._results[place] for place in near], same_file=same_file)
        return [near[n] for n in found]


def _nearness(result: Result) -> list[object]:
    cell = result.evidence
    return [result.printed, *([(cell.page, cell.column)] if cell and cell.box else [])]


def same_cell(wanted: Result, results: Sequence[Result], *, same_file: bool) -> list[int]:
    """The places of the results from `wanted`'s cell, of which there may be several or none.

    In another file the printed text must agree too, so that no verdict lands on a revised number.
    """
    cell = wanted.evidence
    if cell is None:
        return [n for n, result in enumerate(results) if _import_key(result) == _import_key(wanted)]
    cells = {n: result.evidence for n, result in enumerate(results) if result.evidence}
    alike = {n: found for n, found in cells.items() if results[n].printed == wanted.printed}

    def among(candidates: dict[int, Evidence], fits: Callable[[Evidence], bool]) -> list[int]:
        return [n for n, found in candidates.items() if fits(found)]

    if same_file and cell.box:
        # The parts of "88.1/90.3" may share a box, and then differ in text and column.
        return (
            among(alike, lambda found: _overlap(cell, found) and not _is_other_part(cell, found))
            or among(cells, lambda found: _overlap(cell, found) and found.column == cell.column)
            or among(alike, lambda found: not found.box and _headers(found) == _headers(cell))
        )
    if exact := among(alike, lambda found: _headers(found) == _headers(cell)):
        return exact
    moved = among(alike, lambda found: _innermost(found) == _innermost(cell))
    is_renumbered = not same_file or all(cells[n].table == cell.table for n in moved)
    return moved if is_renumbered and len({_headers(cells[n]) for n in moved}) == 1 else []


def _import_key(result: Result) -> object:
    place = (result.leaderboard.folded(), result.model, result.split, result.conditions)
    return result.evidence, result.printed, place


def _headers(cell: Evidence) -> object:
    return cell.table, cell.row, cell.column, cell.sentence


def _innermost(cell: Evidence) -> object:
    return [fold(label) for label in (*cell.row[-1:], *cell.column[-1:], cell.sentence or "")]


def _is_other_part(one: Evidence, other: Evidence) -> bool:
    """The halves of "16.1/16.1" differ only in the last label of their columns."""
    if one.box != other.box or one.column[:-1] != other.column[:-1] or len(one.column) < 2:
        return False
    return name_key(one.column[-1]) != name_key(other.column[-1])


def _overlap(one: Evidence, other: Evidence) -> bool:
    if one.page != other.page or not one.box or not other.box:
        return False
    a, b = one.box, other.box
    shared = _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))
    return a == b or shared > MIN_SHARED_AREA * min(_area(a), _area(b))


def _area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)
