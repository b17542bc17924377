"""The table as a whole: rows share a model, series share a leaderboard, leaderboards compete."""

import numpy as np
from numpy.typing import ArrayLike

from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.pairs import Pairs
from kg.extract.interpretation.linking.shortlist import Boards
from kg.extract.interpretation.linking.view import PaperView, numbered
from kg.extract.models.features import Features, Groups, share
from kg.extract.models.learners import probability
from kg.extract.models.terms import Floats, floats

_OF_BEST_PAIR = (
    *("cell_logit", "fit", "name_evidence", "both_named", "dataset_table", "metric_loose_headers"),
    *("in_range", "above_median", "series_surprise", "value_labelled", "cell_other_board"),
    *("number_cutoff_extra", "number_variant_conflict", "table_share", "board_other_series"),
    *("cell.own", "cell.line_best", "cell.table_baselines", "cell.table_place", "cell.line_size"),
)


def pair_competition(
    view: PaperView, boards: Boards, pairs: Pairs, logits: Floats, board_index: BoardIndex
) -> Features:
    """How each pair stands among those that share its cell, line, series, table or leaderboard."""
    names, ids, chance = board_index.names, boards.ids[pairs.board], probability(logits)
    cell, board = pairs.cell, pairs.board
    table, series, line, model = (
        key[cell] for key in (view.table, view.series, view.line, view.model)
    )
    task, dataset, measure = names.task.of[ids], names.dataset.of[ids], names.measure[ids]
    value = numbered(view.values[cell].tolist())
    in_board, in_cell, in_series_board = Groups(board), Groups(cell), Groups(series, board)
    cell_best = in_cell.max(chance)
    once_a_cell = cell_best / in_cell.size()
    merit = floats(view.values[cell]) * np.where(names.direction[ids] < 0, -1, 1)
    plausible = chance >= in_board.max(chance) / 3
    columns: dict[str, ArrayLike] = {
        "logit": logits,
        "board_best": in_board.max(chance),
        "board_sum": in_board.sum(chance),
        "board_rank": in_board.rank(chance),
        "board_share": share(chance, in_board.max(chance)),
        "board_other_value": in_board.max_of_others(chance, value),
        "board_other_series": in_board.max_of_others(chance, series),
        "board_other_table": in_board.max_of_others(chance, table),
        "board_merit_rank": in_board.rank(np.where(plausible, merit, -np.inf)),
        "same_value_best": Groups(board, value).max(chance),
        "same_value_cells": Groups(board, value).size(),
        "same_model_other_cell": Groups(board, model).max_of_others(chance, cell),
        "cell_share": share(chance, cell_best),
        "cell_rank": in_cell.rank(chance),
        "cell_sum": in_cell.sum(chance),
        "cell_other_board": in_cell.max_of_others(chance, board),
        "cell_other_dataset": in_cell.max_of_others(chance, dataset),
        "cell_other_measure": in_cell.max_of_others(chance, measure),
        "cell_other_task": in_cell.max_of_others(chance, task),
        "series_board_best": in_series_board.max(chance),
        "series_board_sum": in_series_board.sum(chance),
        "series_board_rank": in_series_board.rank(chance),
        "series_board_share": share(chance, in_series_board.max(chance)),
        "series_other_board": Groups(series).max_of_others(chance, board),
        "line_other_cell": Groups(line).max_of_others(chance, cell),
        "line_mean": _mean_of_cells(Groups(line), once_a_cell, in_cell),
        "line_relative": _mean_of_cells(
            Groups(line), share(once_a_cell, Groups(series).max(chance)), in_cell
        ),
        "line_same_dataset": Groups(line, task, dataset).max_of_others(chance, board),
        "line_same_metric": Groups(line, task, names.metric.of[ids]).max_of_others(chance, board),
        "line_same_task": Groups(line, task).max_of_others(chance, board),
        "model_other_table": Groups(model).max_of_others(chance, table),
        "table_other_series": Groups(table).max_of_others(chance, series),
        "table_same_dataset": Groups(table, task, dataset).max_of_others(chance, board),
        "table_other_task": Groups(table).max_of_others(chance, task),
        "table_task_share": share(Groups(table, task).sum(chance), Groups(table).sum(chance)),
        "table_share": share(Groups(table).sum(chance), chance.sum()),
        "paper_best": chance.max(initial=0),
        "paper_sum": chance.sum(),
    }
    of_boards = board_competition(boards, _board_best(boards, pairs, chance), board_index, "linked")
    return Features.beside(Features.of(len(chance), **columns), of_boards.rows(board))


