"""Where each result stands in its default ranking, and so how much hangs on checking it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kg.ontology.records import Result
from kg.ontology.registry.placement import RANKED_ROLES
from kg.queries.boards import Board, boards_where
from kg.queries.doubts import REASONS
from kg.queries.index import Index
from kg.queries.leaderboard import RankedRow, Scored, Selection, family_scores, ranked
from kg.views.tables.ranking import score_text

STAKE_OF_ANY_PLACE = 0.3
"""That of the first place is 1, and those below it fall towards this."""
STAKE_WITHOUT_RIVALS = 0.25
DOUBT_OF_A_STRAGGLER = 0.5
MIN_ROWS_FOR_A_STRAGGLER = 4


class Doubt(NamedTuple):
    """An unreviewed result. They sort in the order of the queue."""

    is_unranked: bool
    urgency: float
    """Below zero: the chance that it is wrong, times what is at stake. Below -1 if doubted."""
    iri: str
    scored: Scored
    head: Board
    """The leaderboard in whose terms the score is given."""
    why: str
    would_lead: bool = False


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
    straggler = _straggler(rows)
    doubts = []
    for scored in scores:
        entry = scored.row
        if entry.doubt and not _left_out(scored, board):
            doubts.append(_to_be_checked(scored, REASONS[entry.doubt], board, rows))
            continue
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
        if entry.score_iri == straggler:
            doubt, why = max(doubt, DOUBT_OF_A_STRAGGLER), f"{why}, far from the other scores"
        doubts.append(Doubt(place is None, -doubt * stake, entry.score_iri, scored, board, why))
    return doubts


def _to_be_checked(scored: Scored, reason: str, board: Board, rows: Sequence[RankedRow]) -> Doubt:
    """These head the queue, and first those that would lead several papers."""
    row, sign = scored.row, -1 if board.direction == "lower" else 1
    would_lead = bool(rows and board.direction and sign * (row.value - rows[0].value) > 0)
    stake = 1 if would_lead else STAKE_OF_ANY_PLACE if rows else STAKE_WITHOUT_RIVALS
    why = f"to be checked: {reason}" + "; it would lead" * would_lead
    return Doubt(False, -1 - stake, row.score_iri, scored, board, why, would_lead)


def _straggler(rows: Sequence[RankedRow]) -> str | None:
    """The last row, if it is further from its neighbour than the others are spread."""
    if len(rows) < MIN_ROWS_FOR_A_STRAGGLER:
        return None
    first, near, last = rows[0].value, rows[-2].value, rows[-1].value
    return rows[-1].score_iri if abs(last - near) > max(abs(near - first), abs(near) / 10) else None
