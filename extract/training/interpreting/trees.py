"""Fits the trees of one stage of the chooser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from kg.extract.interpretation.choosing.stages import softmax
from kg.extract.models.features import Features, Groups
from kg.extract.models.learners import Trees, probability
from kg.extract.models.terms import Floats, Indices, floats
from kg.extract.training.fitting import TreeSettings


@dataclass(frozen=True)
class StageRows:
    """The training rows of one paper."""

    features: Features
    targets: Floats
    weights: Floats
    rivals: Indices | None
    fold: int


def fit_stage(
    papers: Sequence[StageRows], settings: TreeSettings, folds: int, base: Trees | None
) -> tuple[Trees, Trees]:
    """Trees from all papers, and a booster for each fold that has not seen it."""
    features = Features.stacked([paper.features for paper in papers])
    targets = np.concatenate([paper.targets for paper in papers])
    weights = np.concatenate([paper.weights for paper in papers])
    paper = np.repeat(np.arange(len(papers)), [len(each.targets) for each in papers])
    fold = np.array([each.fold for each in papers])[paper]
    rivals = [each.rivals for each in papers if each.rivals is not None]
    parameters = {
        "num_leaves": settings.leaves,
        "learning_rate": settings.learning_rate,
        "feature_fraction": settings.column_share,
        "min_data_in_leaf": max(2, min(settings.least_rows, len(targets) // 100)),
        "lambda_l2": 10,
        "extra_trees": True,
        "feature_pre_filter": False,
        "max_bin": 63,
        "force_col_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "seed": 0,
        "verbosity": -1,
    }
    start = base.logits(features) if base else np.zeros(len(targets), np.float32)
    everything = lightgbm.Dataset(
        features.values, feature_name=list(features.names), params=parameters
    )

    def fitted(rows: Indices) -> lightgbm.Booster:
        groups = Groups(paper[rows], np.concatenate(rivals)[rows]) if rivals else None
        loss = _objective(targets[rows], weights[rows] / weights.mean(), start[rows], groups)
        subset = everything.subset(rows.tolist())
        return lightgbm.train({**parameters, "objective": loss}, subset, settings.rounds)

    whole = fitted(np.arange(len(targets)))
    parts = [np.flatnonzero(fold != left_out) for left_out in range(folds)]
    return Trees.of([whole], base), Trees.of([fitted(x) if len(x) else whole for x in parts], base)


def _objective(
    targets: Floats, weights: Floats, start: Floats, rivals: Groups | None
) -> Callable[[Any, Any], tuple[Floats, Floats]]:
    """The log loss. Among rivals, it is that of choosing any of the right ones."""

    def slopes(logits: Any, _: Any) -> tuple[Floats, Floats]:
        chances, wanted = probability(floats(logits + start)), targets
        if rivals:
            chances = softmax(floats(logits + start), rivals)
            right = targets * (chances + 0.02)
            wanted = floats(right / rivals.sum(right))
        curvature = np.maximum(chances * (1 - chances), 1e-4)
        return floats(weights * (chances - wanted)), floats(weights * curvature)

    return slopes
