"""How well each cell fits each shortlisted leaderboard."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kg.extract.interpretation.linking.board_index import BoardIndex, Facet
from kg.extract.interpretation.linking.numbers import number_signals
from kg.extract.interpretation.linking.shortlist import Boards, surprise
from kg.extract.interpretation.linking.view import PaperView
from kg.extract.models.features import Features, share
from kg.extract.models.terms import Floats, Indices, floats

_PLACES = {
    "across": ("across",),
    "along": ("along",),
    "caption": ("caption", "corner"),
    "nearby": ("nearby",),
    "headers": ("across", "along"),
    "table": ("across", "along", "caption", "corner"),
    "claim": ("dataset", "metric"),
    "all": ("across", "along", "caption", "corner", "dataset", "metric", "nearby"),
}
_LOOSE_PLACES = ("across", "headers", "table", "all")

COMPETING = (
    *("dataset_table", "dataset_loose_table", "dataset_all", "dataset_evidence_here"),
    *("metric_table", "metric_loose_headers", "metric_all", "name_evidence", "across_explained"),
    *("board_across_cosine", "board_across_usual", "dataset_caption_cosine", "series_surprise"),
    *("board_place", "metric_place", "board_along_usual", "nearness", "fit"),
)
"""The signals that also count by their lead over the cell's other leaderboards, and the reverse."""


@dataclass(frozen=True)
class Pairs:
    cell: Indices
    """Positions in the view."""
    board: Indices
    """Positions in the shortlist."""
    features: Features

    def rows(self, chosen: Indices) -> "Pairs":
        return Pairs(self.cell[chosen], self.board[chosen], self.features.rows(chosen))


def match(
    view: PaperView, cells: Indices, boards: Boards, board_index: BoardIndex
) -> dict[str, Floats]:
    """Each signal as a matrix of the given cells by the leaderboards."""
    context = {name: rows[cells] for name, rows in view.context.items()}
    signals: dict[str, Floats] = {}
    for name, facet in board_index.facets.items():
        found = _name_signals(view, context, facet, boards.ids)
        signals |= {f"{name}_{key}": values for key, values in found.items()}
    explained = signals["dataset_explains"] + signals["metric_explains"]
    words = view.words.sizes[context["across"], None]
    signals |= {
        "across_explained": np.minimum(share(explained, words), 1),
        "across_unexplained": floats(np.maximum(words - explained, 0)),
        "name_evidence": signals["dataset_evidence_here"] + signals["metric_evidence_here"],
        "both_named": signals["dataset_loose_all"] * signals["metric_loose_all"],
    }
    signals |= _profile_signals(view, context, boards.ids, board_index)
    for name, profiles, items in (
        ("board", board_index.board_places, boards.ids),
        ("metric", board_index.metric_places, board_index.names.metric.of[boards.ids]),
    ):
        signals[f"{name}_place"] = profiles.compare(view.series_places, items)[0][
            view.series[cells]
        ]
    signals |= number_signals(view, context, boards.ids, board_index.names)
    return signals | _value_signals(view, cells, boards.ids, board_index)


def pair_features(signals: dict[str, Floats], row: Indices, column: Indices) -> Features:
    columns: dict[str, ArrayLike] = {name: values[row, column] for name, values in signals.items()}
    for name in COMPETING:
        values, own = signals[name], signals[name][row, column]
        columns[f"{name}_lead_in_cell"] = own - values.max(axis=1)[row]
        columns[f"{name}_lead_in_board"] = own - values.max(axis=0)[column]
    return Features.of(len(row), **columns)


def _name_signals(
    view: PaperView, context: dict[str, Indices], facet: Facet, boards: Indices
) -> dict[str, Floats]:
    names, spread = np.unique(facet.of[boards], return_inverse=True)
    exact = facet.index.hits(view.texts, names)
    loose = facet.index.hits(view.texts, names, loose=True)
    rows = {place: [context[text] for text in texts] for place, texts in _PLACES.items()}
    found = {place: exact.coverage(*texts) for place, texts in rows.items()}
    found |= {f"loose_{place}": loose.coverage(*rows[place]) for place in _LOOSE_PLACES}
    whole = floats(facet.whole.overlap(view.texts, names) > 0)
    explained = facet.index.explained(view.words, names)
    rarity = facet.index.rarity[names]
    found |= {
        "whole_header": np.maximum(whole[context["across"]], whole[context["along"]]),
        "whole_claim": np.maximum(whole[context["dataset"]], whole[context["metric"]]),
        "explains": explained[context["across"]],
        "explains_along": explained[context["along"]],
        "evidence_here": np.log1p(found["loose_table"] * rarity),
        "missing_here": np.log1p((1 - found["loose_all"]).clip(0) * rarity),
    }
    return {key: values[:, spread] for key, values in found.items()}


