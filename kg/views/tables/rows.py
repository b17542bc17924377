"""Rows as a terminal table, CSV, TSV, JSON, Markdown or LaTeX, in which text stays text."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import IO, Any

from kg.ontology.records import json_number
from kg.ontology.records.conditions import conditions_text
from kg.ontology.support.delimited import guarded
from kg.ontology.support.markdown import markdown_text
from kg.views.files.latex_text import latex_text
from kg.views.tables.latex_tables import Text, fitted

UNWRAPPED_WIDTH = 100_000

_CONTROLS = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_NUMBER = re.compile(r"[-+]?[\d.]+%?(?: ?± ?[\d.]+%?)?")

Rows = Iterable[Mapping[str, Any]]


class RowFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    JSONL = "jsonl"
    MARKDOWN = "markdown"
    LATEX = "latex"

    @property
    def is_for_people(self) -> bool:
        return self in (RowFormat.TABLE, RowFormat.MARKDOWN, RowFormat.LATEX)


def write_rows(
    rows: Rows,
    columns: Sequence[str],
    format: RowFormat | str = RowFormat.TABLE,
    output: IO[str] | None = None,
    *,
    title: str | None = None,
) -> None:
    """To standard output by default. The title goes only into the formats for people."""
    format, output = RowFormat(format), output or sys.stdout
    if format in (RowFormat.JSON, RowFormat.JSONL):
        _json(rows, columns, output, lines=format == RowFormat.JSONL)
    elif format in (RowFormat.CSV, RowFormat.TSV):
        separator = "," if format == RowFormat.CSV else "\t"
        writer = csv.writer(output, delimiter=separator, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_spreadsheet_cell(row.get(name)) for name in columns] for row in rows)
    else:
        cells = [[_one_line(row.get(name)) for name in columns] for row in rows]
        numeric = [_is_numeric([row[place] for row in cells]) for place in range(len(columns))]
        draw = {RowFormat.TABLE: _table, RowFormat.MARKDOWN: _markdown, RowFormat.LATEX: _latex}
        draw[format](list(map(_one_line, columns)), cells, numeric, _one_line(title), output)


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Mapping):
        value = conditions_text(value)
    if isinstance(value, list | tuple):
        return "; ".join(map(cell_text, value))
    return "" if value is None else _CONTROLS.sub("\ufffd", str(value).replace("\r", "\n"))


def _one_line(value: object) -> str:
    return " ".join(cell_text(value).split())


def _is_numeric(column: Sequence[str]) -> bool:
    filled = [cell for cell in column if cell not in ("", "–")]
    return bool(filled) and all(_NUMBER.match(cell) and len(cell) < 20 for cell in filled)


def _spreadsheet_cell(value: object) -> str:
    text = cell_text(value)
    return text if re.fullmatch(r"-?[\d.]+", text) else guarded(text)


def _json(rows: Rows, columns: Sequence[str], output: IO[str], *, lines: bool) -> None:
    objects = (
        json.dumps(
            {name: row.get(name) for name in columns}, ensure_ascii=False, default=json_number
        )
        for row in rows
    )
    escaped = (_CONTROLS.sub(lambda c: f"\\u{ord(c[0]):04x}", text) for text in objects)
    if lines:
        output.writelines(f"{text}\n" for text in escaped)
    else:
        body = ",\n ".join(escaped)
        output.write(f"[{body}]\n")


def _table(
    header: list[str], cells: list[list[str]], numeric: list[bool], title: str, output: IO[str]
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text as Plain

    console = Console(file=output, width=None if output.isatty() else UNWRAPPED_WIDTH)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, is_number in zip(header, numeric, strict=True):
        justify: Any = "right" if is_number else "left"
        table.add_column(Plain(name), justify=justify, no_wrap=is_number, overflow="fold")
    for row in cells:
        table.add_row(*map(Plain, row))
    with console.capture() as drawn:
        if title:
            console.print(Plain(title, style="bold"))
        console.print(table)
    output.writelines(f"{line.rstrip()}\n" for line in drawn.get().splitlines())


def _markdown(
    header: list[str], cells: list[list[str]], numeric: list[bool], title: str, output: IO[str]
) -> None:
    if title:
        output.write(f"**{markdown_text(title)}**\n\n")
    output.write(f"| {' | '.join(map(markdown_text, header))} |\n")
    output.write(f"|{'|'.join('---:' if is_number else '---' for is_number in numeric)}|\n")
    output.writelines(f"| {' | '.join(map(markdown_text, row))} |\n" for row in cells)


def _latex(
    header: list[str], cells: list[list[str]], numeric: list[bool], title: str, output: IO[str]
) -> None:
    lines = [[Text(cell) if cell else None for cell in row] for row in cells]
    keys = 2 if header[:1] == ["rank"] else 1
    output.write(f"% {latex_text(title) + '; ' if title else ''}needs \\usepackage{{booktabs}}\n")
    parts = fitted(header, [("", lines)], numeric, keys=keys) if header else ()
    output.write("\n\\medskip\n".join(f"\\noindent{{{part.latex}}}\n" for part in parts))
