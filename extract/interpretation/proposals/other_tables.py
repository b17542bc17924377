"""Fills in what one table leaves unsaid from the paper's other tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from kg.extract.document import Cell
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.captions import Guess
from kg.extract.interpretation.proposals.entrants import ModelLine
from kg.extract.interpretation.proposals.headers import Subject
from kg.extract.interpretation.proposals.metric_names import is_quality
from kg.extract.interpretation.proposals.text import is_specific

_FIRM = 0.76
_MAJORITY = 0.7
_MOST_ECHOES = 30


class Reading(NamedTuple):
    table: int
    position: int
    """Of the cell in its table."""
    cell: Cell
    entrant: ModelLine
    subject: Subject


def complete_subjects(readings: list[Reading]) -> None:
    scores = [reading for reading in readings if reading.subject.is_score]
    subjects = list(dict.fromkeys(reading.subject for reading in scores))
    firm = {s for s in subjects if _is_firm(s.dataset) and _is_firm(s.metric)}
    _borrow_by_scores(scores, firm)
    _borrow_metrics(subjects, firm)


def _is_firm(guess: Guess | None) -> bool:
    return bool(guess and guess.certainty >= _FIRM)


def _borrow_by_scores(readings: list[Reading], firm: set[Subject]) -> None:
    """A column that repeats another table's scores of the same models is on its leaderboard."""
    by_value: dict[Decimal | None, list[Reading]] = defaultdict(list)
    for reading in readings:
        if reading.subject in firm and is_specific(reading.cell.value):
            by_value[reading.cell.value].append(reading)
    by_value = {value: same for value, same in by_value.items() if len(same) <= _MOST_ECHOES}
    elsewhere: dict[Subject, list[Subject]] = defaultdict(list)
    for reading in readings:
        if reading.subject not in firm:
            elsewhere[reading.subject] += [
                other.subject
                for other in by_value.get(reading.cell.value, ())
                if other.table != reading.table
                and _is_same_model(reading.entrant, other.entrant)
                and _may_be_same(reading.subject, other.subject)
            ]
    for subject, others in elsewhere.items():
        is_sole = len({(_name(other.dataset), _name(other.metric)) for other in others}) == 1
        if is_sole and not _are_other_subsets(subject, others[0]):
            _adopt(subject, others[0])


def _is_same_model(first: ModelLine, second: ModelLine) -> bool:
    are_ours = first.role in ("own", "ablation") and second.role == "own"
    return are_ours or (first.name is not None and first.name == second.name)


def _may_be_same(weak: Subject, firm: Subject) -> bool:
    pairs = ((weak.dataset, firm.dataset), (weak.metric, firm.metric))
    return (
        all(not _is_firm(mine) or _name(mine) == _name(theirs) for mine, theirs in pairs)
        and (_name(weak.dataset) == _name(firm.dataset) or not _is_printed(weak.dataset))
        and weak.split in (None, firm.split)
        and weak.kind != "difference"
    )


def _are_other_subsets(weak: Subject, firm: Subject) -> bool:
    """In large tables, a score recurs by chance. The headers `nl` and `it` show that it did."""
    return bool(weak.subsets and firm.subsets) and set(weak.subsets).isdisjoint(firm.subsets)


def _is_printed(guess: Guess | None) -> bool:
    return bool(guess and "header" in guess.source)


def _name(guess: Guess | None) -> str:
    return guess.name if guess else ""


def _adopt(subject: Subject, other: Subject) -> None:
    source = "table with the same score"
    if not _is_firm(subject.dataset):
        subject.dataset = Guess(_name(other.dataset), 0.82, source)
        subject.part_of, subject.subsets = other.part_of, other.subsets
    if not _is_firm(subject.metric):
        subject.metric = Guess(_name(other.metric), 0.85, source)
    subject.split = other.split


def _borrow_metrics(subjects: list[Subject], firm: set[Subject]) -> None:
    """A paper seldom changes the metric for a dataset, or for a language, from table to table."""
    usual: dict[str, Counter[str]] = defaultdict(Counter)
    for subject in subjects:
        if subject in firm and subject.kind != "difference" and is_quality(_name(subject.metric)):
            for key in _keys(subject):
                usual[key][_name(subject.metric)] += 1
    for subject in subjects:
        metric = subject.metric
        if not subject.dataset or _is_firm(metric) or _is_printed(metric):
            continue
        is_stated = metric and metric.source == "caption" and metric.name != "Error"
        if is_stated or (metric and not is_quality(metric.name)):
            continue
        for key in _keys(subject):
            name, count = (usual[key].most_common(1) or [("", 0)])[0]
            if count > _MAJORITY * usual[key].total():
                is_confirmed = name == _name(metric) or lexicon.LANGUAGE.fullmatch(key)
                sureness = 0.85 if is_confirmed else 0.55 if key == subject.part_of else 0.7
                subject.metric = Guess(name, sureness, "paper's other tables")
                break


def _keys(subject: Subject) -> Iterable[str]:
    dataset = _name(subject.dataset)
    languages = filter(lexicon.LANGUAGE.fullmatch, subject.subsets)
    return dataset, *languages, subject.part_of or dataset
