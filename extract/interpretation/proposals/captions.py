"""What a table's caption, and the text around it, say of all its cells."""

import re
from functools import cached_property
from typing import NamedTuple

from kg.extract.document import Table
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.citations import without_citations
from kg.extract.interpretation.proposals.labels import take_shots
from kg.extract.interpretation.proposals.metric_names import metrics_in_prose
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import plain, sentences
from kg.ontology.records import Direction, Split
from kg.ontology.registry import name_key
from kg.ontology.registry.splits import ON_SPLIT, splits_in

_TRAINED_ON = re.compile(r"trained on \S+(?: ?(?:\+|and) ?\S+)?", re.IGNORECASE)
_COST = re.compile(
    r"latency|run(?:ning)? ?times?|(?:training|inference) (?:time|speed)|throughput|memory|flops",
    re.IGNORECASE,
)
_AVERAGED = re.compile(
    r"\b(?:average[ds]?|mean) (?:\w+ )?(?:over|across|of) (?:\w+ ){0,2}(?:datasets|benchmarks|"
    r"tasks)",
    re.I,
)
_CLAUSES = re.compile(
    r"[.;] |,? (?:while|whereas|except|but) |(?:,? and|,) (?=(?:[^\s,]+ ){1,3}(?:for|on) )"
)
_KIND_OF_DATA = re.compile(r"evaluation (?:data|bench|set|task)", re.IGNORECASE)
_THE_REST = re.compile(r"\b(?:others?|remaining|rest|all)\b", re.IGNORECASE)
_SECOND_PART = re.compile(r"\b(?:[Rr]ight|[Bb]ottom)\)?[:)]|\(b\)")
_MOST_MENTIONS = 3
_LONG_CAPTION = 700
_BY_SUITABILITY = {True: 0.78, None: 0.62, False: 0.35}
"""How sure a metric from the running text is, by whether others report it on the dataset."""


class Guess(NamedTuple):
    name: str
    certainty: float
    source: str


