"""The measures that the two publications report."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from statistics import fmean

from kg.extract.evaluation.corpus import Label
from kg.extract.evaluation.scoring import Prediction, Tally, listed_name, tally_tdms
from kg.ontology.records import LeaderboardName, PaperRecord

_UNKNOWN = LeaderboardName("", "", "")
_Classes = Mapping[Hashable, Tally]
Judged = tuple[PaperRecord, Collection[Label]]


@dataclass(frozen=True)
class ClassMeasure:
    """One measure, as a tally for each paper and each class: a leaderboard, a task and so on."""

    name: str
    papers: Sequence[_Classes]

    def figures(self) -> dict[str, float]:
        """Hou et al. take macro averages over papers, and Kabongo et al. over classes."""
        classes = defaultdict[Hashable, list[Tally]](list)
        for paper in self.papers:
            for key, tally in paper.items():
                classes[key].append(tally)
        by_paper = [_sum(paper.values()) for paper in self.papers]
        micro = _sum(by_paper)
        return {
            **_shares("", [micro]),
            **_shares("macro_", by_paper),
            **_shares("class_macro_", [_sum(tallies) for tallies in classes.values()]),
            **micro._asdict(),
        }


def published_measures(papers: Sequence[Judged]) -> list[ClassMeasure]:
    """Without "Unknown", the papers so labelled are left out. To predict it is still an error."""
    known = [paper for paper in papers if paper[1]]
    measures = [
        ClassMeasure("TDM with Unknown", [_compared(*_names(*paper)) for paper in papers]),
        ClassMeasure("TDM", [_compared(*_names(*paper)) for paper in known]),
    ]
    for position, part in enumerate(LeaderboardName._fields):
        parts = (({name[position] for name in side} for side in _names(*p)) for p in known)
        measures.append(ClassMeasure(part.capitalize(), [_compared(*sides) for sides in parts]))
    return [
        *measures,
        ClassMeasure("TDMS", [_all_scores(*paper) for paper in known]),
        ClassMeasure("TDMS, one score each", [_one_score_each(*paper) for paper in known]),
    ]


def surest_scores(record: PaperRecord) -> Prediction:
    """For each leaderboard, only the own result with the highest confidence."""
    own = [result for result in record.results if result.listed_as and result.role == "own"]
    own.sort(key=lambda result: -(result.confidence or 0))
    surest = {name: abs(x.value) for x in reversed(own) if (name := listed_name(x))}
    return Prediction(Prediction.of(record).leaderboards, frozenset(surest.items()))


def _names(
    record: PaperRecord, labels: Collection[Label]
) -> tuple[Set[LeaderboardName], Set[LeaderboardName]]:
    """Predicted and labelled. A paper that failed to load does not even predict "Unknown"."""
    predicted = Prediction.of(record).leaderboards or (set() if record.error else {_UNKNOWN})
    return predicted, {label.leaderboard.folded() for label in labels} or {_UNKNOWN}


def _compared(predicted: Set[Hashable], labelled: Set[Hashable]) -> _Classes:
    return {
        key: Tally(key in predicted and key in labelled, key in predicted, key in labelled)
        for key in (*predicted, *labelled)
    }


def _scores(prediction: Prediction, labels: Collection[Label], name: LeaderboardName) -> Tally:
    own = [label for label in labels if label.leaderboard.folded() == name]
    return tally_tdms(prediction.within(name.__eq__), own)


def _all_scores(record: PaperRecord, labels: Collection[Label]) -> _Classes:
    prediction = Prediction.of(record)
    names = {name for name, _ in prediction.scores} | {x.leaderboard.folded() for x in labels}
    return {name: _scores(prediction, labels, name) for name in names}


def _one_score_each(record: PaperRecord, labels: Collection[Label]) -> _Classes:
    """As Hou et al. count: every predicted or labelled leaderboard, even one without a score."""
    predicted, labelled = _names(record, labels)
    surest = surest_scores(record)
    return {
        name: Tally(_scores(surest, labels, name).right, name in predicted, name in labelled)
        for name in (*predicted, *labelled)
    }


def _sum(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip((0, 0, 0), *tallies, strict=True)))


def _shares(prefix: str, tallies: Sequence[Tally]) -> dict[str, float]:
    counted = [tally for tally in tallies if tally.predicted or tally.labelled]
    return {
        prefix + share: 100 * fmean([getattr(tally, share) for tally in counted] or [0])
        for share in ("precision", "recall", "f1")
    }
