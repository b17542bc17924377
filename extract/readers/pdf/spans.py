"""How far a cell spans beyond the columns and rows that its text touches."""

import math
from dataclasses import dataclass, field

from kg.extract.readers.pdf.blocks import Block
from kg.extract.readers.pdf.columns import Columns
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.tight import is_aligned

_OFF_CENTRE = 6.0
"""Being this many points off centre cancels the merit of spanning one more column."""
_MAX_HEADER_ROWS = 5

Span = tuple[int, int]


@dataclass(slots=True)
class Lattice:
    blocks: list[Block]
    """In the order of drawing."""
    columns: Columns
    rows: list[Rect]
    rules: list[Rect]
    verticals: list[Rect]
    shades: list[Rect]
    owners: dict[tuple[int, int], Block] = field(default_factory=dict)

    def settle(self) -> None:
        """Give each place one owner. Cells that start in the same place become one."""
        kept = []
        for block in sorted(self.blocks, key=lambda block: (len(block.rows), len(block.columns))):
            free = [row for row in block.rows if self.is_free(row, block.columns)]
            if not free:
                places = ((row, column) for row in block.rows for column in block.columns)
                owner = next(self.owners[place] for place in places if place in self.owners)
                columns = owner.first_column, owner.last_column
                if block.is_numeric or not owner.is_numeric or len(block.columns) == 1:
                    owner.absorb(block)  # But a remark across the table must not spoil a score.
                owner.first_column, owner.last_column = columns
                continue
            block.first_row = block.last_row = free[0]
            while block.last_row + 1 in free:
                block.last_row += 1
            self.claim(block)
            kept.append(block)
        self.blocks = sorted(kept, key=lambda block: block.lines[0].order)

    def claim(self, block: Block) -> None:
        self.owners.update({(row, column): block for row in block.rows for column in block.columns})

    def is_free(self, row: int, columns: range) -> bool:
        return not any((row, column) in self.owners for column in columns)

    def holds_numbers(self, column: int) -> bool:
        cells = [self.owners.get((row, column)) for row in range(len(self.rows))]
        return sum(1 if cell.is_numeric else -1 for cell in cells if cell) > 0

    def rules_above(self, row: int) -> list[Rect]:
        top = self.rows[row - 1].middle if row else -math.inf
        bottom = self.rows[row].middle if row < len(self.rows) else math.inf
        return [rule for rule in self.rules if top < rule.middle <= bottom]

    def columns_along(self, rule: Rect) -> list[int]:
        return [
            index
            for index, extent in enumerate(self.columns.extents)
            if rule.shared_width(extent) > 0.5 * min(extent.width, rule.width)
        ]


def span_rows(lattice: Lattice) -> None:
    drawn_in: dict[Block, int] = {}
    blocks = lattice.blocks
    for index in reversed(range(len(blocks))):
        block = blocks[index]
        top, bottom = _free_rows(lattice, block)
        drawn = _row_drawn_in(blocks, index, drawn_in)
        drawn_in[block] = drawn = drawn if top <= drawn <= bottom else block.first_row
        if top < bottom:
            block.first_row, block.last_row = _row_span(lattice, block, (top, bottom), drawn)
            lattice.claim(block)


def _row_drawn_in(blocks: list[Block], index: int, drawn_in: dict[Block, int]) -> int:
    """TeX draws a cell of several rows together with the first of them, or the last."""
    block = blocks[index]
    if index + 1 < len(blocks) and blocks[index + 1].first_column > block.last_column:
        return (
            drawn_in[blocks[index + 1]] if _is_near(block, blocks[index + 1]) else block.first_row
        )
    column = block.first_column
    for before in reversed(blocks[max(index - 4, 0) : index]):
        if before.last_column < column and before.middle < block.top:
            return before.first_row
        if before.last_column >= column or abs(before.middle - block.middle) > 1:
            break
        column = before.first_column
    return block.first_row


def _is_near(block: Block, following: Block) -> bool:
    """A row that ends early is followed by the next row, which is no sign of a span."""
    return following.first_row <= block.last_row or following.first_column == block.last_column + 1


def _free_rows(lattice: Lattice, block: Block) -> Span:
    def is_open(row: int, boundary: int) -> bool:
        return (
            0 <= row < len(lattice.rows)
            and lattice.is_free(row, block.columns)
            and not any(r.left < block.centre < r.right for r in lattice.rules_above(boundary))
        )

    top, bottom = block.first_row, block.last_row
    while is_open(top - 1, top):
        top -= 1
    while is_open(bottom + 1, bottom + 1):
        bottom += 1
    return top, bottom


