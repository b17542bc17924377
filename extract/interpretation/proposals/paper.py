"""What holds for a whole paper, worked out once and only when a table asks for it."""

import re
from collections import Counter
from collections.abc import Container
from functools import cached_property
from itertools import islice

from kg.extract.document import Document
from kg.extract.interpretation.proposals.citations import citation_at, without_citations
from kg.extract.interpretation.proposals.contributions import find_contributions
from kg.extract.interpretation.proposals.dataset_names import DatasetNames
from kg.extract.interpretation.proposals.glossary import Glossary
from kg.extract.interpretation.proposals.labels import Label, read_label
from kg.extract.interpretation.proposals.metric_names import metrics_in_prose
from kg.extract.interpretation.proposals.text import is_coined, tidy
from kg.extract.interpretation.proposals.vocabulary import Vocabulary
from kg.ontology.registry import name_key
from kg.ontology.registry.metrics import main_measure

_EXPERIMENTS = re.compile(r"experiment|result|evaluat|data|benchmark|setup|metric|compar", re.I)
_METRIC_SENTENCE = re.compile(r"(?:etrics?|e report|easured? (?:by|with|using)|n terms of)\b")
_OWN_WORK = re.compile(r"\b(?:we|our|this (?:paper|work|study|article))\b", re.IGNORECASE)
_AROUND = 110
_PASSAGE = 900
_LONGEST_TITLE_NAME = 3
_SHORTEST_STEM = 4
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
        self.body = "\n\n".join(s.text.replace("\n\n", "\n") for s in document.sections)
        self.references = dict(document.references)
        self.own = find_contributions(self.title, document.abstract, self.body, vocabulary)
        text = f"{document.abstract}\n{self.body}"
        self.glossary = Glossary(text, ". ".join(table.caption for table in document.tables))
        self.datasets = DatasetNames(text, self.glossary, vocabulary, frozenset(self.own.models))
        for key, name in list(self.own.models.items()):
            is_metric = self.glossary.is_metric(name) or metrics_in_prose(name)
            if (is_metric or self._is_topic(name)) and name not in self.title:
                del self.own.models[key]
        for name in self.own.datasets:
            self.datasets.declare(name)
        self.compared: dict[str, str] = {}
        """The models of the tables read so far, by key."""
        self.method: str | None = None
        """The name of what the paper puts forward, where that is settled."""
        self._labels: dict[str, Label] = {}
        self._citations: dict[str, tuple[bool, str | None]] = {}

    def _is_topic(self, name: str) -> bool:
        """An abbreviation that the abstract defines before it turns to the authors' own work."""
        background = _OWN_WORK.split(self.document.abstract, maxsplit=1)
        return (
            len(background) > 1 and f"({name})" in background[0] and self.glossary.is_concept(name)
        )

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

    def main_method(self, in_tables: Container[str | None] = ()) -> str | None:
        """What `Ours` stands for. A method without a name goes by its authors."""
        titled = name_key(self.title.partition(":")[0]) if ":" in self.title else ""

        def rank(name: str) -> tuple[bool, bool, bool, bool, int]:
            in_abstract = name in self.document.abstract
            is_titled = name_key(name) == titled
            return is_titled, name in in_tables, in_abstract, is_coined(name), self.body.count(name)

        if self.method or self.own.models:
            return self.method or max(self.own.models.values(), key=rank)
        if titled and len(name := self.title.partition(":")[0].split()) <= _LONGEST_TITLE_NAME:
            return " ".join(name)
        authors, date = self.document.paper.authors, self.document.paper.date or ""
        surname = authors[0].split()[-1:] if authors else []
        return tidy(f"{surname[0]}{' et al.' * (len(authors) > 1)} {date[:4]}") if surname else None

    @cached_property
    def main_dataset(self) -> str | None:
        """The dataset that a table is about when it names none, if the paper has just one."""
        if self.own.is_study and self.own.datasets:
            return self.datasets.spelling(self.own.datasets[0])
        sections = [s.text for s in self.document.sections if _EXPERIMENTS.search(s.heading)]
        text = without_citations(("\n".join(sections) or self.body)[:_MOST_EXPERIMENT_TEXT])
        counts = Counter(m.name for m in self.datasets.find(text) if not m.for_training)
        for mention in self.datasets.find(f"{self.title}. {self.document.abstract}"):
            counts[mention.name] += _ABSTRACT_WEIGHT
        return _dominant(counts, at_least=_ABSTRACT_WEIGHT)

    def main_metric(self, dataset: str | None) -> str | None:
        """The paper's only metric, or the only one of its metrics that suits the dataset."""
        suiting = Counter({m: n for m, n in self._metrics.items() if self.suits(m, dataset)})
        return _dominant(suiting or self._metrics)

    def suits(self, metric: str, dataset: str | None) -> bool | None:
        """Whether other papers report this measure on the dataset. None for a new dataset."""
        usual = self.vocabulary.measures(dataset or "") - {""}
        measure = main_measure(metric)
        return (measure.name if measure else metric) in usual if usual else None

    def around(self, sentence: str) -> str:
        """The running text before and after one of its sentences."""
        at = self.body.find(sentence[:_AROUND])
        if at < 0:
            return ""
        start = max(at - _PASSAGE, self.body.rfind("\n\n", 0, at), 0)
        end = self.body.find("\n\n", at, at + _PASSAGE)
        return without_citations(self.body[start : end if end > 0 else at + _PASSAGE])

    @cached_property
    def _metrics(self) -> Counter[str]:
        """How often captions, the abstract and the sentences on evaluation name each metric."""
        passages = [self.document.abstract, *(table.caption for table in self.document.tables)]
        for match in islice(_METRIC_SENTENCE.finditer(self.body), _MOST_SENTENCES):
            passages.append(self.body[max(0, match.start() - _AROUND) : match.end() + _AROUND])
        counts = Counter(name for text in passages for name in metrics_in_prose(text))
        del counts["Error"]
        return counts

    @cached_property
    def reports_errors(self) -> bool:
        """Whether `Top-1` alone means an error in this paper."""
        return self.body.count("error") > _DOMINANCE * self.body.count("accura")

    def uses_metric(self, measure: str) -> bool:
        """False if the paper says what it reports, and this is not among it."""
        return not self._metrics or any(measure in name for name in self._metrics)

    def dataset_like(self, header: str) -> str | None:
        """The dataset of the paper that a header shortens, as `Hotpot-Full` does `HotpotQA`."""
        stems = (name_key(word) for word in re.split(r"[- ]", header))
        names = (self.datasets.starting_with(stem) for stem in stems if len(stem) >= _SHORTEST_STEM)
        return next(filter(None, names), None)


def _dominant(counts: Counter[str], at_least: int = 1) -> str | None:
    ranked = [*counts.most_common(2), ("", 0), ("", 0)]
    return ranked[0][0] if ranked[0][1] >= max(at_least, _DOMINANCE * ranked[1][1]) else None
