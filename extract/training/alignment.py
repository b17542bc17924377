"""A label gives a score but no cell. Finding that cell turns labels into training pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from kg.extract.evaluation.corpus import Label
from kg.extract.interpretation.linking.board_index import Names
from kg.extract.interpretation.linking.view import PaperView
from kg.extract.models.terms import Flags, Floats, Indices, floats
from kg.ontology.records import LeaderboardName

IGNORED = -1
_AS_GOOD_WITHIN = 0.5
_LEAST_SUPPORT = np.array([1.6, 1.6, 1.6, 0.9, -np.inf])
"""By a value's significant digits. The fewer it has, the more often it recurs by chance."""
_TELLING_DIGITS = 3


@dataclass(frozen=True)
class Alignment:
    scores: dict[int, list[Decimal]]
    """For each labelled leaderboard, by its number in the catalogue."""
    cells: dict[int, Indices]
    """The labelled cells of the leaderboards that have any."""
    doubtful: dict[int, Indices]
    """Cells with a labelled value whose headers fit worse. Perhaps a repeat, perhaps chance."""
    unprinted: frozenset[int]

    def of_boards(self, boards: Indices) -> Floats:
        return floats(np.isin(boards, list(self.scores)))

    def of_cells(self, count: int) -> Floats:
        targets = np.zeros(count, np.float32)
        for found, target in ((self.doubtful, IGNORED), (self.cells, 1)):
            for cells in found.values():
                targets[cells] = target
        return targets

    def of_pairs(self, cell: Indices, board: Indices) -> Floats:
        """Where the labelled score is not in the paper, nothing is known of any cell."""
        targets = floats(np.isin(board, list(self.unprinted)) * IGNORED)
        for found, target in ((self.doubtful, IGNORED), (self.cells, 1)):
            for number, cells in found.items():
                targets[(board == number) & np.isin(cell, cells)] = target
        return targets


def align(
    view: PaperView, labels: Sequence[Label], numbers: Mapping[LeaderboardName, int], names: Names
) -> Alignment:
    scores: dict[int, list[Decimal]] = {}
    printed = set()
    for label in labels:
        board = numbers[label.leaderboard.folded()]
        found = scores.setdefault(board, [])
        if label.score is not None and label.score not in found:
            found.append(label.score)
        if label.printed:
            printed.add(board)
    cells, doubtful = {}, {}
    if scores and len(view.values):
        support = _support(view, np.array(list(scores)), names)
        for (board, values), fit in zip(scores.items(), support.T, strict=True):
            complement = view.is_error if names.is_accuracy[board] else None
            complement = view.is_accuracy if names.is_error[board] else complement
            any_match, chosen = np.zeros((2, len(fit)), bool)
            for value in values:
                matching = _matching(view, value, complement)
                any_match |= matching
                chosen |= _best_supported(view, matching, fit)
            doubtful[board] = np.flatnonzero(any_match & ~chosen)
            if chosen.any():
                cells[board] = np.flatnonzero(chosen)
    return Alignment(scores, cells, doubtful, frozenset(scores.keys() - printed))


def _support(view: PaperView, boards: Indices, names: Names) -> Floats:
    """Cells by leaderboards: what speaks for the cell apart from its value."""
    texts = [view.context[name] for name in ("across", "along", "caption", "dataset", "metric")]
    named = sum(
        facet.index.hits(view.texts, facet.of[boards], loose=True).coverage(*texts)
        for facet in (names.dataset, names.metric)
    )
    cells = view.cells
    prominent = 0.6 * cells["own"] + 0.2 * cells["bold"] + 0.3 * cells["is_score"]
    return floats(named + (prominent - 0.6 * cells["label_cited"])[:, None])


def _matching(view: PaperView, score: Decimal, complement: Flags | None) -> Flags:
    """Cells that print the score, rounded or not, as a fraction, a percentage or an error."""
    half_a_digit = 0.5 * 10.0 ** -view.cells["decimals"].astype(np.float64)
    slack = np.where(view.cells["digits"] >= _TELLING_DIGITS, half_a_digit, 0) + 1e-9
    forms = [float(score), float(score) / 100, *([float(score) * 100] if score <= 1 else [])]
    for tolerance in (np.full(len(slack), 1e-9), slack):
        matching = np.zeros(len(slack), bool)
        for form in forms:
            matching |= np.abs(view.values - form) <= tolerance
            if complement is not None:
                whole = 1 if form <= 1 and form != float(score) else 100
                matching |= complement & (np.abs(whole - view.values - form) <= tolerance)
        if matching.any():
            break
    return matching


def _best_supported(view: PaperView, matching: Flags, support: Floats) -> Flags:
    digits = view.cells["digits"].astype(np.int64).clip(max=len(_LEAST_SUPPORT) - 1)
    believable = matching & (support >= _LEAST_SUPPORT[digits])
    least = float(support[believable].max(initial=-np.inf)) - _AS_GOOD_WITHIN
    return np.asarray(believable & (support >= least), dtype=bool)