class Caption:
    def __init__(self, table: Table, paper: PaperContext) -> None:
        self._table = table
        self.paper = paper
        self._metric_by_dataset: dict[str | None, Guess | None] = {}
        self.text = plain(without_citations(table.caption))
        self.lead = sentences(self.text)[0]
        self.conditions = take_shots(self.lead)[1]
        self.is_averaged = bool(_AVERAGED.search(self.text))

    @cached_property
    def is_about_data(self) -> bool:
        """Whether the table describes datasets or configurations, and holds no results."""
        if not lexicon.STATISTICS_CAPTION.search(self.lead):
            return False
        return not lexicon.RESULTS_CAPTION.search(_KIND_OF_DATA.sub("", self.lead))

    @cached_property
    def split(self) -> Split | None:
        """Past the first sentence, `test` and `validation` count only in `on the test set`."""
        later = (" ".join(ON_SPLIT.findall(text)) for text in (self.text, *self._mentions[:1]))
        for named in (_TRAINED_ON.sub("", text) for text in (self.lead, *later)):
            if splits := [split for split in splits_in(named) if split != "train"]:
                return splits[0] if len(splits) == 1 else None
        return None

    @cached_property
    def direction(self) -> Direction | None:
        words = {word.lower() in ("higher", "larger") for word in lexicon.BETTER.findall(self.text)}
        return None if len(words) != 1 else "higher" if words.pop() else "lower"

    @cached_property
    def datasets(self) -> list[str]:
        """Those that the caption names as evaluated on."""
        if self._lead_datasets and not _SECOND_PART.search(self.text, len(self.lead)):
            return self._lead_datasets
        later = self.paper.datasets.evaluated_in(self.text[len(self.lead) :])
        return list(dict.fromkeys(self._lead_datasets + later))

    @cached_property
    def _lead_datasets(self) -> list[str]:
        # A part of a table has its own caption last, which is often just the dataset's name.
        alone = self.paper.datasets.lookup(sentences(self.text)[-1].strip(". "))
        return [alone] if alone else self.paper.datasets.evaluated_in(self.lead)

    @cached_property
    def dataset(self) -> Guess | None:
        fitted = [] if self._lead_datasets else self.paper.datasets.fitted_on(self.lead)
        if len(fitted) == 1:
            return Guess(fitted[0], 0.85 if self.datasets in ([], fitted) else 0.5, "caption")
        if self.datasets:
            is_sole = len(self.datasets) == 1
            sureness = 0.97 if self._lead_datasets else 0.78
            if not self.paper.datasets.is_attested(self.datasets[0].split(" → ")[-1]):
                sureness *= 0.88
            return Guess(self.datasets[0], sureness if is_sole else 0.4, "caption")
        if self.is_averaged:
            return None
        mentioned = self.paper.datasets.evaluated_in(" ".join(self._mentions))
        in_heading = self.paper.datasets.evaluated_in(self._table.section)
        if len(mentioned) == 1:
            return Guess(mentioned[0], 0.8, "sentence that cites the table")
        if len(in_heading) == 1:
            return Guess(in_heading[0], 0.8, "section heading")
        if name := self.paper.datasets.before_results(self.lead):
            return Guess(name, 0.55, "caption")
        if main := self.paper.main_dataset:
            is_own = name_key(main) in map(name_key, self.paper.own.datasets)
            return Guess(main, 0.9 if is_own else 0.62, "paper's only dataset")
        nearby = [] if mentioned else self.paper.datasets.evaluated_in(self.passage)
        if len(nearby) == 1:
            return Guess(nearby[0], 0.62, "text around the table's mention")
        return Guess(mentioned[0], 0.35, "sentence that cites the table") if mentioned else None

    @cached_property
    def metrics(self) -> list[str]:
        return self.lead_metrics or self._metrics_in(self.text[len(self.lead) :])

    @cached_property
    def lead_metrics(self) -> list[str]:
        return self._metrics_in(self.lead)

    def metric(self, dataset: str | None) -> Guess | None:
        if dataset not in self._metric_by_dataset:
            self._metric_by_dataset[dataset] = self._find_metric(dataset)
        return self._metric_by_dataset[dataset]

    def _find_metric(self, dataset: str | None) -> Guess | None:
        usual = self.paper.vocabulary.usual_metric(dataset) if dataset else None
        if paired := self._metric_said_of(dataset):
            return Guess(paired, 0.9, "caption")
        if len(self.metrics) > 1:
            fitting = [metric for metric in self.metrics if usual and usual in metric]
            fitting = fitting or [m for m in self.metrics if self.paper.suits(m, dataset)]
            sureness = 0.72 if len(fitting) == 1 else 0.4
            return Guess((fitting or self.metrics)[0], sureness, "caption")
        if self.metrics:
            is_odd = self.paper.suits(self.metrics[0], dataset) is False
            sureness = 0.97 if self.lead_metrics else 0.55 if is_odd else 0.9
            sureness *= 0.85 if not self.lead_metrics and len(self.text) > _LONG_CAPTION else 1.0
            is_vague = self.metrics == ["Error"] and not self.paper.suits("Error", dataset)
            return Guess(self.metrics[0], 0.65 if is_vague else sureness, "caption")
        if cost := _COST.search(self.lead):
            return Guess(cost[0].capitalize(), 0.7, "caption")
        mentioned = [metric for metric in self._mentioned_metrics if metric != "Error"]
        if len(mentioned) == 1 and (not usual or usual in mentioned[0]):
            sureness = _BY_SUITABILITY[self.paper.suits(mentioned[0], dataset)] + 0.1
            return Guess(mentioned[0], sureness, "sentence that cites the table")
        if usual:
            is_supported = self.paper.uses_metric(usual) or self.paper.vocabulary.has_listed_metric(
                dataset or ""
            )
            return Guess(usual, 0.88 if is_supported else 0.5, "dataset's usual metric")
        main = self.paper.main_metric(dataset)
        nearby = [m for m in self._nearby_metrics if self.paper.suits(m, dataset) is not False]
        if len(nearby) == 1:
            sureness = _BY_SUITABILITY[self.paper.suits(nearby[0], dataset)]
            return Guess(nearby[0], sureness + 0.1 * (nearby[0] == main), "text around the table")
        if main:
            return Guess(
                main, _BY_SUITABILITY[self.paper.suits(main, dataset)], "paper's only metric"
            )
        return None

    def _metric_said_of(self, dataset: str | None) -> str | None:
        """Reads `We report F1 on X, and accuracy on the others`."""
        if not dataset or not self._clauses:
            return None
        said = [metric for metric, datasets, _ in self._clauses if dataset in datasets]
        said = said or [metric for metric, _, is_default in self._clauses if is_default]
        return said[0] if len(set(said)) == 1 else None

    @cached_property
    def _clauses(self) -> list[tuple[str, set[str], bool]]:
        """Where the caption has several metrics: each with its datasets, or as that of the rest."""
        clauses = []
        for clause in _CLAUSES.split(self.text):
            metrics = self._metrics_in(clause)
            names = {mention.name for mention in self.paper.datasets.find(clause)}
            is_default = not names and bool(_THE_REST.search(clause))
            if len(metrics) == 1 or names:
                clauses += [(metric, names, is_default) for metric in metrics]
        is_telling = len({metric for metric, _, _ in clauses}) > 1
        return clauses if is_telling and any(names for _, names, _ in clauses) else []

    @cached_property
    def passage(self) -> str:
        return self.paper.around(self._table.mentions[0]) if self._table.mentions else ""

    @cached_property
    def _nearby_metrics(self) -> list[str]:
        return [metric for metric in self._metrics_in(self.passage) if metric != "Error"]

    @cached_property
    def _mentions(self) -> list[str]:
        return [plain(without_citations(s)) for s in self._table.mentions[:_MOST_MENTIONS]]

    @cached_property
    def _mentioned_metrics(self) -> list[str]:
        return self._metrics_in(" ".join(self._mentions))

    def _metrics_in(self, text: str) -> list[str]:
        for mention in reversed(self.paper.datasets.find(text)):
            text = text[: mention.start] + text[mention.end :]
        found = (m for m in metrics_in_prose(text) if name_key(m) not in self.paper.compared)
        return [metric for metric in found if not self.paper.own.model_in(metric)]
