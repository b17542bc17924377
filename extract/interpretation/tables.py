"""From a paper's tables to one claim for each number in them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from kg.extract.document import Cell, Document
from kg.extract.interpretation import lexicon
from kg.extract.interpretation.captions import Caption
from kg.extract.interpretation.claims import Claim
from kg.extract.interpretation.entrants import Entrant, find_entrants, name_entrants
from kg.extract.interpretation.layout import Holds, Layout, Line, find_layout
from kg.extract.interpretation.paper import PaperContext
from kg.extract.interpretation.roles import assign_roles
from kg.extract.interpretation.subjects import Subject, read_subject
from kg.extract.interpretation.vocabulary import Vocabulary
from kg.ontology.metrics import main_measure, metric_direction, metric_kind
from kg.ontology.records import Direction, Kind, MetricKind

_NOT_QUALITY = 0.45
"""Sizes and speeds depend on more than the dataset that the table names."""
_SAME_AS_OTHER_MODEL = 0.8
_AMBIGUOUS = 0.5
"""Two cells that read the same show that something which tells them apart was missed."""
_OUT_OF_RANGE = 0.3
_PERCENTAGES = frozenset(
    {"Accuracy", "F1", "Precision", "Recall", "mAP", "AP", "mIoU", "AUC", "BLEU", "Exact Match"}
)
_SIZE_UNITS = frozenset({"K", "k", "M", "B", "G", "T", "MB", "GB"})
_LEAST_FOR_BOLDING = 3


@dataclass(slots=True)
class _Column:
    """A subject with all that follows from it, shared by the cells that have it."""

    subject: Subject
    task: str | None
    direction: Direction | None
    metric_kind: MetricKind
    is_percentage: bool
    certainty: float
    reasons: tuple[str, ...]


def interpret(document: Document, vocabulary: Vocabulary) -> list[Claim]:
    """One claim for every numeric body cell, in the order of tables and cells."""
    if not document.tables:
        return []
    paper = PaperContext(document, vocabulary)
    layouts = [find_layout(table, paper) for table in document.tables]
    lineups = [(layout, find_entrants(layout)) for layout in layouts]
    method = assign_roles(lineups, paper)
    claims: list[Claim] = []
    for index, (layout, entrants) in enumerate(lineups):
        name_entrants(entrants, method, paper)
        claims += sorted(_claims(index, layout, entrants, paper), key=lambda claim: claim.cell)
    return claims


def _claims(
    table: int, layout: Layout, entrants: list[Entrant], paper: PaperContext
) -> Iterator[Claim]:
    readings = list(_read_cells(layout, entrants, paper))
    notes = dict(layout.table.notes)
    conditions = _conditions_by_cell(readings, layout, notes)
    identities = [
        (entrant.name, entrant.citation, column.subject.dataset, column.subject.metric,
         column.subject.split, column.subject.kind, *conditions[index].items())
        for index, _, entrant, column in readings
    ]  # fmt: skip
    repeats = Counter(identities)
    repeats_in_line = Counter(zip((reading[2] for reading in readings), identities, strict=True))
    for (index, cell, entrant, column), identity in zip(readings, identities, strict=True):
        subject = column.subject
        confidence = layout.certainty * entrant.certainty * column.certainty
        if repeats[identity] > 1:
            confidence *= (
                _AMBIGUOUS if repeats_in_line[entrant, identity] > 1 else _SAME_AS_OTHER_MODEL
            )
        confidence *= _OUT_OF_RANGE if _is_implausible(cell, column) else 1.0
        kind: Kind = "difference" if cell.signed and cell.change is None else subject.kind
        yield Claim(
            table=table,
            cell=index,
            is_score=subject.is_score,
            model=entrant.name,
            model_label=entrant.label,
            role=entrant.role,
            citation=entrant.citation,
            task=column.task,
            dataset=subject.dataset.name if subject.dataset else None,
            metric=subject.metric.name if subject.metric else None,
            part_of=subject.part_of,
            split=subject.split,
            kind=kind,
            unit=cell.unit or subject.unit,
            conditions=conditions[index],
            direction=column.direction,
            metric_kind=column.metric_kind,
            confidence=round(confidence, 3),
            role_confidence=entrant.certainty,
            reasons=(*column.reasons, f"{entrant.role}: {entrant.reason}"),
        )


_Reading = tuple[int, Cell, Entrant, _Column]


def _read_cells(layout: Layout, entrants: list[Entrant], paper: PaperContext) -> Iterator[_Reading]:
    caption = Caption(layout.table, paper)
    across = {index: line for line in layout.score_lines for index in line.cells}
    columns: dict[tuple[object, ...], _Column] = {}
    for entrant in entrants:
        along = tuple(
            header
            for header in entrant.line.path
            if header.level.holds is not Holds.MODELS
            or header.label.conditions
            or header.label.split
            or header.label.is_difference
            or lexicon.COUNT_LINE.match(header.label.text)
        )
        along_key = tuple((header.label.raw, header.level) for header in along)
        for index, cell in entrant.line.cells.items():
            line = across[index]
            if (key := (line, along_key)) not in columns:
                subject = read_subject(along, line.path, caption, paper)
                columns[key] = _describe(subject, line, caption, paper)
            yield index, cell, entrant, columns[key]


def _describe(subject: Subject, line: Line, caption: Caption, paper: PaperContext) -> _Column:
    dataset, metric = subject.dataset, subject.metric
    name = metric.name if metric else ""
    kind = metric_kind(name)
    measure = main_measure(name)
    certainty = (
        dataset.certainty * metric.certainty if dataset and metric and subject.is_score else 0.0
    )
    task = None
    if dataset:
        task = paper.vocabulary.task(dataset.name.partition(" (")[0], name)
    return _Column(
        subject,
        task,
        subject.arrow or metric_direction(name) or caption.direction or _direction_of_bolding(line),
        kind,
        is_percentage=bool(measure and measure.name in _PERCENTAGES),
        certainty=certainty * (1.0 if kind == "quality" else _NOT_QUALITY),
        reasons=tuple(
            f"{part} from the {guess.source}"
            for part, guess in (("dataset", dataset), ("metric", metric))
            if guess
        ),
    )


def _direction_of_bolding(line: Line) -> Direction | None:
    values = [cell.value for cell in line.cells.values() if cell.value is not None]
    bold = {cell.value for cell in line.cells.values() if cell.bold}
    if len(set(values)) < _LEAST_FOR_BOLDING:
        return None
    return "higher" if bold == {max(values)} else "lower" if bold == {min(values)} else None


def _conditions_by_cell(
    readings: list[_Reading], layout: Layout, notes: dict[str, str]
) -> dict[int, dict[str, str]]:
    """Hyperparameters that stand in a model's line are conditions of its scores."""
    headings = {
        i: line.path[-1].label.text for line in layout.score_lines if line.path for i in line.cells
    }
    settings: dict[Entrant, dict[str, str]] = {entrant: {} for _, _, entrant, _ in readings}
    for index, cell, entrant, column in readings:
        if not column.subject.is_score and lexicon.HYPERPARAMETER.fullmatch(
            headings.get(index, "")
        ):
            settings[entrant][headings[index].lower()] = cell.text
    by_cell = {}
    for index, cell, entrant, column in readings:
        conditions = {}
        if column.subject.is_score:
            conditions = settings[entrant] | column.subject.conditions | entrant.conditions
            if cell.marks:
                conditions["note"] = " ".join(notes.get(mark, mark) for mark in cell.marks)
        by_cell[index] = conditions
    return by_cell


def _is_implausible(cell: Cell, column: _Column) -> bool:
    if column.metric_kind == "quality" and cell.unit in _SIZE_UNITS:
        return True
    return column.is_percentage and cell.value is not None and not 0 <= cell.value <= 100