def _row_span(lattice: Lattice, block: Block, free: Span, drawn: int) -> Span:
    rows = lattice.rows
    top, bottom = free
    size = block.lines[0].size

    def offset(first: int, last: int) -> float:
        return abs((rows[first].top + rows[last].bottom) / 2 - block.middle) / size

    floats = len(block.rows) > 1 or (
        offset(block.first_row, block.last_row) > 0.3 and len(block.lines) == 1
    )
    fenced = all(
        row in (0, len(rows)) or lattice.rules_above(row) for row in (top, bottom + 1)
    )  # fmt: skip
    if drawn < block.first_row or (floats and drawn == block.first_row):
        if fenced and drawn == top and offset(top, bottom) < 1.3:
            return top, bottom
        if not (fenced and offset(top, bottom) < 0.3):
            lasts = range(block.last_row, bottom + 1)
            return drawn, min(lasts, key=lambda last: offset(drawn, last))
    is_label = (
        not block.is_numeric
        and len(block.text) > 1
        and (block.first_column == 0 or (block.first_column == 1 and not lattice.holds_numbers(1)))
    )
    if fenced and offset(top, bottom) < 0.8 and (floats or (is_label and top < block.first_row)):
        return top, bottom
    if drawn > block.last_row and offset(top, drawn) < 1.3 and top < block.first_row:
        return min(range(top, block.first_row + 1), key=lambda first: offset(first, drawn)), drawn
    return block.first_row, block.last_row


def span_columns(lattice: Lattice) -> None:
    by_row: dict[int, list[Block]] = {}
    for block in sorted(lattice.blocks, key=lambda block: block.first_column):
        by_row.setdefault(block.first_row, []).append(block)
    for row, blocks in by_row.items():
        plain = _repeats_under(blocks, by_row.get(row + 1, []))
        options = [_column_options(lattice, block, blocks, plain.get(block)) for block in blocks]
        for block, (first, last) in zip(blocks, _best_choice(options), strict=True):
            block.first_column, block.last_column = first, last
            lattice.claim(block)


def _repeats_under(row: list[Block], under: list[Block]) -> dict[Block, Span]:
    """Over `EM F1 EM F1`, two headers take one half each, wherever in it they stand."""
    if any("." in block.text and block.is_numeric for block in (*row, *under)):
        return {}
    texts = [block.text for block in under]
    for start, text in enumerate(texts):
        if text not in texts[start + 2 :]:
            continue
        period = texts.index(text, start + 1) - start
        unit, stop = texts[start : start + period], start + period
        while texts[stop : stop + period] == unit:
            stop += period
        spans: dict[Block, Span] = {}
        for index in range(start, stop, period):
            first, last = under[index].first_column, under[index + period - 1].last_column
            over = [b for b in row if b.last_column >= first and b.first_column <= last]
            if len(over) == 1 and first <= over[0].first_column and over[0].last_column <= last:
                spans[over[0]] = first, last
        if period > 1 and len(spans) == (stop - start) // period > 1:
            return spans
    return {}


def _best_choice(options: list[dict[Span, float]]) -> list[Span]:
    """One span for each cell of a row, without overlap, with the highest sum of merits."""
    best: dict[int, tuple[float, list[Span]]] = {-1: (0.0, [])}
    for merits in options:
        extended: dict[int, tuple[float, list[Span]]] = {}
        for (first, last), merit in merits.items():
            for end, (total, spans) in best.items():
                if end < first and (last not in extended or total + merit > extended[last][0]):
                    extended[last] = (total + merit, [*spans, (first, last)])
        best = extended
    return max(best.values())[1]


def _column_options(
    lattice: Lattice, block: Block, row: list[Block], repeated: Span | None
) -> dict[Span, float]:
    own = (block.first_column, block.last_column)
    left, right = _free_columns(lattice, block)
    if (left, right) == own:
        return {own: 0.0}
    extents = lattice.columns.extents

    def offset(first: int, last: int) -> float:
        return abs((extents[first].left + extents[last].right) / 2 - block.centre)

    heads = _heads_columns(lattice, block, row)
    framed = _framed(lattice, block, row) if heads else None
    for span in (_underscored(lattice, block, row), framed):
        if span and left <= span[0] <= own[0] and own[1] <= span[1] <= right:
            return {own: 0.0, span: 10.0}
    if len(row) == 1 and (left, right) == (0, len(extents) - 1) and own[1] > 0:  # noqa: SIM102
        if offset(left, right) < 3:
            return {(left, right): 0.0}
    in_place = is_aligned(block, extents[own[0]]) or abs(block.left - extents[own[0]].left) < 1
    inside = extents[own[0]].left - 1 < block.left and block.right < extents[own[1]].right + 1
    is_sparse = len(row) <= 2 and own[0] > 0 and not in_place
    if (in_place or inside) and not (heads or repeated or is_sparse):
        return {own: 0.0}
    options = {own: math.sqrt(len(block.columns)) - min(offset(*own) / _OFF_CENTRE, 0.9)}
    for first in range(max(left, min(own[0], 1)), own[0] + 1):
        for last in range(own[1], right + 1):
            if (first, last) == own or offset(first, last) > (2 if heads else 0.5) * _OFF_CENTRE:
                continue
            if not heads or _has_cells_under(lattice, block, first, last):
                merit = math.sqrt(last - first + 1) - offset(first, last) / _OFF_CENTRE
                options[first, last] = merit
    if repeated and left <= repeated[0] and repeated[1] <= right:
        options[repeated] = math.sqrt(repeated[1] - repeated[0] + 1.5)
    return options


