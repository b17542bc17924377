"""How the chooser asks its trees. Training answers in their place, with trees that it has just
fitted to the same stage of all other papers."""

from collections.abc import Generator, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from kg.extract.interpretation.linking.view import numbered
from kg.extract.models.features import Features, Groups
from kg.extract.models.learners import probability
from kg.extract.models.terms import Floats, Indices, floats

Signals = dict[str, float]
"""Named numbers about one row. A name that is left out counts as zero."""
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Stage:
    name: str
    features: Features
    items: Sequence[Any]
    """What each row is about."""
    rivals: Indices | None = None
    """Where one of several rows is to be chosen, a number that those rows share."""


Asking = Generator[Stage, Floats, _Result]
"""Yields stages, and is sent the logits of their rows."""


def as_features(rows: Sequence[Mapping[str, float]]) -> Features:
    names = sorted({name for row in rows for name in row})
    column = {name: number for number, name in enumerate(names)}
    values = np.zeros((len(rows), len(names)), np.float32)
    values[
        np.repeat(np.arange(len(rows)), [len(row) for row in rows]).astype(np.int64),
        np.array([column[name] for row in rows for name in row], np.int64),
    ] = [value for row in rows for value in row.values()]
    return Features(tuple(names), values)


def among(name: str, chances: Floats, keys: Iterable[Hashable], own: Indices) -> Features:
    """How the rows with the same key fared, leaving out those of the row's `own` group."""
    group = numbered(keys)
    together, alone = Groups(group), Groups(group, own)
    others = together.size() - alone.size()
    mean = (together.sum(chances) - alone.sum(chances)) / np.where(others > 0, others, np.nan)
    most = np.where(others > 0, together.max_of_others(chances, own), np.nan)
    return Features.of(len(chances), **{f"{name}_mean": mean, f"{name}_most": most})


def chances_of(stage: Stage) -> Asking[Floats]:
    return chances_in(stage, (yield stage))


def chances_in(stage: Stage, logits: Floats) -> Floats:
    """Among rivals they add up to one."""
    return probability(logits) if stage.rivals is None else softmax(logits, Groups(stage.rivals))


def softmax(logits: Floats, rivals: Groups) -> Floats:
    raised = np.exp(logits - rivals.max(logits))
    return floats(raised / rivals.sum(raised))
