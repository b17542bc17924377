"""What a paper is between the stages of the pipeline. Each holds what the next one needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kg.extract.document import Document
from kg.extract.interpretation.choosing.chooser import Interpreted
from kg.extract.interpretation.linking.decisions import Decisions
from kg.ontology.records import Direction, LeaderboardName, Result, TableReading


@dataclass(frozen=True)
class InterpretedPaper:
    """Each table has its series and entrants."""

    document: Document
    interpreted: Interpreted


@dataclass(frozen=True)
class LinkedPaper(InterpretedPaper):
    """Also the chances that its cells stand on the leaderboards of the catalogue."""

    decisions: Decisions
    warnings: Sequence[str] = ()
    has_fallen_back: bool = False
    """The user's language model failed on some table, so asking again may give more."""


@dataclass(frozen=True)
class PaperResults:
    """Every score that is sure enough, once."""

    paper: LinkedPaper
    results: Sequence[Result]
    tables: Sequence[TableReading]
    directions: Mapping[LeaderboardName, Direction | None]
    """As the paper's own tables show them."""
    warnings: Sequence[str]
