"""What the registry knows of a dataset, a task and a protocol, and what a ranking is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from kg.ontology.records import LeaderboardName, Split
from kg.ontology.registry.keys import name_key
from kg.ontology.registry.metrics import metric_key
from kg.ontology.registry.splits import splits_in, without_splits

Spellings = tuple[str, ...]
"""The names of one thing, the usual one first."""


@dataclass(frozen=True, kw_only=True)
class Dataset:
    name: str
    aliases: tuple[str, ...] = ()
    short_names: tuple[str, ...] = ()
    """Ambiguous names, such as `Cars`. They suggest the dataset, and never join rankings."""
    version_of: str | None = None
    part_of: str | None = None
    subsets: tuple[Spellings, ...] = ()
    split: Split = "test"
    """The one that is meant where none is stated."""
    has_one_split: bool = False
    """Whether papers say `val` and `test` for the same data, as on ImageNet."""
    metrics: tuple[Spellings, ...] = ()
    """The usual one first. The spellings of one mean the same on this dataset, if not on all."""
    tasks: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    """Such as `hf:openai/gsm8k`."""
    sources: tuple[str, ...] = ()

    @cached_property
    def subsets_by_key(self) -> Mapping[str, str]:
        """The usual name of each subset, under the keys of all its spellings."""
        return {name_key(name): names[0] for names in self.subsets for name in names}


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    aliases: tuple[str, ...] = ()
    parent: str | None = None
    region: str | None = None
    """`box`, `mask` or `keypoint`, where the task tells what a bare AP is."""
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Protocol:
    name: str
    aliases: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    """Those that imply it."""
    sources: tuple[str, ...] = ()


class Merger(NamedTuple):
    """A curator's word that some leaderboards mean another."""

    boards: tuple[LeaderboardName, ...]
    into: LeaderboardName
    every_spelling: bool = True


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Results are comparable if their rankings have one `id`. The names may differ in spelling."""

    benchmark: str
    subset: str | None = None
    split: Split = "test"
    metric: str
    protocol: str | None = None
    usual_split: Split = "test"
    has_one_split: bool = False

    def on_split(self, split: Split | None) -> "Ranking":
        """The ranking of a result that states its own split."""
        if split is None or split == self.split or (self.has_one_split and split != "train"):
            return self
        return replace(self, split=split)

    @cached_property
    def family(self) -> str:
        """Equal for the rankings that differ only in their split."""
        data, _, measure = self.id.split("/", 2)
        return f"{data}/{measure}"

    @cached_property
    def data(self) -> str:
        """Equal for the rankings that differ only in their metric."""
        data, split, _, *protocol = self.id.split("/")
        return "/".join([data, split, *protocol])

    @cached_property
    def id(self) -> str:
        """Such as `squad1.1/dev/f1`, or `imagenet/dev/accuracy/zeroshot`."""
        # `RACE (high)` and `RACE-high` are one thing, so the two names make one key.
        data = f"{self.benchmark} {without_splits(self.subset or '')}"
        parts = [
            name_key(data) or data.strip().encode(errors="replace").hex(),
            self.split,
            metric_key(self.metric),
        ]
        return "/".join([*parts, *([name_key(self.protocol)] if self.protocol else [])])

    @cached_property
    def dataset(self) -> str:
        """The full name of the data, such as `SQuAD1.1 dev` or `UCF101 (Novel, few-shot)`."""
        is_plain = self.split == self.usual_split or self.split in splits_in(self.subset or "")
        asides = ", ".join(filter(None, (self.subset, self.protocol)))
        name = self.benchmark if is_plain else f"{self.benchmark} {self.split}"
        return f"{name} ({asides})" if asides else name
