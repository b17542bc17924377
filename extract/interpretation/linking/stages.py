"""The steps between one ranker's scores and the next one's input. Training takes them too."""

from dataclasses import dataclass

import numpy as np

from kg.extract.interpretation.linking.ambiguous_names import false_friends
from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.pairs import Pairs, match, pair_features
from kg.extract.interpretation.linking.shortlist import Boards, compared, survey
from kg.extract.interpretation.linking.view import PaperView
from kg.extract.models.features import Features, Groups, best
from kg.extract.models.learners import Linear, logit
from kg.extract.models.terms import Floats, Indices, floats


@dataclass(frozen=True)
class Cut:
    """Keeps at most `count` rows, of those with at least this chance."""

    count: int
    chance: float

    def of(self, logits: Floats) -> Indices:
        top = best(logits, self.count)
        return np.sort(top[logits[top] >= logit(self.chance)])


SURVEY_CUT = Cut(300, 0.0008)
SHORTLIST_CUT = Cut(120, 0.004)
CELL_CUT = Cut(600, 0.002)
PAIR_CUT = Cut(1500, 0.002)
SECOND_PASS_CUT = Cut(800, 0.006)
_CELLS_A_BOARD = 24


def first_candidates(view: PaperView, board_index: BoardIndex, pruner: Linear) -> Boards:
    boards = survey(view, board_index)
    scores = pruner.logits(boards.features)
    kept = SURVEY_CUT.of(scores)
    kept = kept[~false_friends(view, [board_index.names.entries[n] for n in boards.ids[kept]])]
    return compared(boards.rows(kept), scores[kept], view, board_index)


def shortlisted(boards: Boards, logits: Floats) -> Boards:
    scored = Features.beside(boards.features, Features.of(len(logits), board_logit=logits))
    return Boards(boards.ids, scored).rows(SHORTLIST_CUT.of(logits))


def cell_signals(
    view: PaperView, cell_logits: Floats, boards: Boards, board_index: BoardIndex
) -> tuple[Indices, dict[str, Floats]]:
    """The cells that may be results, and their signals against every shortlisted leaderboard."""
    cells = CELL_CUT.of(cell_logits)
    if not len(cells) or not len(boards.ids):
        return cells[:0], {}
    signals = match(view, cells, boards, board_index)
    shape = (len(cells), len(boards.ids))
    signals["cell_logit"] = np.broadcast_to(cell_logits[cells, None], shape)
    signals["shortlist_logit"] = np.broadcast_to(boards.features["board_logit"], shape)
    return cells, signals


def candidate_pairs(
    view: PaperView, cell_logits: Floats, boards: Boards, board_index: BoardIndex, pruner: Linear
) -> Pairs | None:
    cells, signals = cell_signals(view, cell_logits, boards, board_index)
    if not signals:
        return None
    signals["fit"] = fit = pruner.logits(signals)
    within_reach = np.argsort(np.argsort(-fit, axis=0, kind="stable"), axis=0) < _CELLS_A_BOARD
    kept = PAIR_CUT.of(floats(np.where(within_reach, fit, -np.inf)).ravel())
    if not len(kept):
        return None
    row, board = np.divmod(kept, len(boards.ids))
    cell = cells[row]
    of_cells = Features.of(
        len(cell_logits),
        cell_lead_in_series=cell_logits - Groups(view.series).max(cell_logits),
        cell_rank_in_series=Groups(view.series).rank(cell_logits),
        cell_lead_in_paper=cell_logits - cell_logits.max(),
    )
    features = Features.beside(
        pair_features(signals, row, board),
        _prefixed("cell", view.cells.rows(cell)),
        of_cells.rows(cell),
        _prefixed("paper", boards.features.rows(board)),
    )
    return Pairs(cell, board, features)


def _prefixed(prefix: str, features: Features) -> Features:
    return Features(tuple(f"{prefix}.{name}" for name in features.names), features.values)