def _free_columns(lattice: Lattice, block: Block) -> Span:
    extents = lattice.columns.extents
    height = lattice.rows[block.first_row].middle
    walls = [rule.centre for rule in lattice.verticals if rule.top < height < rule.bottom]

    def is_open(column: int) -> bool:
        if not 0 <= column < len(extents):
            return False
        low, high = sorted((extents[column].centre, block.centre))
        return not any((row, column) in lattice.owners for row in block.rows) and not any(
            low < wall < high for wall in walls
        )

    left, right = block.first_column, block.last_column
    while is_open(left - 1):
        left -= 1
    while is_open(right + 1):
        right += 1
    return left, right


def _underscored(lattice: Lattice, block: Block, row: list[Block]) -> Span | None:
    """The columns of a short rule that lies under this cell alone."""
    for rule in lattice.rules_above(block.last_row + 1):
        if not rule.left < block.centre < rule.right or block.is_numeric and len(row) > 4:  # noqa: RUF021
            continue
        columns = lattice.columns_along(rule)
        alone = not any(o is not block and rule.left < o.centre < rule.right for o in row)
        if alone and 0 < len(columns) < len(lattice.columns.extents):
            centred = abs(rule.centre - block.centre) < 0.15 * rule.width
            if centred or columns[0] == block.first_column:
                return columns[0], columns[-1]
    return None


def _framed(lattice: Lattice, block: Block, row: list[Block]) -> Span | None:
    """The columns of the shade, or between the vertical rules, in whose middle a header stands."""
    walls = [rule.centre for rule in lattice.verticals if rule.top < block.middle < rule.bottom]
    edges = enclose([*lattice.columns.extents, *lattice.rules])
    left = max((wall for wall in walls if wall < block.centre), default=edges.left)
    right = min((wall for wall in walls if wall > block.centre), default=edges.right)
    frames = [shade for shade in lattice.shades if shade.holds(block)]
    for frame in [*frames, Rect(left, block.top, right, block.bottom)] if walls else frames:
        alone = not any(o is not block and frame.left < o.centre < frame.right for o in row)
        columns = lattice.columns_along(frame)
        if alone and len(columns) > 1 and abs(frame.centre - block.centre) < 2:
            return columns[0], columns[-1]
    return None


def _heads_columns(lattice: Lattice, block: Block, row: list[Block]) -> bool:
    """Whether the cell may be a header over further headers."""
    if block.last_row + 1 >= len(lattice.rows):
        return False
    if block.last_column == 0 and (
        block.first_row or is_aligned(block, lattice.columns.extents[0])
    ):
        return False
    if any("." in other.text and other.is_numeric for other in row) and block.first_row > 0:
        return False
    if len(block.text) == 1 and not block.text.isalnum():
        return False
    under = [
        lattice.owners.get((block.last_row + 1, column))
        for column in range(1, len(lattice.columns.extents))
    ]
    scores = sum(bool(cell and cell.is_numeric and "." in cell.text) for cell in under)
    opens_section = block.first_row < _MAX_HEADER_ROWS or bool(lattice.rules_above(block.first_row))
    return opens_section and (2 * scores < len(under) or block.first_row == 0)


def _has_cells_under(lattice: Lattice, block: Block, first: int, last: int) -> bool:
    """Whether the next row has a cell at both ends of the span, and none that juts out of it."""
    left, right = (lattice.owners.get((block.last_row + 1, column)) for column in (first, last))
    if left and right:
        return left.first_column >= first and right.last_column <= last
    # The next row may consist of centred headers that have not been widened yet.
    return all((block.last_row + 2, column) in lattice.owners for column in (first, last)) and any(
        (block.last_row + 1, column) in lattice.owners for column in range(first, last + 1)
    )
