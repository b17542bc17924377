"""From a document to its record: interpret, rank, ask the NLI classifiers, decide, assemble."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kg.extract.assembly import record
from kg.extract.assembly.cells import TableResults
from kg.extract.assembly.naming import Namer
from kg.extract.assembly.statements import stated_results
from kg.extract.document import Document
from kg.extract.interpretation import Claim, Vocabulary, code_urls, interpret, stated_scores
from kg.extract.linking.decisions import Thresholds, decide
from kg.extract.linking.knowledge import Knowledge, Names
from kg.extract.linking.linker import Ranking, rank
from kg.extract.linking.revision import Answers, ask, revised
from kg.extract.linking.view import PaperView, view_paper
from kg.extract.models.bundle import Bundle
from kg.extract.models.classifiers import Classifiers
from kg.extract.settings import Settings
from kg.ontology.catalog import overlay
from kg.ontology.records import PaperRecord


@dataclass(frozen=True)
class Analysis:
    """A document, before the NLI answers are weighed in and anything is decided."""

    document: Document
    claims: Sequence[Claim]
    view: PaperView
    ranking: Ranking
    answers: Answers


class Extractor:
    """Loads a model once, for any number of documents."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._run = settings.run()
        self._classifiers = Classifiers.load(
            settings.model_folder, settings.encoder, settings.device
        )
        self._bundle = bundle = Bundle.load(settings.model_folder)
        self.entries = overlay(bundle.entries, settings.user_entries())
        self._by_name = {entry.leaderboard: entry for entry in self.entries}
        self._knowledge = Knowledge(Names(self.entries, bundle.abbreviations), bundle.statistics)
        self._vocabulary = Vocabulary(self.entries)
        self._namer = Namer(self.entries)
        manifest = bundle.manifest
        self._thresholds = Thresholds(manifest.leaderboard_threshold, manifest.result_threshold)

    def extract(self, document: Document, source: str) -> PaperRecord:
        return self.conclude(self.analyse(document), source)

    def analyse(self, document: Document) -> Analysis:
        claims = interpret(document, self._vocabulary)
        view = view_paper(document, claims)
        ranking = rank(view, self._knowledge, self._bundle.rankers)
        paper, cell = self._classifiers.paper, self._classifiers.cell
        answers = ask(view, ranking, self._knowledge.names, paper.logits, cell.logits)
        return Analysis(document, claims, view, ranking, answers)

    def conclude(self, analysis: Analysis, source: str, *, nli: bool = True) -> PaperRecord:
        """Without `nli`, the rankers decide alone, which shows what the classifiers add."""
        document, view, ranking = analysis.document, analysis.view, analysis.ranking
        knowledge, least = self._knowledge, self._settings.min_confidence
        if nli:
            ranking = revised(
                view, ranking, analysis.answers, knowledge.names, self._bundle.revisers
            )
        decisions = decide(view, ranking, self._thresholds)
        cells = TableResults(document, analysis.claims, view, decisions, knowledge, self._namer)
        placed = [found for found in cells if (found[0].confidence or 0) >= least]
        stated = stated_scores(document, self._vocabulary)
        placed += [
            found
            for found in stated_results(stated, placed, decisions, knowledge, self._namer)
            if (found[0].confidence or 0) >= least
        ]
        placed = record.without_repeats(placed)
        boards = record.leaderboards(placed, decisions, self.entries, least)
        return PaperRecord(
            source=source,
            warnings=document.warnings,
            paper=replace(document.paper, code_urls=tuple(code_urls(document))),
            leaderboards=tuple(record.as_leaderboard(*board) for board in boards.items()),
            results=tuple(result for result, _ in placed),
            catalog=record.catalog_entries([*boards, *(e for _, e in placed)], self._by_name),
            run=self._run,
        )
