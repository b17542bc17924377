"""A table as rows and columns of numbers, each under a path of headers."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Literal, NamedTuple

from kg.extract.document import Cell
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.labels import Label
from kg.extract.interpretation.proposals.metric_names import is_quality
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import is_coined, plain
from kg.ontology.records import Direction

Axis = Literal["row", "column"]
_LEAST_FOR_BOLDING = 3


class Holds(Enum):
    MODELS = auto()
    DATASETS = auto()
    SUBSETS = auto()
    METRICS = auto()
    BACKBONES = auto()
    SETTINGS = auto()
    SOURCES = auto()
    UNKNOWN = auto()


@dataclass(eq=False)
class Level:
    """The labels that stand side by side: one column of row labels, or one row of headers."""

    axis: Axis
    heading: str
    is_innermost: bool = False
    labels: dict[str, Label] = field(default_factory=dict)
    holds: Holds = Holds.UNKNOWN
    short_metrics: dict[str, str] = field(default_factory=dict)
    is_beside_datasets: bool = False
    """Whether the headers of its axis name several datasets."""
    parent: str | None = None
    """The dataset of the caption that has no header, and so stands for the unknown labels."""
    lines: int = 0

    @cached_property
    def is_mostly_words(self) -> bool:
        return 2 * sum(not is_coined(x.text) for x in self.labels.values()) > len(self.labels)

    @cached_property
    def quality_metrics(self) -> list[Label]:
        return [
            label for label in self.labels.values() if label.metric and is_quality(label.metric)
        ]

    @cached_property
    def dataset_share(self) -> float:
        return sum(bool(label.dataset) for label in self.labels.values()) / len(self.labels)

    @cached_property
    def has_average(self) -> bool:
        return any(label.is_average and not label.metric for label in self.labels.values())


class Header(NamedTuple):
    label: Label
    level: Level


Path = tuple[Header, ...]


@dataclass(eq=False)
class Line:
    """A row or a column of numbers."""

    path: Path
    cells: dict[int, Cell] = field(default_factory=dict)

    @cached_property
    def direction_of_bolding(self) -> Direction | None:
        values = [cell.value for cell in self.cells.values() if cell.value is not None]
        bold = {cell.value for cell in self.cells.values() if cell.bold}
        if len(set(values)) < _LEAST_FOR_BOLDING:
            return None
        return "higher" if bold == {max(values)} else "lower" if bold == {min(values)} else None


def row_path(cell: Cell, levels: dict[tuple[object, ...], Level], paper: PaperContext) -> Path:
    heads = cell.row_heads if len(cell.row_heads) == len(cell.row) else ("",) * len(cell.row)
    path = []
    for index, (raw, head) in enumerate(zip(cell.row, heads, strict=True)):
        key = ("row", head, heads[index + 1 :].count(head))
        level = levels.get(key) or levels.setdefault(key, Level("row", plain(head)))
        level.is_innermost |= index == len(heads) - 1
        path.append(Header(level.labels.setdefault(raw, paper.label(raw)), level))
    return tuple(path)


def column_path(cell: Cell, levels: dict[tuple[object, ...], Level], paper: PaperContext) -> Path:
    path: list[Header] = []
    labels = _join_broken_name(cell.column, paper)
    for index, raw in enumerate(labels):
        is_innermost = index == len(labels) - 1
        key = ("column", index, is_innermost)
        heading = path[-1].label.text if path and _is_heading(path[-1].label.text) else ""
        level = levels.get(key) or levels.setdefault(key, Level("column", heading, is_innermost))
        path.append(Header(level.labels.setdefault(raw, paper.label(raw)), level))
    return tuple(path)


def _is_heading(text: str) -> bool:
    headings = (lexicon.MODEL_HEADING, lexicon.DATASET_HEADING, lexicon.METRIC_HEADING)
    return any(heading.fullmatch(text) for heading in headings)


def _join_broken_name(labels: tuple[str, ...], paper: PaperContext) -> tuple[str, ...]:
    """A narrow column sets `GPQA Diamond` on two lines, which then look like two headers."""
    for index in range(len(labels) - 1):
        joined = f"{labels[index]} {labels[index + 1]}"
        is_word = any(map(str.isalpha, labels[index + 1]))
        if is_word and (re.search(r"\w-$", labels[index]) or paper.datasets.lookup(joined)):
            return (*labels[:index], joined.replace("- ", "-"), *labels[index + 2 :])
    return labels
