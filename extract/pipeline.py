"""From a document to its record: interpret the tables, list their series, assemble."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kg.extract.bundle import Bundle, load_chooser, load_reader
from kg.extract.document import Document
from kg.extract.interpretation.choosing.chooser import Interpreted
from kg.extract.interpretation.choosing.questions import Reader
from kg.extract.interpretation.form import Interpretation
from kg.extract.interpretation.language_model.consulting import Consultation, LanguageModel
from kg.extract.interpretation.language_model.endpoint import fallen_back
from kg.extract.interpretation.language_model.links import without_contrary_links
from kg.extract.interpretation.linking.board_index import BoardIndex, Names
from kg.extract.interpretation.linking.decisions import LIKELY, Decisions, Thresholds, decide
from kg.extract.interpretation.linking.linker import rank
from kg.extract.interpretation.proposals import Vocabulary, code_urls, stated_scores
from kg.extract.interpretation.results import record
from kg.extract.interpretation.results.cells import table_results
from kg.extract.interpretation.results.listing import Catalogue, Lister
from kg.extract.interpretation.results.readings import reading_of
from kg.extract.interpretation.results.statements import stated_results
from kg.extract.settings import DEFAULT_MIN_CONFIDENCE, Settings
from kg.ontology.records import Direction, LeaderboardName, PaperRecord, Result
from kg.ontology.registry.catalog import overlay


@dataclass(frozen=True)
class Analysis:
    """A document as the shipped model reads it."""

    document: Document
    interpreted: Interpreted
    decisions: Decisions
    """Of the ranker that knows the catalogue."""


class Extractor:
    """Loads a model once, for any number of documents."""

    def __init__(self, settings: Settings, answers: Path | None = None) -> None:
        """`answers` is the folder in which those of a language model are kept."""
        self._settings = settings
        self._run = settings.run()
        self._bundle = bundle = Bundle.load(settings.model_folder)
        self._chooser = load_chooser(settings.model_folder)
        self.reader = load_reader(settings.model_folder, settings.encoder, settings.device)
        self.entries = overlay(bundle.entries, settings.user_entries())
        self._by_name = {entry.leaderboard: entry for entry in self.entries}
        self._board_index = BoardIndex(Names(self.entries, bundle.abbreviations), bundle.statistics)
        self._vocabulary = Vocabulary(self.entries)
        self._catalogue = Catalogue(self.entries, self._vocabulary.registry)
        manifest = bundle.manifest
        self._thresholds = Thresholds(manifest.leaderboard_threshold, manifest.result_threshold)
        self._language_model = settings.endpoint and LanguageModel(
            settings.endpoint, settings.llm_seconds, self._vocabulary.registry, answers
        )

    def extract(self, document: Document, source: str) -> PaperRecord:
        return self.conclude(self.analyse(document, self.reader), source)

    def analyse(self, document: Document, reader: Reader | None) -> Analysis:
        """Without a reader, the trees decide alone, which shows what the NLI classifiers add."""
        interpreted = self._chooser.interpret(document, self._vocabulary, reader)
        ranking = rank(interpreted.view, self._board_index, self._bundle.rankers)
        return Analysis(document, interpreted, decide(ranking, self._thresholds))

    def conclude(self, analysis: Analysis, source: str) -> PaperRecord:
        analysis, consulted = self._consulted(analysis)
        document, interpreted = analysis.document, analysis.interpreted
        board_index, catalogue = self._board_index, self._catalogue
        decisions, least = analysis.decisions, self._settings.min_confidence
        lister = Lister(interpreted, decisions, board_index, catalogue)
        tables = list(map(lister.listed, interpreted.tables))
        results, shown, shortfalls = self._in_tables(document, tables)
        stated = stated_scores(interpreted.proposal.paper)
        in_text = stated_results(stated, results, decisions.boards, board_index, catalogue)
        results += [result for result in in_text if (result.confidence or 0) >= max(least, LIKELY)]
        printed, results = results, record.without_repeats(results)
        readings = (reading_of(document.tables[x.table], x) for x in tables)
        # A leaderboard without a score needs even odds, unless the user asks for less than usual.
        for_boards = least if least < DEFAULT_MIN_CONFIDENCE else max(least, LIKELY)
        competed = {n: chance for n, chance in decisions.boards.items() if chance >= for_boards}
        boards = record.leaderboards(results, competed, catalogue)
        return PaperRecord(
            source=source,
            warnings=(*document.warnings, *consulted.warnings, *shortfalls),
            paper=replace(document.paper, code_urls=tuple(code_urls(document))),
            leaderboards=tuple(boards),
            results=tuple(results),
            catalog=record.catalog_entries([*results, *boards], shown, self._by_name),
            run=fallen_back(self._run) if consulted.has_failed else self._run,
            tables=record.with_repeats(readings, printed, results),
        )

    def _consulted(self, analysis: Analysis) -> tuple[Analysis, Consultation]:
        """With the answers of the user's language model, if there is one."""
        if not self._language_model:
            return analysis, Consultation()
        document, interpreted = analysis.document, analysis.interpreted
        consulted = self._language_model.consult(document, interpreted)
        answered, claims = consulted.answered, interpreted.proposal.claims
        tables = [answered.get(each.table, each) for each in interpreted.tables]
        ranking_of = self._catalogue.ranking
        decisions = without_contrary_links(
            analysis.decisions, claims, answered.values(), ranking_of
        )
        return Analysis(document, replace(interpreted, tables=tables), decisions), consulted

    def _in_tables(
        self, document: Document, interpretations: Iterable[Interpretation]
    ) -> tuple[list[Result], Mapping[LeaderboardName, Direction | None], Sequence[str]]:
        """The results, the directions that the tables show, and warnings of those that gave few."""
        results: list[Result] = []
        shown, shortfalls = {}, list[str]()
        for interpretation in interpretations:
            table, before = document.tables[interpretation.table], len(results)
            for result, series in table_results(table, interpretation, self._catalogue.registry):
                if (result.confidence or 0) >= self._settings.min_confidence:
                    results.append(result)
                    shown[result.leaderboard] = series.direction
            shortfalls += record.shortfall(table, interpretation, len(results) - before)
        return results, shown, shortfalls
