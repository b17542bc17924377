"""The record of one paper: what extraction yields, stores take, and the JSON lines hold."""

import json
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from kg.ontology.support.errors import KgError

FORMAT_VERSION = 1

Role = Literal["own", "ablation", "evaluated", "baseline"]
Kind = Literal["measured", "aggregate", "difference"]
Split = Literal["test", "dev", "train"]
Direction = Literal["higher", "lower"]
TableKind = Literal["main", "ablation", "none"]
Axis = Literal["row", "column"]
LinkKind = Literal["paper", "task", "dataset", "metric", "model"]
MetricKind = Literal["quality", "size", "speed"]
Origin = Literal["discovered", "imported", "model", "user", "correction"]
"""From the weakest to the strongest."""
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the page as it is displayed."""


def fold(name: str) -> str:
    """A name as IRIs have it: without case or runs of white space."""
    return " ".join(name.casefold().split())


class LeaderboardName(NamedTuple):
    task: str
    dataset: str
    metric: str

    def folded(self) -> "LeaderboardName":
        """The name as it is compared: without case or runs of white space."""
        return _folded(self)


@lru_cache(maxsize=1 << 14)
def _folded(name: LeaderboardName) -> LeaderboardName:
    return LeaderboardName(*map(fold, name))


@dataclass(frozen=True, kw_only=True)
class OnLeaderboard:
    task: str
    dataset: str
    metric: str

    @property
    def leaderboard(self) -> LeaderboardName:
        return LeaderboardName(self.task, self.dataset, self.metric)


@dataclass(frozen=True, kw_only=True)
class Listing(OnLeaderboard):
    """A leaderboard as Papers with Code or the user's catalogue names it."""


@dataclass(frozen=True, kw_only=True)
class CatalogEntry(OnLeaderboard):
    """What is known about a leaderboard apart from any one paper."""

    direction: Direction | None = None
    metric_kind: MetricKind = "quality"
    aliases: tuple[str, ...] = ()
    """Other names of the dataset."""
    metric_aliases: tuple[str, ...] = ()
    part_of: str | None = None
    """The dataset of which this one is a subset."""
    ranked_with: LeaderboardName | None = None
    """The leaderboard that a merge, or a model of format 1, puts it with. The registry ranks."""
    papers: int = 0
    """How many training papers compete on it."""
    origin: Origin = "model"


@dataclass(frozen=True, kw_only=True)
class Paper:
    title: str | None = None
    authors: tuple[str, ...] = ()
    date: str | None = None
    """YYYY, YYYY-MM or YYYY-MM-DD."""
    arxiv_id: str | None = None
    arxiv_version: int | None = None
    doi: str | None = None
    url: str | None = None
    """Where an imported paper without an arXiv id or DOI is found."""
    code_urls: tuple[str, ...] = ()
    sha256: str | None = None
    """Of the file that was read."""
    venue: str | None = None


@dataclass(frozen=True, kw_only=True)
class Leaderboard(OnLeaderboard):
    """A leaderboard on which the paper itself competes."""

    known: bool = True
    confidence: float | None = None
    listed_as: Listing | None = None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Where a score is printed: a table's cell or, with `sentence`, the running text."""

    page: int | None = None
    table: str | None = None
    row: tuple[str, ...] = ()
    column: tuple[str, ...] = ()
    box: Box | None = None
    bold: bool = False
    caption: str | None = None
    table_box: Box | None = None
    notes: tuple[str, ...] = ()
    sentence: str | None = None
    ocr: bool = False
    """Recognised in a picture, so a digit may be wrong."""


