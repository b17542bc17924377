"""What the tests of corrections and of the web pages share."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

from kg.api.scores import read_paper
from kg.extract.interpretation.form import Entrant, Interpretation, Series
from kg.extract.interpretation.results.cells import table_results
from kg.extract.interpretation.results.readings import reading_of
from kg.extract.readers import read_document
from kg.ontology.registry import shipped_registry
from kg.review.cells import find_number
from tests.made_up import QA, record

LANTERN = Path(__file__).parents[2] / "samples" / "papers" / "lantern-reader.pdf"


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


def misread_lantern(path=LANTERN):
    """Its first table as a poor model reads it: the own row as a baseline, the dev columns too
    doubtful to keep, and the last column under the wrong metric."""
    table = _lantern_document().tables[0]
    cells = [(n, cell) for n, cell in enumerate(table.cells) if cell.is_number]
    measured = {"benchmark": "SQuAD1.1", "task": QA["task"], "holds_scores": 1}
    columns = [("dev", "EM", 0.1), ("dev", "F1", 0.1), ("test", "EM", 0.9), ("test", "Recall", 0.5)]
    series = (
        Series(
            cells=tuple(n for n, _ in cells[place::4]),
            heading="",
            **{"split": split, "metric": metric, "confidence": sure, **measured},
            runner_up={"metric": "F1"},
        )
        for place, (split, metric, sure) in enumerate(columns)
    )
    entrants = (
        Entrant(
            cells=tuple(n for n, _ in cells[4 * place : 4 * place + 4]),
            heading="",
            model=model,
            confidence=0.7 if model == "Lantern" else 1,
            runner_up={"role": "own"},
        )
        for place, model in enumerate(("SpanNet", "EchoReader", "DeepMatch", "Lantern"))
    )
    read = Interpretation(
        table=0, kind="ablation", models_in="row", series=tuple(series), entrants=tuple(entrants)
    )
    found = [r for r, _ in table_results(table, read, shipped_registry()) if r.confidence > 0.2]
    known = lantern(path)
    made = record(9, *found, source=known.source, title="Lantern", sha256=known.paper.sha256)
    return replace(made, leaderboards=(), tables=(reading_of(table, read),))