def board_competition(
    boards: Boards, chance: Floats, board_index: BoardIndex, name: str
) -> Features:
    """Support from the leaderboards that training papers enter together with this one."""
    names, ids = board_index.names, boards.ids
    task, dataset, measure = names.task.of[ids], names.dataset.of[ids], names.measure[ids]
    competitors = board_index.competitors[ids]
    together = floats((competitors @ competitors.T).toarray())
    np.fill_diagonal(together, 0)
    follows = together / (board_index.papers[ids, None] + 1)
    itself = np.arange(len(ids))
    columns: dict[str, ArrayLike] = {
        "chance": chance,
        "rank": Groups(itself * 0).rank(chance),
        "implied": (follows * chance[:, None]).max(axis=0, initial=0),
        "implied_mean": share(chance @ follows, chance.sum() - chance),
        "companions": share(follows @ chance, follows.sum(axis=1)),
        "same_dataset_and_task": Groups(task, dataset).max_of_others(chance, itself),
        "same_dataset_and_task_mean": Groups(task, dataset).mean(chance),
        "same_task_other_dataset": Groups(task).max_of_others(chance, dataset),
        "same_dataset_other_task": Groups(dataset).max_of_others(chance, task),
        "same_measure_other_board": Groups(dataset, measure).max_of_others(chance, itself),
        "task_share": share(Groups(task).sum(chance), chance.sum()),
    }
    return Features.of(len(ids), **{f"{name}_{key}": value for key, value in columns.items()})


def board_outcome(
    boards: Boards, pairs: Pairs | None, logits: Floats, board_index: BoardIndex
) -> Features:
    """A leaderboard for which no cell fits is probably wrong."""
    top = total = lead = np.zeros(len(boards.ids), np.float32)
    if pairs is not None:
        chance = probability(logits)
        top = _board_best(boards, pairs, chance)
        total = floats(np.bincount(pairs.board, chance, len(boards.ids)))
        lead = _board_best(boards, pairs, share(chance, Groups(pairs.cell).max(chance)))
    shortlist = probability(boards.features["board_logit"])
    return Features.beside(
        boards.features,
        Features.of(len(top), linked_sum=total, linked_lead=lead, linked_best=top.max(initial=0)),
        _of_best_pairs(boards, pairs, logits),
        board_competition(boards, top, board_index, "linked"),
        board_competition(boards, shortlist, board_index, "listed"),
    )


def _of_best_pairs(boards: Boards, pairs: Pairs | None, logits: Floats) -> Features:
    """Why each leaderboard's best cell fits. Missing for a leaderboard without any."""
    values = np.full((len(boards.ids), len(_OF_BEST_PAIR)), np.nan, np.float32)
    if pairs is not None:
        order = np.argsort(-logits, kind="stable")
        board, first = np.unique(pairs.board[order], return_index=True)
        values[board] = pairs.features.rows(order[first]).only(_OF_BEST_PAIR).values
    return Features(tuple(f"best_{name}" for name in _OF_BEST_PAIR), values)


def _board_best(boards: Boards, pairs: Pairs, values: Floats) -> Floats:
    top = np.zeros(len(boards.ids), np.float32)
    np.maximum.at(top, pairs.board, values)
    return top


def _mean_of_cells(groups: Groups, once_a_cell: Floats, in_cell: Groups) -> Floats:
    return share(groups.sum(once_a_cell), groups.sum(1 / in_cell.size()))
