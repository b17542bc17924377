"""From a document to its record.

interpret     Document -> InterpretedPaper    rules propose, the trained model chooses
link          -> LinkedPaper                  where the catalogue would list each cell
consult       -> LinkedPaper                  the user's language model, if any, revises
list_series   -> LinkedPaper                  each series gets its leaderboard and scale
gather        -> PaperResults                 every entrant on every series, and stated scores
record        -> PaperRecord
"""

from pathlib import Path

from kg.extract.bundle import Bundle, load_chooser, load_reader
from kg.extract.document import Document
from kg.extract.interpretation.choosing.questions import Reader
from kg.extract.interpretation.language_model.consulting import LanguageModel
from kg.extract.interpretation.linking.board_index import BoardIndex, Names
from kg.extract.interpretation.linking.catalog import Catalog
from kg.extract.interpretation.linking.decisions import LIKELY, Thresholds, decide
from kg.extract.interpretation.linking.linker import rank
from kg.extract.interpretation.proposals import Vocabulary
from kg.extract.interpretation.results.gathering import gather_results
from kg.extract.interpretation.results.listing import list_series
from kg.extract.interpretation.results.ocr import mark_ocr
from kg.extract.interpretation.results.record import make_record
from kg.extract.interpretation.stages import InterpretedPaper, LinkedPaper, PaperResults
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.ontology.records import PaperRecord
from kg.ontology.registry.catalog import overlay


class Extractor:
    """Loads a model once, for any number of documents."""

    def __init__(self, settings: Settings, answers: Path | None = None) -> None:
        """`answers` is the folder in which those of a language model are kept."""
        self._min_confidence = settings.min_confidence
        self._run = settings.run()
        self._bundle = bundle = Bundle.load(settings.model_folder)
        self._chooser = load_chooser(settings.model_folder)
        self.reader = load_reader(settings.model_folder, settings.encoder, settings.device)
        self.entries = overlay(bundle.entries, settings.user_entries())
        self._board_index = BoardIndex(Names(self.entries, bundle.abbreviations), bundle.statistics)
        self._vocabulary = Vocabulary(self.entries)
        self._catalog = Catalog(self.entries, self._vocabulary.registry)
        manifest = bundle.manifest
        self._thresholds = Thresholds(manifest.leaderboard_threshold, manifest.result_threshold)
        self._language_model = settings.endpoint and LanguageModel(
            settings.endpoint, settings.llm_seconds, self._catalog, answers
        )

    def extract(self, document: Document, source: str) -> PaperRecord:
        return self.conclude(self.analyse(document, self.reader), source)

    def analyse(self, document: Document, reader: Reader | None) -> LinkedPaper:
        """The stages that run the trained model. Without a reader, its trees decide alone."""
        interpreted = self._interpret(document, reader)
        return self._link(interpreted)

    def conclude(self, linked: LinkedPaper, source: str) -> PaperRecord:
        """The stages after it, which an ablation runs again on a changed analysis."""
        revised = self._consult(linked)
        listed = self._list_series(revised)
        results = self._gather(listed)
        return self._record(results, source)

    def _interpret(self, document: Document, reader: Reader | None) -> InterpretedPaper:
        interpreted = self._chooser.interpret(document, self._vocabulary, reader)
        return InterpretedPaper(document, interpreted)

    def _link(self, paper: InterpretedPaper) -> LinkedPaper:
        logits = rank(paper.interpreted.view, self._board_index, self._bundle.rankers)
        return LinkedPaper(paper.document, paper.interpreted, decide(logits, self._thresholds))

    def _consult(self, paper: LinkedPaper) -> LinkedPaper:
        return self._language_model.consult(paper) if self._language_model else paper

    def _list_series(self, paper: LinkedPaper) -> LinkedPaper:
        return list_series(paper, self._board_index, self._catalog)

    def _gather(self, paper: LinkedPaper) -> PaperResults:
        return gather_results(paper, self._board_index, self._catalog, self._min_confidence)

    def _record(self, results: PaperResults, source: str) -> PaperRecord:
        least = self._min_confidence
        # A leaderboard without a score needs even odds, unless the user asks for less than usual.
        for_boards = least if least < DEFAULT_MIN_CONFIDENCE else max(least, LIKELY)
        record = make_record(results, source, self._run, self._catalog, for_boards)
        return mark_ocr(record, results.paper.document, least)
