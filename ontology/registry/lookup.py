"""Finds the entity behind a name, and the ranking behind a leaderboard's three names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TypeVar

from kg.ontology.records import CatalogEntry, LeaderboardName, Split
from kg.ontology.registry.entities import Dataset, Merger, Protocol, Ranking, Task
from kg.ontology.registry.files import listed, read_rows, spelled
from kg.ontology.registry.keys import name_key
from kg.ontology.registry.metrics import (
    complement_of,
    is_bare_precision,
    metric_key,
    metric_name,
)
from kg.ontology.registry.splits import (
    is_part_of_split,
    split_metric,
    split_named,
    take_split,
    without_splits,
)

_Entity = TypeVar("_Entity", Dataset, Task, Protocol)
_ASIDES = re.compile(r" *[()\[\]] *| - |, ")
_KIND_OF_DATA = re.compile(r"^the | (?:data ?set|benchmark)$", re.IGNORECASE)
_MOST_REMEMBERED = 1 << 16


class Registry:
    def __init__(
        self,
        datasets: Iterable[Dataset],
        tasks: Iterable[Task],
        protocols: Iterable[Protocol],
        listings: dict[LeaderboardName, str],
        mergers: Sequence[Merger] = (),
    ) -> None:
        """`listings` says what misnamed leaderboards mean. An empty name there matches any."""
        self.datasets, self.tasks, self.protocols = list(datasets), list(tasks), list(protocols)
        self._datasets = _by_key(self.datasets)
        self._tasks = _by_key(self.tasks)
        self._protocols = _by_key(self.protocols)
        self._implied = {name_key(task): p for p in self.protocols for task in p.tasks}
        self._listings, self._mergers = listings, mergers
        self._rankings: dict[LeaderboardName, Ranking] = {}

    def dataset(self, name: str) -> Dataset | None:
        found = self._datasets.get(name_key(name))
        return found or self._datasets.get(name_key(_KIND_OF_DATA.sub("", name)))

    def task(self, name: str) -> Task | None:
        return self._tasks.get(name_key(name))

    def protocol(self, name: str) -> Protocol | None:
        return self._protocols.get(name_key(name))

    def benchmark_in(self, name: str) -> str:
        """A dataset's own name, without the subset, split or protocol in its full name."""
        return self._take_apart(name)[0]

    def suggested_by(self, short_name: str) -> list[Dataset]:
        """The datasets that an ambiguous name, such as `Cars`, may stand for."""
        return self._suggested.get(name_key(short_name), [])

    def implied_protocol(self, task: str) -> Protocol | None:
        known = self.task(task)
        return self._implied.get(name_key(known.name if known else task))

    def with_entries(self, entries: Iterable[CatalogEntry]) -> "Registry":
        """With the datasets, aliases, metrics and tasks of a user's or a curator's leaderboards."""
        added: dict[str, Dataset] = {}
        for entry in sorted(entries, key=lambda entry: (entry.leaderboard, entry.aliases)):
            ranking = self.ranking_of(entry.leaderboard)
            # The aliases of `X (hard)` are not those of X.
            is_narrower = bool(ranking.subset or ranking.split != ranking.usual_split)
            key = name_key(ranking.benchmark)
            known = added.get(key) or self.dataset(ranking.benchmark)
            known = known or Dataset(name=ranking.benchmark, sources=(entry.origin,))
            added[key] = replace(
                known,
                aliases=(*known.aliases, *(() if is_narrower else entry.aliases)),
                metrics=(*known.metrics, (ranking.metric, *entry.metric_aliases)),
                tasks=tuple(dict.fromkeys((*known.tasks, entry.task))),
            )
        if not added:
            return self
        kept = [dataset for dataset in self.datasets if name_key(dataset.name) not in added]
        return Registry([*added.values(), *kept], self.tasks, self.protocols, self._listings)

    def with_mergers(self, mergers: Sequence[Merger]) -> "Registry":
        """With a curator's merges, the oldest first. Add entries before these."""
        if not mergers:
            return self
        return Registry(self.datasets, self.tasks, self.protocols, self._listings, mergers)

    def ranking_of(self, name: LeaderboardName) -> Ranking:
        """It follows from the three names alone. The task only implies a protocol or a region."""
        if name not in self._rankings:
            if len(self._rankings) >= _MOST_REMEMBERED:
                self._rankings.clear()
            self._rankings[name] = self._merged(name)
        return self._rankings[name]

    def is_complement(self, name: LeaderboardName) -> bool:
        """Whether its scores are errors, which its ranking takes from the whole."""
        complement = complement_of(self._meant(name).metric)
        ranked = self.ranking_of(name).metric
        return bool(complement) and not complement_of(ranked)

    def _merged(self, name: LeaderboardName) -> Ranking:
        ranking, folded = self._read(self._meant(name)), name.folded()
        for sources, into, its_ranking in self._moves:
            if folded in sources or ranking.id in sources:
                ranking, folded = its_ranking, into
        return ranking

    @cached_property
    def _moves(self) -> list[tuple[set[object], LeaderboardName, Ranking]]:
        def read(name: LeaderboardName) -> Ranking:
            return self._read(self._meant(name))

        return [
            (
                {read(name).id if whole else name.folded() for name in boards},
                into.folded(),
                read(into),
            )
            for boards, into, whole in self._mergers
        ]

    def _meant(self, name: LeaderboardName) -> LeaderboardName:
        task, dataset, metric = name.folded()
        for wanted in ((task, metric), ("", metric), (task, ""), ("", "")):
            if means := self._listings.get(LeaderboardName(wanted[0], dataset, wanted[1])):
                data, _, measure = means.partition(" / ")
                return LeaderboardName(name.task, data, measure or name.metric)
        return name

    def _read(self, name: LeaderboardName) -> Ranking:
        benchmark, asides, split = self._take_apart(name.dataset)
        known = self.dataset(benchmark) or Dataset(name=benchmark)
        parts = known.subsets_by_key
        said = {x: None if name_key(x) in parts else self.protocol(x) for x in asides}
        protocols = list(filter(None, said.values()))
        protocol = protocols[0] if protocols else self.implied_protocol(name.task)
        if known.tasks and protocol == self.implied_protocol(known.tasks[0]):
            protocol = None  # Few-shot is what miniImageNet is for.
        subsets = [_usual(known, x) for x in asides if said[x] not in protocols[:1]]
        metric, of_metric = split_metric(name.metric)
        split = of_metric or split or known.split
        return Ranking(
            benchmark=known.name,
            subset=", ".join(subsets) or None,
            split=known.split if known.has_one_split and split != "train" else split,
            metric=self._metric(known, metric, name.task),
            protocol=protocol.name if protocol else None,
            usual_split=known.split,
            has_one_split=known.has_one_split,
        )

    def _take_apart(self, name: str) -> tuple[str, list[str], Split | None]:
        """A dataset's full name as its own name, its asides and its split."""
        pieces = [piece for piece in _ASIDES.split(" ".join(name.split())) if piece] or [name]
        for head, tail in () if self.dataset(pieces[0]) else _word_cuts(pieces[0]):
            if split_named(tail) and self.dataset(head):  # The name may hold such a word itself.
                pieces[:1] = head, tail
                break
        split: Split | None = None
        kept: list[str] = []
        for place, piece in enumerate(pieces):
            rest, said = take_split(piece)
            if place == 0 and (self.dataset(piece) or not rest or not piece.startswith(rest[:2])):
                rest, said = piece, None  # A name that starts like a split, as `DevBench` does.
            elif piece == "train" or (place == 0 and piece.endswith(" train")):
                rest, said = piece.removesuffix("train").strip(), "train"
            split = split or said
            kept += filter(None, [rest])
        for count in range(len(kept), 0, -1):
            if known := self.dataset(" ".join(kept[:count])):
                return known.name, kept[count:], split
        benchmark, *asides = kept or [name]
        for head, tail in _word_cuts(benchmark):
            if self.dataset(head) or is_part_of_split(tail):
                return head, [tail, *asides], split
        return _KIND_OF_DATA.sub("", benchmark) or benchmark, asides, split

    def _metric(self, dataset: Dataset, name: str, task: str) -> str:
        usual = {metric_key(x): names[0] for names in reversed(dataset.metrics) for x in names}
        name = metric_name(name)
        if metric_key("box AP") in usual and is_bare_precision(name):
            region = (self.task(task) or Task(name=task)).region or "box"
            name = f"{region} {name.removeprefix('m').replace('@', '')}"
        complement = complement_of(name)
        # A bare error is a share of wrong answers only where there is an accuracy.
        if complement and (metric_key(complement) in usual or name.startswith("Top-")):
            name = complement
        # `Acc. (EM)` says one thing twice, on a dataset where the two are the same.
        meant = {usual.get(metric_key(part)) for part in _ASIDES.split(name) if part}
        return usual.get(metric_key(name)) or (len(meant) == 1 and meant.pop()) or name

    @cached_property
    def _suggested(self) -> dict[str, list[Dataset]]:
        suggested = defaultdict(list)
        for dataset in self.datasets:
            for name in dataset.short_names:
                suggested[name_key(name)].append(dataset)
        return suggested


