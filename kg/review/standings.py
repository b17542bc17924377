"""Where each result stands in its default ranking, and so how much hangs on checking it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from kg.ontology.ranking import RANKED_ROLES
from kg.ontology.records import Kind, Result, Role, Split
from kg.queries.boards import Board
from kg.queries.leaderboard import RankedRow
from kg.queries.scale import on_one_scale
from kg.ranking_view import score_text

STAKE_OF_ANY_PLACE = 0.3
"""That of the first place is 1, and those below it fall towards this."""
STAKE_WITHOUT_RIVALS = 0.25
DOUBT_OF_AN_OUTLIER = 0.5
MIN_ROWS_FOR_AN_OUTLIER = 4


@dataclass(slots=True)
class Entry:
    """As much of a result as search and the queue need."""

    iri: str
    paper: str
    date: str | None
    board: str
    value: Decimal
    spread: Decimal | None
    unit: str | None
    printed: str
    model: str | None
    model_iri: str | None
    role: Role
    kind: Kind
    split: Split | None
    confidence: float | None
    reviewed: bool
    known: bool
    imported_from: str | None


class Doubt(NamedTuple):
    """An unreviewed result. They sort in the order of the queue."""

    is_unranked: bool
    urgency: float
    """Below zero: the chance that it is wrong, times what is at stake."""
    iri: str
    entry: Entry
    why: str


@dataclass(frozen=True, eq=False)
class Standing:
    members: list[Board]
    """The leaderboards that share the ranking, its own first."""
    entries: list[Entry]
    rows: list[Entry]
    """Each model's best, the best first, on one scale."""
    doubts: list[Doubt]

    @property
    def board(self) -> Board:
        return self.members[0]

    @property
    def best(self) -> Entry | None:
        return self.rows[0] if self.rows and self.board.direction else None

    @property
    def papers(self) -> int:
        return len({row.paper for row in self.rows})

    @property
    def is_new(self) -> bool:
        return not any(entry.known for entry in self.entries)


def shown_score(score: Entry | Result | RankedRow) -> str:
    unit = f" {score.unit}" if score.unit and score.unit != "%" else ""
    return score_text(score) + unit


def standing_of(members: list[Board], entries: Sequence[Entry]) -> Standing:
    board = members[0]
    scaled = on_one_scale(board.name.metric, entries, [(e.paper, e.imported_from) for e in entries])
    sign = 1 if board.direction == "lower" else -1
    eligible = [entry for entry in scaled if not _left_out(entry, board)]
    eligible.sort(key=lambda e: (sign * e.value, e.date or "9", e.imported_from is not None, e.iri))
    extracted = {(entry.paper, entry.value) for entry in eligible if not entry.imported_from}
    best: dict[str, Entry] = {}
    for entry in eligible:
        if not (entry.imported_from and (entry.paper, entry.value) in extracted):
            best.setdefault(entry.model_iri or entry.paper, entry)
    rows = list(best.values())
    return Standing(members, scaled, rows, sorted(_doubts(board, scaled, rows)))


def _left_out(entry: Entry, board: Board) -> str | None:
    if entry.kind == "difference":
        return "a difference, which is never ranked"
    if entry.role not in RANKED_ROLES:
        return f"not ranked: {entry.role}"
    return None if entry.split in (None, board.split) else f"not ranked: {entry.split} split"


def _doubts(board: Board, entries: Sequence[Entry], rows: Sequence[Entry]) -> list[Doubt]:
    places = {row.iri: place for place, row in enumerate(rows, 1)}
    has_rivals = len({row.paper for row in rows}) > 1
    outliers = _outliers(rows)
    doubts = []
    for entry in entries:
        if entry.reviewed or entry.imported_from:
            continue
        doubt, place = 1 - (entry.confidence or 0), places.get(entry.iri)
        if place is None:
            left_out = _left_out(entry, board)
            stake, why = (0.1, left_out) if left_out else (1, "behind its model's best result")
        elif not has_rivals:
            stake, why = STAKE_WITHOUT_RIVALS / place, "no other paper is on this leaderboard"
        elif board.direction is None:
            stake, why = STAKE_OF_ANY_PLACE, f"one of {len(rows)}, in no known order"
        else:
            stake = STAKE_OF_ANY_PLACE + (1 - STAKE_OF_ANY_PLACE) / place
            why = f"place {place} of {len(rows)}"
        if entry.iri in outliers:
            doubt, why = max(doubt, DOUBT_OF_AN_OUTLIER), f"{why}, far from the other scores"
        doubts.append(Doubt(place is None, -doubt * stake, entry.iri, entry, why))
    return doubts


def _outliers(rows: Sequence[Entry]) -> set[str]:
    """The first or last row, if it is further from its neighbour than the others are spread."""
    if len(rows) < MIN_ROWS_FOR_AN_OUTLIER:
        return set()
    return {
        end.iri
        for end, near, far in ((rows[0], rows[1], rows[-1]), (rows[-1], rows[-2], rows[0]))
        if abs(end.value - near.value) > max(abs(near.value - far.value), abs(near.value) / 10)
    }
