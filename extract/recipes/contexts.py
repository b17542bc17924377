"""The two representations of Hou et al.: a paper's DocTAET, and its bold scores' contexts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from kg.extract.document import Cell, Document, Table
from kg.extract.evaluation.corpus import Label
from kg.extract.evaluation.scoring import same_score
from kg.extract.interpretation.proposals.text import sentences
from kg.ontology.records import Evidence, LeaderboardName

_SETUP_HEADING = re.compile(r"\b(experiments?|evaluation|datasets?)\b", re.IGNORECASE)
_SETUP_CUE = re.compile(
    r"\b(experiment [oi]n|evaluations?|evaluated?|datasets?|corpus|corpora)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class BoldScore:
    printed: str
    value: Decimal
    evidence: Evidence

    @property
    def context(self) -> str:
        """SC: the column's headers and the table's caption."""
        return " ".join([*self.evidence.column, self.evidence.caption or ""]).strip()

    def labelled_on(self, labels: Iterable[Label]) -> list[LeaderboardName]:
        return [
            label.leaderboard
            for label in labels
            if label.score is not None and same_score(label.score, abs(self.value))
        ]


@dataclass(frozen=True)
class Digest:
    """All that a recipe reads of a paper."""

    title: str
    abstract: str
    setup: str
    """ExpSetup: the sentences with a cue word, in the sections on experiments and data."""
    tables: str
    """TableInfo: captions and column headers."""
    introduction: str
    scores: tuple[BoldScore, ...]

    @classmethod
    def of(cls, document: Document) -> "Digest":
        setup = (
            sentence
            for section in document.sections
            if _SETUP_HEADING.search(section.heading)
            for sentence in sentences(section.text)
            if _SETUP_CUE.search(sentence)
        )
        return cls(
            title=document.paper.title or "",
            abstract=document.abstract,
            setup=" ".join(setup),
            tables=" ".join([*map(_table_info, document.tables), *document.lone_captions]),
            introduction=" ".join(
                s.text for s in document.sections if "introduction" in s.heading.casefold()
            ),
            scores=tuple(
                BoldScore(cell.text, cell.value, _evidence(table, cell))
                for table in document.tables
                for cell in table.cells
                if cell.bold and not cell.is_header and cell.value is not None
            ),
        )

    @property
    def doctaet(self) -> str:
        return " ".join(filter(None, (self.title, self.abstract, self.setup, self.tables)))


def _table_info(table: Table) -> str:
    headers = (h for cell in table.cells if cell.value is not None for h in cell.column)
    return " ".join([table.caption, *dict.fromkeys(headers)])


def _evidence(table: Table, cell: Cell) -> Evidence:
    return Evidence(
        page=cell.page or table.page,
        table=table.label,
        row=cell.row,
        column=cell.column,
        box=cell.box,
        bold=True,
        caption=table.caption,
        table_box=table.box,
    )
