"""The default pipeline under a protocol, which says what leaderboards there are to choose from."""

from collections.abc import Sequence

import numpy as np

from kg.extract.document import Document
from kg.extract.pipeline import Extractor
from kg.extract.settings import Settings
from kg.ontology.records import LeaderboardName, PaperRecord


class CandidateExtractor(Extractor):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._numbers = {entry.leaderboard.folded(): n for n, entry in enumerate(self.entries)}

    def predict(
        self, document: Document, source: str, candidates: Sequence[LeaderboardName]
    ) -> PaperRecord:
        """The candidates must be in the catalogue. Only they compete for the paper's cells."""
        self._board_index.offered = np.zeros(len(self.entries), bool)
        self._board_index.offered[[self._numbers[name.folded()] for name in candidates]] = True
        return self.extract(document, source)
