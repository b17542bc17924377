"""Reads labelled papers into examples."""

from collections.abc import Callable, Sequence

from kg.extract.evaluation.corpus import LabelledPaper
from kg.extract.interpretation.linking.view import view_paper
from kg.extract.interpretation.proposals import Vocabulary, propose
from kg.extract.readers import read_document
from kg.extract.training.examples import Example
from kg.extract.training.steps import Steps
from kg.ontology.support.errors import UnreadablePaperError

_PAPERS_A_STEP = 250


def read_examples(
    papers: Sequence[LabelledPaper],
    vocabulary: Vocabulary,
    steps: Steps,
    name: str,
    warn: Callable[[str], None],
) -> list[Example]:
    examples: list[Example] = []
    for start in steps.track(range(0, len(papers), _PAPERS_A_STEP), f"Reading {name} papers"):
        step = f"{name} papers from {start}"
        read = steps.restore(step)
        if read is None:
            some = papers[start : start + _PAPERS_A_STEP]
            read = [found for paper in some if (found := _example(paper, vocabulary, warn))]
            steps.keep(step, read)
        examples += read
    return examples


def _example(
    paper: LabelledPaper, vocabulary: Vocabulary, warn: Callable[[str], None]
) -> Example | None:
    try:
        document = read_document(paper.path)
    except UnreadablePaperError as error:
        warn(f"{paper.path}: left out: {error}")
        return None
    return Example(
        paper.id, view_paper(document, propose(document, vocabulary).claims), paper.labels
    )
