"""What holds for a whole paper, worked out once and only when a table asks for it."""

import re
from collections import Counter
from functools import cached_property

from kg.extract.document import Document
from kg.extract.interpretation.citations import citation_at
from kg.extract.interpretation.contributions import find_contributions
from kg.extract.interpretation.dataset_names import DatasetNames
from kg.extract.interpretation.labels import Label, read_label
from kg.extract.interpretation.metric_names import metrics_in_prose
from kg.extract.interpretation.vocabulary import Vocabulary

_EXPERIMENTS = re.compile(r"experiment|result|evaluat|data|benchmark|setup|metric|compar", re.I)
_METRIC_SENTENCE = re.compile(r"(?:etrics?|e report|easured? (?:by|with|using)|n terms of)\b")
_AROUND = 110
_MOST_EXPERIMENT_TEXT = 12_000
_MOST_SENTENCES = 12
_MOST_OCCURRENCES = 8
_ABSTRACT_WEIGHT = 3
_DOMINANCE = 3
"""How many times as often as the next a name must occur to be the paper's only one."""


class PaperContext:
    def __init__(self, document: Document, vocabulary: Vocabulary) -> None:
        self.document = document
        self.vocabulary = vocabulary
        self.title = document.paper.title or ""
        self.body = "\n".join(section.text for section in document.sections)
        self.references = dict(document.references)
        self.own = find_contributions(self.title, document.abstract, self.body, vocabulary)
        self.datasets = DatasetNames(
            f"{document.abstract}\n{self.body}", vocabulary, frozenset(self.own.models)
        )
        for name in self.own.datasets:
            self.datasets.declare(name)
        self._labels: dict[str, Label] = {}
        self._citations: dict[str, tuple[bool, str | None]] = {}

    def label(self, raw: str) -> Label:
        if raw not in self._labels:
            self._labels[raw] = read_label(raw, self.datasets, self.references)
        return self._labels[raw]

    def citation_of(self, name: str) -> tuple[bool, str | None]:
        """Whether the running text puts a citation right after a name, and which."""
        if name not in self._citations:
            self._citations[name] = self._find_citation(name)
        return self._citations[name]

    def _find_citation(self, name: str) -> tuple[bool, str | None]:
        start = -1
        for _ in range(_MOST_OCCURRENCES if len(name) > 1 else 0):
            start = self.body.find(name, start + 1)
            if start < 0:
                break
            before = self.body[start - 1 : start]
            if not before.isalnum() and before != "-":
                found = citation_at(self.body, start + len(name), self.references)
                if found[0]:
                    return found
        return False, None

    @cached_property
    def main_dataset(self) -> str | None:
        """The dataset that a table is about when it names none, if the paper has just one."""
        if self.own.is_study and self.own.datasets:
            return self.datasets.spelling(self.own.datasets[0])
        sections = [s.text for s in self.document.sections if _EXPERIMENTS.search(s.heading)]
        text = ("\n".join(sections) or self.body)[:_MOST_EXPERIMENT_TEXT]
        counts = Counter(m.name for m in self.datasets.find(text) if not m.for_training)
        for mention in self.datasets.find(f"{self.title}. {self.document.abstract}"):
            counts[mention.name] += _ABSTRACT_WEIGHT
        return _dominant(counts)

    @cached_property
    def main_metric(self) -> str | None:
        """Likewise the metric, from the sentences that say what is reported."""
        counts = Counter(metrics_in_prose(self.document.abstract))
        for match in list(_METRIC_SENTENCE.finditer(self.body))[:_MOST_SENTENCES]:
            around = self.body[max(0, match.start() - _AROUND) : match.end() + _AROUND]
            counts.update(metrics_in_prose(around))
        return _dominant(counts)


def _dominant(counts: Counter[str]) -> str | None:
    ranked = counts.most_common(2)
    if not ranked or (len(ranked) > 1 and ranked[0][1] < _DOMINANCE * ranked[1][1]):
        return None
    return ranked[0][0]
