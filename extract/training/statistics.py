"""Fits the statistics of the leaderboards to aligned papers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.extract.interpretation.linking.board_index import unit_rows
from kg.extract.interpretation.linking.statistics import Statistics
from kg.extract.interpretation.linking.view import PaperView, is_telling
from kg.extract.models.features import best
from kg.extract.models.terms import Bags, Floats, Indices, TermMatrix, digits, floats
from kg.extract.training.alignment import Alignment

_TOPIC_TERMS = 70
_Hashes = NDArray[np.uint32]


@dataclass(frozen=True)
class Contribution:
    """What one paper adds. Each bag holds a text for each of `boards`."""

    alignment: Alignment
    topic: Bags
    boards: Indices
    headers: Bags
    captions: Bags
    places: Bags
    series_values: Bags
    label_values: Bags

    @classmethod
    def of(cls, view: PaperView, alignment: Alignment) -> "Contribution":
        none = np.zeros(0, np.int64)
        cells = [alignment.cells.get(board, none) for board in alignment.scores]

        def around(*places: str) -> Bags:
            texts = np.stack([view.context[place] for place in places])
            return _unions(view.texts, (texts[:, found].ravel() for found in cells))

        prints = [filter(is_telling, map(digits, found)) for found in alignment.scores.values()]
        return cls(
            alignment,
            view.topic,
            np.array(list(alignment.scores), np.int64),
            around("across", "along", "metric"),
            around("caption"),
            _unions(view.series_places, (view.series[found] for found in cells)),
            _unions(view.series_values, (view.series[found] for found in cells)),
            Bags.of(prints),
        )


def fit_statistics(papers: Sequence[Contribution], leaderboards: int) -> Statistics:
    boards = np.concatenate([np.zeros(0, np.int64), *(paper.boards for paper in papers)])
    owner = np.repeat(np.arange(len(papers)), [len(paper.boards) for paper in papers])
    counts = [max(len(s), 1) for paper in papers for s in paper.alignment.scores.values()]
    members = csr_array(
        (np.ones(len(boards)), (boards, np.arange(len(boards)))), shape=(leaderboards, len(boards))
    )

    def summed(parts: list[Bags], least_papers: int = 1) -> TermMatrix:
        terms = TermMatrix.of(Bags.stacked(parts))
        if least_papers > 1:
            uses = terms.matrix.tocoo()
            in_paper = csr_array(
                (uses.data, (owner[uses.row], uses.col)), (len(papers), uses.shape[1])
            )
            terms = _with_terms(terms, np.flatnonzero((in_paper > 0).sum(axis=0) >= least_papers))
        return terms.with_matrix(members @ terms.matrix)

    topics, idf = _topics([paper.topic for paper in papers])
    labelled = summed([paper.label_values for paper in papers])
    aligned = [board for paper in papers for board in paper.alignment.cells]
    return Statistics(
        labels=csr_array((floats(counts), (owner, boards)), shape=(len(papers), leaderboards)),
        topics=topics,
        topic_idf=idf,
        headers=summed([paper.headers for paper in papers]),
        captions=summed([paper.captions for paper in papers], least_papers=2),
        places=summed([paper.places for paper in papers]),
        series_values=_present(summed([_joined(p.series_values, p.label_values) for p in papers])),
        label_values=_present(labelled),
        aligned=floats(np.bincount(np.array(aligned, np.int64), minlength=leaderboards)),
        ranges=_ranges(papers, leaderboards),
    )


def _sets(parts: Sequence[_Hashes]) -> Bags:
    hashes = np.concatenate([np.zeros(0, np.uint32), *parts])
    return Bags(np.cumsum([0, *map(len, parts)]), hashes, np.ones(len(hashes), np.float32))


def _text(bags: Bags, row: int) -> _Hashes:
    return bags.hashes[bags.starts[row] : bags.starts[row + 1]]


def _unions(bags: Bags, groups: Iterable[Indices]) -> Bags:
    none = np.zeros(0, np.uint32)
    return _sets(
        [np.unique(np.concatenate([none, *(_text(bags, r) for r in set(g))])) for g in groups]
    )


def _joined(first: Bags, second: Bags) -> Bags:
    return _sets([np.union1d(_text(first, row), _text(second, row)) for row in range(len(first))])


def _present(terms: TermMatrix) -> TermMatrix:
    return terms.with_matrix(terms.matrix > 0)


def _with_terms(terms: TermMatrix, kept: Indices) -> TermMatrix:
    return TermMatrix(terms.hashes[kept], csr_array(terms.matrix[:, kept]))


def _topics(papers: Sequence[Bags]) -> tuple[TermMatrix, Floats]:
    terms = TermMatrix.of(Bags.stacked(papers))
    matrix = terms.matrix
    users = np.bincount(matrix.indices, minlength=matrix.shape[1])
    # A term of one paper alone, such as its model's name, says nothing of a leaderboard.
    idf = floats(np.log((len(papers) + 1) / np.maximum(users, 1)) * (users > 1))
    matrix.data = np.log1p(matrix.data) * idf[matrix.indices]
    for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False):
        weights = matrix.data[start:end]
        weights[best(weights, len(weights))[_TOPIC_TERMS:]] = 0
    matrix.eliminate_zeros()
    used = np.unique(matrix.indices).astype(np.int64)
    return _with_terms(terms.with_matrix(unit_rows(matrix)), used), idf[used]


def _ranges(papers: Sequence[Contribution], leaderboards: int) -> Floats:
    scores = defaultdict[int, list[float]](list)
    for paper in papers:
        for board, values in paper.alignment.scores.items():
            scores[board] += map(float, values)
    ranges = np.full((leaderboards, 3), np.nan, np.float32)
    for board, found in scores.items():
        if found:
            ordered = sorted(_on_one_scale(sorted(found)))
            outliers = len(ordered) // 20
            ranges[board] = ordered[outliers], ordered[len(ordered) // 2], ordered[-1 - outliers]
    return ranges


def _on_one_scale(ordered: list[float]) -> list[float]:
    """People enter 0.85 and 85 on one leaderboard. The majority's scale holds."""
    median = ordered[len(ordered) // 2]
    if median <= 1:
        return [x / 100 if 10 * median < x <= 100 and x > 1 else x for x in ordered]
    return [x * 100 if x <= 1 and 10 * x < median <= 100 else x for x in ordered]
