"""Turns a ranking into decisions: which leaderboard each series is on, and how surely."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from kg.extract.linking.knowledge import Knowledge
from kg.extract.linking.linker import Ranking
from kg.extract.linking.view import PaperView
from kg.extract.models.learners import logit, probability
from kg.ontology.records import CatalogEntry, LeaderboardName

LIKELY = 0.5


@dataclass(frozen=True)
class Thresholds:
    """The chances of being labelled that become a confidence of one half.

    People enter only some of a paper's true results, so a ranker's chances understate them."""

    leaderboard: float
    result: float


@dataclass(frozen=True)
class Link:
    """A series on a leaderboard."""

    board: int
    cells: dict[int, float]
    """For the cells that were weighed, the confidence that each is an own result there."""

    @property
    def confidence(self) -> float:
        return max(self.cells.values())


@dataclass(frozen=True)
class Decisions:
    boards: dict[int, float]
    """The confidence that the paper competes on each shortlisted leaderboard."""
    candidates: dict[int, list[Link]]
    """For each series, best first."""


def decide(view: PaperView, ranking: Ranking, thresholds: Thresholds) -> Decisions:
    boards = probability(ranking.board_logits - np.float32(logit(thresholds.leaderboard)))
    pairs = probability(ranking.pair_logits - np.float32(logit(thresholds.result)))
    weighed = defaultdict[tuple[int, int], dict[int, float]](dict)
    for cell, board, confidence in zip(
        ranking.cell.tolist(), ranking.boards[ranking.board].tolist(), pairs.tolist(), strict=True
    ):
        weighed[int(view.series[cell]), board][cell] = confidence
    candidates = defaultdict[int, list[Link]](list)
    for (series, board), cells in weighed.items():
        candidates[series].append(Link(board, cells))
    for links in candidates.values():
        links.sort(key=lambda link: -link.confidence)
    return Decisions(
        dict(zip(ranking.boards.tolist(), boards.tolist(), strict=True)), dict(candidates)
    )


def winners(links: list[Link], knowledge: Knowledge) -> list[Link]:
    """The best link, and the likely ones that only give the same ranking another name."""
    entries = knowledge.names.entries
    ranking = shared_ranking(entries[links[0].board])
    return links[:1] + [
        link
        for link in links[1:]
        if link.confidence >= LIKELY and shared_ranking(entries[link.board]) == ranking
    ]


def shared_ranking(entry: CatalogEntry) -> LeaderboardName:
    return entry.ranked_with or entry.leaderboard
