"""The multi-label baseline of Hou et al.: logistic regression on TF-IDF bags of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from kg.extract.interpretation.linking.board_index import unit_rows
from kg.extract.models.folder import reading
from kg.extract.models.learners import probability
from kg.extract.models.terms import Bags, Floats, Sparse, TermMatrix, floats, tokens
from kg.extract.recipes.contexts import Digest
from kg.extract.recipes.methods import Finding, Method, Reading
from kg.extract.training.steps import Steps
from kg.ontology.records import LeaderboardName

_LEADERBOARDS = "leaderboards.npz"
_SCORES = "scores.npz"
_MOST_WORDS = 10_000
_PENALTY = 0.01
"""The paper gives none. At 1, the most common leaderboard wins for nearly every paper."""
_Doubles = NDArray[np.float64]


@dataclass(frozen=True)
class WordClassifier:
    """One logistic regression for each class."""

    hashes: NDArray[np.uint32]
    idf: Floats
    weights: Floats
    """A row for each class, with its bias last."""

    @classmethod
    def fit(
        cls, texts: Sequence[str], classes: Sequence[Sequence[bool]], steps: Steps
    ) -> "WordClassifier":
        counted = TermMatrix.of(_bags(texts))
        users = np.bincount(counted.matrix.indices, minlength=len(counted.hashes))
        kept = np.sort(np.argsort(-users, kind="stable")[:_MOST_WORDS])
        hashes, idf = counted.hashes[kept], floats(np.log((1 + len(texts)) / (1 + users[kept])) + 1)
        rows = _vectors(texts, hashes, idf)
        weights = [_regression(rows, floats(x)) for x in steps.track(classes, "Fitting classes")]
        return cls(hashes, idf, floats(weights))

    def chances(self, texts: Sequence[str]) -> Floats:
        """Texts by classes."""
        rows = _vectors(texts, self.hashes, self.idf)
        return probability(floats(rows @ self.weights[:, :-1].T + self.weights[:, -1]))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, hashes=self.hashes, idf=self.idf, weights=self.weights)

    @classmethod
    def load(cls, path: Path) -> "WordClassifier":
        with reading(path), np.load(path, allow_pickle=False) as arrays:
            return cls(**arrays)


class MultiLabel(Method):
    def __init__(self, folder: Path, classes: Sequence[LeaderboardName], least: float) -> None:
        self._boards = WordClassifier.load(folder / _LEADERBOARDS)
        has_scores = (folder / _SCORES).exists()
        self._scores = WordClassifier.load(folder / _SCORES) if has_scores else None
        self._classes = classes
        self._least = least

    def find(self, digest: Digest, candidates: Sequence[LeaderboardName]) -> list[Finding]:
        """Never "Unknown", and one score for the whole paper."""
        chances = self._boards.chances([digest.doctaet])[0].tolist()
        chance = dict(zip(self._classes, chances, strict=True))
        chosen = [name for name in candidates if chance[name] >= self._least]
        score = None
        if self._scores and digest.scores:
            likeliest = self._scores.chances([score.context for score in digest.scores]).argmax()
            score = digest.scores[likeliest]
        return [
            Finding(name, chance[name], score)
            for name in chosen or [max(candidates, key=chance.__getitem__)]
        ]


def train_multi_label(
    readings: Sequence[Reading], classes: Sequence[LeaderboardName], steps: Steps, output: Path
) -> None:
    known = [reading for reading in readings if reading.paper.labels]
    labelled = [{label.leaderboard.folded() for label in paper.labels} for paper, _ in known]
    members = [
        [name in names for names in labelled] for name in map(LeaderboardName.folded, classes)
    ]
    texts = [digest.doctaet for _, digest in known]
    WordClassifier.fit(texts, members, steps).save(output / _LEADERBOARDS)
    scores = [(score, paper) for paper, digest in known for score in digest.scores]
    right = [bool(score.labelled_on(paper.labels)) for score, paper in scores]
    if any(right):
        contexts = [score.context for score, _ in scores]
        WordClassifier.fit(contexts, [right], steps).save(output / _SCORES)


def _bags(texts: Sequence[str]) -> Bags:
    return Bags.counting(map(tokens, texts))


def _vectors(texts: Sequence[str], hashes: NDArray[np.uint32], idf: Floats) -> Sparse:
    vocabulary = TermMatrix(hashes, csr_array(np.zeros((0, len(hashes)), np.float32)))
    return unit_rows(vocabulary.columns(_bags(texts)) * idf)


def _regression(rows: Sparse, targets: Floats) -> _Doubles:
    """The objective is convex, so L-BFGS finds what the paper's SAGA does."""

    def loss(parameters: _Doubles) -> tuple[float, _Doubles]:
        slopes = parameters[:-1]
        logits = rows @ slopes + parameters[-1]
        errors = expit(logits) - targets
        total = np.sum(np.logaddexp(0, logits) - targets * logits) + _PENALTY * slopes @ slopes / 2
        return float(total), np.append(errors @ rows + _PENALTY * slopes, errors.sum())

    start = np.zeros(rows.shape[1] + 1)
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
