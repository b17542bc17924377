"""What each level of a table's headers holds: models, datasets, metrics or settings."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import dropwhile
from typing import Literal, NamedTuple

from kg.extract.document import Cell, Table
from kg.extract.interpretation import lexicon
from kg.extract.interpretation.captions import Caption
from kg.extract.interpretation.labels import Label
from kg.extract.interpretation.metric_names import conventional_names, is_quality
from kg.extract.interpretation.paper import PaperContext
from kg.extract.interpretation.text import is_coined, name_key, plain
from kg.ontology.records import Direction

Axis = Literal["row", "column"]

_TELLING_SHARE = 0.3
"""If this share of a level's labels are datasets, or metrics, so are the unknown ones."""
_LEAST_MODEL_EVIDENCE = 0.5
_FIRM_MODEL_EVIDENCE = 3.0
_LEAST_SUBSETS = 3
_SHORT = 2
_LEAST_FOR_BOLDING = 3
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
    parent: str | None = None
    """The dataset of the caption that has no header, and so stands for the unknown labels."""
    lines: int = 0

    @property
    def has_average(self) -> bool:
        return any(label.is_average and not label.metric for label in self.labels.values())


class Header(NamedTuple):
    label: Label
    level: Level


Path = tuple[Header, ...]


@dataclass(slots=True, eq=False)
class Line:
    """A row or a column of numbers."""

    path: Path
    cells: dict[int, Cell] = field(default_factory=dict)

    @property
    def direction_of_bolding(self) -> Direction | None:
        values = [cell.value for cell in self.cells.values() if cell.value is not None]
        bold = {cell.value for cell in self.cells.values() if cell.bold}
        if len(set(values)) < _LEAST_FOR_BOLDING:
            return None
        return "higher" if bold == {max(values)} else "lower" if bold == {min(values)} else None


@dataclass(slots=True)
class Layout:
    table: Table
    caption: Caption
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
    caption = Caption(table, paper)
    for line in (*rows.values(), *columns.values()):
        for header in line.path:
            header.level.lines += 1
    evidence = {
        level: _model_evidence(level, paper)
        - 5.0 * (level.axis == "row" and 2 * level.lines < len(rows))
        for level in levels.values()
    }
    best = max(evidence, key=evidence.__getitem__, default=None)
    models = best if best and evidence[best] >= _LEAST_MODEL_EVIDENCE else None
    for level in levels.values():
        level.holds = Holds.MODELS if level is models else _content(level, caption)
    axis = models.axis if models else _axis_of_variants(list(levels.values()))
    if models:
        _add_uneven_model_levels(models, evidence)
        _mark_attributes(models, list(rows.values()))
        _mark_training_data(models, [*rows.values(), *columns.values()])
        if evidence[models] >= _FIRM_MODEL_EVIDENCE:
            paper.compared |= {name_key(x.text): x.text for x in models.labels.values() if x.text}
    _note_datasets(list(levels.values()), caption)
    certainty = _certainty(models, evidence, paper) if models else 0.8
    lines = list(rows.values()), list(columns.values())
    return Layout(table, caption, *lines, axis, bool(models), certainty)


def _certainty(models: Level, evidence: dict[Level, float], paper: PaperContext) -> float:
    """That models run along this axis. The paper's own model there, and only there, settles it."""
    rivals = [level for level in evidence if level.axis != models.axis]
    if _has_own(models, paper) and not any(_has_own(level, paper) for level in rivals):
        return 1.0
    # Famous models across methods are their backbones.
    rival = max((evidence[x] for x in rivals if x.holds is not Holds.BACKBONES), default=0.0)
    return min(1.0, 0.6 + (evidence[models] - max(rival, 0.0)) / 6)


