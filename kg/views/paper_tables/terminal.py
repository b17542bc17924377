"""Tables for a terminal, with each number under its full column path and beside its row path."""

from itertools import groupby
from typing import IO

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from kg.extract.document import Cell, Table
from kg.views.paper_tables.data import PATH_SEPARATOR
from kg.views.paper_tables.slots import Papers
from kg.views.tables.rows import UNWRAPPED_WIDTH, cell_text

_CAPTION_WIDTH = 100
_MAX_LABEL_WIDTH = 48
_MAX_CELL_WIDTH = 32
_HEADER_WIDTH = 12
"""A header is wrapped to this width, unless a word of it or a cell under it is wider."""
_COLUMN_GAP = 2

Place = tuple[int, int]
"""A column, and the part of its cells."""
Rows = list[dict[Place, Cell]]


def write_text(papers: Papers, output: IO[str]) -> None:
    console = Console(file=output, width=None if output.isatty() else UNWRAPPED_WIDTH)
    for path, document in papers:
        with console.capture() as drawn:
            title = document.paper.title
            console.print(_text(f"{path}: {title}" if title else path, "bold underline"))
            for table in document.tables:
                _print_table(console, table)
            console.print()
        output.writelines(f"{line.rstrip()}\n" for line in drawn.get().splitlines())


def _text(value: object, style: str = "") -> Text:
    return Text(" ".join(cell_text(value).split()), style)


def _print_table(console: Console, table: Table) -> None:
    width = min(console.width, _CAPTION_WIDTH)
    name = f"{table.label}, page {table.page}" if table.page else table.label
    console.print()
    console.print(Text.assemble(_text(name, "bold"), ": ", _text(table.caption)), width=width)
    for rows in _under_one_header(table):
        label_width = max(cell_len(_row_label(row)) for row in rows)
        label_width = min(max(label_width, 1), _MAX_LABEL_WIDTH, console.width // 2)
        for places in _that_fit(rows, console.width - label_width):
            console.print()
            console.print(_drawn(rows, places, label_width, styled=console.is_terminal))
    if all(cell.is_header for cell in table.cells):
        for _, cells in groupby(table.cells, key=lambda cell: cell.row_index):
            console.print(_text(" | ".join(cell.text for cell in cells)), width=width)
    for mark, note in table.notes:
        console.print(_text(f"{mark} {note}", "dim"), width=width)


def _under_one_header(table: Table) -> list[Rows]:
    """A table may change its header halfway down."""
    stretches: list[Rows] = []
    headers: dict[Place, tuple[str, ...]] = {}
    data = sorted((c for c in table.cells if not c.is_header), key=lambda cell: cell.row_index)
    for _, cells in groupby(data, key=lambda cell: cell.row_index):
        row = {(cell.column_index, cell.part): cell for cell in cells}
        own = {place: cell.column for place, cell in row.items() if cell.value is not None}
        changed = sum(headers.get(place, path) != path for place, path in own.items())
        if not stretches or changed:
            stretches.append([])
            headers = {}
        stretches[-1].append(row)
        headers |= own
    return stretches


def _row_label(row: dict[Place, Cell]) -> str:
    return " | ".join(dict.fromkeys(PATH_SEPARATOR.join(cell.row) for cell in row.values()))


def _header(rows: Rows, place: Place) -> tuple[str, ...]:
    cells = [row[place] for row in rows if place in row]
    return next((cell for cell in cells if cell.value is not None), cells[0]).column


def _that_fit(rows: Rows, room: int) -> list[dict[Place, int]]:
    """The columns with their widths, in as many groups as a narrow terminal needs."""
    groups: list[dict[Place, int]] = [{}]
    for place in sorted({place for row in rows for place in row}):
        header = _header(rows, place)
        widths = [cell_len(row[place].text) + 2 * row[place].bold for row in rows if place in row]
        widths += [cell_len(word) for level in header for word in level.split()]
        widths += [min(cell_len(level), _HEADER_WIDTH) for level in header]
        width = max(min(max(widths), _MAX_CELL_WIDTH, room - _COLUMN_GAP), 1)
        used = sum(groups[-1].values()) + _COLUMN_GAP * (len(groups[-1]) + 1)
        if groups[-1] and used + width > room:
            groups.append({})
        groups[-1][place] = width
    return groups


def _drawn(rows: Rows, places: dict[Place, int], label_width: int, *, styled: bool) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=0, header_style="")
    drawn.add_column(width=label_width, overflow="fold")
    for place, width in places.items():
        header = Text("\n").join(map(_text, _header(rows, place)))
        numeric = any(row[place].value is not None for row in rows if place in row)
        justify: JustifyMethod = "right" if numeric else "left"
        drawn.add_column(header, justify=justify, width=width + _COLUMN_GAP - 1, overflow="fold")
    for row in rows:
        drawn.add_row(_text(_row_label(row)), *(_shown(row.get(p), styled) for p in places))
    return drawn


def _shown(cell: Cell | None, styled: bool) -> Text:
    """Without styles, as in a file or a pipe, a bold cell stands between asterisks."""
    if cell is None:
        return Text()
    if not styled:
        return _text(f"*{cell.text}*" if cell.bold else cell.text)
    return _text(cell.text, " ".join(["bold"] * cell.bold + ["underline"] * cell.underlined))
