"""What a starting model knows of the new corpus's leaderboards, under whatever names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from kg.extract.interpretation.linking.board_index import BoardIndex, Names
from kg.extract.interpretation.linking.linker import Rankers, rank
from kg.extract.interpretation.linking.statistics import Statistics
from kg.extract.interpretation.linking.view import PaperView, is_telling, measure_number
from kg.extract.models.features import share
from kg.extract.models.learners import probability
from kg.extract.models.terms import (
    Bags,
    Floats,
    Sparse,
    TermMatrix,
    digits,
    floats,
    terms,
    tokens,
    whole_term,
)
from kg.extract.training.alignment import Alignment
from kg.ontology.records import CatalogEntry
from kg.ontology.registry.metrics import canonical_metric
from kg.ontology.registry.splits import named_split

_LEAST_CHANCE = 0.05
_LEAST_LIKENESS = 0.5
_SAME_NAME = 3
_OTHER_WORDING = 0.3
_SAME_SCALE_WITHIN = 3


@dataclass(frozen=True)
class Inheritance:
    statistics: Statistics
    """The starting model's."""
    forebears: dict[int, int]
    """For a leaderboard of the new catalogue, the same one in the old."""

    def named(
        self, entries: Sequence[CatalogEntry], earlier: Sequence[CatalogEntry]
    ) -> list[CatalogEntry]:
        """With the old names as further aliases."""
        named = list(entries)
        for board, forebear in self.forebears.items():
            new, old = entries[board], earlier[forebear]
            aliases = dict.fromkeys((*new.aliases, old.dataset, *old.aliases))
            named[board] = replace(new, aliases=tuple(x for x in aliases if x != new.dataset))
        return named

    def added_to(self, new: Statistics) -> Statistics:
        """All old papers come along: the others show which topics have no leaderboard here."""
        old = self.statistics
        if not self.forebears:
            return new
        heirs = csr_array(
            (np.ones(len(self.forebears)), (list(self.forebears), list(self.forebears.values()))),
            shape=(len(new.aligned), len(old.aligned)),
        )

        def summed(field: str) -> TermMatrix:
            theirs: TermMatrix = getattr(old, field)
            first, second = _in_one_vocabulary(
                getattr(new, field), theirs.with_matrix(heirs @ theirs.matrix).without_unused()
            )
            return first.with_matrix(first.matrix + second.matrix)

        def present(field: str) -> TermMatrix:
            return (found := summed(field)).with_matrix(found.matrix > 0)

        ours, theirs = _in_one_vocabulary(new.topics, old.topics)
        idf = np.zeros(len(ours.hashes), np.float32)
        rarer = np.log1p(old.labels.shape[0] / new.labels.shape[0])
        idf[np.searchsorted(ours.hashes, new.topics.hashes)] = new.topic_idf + rarer
        idf[np.searchsorted(ours.hashes, old.topics.hashes)] = old.topic_idf
        return Statistics(
            labels=csr_array(vstack([new.labels, old.labels @ heirs.T])).astype(np.float32),
            topics=ours.with_matrix(vstack([ours.matrix, theirs.matrix])),
            topic_idf=idf,
            headers=summed("headers"),
            captions=summed("captions"),
            places=summed("places"),
            series_values=present("series_values"),
            label_values=present("label_values"),
            aligned=floats(new.aligned + heirs @ old.aligned),
            ranges=self._ranges(new.ranges),
        )

    def _ranges(self, new: Floats) -> Floats:
        """The new corpus's scale holds."""
        ranges = new.copy()
        for board, forebear in self.forebears.items():
            ours, theirs = new[board], self.statistics.ranges[forebear]
            if np.isnan(ours[1]):
                ranges[board] = theirs
            elif ours[1] / _SAME_SCALE_WITHIN < theirs[1] < ours[1] * _SAME_SCALE_WITHIN:
                ranges[board] = min(ours[0], theirs[0]), ours[1], max(ours[2], theirs[2])
        return ranges


