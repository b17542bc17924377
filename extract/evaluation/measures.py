"""The measures that a corpus's labels allow."""

from collections.abc import Collection, Sequence

from kg.extract.evaluation.complete_scoring import complete_measures
from kg.extract.evaluation.corpus import Label, LabelledPaper
from kg.extract.evaluation.scoring import Measure, Prediction, measure
from kg.ontology.records import PaperRecord

Scored = list[tuple[Prediction, Collection[Label]]]


def listed(papers: Sequence[LabelledPaper], records: Sequence[PaperRecord]) -> Scored:
    pairs = zip(papers, records, strict=True)
    return [(Prediction.of(record), paper.labels) for paper, record in pairs if paper.is_listed]


def measures_of(papers: Sequence[LabelledPaper], records: Sequence[PaperRecord]) -> list[Measure]:
    complete = [
        (x.complete, record) for x, record in zip(papers, records, strict=True) if x.complete
    ]
    scored = listed(papers, records)
    return [
        *(complete_measures(complete) if complete else ()),
        *(measure(scored) if scored else ()),
    ]
