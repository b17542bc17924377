"""The catalogue and the training statistics, arranged for looking papers up in them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from kg.extract.interpretation.linking.names import NameIndex
from kg.extract.interpretation.linking.statistics import Statistics
from kg.extract.interpretation.linking.view import (
    is_accuracy,
    measure_number,
    metric_term,
    numbered,
)
from kg.extract.models.features import Groups, share
from kg.extract.models.terms import (
    Bags,
    Flags,
    Floats,
    Indices,
    Sparse,
    TermMatrix,
    floats,
    whole_term,
)
from kg.ontology.records import CatalogEntry
from kg.ontology.registry.metrics import canonical_metric, is_error_rate
from kg.ontology.registry.splits import named_split


class Facet:
    """The tasks, the datasets or the metrics of a catalogue."""

    def __init__(
        self,
        names: Sequence[str],
        aliases: Sequence[Sequence[str]],
        abbreviations: Mapping[str, Sequence[str]],
        whole: Callable[[str], str] = whole_term,
    ) -> None:
        self.of = numbered(name.casefold() for name in names)
        """For each leaderboard, the number of its name."""
        distinct = [names[first] for first in np.unique(self.of, return_index=True)[1]]
        other: list[list[str]] = [[] for _ in distinct]
        for number, given in zip(self.of, aliases, strict=True):
            other[number] += given
        self.index = NameIndex(distinct, other, abbreviations)
        self.whole = TermMatrix.of(
            Bags.of(map(whole, [name, *more]) for name, more in zip(distinct, other, strict=True))
        )
        self.members: Sparse = csr_array(
            (np.ones(len(names), np.float32), (self.of, np.arange(len(names))))
        )


class Names:
    """All that follows from the catalogue's names alone."""

    def __init__(
        self, entries: Sequence[CatalogEntry], abbreviations: Mapping[str, Sequence[str]]
    ) -> None:
        self.entries = entries
        self.task = Facet([e.task for e in entries], [()] * len(entries), abbreviations)
        self.dataset = Facet(
            [e.dataset for e in entries], [e.aliases for e in entries], abbreviations
        )
        self.metric = Facet(
            [e.metric for e in entries],
            [e.metric_aliases for e in entries],
            abbreviations,
            metric_term,
        )
        self.measure = numbered(canonical_metric(entry.metric) for entry in entries)
        self.main_measure = np.array([measure_number(entry.metric) for entry in entries], np.int64)
        self.direction = floats([("lower", None, "higher").index(e.direction) - 1 for e in entries])
        self.is_quality = np.array([entry.metric_kind == "quality" for entry in entries])
        self.is_error = np.array([is_error_rate(entry.metric) for entry in entries])
        self.is_accuracy = np.array([is_accuracy(entry.metric) for entry in entries])
        splits = (named_split(entry.leaderboard) for entry in entries)
        self.split = floats([(None, "test", "dev", "train").index(split) for split in splits])


@dataclass(frozen=True)
class Profiles:
    """How often each term stands by the labelled cells of a leaderboard, dataset or metric."""

    unit: TermMatrix
    """TF-IDF rows of length 1."""
    rate: TermMatrix
    """The share of papers."""
    idf: Floats

    @classmethod
    def of(cls, counts: TermMatrix, papers: Floats, members: Sparse | None = None) -> "Profiles":
        matrix = counts.matrix
        users = np.bincount(matrix.indices, minlength=matrix.shape[1])
        idf = floats(np.log1p(np.count_nonzero(papers) / (1 + users)))
        if members is not None:
            matrix, papers = members @ matrix, members @ papers
        rate = csr_array(diags_array(1 / (papers + 0.5)) @ matrix)
        return cls(counts.with_matrix(unit_rows(rate * idf)), counts.with_matrix(rate), idf)

    def compare(self, bags: Bags, items: Indices) -> tuple[Floats, Floats]:
        """Texts by items: the cosine, and how usual the text's terms are for the item."""
        texts = csr_array(self.unit.columns(bags) * self.idf)
        unknown = (bags.sizes - np.diff(texts.indptr)) * self.idf.max(initial=1) / 2
        length = np.sqrt((texts * texts).sum(axis=1) + unknown)
        cosine = (texts @ self.unit.matrix[items].T).toarray()
        usual = (texts @ self.rate.matrix[items].T).toarray()
        return share(cosine, length[:, None]), share(usual, (texts.sum(axis=1) + unknown)[:, None])


def unit_rows(matrix: Any) -> Sparse:
    rows = csr_array(matrix)
    return csr_array(diags_array(share(1, np.sqrt((rows * rows).sum(axis=1)))) @ rows)


class BoardIndex:
    def __init__(self, names: Names, statistics: Statistics, offered: Flags | None = None) -> None:
        """`offered` lets training hide the leaderboards that only held-out papers have."""
        self.names = names
        self.statistics = statistics = statistics.padded(len(names.entries))
        self.offered = np.ones(len(names.entries), bool) if offered is None else offered
        self.competes: Sparse = (statistics.labels > 0).astype(np.float32)
        self.competitors: Sparse = csr_array(self.competes.T)
        self.papers = floats(self.competes.sum(axis=0))
        self.scores_a_paper = share(statistics.labels.sum(axis=0), self.papers)
        self.facet_papers = {
            name: csr_array((self.competes @ facet.members.T) > 0, dtype=np.float32)
            for name, facet in self.facets.items()
        }
        self.popularity = {
            name: floats(self.facet_papers[name].sum(axis=0)[facet.of])
            for name, facet in self.facets.items()
        }
        self.task_popularity_on_dataset = Groups(names.dataset.of, names.task.of).max(self.papers)
        aligned, headers, captions = statistics.aligned, statistics.headers, statistics.captions
        self.board_headers = Profiles.of(headers, aligned)
        self.board_captions = Profiles.of(captions, aligned)
        self.dataset_headers = Profiles.of(headers, aligned, names.dataset.members)
        self.dataset_captions = Profiles.of(captions, aligned, names.dataset.members)
        self.metric_headers = Profiles.of(headers, aligned, names.metric.members)
        self.board_places = Profiles.of(statistics.places, aligned)
        self.metric_places = Profiles.of(statistics.places, aligned, names.metric.members)
        self.known_values = floats(np.diff(statistics.series_values.matrix.indptr))

    @property
    def facets(self) -> dict[str, Facet]:
        names = self.names
        return {"task": names.task, "dataset": names.dataset, "metric": names.metric}
