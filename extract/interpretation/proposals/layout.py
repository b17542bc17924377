"""Which axis of a table lists its models, and what its other levels of headers hold."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import dropwhile

from kg.extract.document import Table
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.captions import Caption
from kg.extract.interpretation.proposals.levels import (
    LEAST_SUBSETS,
    content,
    has_own,
    model_evidence,
)
from kg.extract.interpretation.proposals.lines import (
    Axis,
    Holds,
    Level,
    Line,
    column_path,
    row_path,
)
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.ontology.registry import name_key

_LEAST_MODEL_EVIDENCE = 0.5
_FIRM_MODEL_EVIDENCE = 3.0
_MOSTLY = 0.5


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


@dataclass(slots=True, eq=False)
class Levels:
    """A table's levels of headers, before it is settled which of them lists the models."""

    table: Table
    caption: Caption
    rows: list[Line]
    columns: list[Line]
    evidence: dict[Level, float]
    """How much each looks like a list of models."""

    @property
    def likeliest(self) -> Level | None:
        best = max(self.evidence, key=self.evidence.__getitem__, default=None)
        return best if best and self.evidence[best] >= _LEAST_MODEL_EVIDENCE else None


def find_levels(table: Table, paper: PaperContext) -> Levels:
    levels: dict[tuple[object, ...], Level] = {}
    rows: dict[tuple[object, ...], Line] = {}
    columns: dict[tuple[object, ...], Line] = {}
    for index, cell in enumerate(table.cells):
        if cell.is_header or cell.value is None:
            continue
        row, column = (cell.row_index, cell.row), (cell.column_index, cell.column)
        if row not in rows:
            rows[row] = Line(row_path(cell, levels, paper))
        if column not in columns:
            columns[column] = Line(column_path(cell, levels, paper))
        rows[row].cells[index] = columns[column].cells[index] = cell
    for line in (*rows.values(), *columns.values()):
        for header in line.path:
            header.level.lines += 1
    _clear_misplaced_heading(list(levels.values()))
    evidence = {
        level: model_evidence(level, paper)
        - 5.0 * (level.axis == "row" and 2 * level.lines < len(rows))
        for level in levels.values()
    }
    found = Levels(table, Caption(table, paper), [*rows.values()], [*columns.values()], evidence)
    if (best := found.likeliest) and evidence[best] >= _FIRM_MODEL_EVIDENCE:
        paper.compared |= {name_key(x.text): x.text for x in best.labels.values() if x.text}
    return found


def lay_out(found: Levels, models: Level | None, paper: PaperContext) -> Layout:
    """Says what the other levels hold, given the one that lists the models."""
    levels, evidence, caption = list(found.evidence), found.evidence, found.caption
    for level in levels:
        level.holds = Holds.MODELS if level is models else content(level, caption)
    axis = models.axis if models else _axis_of_variants(levels)
    if models:
        _add_uneven_model_levels(models, evidence)
        _mark_attributes(models, found.rows)
        _mark_training_data(models, [*found.rows, *found.columns])
    _note_datasets(levels, caption)
    certainty = _certainty(models, evidence, paper) if models else 0.8
    return Layout(found.table, caption, found.rows, found.columns, axis, bool(models), certainty)


def _clear_misplaced_heading(levels: list[Level]) -> None:
    """`Dataset` in the corner often heads the columns to its right, and not the rows below."""
    if any(level.axis == "column" and level.dataset_share >= _MOSTLY for level in levels):
        for level in levels:
            is_headed = level.axis == "row" and lexicon.DATASET_HEADING.fullmatch(level.heading)
            if is_headed and level.is_innermost and not level.dataset_share:
                level.heading = ""


def _certainty(models: Level, evidence: dict[Level, float], paper: PaperContext) -> float:
    """That models run along this axis. The paper's own model there, and only there, settles it."""
    rivals = [level for level in evidence if level.axis != models.axis]
    if has_own(models, paper) and not any(has_own(level, paper) for level in rivals):
        return 1.0
    # Famous models across methods are their backbones.
    rival = max((evidence[x] for x in rivals if x.holds is not Holds.BACKBONES), default=0.0)
    return min(1.0, 0.6 + max(evidence[models] - max(rival, 0.0), -1) / 6)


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


def _note_datasets(levels: list[Level], caption: Caption) -> None:
    axes = {x.axis for x in levels if x.holds is Holds.DATASETS and len(x.labels) > 1}
    headed = {label.dataset for x in levels for label in x.labels.values() if not label.rest}
    for level in levels:
        level.is_beside_datasets = level.axis in axes
        unknown = sum(not label.dataset and bool(label.rest) for label in level.labels.values())
        if level.holds is Holds.DATASETS and unknown >= LEAST_SUBSETS:
            left = [name for name in caption.datasets if name not in headed]
            if len(left) == 1 and len(caption.datasets) > 1:
                level.parent = left[0]
