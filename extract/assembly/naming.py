"""Finds the leaderboard that a paper's own words name, in the catalogue or as a new one."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from kg.extract.interpretation import Claim, StatedScore
from kg.extract.interpretation.text import name_key
from kg.ontology.records import CatalogEntry
from kg.ontology.registry.metrics import canonical_metric, metric_direction, metric_kind
from kg.ontology.registry.splits import named_split

UNSPECIFIED_TASK = "Unspecified"
_LEAST_SUPPORT = 0.3
_SPLIT_SUFFIX = re.compile(r"[ (-]+(test|dev|val|validation)( set)?\)?$", re.IGNORECASE)
_FIRST_VERSION = re.compile(r"(?<=[a-z])[ -]?(v1(\.\d)?|1\.\d)$", re.IGNORECASE)
"""Until there is a second version, papers name a dataset without any."""
_SPLIT_PREFIX = re.compile(r"^(test|dev|val|validation) ", re.IGNORECASE)


class Namer:
    def __init__(self, entries: Sequence[CatalogEntry]) -> None:
        self._entries = entries
        self._by_names = defaultdict[tuple[str, str], dict[int, None]](dict)
        for number, entry in enumerate(entries):
            given = entry.origin == "user"
            unversioned = _FIRST_VERSION.sub("", _SPLIT_SUFFIX.sub("", entry.dataset))
            for dataset in {entry.dataset, unversioned, *(entry.aliases if given else ())}:
                for metric in (entry.metric, *(entry.metric_aliases if given else ())):
                    self._by_names[_key(dataset, metric)][number] = None

    def support(self, number: int, boards: Mapping[int, float]) -> float:
        """A paper that competes on one split of a dataset is about the task of the others too."""
        entry = self._entries[number]
        return max(
            boards.get(other, 0)
            for other in self._by_names[_key(entry.dataset, entry.metric)]
            if self._entries[other].task == entry.task
        )

    def known(self, named: Claim | StatedScore, support: Mapping[int, float]) -> int | None:
        """The entry with this dataset and metric that fits the split, and then the paper, best.

        Names are not enough: accuracy on CIFAR-10 is one thing for classifiers and another for
        clustering. So the ranker must support the entry, unless the user asked for it."""

        def fit(number: int) -> tuple[bool, bool, float]:
            entry = self._entries[number]
            same_split = (named_split(entry.leaderboard) or "test") == (named.split or "test")
            return same_split, entry.origin == "user", support.get(number, 0)

        found = [
            number
            for number in self._namesakes(named)
            if self._entries[number].origin == "user"
            or (self.support(number, support) if named.split else support.get(number, 0))
            >= _LEAST_SUPPORT
        ]
        return max(found, key=fit, default=None)

    def discovered(self, named: Claim | StatedScore) -> CatalogEntry:
        """Beside namesakes that did not fit, the task is left open: it may be what differs."""
        metric = named.metric or ""
        claim = named if isinstance(named, Claim) else None
        return CatalogEntry(
            task=named.task if named.task and not self._namesakes(named) else UNSPECIFIED_TASK,
            dataset=named.dataset or "",
            metric=metric,
            direction=metric_direction(metric) or (claim.direction if claim else None),
            metric_kind=claim.metric_kind if claim else metric_kind(metric),
            part_of=claim.part_of if claim else None,
            origin="discovered",
        )

    def _namesakes(self, named: Claim | StatedScore) -> list[int]:
        return list(self._by_names.get(_key(named.dataset or "", named.metric or ""), ()))


def _key(dataset: str, metric: str) -> tuple[str, str]:
    return name_key(_SPLIT_SUFFIX.sub("", dataset)), canonical_metric(_SPLIT_PREFIX.sub("", metric))
