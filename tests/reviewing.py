"""What the tests of corrections and of the web pages share."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

from kg.extract.readers import read_document
from kg.review.cells import find_number
from kg.review.scores import read_paper
from tests.made_up import QA, record

LANTERN = Path(__file__).parent.parent / "samples" / "papers" / "lantern-reader.pdf"


def score_of(graph, printed, paper=None):
    """The IRI of the one result that is printed so."""
    papers = [graph.find_paper(paper)] if paper else graph.papers.all()
    scores = (score for iri in papers for score in read_paper(graph, iri).scores)
    (found,) = (score.iri for score in scores if score.result.printed == printed)
    return found


def ranked(graph, dataset="SQuAD1.1", metric="F1", **selection):
    ranking = graph.leaderboard(dataset, metric=metric, **selection)
    return [(row.model, float(row.value)) for row in ranking]


@cache
def _lantern_document():
    return read_document(LANTERN)


def lantern(path=LANTERN):
    """A record of the sample paper with one of its results, made without a model."""
    cell = find_number(_lantern_document(), printed="90.8").result
    found = replace(
        cell, **QA, model="Lantern", split="test", confidence=0.6, reasons=("a reason",)
    )
    sha256 = hashlib.sha256(LANTERN.read_bytes()).hexdigest()
    return record(9, found, source=str(path), title="Lantern", sha256=sha256, date="2019-03-12")
