"""The lines and rules of one table as a `Grid`."""

from bisect import bisect_left, bisect_right

from kg.extract.readers.pdf import limits
from kg.extract.readers.pdf.blocks import Block, gather_blocks
from kg.extract.readers.pdf.columns import find_columns
from kg.extract.readers.pdf.geometry import Rect
from kg.extract.readers.pdf.layout import Layout
from kg.extract.readers.pdf.markup import marked_text
from kg.extract.readers.pdf.parts import Part
from kg.extract.readers.pdf.rows import join_broken_labels, place_in_rows
from kg.extract.readers.pdf.spans import Lattice, span_columns, span_rows
from kg.extract.readers.pdf.words import Line
from kg.extract.readers.tables.grid import MAX_CELLS, Grid, GridCell, Rule

_UNDERLINE_DEPTH = 0.48
"""In ems under the baseline."""
_MIN_RULE_WIDTH = 9.0


def build_grid(part: Part, layout: Layout, label: str, caption: str) -> Grid:
    box = part.box
    verticals = [rule for rule in layout.verticals if rule.height > 5 and box.holds(rule, 2)]
    if sum(len(line.phrases()) for line in part.lines) > MAX_CELLS:
        raise limits.LimitError(f"it has over {MAX_CELLS:,} cells")
    columns, phrases = find_columns(part.lines, verticals)
    horizontals = [rule for rule in layout.horizontals if box.holds(rule, 1)]
    rules, underlined = _tell_underlines(horizontals, [line for row in phrases for line in row])
    blocks = gather_blocks(phrases, columns, rules)
    rows = place_in_rows(blocks, rules)
    joined = join_broken_labels(blocks, rules)
    if len(joined) < len(blocks):
        rows = place_in_rows(joined, rules)
    # Colour behind the whole table marks no cell.
    shades = [
        shade
        for shade in layout.shades
        if box.holds(shade) and (shade.height < 0.9 * box.height or shade.width < 0.9 * box.width)
    ]
    lattice = Lattice(joined, columns, rows, rules, verticals, shades)
    lattice.settle()
    span_rows(lattice)
    span_columns(lattice)
    ordered = sorted(lattice.blocks, key=lambda block: (block.first_row, block.first_column))
    return Grid(
        label=label,
        caption=caption,
        cells=tuple(_cell(block, layout, underlined, shades) for block in ordered),
        rules=tuple(
            Rule(row, along[0], along[-1])
            for row in range(len(rows) + 1)
            for along in map(lattice.columns_along, lattice.rules_above(row))
            if along
        ),
        notes=marked_text(part.notes)[0],
        page=layout.number,
        box=box.turned(-layout.angle).to_box(),
    )


def _tell_underlines(horizontals: list[Rect], phrases: list[Line]) -> tuple[list[Rect], set[int]]:
    """The table's rules, and the underlined words by their order."""
    phrases = sorted(phrases, key=lambda phrase: phrase.baseline)
    baselines = [phrase.baseline for phrase in phrases]
    rules: list[Rect] = []
    underlined: set[int] = set()
    for rule in horizontals:
        near = phrases[
            bisect_left(baselines, rule.top - 12) : bisect_right(baselines, rule.top + 12)
        ]
        within = [p for p in near if p.left - 1.2 < rule.left and rule.right < p.right + 1.2]
        over = [p for p in within if 0 < rule.middle - p.baseline < _UNDERLINE_DEPTH * p.size]
        if over and rule.width > 0.42 * over[0].size:
            underlined.update(word.order for word in over[0].words)
        elif rule.width > _MIN_RULE_WIDTH and not any(p.holds(rule, 1) for p in within):
            rules.append(rule)
    return rules, underlined


def _cell(block: Block, layout: Layout, underlined: set[int], shades: list[Rect]) -> GridCell:
    text, bold = marked_text(block.lines)
    return GridCell(
        text=text,
        row=block.first_row,
        column=block.first_column,
        row_span=len(block.rows),
        column_span=len(block.columns),
        bold=bold,
        underlined=any(word.order in underlined for line in block.lines for word in line.words),
        shaded=any(shade.holds(block) for shade in shades),
        page=layout.number,
        box=block.turned(-layout.angle).to_box(),
    )
