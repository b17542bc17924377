"""What the recipes have in common: what they learn from, and how they answer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kg.extract.document import Document
from kg.extract.evaluation.corpus import LabelledPaper
from kg.extract.recipes.contexts import BoldScore, Digest
from kg.ontology.records import Leaderboard, LeaderboardName, Listing, PaperRecord, Result


class Reading(NamedTuple):
    paper: LabelledPaper
    digest: Digest


@dataclass(frozen=True)
class Finding:
    leaderboard: LeaderboardName
    confidence: float
    score: BoldScore | None = None


class Method(ABC):
    @abstractmethod
    def find(self, digest: Digest, candidates: Sequence[LeaderboardName]) -> list[Finding]:
        """No finding means "Unknown"."""

    def predict(
        self, document: Document, source: str, candidates: Sequence[LeaderboardName]
    ) -> PaperRecord:
        boards, results = [], []
        for found in sorted(self.find(Digest.of(document), candidates), key=_surest_first):
            task, dataset, metric = found.leaderboard
            confidence = round(found.confidence, 4)
            listing = Listing(task=task, dataset=dataset, metric=metric)
            boards.append(
                Leaderboard(
                    task=task,
                    dataset=dataset,
                    metric=metric,
                    confidence=confidence,
                    listed_as=listing,
                )
            )
            if found.score:
                result = Result(
                    task=task,
                    dataset=dataset,
                    metric=metric,
                    printed=found.score.printed,
                    value=found.score.value,
                    confidence=confidence,
                    evidence=found.score.evidence,
                    listed_as=listing,
                )
                results.append(result)
        return PaperRecord(
            source=source, paper=document.paper, leaderboards=tuple(boards), results=tuple(results)
        )


def _surest_first(finding: Finding) -> tuple[float, LeaderboardName]:
    return -finding.confidence, finding.leaderboard
