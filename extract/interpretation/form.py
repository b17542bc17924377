"""The interpretation of a table, whoever wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from kg.ontology.records import Direction, Kind, Listing, Role, Split
from kg.ontology.records import TableKind as TableKind
from kg.ontology.registry.scales import Conversion


@dataclass(frozen=True, kw_only=True)
class Series:
    """Cells that measure one thing for different models: mostly a column."""

    cells: tuple[int, ...]
    """Indices in `Table.cells`."""
    heading: str
    benchmark: str | None = None
    metric: str | None = None
    """A series without a benchmark or a metric gives no results."""
    subset: str | None = None
    split: Split | None = None
    protocol: str | None = None
    task: str | None = None
    kind: Kind = "measured"
    direction: Direction | None = None
    """As the table shows it, for a metric whose name does not tell."""
    unit: str | None = None
    conditions: Mapping[str, str] = field(default_factory=dict)
    holds_scores: float = 0.0
    """The chance that its numbers are scores of quality."""
    confidence: float = 0.0
    """The chance that they are, and that benchmark, subset and metric are right."""
    listed_as: Listing | None = None
    listed_cells: frozenset[int] = frozenset()
    """Those that would be entered on that leaderboard."""
    conversion: Conversion = field(default_factory=Conversion)
    reasons: tuple[str, ...] = ()
    runner_up: Mapping[str, str] = field(default_factory=dict)
    """For some of the fields above, what came second."""


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """The cells of one model: mostly a row."""

    cells: tuple[int, ...]
    heading: str
    model: str | None = None
    role: Role = "baseline"
    citation: str | None = None
    conditions: Mapping[str, str] = field(default_factory=dict)
    confidence: float = 0.0
    """The chance that the role is right."""
    reasons: tuple[str, ...] = ()
    runner_up: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Interpretation:
    """Each number in the table's body is in one series and belongs to one entrant."""

    table: int
    """Index in `Document.tables`."""
    kind: TableKind
    models_in: Literal["row", "column"]
    series: tuple[Series, ...]
    entrants: tuple[Entrant, ...]
