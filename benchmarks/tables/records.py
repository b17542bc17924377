"""A table as the benchmark compares it, whoever read it."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from kg.extract.document import Table

_NOT_COMPARED = re.compile(r"[^a-z0-9.]|(?<!\d)\.(?!\d)|(?<=\d)\.(?!\d)|(?<=[a-z])\.")


def comparable(text: str) -> str:
    """Lower-case ASCII letters, digits and decimal points: what survives in the LaTeX corpus."""
    return _NOT_COMPARED.sub("", unicodedata.normalize("NFKD", text).lower())


@dataclass(frozen=True)
class Value:
    number: str
    bold: bool
    row: tuple[str, ...]
    column: tuple[str, ...]


@dataclass
class Captioned:
    """All the numbers under one caption, which may have several tabulars."""

    label: str
    caption: str
    page: int
    values: list[Value] = field(default_factory=list)


Papers = dict[str, list[Captioned]]
"""The tables of each PDF, by its path."""


def group_by_caption(tables: Iterable[Table]) -> list[list[Table]]:
    groups: dict[tuple[str, int | None], list[Table]] = {}
    for table in tables:
        if table.label.startswith("Table"):
            groups.setdefault((table.label.partition("(")[0], table.page), []).append(table)
    return list(groups.values())


def captioned(tables: list[Table], page: int) -> Captioned:
    values = [
        Value(f"{abs(cell.value).normalize():f}", cell.bold, cell.row, cell.column)
        for table in tables
        for cell in table.cells
        if cell.value is not None
    ]
    caption = os.path.commonprefix([table.caption for table in tables])  # noqa: RUF071
    return Captioned(tables[0].label.partition("(")[0], caption, page, values)


def save(papers: Papers, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({pdf: list(map(asdict, tables)) for pdf, tables in papers.items()}))


def load(path: Path) -> Papers:
    return {
        pdf: [
            Captioned(
                table["label"],
                table["caption"],
                table["page"],
                [
                    Value(v["number"], v["bold"], tuple(v["row"]), tuple(v["column"]))
                    for v in table["values"]
                ],
            )
            for table in tables
        ]
        for pdf, tables in json.loads(path.read_text()).items()
    }
