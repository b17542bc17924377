"""Fits how much the NLI answers count, on papers that the classifiers have not seen."""

from collections.abc import Sequence

import numpy as np

from kg.extract.linking.features import Features
from kg.extract.linking.knowledge import Names
from kg.extract.linking.revision import Answers, Revisers, board_evidence, pair_evidence
from kg.extract.linking.terms import Floats
from kg.extract.training.fitting import (
    LEAST_PAPERS_TO_ADAPT,
    Rows,
    TreeSettings,
    fit_trees,
    in_proportion,
)
from kg.extract.training.lessons import Ranked

_TREES = TreeSettings(rounds=80, leaves=7, learning_rate=0.06, column_share=0.7, least_rows=300)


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
    return Revisers(fit_trees(pairs, _TREES, "logit"), fit_trees(boards, _TREES, "logit"))
