"""Puts what the cheap signals leave open to the NLI classifiers, and weighs their answers in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg.extract.linking.features import Features, Groups, best
from kg.extract.linking.knowledge import Names
from kg.extract.linking.linker import Ranking
from kg.extract.linking.questions import DocTaet, Question, cell_question
from kg.extract.linking.terms import Floats, Indices, floats
from kg.extract.linking.view import PaperView
from kg.extract.models.learners import Trees, logit

Classifier = Callable[[Sequence[Question]], Floats]


@dataclass(frozen=True)
class Doubt:
    """Picks at most `count` rows with a chance in the range, the closest calls first."""

    count: int
    lowest: float
    highest: float

    def of(self, logits: Floats) -> Indices:
        low, high = logit(self.lowest), logit(self.highest)
        closest = best(-np.abs(logits - logit(_CLOSEST_CALL)), len(logits))
        return closest[(logits[closest] >= low) & (logits[closest] <= high)][: self.count]


_CLOSEST_CALL = 0.3
OPEN_BOARDS = Doubt(8, 0.11, 0.6)
OPEN_PAIRS = Doubt(24, 0.11, 0.6)


@dataclass(frozen=True)
class Answers:
    """The classifiers' logits for the leaderboards and pairs of a ranking; NaN if not asked."""

    boards: Floats
    pairs: Floats


@dataclass(frozen=True)
class Revisers:
    pairs: Trees
    boards: Trees


def board_questions(
    view: PaperView, ranking: Ranking, chosen: Indices, names: Names
) -> list[Question]:
    paper = DocTaet(view)
    return [paper.question(names.entries[board]) for board in ranking.boards[chosen]]


def pair_questions(
    view: PaperView, ranking: Ranking, chosen: Indices, names: Names
) -> list[Question]:
    pairs = zip(ranking.cell[chosen], ranking.boards[ranking.board[chosen]], strict=True)
    return [cell_question(view, cell, names.entries[board]) for cell, board in pairs]


def ask(
    view: PaperView, ranking: Ranking, names: Names, of_paper: Classifier, of_cell: Classifier
) -> Answers:
    boards, pairs = (np.full(len(x), np.nan, np.float32) for x in (ranking.boards, ranking.cell))
    open_boards, open_pairs = (
        OPEN_BOARDS.of(ranking.board_logits),
        OPEN_PAIRS.of(ranking.pair_logits),
    )
    boards[open_boards] = of_paper(board_questions(view, ranking, open_boards, names))
    pairs[open_pairs] = of_cell(pair_questions(view, ranking, open_pairs, names))
    return Answers(boards, pairs)


def pair_evidence(view: PaperView, ranking: Ranking, answers: Answers) -> Features:
    """Only the answers and the logit that they revise, so that any gain is theirs."""
    cell, board, said = ranking.cell, ranking.board, answers.pairs
    return Features.of(
        len(cell),
        logit=ranking.pair_logits,
        entailed=said,
        entailed_lead_in_cell=_lead(Groups(cell), said),
        entailed_lead_in_board=_lead(Groups(board), said),
        entailed_in_series=_mean(Groups(view.series[cell], board), said),
        entailed_in_line=_mean(Groups(view.line[cell]), said),
        entailed_in_table=_mean(Groups(view.table[cell]), said),
        paper_entails=answers.boards[board],
        paper_entails_lead=_lead(Groups(cell), answers.boards[board]),
    )


def board_evidence(ranking: Ranking, answers: Answers, names: Names) -> Features:
    ids, said = ranking.boards, answers.boards
    best_cell = np.full(len(ids), np.nan, np.float32)
    np.fmax.at(best_cell, ranking.board, answers.pairs)
    measure = Groups(names.dataset.of[ids], names.measure[ids])
    return Features.of(
        len(ids),
        logit=ranking.board_logits,
        entailed=said,
        entailed_lead_in_measure=_lead(measure, said),
        entailed_in_task=_mean(Groups(names.task.of[ids]), said),
        entailed_in_dataset=_mean(Groups(names.task.of[ids], names.dataset.of[ids]), said),
        cell_entails=best_cell,
        cell_entails_lead=_lead(measure, best_cell),
    )


def revised(
    view: PaperView, ranking: Ranking, answers: Answers, names: Names, revisers: Revisers
) -> Ranking:
    pairs = revisers.pairs.logits(pair_evidence(view, ranking, answers))
    boards = revisers.boards.logits(board_evidence(ranking, answers, names))
    return replace(
        ranking, pair_logits=ranking.pair_logits + pairs, board_logits=ranking.board_logits + boards
    )


def _lead(groups: Groups, said: Floats) -> Floats:
    return floats(said - groups.max(np.nan_to_num(said, nan=-100)))


def _mean(groups: Groups, said: Floats) -> Floats:
    asked = groups.sum(~np.isnan(said))
    return floats(groups.sum(np.nan_to_num(said)) / np.where(asked > 0, asked, np.nan))
