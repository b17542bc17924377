"""Runs the stages over a paper, and writes what they chose as an interpretation of each table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from kg.extract.document import Document
from kg.extract.interpretation.choosing.entrants import choose_roles
from kg.extract.interpretation.choosing.layouts import choose_layouts
from kg.extract.interpretation.choosing.lines import cut_into_lines
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.method import choose_method
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.questions import Reader
from kg.extract.interpretation.choosing.series import choose_series
from kg.extract.interpretation.choosing.stages import Asking
from kg.extract.interpretation.choosing.writing import write_interpretation
from kg.extract.interpretation.form import Interpretation
from kg.extract.interpretation.linking.view import PaperView, view_paper
from kg.extract.interpretation.proposals import Proposal, Vocabulary
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.tables import read_layouts
from kg.extract.models.learners import Trees


@dataclass(frozen=True)
class Interpreted:
    proposal: Proposal
    view: PaperView
    tables: list[Interpretation]
    """Of those that hold numbers."""
    named_datasets: Collection[str] = ()


def choose(document: Document, vocabulary: Vocabulary, memory: Memory) -> Asking[Interpreted]:
    rules = PaperContext(document, vocabulary)
    text = PaperText(rules)
    layouts = []
    if any(x.value is not None and not x.is_header for t in document.tables for x in t.cells):
        yield from choose_method(text)
        layouts = yield from choose_layouts(text, memory)
    proposal = read_layouts(layouts, rules)
    view, tables = view_paper(document, proposal.claims), cut_into_lines(proposal)
    if not tables:
        return Interpreted(proposal, view, [])
    roles = yield from choose_roles(tables, view.cells, proposal.method, text, memory)
    holds_scores, measured = yield from choose_series(tables, text, memory)
    headed = (x.label.dataset for t in tables for series in t.series for x in series.headers)
    named = {*text.datasets, *filter(None, headed)}
    written = [
        write_interpretation(table, roles, holds_scores, measured, proposal.method, text)
        for table in tables
    ]
    return Interpreted(proposal, view, written, named)


@dataclass(frozen=True)
class Chooser:
    trees: Mapping[str, Trees]
    """By stage."""
    memory: Memory

    def interpret(
        self, document: Document, vocabulary: Vocabulary, reader: Reader | None
    ) -> Interpreted:
        run = choose(document, vocabulary, self.memory)
        try:
            stage = next(run)
            while True:
                logits = self.trees[stage.name].logits(stage.features)
                stage = run.send(reader.revised(stage, logits) if reader else logits)
        except StopIteration as finished:
            interpreted: Interpreted = finished.value
            return interpreted
