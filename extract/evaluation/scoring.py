"""Precision, recall and F1 of predictions against the labels of a corpus."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple

from kg.extract.evaluation.corpus import Label
from kg.ontology.records import Leaderboard, LeaderboardName, PaperRecord, Result

Score = tuple[LeaderboardName, Decimal]
_TOLERANCE = Decimal("0.0000005")


class Tally(NamedTuple):
    right: int
    predicted: int
    labelled: int

    @property
    def precision(self) -> float:
        return self.right / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.labelled if self.labelled else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.predicted + self.labelled) if self.right else 0.0


@dataclass(frozen=True)
class Prediction:
    leaderboards: frozenset[LeaderboardName]
    scores: frozenset[Score]

    @classmethod
    def of(cls, record: PaperRecord) -> "Prediction":
        """The listed leaderboards, and the listed results of the paper's own models."""
        boards = (listed_name(board) for board in record.leaderboards)
        own = ((listed_name(x), abs(x.value)) for x in record.results if x.role == "own")
        return cls(frozenset(filter(None, boards)), frozenset((name, x) for name, x in own if name))

    def within(self, wanted: Callable[[LeaderboardName], bool]) -> "Prediction":
        return Prediction(
            frozenset(filter(wanted, self.leaderboards)),
            frozenset(score for score in self.scores if wanted(score[0])),
        )


def listed_name(each: Leaderboard | Result) -> LeaderboardName | None:
    return each.listed_as.leaderboard.folded() if each.listed_as else None


@dataclass(frozen=True)
class Measure:
    """One measure, as a tally for each paper."""

    name: str
    tallies: Sequence[Tally]

    @property
    def micro(self) -> Tally:
        return Tally(*(sum(tally[field] for tally in self.tallies) for field in range(3)))

    @property
    def macro_f1(self) -> float:
        """The mean over papers. One with neither labels nor predictions has no F1 to add."""
        scores = [tally.f1 for tally in self.tallies if tally.predicted or tally.labelled]
        return fmean(scores) if scores else 0.0


def same_score(first: Decimal, second: Decimal) -> bool:
    """Equal to six decimals, as they are or with one scaled by 100."""
    gaps = (first - second, first * 100 - second, first - second * 100)
    return any(abs(gap) <= _TOLERANCE for gap in gaps)


def tally_tdm(prediction: Prediction, labels: Iterable[Label]) -> Tally:
    labelled = {label.leaderboard.folded() for label in labels}
    predicted = prediction.leaderboards
    return Tally(len(labelled & predicted), len(predicted), len(labelled))


def tally_tdms(prediction: Prediction, labels: Iterable[Label]) -> Tally:
    labelled = {(x.leaderboard.folded(), x.score) for x in labels if x.score is not None}
    unmatched = sorted(labelled)
    for name, value in sorted(prediction.scores):
        match = next((x for x in unmatched if x[0] == name and same_score(x[1], value)), None)
        if match:
            unmatched.remove(match)
    return Tally(len(labelled) - len(unmatched), len(prediction.scores), len(labelled))


def tally_printed(prediction: Prediction, labels: Collection[Label]) -> Tally:
    printed = [label for label in labels if label.printed]
    unprinted = {x.leaderboard.folded() for x in labels} - {x.leaderboard.folded() for x in printed}
    return tally_tdms(prediction.within(lambda name: name not in unprinted), printed)


def measure(papers: Sequence[tuple[Prediction, Collection[Label]]]) -> list[Measure]:
    return [
        Measure("TDM", [tally_tdm(*paper) for paper in papers]),
        Measure("TDMS", [tally_tdms(*paper) for paper in papers]),
        Measure("TDMS-printed", [tally_printed(*paper) for paper in papers]),
    ]


def restricted(
    papers: Iterable[tuple[Prediction, Collection[Label]]],
    wanted: Callable[[LeaderboardName], bool],
) -> list[tuple[Prediction, Collection[Label]]]:
    """Labels and predictions of the wanted leaderboards alone."""
    return [
        (prediction.within(wanted), [x for x in labels if wanted(x.leaderboard.folded())])
        for prediction, labels in papers
    ]
