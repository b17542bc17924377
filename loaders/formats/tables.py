"""Records as the tables that leaderboard sites show: a row a model, and a column a metric."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from kg.ontology.records import Direction, LeaderboardName, Paper, PaperRecord, Result
from kg.ontology.records.typed_scores import parse_score
from kg.ontology.registry.placement import in_default_ranking

EXTRA_DATA = "extra data"
"""The condition that Papers with Code has a field for."""


@dataclass
class ModelRow:
    paper: Paper
    scores: dict[str, Result] = field(default_factory=dict)
    """By metric. They share a model, a citation and conditions."""

    @property
    def first(self) -> Result:
        return next(iter(self.scores.values()))

    def model(self, without: str | None = None) -> str:
        """These formats have no field for conditions, so the name says them."""
        conditions = {k: v for k, v in self.first.conditions.items() if k != without}
        said = ", ".join(k if v == "yes" else f"{k}={v}" for k, v in sorted(conditions.items()))
        return " ".join(filter(None, (self.first.model, said and f"({said})")))


@dataclass
class DatasetTable:
    task: str
    dataset: str
    metrics: list[str]
    """The most reported first. The rows are ranked by that one."""
    rows: list[ModelRow]


def dataset_tables(records: Iterable[PaperRecord]) -> Iterator[DatasetTable]:
    """Only what a ranking holds by default: there is no way to mark a baseline or a dev result."""
    tables: dict[tuple[str, str], dict[object, list[ModelRow]]] = defaultdict(dict)
    directions: dict[LeaderboardName, Direction | None] = {}
    for record in records:
        directions.update({e.leaderboard: e.direction for e in record.catalog if e.direction})
        for result in filter(in_default_ranking, record.results):
            key = (record.paper, result.model, result.citation, *sorted(result.conditions.items()))
            rows = tables[result.task, result.dataset].setdefault(key, [])
            _place(result, rows, record.paper)
    for (task, dataset), grouped in sorted(tables.items()):
        rows = [row for alike in grouped.values() for row in alike]
        counts = Counter(metric for row in rows for metric in row.scores)
        metrics = sorted(counts, key=lambda metric: (-counts[metric], metric))
        direction = directions.get(LeaderboardName(task, dataset, metrics[0]))
        yield DatasetTable(task, dataset, metrics, _ranked(rows, metrics[0], direction))


def _place(result: Result, rows: list[ModelRow], paper: Paper) -> None:
    """A model with two values for one metric takes two rows."""
    for row in rows:
        if row.scores.setdefault(result.metric, result).value == result.value:
            return
    rows.append(ModelRow(paper, {result.metric: result}))


def _ranked(rows: list[ModelRow], metric: str, direction: Direction | None) -> list[ModelRow]:
    def order(row: ModelRow) -> tuple[bool, Decimal, str]:
        value = row.scores[metric].value if metric in row.scores else Decimal(0)
        return metric not in row.scores, value if direction == "lower" else -value, row.model()

    return sorted(rows, key=order)


def listed_text(result: Result) -> str:
    """As printed, where reading that back gives the value on the leaderboard's scale."""
    if (score := parse_score(result.printed)) and score[:2] == (result.value, result.spread):
        return result.printed
    text = f"{result.value:f}" + (f" ± {result.spread:f}" if result.spread else "")
    with_unit = f"{text} {result.unit}"
    return with_unit if result.unit and parse_score(with_unit) else text
