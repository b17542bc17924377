"""A training paper, reduced to what the learners need."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from kg.extract.evaluation.corpus import Label
from kg.extract.interpretation.linking.view import PaperView

FOLDS = 12
"""A paper is looked up in statistics fitted without its fold, as a new paper would be."""
PARTS = 3
"""Each ranker is fitted this often, each time without one part, to score that part honestly."""


def fold_of(paper: str) -> int:
    """By the paper's id, so that its PDF and its LaTeX stay together."""
    return crc32(paper.encode()) % FOLDS


@dataclass(frozen=True)
class Example:
    paper: str
    view: PaperView
    labels: Sequence[Label]

    @property
    def fold(self) -> int:
        return fold_of(self.paper)

    @property
    def part(self) -> int:
        return self.fold % PARTS
