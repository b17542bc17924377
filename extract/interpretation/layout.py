"""What each level of a table's headers holds: models, datasets, metrics or settings."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from kg.extract.document import Cell, Table
from kg.extract.interpretation import lexicon
from kg.extract.interpretation.labels import Label
from kg.extract.interpretation.metric_names import conventional_names, is_quality
from kg.extract.interpretation.paper import PaperContext
from kg.extract.interpretation.text import is_coined, plain

Axis = Literal["row", "column"]

_TELLING_SHARE = 0.3
"""If this share of a level's labels are datasets, or metrics, so are the unknown ones."""
_LEAST_MODEL_EVIDENCE = 0.5
_SETTING = re.compile(
    r"[^A-Za-z]*\d[^A-Za-z]*|.*[=<>≤≥∼~].*|[x×] ?\d+|[\d.]+ ?(?:[x×kKMBhs]|ms|dB|bits?|steps?|"
    r"% .*)|"
    r"(?:w/o?|with|without) .*|[✓✔✗✘×√]|yes|no",
    re.IGNORECASE,
)


class Holds(Enum):
    MODELS = auto()
    DATASETS = auto()
    SUBSETS = auto()
    METRICS = auto()
    BACKBONES = auto()
    SETTINGS = auto()
    SOURCES = auto()
    UNKNOWN = auto()


@dataclass(slots=True, eq=False)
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


class Header(NamedTuple):
    label: Label
    level: Level


Path = tuple[Header, ...]


@dataclass(slots=True, eq=False)
class Line:
    """A row or a column of numbers."""

    path: Path
    cells: dict[int, Cell] = field(default_factory=dict)


@dataclass(slots=True)
class Layout:
    table: Table
    rows: list[Line]
    columns: list[Line]
    model_axis: Axis
    has_models: bool
    """False where rows are mere configurations of the paper's model."""
    certainty: float

    @property
    def model_lines(self) -> list[Line]:
        return self.rows if self.model_axis == "row" else self.columns

    @property
    def score_lines(self) -> list[Line]:
        return self.columns if self.model_axis == "row" else self.rows


def find_layout(table: Table, paper: PaperContext) -> Layout:
    levels: dict[tuple[object, ...], Level] = {}
    rows: dict[tuple[object, ...], Line] = {}
    columns: dict[tuple[object, ...], Line] = {}
    for index, cell in enumerate(table.cells):
        if cell.is_header or cell.value is None:
            continue
        row, column = (cell.row_index, cell.row), (cell.column_index, cell.column)
        if row not in rows:
            rows[row] = Line(_row_path(cell, levels, paper))
        if column not in columns:
            columns[column] = Line(_column_path(cell, levels, paper))
        rows[row].cells[index] = columns[column].cells[index] = cell
    evidence = {level: _model_evidence(level, paper) for level in levels.values()}
    best = max(evidence, key=evidence.__getitem__, default=None)
    models = best if best and evidence[best] >= _LEAST_MODEL_EVIDENCE else None
    for level in levels.values():
        level.holds = Holds.MODELS if level is models else _content(level)
    axis = models.axis if models else _axis_of_variants(list(levels.values()))
    if models:
        _add_uneven_model_levels(models, evidence)
        _mark_attributes(models, list(rows.values()))
    _note_datasets_by_axis(list(levels.values()))
    rival = max((value for level, value in evidence.items() if level.axis != axis), default=0.0)
    margin = evidence[models] - max(rival, 0.0) if models else 0.0
    certainty = min(1.0, 0.55 + margin / 6) if models else 0.75
    return Layout(table, list(rows.values()), list(columns.values()), axis, bool(models), certainty)


def _row_path(cell: Cell, levels: dict[tuple[object, ...], Level], paper: PaperContext) -> Path:
    heads = cell.row_heads if len(cell.row_heads) == len(cell.row) else ("",) * len(cell.row)
    path = []
    for index, (raw, head) in enumerate(zip(cell.row, heads, strict=True)):
        key = ("row", head, heads[index + 1 :].count(head))
        level = levels.get(key) or levels.setdefault(key, Level("row", plain(head)))
        level.is_innermost |= index == len(heads) - 1
        path.append(Header(level.labels.setdefault(raw, paper.label(raw)), level))
    return tuple(path)


def _column_path(cell: Cell, levels: dict[tuple[object, ...], Level], paper: PaperContext) -> Path:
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


def is_setting(text: str) -> bool:
    return bool(_SETTING.fullmatch(text))


def _model_evidence(level: Level, paper: PaperContext) -> float:
    """How much a level looks like a list of models. Above zero it may be one."""
    labels = list(level.labels.values())
    names = [label for label in labels if not _is_dataset(label) and not _is_bare_metric(label)]

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(label.text)) for label in names) / len(labels)

    has_own = any(lexicon.OURS.search(x.text) or paper.own.model_in(x.text) for x in names)
    return (
        _heading_evidence(level.heading)
        + 1.0 * (level.axis == "row" and bool(level.heading or level.is_innermost))
        + (3.0 if len(labels) > 1 else 1.5) * has_own
        + 3.0 * sum(label.is_cited for label in names) / len(labels)
        + 2.0 * share(lexicon.MODEL_FAMILY.search)
        + 1.0 * bool(share(lexicon.PLAIN_BASELINE.search))
        + 0.5 * share(is_coined)
        - 4.0 * (1 - len(names) / len(labels))
        - 3.0 * share(is_setting)
        - 4.0 * share(lexicon.GROUP_OF_MODELS.search)
        - 4.0 * share(lexicon.PUBLICATION.fullmatch)
        - 1.0 * (len(labels) == 1)
        - 2.0 * (sum(map(_is_dataset, labels)) >= max(2, len(labels) / 4))
        - 1.5 * any(lexicon.AVERAGE.match(label.text) and label.is_average for label in labels)
    )


