"""Cheap signals that cut the whole catalogue down to the leaderboards worth a closer look."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kg.extract.interpretation.linking.board_index import BoardIndex, unit_rows
from kg.extract.interpretation.linking.view import ZONES, PaperView
from kg.extract.models.features import Features, Groups, best, share
from kg.extract.models.terms import Floats, Indices, floats

NEIGHBOURS = 30
_LEAST_COPIED_VALUES = 2


@dataclass(frozen=True)
class Boards:
    """Some leaderboards of the catalogue, with what one paper says about each."""

    ids: Indices
    features: Features

    def rows(self, chosen: Indices) -> "Boards":
        return Boards(self.ids[chosen], self.features.rows(chosen))


def survey(view: PaperView, board_index: BoardIndex) -> Boards:
    """Every leaderboard of which the paper has any sign. None is guessed from the topic alone."""
    columns = (
        _mentions(view, board_index) | _neighbours(view, board_index) | _copied(view, board_index)
    )
    named = np.maximum(columns["dataset_anywhere"], columns["dataset_loosely_in_tables"])
    signs = (named >= 0.5) | ((named > 0) & (columns["dataset_votes"] > 0))
    ids = np.flatnonzero(board_index.offered & (signs | (columns["copied_surprise"] > 6)))
    columns |= {
        "papers": np.log1p(board_index.papers),
        "unseen": floats(board_index.papers == 0),
        "task_papers_on_dataset": np.log1p(board_index.task_popularity_on_dataset),
        **{f"{name}_papers": np.log1p(count) for name, count in board_index.popularity.items()},
        "dataset_and_metric": columns["dataset_in_tables"] * columns["metric_loosely_in_tables"],
        "dataset_and_task": columns["dataset_in_tables"] * columns["task_anywhere"],
    }
    return Boards(ids, Features.of(len(ids), **{name: c[ids] for name, c in columns.items()}))


def compared(boards: Boards, scores: Floats, view: PaperView, board_index: BoardIndex) -> Boards:
    """Adds how each leaderboard stands against those that share a part of its name."""
    names, ids, features = board_index.names, boards.ids, boards.features
    paper = Groups(np.zeros(len(ids), np.int64))
    dataset, task = Groups(names.dataset.of[ids]), Groups(names.task.of[ids])
    measure = Groups(names.dataset.of[ids], names.measure[ids])
    columns: dict[str, ArrayLike] = {
        "first_score": scores,
        "first_rank": paper.rank(scores),
        "first_lead": scores - paper.max(scores),
        "first_lead_in_dataset": scores - dataset.max(scores),
        "first_lead_in_measure": scores - measure.max(scores),
        "first_lead_in_task": scores - task.max(scores),
        "first_best_in_task": task.max(scores) - paper.max(scores),
        "boards_in_measure": measure.size(),
        "papers_lead_in_measure": features["papers"] - measure.max(features["papers"]),
        "task_lead": features["task_frequency"] - dataset.max(features["task_frequency"]),
        "votes_lead": features["votes"] - paper.max(features["votes"]),
        "board_split": names.split[ids],
        "board_is_quality": names.is_quality[ids],
        "board_aligned": share(board_index.statistics.aligned[ids], board_index.papers[ids]),
        "board_scores_a_paper": board_index.scores_a_paper[ids],
    }
    for name, facet in board_index.facets.items():
        columns[f"{name}_length"] = facet.index.length[facet.of[ids]]
    summary = view.summary.rows(np.zeros(len(ids), np.int64))
    return Boards(ids, Features.beside(features, Features.of(len(ids), **columns), summary))


def _mentions(view: PaperView, board_index: BoardIndex) -> dict[str, Floats]:
    tables = [ZONES.index(zone) for zone in ("captions", "headers", "claims")]
    body = ZONES.index("body")
    columns: dict[str, Floats] = {}
    for name, facet in board_index.facets.items():
        present, count, frequency = facet.index.mentions(view.zones)
        loosely = facet.index.loose_mentions(view.zones)
        found = {
            **{f"in_{zone}": present[row] for row, zone in enumerate(ZONES)},
            "anywhere": present.max(axis=0),
            "in_tables": present[tables].max(axis=0),
            "loosely_in_tables": loosely[tables].max(axis=0),
            "whole_in_tables": facet.whole.overlap(view.zones)[tables].max(axis=0) > 0,
            "count_in_tables": np.log1p(count[tables].sum(axis=0)),
            "count_in_body": np.log1p(count[body]),
            "frequency": frequency[body],
            "evidence": np.log1p(present.max(axis=0) * facet.index.rarity),
            "missing": np.log1p((1 - present.max(axis=0)).clip(0) * facet.index.rarity),
        }
        columns |= {f"{name}_{key}": floats(values[facet.of]) for key, values in found.items()}
    return columns


def _neighbours(view: PaperView, board_index: BoardIndex) -> dict[str, Floats]:
    """Votes of the training papers that are most like this one."""
    topics = board_index.statistics.topics
    query = topics.columns(view.topic)
    query.data = np.log1p(query.data) * board_index.statistics.topic_idf[query.indices]
    likeness = floats((unit_rows(query) @ topics.by_term).toarray()[0])
    nearest = best(likeness, NEIGHBOURS)
    weights = share(likeness[nearest] ** 3, np.sum(likeness[nearest] ** 3))
    competitors = board_index.competitors
    closest = np.zeros(len(board_index.papers), np.float32)
    seen = board_index.papers > 0
    if seen.any():
        closest[seen] = np.maximum.reduceat(
            likeness[competitors.indices], competitors.indptr[:-1][seen]
        )
    columns = {
        "votes": floats(np.sqrt(weights @ board_index.competes[nearest])),
        "closest_paper": closest,
        "closest_paper_share": share(closest, likeness.max(initial=0)),
        "mean_likeness": share(competitors @ likeness, board_index.papers),
    }
    for name, facet in board_index.facets.items():
        votes = weights @ board_index.facet_papers[name][nearest]
        columns[f"{name}_votes"] = floats(np.sqrt(votes)[facet.of])
    return columns


def _copied(view: PaperView, board_index: BoardIndex) -> dict[str, Floats]:
    """Baselines are copied from paper to paper, so a series gives its leaderboard away."""
    shared = board_index.statistics.series_values.sparse_overlap(view.series_values).tocoo()
    enough = shared.data >= _LEAST_COPIED_VALUES
    series, board, count = shared.row[enough], shared.col[enough], shared.data[enough]
    sizes = view.series_values.sizes[series]
    surprises = np.zeros(len(board_index.papers), np.float32)
    np.maximum.at(surprises, board, surprise(count, sizes, board_index.known_values[board]))
    datasets = Groups(board_index.names.dataset.of)
    return {
        "copied_surprise": surprises,
        "copied": np.log1p(surprises),
        "copied_on_dataset": np.log1p(datasets.max(surprises)),
    }


def surprise(shared: ArrayLike, printed: ArrayLike, known: ArrayLike) -> Floats:
    """How unlikely it is that so many of the printed values are known by chance, in nats."""
    plausible_values = 600
    count = floats(shared)
    expected = floats(printed) * floats(known) / (floats(known) + plausible_values) + 1e-3
    excess = count * np.log(np.maximum(count, 1e-3) / expected) - count + expected
    return floats(np.where(count > expected, excess, 0))
