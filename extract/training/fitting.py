"""Fits logistic models and boosted trees to the rows of many papers."""

from collections.abc import Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from kg.extract.models.features import Features
from kg.extract.models.learners import Linear, Trees, probability
from kg.extract.models.terms import Floats, floats
from kg.extract.training.alignment import IGNORED
from kg.extract.training.examples import PARTS
from kg.ontology.support.errors import KgError

_Doubles = NDArray[np.float64]
_PAPER_WEIGHT_KNEE = 60
LEAST_PAPERS_TO_ADAPT = 30


@dataclass(frozen=True)
class Rows:
    """The training rows of one paper."""

    features: Features
    targets: Floats
    part: int
    weights: Floats

    @classmethod
    def sampled(
        cls,
        features: Features,
        targets: Floats,
        part: int,
        keep: Floats | float,
        random: np.random.Generator,
    ) -> "Rows":
        """Keeps a negative row with the chance `keep`, and weighs it up to match."""
        chance = np.where(targets > 0, 1, np.minimum(keep, 1))
        kept = (targets != IGNORED) & (random.random(len(targets)) < chance)
        # The rows of one paper say much the same, so a paper with hundreds must not drown others.
        # Its size is judged without the labels, or the chances in large tables would come out low.
        size = float(np.broadcast_to(np.minimum(keep, 1), len(targets)).sum())
        damping = min(1, np.sqrt(_PAPER_WEIGHT_KNEE / max(size, 1)))
        return cls(features.rows(kept), targets[kept], part, floats(damping / chance[kept]))


def in_proportion(logits: Floats, certain_from: float) -> Floats:
    """Chances for `Rows.sampled` that keep all hard negatives and few easy ones."""
    return floats(np.maximum(probability(logits) / certain_from, 0.04))


@dataclass(frozen=True)
class TreeSettings:
    rounds: int
    leaves: int
    learning_rate: float
    column_share: float = 0.3
    least_rows: int = 60
    rising: bool = False
    """A larger value of a column never lowers the logit."""


def fit_linear(papers: Sequence[Rows]) -> Linear:
    features, targets, weights = _stacked(papers)
    values = np.nan_to_num(features.values)
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-3
    standard = (values - mean) / spread

    def loss(parameters: _Doubles) -> tuple[float, _Doubles]:
        slopes = parameters[:-1]
        logits = (standard @ floats(slopes)).astype(np.float64) + parameters[-1]
        errors = weights * (expit(logits) - targets)
        total = weights @ (np.logaddexp(0, logits) - targets * logits) + 2 * slopes @ slopes
        return float(total), np.append(floats(errors) @ standard + 4 * slopes, errors.sum())

    start = np.zeros(len(features.names) + 1)
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 120}).x
    slopes = fitted[:-1] / spread
    named = dict(zip(features.names, slopes.tolist(), strict=True))
    return Linear(named, float(fitted[-1] - slopes @ mean))


def adapted(base: Trees, papers: Sequence[Rows]) -> Trees:
    """The trees with a correction for this corpus, if it is large enough to learn one from."""
    if sum(paper.targets.any() for paper in papers) < LEAST_PAPERS_TO_ADAPT:
        return base
    rounds = min(200, 40 + len(papers) // 10)
    return fit_trees(papers, TreeSettings(rounds, 7 if rounds < 100 else 23, 0.06), base)


def fit_trees(
    papers: Sequence[Rows], settings: TreeSettings, start: str | Trees | None = None
) -> Trees:
    """With `start`, the trees learn a correction to the logits of those trees, or to those in that
    column, which they then do not see."""
    features, targets, weights = _stacked(papers)
    base = start if isinstance(start, Trees) else None
    start_logits = features[start] if isinstance(start, str) else base and base.logits(features)
    features = features.only([name for name in features.names if name != start])
    parts = np.repeat([paper.part for paper in papers], [len(paper.targets) for paper in papers])
    parameters = {
        "objective": "binary",
        "num_leaves": settings.leaves,
        "learning_rate": settings.learning_rate,
        "feature_fraction": settings.column_share,
        "min_data_in_leaf": max(2, min(settings.least_rows, len(targets) // 100)),
        "lambda_l2": 30 if len(targets) > 5000 else 1,
        "max_delta_step": 4,
        "max_bin": 63,
        "force_col_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "seed": 0,
        "verbosity": -1,
    }
    if settings.rising:
        parameters["monotone_constraints"] = [1] * len(features.names)
    everything = lightgbm.Dataset(
        features.values,
        targets,
        weight=weights,
        init_score=start_logits,
        feature_name=list(features.names),
        params=parameters,
    )
    boosters = []
    for part in range(PARTS):
        rows = np.flatnonzero(parts != part)
        subset = everything.subset(rows.tolist()) if targets[rows].any() else everything
        boosters.append(lightgbm.train(parameters, subset, settings.rounds))
    return Trees.of(boosters, base)


def _stacked(papers: Sequence[Rows]) -> tuple[Features, Floats, Floats]:
    if not any(paper.targets.any() for paper in papers):
        raise KgError(
            "too little to train on: the labelled scores and names were not found in the tables "
            "of enough training papers. `kg tables` shows what is read from a paper."
        )
    return (
        Features.stacked([paper.features for paper in papers]),
        np.concatenate([paper.targets for paper in papers]),
        np.concatenate([paper.weights for paper in papers]),
    )
