"""The tables of a TEI document."""

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from kg.extract.document import Table
from kg.extract.readers.tables.grid import MAX_CELLS, Grid, GridCell
from kg.extract.readers.tables.structure import build_table
from kg.extract.readers.tei.cells import flat_cells, structured_cells
from kg.extract.readers.tei.elements import place_of, text_of

UNNUMBERED = "Unnumbered table"
MIN_CAPTION_WORDS = 4
MAX_SPILLED_LABEL_WORDS = 4

_LABEL = re.compile(r"(?i:tab(?:le|\.))\s*([A-Z]?\.?\d+(?:\.\d+)?|[IVXL]+\b)\s*[:.|]?\s*")
_NUMBER = re.compile(r"[A-Z]?\.?\d{1,3}|[IVXL]+")
_RUN_OF_SCORES = re.compile(r"(?<!\S)(?:\d+\.\d+%?(?: ?± ?[\d.]+)?(?: |$)){3}")
_BLANK_LINE = re.compile(r"\n\s*\n")
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")


def read_tables(text: Element) -> tuple[list[Table], list[Table], list[str]]:
    """The tables that have cells, those that are only a caption, and warnings."""
    tables: list[Table] = []
    warnings = []
    for figure in text.iterfind(".//figure[@type='table']"):
        grid, spilled = _without_spilled_rows(_grid(figure))
        if len(grid.cells) > MAX_CELLS:
            warnings.append(f"{grid.label} was left out: it has over {MAX_CELLS:,} cells.")
            continue
        table = build_table(grid)
        previous = tables[-1] if tables else None
        if previous and previous.label == UNNUMBERED != table.label and not table.cells:
            # GROBID often parts a table from the caption beneath it.
            tables[-1] = replace(previous, label=table.label, caption=table.caption)
        elif table.label != UNNUMBERED or any(cell.value is not None for cell in table.cells):
            tables.append(table)
        if spilled:
            tables.append(build_table(replace(grid, cells=spilled)))
    recovered = {table.label for table in tables if table.cells}
    empty = [table for table in tables if table.label not in recovered]
    warnings += [
        f"{label} has a caption, but GROBID found no cells for it."
        for label in dict.fromkeys(table.label for table in empty)
    ]
    return [table for table in tables if table.cells], empty, warnings


def _grid(figure: Element) -> Grid:
    table, caption = figure.find("table"), text_of(figure.find("figDesc"))
    if table is None:
        cells = flat_cells("")
    elif table.find("row") is not None:
        cells = structured_cells(table)
    else:
        content = "".join(table.itertext())
        if not caption:
            caption, content = _take_caption(content)
        cells = flat_cells(content)
    number = text_of(figure.find("label")).replace(" ", "")
    if heading := _LABEL.match(text_of(figure.find("head"))):
        number = heading[1]
    if opening := _LABEL.match(caption):
        number, caption = number or opening[1], caption[opening.end() :]
    page, box = place_of(table if table is not None and table.get("coords") else figure)
    return Grid(
        label=f"Table {number}" if heading or _NUMBER.fullmatch(number) else UNNUMBERED,
        caption=caption,
        cells=tuple(replace(cell, page=page) for cell in cells) if page else cells,
        notes=text_of(figure.find("note")),
        page=page,
        box=box,
    )


def _without_spilled_rows(grid: Grid) -> tuple[Grid, tuple[GridCell, ...]]:
    """GROBID often runs a table's rows, or the last of them, into its caption."""
    run = _RUN_OF_SCORES.search(grid.caption)
    if run is None:
        return grid, ()
    start = grid.caption.rfind(". ", 0, run.start()) + 1
    words = grid.caption[start : run.start()].split()
    first_label = " ".join(words[-1:] if len(words) > MAX_SPILLED_LABEL_WORDS else words)
    caption = grid.caption[: run.start()].rstrip().removesuffix(first_label).rstrip()
    cells = flat_cells(f"{first_label} {grid.caption[run.start() :]}")
    if not cells:
        return grid, ()
    cells = tuple(replace(cell, page=grid.page) for cell in cells)
    if grid.cells:
        return replace(grid, caption=caption), cells
    return replace(grid, caption=caption, cells=cells), ()


def _take_caption(content: str) -> tuple[str, str]:
    """Before 0.6, the caption is mostly the first paragraph of the table's text."""
    first, *rest = _BLANK_LINE.split(content.strip(), maxsplit=1)
    lines = first.splitlines()
    if lines and len(first.split()) >= MIN_CAPTION_WORDS * len(lines):
        return " ".join(_BROKEN_WORD.sub("", first).split()), "".join(rest)
    return "", content
