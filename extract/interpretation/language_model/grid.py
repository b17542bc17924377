"""A table's rows and columns of numbers, under the ids by which the language model knows them."""

from collections.abc import Mapping
from dataclasses import dataclass

from kg.extract.interpretation.form import Entrant, Interpretation, Series

Lines = Mapping[str, Series | Entrant]


@dataclass(frozen=True)
class Grid:
    rows: Lines
    columns: Lines

    @classmethod
    def of(cls, shipped: Interpretation) -> "Grid":
        is_in_rows = shipped.models_in == "row"
        rows = shipped.entrants if is_in_rows else shipped.series
        columns = shipped.series if is_in_rows else shipped.entrants
        return cls(
            {f"R{n + 1}": rows[n] for n in range(len(rows))},
            {f"C{n + 1}": columns[n] for n in range(len(columns))},
        )

    def __getitem__(self, name: str) -> Series | Entrant:
        return self.rows.get(name) or self.columns[name]

    def __len__(self) -> int:
        return len(self.rows) + len(self.columns)
