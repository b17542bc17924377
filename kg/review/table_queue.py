"""The tables that wait to be checked, and how much of each became results."""

from collections import defaultdict
from dataclasses import dataclass
from math import log2

from kg.api.standings import standing_of
from kg.ontology.support.plural import counted
from kg.queries.boards import heads
from kg.queries.index import Index

FEW = 0.5
MOST_LEADS = 3
LIKELY_OWN_FROM = 0.1

_TABLES = """
WITH held AS (
    SELECT paper, "table" AS label, MIN(page) AS page, COUNT(*) AS results,
           SUM(role IN ('own', 'evaluated')) AS ranked,
           MIN(CASE WHEN role IN ('own', 'evaluated') AND NOT reviewed THEN confidence END) AS least
    FROM results WHERE "table" IS NOT NULL AND imported_from IS NULL AND {of} GROUP BY 1, 2
), read AS (
    SELECT paper, label, MIN(page) AS page, MIN(checked) AS checked, SUM(numbers) AS numbers,
           SUM(scores) AS scores, MAX(repeats) AS repeats, MAX(role_doubt) AS role_doubt
    FROM paper_tables WHERE {of} GROUP BY 1, 2
), every AS (SELECT paper, label FROM held UNION SELECT paper, label FROM read)
SELECT iri, title, label, COALESCE(read.page, held.page), checked, numbers, COALESCE(scores, 0),
       COALESCE(held.results, 0) + COALESCE(repeats, 0), COALESCE(ranked, 0), least,
       COALESCE(role_doubt, 0)
FROM every JOIN papers ON id = paper
LEFT JOIN held USING (paper, label) LEFT JOIN read USING (paper, label)
ORDER BY iri, 4, length(label), label
"""


@dataclass(frozen=True)
class Coverage:
    paper_iri: str
    paper: str
    table: str
    page: int | None
    checked: bool
    numbers: int | None
    """None for a record of an earlier release."""
    scores: int
    results: int
    ranked: int
    least_confidence: float | None
    role_doubt: float

    @property
    def missing(self) -> float:
        """The share of its scores that gave no result."""
        return max(1 - self.results / self.scores, 0) if self.scores else 0


@dataclass(frozen=True, kw_only=True)
class QueuedTable:
    paper: str
    table: str
    page: int | None
    results: int
    numbers: int | None
    why: str
    paper_iri: str


@dataclass(frozen=True)
class TableQueue:
    total: int
    tables: list[QueuedTable]


@dataclass
class _Stake:
    leads: int = 0
    papers: int = 1
    doubted: int = 0


def coverage(index: Index, paper: str | None = None) -> list[Coverage]:
    of = "1" if paper is None else "paper = (SELECT id FROM papers WHERE iri = ?)"
    rows = index.rows(_TABLES.format(of=of), *(() if paper is None else (str(paper),) * 2))
    return [Coverage(r[0], r[1], r[2], r[3], bool(r[4]), *r[5:]) for r in rows]


def table_queue(index: Index, paper: str | None = None, limit: int | None = None) -> TableQueue:
    """Those that are not checked and seem to hold scores, by what checking them would change."""
    tables, stakes = coverage(index, paper), _stakes(index)
    competing = {table.paper_iri for table in tables if table.ranked}
    weighed = [
        (*_weighed(t, stakes.get((t.paper_iri, t.table), _Stake()), t.paper_iri in competing), t)
        for t in tables
        if not t.checked and (t.scores or t.results)
    ]
    weighed.sort(key=lambda each: -each[0])
    shared = [name for name in QueuedTable.__dataclass_fields__ if name != "why"]
    queued = [
        QueuedTable(why=why, **{name: getattr(table, name) for name in shared})
        for _, why, table in weighed[:limit]
    ]
    return TableQueue(len(weighed), queued)


def _stakes(index: Index) -> dict[tuple[str, str | None], _Stake]:
    stakes = defaultdict[tuple[str, str | None], _Stake](_Stake)
    for head in (head for head in heads(index) if head.papers):
        standing = standing_of(index, head)
        for doubt in (doubt for doubt in standing.doubts if not doubt.is_unranked):
            row = doubt.scored.row
            stake = stakes[row.paper_iri, row.table]
            is_first = standing.best and standing.best.score_iri == row.score_iri
            stake.leads += bool(head.papers > 1 and (is_first or doubt.would_lead))
            stake.papers = max(stake.papers, head.papers)
            stake.doubted += bool(row.doubt)
    return stakes


def _weighed(table: Coverage, stake: _Stake, competes: bool) -> tuple[float, str]:
    gave = f"{table.results} of {counted(table.scores, 'score')} became results"
    parts = [
        (min(stake.leads, MOST_LEADS), f"decides {counted(stake.leads, 'first place')}"),
        (log2(stake.papers) / 4, f"in a ranking of {stake.papers} papers"),
        (0.5 * bool(stake.doubted), f"{counted(stake.doubted, 'result')} to be checked"),
        (table.missing * (table.missing > FEW), gave),
        (0 if competes else 1, "no row of this paper was taken for its own"),
        (table.role_doubt * (table.role_doubt >= LIKELY_OWN_FROM), "a row may be the paper's own"),
    ]
    unsure = 1 - table.least_confidence if table.least_confidence is not None else 0
    why = "; ".join(text for weight, text in parts if weight)
    return sum(weight for weight, _ in parts) + unsure / 2, why or "not checked"
