"""Tables that run on over several pages."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile

from kg.extract.readers.pdf.captions import CONTINUED, Caption, find_captions
from kg.extract.readers.pdf.drawing import Drawing
from kg.extract.readers.pdf.geometry import Rect
from kg.extract.readers.pdf.grids import build_grid
from kg.extract.readers.pdf.layout import Layout, lay_out
from kg.extract.readers.pdf.parts import split_region
from kg.extract.readers.pdf.regions import candidate_regions, choose_regions
from kg.extract.readers.pdf.walk import BELOW, grow
from kg.extract.readers.tables.grid import MAX_CELLS, Grid, Rule
from kg.extract.readers.tables.numbers import parse_number

UNNUMBERED = "Unnumbered table"

_MARGIN = 0.2
"""The share of a page's height, at its top and bottom, in which a broken table starts and ends."""
_RUNS_ON = "(continued)"
_FIRST_LINES_TRIED = 4


def follow_on(
    grid: Grid, layout: Layout, read: Callable[[int], Drawing], page_count: int
) -> Iterator[tuple[Grid, Layout, Rect]]:
    """The pieces of a table that stand, without a caption, at the top of the next pages."""
    box = Rect(*(grid.box or (0, 0, 0, 0))).turned(layout.angle)
    while layout.number < page_count and _ends_page(box, layout):
        layout = lay_out(read(layout.number + 1), layout.number + 1, layout.angle)
        found = _piece_at_top(grid, box, layout)
        if not found:
            return
        piece, box = found
        yield piece, layout, box


def _ends_page(box: Rect, layout: Layout) -> bool:
    under = [line for line in layout.lines if line.top > box.bottom and line.shared_width(box) > 0]
    low = box.bottom > layout.frame.bottom - _MARGIN * layout.frame.height
    return low and len(under) <= 3 and sum(line in layout.prose for line in under) <= 1


def _piece_at_top(grid: Grid, box: Rect, layout: Layout) -> tuple[Grid, Rect] | None:
    captions = find_captions(layout)
    regions = choose_regions(layout, candidate_regions(layout, captions), BELOW)
    claimed = {line for region in regions for line in region.lines}
    upright = [line for line in layout.lines if not line.angle]
    for line in sorted(upright, key=lambda line: line.top)[:_FIRST_LINES_TRIED]:
        if line.top > layout.frame.top + _MARGIN * layout.frame.height or line in claimed:
            break
        region = grow(layout, captions, Caption.at(box, line.top - 8, line), BELOW)
        if not region.lines or not claimed.isdisjoint(region.lines):
            continue
        for part in split_region(region, layout)[:1]:
            piece = build_grid(part, layout, grid.label, _RUNS_ON)
            is_as_wide = abs(part.box.width - box.width) < 0.1 * box.width
            if (_width(piece) == _width(grid) and is_as_wide) or _has_same_labels(piece, grid):
                return piece, part.box
    return None


def join_continued(grids: list[Grid]) -> list[Grid]:
    """Each table's pieces as one grid, with its header once."""
    joined: list[Grid] = []
    latest: dict[str, int] = {}
    for grid in grids:
        index = latest.get(grid.label)
        if index is not None and _continues(grid, joined[index]):
            start = joined[index]
            fits = len(start.cells) + len(grid.cells) <= MAX_CELLS
            if fits and _has_same_columns(grid, start):
                joined[index] = _appended(start, grid)
                continue
            grid = replace(grid, caption=start.caption)
        latest[grid.label] = len(joined)
        joined.append(grid)
    return joined


def _continues(piece: Grid, start: Grid) -> bool:
    says_so = not piece.caption or bool(CONTINUED.search(piece.caption))
    is_next = piece.page != start.page and piece.label != UNNUMBERED
    return is_next and (says_so or piece.caption == start.caption)


def _has_same_columns(piece: Grid, start: Grid) -> bool:
    """A piece with a header of its own continues the table sideways."""
    if _width(piece) != _width(start):
        return False
    upper, lower = _row_texts(start), _row_texts(piece)
    head = list(takewhile(lambda row: not _has_numbers(row), lower))
    is_new = len(head) < len(lower) and any(len(row) > 1 and row not in upper for row in head)
    if (is_new and _is_mostly_numbers(upper)) or (
        lower[0] != upper[0] and _has_same_labels(piece, start)
    ):
        return False
    starts_with_digits = any(text[:1].isdigit() for text in lower[0][1:])
    return starts_with_digits or piece.caption == _RUNS_ON or lower[0] == upper[0]


def _has_numbers(row: list[str]) -> bool:
    return any(map(parse_number, row[1:]))


def _is_mostly_numbers(rows: list[list[str]]) -> bool:
    return 2 * sum(map(_has_numbers, rows)) >= len(rows)


def _has_same_labels(piece: Grid, start: Grid) -> bool:
    """Whether the first columns read the same, from the header down."""
    ours, theirs = ([c.text for c in grid.cells if c.column == 0] for grid in (piece, start))
    return len(ours) > 2 and ours == theirs


def _appended(start: Grid, piece: Grid) -> Grid:
    upper, lower = _row_texts(start), _row_texts(piece)
    repeated = next(
        (row for row, (a, b) in enumerate(zip(upper, lower, strict=False)) if a != b), 0
    )
    shift = len(upper) - repeated
    cells = [replace(cell, row=cell.row + shift) for cell in piece.cells if cell.row >= repeated]
    rules = [
        Rule(rule.row + shift, rule.first_column, rule.last_column)
        for rule in piece.rules
        if rule.row > repeated
    ]
    return replace(
        start,
        cells=(*start.cells, *cells),
        rules=(*(rule for rule in start.rules if rule.row < len(upper)), *rules),
        notes=piece.notes or start.notes,
    )


def _width(grid: Grid) -> int:
    return max(cell.column + cell.column_span for cell in grid.cells)


def _row_texts(grid: Grid) -> list[list[str]]:
    rows: list[list[str]] = [[] for _ in range(max(c.row + c.row_span for c in grid.cells))]
    for cell in grid.cells:
        rows[cell.row].append(cell.text)
    return rows
