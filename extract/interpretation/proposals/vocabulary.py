"""The datasets that are known before a paper is read, with their usual tasks and metrics."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.text import is_coined, plain
from kg.ontology.records import CatalogEntry
from kg.ontology.registry import Dataset, name_key, shipped_registry
from kg.ontology.registry.metrics import find_measures, main_measure, metric_words

_WELL_KNOWN_PAPERS = 4
"""A name that could be an ordinary word or abbreviation is trusted from this many papers on."""
_SHORTEST_DISTINCT_KEY = 4
_USUAL_SHARE = 0.75
_GENERIC_NAME = re.compile(
    r"test|train|dev|average|all|synthetic|real|custom|dataset|benchmark|image|text|video|english|"
    r"general|human|base|large|small|full|easy|hard|[23]d|rgb[dt]?|nlp|gpu|ood|sota|panoptic|qa|ner|"
    r"nli|lidar|adam|python|add"
)


@dataclass(slots=True)
class KnownDataset:
    name: str
    papers: int = 0
    listed: bool = False
    """Named by the user, or in the registry under a name that can be trusted."""
    listed_task: str | None = None
    listed_metric: str | None = None
    tasks: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Papers by task and measure."""

    @property
    def is_well_known(self) -> bool:
        return self.listed or self.papers >= _WELL_KNOWN_PAPERS

    @property
    def is_distinct(self) -> bool:
        """Whether the name alone shows that a dataset is meant."""
        if self.is_well_known:
            return True
        return is_coined(self.name) and len(name_key(self.name)) >= _SHORTEST_DISTINCT_KEY


class Vocabulary:
    """The datasets of the registry and of a catalogue."""

    def __init__(self, entries: Iterable[CatalogEntry]) -> None:
        entries = list(entries)
        self.registry = shipped_registry().with_entries(e for e in entries if e.origin == "user")
        self._datasets: dict[str, KnownDataset] = {}
        self._add_listed()
        by_dataset: dict[str, list[CatalogEntry]] = defaultdict(list)
        for entry in entries:
            by_dataset[entry.dataset].append(entry)
        # The most used spelling of a name comes first, and so names the dataset.
        for name in sorted(by_dataset, key=lambda name: (-_papers(by_dataset[name]), name)):
            self._add(by_dataset[name])

    def dataset(self, name: str) -> KnownDataset | None:
        return self._datasets.get(name_key(name))

    def task(self, dataset: str, metric: str | None) -> str | None:
        """The usual task. It depends on the two names alone, so that all papers agree on it."""
        known = self.dataset(dataset)
        if known is None:
            return None
        measure = main_measure(metric or "")
        for (task, measure_name), _ in known.tasks.most_common():
            if measure and measure.name == measure_name:
                return task
        tasks = {task for task, _ in known.tasks}
        return known.listed_task or (tasks.pop() if len(tasks) == 1 else None)

    def usual_metric(self, dataset: str) -> str | None:
        """The metric that a paper means on this dataset when it names none."""
        known = self.dataset(dataset)
        if known is None or known.listed_metric:
            return known.listed_metric if known else None
        measures: Counter[str] = Counter()
        for (_, measure), papers in known.tasks.items():
            measures[measure] += papers
        for measure, papers in measures.most_common(1):
            if papers >= max(_WELL_KNOWN_PAPERS, _USUAL_SHARE * measures.total()):
                return measure or None
        return None

    def has_listed_metric(self, dataset: str) -> bool:
        known = self.dataset(dataset)
        return bool(known and known.listed_metric)

    def measures(self, dataset: str) -> set[str]:
        """The measures that the catalogue has for a dataset."""
        known = self.dataset(dataset)
        return {measure for _, measure in known.tasks} if known else set()

    def _add_listed(self) -> None:
        for dataset in reversed(self.registry.datasets):
            measures = [main_measure(names[0]) for names in dataset.metrics]
            known = KnownDataset(
                dataset.name,
                listed=_is_trusted(dataset),
                listed_task=next(iter(dataset.tasks), None),
                listed_metric=dataset.metrics[0][0] if len(set(measures)) == 1 else None,
            )
            for task in dataset.tasks[:1]:
                for measure in measures:
                    known.tasks[task, measure.name if measure else ""] += 1
            for name in (dataset.name, *dataset.aliases):
                self._datasets[name_key(name)] = known

    def _add(self, entries: list[CatalogEntry]) -> None:
        name = plain(self.registry.benchmark_in(entries[0].dataset))
        by_user = any(entry.origin == "user" for entry in entries)
        if not name_key(name) or not (by_user or self.dataset(name) or _can_name_dataset(name)):
            return
        known = self._datasets.setdefault(name_key(name), KnownDataset(name))
        known.papers += _papers(entries)
        known.listed |= by_user
        for entry in entries:
            measure = main_measure(entry.metric)
            if not measure or measure.kind == "quality":
                known.tasks[entry.task, measure.name if measure else ""] += max(entry.papers, 1)


def _papers(entries: list[CatalogEntry]) -> int:
    return max(max(entry.papers, 1) for entry in entries)


def _is_trusted(dataset: Dataset) -> bool:
    """`Spring` and `Weather` are datasets, but in most headers they are not."""
    is_word = dataset.name.isalpha() and not is_coined(dataset.name)
    is_vouched_for = not {"model", "pwc"}.issuperset(dataset.sources)
    return "user" in dataset.sources or (
        _can_name_dataset(dataset.name) and (is_vouched_for or not is_word)
    )


def _can_name_dataset(name: str) -> bool:
    key = name_key(name)
    if len(key) < 2 or key.isdigit() or _GENERIC_NAME.fullmatch(key):
        return False
    if any(m.end - m.start == len(metric_words(name)) for m in find_measures(name)):
        return False
    return not (lexicon.MODEL_FAMILY.fullmatch(name) or lexicon.LANGUAGE_NAME.fullmatch(name))
