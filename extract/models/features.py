"""Named columns of numbers for the trees, and statistics over groups of their rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kg.extract.models.terms import Flags, Floats, Indices, floats


@dataclass(frozen=True)
class Features:
    names: tuple[str, ...]
    values: Floats

    @classmethod
    def of(cls, rows: int, /, **columns: ArrayLike) -> "Features":
        values = np.empty((rows, len(columns)), np.float32)
        for position, column in enumerate(columns.values()):
            values[:, position] = column
        return cls(tuple(columns), values)

    @classmethod
    def beside(cls, *parts: "Features") -> "Features":
        names = tuple(name for part in parts for name in part.names)
        return cls(names, np.hstack([part.values for part in parts]))

    @classmethod
    def stacked(cls, parts: Sequence["Features"]) -> "Features":
        names = tuple(dict.fromkeys(name for part in parts for name in part.names))
        return cls(names, np.vstack([part.only(names).values for part in parts]))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Floats:
        return floats(self.values[:, self.names.index(name)])

    def rows(self, chosen: Indices | Flags) -> "Features":
        return Features(self.names, self.values[chosen])

    def only(self, names: Sequence[str]) -> "Features":
        """A column that is not here is all zeros."""
        if tuple(names) == self.names:
            return self
        position = {name: index for index, name in enumerate(self.names)}
        padded = np.pad(self.values, ((0, 0), (0, 1)))
        return Features(tuple(names), padded[:, [position.get(name, -1) for name in names]])


class Groups:
    """Rows that agree in all the given keys. Each statistic comes back once for each row."""

    def __init__(self, *keys: Indices) -> None:
        combined = np.zeros(len(keys[0]), np.int64)
        for key in keys:
            combined = combined * (int(key.max(initial=0)) + 1) + key
        distinct, self.index = np.unique(combined, return_inverse=True)
        self.count = len(distinct)

    def sum(self, values: ArrayLike) -> Floats:
        return floats(np.bincount(self.index, floats(values), self.count)[self.index])

    def size(self) -> Floats:
        return self.sum(np.ones(len(self.index)))

    def mean(self, values: ArrayLike) -> Floats:
        return floats(self.sum(values) / self.size())

    def max(self, values: ArrayLike) -> Floats:
        best = np.full(self.count, -np.inf, np.float32)
        np.maximum.at(best, self.index, floats(values))
        return floats(best[self.index])

    def rank(self, values: ArrayLike) -> Floats:
        """How many rows of the group have a greater value."""
        keys = floats(values)
        order = np.lexsort((-keys, self.index))
        group, value, position = self.index[order], keys[order], np.arange(len(order))
        new_group = np.concatenate([[True], group[1:] != group[:-1]])[: len(order)]
        new_value = new_group | np.concatenate([[True], value[1:] != value[:-1]])[: len(order)]
        ranks = np.empty(len(order), np.float32)
        ranks[order] = np.maximum.accumulate(position * new_value) - np.maximum.accumulate(
            position * new_group
        )
        return ranks

    def distinct(self, key: Indices, among: Flags | None = None) -> Floats:
        """How many different keys the group has, counting only some rows if they are given."""
        inner = Groups(self.index, key)
        present = inner.max(np.ones(len(key)) if among is None else among)
        return floats(np.round(self.sum(present / inner.size())))

    def max_of_others(self, values: ArrayLike, key: Indices) -> Floats:
        """The greatest value among the group's rows that have another key, or 0 without any."""
        inner = Groups(self.index, key)
        own, best = inner.max(values), self.max(values)
        leader = self.max(np.where(own == best, inner.index, -1)) == inner.index
        return floats(np.where(leader, self.max(np.where(leader, 0, floats(values))), best))


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """The quotient, or 0 where there is no whole."""
    return floats(floats(part) / np.maximum(floats(whole), 1e-6))


def best(scores: Floats, count: int) -> Indices:
    """The positions of the highest scores, highest first, and the earlier first among equals."""
    return np.argsort(-scores, kind="stable")[:count].astype(np.int64)
