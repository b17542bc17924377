"""What the NLI classifiers learn from: the cases that the rankers found hard."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kg.extract.linking.knowledge import Names
from kg.extract.linking.linker import Ranking
from kg.extract.linking.revision import board_questions, pair_questions
from kg.extract.linking.terms import Floats, Indices
from kg.extract.models.learners import probability
from kg.extract.training.alignment import IGNORED, Alignment
from kg.extract.training.examples import Example
from kg.extract.training.fine_tuning import Lesson

_ROWS_OF_A_FULL_PAPER = 40
_LEAST_CHANCE = 0.03


@dataclass(frozen=True)
class Ranked:
    """A labelled paper, ranked by models that have not seen it."""

    example: Example
    alignment: Alignment
    ranking: Ranking

    @property
    def board_targets(self) -> Floats:
        return self.alignment.of_boards(self.ranking.boards)

    @property
    def pair_targets(self) -> Floats:
        return self.alignment.of_pairs(self.ranking.cell, self.ranking.boards[self.ranking.board])


def paper_lessons(papers: Sequence[Ranked], names: Names, count: int, seed: int) -> list[Lesson]:
    rows = [(paper.ranking.board_logits, paper.board_targets) for paper in papers]
    return [
        Lesson(question, bool(targets[row]), float(logits[row]))
        for paper, (logits, targets), chosen in zip(
            papers, rows, _hardest(rows, count, seed), strict=True
        )
        if len(chosen)
        for row, question in zip(
            chosen, board_questions(paper.example.view, paper.ranking, chosen, names), strict=True
        )
    ]


def cell_lessons(papers: Sequence[Ranked], names: Names, count: int, seed: int) -> list[Lesson]:
    rows = [(paper.ranking.pair_logits, paper.pair_targets) for paper in papers]
    return [
        Lesson(question, bool(targets[row]), float(logits[row]))
        for paper, (logits, targets), chosen in zip(
            papers, rows, _hardest(rows, count, seed), strict=True
        )
        for row, question in zip(
            chosen, pair_questions(paper.example.view, paper.ranking, chosen, names), strict=True
        )
    ]


def _hardest(papers: Sequence[tuple[Floats, Floats]], count: int, seed: int) -> list[Indices]:
    """A sample of each paper's rows, weighted by the ranker's doubt and blind to the label."""
    random = np.random.default_rng(seed)
    keys = []
    for logits, targets in papers:
        chance = probability(logits)
        usable = (targets != IGNORED) & (chance >= _LEAST_CHANCE)
        # The rows of one paper say much the same, so a paper with hundreds must not drown others.
        damping = min(1, np.sqrt(_ROWS_OF_A_FULL_PAPER / max(usable.sum(), 1)))
        weight = chance * (1 - chance) * damping + 1e-9
        keys.append(np.where(usable, random.exponential(size=len(logits)) / weight, np.inf))
    ordered = np.sort(np.concatenate([[np.inf], *keys]))
    limit = ordered[min(count, len(ordered) - 1)]
    return [np.flatnonzero(key < limit) for key in keys]
