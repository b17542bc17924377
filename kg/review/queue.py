"""What to check next: doubtful results, and leaderboards that need a decision."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from kg.review.index import Overview
from kg.review.scores import short_id
from kg.review.standings import Doubt, Standing, shown_score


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
    overview: Overview,
    *,
    paper: str | None = None,
    board: str | None = None,
    unranked: bool = False,
    limit: int | None = None,
) -> Queue:
    """The unreviewed results that stand in a ranking; with `unranked`, the others after them."""
    rankings = set(overview.standings) if board is None else {overview.boards[board].ranking}
    if paper is not None:
        boards = {entry.board for entry in overview.papers[paper].entries}
        rankings &= {overview.boards[iri].ranking for iri in boards if iri in overview.boards}

    def wanted(standing: Standing) -> list[Doubt]:
        return [
            doubt
            for doubt in standing.doubts
            if (unranked or not doubt.is_unranked) and paper in (None, doubt.entry.paper)
        ]

    lists = [wanted(overview.standings[iri]) for iri in rankings & overview.standings.keys()]
    first = islice(heapq.merge(*lists), limit)
    return Queue(sum(map(len, lists)), [_queued(overview, doubt) for doubt in first])


def _queued(overview: Overview, doubt: Doubt) -> QueuedResult:
    entry = doubt.entry
    return QueuedResult(
        id=short_id(entry.iri),
        **overview.boards[entry.board].name._asdict(),
        value=entry.value,
        score=shown_score(entry),
        model=entry.model,
        confidence=entry.confidence,
        why=doubt.why,
        paper=overview.papers[entry.paper].title,
        score_iri=entry.iri,
        paper_iri=entry.paper,
    )


def undecided_boards(overview: Overview) -> Iterator[Standing]:
    """Those that are in no catalogue or have no direction, the fullest first."""
    standings = sorted(overview.standings.values(), key=lambda s: (-s.papers, s.board.name))
    return (s for s in standings if s.rows and (s.is_new or s.board.direction is None))