def _has_own(level: Level, paper: PaperContext) -> bool:
    return any(
        lexicon.OURS.search(label.text) or paper.own.model_in(label.text)
        for label in level.labels.values()
        if _may_be_model(label, level, paper)
    )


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
    names = [label for label in labels if _may_be_model(label, level, paper)]

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(label.text)) for label in names) / len(labels)

    return (
        _heading_evidence(level.heading)
        + 1.0 * (level.axis == "row" and bool(level.heading or level.is_innermost))
        + (3.0 if len(labels) > 1 else 1.5) * _has_own(level, paper)
        + 3.0 * sum(label.is_cited for label in names) / len(labels)
        + 2.0 * share(lexicon.MODEL_FAMILY.search)
        + 2.5 * share(lambda text: name_key(text) in paper.compared)
        + 1.0 * bool(share(lexicon.PLAIN_BASELINE.search))
        + 0.5 * share(is_coined)
        - 4.0 * (1 - len(names) / len(labels))
        - 3.0 * share(is_setting)
        - 4.0 * share(lexicon.LANGUAGE.fullmatch)
        - 4.0 * share(lexicon.GROUP_OF_MODELS.search)
        - 4.0 * share(lexicon.PUBLICATION.fullmatch)
        - 1.0 * (len(labels) == 1)
        - 2.0 * (sum(_is_dataset(x) and x not in names for x in labels) >= max(2, len(labels) / 4))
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


def _may_be_model(label: Label, level: Level, paper: PaperContext) -> bool:
    if name_key(label.text) in paper.compared:
        return True
    if _is_dataset(label):
        # A heading such as `Method` outweighs a sentence that seemed to list datasets.
        is_headed = level.axis == "row" and lexicon.MODEL_HEADING.fullmatch(level.heading)
        return bool(is_headed) and not paper.vocabulary.dataset(label.dataset or "")
    return not _is_bare_metric(label)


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


def _content(level: Level, caption: Caption) -> Holds:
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
    if _lists_languages(level) or _divides_dataset(telling, caption):
        return Holds.SUBSETS
    if sum(bool(label.dataset) for label in telling) >= enough:
        return Holds.DATASETS
    metrics = [x for x in telling if x.metric or x.text in level.short_metrics]
    if level.has_average and 2 * len(metrics) < len(telling):
        # Parts are averaged and metrics are not, so `AR` beside `Overall` is no average recall.
        metrics = [label for label in metrics if len(label.text) > _SHORT]
        if not metrics and not any(label.arrow for label in telling):
            return Holds.SUBSETS if caption.datasets else Holds.UNKNOWN
    if len(metrics) >= enough:
        return Holds.METRICS
    if lexicon.METRIC_HEADING.fullmatch(heading) or _abbreviates_metrics(telling):
        return Holds.METRICS
    if lexicon.DATASET_HEADING.search(heading) and not re.search("task|game|map", heading, re.I):
        return Holds.DATASETS
    if lexicon.SUBSET_HEADING.search(heading) or lexicon.DATASET_HEADING.search(heading):
        return Holds.SUBSETS
    families = sum(bool(lexicon.MODEL_FAMILY.search(label.text)) for label in telling)
    if lexicon.BACKBONE_HEADING.search(heading) or families >= max(1, len(telling) / 2):
        return Holds.BACKBONES
    return Holds.SETTINGS if heading and level.axis == "row" else Holds.UNKNOWN


def _abbreviates_metrics(labels: list[Label]) -> bool:
    """Capitals beside a known metric, as in `TL | NE | SPL | RGS`."""
    has_known = any(label.metric and label.text.isupper() for label in labels)
    return has_known and all(label.metric or label.text.isupper() for label in labels)


def _lists_languages(level: Level) -> bool:
    languages = [x for x in level.labels.values() if lexicon.LANGUAGE.fullmatch(x.text)]
    return len(languages) > 1 and 2 * len(languages) > len(level.labels)


def _divides_dataset(labels: list[Label], caption: Caption) -> bool:
    """Under a caption on Office-Caltech, `Caltech` beside `Amazon` and `Webcam` is a domain."""
    named = [label.dataset for label in labels if label.dataset]
    if not named or 2 * len(named) > len(labels) or len(labels) < _LEAST_SUBSETS:
        return False
    if (
        any(label.metric or (label.dataset and is_coined(label.text)) for label in labels)
        or len(caption.datasets) != 1
    ):
        return False
    whole = name_key(caption.datasets[0])
    return whole not in lexicon.SUITES and not any(whole in name_key(name) for name in named)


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


def _mark_training_data(models: Level, lines: list[Line]) -> None:
    """Where the other axis lists the datasets, one that follows a model is its training data."""
    levels = {header.level for line in lines for header in line.path}
    if not any(x.axis != models.axis and x.holds is Holds.DATASETS for x in levels):
        return
    for line in lines:
        for _, level in dropwhile(lambda header: header.level is not models, line.path):
            if level.holds is Holds.DATASETS:
                level.holds = Holds.SETTINGS


def _join_broken_name(labels: tuple[str, ...], paper: PaperContext) -> tuple[str, ...]:
    """A narrow column sets `GPQA Diamond` on two lines, which then look like two headers."""
    for index in range(len(labels) - 1):
        joined = f"{labels[index]} {labels[index + 1]}"
        is_word = any(map(str.isalpha, labels[index + 1]))
        if is_word and (labels[index].endswith("-") or paper.datasets.lookup(joined)):
            return (*labels[:index], joined.replace("- ", "-"), *labels[index + 2 :])
    return labels


def _note_datasets(levels: list[Level], caption: Caption) -> None:
    axes = {x.axis for x in levels if x.holds is Holds.DATASETS and len(x.labels) > 1}
    headed = {label.dataset for x in levels for label in x.labels.values() if not label.rest}
    for level in levels:
        level.is_beside_datasets = level.axis in axes
        unknown = sum(not label.dataset and bool(label.rest) for label in level.labels.values())
        if level.holds is Holds.DATASETS and unknown >= _LEAST_SUBSETS:
            left = [name for name in caption.datasets if name not in headed]
            if len(left) == 1 and len(caption.datasets) > 1:
                level.parent = left[0]