def _profile_signals(
    view: PaperView, context: dict[str, Indices], boards: Indices, board_index: BoardIndex
) -> dict[str, Floats]:
    """Likeness to the headers and captions under which training papers printed such scores."""
    datasets, metrics = board_index.names.dataset.of[boards], board_index.names.metric.of[boards]
    signals = {}
    for name, profiles, items, places in (
        ("board", board_index.board_headers, boards, ("across", "along", "metric")),
        ("board", board_index.board_captions, boards, ("caption",)),
        ("dataset", board_index.dataset_headers, datasets, ("across", "along")),
        ("dataset", board_index.dataset_captions, datasets, ("caption",)),
        ("metric", board_index.metric_headers, metrics, ("across",)),
    ):
        cosine, usual = profiles.compare(view.texts, items)
        for place in places:
            signals[f"{name}_{place}_cosine"] = cosine[context[place]]
            signals[f"{name}_{place}_usual"] = usual[context[place]]
    return signals


def _value_signals(
    view: PaperView, cells: Indices, boards: Indices, board_index: BoardIndex
) -> dict[str, Floats]:
    statistics, names, series = board_index.statistics, board_index.names, view.series[cells]
    factor, complement = conversions(view, cells[:, None], boards[None, :], board_index)
    value = floats(view.values[cells, None] * factor)
    value = np.where(complement, _whole(statistics.ranges[boards, 1]) - value, value)
    low, middle, high = (_log(statistics.ranges[boards, part]) for part in range(3))
    here = _log(value)
    outside = np.maximum(low - here, here - high)
    distance = np.abs(here - middle)
    shared = statistics.series_values.overlap(view.series_values, boards)[series]
    sizes = view.series_values.sizes[series, None]
    claimed = view.cells["direction"][cells, None]
    split, board_split = view.cells["split"][cells, None], names.split[boards]
    measure, board_measure = view.measure[cells, None], names.main_measure[boards]
    agreement = ((measure > 0) & (board_measure > 0)) * np.where(measure == board_measure, 1, -1)
    return {
        "factor": floats(np.log10(factor)),
        "complement": floats(complement),
        "outside_range": floats(outside),
        "from_median": floats(distance),
        "series_from_median": floats(
            np.abs(_log(view.cells["series_typical"][cells, None] * factor) - middle)
        ),
        "above_median": floats((here - middle) * names.direction[boards]),
        "spreads_from_median": floats(distance / (high - low + 0.02)),
        "nearness": floats(np.nan_to_num(np.exp(-4 * distance), nan=0.5)),
        "in_range": floats(np.nan_to_num(np.exp(-4 * outside.clip(0)), nan=0.7)),
        "series_shared": shared,
        "series_shared_share": share(shared, sizes),
        "series_surprise": np.log1p(surprise(shared, sizes, board_index.known_values[boards])),
        "series_labelled": statistics.label_values.overlap(view.series_values, boards)[series],
        "value_seen": statistics.series_values.overlap(view.cell_values, boards)[cells],
        "value_labelled": statistics.label_values.overlap(view.cell_values, boards)[cells],
        "same_measure": floats(agreement * ~complement),
        "other_measure": floats((agreement < 0) & ~complement),
        "same_direction": floats(claimed * names.direction[boards]),
        "same_split": floats((split * board_split > 0) * np.where(split == board_split, 1, -1)),
    }


def conversions(
    view: PaperView, cell: Indices, board: Indices, board_index: BoardIndex
) -> tuple[Floats, NDArray[np.bool_]]:
    """What brings a printed value to the leaderboard's scale: a factor, then a complement.

    A whole series is converted alike, so that its scores keep their order."""
    names, median = board_index.names, board_index.statistics.ranges[board, 1]
    top, typical = view.cells["series_top"][cell], view.cells["series_typical"][cell]
    complement = np.where(
        view.is_error[cell],
        names.is_accuracy[board],
        view.is_accuracy[cell] & names.is_error[board],
    )
    complement &= (top <= 100) & (median <= 100)
    target = np.where(complement, _whole(median) - median, median)
    gap = _log(target) - _log(typical)
    tenfold = np.log(10)
    up = (gap > tenfold) & (top <= 1) & (median <= 100) & ~view.is_percent[cell]
    down = (gap < -tenfold) & (top <= 100) & (top > 1) & (median <= 1)
    scaled = names.is_quality[board]
    return floats(np.where(up & scaled, 100, np.where(down & scaled, 0.01, 1))), complement


def _whole(median: Floats) -> Floats:
    """What accuracy and error add up to on the leaderboard's scale."""
    return floats(np.where(median <= 1, 1, 100))


def _log(values: ArrayLike) -> Floats:
    return floats(np.log(np.abs(floats(values)) + 1e-4))
