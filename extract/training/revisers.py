"""Fits how much the NLI answers count, on papers that the classifiers have not seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kg.extract.linking.features import Features
from kg.extract.linking.knowledge import Names
from kg.extract.linking.revision import Answers, Revisers, board_evidence, pair_evidence
from kg.extract.linking.terms import Floats
from kg.extract.models.learners import Trees
from kg.extract.training.fitting import (
    LEAST_PAPERS_TO_ADAPT,
    Rows,
    TreeSettings,
    fit_trees,
    in_proportion,
)
from kg.extract.training.lessons import Ranked

_DRIFT = TreeSettings(rounds=100, leaves=7, learning_rate=0.06, column_share=1, least_rows=300)
_ANSWERS = replace(_DRIFT, rounds=30, leaves=2, column_share=0.7, rising=True)


def fit_revisers(
    papers: Sequence[Ranked], answers: Sequence[Answers], names: Names, start: Revisers | None
) -> Revisers:
    if start and sum(bool(paper.alignment.cells) for paper in papers) < 4 * LEAST_PAPERS_TO_ADAPT:
        return start
    random = np.random.default_rng(0)

    def rows(paper: Ranked, evidence: Features, targets: Floats) -> Rows:
        keep = in_proportion(evidence["logit"], 0.04)
        return Rows.sampled(evidence, targets, paper.example.part, keep, random)

    pairs, boards = [], []
    for paper, said in zip(papers, answers, strict=True):
        view, ranking = paper.example.view, paper.ranking
        pairs.append(rows(paper, pair_evidence(view, ranking, said), paper.pair_targets))
        boards.append(rows(paper, board_evidence(ranking, said, names), paper.board_targets))
    return Revisers(_fit(pairs), _fit(boards))


def _fit(papers: Sequence[Rows]) -> Trees:
    """A training paper is ranked by one booster, and a new paper by the mean of all. The former's
    logits drift, most of all in the close calls, and that is not the answers' doing."""
    blind = [replace(paper, features=_blind(paper.features)) for paper in papers]
    drift = fit_trees(blind, _DRIFT, "logit")
    settled = []
    for paper, unanswered in zip(papers, blind, strict=True):
        features = Features(paper.features.names, paper.features.values.copy())
        features.values[:, features.names.index("logit")] += drift.logits(unanswered.features)
        settled.append(replace(paper, features=features))
    return fit_trees(settled, _ANSWERS, "logit")


def _blind(evidence: Features) -> Features:
    """The logit, and which answers there are, but not what they say."""
    missing = {name: np.isnan(evidence[name]) for name in evidence.names if name != "logit"}
    return Features.of(len(evidence), logit=evidence["logit"], ranked=evidence["logit"], **missing)
