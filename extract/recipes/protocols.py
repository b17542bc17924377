"""The papers' protocols: which leaderboards are candidates, and which papers train and test."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from kg.extract.evaluation.corpus import Label, LabelledPaper
from kg.ontology.records import LeaderboardName
from kg.ontology.support.errors import KgError

LEAST_PAPERS = 5
_TEST_SHARE = 0.3
_FOLDS = 2
_UNSEEN_ONE_IN = 3
_UNUSED = "unused"

_Item = TypeVar("_Item")


class Protocol(StrEnum):
    PUBLISHED = "published"
    TWO_FOLD = "two-fold"
    ZERO_SHOT = "zero-shot"

    def folders(self, model: Path) -> list[Path]:
        """Where the model of each trial lies."""
        if self is Protocol.TWO_FOLD:
            return [model / f"fold-{fold + 1}" for fold in range(_FOLDS)]
        return [model]


@dataclass(frozen=True)
class Trial:
    """One model's part in a protocol."""

    protocol: Protocol
    candidates: Sequence[LeaderboardName]
    splits: Mapping[str, str]
    """For the papers whose split is not that of their corpus."""

    @cached_property
    def by_folded(self) -> dict[LeaderboardName, LeaderboardName]:
        return {name.folded(): name for name in self.candidates}

    def apply(self, papers: Iterable[LabelledPaper]) -> list[LabelledPaper]:
        """A paper that is left without labels is what both publications call "Unknown"."""
        return [
            replace(
                paper,
                split=self.splits.get(paper.id, paper.split),
                labels=tuple(x for x in paper.labels if x.leaderboard.folded() in self.by_folded),
            )
            for paper in papers
        ]

    def labelled(self, paper: LabelledPaper) -> list[LeaderboardName]:
        right = _names(paper.labels)
        return [name for key, name in self.by_folded.items() if key in right]

    def negatives(
        self, paper: LabelledPaper, count: int | None, seed: int
    ) -> list[LeaderboardName]:
        """A sample of the candidates that the paper is not labelled with, or all of them."""
        right = _names(paper.labels)
        wrong = [name for key, name in self.by_folded.items() if key not in right]
        return sample(wrong, count, paper.id, seed)


def plan_trials(
    protocol: Protocol, papers: Sequence[LabelledPaper], least_papers: int | None, seed: int
) -> list[Trial]:
    """Zero-shot keeps every leaderboard unless told otherwise, as Hou et al. do."""
    if protocol is Protocol.ZERO_SHOT:
        return [Trial(protocol, _common(papers, least_papers or 1), _zero_shot(papers, seed))]
    candidates = _common(papers, least_papers or LEAST_PAPERS)
    if protocol is Protocol.TWO_FOLD:
        return [Trial(protocol, candidates, _fold(papers, fold, seed)) for fold in range(_FOLDS)]
    return [Trial(protocol, candidates, {})]


def sample(items: Sequence[_Item], count: int | None, *seeds: object) -> list[_Item]:
    """The same on every machine and in every release of Python. The items keep their order."""
    if count is None or count >= len(items):
        return list(items)
    draw = _lot(*seeds)
    drawn = sorted(range(len(items)), key=lambda position: _lot(position, draw))
    return [items[position] for position in sorted(drawn[:count])]


def _lot(*facts: object) -> int:
    return int.from_bytes(sha256(repr(facts).encode()).digest()[:8])


def _names(labels: Iterable[Label]) -> set[LeaderboardName]:
    return {label.leaderboard.folded() for label in labels}


def _common(papers: Sequence[LabelledPaper], least: int) -> list[LeaderboardName]:
    """Counted over all splits: these names are the one thing that is taken from test papers."""
    entrants = defaultdict[LeaderboardName, set[str]](set)
    spelling: dict[LeaderboardName, LeaderboardName] = {}
    for paper in papers:
        for label in paper.labels:
            entrants[label.leaderboard.folded()].add(paper.id)
            spelling.setdefault(label.leaderboard.folded(), label.leaderboard)
    common = [spelling[name] for name in sorted(entrants) if len(entrants[name]) >= least]
    if not common:
        raise KgError(f"no leaderboard has {least} or more papers; lower --least-papers")
    return common


def _fold(papers: Sequence[LabelledPaper], fold: int, seed: int) -> dict[str, str]:
    ids = sorted({paper.id for paper in papers})
    tested = set(sample(ids, round(len(ids) * _TEST_SHARE), fold, seed))
    return {paper: "test" if paper in tested else "train" for paper in ids}


def _zero_shot(papers: Sequence[LabelledPaper], seed: int) -> dict[str, str]:
    """Training loses a third of the datasets, and only papers that are all new get measured.

    No paper changes sides, so a starting model has seen no test paper."""

    def is_withheld(names: Collection[LeaderboardName]) -> bool:
        return any(_lot(name.task, name.dataset, seed) % _UNSEEN_ONE_IN == 0 for name in names)

    labelled = [(paper, _names(paper.labels)) for paper in papers]
    taught = [names for p, names in labelled if p.split == "train" and not is_withheld(names)]
    seen = set[LeaderboardName]().union(*taught)
    return {
        paper.id: _UNUSED
        for paper, names in labelled
        if (is_withheld(names) if paper.split == "train" else not names or names & seen)
    }
