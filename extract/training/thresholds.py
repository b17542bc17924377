"""Chooses the thresholds at which F1 is highest on papers that were not trained on."""

from collections.abc import Callable, Sequence
from decimal import Decimal

import numpy as np

from kg.extract.evaluation.scoring import Measure, Prediction, Tally, tally_printed, tally_tdm
from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.decisions import LIKELY, Thresholds, decide
from kg.extract.interpretation.linking.linker import LinkLogits
from kg.extract.interpretation.linking.pairs import conversions
from kg.extract.training.examples import Example

_CANDIDATES = np.arange(0.1, 0.61, 0.02).round(2).tolist()
_NEIGHBOURS = 2
_AS_GOOD_WITHIN = 0.005
_STRICTNESS = 0.75
LEAST_PAPERS_TO_TUNE = 20

_Papers = Sequence[tuple[Example, LinkLogits]]


def tune_thresholds(papers: _Papers, board_index: BoardIndex) -> Thresholds:
    predictions = [
        [linked(*paper, Thresholds(chance, chance), board_index) for paper in papers]
        for chance in _CANDIDATES
    ]

    def best(tally: Callable[[Prediction, Example], Tally]) -> float:
        scores = [
            Measure("", [tally(x, e) for x, (e, _) in zip(found, papers, strict=True)]).micro.f1
            for found in predictions
        ]
        # A plateau carries over to new papers better than a peak. Its stricter end is chosen,
        # since a wrong result costs more than a missing one.
        padded = np.pad(scores, _NEIGHBOURS, mode="edge")
        width = 2 * _NEIGHBOURS + 1
        smooth = np.convolve(padded, np.ones(width) / width, mode="valid")
        plateau = np.flatnonzero(smooth >= smooth.max() - _AS_GOOD_WITHIN)
        return float(_CANDIDATES[round(np.quantile(plateau, _STRICTNESS))])

    return Thresholds(
        leaderboard=best(lambda found, example: tally_tdm(found, example.labels)),
        result=best(lambda found, example: tally_printed(found, example.labels)),
    )


def linked(
    example: Example, ranking: LinkLogits, thresholds: Thresholds, board_index: BoardIndex
) -> Prediction:
    """What the rankers alone predict, without the results that only a table's words name."""
    view, entries = example.view, board_index.names.entries
    decisions = decide(ranking, thresholds)
    best = [(cell, max(on, key=on.__getitem__)) for cell, on in decisions.cells.items()]
    pairs = [(cell, board) for cell, board in best if decisions.cells[cell][board] >= LIKELY]
    cell, board = np.array(pairs, np.int64).reshape(-1, 2).T
    factor, complement = conversions(view, cell, board, board_index)
    whole = np.where(board_index.statistics.ranges[board, 1] <= 1, 1, 100)
    values = np.where(complement, whole - view.values[cell] * factor, view.values[cell])
    return Prediction(
        frozenset(
            entries[n].leaderboard.folded() for n, c in decisions.boards.items() if c >= LIKELY
        ),
        frozenset(
            (entries[number].leaderboard.folded(), Decimal(f"{value:.6f}"))
            for number, value in zip(board.tolist(), values.tolist(), strict=True)
        ),
    )
