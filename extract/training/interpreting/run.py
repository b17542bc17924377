"""The part of a training run that learns from complete labels."""

from collections.abc import Callable
from dataclasses import dataclass

from kg.extract.bundle import load_chooser
from kg.extract.document import Document
from kg.extract.evaluation.complete_labels import CompleteLabels
from kg.extract.interpretation.choosing.chooser import Chooser, Interpreted
from kg.extract.interpretation.proposals import Vocabulary
from kg.extract.interpretation.results.cells import table_results
from kg.extract.interpretation.results.record import catalog_entries
from kg.extract.models.classifiers import Classifiers
from kg.extract.models.folder import DEFAULT_MODEL
from kg.extract.readers import read_document
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE
from kg.extract.training.interpreting.fitting import TaughtPaper, fit_chooser
from kg.extract.training.interpreting.reading import fit_reading
from kg.extract.training.options import TrainingOptions
from kg.extract.training.sources import Sources
from kg.extract.training.steps import Steps
from kg.ontology.records import PaperRecord
from kg.ontology.registry import Registry
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.support.errors import UnreadablePaperError

LEAST_PAPERS_FROM_SCRATCH = 200
"""With fewer, the trees of the starting or the default model are corrected, not replaced."""


@dataclass(frozen=True)
class Interpreting:
    chooser: Chooser
    reading_weights: dict[str, float]
    held_out: dict[str, tuple[CompleteLabels, PaperRecord]]
    """By paper, what the trees that have not seen it make of it."""


def taught_papers(
    sources: Sources, vocabulary: Vocabulary, steps: Steps, warn: Callable[[str], None]
) -> list[TaughtPaper]:
    """A paper that several corpora hold is read from the last."""
    labelled = {p.id: p for split in ("train", "dev") for p in sources.of(split) if p.complete}
    papers = []
    for paper in steps.track(list(labelled.values()), "Reading completely labelled papers"):
        try:
            document = read_document(paper.path)
        except UnreadablePaperError as error:
            warn(f"{paper.path}: left out: {error}")
            continue
        assert paper.complete
        papers.append(
            TaughtPaper(document, paper.complete, vocabulary, is_dev=paper.split == "dev")
        )
    return papers


def fit_interpreting(
    papers: list[TaughtPaper],
    vocabulary: Vocabulary,
    classifiers: Classifiers,
    options: TrainingOptions,
    steps: Steps,
) -> Interpreting:
    is_enough = sum(not paper.is_dev for paper in papers) >= LEAST_PAPERS_FROM_SCRATCH
    start = None if is_enough else load_chooser(options.start or DEFAULT_MODEL)
    fitted = fit_chooser(papers, vocabulary, steps, start)
    weights = fit_reading(fitted.close_calls, classifiers, options.pairs, options.seed, steps)
    held_out = {
        paper.labels.paper: (paper.labels, _record(paper.document, read, vocabulary.registry))
        for paper, read in zip(papers, fitted.held_out, strict=True)
    }
    return Interpreting(fitted.chooser, weights, held_out)


def _record(document: Document, read: Interpreted, registry: Registry) -> PaperRecord:
    results = [
        result
        for table in read.tables
        for result, _ in table_results(document.tables[table.table], table, registry)
        if result.role in RANKED_ROLES and (result.confidence or 0) >= DEFAULT_MIN_CONFIDENCE
    ]
    return PaperRecord(source="", results=tuple(results), catalog=catalog_entries(results, {}, {}))
