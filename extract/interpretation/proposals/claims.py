"""What a reader makes of a number in a paper, before any catalogue has its say."""

from dataclasses import dataclass, field
from decimal import Decimal

from kg.ontology.records import Direction, Kind, MetricKind, Role, Split


@dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    """The reading of one numeric body cell."""

    table: int
    """Index in `Document.tables`."""
    cell: int
    """Index in `Table.cells`."""
    is_score: bool
    """False for dataset statistics, hyperparameters, years and counts."""
    model: str | None = None
    model_label: str = ""
    """The header text that `model` was read from."""
    role: Role = "baseline"
    citation: str | None = None
    """First author and year, as in `Devlin 2019`."""
    task: str | None = None
    dataset: str | None = None
    metric: str | None = None
    is_own_setup: bool = False
    """A loss or a speed that is measured on no named dataset, and so holds only in this paper."""
    part_of: str | None = None
    """The benchmark of which `dataset` is a subset or an average."""
    split: Split | None = None
    kind: Kind = "measured"
    unit: str | None = None
    conditions: dict[str, str] = field(default_factory=dict)
    direction: Direction | None = None
    metric_kind: MetricKind = "quality"
    confidence: float = 0.0
    """That dataset, metric, value and role are all right."""
    role_confidence: float = 0.0
    """That the role alone is right."""
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class StatedScore:
    """A score of the paper's own that the abstract or the running text states."""

    sentence: str
    page: int | None
    printed: str
    value: Decimal
    unit: str | None = None
    model: str | None = None
    task: str | None = None
    dataset: str
    metric: str
    split: Split | None = None
    confidence: float
