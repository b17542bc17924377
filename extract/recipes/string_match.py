"""The string-match baseline of Hou et al. It learns nothing."""

from collections.abc import Sequence
from functools import lru_cache

from kg.extract.models.terms import tokens
from kg.extract.recipes.contexts import BoldScore, Digest
from kg.extract.recipes.methods import Finding, Method
from kg.ontology.records import LeaderboardName
from kg.ontology.registry.metrics import metric_direction


class StringMatch(Method):
    def find(self, digest: Digest, candidates: Sequence[LeaderboardName]) -> list[Finding]:
        opening = _words(f"{digest.title} {digest.abstract} {digest.introduction}")
        findings = []
        for name in candidates:
            if _words(name.task) not in opening:
                continue
            if scores := [score for score in digest.scores if _is_named(score, name)]:
                best = min if metric_direction(name.metric) == "lower" else max
                findings.append(Finding(name, 1.0, best(scores, key=lambda score: score.value)))
        return findings


def _is_named(score: BoldScore, name: LeaderboardName) -> bool:
    """The caption mentions the dataset and a header is the metric, or the reverse."""
    caption = _words(score.evidence.caption or "")
    headers = set(map(_words, score.evidence.column))
    dataset, metric = _words(name.dataset), _words(name.metric)
    return (dataset in caption and metric in headers) or (metric in caption and dataset in headers)


@lru_cache(maxsize=1 << 12)
def _words(text: str) -> str:
    """With a space at each end, so that only whole words match."""
    return f" {' '.join(tokens(text))} "