@dataclass(frozen=True, kw_only=True)
class Result(OnLeaderboard):
    known: bool = True
    printed: str
    value: Decimal
    """On the leaderboard's scale."""
    spread: Decimal | None = None
    model: str | None = None
    role: Role = "own"
    split: Split | None = None
    unit: str | None = None
    kind: Kind = "measured"
    conditions: dict[str, str] = field(default_factory=dict)
    citation: str | None = None
    confidence: float | None = None
    evidence: Evidence | None = None
    """None for an imported result, which has `imported_from` instead."""
    imported_from: str | None = None
    reviewed: bool = False
    reasons: tuple[str, ...] = ()
    """Why the score was linked to this leaderboard, and what came second."""
    benchmark: str | None = None
    """The dataset's name alone, without subset, split or protocol."""
    subset: str | None = None
    protocol: str | None = None
    ranking: str | None = None
    """The id of the ranking in which it stands by default."""
    listed_as: Listing | None = None


def amended(result: Result, **changes: Any) -> Result:
    """As `dataclasses.replace`, which is too slow for every result of a store."""
    copy = object.__new__(Result)
    vars(copy).update(vars(result), **changes)
    return copy


@dataclass(frozen=True, kw_only=True)
class SeriesReading:
    """What some cells of a table, mostly a column, seem to measure."""

    benchmark: str | None = None
    subset: str | None = None
    split: Split | None = None
    metric: str | None = None
    protocol: str | None = None
    task: str | None = None
    kind: Kind = "measured"
    unit: str | None = None
    conditions: dict[str, str] = field(default_factory=dict)
    confidence: float = 0.0
    runner_up: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class EntrantReading:
    """Whose some cells of a table, mostly a row, seem to be."""

    model: str | None = None
    role: Role = "baseline"
    citation: str | None = None
    conditions: dict[str, str] = field(default_factory=dict)
    confidence: float = 0.0
    runner_up: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class TableReading:
    """How a table was interpreted, also where that gave no result."""

    label: str
    page: int | None = None
    kind: TableKind = "main"
    models_in: Axis = "row"
    checked: bool = False
    """Whether a curator has accepted it as a whole."""
    numbers: int = 0
    scores: int = 0
    """How many of the numbers seem to be scores."""
    repeats: int = 0
    """How many are results only in another table, which prints them too."""
    digest: str = ""
    """Of the numbers, since `cells` means nothing once they are read differently."""
    series: tuple[SeriesReading, ...] = ()
    entrants: tuple[EntrantReading, ...] = ()
    cells: str = ""
    """For each number in turn, the places of its series and its entrant: `0.0 1.0 0.1 1.1`."""


@dataclass(frozen=True, kw_only=True)
class Link:
    """The same thing in another graph."""

    kind: LinkKind
    name: str
    iri: str


@dataclass(frozen=True, kw_only=True)
class Run:
    """What made a record. It holds no time, so that equal input gives equal records."""

    software: str
    model: str
    """A digest of the trained model's files."""


@dataclass(frozen=True, kw_only=True)
class PaperRecord:
    format_version: int = FORMAT_VERSION
    source: str
    error: str | None = None
    warnings: tuple[str, ...] = ()
    paper: Paper = Paper()
    leaderboards: tuple[Leaderboard, ...] = ()
    results: tuple[Result, ...] = ()
    catalog: tuple[CatalogEntry, ...] = ()
    """The entries of the leaderboards named above, so that a store needs no model."""
    links: tuple[Link, ...] = ()
    run: Run | None = None
    tables: tuple[TableReading, ...] = ()

    def to_json(self) -> str:
        """One line of JSON."""
        return json.dumps(asdict(self), ensure_ascii=False, default=json_number)

    def to_dict(self) -> dict[str, Any]:
        """The object of `to_json`, as plain lists, dictionaries and numbers."""
        parsed: dict[str, Any] = json.loads(self.to_json())
        return parsed


def json_number(value: object) -> int | float:
    """A decimal for `json.dumps`. Floats print back the up to 15 digits that they were given."""
    if not isinstance(value, Decimal):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    return int(value) if value == value.to_integral_value() else float(value)


def decimal_text(number: Decimal) -> str:
    """Without an exponent or trailing zeros, as stores keep it."""
    if not number.is_finite():
        raise KgError(f"{number} is not a finite number")
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text
