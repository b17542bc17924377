"""What each signal adds to the default pipeline: it is knocked out, and nothing is retrained."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from kg.extract.document import Document, Table
from kg.extract.evaluation.corpus import Label, LabelledPaper
from kg.extract.evaluation.scoring import Measure, Prediction, measure
from kg.extract.interpretation import Claim, interpret
from kg.extract.linking.knowledge import Knowledge
from kg.extract.linking.linker import rank
from kg.extract.linking.questions import Question
from kg.extract.linking.revision import Classifier, ask
from kg.extract.linking.statistics import Statistics
from kg.extract.linking.terms import Floats, Sparse, TermMatrix, floats
from kg.extract.linking.view import view_paper
from kg.extract.pipeline import Analysis, Extractor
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
_ANSWERS = {"DocTAET-TDM": "boards", "SC-DM": "pairs"}
_BOTH = "both classifiers"
_ROLES = "rules for roles"
SIGNALS = (NOTHING, *_ANSWERS, _BOTH, *_FROM_THE_PAPER, _ROLES, *_FROM_TRAINING)


class Ablation(Extractor):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        names, statistics = self._knowledge.names, self._knowledge.statistics
        self._ignorant = {
            signal: Knowledge(names, forget(statistics))
            for signal, forget in _FROM_TRAINING.items()
        }

    def measures(
        self, papers: Iterable[LabelledPaper], warn: Callable[[str], None]
    ) -> dict[str, list[Measure]]:
        """The usual measures, without each of `SIGNALS`."""
        scored: dict[str, list[tuple[Prediction, Collection[Label]]]] = {x: [] for x in SIGNALS}
        for paper in papers:
            read = read_labelled(paper, warn)
            records = (
                self.without_each(read, str(paper.path))
                if isinstance(read, Document)
                else ((signal, read) for signal in SIGNALS)
            )
            for signal, record in records:
                scored[signal].append((Prediction.of(record), paper.labels))
        return {signal: measure(found) for signal, found in scored.items()}

    def without_each(self, document: Document, source: str) -> Iterator[tuple[str, PaperRecord]]:
        classifiers = [
            _remembering(x.logits) for x in (self._classifiers.paper, self._classifiers.cell)
        ]
        known = self._knowledge

        def analysed(document: Document, claims: Sequence[Claim]) -> Analysis:
            view = view_paper(document, claims)
            ranking = rank(view, self._knowledge, self._bundle.rankers)
            answers = ask(view, ranking, known.names, *classifiers)
            return Analysis(document, claims, view, ranking, answers)

        whole = analysed(document, interpret(document, self._vocabulary))
        yield NOTHING, self.conclude(whole, source)
        for signal, field in _ANSWERS.items():
            unasked = np.full_like(getattr(whole.answers, field), np.nan)
            answers = replace(whole.answers, **{field: unasked})
            yield signal, self.conclude(replace(whole, answers=answers), source)
        yield _BOTH, self.conclude(whole, source, nli=False)
        for signal, hide in _FROM_THE_PAPER.items():
            rest = hide(document)
            yield signal, self.conclude(analysed(rest, interpret(rest, self._vocabulary)), source)
        nobodys = [replace(claim, role="baseline", role_confidence=0) for claim in whole.claims]
        yield _ROLES, self.conclude(analysed(document, nobodys), source)
        for signal, ignorant in self._ignorant.items():
            self._knowledge = ignorant
            try:
                record = self.conclude(analysed(document, whole.claims), source)
            finally:
                self._knowledge = known
            yield signal, record


def _remembering(classifier: Classifier) -> Classifier:
    """Most questions come up again when another signal is knocked out."""
    said: dict[Question, float] = {}

    def logits(questions: Sequence[Question]) -> Floats:
        new = [question for question in questions if question not in said]
        said.update(zip(new, classifier(new).tolist(), strict=True))
        return floats([said[question] for question in questions])

    return logits
