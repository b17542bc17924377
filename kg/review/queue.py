"""What to check next: doubtful results, and leaderboards that need a decision."""

import heapq
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from kg.api.standings import Doubt, shown_score, standing_of
from kg.queries.boards import Board, heads
from kg.queries.index import Index
from kg.queries.index.rows import short_id


@dataclass(frozen=True, kw_only=True)
class QueuedResult:
    id: str
    task: str
    dataset: str
    metric: str
    value: Decimal
    score: str
    """The value as it is shown, with its spread and unit."""
    model: str | None
    confidence: float | None
    why: str
    paper: str
    score_iri: str
    paper_iri: str


@dataclass(frozen=True)
class Queue:
    total: int
    results: list[QueuedResult]


def review_queue(
    index: Index,
    *,
    paper: str | None = None,
    board: str | None = None,
    unranked: bool = False,
    limit: int | None = None,
) -> Queue:
    """The unreviewed results that stand in a ranking; with `unranked`, the others after them."""
    conditions, values = ["1"], []
    if board is not None:
        conditions.append("b.ranking = (SELECT ranking FROM boards WHERE path = ?)")
        values.append(board.removeprefix(index.iris.base))
    awaiting = "SELECT board FROM results WHERE NOT reviewed AND imported_from IS NULL"
    if paper is not None:
        awaiting += " AND paper = (SELECT id FROM papers WHERE iri = ?)"
        values.append(paper)
    if paper is not None or board is None:
        conditions.append(f"b.family IN (SELECT family FROM boards WHERE id IN ({awaiting}))")
    lists = [
        [
            doubt
            for doubt in standing_of(index, head).doubts
            if (unranked or not doubt.is_unranked) and paper in (None, doubt.scored.row.paper_iri)
        ]
        for head in heads(index, " AND ".join(conditions), *values)
    ]
    return Queue(sum(map(len, lists)), list(map(_queued, islice(heapq.merge(*lists), limit))))


def _queued(doubt: Doubt) -> QueuedResult:
    row, board = doubt.scored.row, doubt.scored.board
    return QueuedResult(
        id=short_id(row.score_iri),
        **(board if board.is_complement == doubt.head.is_complement else doubt.head).name._asdict(),
        value=row.value,
        score=shown_score(row),
        model=row.model,
        confidence=row.confidence,
        why=doubt.why,
        paper=row.paper,
        score_iri=row.score_iri,
        paper_iri=row.paper_iri,
    )


def undecided_boards(index: Index) -> list[Board]:
    """Those that are in no catalogue or have no direction, the fullest first."""
    return [b for b in heads(index) if b.papers and (b.is_new or b.direction is None)]
