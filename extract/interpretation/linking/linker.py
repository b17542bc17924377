"""Runs the rankers over one paper, from the whole catalogue to scored (cell, leaderboard) pairs."""

from dataclasses import dataclass

import numpy as np

from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.competition import board_outcome, pair_competition
from kg.extract.interpretation.linking.pairs import Pairs
from kg.extract.interpretation.linking.shortlist import Boards
from kg.extract.interpretation.linking.stages import (
    SECOND_PASS_CUT,
    candidate_pairs,
    first_candidates,
    shortlisted,
)
from kg.extract.interpretation.linking.view import PaperView
from kg.extract.models.features import Features
from kg.extract.models.learners import Linear, Trees
from kg.extract.models.terms import Floats, Indices


@dataclass(frozen=True)
class Rankers:
    """In the order in which they run."""

    survey_pruner: Linear
    shortlist: Trees
    cells: Trees
    pair_pruner: Linear
    pairs: Trees
    table: Trees
    boards: Trees


@dataclass(frozen=True)
class LinkLogits:
    """Logits of the shortlisted leaderboards, and of the pairs that are left."""

    boards: Indices
    """Numbers in the catalogue."""
    board_logits: Floats
    cell: Indices
    board: Indices
    """For each pair, a position in `boards`."""
    pair_logits: Floats


def second_pass(
    view: PaperView, boards: Boards, pairs: Pairs | None, logits: Floats, board_index: BoardIndex
) -> Pairs | None:
    kept = SECOND_PASS_CUT.of(logits)
    if pairs is None or not len(kept):
        return None
    pairs = pairs.rows(kept)
    competition = pair_competition(view, boards, pairs, logits[kept], board_index)
    return Pairs(pairs.cell, pairs.board, Features.beside(competition, pairs.features))


def pair_logits(trees: Trees, pairs: Pairs | None, only: int | None = None) -> Floats:
    return np.zeros(0, np.float32) if pairs is None else trees.logits(pairs.features, only)


def rank(view: PaperView, board_index: BoardIndex, rankers: Rankers) -> LinkLogits:
    boards = first_candidates(view, board_index, rankers.survey_pruner)
    boards = shortlisted(boards, rankers.shortlist.logits(boards.features))
    cell_logits = rankers.cells.logits(view.cells)
    pairs = candidate_pairs(view, cell_logits, boards, board_index, rankers.pair_pruner)
    pairs = second_pass(view, boards, pairs, pair_logits(rankers.pairs, pairs), board_index)
    logits = pair_logits(rankers.table, pairs)
    outcome = board_outcome(boards, pairs, logits, board_index)
    none = np.zeros(0, np.int64)
    cell, board = (none, none) if pairs is None else (pairs.cell, pairs.board)
    return LinkLogits(boards.ids, rankers.boards.logits(outcome), cell, board, logits)
