"""The two kinds of model over feature columns: a logistic one to prune, and boosted trees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from kg.extract.models.features import Features
from kg.extract.models.terms import Floats, floats

# What LightGBM keeps only to explain its trees. It is two thirds of the text.
_EXPLANATORY_LINE = re.compile(
    r"^(tree_sizes|split_gain|leaf_weight|leaf_count|internal_\w+)=.*\n", re.MULTILINE
)


def probability(logits: Floats) -> Floats:
    return floats(1 / (1 + np.exp(-logits.clip(-30, 30))))


def logit(chance: float) -> float:
    return float(np.log(chance / (1 - chance)))


@dataclass(frozen=True)
class Linear:
    weights: dict[str, float]
    bias: float

    def logits(self, columns: Features | dict[str, Floats]) -> Floats:
        """A missing value counts as zero, as it did in fitting."""
        terms = (np.nan_to_num(columns[name]) * w for name, w in self.weights.items())
        return floats(sum(terms) + self.bias)

    def to_json(self) -> dict[str, Any]:
        return {"weights": self.weights, "bias": self.bias}


class Trees:
    """The mean of several boosters, each of which was fitted with other papers held out.

    With a `base`, they correct those trees, which were fitted to another corpus."""

    def __init__(self, texts: Sequence[str], base: "Trees | None" = None) -> None:
        self._base = base
        self._texts = list(texts)
        self._boosters = [lightgbm.Booster(model_str=text) for text in self._texts]
        self._names = self._boosters[0].feature_name()

    @classmethod
    def of(cls, boosters: Sequence[lightgbm.Booster], base: "Trees | None") -> "Trees":
        return cls([_EXPLANATORY_LINE.sub("", each.model_to_string()) for each in boosters], base)

    def __reduce__(self) -> tuple[type["Trees"], tuple[list[str], "Trees | None"]]:
        return Trees, (self._texts, self._base)

    def logits(self, features: Features, only: int | None = None) -> Floats:
        """`only` picks the booster that has not seen these rows."""
        if not len(features):
            return np.zeros(0, np.float32)
        values = features.only(self._names).values
        boosters = self._boosters if only is None else [self._boosters[only]]
        scores = [booster.predict(values, raw_score=True, num_threads=1) for booster in boosters]
        own = np.mean(np.array(scores), axis=0)
        return floats(own if self._base is None else own + self._base.logits(features))

    def to_json(self) -> dict[str, Any]:
        return {"texts": self._texts, "base": self._base and self._base.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Trees":
        return cls(stored["texts"], stored["base"] and cls.from_json(stored["base"]))