def _by_key(entities: list[_Entity]) -> dict[str, _Entity]:
    """A name outranks an alias, and an earlier entity a later one."""
    aliases = {name_key(alias): each for each in reversed(entities) for alias in each.aliases}
    return aliases | {name_key(each.name): each for each in reversed(entities)}


def _word_cuts(name: str) -> Iterator[tuple[str, str]]:
    words = name.split()
    for count in range(len(words) - 1, 0, -1):
        yield " ".join(words[:count]), " ".join(words[count:])


def _usual(dataset: Dataset, subset: str) -> str:
    if without_splits(subset) != subset:
        return subset
    key = name_key(subset)
    return next((names[0] for names in dataset.subsets if key in map(name_key, names)), subset)


@cache
def shipped_registry() -> Registry:
    tasks = (
        Task(
            name=row["name"],
            aliases=listed(row["aliases"]),
            parent=row["parent"] or None,
            region=row["region"] or None,
            sources=listed(row["source"]),
        )
        for row in read_rows("tasks")
    )
    protocols = (
        Protocol(
            name=row["name"],
            aliases=listed(row["aliases"]),
            tasks=listed(row["tasks"]),
            sources=listed(row["source"]),
        )
        for row in read_rows("protocols")
    )
    listings = {
        LeaderboardName(row["task"], row["dataset"], row["metric"]).folded(): row["means"]
        for row in read_rows("listings")
    }
    return Registry(map(_dataset, read_rows("datasets")), tasks, protocols, listings)


def _dataset(row: dict[str, str]) -> Dataset:
    aliases = listed(row["aliases"])
    return Dataset(
        name=row["name"],
        aliases=tuple(alias for alias in aliases if alias[0] != "?"),
        short_names=tuple(alias[1:] for alias in aliases if alias[0] == "?"),
        version_of=row["version_of"] or None,
        part_of=row["part_of"] or None,
        subsets=spelled(row["subsets"]),
        split="dev" if row["split"].startswith("dev") else "test",
        has_one_split=row["split"].endswith("only"),
        metrics=spelled(row["metrics"]),
        tasks=listed(row["tasks"]),
        ids=listed(row["ids"]),
        sources=listed(row["source"]),
    )
