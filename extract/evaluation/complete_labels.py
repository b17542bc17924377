"""Complete labels: every own result in a paper's main tables, and the kind of each other table."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

LABELS_FORMAT_VERSION = 1
_NUMBER = re.compile(r"\d*\.\d+|\d+")


@dataclass(frozen=True, kw_only=True)
class LabelledColumn:
    """One thing that is measured. Each list holds the fair names of one thing, the best first."""

    task: tuple[str, ...] = ()
    dataset: tuple[str, ...] = ()
    metric: tuple[str, ...] = ()
    subset: tuple[str, ...] | None = None
    split: Literal["dev", "test"] | None = None
    setting: str | None = None
    protocol: str | None = None
    average: bool = False
    """A mean over several benchmarks, which is not scored."""

    def __post_init__(self) -> None:
        if not (self.average or (self.task and self.dataset and self.metric)):
            raise ValueError("a column needs a task, a dataset and a metric")


@dataclass(frozen=True, kw_only=True)
class LabelledRow:
    model: tuple[str, ...] = ()
    role: Literal["own", "evaluated", "unsure", "ablation"]
    values: tuple[str | None, ...]


@dataclass(frozen=True, kw_only=True)
class LabelledTable:
    table: str
    """Its number as printed."""
    page: int | None = None
    kind: Literal["main", "ablation", "none", "skip"]
    columns: tuple[LabelledColumn, ...] = ()
    rows: tuple[LabelledRow, ...] = ()
    ablations: tuple[LabelledRow, ...] = ()
    """The ablation rows of a main table. Rows that are in neither list are baselines."""

    def __post_init__(self) -> None:
        if any(len(row.values) != len(self.columns) for row in (*self.rows, *self.ablations)):
            raise ValueError("a row needs a value or null for each column")


@dataclass(frozen=True, kw_only=True)
class CompleteLabels:
    format_version: int = LABELS_FORMAT_VERSION
    paper: str
    last_page: int | None = None
    """The last page before the appendix. Without it, only the listed tables are labelled."""
    method: tuple[str, ...] = ()
    """The names of what the paper puts forward."""
    tables: tuple[LabelledTable, ...]
    appendix: tuple[LabelledTable, ...] = ()
    """Tables past the last page, which are learned from and not scored."""


def printed_number(text: str | None) -> Decimal | None:
    """The first number, without commas or sign."""
    found = _NUMBER.search((text or "").replace(",", ""))
    return Decimal(found[0]) if found else None


def read_complete_labels(paths: Iterable[Path]) -> dict[str, CompleteLabels]:
    """By paper. Each path is a `PAPER.json`, a file of JSON lines, or a folder of such files."""
    found: dict[str, CompleteLabels] = {}
    for path in paths:
        if not path.exists():
            raise KgError(f"{path}: there is no such file or folder")
        files = sorted(path.glob("*.json*")) if path.is_dir() else [path]
        if not files:
            raise KgError(f"{path}: holds no labels, which are .json or .jsonl files")
        for file in files:
            found |= {labels.paper: labels for labels in _read(file)}
    return found


def _read(file: Path) -> Iterator[CompleteLabels]:
    from pydantic import ValidationError

    content, has_lines = read_text(file), file.suffix.lower() == ".jsonl"
    for number, text in enumerate(content.split("\n") if has_lines else [content], 1):
        place = f"{file}, line {number}" if has_lines else str(file)
        if not text.strip():
            continue
        try:
            fields = {"paper": file.stem, **json.loads(text)}
            if fields.get("format_version", 1) > LABELS_FORMAT_VERSION:
                raise KgError(f"{place}: the labels have a later format; upgrade leaderboard-kg")
            yield _adapter().validate_python(fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise KgError(f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise KgError(f"{place}: not a JSON object of labels ({error})") from None


@cache
def _adapter() -> "TypeAdapter[CompleteLabels]":
    from pydantic import TypeAdapter

    return TypeAdapter(CompleteLabels)
