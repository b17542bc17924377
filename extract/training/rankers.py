"""Fits the rankers in turn. Each learns from scores by models that never saw the paper."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from kg.extract.interpretation.linking import stages
from kg.extract.interpretation.linking.board_index import BoardIndex, Names
from kg.extract.interpretation.linking.competition import board_outcome
from kg.extract.interpretation.linking.linker import Rankers, pair_logits, second_pass
from kg.extract.interpretation.linking.pairs import Pairs
from kg.extract.interpretation.linking.shortlist import Boards, survey
from kg.extract.interpretation.linking.statistics import Statistics
from kg.extract.models.features import Features
from kg.extract.models.learners import Linear, Trees
from kg.extract.models.terms import Floats, floats
from kg.extract.training.alignment import Alignment
from kg.extract.training.examples import Example
from kg.extract.training.fitting import (
    Rows,
    TreeSettings,
    adapted,
    fit_linear,
    fit_trees,
    in_proportion,
)
from kg.extract.training.steps import Steps

SHORTLIST_TREES = TreeSettings(rounds=220, leaves=63, learning_rate=0.08)
CELL_TREES = TreeSettings(rounds=200, leaves=63, learning_rate=0.08)
PAIR_TREES = TreeSettings(rounds=560, leaves=63, learning_rate=0.05, column_share=0.2)
TABLE_TREES = TreeSettings(rounds=360, leaves=47, learning_rate=0.035, column_share=0.2)
BOARD_TREES = TreeSettings(rounds=360, leaves=31, learning_rate=0.03)
_PAPERS_FOR_PRUNERS = 700
_FOLDS_WITH_UNSEEN_LEADERBOARDS = 4
"""These folds are offered their own new leaderboards, as a user's catalogue file would do."""


@dataclass
class _Paper:
    """A training paper on its way through the stages."""

    example: Example
    alignment: Alignment
    board_index: BoardIndex
    boards: Boards = field(init=False)
    cell_logits: Floats = field(init=False)
    pairs: Pairs | None = None

    def rows(self, features: Features, targets: Floats, keep: Floats | float = 1) -> Rows:
        random = np.random.default_rng(list(self.example.paper.encode()))
        return Rows.sampled(features, targets, self.example.part, keep, random)

    def board_rows(self, boards: Boards, keep: Floats | float = 1) -> Rows:
        return self.rows(boards.features, self.alignment.of_boards(boards.ids), keep)

    def pair_rows(self, pairs: Pairs, keep: Floats | float) -> Rows:
        targets = self.alignment.of_pairs(pairs.cell, self.boards.ids[pairs.board])
        return self.rows(pairs.features, targets, keep)


@dataclass(frozen=True)
class _Fitter:
    """Fits each ranker once, anew or from that of an earlier model. Rows are made on demand."""

    steps: Steps
    start: Rankers | None

    def linear(self, name: str, rows: Iterable[Rows]) -> Linear:
        kept: Linear | None = getattr(self.start, name, None)
        return kept or self.steps.once(name, lambda: fit_linear(list(rows)))

    def trees(self, name: str, rows: Iterable[Rows], settings: TreeSettings) -> Trees:
        base: Trees | None = getattr(self.start, name, None)
        return self.steps.once(
            name, lambda: adapted(base, list(rows)) if base else fit_trees(list(rows), settings)
        )


def fit_rankers(
    examples: Sequence[Example],
    alignments: Sequence[Alignment],
    statistics_without: Callable[[int], Statistics],
    names: Names,
    steps: Steps,
    start: Rankers | None = None,
) -> Rankers:
    board_index = _knowledge_without(statistics_without, names)
    papers = [
        _Paper(example, alignment, board_index(example.fold))
        for example, alignment in zip(examples, alignments, strict=True)
    ]
    fit = _Fitter(steps, start)
    survey_pruner, shortlist = _fit_shortlist(papers, fit)
    cells = _fit_cells(papers, fit)
    pair_pruner, pairs, table = _fit_pairs(papers, fit)
    boards = _fit_boards(papers, table, fit)
    return Rankers(survey_pruner, shortlist, cells, pair_pruner, pairs, table, boards)


