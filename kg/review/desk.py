"""All that the web pages need of review. They import nothing else from this package."""

from kg.api.browser import StoreBrowser
from kg.api.scores import NotFoundError, StoredPaper
from kg.extract.document import Document
from kg.extract.settings import Settings
from kg.ontology.records import Result
from kg.queries.boards import Board
from kg.review.cells import Number, numbers, suggested, typed_cell
from kg.review.edits import CHOICES, FIELDS, PAPER_FIELDS, typed_fields
from kg.review.known_boards import KnownBoards
from kg.review.queue import Queue, review_queue, undecided_boards
from kg.review.reviewer import Reviewer, login_name
from kg.review.sheet_view import SheetView, sheet_view
from kg.review.sheets import LINE_FIELDS, Sheet, read_sheet, sheets_called
from kg.review.suggestions import Suggestions
from kg.review.table_edits import TableRequest
from kg.review.table_queue import Coverage, TableQueue, coverage, table_queue

__all__ = [
    "CHOICES",
    "FIELDS",
    "LINE_FIELDS",
    "PAPER_FIELDS",
    "Number",
    "Queue",
    "ReviewDesk",
    "SheetView",
    "TableQueue",
    "TableRequest",
    "typed_fields",
]


class ReviewDesk:
    """Papers and leaderboards are named as `StoreBrowser` takes them."""

    def __init__(self, store: StoreBrowser, settings: Settings, name: str | None) -> None:
        self._store = store
        self.name = name or login_name()
        self.boards = KnownBoards(store.graph, settings)

    def reviewer(self, name: str | None = None, note: str | None = None) -> Reviewer:
        return Reviewer(self._store.graph, (name or "").strip() or self.name, self.boards, note)

    def queue(self, paper: str | None, board: str | None, *, unranked: bool, limit: int) -> Queue:
        only = {"paper": self._iri(paper), "board": self._store.board(board).iri if board else None}
        return self._store.read(
            lambda index: review_queue(index, **only, unranked=unranked, limit=limit)
        )

    def table_queue(self, paper: str | None, limit: int | None = None) -> TableQueue:
        only = self._iri(paper)
        return self._store.read(lambda index: table_queue(index, only, limit))

    def undecided_boards(self) -> list[Board]:
        return self._store.read(undecided_boards)

    def coverage(self, paper: StoredPaper) -> list[Coverage]:
        return self._store.read(lambda index: coverage(index, paper.iri))

    def sheets(self, paper: StoredPaper, label: str) -> list[Sheet]:
        """Those that share the label or, if there is none, the one that it names otherwise."""
        return sheets_called(paper, self._document(paper), label) or [self.sheet(paper, label)]

    def sheet(self, paper: StoredPaper, table: str) -> Sheet:
        return read_sheet(paper, self._document(paper), table)

    def view(self, sheet: Sheet) -> SheetView:
        return sheet_view(sheet, self._suggestions())

    def completions(self, field: str, text: str, dataset: str) -> list[str]:
        return self._suggestions().completions(self._store.index.registry, field, text, dataset)

    def numbers(self, paper: StoredPaper) -> list[Number]:
        return list(numbers(self._document(paper), paper))

    def number_at(self, found: list[Number], key: str) -> Number:
        if (number := next((number for number in found if number.key == key), None)) is None:
            raise NotFoundError(f'the paper\'s tables have no number at "{key}"')
        return number

    def suggested_fields(self, number: Number, others: list[Number]) -> dict[str, str]:
        return typed_fields(suggested(number, others))

    def typed_cell(self, paper: StoredPaper, printed: str, page: int, table: str | None) -> Result:
        self._store.files.check_page(paper.record, page)
        return typed_cell(printed, page, table)

    def _iri(self, paper: str | None) -> str | None:
        return self._store.paper(paper).iri if paper else None

    def _document(self, paper: StoredPaper) -> Document:
        return self._store.files.source(paper.record)[1]

    def _suggestions(self) -> Suggestions:
        return Suggestions(self._store.graph.papers.corrections())
