"""From logits to confidences: that a paper is on a leaderboard, and that a cell is."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from kg.extract.interpretation.linking.linker import LinkLogits
from kg.extract.models.learners import logit, probability

LIKELY = 0.5


@dataclass(frozen=True)
class Thresholds:
    """The chances of being labelled that become a confidence of one half.

    People enter only some of a paper's true results, so a ranker's chances understate them."""

    leaderboard: float
    result: float


@dataclass(frozen=True)
class Decisions:
    boards: dict[int, float]
    """The confidence that the paper competes on each shortlisted leaderboard."""
    cells: dict[int, dict[int, float]]
    """By cell and leaderboard, the confidence that people would enter it there."""


def decide(logits: LinkLogits, thresholds: Thresholds) -> Decisions:
    boards = probability(logits.board_logits - np.float32(logit(thresholds.leaderboard)))
    pairs = probability(logits.pair_logits - np.float32(logit(thresholds.result)))
    cells = defaultdict[int, dict[int, float]](dict)
    for cell, board, confidence in zip(
        logits.cell.tolist(), logits.boards[logits.board].tolist(), pairs.tolist(), strict=True
    ):
        cells[cell][board] = confidence
    return Decisions(dict(zip(logits.boards.tolist(), boards.tolist(), strict=True)), dict(cells))
