"""From a paper's tables to one claim for each number in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from kg.extract.document import Cell, Document
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.captions import Caption, Guess
from kg.extract.interpretation.proposals.claims import Claim
from kg.extract.interpretation.proposals.entrants import ModelLine, find_entrants, name_entrants
from kg.extract.interpretation.proposals.headers import Subject
from kg.extract.interpretation.proposals.layout import Layout, find_levels, lay_out
from kg.extract.interpretation.proposals.lines import Holds, Line
from kg.extract.interpretation.proposals.other_tables import Reading, complete_subjects
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.roles import assign_roles
from kg.extract.interpretation.proposals.subjects import read_subject
from kg.extract.interpretation.proposals.vocabulary import Vocabulary
from kg.ontology.records import Direction, Kind, MetricKind
from kg.ontology.registry.metrics import main_measure, metric_direction, metric_kind

_NOT_QUALITY = 0.45
"""Sizes and speeds depend on more than the dataset that the table names."""
_SAME_AS_OTHER_MODEL = 0.85
_AMBIGUOUS = 0.5
"""Two cells that read the same show that something which tells them apart was missed."""
_OUT_OF_RANGE = 0.3
_MAYBE_COUNTS = 0.6
_EVEN = 0.5
_CORROBORATION = 0.35
_DIFFERENCE = 0.55
"""The header of a gain seldom says in which metric."""
_OWN_SETUP = 0.75
_SETUP_SHARE = 0.15
_PERCENTAGES = frozenset(
    {"Accuracy", "F1", "Precision", "Recall", "mAP", "AP", "mIoU", "AUC", "BLEU", "Exact Match"}
)
_COST_UNITS = frozenset({"K", "k", "M", "B", "G", "T", "MB", "GB", "ms", "s", "min", "h"})


@dataclass(slots=True)
class _Column:
    """What follows from a subject, shared by the cells that have it."""

    key: tuple[object, ...]
    task: str | None
    direction: Direction | None
    metric_kind: MetricKind
    is_percentage: bool
    is_own_setup: bool
    certainty: float
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class TableProposal:
    layout: Layout
    model_lines: list[ModelLine]
    readings: list[Reading]
    claims: list[Claim]
    """One for each reading."""


@dataclass(frozen=True)
class Proposal:
    paper: PaperContext
    method: str | None
    """What `Ours` stands for."""
    tables: list[TableProposal]

    @cached_property
    def claims(self) -> list[Claim]:
        """One for every numeric body cell, in the order of tables and cells."""
        return [claim for table in self.tables for claim in table.claims]


def propose(document: Document, vocabulary: Vocabulary) -> Proposal:
    """By the rules alone."""
    paper = PaperContext(document, vocabulary)
    tables = [find_levels(table, paper) for table in document.tables]
    return read_layouts([lay_out(each, each.likeliest, paper) for each in tables], paper)


def read_layouts(layouts: list[Layout], paper: PaperContext) -> Proposal:
    lineups = [(layout, find_entrants(layout, paper)) for layout in layouts]
    method = assign_roles(lineups, paper)
    tables = []
    for index, (layout, entrants) in enumerate(lineups):
        name_entrants(entrants, method, paper)
        readings = _read_cells(index, layout, entrants, paper)
        tables.append(sorted(readings, key=lambda reading: reading.position))
    complete_subjects([reading for readings in tables for reading in readings])
    return Proposal(
        paper,
        method,
        [
            TableProposal(layout, lines, readings, list(_claims(layout, readings, paper)))
            for (layout, lines), readings in zip(lineups, tables, strict=True)
        ],
    )


def _read_cells(
    table: int, layout: Layout, entrants: list[ModelLine], paper: PaperContext
) -> Iterator[Reading]:
    across = {index: line for line in layout.score_lines for index in line.cells}
    subjects: dict[tuple[object, ...], Subject] = {}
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
            if (key := (line, along_key)) not in subjects:
                subjects[key] = read_subject(along, line, layout.caption, paper)
            yield Reading(table, index, cell, entrant, subjects[key])


def _claims(layout: Layout, readings: list[Reading], paper: PaperContext) -> Iterator[Claim]:
    across = {index: line for line in layout.score_lines for index in line.cells}
    lines = {reading.subject: across[reading.position] for reading in readings}
    roles = {reading.entrant.role for reading in readings}
    compares = layout.has_models and ({"own", "baseline"} <= roles or "evaluated" in roles)
    # Among the 57 games of Atari, `Time Pilot` is no speed.
    on_setup = compares and _SETUP_SHARE * len(lines) <= sum(map(_needs_no_dataset, lines))
    columns = {
        subject: _describe(subject, line, layout.caption, paper, on_setup=on_setup)
        for subject, line in lines.items()
    }
    conditions = _conditions(readings, across, dict(layout.table.notes))
    identities = [
        (entrant.name, entrant.citation, columns[subject].key, *given.items())
        for (*_, entrant, subject), given in zip(readings, conditions, strict=True)
    ]
    repeats = Counter(identities)
    repeats_in_line = Counter(zip((r.entrant for r in readings), identities, strict=True))
    for reading, given, identity in zip(readings, conditions, identities, strict=True):
        table, index, cell, entrant, subject = reading
        column = columns[subject]
        confidence = layout.certainty * entrant.certainty * column.certainty
        if repeats[identity] > 1:
            confidence *= (
                _AMBIGUOUS if repeats_in_line[entrant, identity] > 1 else _SAME_AS_OTHER_MODEL
            )
        confidence *= _OUT_OF_RANGE if _is_implausible(cell, column) else 1.0
        kind: Kind = "difference" if cell.signed and cell.change is None else subject.kind
        confidence *= _DIFFERENCE if kind == "difference" else 1.0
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
            is_own_setup=column.is_own_setup and entrant.name is not None,
            part_of=subject.part_of,
            split=subject.split,
            kind=kind,
            unit=cell.unit or subject.unit,
            conditions=given,
            direction=column.direction,
            metric_kind=column.metric_kind,
            confidence=round(confidence, 3),
            role_confidence=round(entrant.certainty, 3),
            reasons=(*column.reasons, f"{entrant.role}: {entrant.reason}"),
        )


def _describe(
    subject: Subject, line: Line, caption: Caption, paper: PaperContext, *, on_setup: bool
) -> _Column:
    dataset, metric = subject.dataset, subject.metric
    name = metric.name if metric else ""
    kind = metric_kind(name)
    measure = main_measure(name)
    certainty = 0.0
    if dataset and metric and subject.is_score:
        certainty = metric.certainty * _corroborated(dataset, metric, subject, paper)
        are_whole = all("." not in cell.text for cell in line.cells.values())
        if are_whole and "header" not in metric.source:
            certainty *= _MAYBE_COUNTS
        certainty *= 1.0 if kind == "quality" else _NOT_QUALITY
    is_own_setup = on_setup and _needs_no_dataset(subject)
    if is_own_setup and metric:
        certainty = metric.certainty * _OWN_SETUP
    return _Column(
        (dataset and dataset.name, name, subject.split, subject.kind),
        paper.vocabulary.task(dataset.name.partition(" (")[0], name) if dataset else None,
        subject.arrow or metric_direction(name) or caption.direction or line.direction_of_bolding,
        kind,
        is_percentage=bool(measure and measure.name in _PERCENTAGES),
        is_own_setup=is_own_setup,
        certainty=certainty,
        reasons=tuple(
            f"{part} from the {guess.source}"
            for part, guess in (("dataset", dataset), ("metric", metric))
            if guess
        ),
    )


def _needs_no_dataset(subject: Subject) -> bool:
    if subject.dataset or not subject.metric or not subject.is_score:
        return False
    return subject.metric.name == "Loss" or metric_kind(subject.metric.name) == "speed"


def _corroborated(dataset: Guess, metric: Guess, subject: Subject, paper: PaperContext) -> float:
    """A dataset from the running text gains if others report the header's metric on it."""
    if dataset.source in ("caption", "header") or metric.source != "header":
        return dataset.certainty
    suits = paper.suits(metric.name, subject.part_of or dataset.name)
    if suits and dataset.certainty > _EVEN:
        return dataset.certainty + (1 - dataset.certainty) * _CORROBORATION
    return dataset.certainty


def _conditions(
    readings: list[Reading], across: dict[int, Line], notes: dict[str, str]
) -> list[dict[str, str]]:
    """Hyperparameters that stand in a model's line are conditions of its scores."""
    settings: dict[ModelLine, dict[str, str]] = defaultdict(dict)
    for _, index, cell, entrant, subject in readings:
        if not subject.is_score and (path := across[index].path):
            heading = path[-1].label.text
            if lexicon.HYPERPARAMETER.fullmatch(heading):
                settings[entrant][heading.lower()] = cell.text
    found = []
    for *_, cell, entrant, subject in readings:
        conditions = {}
        if subject.is_score:
            conditions = settings[entrant] | subject.conditions | entrant.conditions
            if cell.marks:
                conditions["note"] = " ".join(notes.get(mark, mark) for mark in cell.marks)
        found.append(conditions)
    return found


def _is_implausible(cell: Cell, column: _Column) -> bool:
    if column.metric_kind == "quality" and cell.unit in _COST_UNITS:
        return True
    return column.is_percentage and cell.value is not None and not 0 <= cell.value <= 100