def inherit(
    entries: Sequence[CatalogEntry],
    papers: Iterable[tuple[PaperView, Alignment]],
    earlier: BoardIndex,
    rankers: Rankers,
) -> Inheritance:
    """A forebear is what the old model predicts where the new leaderboard is labelled. It must
    have the same measure, and a like name or the same scores."""
    chances = defaultdict[int, list[dict[int, float]]](list)
    scores = defaultdict[int, set[str]](set)
    for view, alignment in papers:
        if alignment.scores:
            ranking = rank(view, earlier, rankers)
            said = zip(ranking.boards.tolist(), probability(ranking.board_logits), strict=True)
            predicted = {board: float(chance) for board, chance in said}
            for board, values in alignment.scores.items():
                chances[board].append(predicted)
                scores[board].update(filter(is_telling, map(digits, values)))
    forebears = {}
    for board, predictions in chances.items():
        merits = {}
        for old in sorted(set[int]().union(*predictions)):
            chance = float(np.mean([predicted.get(old, 0) for predicted in predictions]))
            if chance >= _LEAST_CHANCE:
                merits[old] = np.sqrt(chance) * _likeness(
                    entries[board], scores[board], old, earlier
                )
        if any(merits.values()):
            forebears[board] = max(merits, key=merits.__getitem__)
    return Inheritance(earlier.statistics, forebears)


def _likeness(new: CatalogEntry, scores: set[str], board: int, earlier: BoardIndex) -> float:
    old, boards = earlier.names.entries[board], np.array([board])
    is_same_split = (named_split(new.leaderboard) or "test") == (
        named_split(old.leaderboard) or "test"
    )
    if not is_same_split or not _is_same_measure(new.metric, old.metric):
        return 0
    name = _name_likeness(new.dataset, board, earlier.names)
    known = earlier.statistics.series_values.overlap(Bags.of([scores]), boards)[0, 0]
    values = float(known / (len(scores) + 1))
    if not name or name + values < _LEAST_LIKENESS:
        return 0
    is_same_metric = canonical_metric(new.metric) == canonical_metric(old.metric)
    return (name + values) * (1 if is_same_metric else _OTHER_WORDING)


def _name_likeness(dataset: str, board: int, names: Names) -> float:
    """Each name must account for the other: `FB15k` is not `FB15k-237`."""
    old, words = names.entries[board].dataset, tokens(dataset)
    if whole_term(dataset) == whole_term(old):
        return _SAME_NAME
    if {word for word in words if word.isdigit() and len(word) > 1} - set(tokens(old)):
        return 0
    index, row = names.dataset.index, names.dataset.of[[board]]
    covered = index.hits(Bags.of([terms(dataset)]), row, loose=True).coverage(np.array([0]))
    explained = share(index.explained(Bags.of([words]), row), len(set(words)))
    return float(covered[0, 0] * np.sqrt(explained[0, 0]))


def _is_same_measure(new: str, old: str) -> bool:
    """`BLEU` is `BLEU score`, but `ROUGE-1` is not `ROUGE-2`."""
    if canonical_metric(new) == canonical_metric(old):
        return True
    numbers = [
        [word for word in terms(name) if word.isdigit() or word == "l"] for name in (new, old)
    ]
    return measure_number(new) == measure_number(old) != 0 and numbers[0] == numbers[1]


def _in_one_vocabulary(*parts: TermMatrix) -> list[TermMatrix]:
    hashes = np.unique(np.concatenate([part.hashes for part in parts]))

    def widened(part: TermMatrix) -> Sparse:
        columns = np.searchsorted(hashes, part.hashes)[part.matrix.indices]
        layout = (part.matrix.data, columns, part.matrix.indptr)
        return csr_array(layout, shape=(part.matrix.shape[0], len(hashes)))

    return [TermMatrix(hashes, widened(part)) for part in parts]
