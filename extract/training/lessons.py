"""What the NLI classifiers learn from: the cases that the rankers found hard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kg.extract.linking.knowledge import Names
from kg.extract.linking.linker import Ranking
from kg.extract.linking.questions import cell_question
from kg.extract.linking.revision import board_questions, pair_questions
from kg.extract.linking.terms import Floats, Indices
from kg.extract.models.learners import probability
from kg.extract.training.alignment import IGNORED, Alignment
from kg.extract.training.examples import Example
from kg.extract.training.fine_tuning import Lesson

_ROWS_OF_A_FULL_PAPER = 40
_CONTRAST_SHARE = 0.3
_BOARDS_A_PAPER = 4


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
    lessons: list[Lesson] = []
    for paper, (_, targets), chosen in zip(papers, rows, _hard(rows, count, seed), strict=True):
        questions = board_questions(paper.example.view, paper.ranking, chosen, names)
        lessons += map(Lesson, questions, (targets[chosen] > 0).tolist())
    return lessons


def cell_lessons(papers: Sequence[Ranked], names: Names, count: int, seed: int) -> list[Lesson]:
    """The hard cases alone are too close to chance to start from, so clear contrasts join them."""
    random = np.random.default_rng(seed)
    contrasts = [lesson for paper in papers for lesson in _contrasts(paper, names, random)]
    kept = random.permutation(len(contrasts))[: int(count * _CONTRAST_SHARE)]
    lessons = [contrasts[index] for index in kept]
    rows = [(paper.ranking.pair_logits, paper.pair_targets) for paper in papers]
    hard = _hard(rows, count - len(lessons), seed)
    for paper, (_, targets), chosen in zip(papers, rows, hard, strict=True):
        questions = pair_questions(paper.example.view, paper.ranking, chosen, names)
        lessons += map(Lesson, questions, (targets[chosen] > 0).tolist())
    return lessons


def _contrasts(paper: Ranked, names: Names, random: np.random.Generator) -> Iterator[Lesson]:
    """A labelled cell; the same on a rival leaderboard; and a cell of its row or column."""
    view, alignment, ranking = paper.example.view, paper.alignment, paper.ranking
    for board in random.permutation(list(alignment.cells))[:_BOARDS_A_PAPER].tolist():
        cell = int(random.choice(alignment.cells[board]))
        right = cell_question(view, cell, names.entries[board])
        yield Lesson(right, True)
        rivals = np.flatnonzero(alignment.of_pairs(ranking.boards * 0 + cell, ranking.boards) == 0)
        near = np.flatnonzero((view.line == view.line[cell]) | (view.series == view.series[cell]))
        near = near[alignment.of_pairs(near, near * 0 + board) == 0]
        wrong = []
        if len(rivals):
            weights = np.sqrt(probability(ranking.board_logits[rivals]), dtype=np.float64)
            rival = ranking.boards[random.choice(rivals, p=weights / weights.sum())]
            wrong.append(cell_question(view, cell, names.entries[rival]))
        if len(near):
            wrong.append(cell_question(view, int(random.choice(near)), names.entries[board]))
        yield from (Lesson(question, False) for question in wrong if question != right)


def _hard(papers: Sequence[tuple[Floats, Floats]], count: int, seed: int) -> list[Indices]:
    """A sample of each paper's rows, weighted by the ranker's chance and blind to the label."""
    random = np.random.default_rng(seed)
    keys = []
    for logits, targets in papers:
        usable = targets != IGNORED
        # The rows of one paper say much the same, so a paper with hundreds must not drown others.
        damping = min(1, np.sqrt(_ROWS_OF_A_FULL_PAPER / max(usable.sum(), 1)))
        weight = np.minimum(probability(logits), 0.4) * damping + 1e-9
        keys.append(np.where(usable, random.exponential(size=len(logits)) / weight, np.inf))
    ordered = np.sort(np.concatenate([[np.inf], *keys]))
    limit = ordered[min(count, len(ordered) - 1)]
    return [np.flatnonzero(key < limit) for key in keys]
