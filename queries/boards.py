"""A store's leaderboards, and those that a dataset, task and metric stand for."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kg.ontology.records import Direction, LeaderboardName, Split, fold
from kg.ontology.registry import Ranking, name_key
from kg.ontology.support.errors import KgError
from kg.queries.index import Index
from kg.queries.names import resolve, stored_names

MAX_NEIGHBOURS = 40

_BOARDS = """
SELECT b.path, t.name, d.name, m.name, b.head, b.direction, b.split, m.aliases, b.ranking, b.family,
       b.data, b.is_complement, b.has_one_split, s.papers, s.results, s.known, b.id, b.stamp
FROM boards b
CROSS JOIN names t ON t.kind = 'task' AND t.key = b.task
CROSS JOIN names d ON d.kind = 'dataset' AND d.key = b.dataset
CROSS JOIN names m ON m.kind = 'metric' AND m.key = b.metric
LEFT JOIN things s ON s.kind = 'leaderboard' AND s.key = b.ranking
"""


class NoRankingError(KgError):
    """The store has no result that a ranking holds by default."""


@dataclass(frozen=True)
class Board:
    iri: str
    name: LeaderboardName
    ranking: str
    """The IRI of the leaderboard that stands for its ranking; most often its own."""
    direction: Direction | None
    split: Split
    metric_aliases: frozenset[str]
    ranking_id: str
    family: str
    data: str
    is_complement: bool
    has_one_split: bool
    papers: int
    """How many stand in its ranking by default."""
    results: int
    """Of all the leaderboards of its ranking."""
    is_new: bool
    """Whether no catalogue has its ranking."""
    row: int = field(compare=False)
    stamp: int | None = field(compare=False)

    @property
    def is_head(self) -> bool:
        return self.iri == self.ranking

    def split_of(self, stated: Split | None) -> Split:
        """The split in whose ranking a result on this leaderboard stands."""
        if stated is None or (self.has_one_split and stated != "train"):
            return self.split
        return stated


def boards_where(index: Index, condition: str = "1", *values: object) -> list[Board]:
    """The condition is SQL, over the table `boards` as b."""
    base = index.iris.base
    boards = (
        Board(
            base + r[0], LeaderboardName(*r[1:4]), base + r[4], r[5], r[6],
            frozenset(json.loads(r[7])), r[8], r[9], r[10], bool(r[11]), bool(r[12]),
            r[13] or 0, r[14] or 0, not r[15], r[16], r[17],
        )
        for r in index.rows(f"{_BOARDS} WHERE {condition}", *values)
    )  # fmt: skip
    return sorted(boards, key=lambda board: board.name)


def board_at(index: Index, iri: str) -> Board | None:
    return next(iter(boards_where(index, "b.path = ?", iri.removeprefix(index.iris.base))), None)


def members(index: Index, rankings: Iterable[str]) -> list[Board]:
    """The leaderboards of the rankings with these ids."""
    return boards_where(index, "b.ranking IN ?", list(rankings))


def heads(index: Index, condition: str = "1", *values: object) -> list[Board]:
    """One for each ranking with results that has a leaderboard which fits, the fullest first."""
    among = f"b.path IN (SELECT head FROM boards b WHERE {condition}) AND s.results > 0"
    return sorted(boards_where(index, among, *values), key=lambda board: -board.papers)


def heads_on(index: Index, dataset: str) -> list[Board]:
    """Those of a dataset under this very name, and of its parts and splits."""
    fits = "(b.dataset_key = ? AND b.dataset = ?) OR b.benchmark = ?"
    return heads(index, fits, name_key(dataset), fold(dataset), fold(dataset))


def meant(index: Index, dataset: str) -> Ranking:
    """What the registry makes of a dataset's name, whatever the metric."""
    return index.registry.ranking_of(LeaderboardName("", dataset, ""))


def boards_of_dataset(index: Index, dataset: str) -> list[Board]:
    """The rankings that a name may mean. Those of another split if it has none on its own."""

    def on(name: str) -> list[Board]:
        ranking = meant(index, name)
        sql = "SELECT ranking FROM boards WHERE dataset_key = ? OR data = ?"
        found = index.column(sql, name_key(name), ranking.data)
        if not found and ranking.split != ranking.usual_split:
            found = index.column(sql, None, ranking.on_split(ranking.usual_split).data)
        return members(index, found)

    if boards := on(dataset):
        return boards
    suggested = [boards for d in index.registry.suggested_by(dataset) if (boards := on(d.name))]
    if len(suggested) == 1:
        return suggested[0]
    return on(resolve("dataset", dataset, stored_names(index, "dataset")))


