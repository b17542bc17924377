"""Where each result stands in its default ranking, and so how much hangs on checking it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kg.ontology.ranking import RANKED_ROLES
from kg.ontology.records import Result
from kg.queries.boards import Board, boards_where
from kg.queries.index import Index
from kg.queries.leaderboard import RankedRow, Scored, Selection, family_scores, ranked
from kg.ranking_view import score_text

STAKE_OF_ANY_PLACE = 0.3
"""That of the first place is 1, and those below it fall towards this."""
STAKE_WITHOUT_RIVALS = 0.25
DOUBT_OF_AN_OUTLIER = 0.5
MIN_ROWS_FOR_AN_OUTLIER = 4


class Doubt(NamedTuple):
    """An unreviewed result. They sort in the order of the queue."""

    is_unranked: bool
    urgency: float
    """Below zero: the chance that it is wrong, times what is at stake."""
    iri: str
    scored: Scored
    head: Board
    """The leaderboard in whose terms the score is given."""
    why: str


@dataclass(frozen=True, eq=False)
class Standing:
    board: Board
    best: RankedRow | None
    """None also where nobody knows which way is better."""
    doubts: list[Doubt]


def shown_score(score: Result | RankedRow) -> str:
    unit = f" {score.unit}" if score.unit and score.unit != "%" else ""
    return score_text(score) + unit


def standing_of(index: Index, head: Board) -> Standing:
    """It is kept until a result or a leaderboard of the ranking's family changes."""
    family = boards_where(index, "b.family = ?", head.family)
    version = [(board, board.stamp) for board in family]
    kept: tuple[object, Standing] | None = index.memo.get(head.iri)
    if kept is None or kept[0] != version:
        scores = family_scores(index, head)
        rows = ranked(head, scores, Selection()).rows
        # A split without a leaderboard of its own is checked with the one that its results name.
        named = {board.split for board in family}
        own = [s for s in scores if (s.split if s.split in named else s.board.split) == head.split]
        best = rows[0] if rows and head.direction else None
        kept = index.memo[head.iri] = (
            version,
            Standing(head, best, sorted(_doubts(head, own, rows))),
        )
    return kept[1]


def _left_out(scored: Scored, board: Board) -> str | None:
    if scored.row.kind == "difference":
        return "a difference, which is never ranked"
    if scored.row.role not in RANKED_ROLES:
        return f"not ranked: {scored.row.role}"
    return None if scored.split == board.split else f"not ranked: {scored.split} split"


def _doubts(board: Board, scores: Sequence[Scored], rows: Sequence[RankedRow]) -> list[Doubt]:
    places = {row.score_iri: place for place, row in enumerate(rows, 1)}
    has_rivals = len({row.paper_iri for row in rows}) > 1
    outliers = _outliers(rows)
    doubts = []
    for scored in scores:
        entry = scored.row
        if entry.reviewed or entry.imported_from:
            continue
        doubt, place = 1 - (entry.confidence or 0), places.get(entry.score_iri)
        if place is None:
            left_out = _left_out(scored, board)
            stake, why = (0.1, left_out) if left_out else (1, "behind its model's best result")
        elif not has_rivals:
            stake, why = STAKE_WITHOUT_RIVALS / place, "no other paper is on this leaderboard"
        elif board.direction is None:
            stake, why = STAKE_OF_ANY_PLACE, f"one of {len(rows)}, in no known order"
        else:
            stake = STAKE_OF_ANY_PLACE + (1 - STAKE_OF_ANY_PLACE) / place
            why = f"place {place} of {len(rows)}"
        if entry.score_iri in outliers:
            doubt, why = max(doubt, DOUBT_OF_AN_OUTLIER), f"{why}, far from the other scores"
        doubts.append(Doubt(place is None, -doubt * stake, entry.score_iri, scored, board, why))
    return doubts


def _outliers(rows: Sequence[RankedRow]) -> set[str]:
    """The first or last row, if it is further from its neighbour than the others are spread."""
    if len(rows) < MIN_ROWS_FOR_AN_OUTLIER:
        return set()
    return {
        end.score_iri
        for end, near, far in ((rows[0], rows[1], rows[-1]), (rows[-1], rows[-2], rows[0]))
        if abs(end.value - near.value) > max(abs(near.value - far.value), abs(near.value) / 10)
    }
