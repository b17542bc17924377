"""A table as a reader finds it: text at grid positions, before anything is known of headers."""

from dataclasses import dataclass

from kg.ontology.records import Box

MAX_CELLS = 20_000
"""In one table, whatever the format. A larger one is left out with a warning."""


@dataclass(frozen=True, kw_only=True, slots=True)
class GridCell:
    text: str
    """Plain text, with superscripts as `^{...}` and subscripts as `_{...}`."""
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    bold: tuple[tuple[int, int], ...] = ()
    """The ranges of `text` that are bold, since only half of `88.1/90.3` may be."""
    underlined: bool = False
    shaded: bool = False
    page: int | None = None
    box: Box | None = None


@dataclass(frozen=True, slots=True)
class Rule:
    """A horizontal rule above `row`, from `first_column` to `last_column` inclusive."""

    row: int
    first_column: int
    last_column: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Grid:
    label: str
    caption: str
    cells: tuple[GridCell, ...]
    """Empty cells are left out."""
    rules: tuple[Rule, ...] = ()
    notes: str = ""
    """The text beneath the table."""
    page: int | None = None
    box: Box | None = None