def narrow(
    index: Index,
    boards: Sequence[Board],
    task: str | None,
    metric: str | None,
    where: str | None = None,
) -> list[Board]:
    where = where or (f"on {boards[0].name.dataset}" if boards else "in the store")
    registry = index.registry
    if task is not None:
        tasks = {board.name.task: () for board in boards}
        known = registry.task(task)
        alike = {name for name in tasks if known and registry.task(name) is known}
        alike = alike or {resolve("task", task, tasks, where)}
        kept = {b.ranking for b in boards if name_key(b.name.task) in map(name_key, alike)}
        boards = [board for board in boards if board.ranking in kept]
    return list(boards) if metric is None else _measuring(index, boards, metric, where)


def _measuring(index: Index, boards: Sequence[Board], metric: str, where: str) -> list[Board]:
    """By the very name, else by the ranking that it leads to, else by ever looser likeness."""
    registry = index.registry

    def asked(board: Board) -> LeaderboardName:
        return board.name._replace(metric=metric)

    def rankings(name: str) -> frozenset[str]:
        return frozenset(board.ranking for board in boards if board.name.metric == name)

    named = {board.ranking for board in boards if fold(board.name.metric) == fold(metric)}
    led_to = {b.ranking for b in boards if registry.ranking_of(asked(b)).id == b.ranking_id}
    if found := [board for board in boards if board.ranking in named | led_to]:
        like = {b for b in found if b.is_complement == registry.is_complement(asked(b))}
        served = {board.ranking for board in like}
        return [board for board in found if board in like or board.ranking not in served]
    metrics = {board.name.metric: board.metric_aliases for board in boards}
    chosen = resolve("metric", metric, metrics, where, rankings)
    return [board for board in boards if board.name.metric == chosen]


def chosen_boards(
    index: Index, dataset: str | None, task: str | None, metric: str | None
) -> list[Board]:
    """Those that fit the names. First comes that of the ranking with the most papers."""
    first = None
    if dataset is None:
        first = busiest(index, task, metric)
        dataset = first.name.dataset
        task, metric = task and first.name.task, metric and first.name.metric
    data = meant(index, dataset).data
    return sorted(
        narrow(index, boards_of_dataset(index, dataset), task, metric),
        key=lambda board: (
            board != first,
            not board.papers,
            board.data != data,
            -board.papers,
            metric is None and board.is_complement,
            fold(board.name.dataset) != fold(dataset),
            metric is not None and fold(board.name.metric) != fold(metric),
            task is not None and name_key(board.name.task) != name_key(task),
            not board.is_head,
        ),
    )


def busiest(index: Index, task: str | None = None, metric: str | None = None) -> Board:
    """Of all datasets, the leaderboard whose ranking has the most papers."""
    most = index.value("SELECT MAX(papers) FROM things WHERE kind = 'leaderboard' AND results")
    if not most:
        raise NoRankingError("no paper in the store has a result of its own to rank")
    least = most if task is None and metric is None else 1
    among = "b.ranking IN (SELECT key FROM things WHERE kind = 'leaderboard' AND papers >= ?)"
    fitting = narrow(index, boards_where(index, among, least), task, metric, "in the store")
    return min(fitting, key=lambda b: (-b.papers, b.direction is None, not b.is_head))


def sibling_datasets(index: Index, board: Board) -> list[str]:
    """The other splits, parts and protocols of its benchmark, and its whole or its parts."""
    dataset = fold(board.name.dataset)
    related = index.column(
        "SELECT key FROM names WHERE kind = 'dataset' AND broader = ?1 "
        "UNION SELECT broader FROM names WHERE kind = 'dataset' AND key = ?1 AND broader NOT NULL",
        dataset,
    )
    found = heads(
        index,
        "b.benchmark = (SELECT benchmark FROM boards WHERE id = ?) OR b.dataset_key IN ?",
        *(board.row, list(map(name_key, related))),
    )
    others = {head.name.dataset for head in found if head.data != board.data}
    return sorted(name for name in others if fold(name) != dataset)[:MAX_NEIGHBOURS]