def _knowledge_without(
    statistics_without: Callable[[int], Statistics], names: Names
) -> Callable[[int], BoardIndex]:
    @cache
    def board_index(fold: int) -> BoardIndex:
        statistics = statistics_without(fold)
        seen = statistics.labels.sum(axis=0) > 0
        return BoardIndex(names, statistics, seen | (fold < _FOLDS_WITH_UNSEEN_LEADERBOARDS))

    return board_index


def _some(papers: Sequence[_Paper]) -> Sequence[_Paper]:
    return papers[:: max(1, len(papers) // _PAPERS_FOR_PRUNERS)]


def _fit_shortlist(papers: Sequence[_Paper], fit: _Fitter) -> tuple[Linear, Trees]:
    surveyed = (p.board_rows(survey(p.example.view, p.board_index), 0.08) for p in _some(papers))
    pruner = fit.linear("survey_pruner", surveyed)
    for paper in fit.steps.track(papers, "Surveying the catalogue"):
        paper.boards = stages.first_candidates(paper.example.view, paper.board_index, pruner)
    rows = (
        p.board_rows(p.boards, in_proportion(p.boards.features["first_score"], 0.05))
        for p in papers
    )
    trees = fit.trees("shortlist", rows, SHORTLIST_TREES)
    for paper in papers:
        logits = trees.logits(paper.boards.features, paper.example.part)
        paper.boards = stages.shortlisted(paper.boards, logits)
    return pruner, trees


def _fit_cells(papers: Sequence[_Paper], fit: _Fitter) -> Trees:
    def rows(paper: _Paper) -> Rows:
        cells = paper.example.view.cells
        keep = floats(np.where(cells["own"] + cells["bold"] > 0, 0.4, 0.08))
        return paper.rows(cells, paper.alignment.of_cells(len(cells)), keep)

    labelled = [paper for paper in papers if paper.alignment.cells]
    trees = fit.trees("cells", map(rows, labelled), CELL_TREES)
    for paper in fit.steps.track(papers, "Scoring cells"):
        paper.cell_logits = trees.logits(paper.example.view.cells, paper.example.part)
    return trees


def _all_pair_rows(paper: _Paper) -> Rows | None:
    view = paper.example.view
    cells, signals = stages.cell_signals(view, paper.cell_logits, paper.boards, paper.board_index)
    if not signals:
        return None
    row, board = np.divmod(np.arange(len(cells) * len(paper.boards.ids)), len(paper.boards.ids))
    features = Features.of(len(row), **{name: values.ravel() for name, values in signals.items()})
    prior = features["cell_logit"] + features["shortlist_logit"]
    keep = in_proportion(prior, 0.1) / 2
    return paper.pair_rows(Pairs(cells[row], board, features), floats(keep))


def _fit_pairs(papers: Sequence[_Paper], fit: _Fitter) -> tuple[Linear, Trees, Trees]:
    def rows(earlier_logits: str, certain_from: float) -> Iterable[Rows]:
        return (
            p.pair_rows(p.pairs, in_proportion(p.pairs.features[earlier_logits], certain_from))
            for p in papers
            if p.pairs is not None
        )

    every_pair = filter(None, map(_all_pair_rows, _some(papers)))
    pruner = fit.linear("pair_pruner", every_pair)
    for p in fit.steps.track(papers, "Matching cells with leaderboards"):
        p.pairs = stages.candidate_pairs(
            p.example.view, p.cell_logits, p.boards, p.board_index, pruner
        )
    first = fit.trees("pairs", rows("fit", 0.05), PAIR_TREES)
    for p in fit.steps.track(papers, "Scoring pairs"):
        logits = pair_logits(first, p.pairs, p.example.part)
        p.pairs = second_pass(p.example.view, p.boards, p.pairs, logits, p.board_index)
    second = fit.trees("table", rows("logit", 0.04), TABLE_TREES)
    return pruner, first, second


def _fit_boards(papers: Sequence[_Paper], table: Trees, fit: _Fitter) -> Trees:
    logits = [pair_logits(table, paper.pairs, paper.example.part) for paper in papers]
    for paper, scores in zip(papers, logits, strict=True):
        outcome = board_outcome(paper.boards, paper.pairs, scores, paper.board_index)
        paper.boards = Boards(paper.boards.ids, outcome)
    rows = (paper.board_rows(paper.boards) for paper in papers)
    return fit.trees("boards", rows, BOARD_TREES)