def _heading_evidence(heading: str) -> float:
    if not lexicon.MODEL_HEADING.search(heading):
        return -2.0 if any(other.search(heading) for other in _OTHER_HEADINGS) else 0.0
    # `Dataset / Method` in the corner names both axes.
    is_shared = any(other.search(heading) for other in _OTHER_HEADINGS)
    return 0.5 if is_shared else 2.5


_OTHER_HEADINGS = (
    lexicon.DATASET_HEADING,
    lexicon.METRIC_HEADING,
    lexicon.SUBSET_HEADING,
    lexicon.TRAINING_HEADING,
    lexicon.PUBLICATION,
    lexicon.BACKBONE_HEADING,
)


def _is_dataset(label: Label) -> bool:
    return bool(label.dataset) and not lexicon.MODEL_FAMILY.match(label.text)


def _is_bare_metric(label: Label) -> bool:
    return bool(label.metric or label.split or label.is_average) and not label.rest


def _add_uneven_model_levels(models: Level, evidence: dict[Level, float]) -> None:
    """In `CLIP | TENT | Ours: small, large`, models stand at two depths of the header."""
    for level, value in evidence.items():
        is_candidate = level.holds in (Holds.UNKNOWN, Holds.BACKBONES) and value > 0
        if level.axis == models.axis == "column" and is_candidate:
            level.holds = Holds.MODELS


def _axis_of_variants(levels: list[Level]) -> Axis:
    """Without models, scores run along whichever headers name datasets or metrics."""
    axes = {level.axis for level in levels if level.holds in (Holds.DATASETS, Holds.METRICS)}
    return "column" if axes == {"row"} else "row"


def _content(level: Level) -> Holds:
    heading = level.heading
    if lexicon.PUBLICATION.fullmatch(heading) or lexicon.ROW_NUMBER.fullmatch(heading):
        return Holds.SOURCES
    if lexicon.TRAINING_HEADING.search(heading):
        return Holds.SETTINGS
    if lexicon.BACKBONE_HEADING.fullmatch(heading):
        return Holds.BACKBONES
    level.short_metrics = conventional_names(label.text for label in level.labels.values())
    telling = [label for label in level.labels.values() if _tells_content(label)]
    enough = max(1.0, _TELLING_SHARE * len(telling))
    if sum(bool(label.dataset) for label in telling) >= enough:
        return Holds.DATASETS
    if sum(bool(x.metric) or x.text in level.short_metrics for x in telling) >= enough:
        return Holds.METRICS
    if lexicon.METRIC_HEADING.fullmatch(heading):
        return Holds.METRICS
    if lexicon.DATASET_HEADING.search(heading) and not re.search("task|game|map", heading, re.I):
        return Holds.DATASETS
    if lexicon.SUBSET_HEADING.search(heading) or lexicon.DATASET_HEADING.search(heading):
        return Holds.SUBSETS
    families = sum(bool(lexicon.MODEL_FAMILY.search(label.text)) for label in telling)
    if lexicon.BACKBONE_HEADING.search(heading) or families >= max(1, len(telling) / 2):
        return Holds.BACKBONES
    return Holds.SETTINGS if heading and level.axis == "row" else Holds.UNKNOWN


def _tells_content(label: Label) -> bool:
    """Averages, sizes and hyperparameters stand beside anything."""
    if label.metric:
        return is_quality(label.metric) and not label.is_average
    return bool(label.dataset or label.rest) and not lexicon.HYPERPARAMETER.fullmatch(label.text)


def _mark_attributes(models: Level, rows: list[Line]) -> None:
    """What stands right of a model describes it, as its training data does, unless it varies."""
    values: dict[Level, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        levels = [header.level for header in row.path]
        at = levels.index(models) if models in levels else len(levels)
        for label, level in row.path[at + 1 :]:
            values[level][row.path[at].label.raw].add(label.raw)
    for level, by_model in values.items():
        varies = 2 * sum(len(labels) > 1 for labels in by_model.values()) > len(by_model)
        if level.holds is Holds.DATASETS:
            is_attribute = not lexicon.DATASET_HEADING.fullmatch(level.heading) and (
                bool(level.heading) or not varies
            )
        else:
            is_attribute = level.holds is Holds.SUBSETS and not varies
        if is_attribute:
            level.holds = Holds.SETTINGS


def _join_broken_name(labels: tuple[str, ...], paper: PaperContext) -> tuple[str, ...]:
    """A narrow column sets `GPQA Diamond` on two lines, which then look like two headers."""
    for index in range(len(labels) - 1):
        joined = f"{labels[index]} {labels[index + 1]}"
        is_word = any(map(str.isalpha, labels[index + 1]))
        if is_word and (labels[index].endswith("-") or paper.datasets.lookup(joined)):
            return (*labels[:index], joined.replace("- ", "-"), *labels[index + 2 :])
    return labels


def _note_datasets_by_axis(levels: list[Level]) -> None:
    axes = {x.axis for x in levels if x.holds is Holds.DATASETS and len(x.labels) > 1}
    for level in levels:
        level.is_beside_datasets = level.axis in axes
