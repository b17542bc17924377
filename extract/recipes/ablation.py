"""What each signal adds to the default pipeline: it is knocked out, and nothing is retrained."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from kg.extract.document import Document, Table
from kg.extract.evaluation.corpus import LabelledPaper
from kg.extract.evaluation.measures import measures_of
from kg.extract.evaluation.scoring import Measure
from kg.extract.interpretation.choosing.questions import READINGS, Reader
from kg.extract.interpretation.linking.board_index import BoardIndex
from kg.extract.interpretation.linking.decisions import decide
from kg.extract.interpretation.linking.linker import rank
from kg.extract.interpretation.linking.statistics import Statistics
from kg.extract.interpretation.linking.view import view_paper
from kg.extract.models.terms import Sparse, TermMatrix
from kg.extract.pipeline import Extractor
from kg.extract.recipes.experiments import read_labelled
from kg.extract.settings import Settings
from kg.ontology.records import PaperRecord

NOTHING = "nothing"


def _with_tables(document: Document, change: Callable[[Table], Table]) -> Document:
    return replace(document, tables=tuple(map(change, document.tables)))


def _without_bold(document: Document) -> Document:
    return _with_tables(
        document, lambda t: replace(t, cells=tuple(replace(cell, bold=False) for cell in t.cells))
    )


def _without_captions(document: Document) -> Document:
    tables = _with_tables(document, lambda table: replace(table, caption=""))
    return replace(tables, lone_captions=())


def _without_text(document: Document) -> Document:
    tables = _with_tables(document, lambda table: replace(table, mentions=(), section=""))
    return replace(tables, abstract="", sections=())


def _emptied(statistics: Statistics, *names: str) -> Statistics:
    for name in names:
        terms: TermMatrix = getattr(statistics, name)
        empty = terms.with_matrix(Sparse(terms.matrix.shape))
        statistics = replace(statistics, **{name: empty})  # type: ignore[arg-type]
    return statistics


_FROM_THE_PAPER = {
    "bold": _without_bold,
    "captions": _without_captions,
    "running text": _without_text,
}
_FROM_TRAINING: dict[str, Callable[[Statistics], Statistics]] = {
    "similar papers": lambda known: _emptied(known, "topics"),
    "usual headers": lambda known: _emptied(known, "headers", "captions"),
    "copied scores": lambda known: _emptied(known, "series_values", "label_values"),
    "usual range": lambda known: replace(known, ranges=np.full_like(known.ranges, np.nan)),
}
_UNASKED = {
    "DocTAET-TDM": ("paper",),
    "SC-DM": ("cell",),
    "both classifiers": ("paper", "cell"),
}
_ROLES = "rules for roles"
SIGNALS = (NOTHING, *_UNASKED, *_FROM_THE_PAPER, _ROLES, *_FROM_TRAINING)


class Ablation(Extractor):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        names, statistics = self._board_index.names, self._board_index.statistics
        self._ignorant = {
            signal: BoardIndex(names, forget(statistics))
            for signal, forget in _FROM_TRAINING.items()
        }

    def measures(
        self, papers: Iterable[LabelledPaper], warn: Callable[[str], None]
    ) -> dict[str, list[Measure]]:
        """The usual measures, without each of `SIGNALS`."""
        scored: dict[str, list[PaperRecord]] = {x: [] for x in SIGNALS}
        seen = []
        for paper in papers:
            seen.append(paper)
            read = read_labelled(paper, warn)
            records = (
                self.without_each(read, str(paper.path))
                if isinstance(read, Document)
                else ((signal, read) for signal in SIGNALS)
            )
            for signal, record in records:
                scored[signal].append(record)
        return {signal: measures_of(seen, found) for signal, found in scored.items()}

    def without_each(self, document: Document, source: str) -> Iterator[tuple[str, PaperRecord]]:
        whole = self.analyse(document, self.reader)
        yield NOTHING, self.conclude(whole, source)
        for signal, silent in _UNASKED.items():
            reader = self.reader and _without_classifiers(self.reader, silent)
            yield signal, self.conclude(self.analyse(document, reader), source)
        for signal, hide in _FROM_THE_PAPER.items():
            yield signal, self.extract(hide(document), source)
        claims, view = whole.interpreted.proposal.claims, whole.interpreted.view
        nobodys = [replace(claim, role="baseline", role_confidence=0) for claim in claims]
        inputs = {_ROLES: (view_paper(document, nobodys), self._board_index)}
        inputs |= {signal: (view, ignorant) for signal, ignorant in self._ignorant.items()}
        for signal, (seen, board_index) in inputs.items():
            decisions = decide(rank(seen, board_index, self._bundle.rankers), self._thresholds)
            yield signal, self.conclude(replace(whole, decisions=decisions), source)


def _without_classifiers(reader: Reader, silent: Collection[str]) -> Reader:
    weights = {x: w for x, w in reader.weights.items() if READINGS[x].classifier not in silent}
    return replace(reader, weights=weights)
