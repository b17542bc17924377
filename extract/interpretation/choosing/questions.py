"""What needs reading: the chooser's closest calls, as questions for the NLI classifiers."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from kg.extract.interpretation.choosing.lines import EntrantLine
from kg.extract.interpretation.choosing.options import Option
from kg.extract.interpretation.choosing.stages import Stage, chances_in
from kg.extract.interpretation.proposals.citations import without_citations
from kg.extract.models.features import Groups, share
from kg.extract.models.question import Question
from kg.extract.models.terms import Floats, Indices, floats

Classifier = Callable[[Sequence[Question]], Floats]
_OPEN = 0.08, 0.92
_OWN_WORK = re.compile(r"\b(?:[Ww]e|[Tt]his (?:paper|work))\b")


def _first(text: str, length: int) -> str:
    return " ".join(text.split(maxsplit=length)[:length])


def whose_row(entrant: EntrantLine) -> Question:
    caption = entrant.table.caption
    parts = _first(caption.paper.title, 14), _first(caption.text, 22)
    return Question(" | ".join(parts), f"our model: {_first(entrant.heading, 12)}")


def which_dataset(option: Option) -> Question:
    """SC-DM: does the table's context entail the dataset?"""
    table = option.series.table
    header = option.header.label.text if option.header else ""
    parts = _first(header, 8), _first(table.caption.text, 26), _first(table.mentions, 18)
    return Question(" | ".join(parts), f"dataset: {option.name}")


def which_task(option: Option) -> Question:
    """DocTAET-TDM: do title, abstract and the table entail the task?"""
    caption = option.series.table.caption
    abstract = without_citations(caption.paper.document.abstract)
    start = found.start() if (found := _OWN_WORK.search(abstract)) else 0
    parts = _first(caption.paper.title, 16), _first(abstract[start:], 30), _first(caption.lead, 16)
    return Question(" | ".join(parts), f"{option.name}; {option.beside}")


@dataclass(frozen=True)
class Reading:
    classifier: Literal["paper", "cell"]
    question: Callable[[Any], Question]
    most: int
    """Questions a paper."""


READINGS = {
    "entrant in paper": Reading("cell", whose_row, 8),
    "dataset in paper": Reading("cell", which_dataset, 8),
    "task in paper": Reading("paper", which_task, 10),
}
"""By the stage whose answers they revise."""


def open_questions(stage: Stage, logits: Floats, most: int) -> dict[Question, list[int]]:
    """Each with the rows that it is about. Those that leave the most in doubt come first."""
    chances, question = chances_in(stage, logits), READINGS[stage.name].question
    rows: dict[Question, list[int]] = {}
    for row in np.flatnonzero((chances > _OPEN[0]) & (chances < _OPEN[1])).tolist():
        rows.setdefault(question(stage.items[row]), []).append(row)
    doubt = chances * (1 - chances)
    return dict(sorted(rows.items(), key=lambda item: -doubt[item[1]].sum())[:most])


def centred(answers: Floats, rivals: Indices | None) -> Floats:
    """Rivals are only compared with each other. A row that was not asked, a NaN, gains nothing."""
    asked, said = ~np.isnan(answers), np.nan_to_num(answers)
    if rivals is None:
        return said
    groups = Groups(rivals)
    return floats(asked * (said - share(groups.sum(said), groups.sum(asked))))


@dataclass(frozen=True)
class Reader:
    """The classifiers learned what the trees get wrong, so their logits add to the trees'."""

    classifiers: Mapping[str, Classifier]
    weights: Mapping[str, float]
    """By stage: how much of an answer held on papers that the classifier had not seen."""

    def revised(self, stage: Stage, logits: Floats) -> Floats:
        answers = np.full(len(logits), np.nan, np.float32)
        for rows, answer in self._answers(stage, logits):
            answers[rows] = answer
        return floats(logits + self.weights.get(stage.name, 0) * centred(answers, stage.rivals))

    def _answers(self, stage: Stage, logits: Floats) -> Iterator[tuple[list[int], float]]:
        if self.weights.get(stage.name):
            reading = READINGS[stage.name]
            if asked := open_questions(stage, logits, reading.most):
                answers = self.classifiers[reading.classifier](list(asked))
                yield from zip(asked.values(), answers.tolist(), strict=True)
