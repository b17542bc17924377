"""How good each leaderboard's list of papers is, as Hou et al. judged it on ARC-PDN."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kg.extract.evaluation.scoring import tally_tdms
from kg.extract.recipes.measures import Judged, surest_scores
from kg.ontology.records import LeaderboardName

DEPTHS = (1, 3, 5, 10)
_LEADERBOARDS = 10


@dataclass(frozen=True)
class RankedPapers:
    leaderboard: LeaderboardName
    predicted: int
    precisions: Sequence[float]
    """At each of `DEPTHS`. A place that no paper fills counts as wrong."""
    right_scores: int
    wrong_tasks: int
    """Papers among the first ten that have no label with the leaderboard's task."""


def ranked_papers(papers: Sequence[Judged]) -> list[RankedPapers]:
    """For the ten leaderboards with the most predicted papers, which the labels have no say in."""
    entrants = defaultdict[LeaderboardName, list[tuple[float, Judged]]](list)
    for paper in papers:
        for board in paper[0].leaderboards:
            if board.listed_as:
                entrants[board.listed_as.leaderboard].append((board.confidence or 0, paper))
    fullest = sorted(entrants, key=lambda name: (-len(entrants[name]), name))[:_LEADERBOARDS]
    return [
        _judged(name, [paper for _, paper in sorted(entrants[name], key=lambda x: -x[0])])
        for name in fullest
    ]


def _judged(name: LeaderboardName, ranked: Sequence[Judged]) -> RankedPapers:
    wanted, first = name.folded(), ranked[: max(DEPTHS)]
    labelled = [{label.leaderboard.folded() for label in labels} for _, labels in first]
    return RankedPapers(
        name,
        len(ranked),
        [sum(wanted in names for names in labelled[:depth]) / depth for depth in DEPTHS],
        right_scores=sum(
            tally_tdms(surest_scores(record).within(wanted.__eq__), labels).right
            for record, labels in first
        ),
        wrong_tasks=sum(all(other.task != wanted.task for other in names) for names in labelled),
    )
