"""Results as Parquet: the columns of the CSV, with types."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import IO, Any

from kg.loaders.formats import results_csv
from kg.loaders.formats.listing import Listing, check_size
from kg.loaders.formats.parquet import parquet_layout, parquet_rows
from kg.ontology.records import PaperRecord
from kg.ontology.records.conditions import conditions_text
from kg.ontology.support.delimited import Row
from kg.ontology.support.errors import KgError
from kg.ontology.support.extras import needs_extra

with needs_extra("parquet", "Parquet"):
    import pyarrow
    from pyarrow import parquet

FORMAT_VERSION = 1
ROWS_IN_A_GROUP = 50_000

_TEXT = pyarrow.string()
_TYPES = (
    dict.fromkeys(("value", "spread", "confidence"), pyarrow.float64())
    | dict.fromkeys(("known", "reviewed"), pyarrow.bool_())
    | dict.fromkeys(("authors", "code_urls"), pyarrow.list_(_TEXT))
    | {"page": pyarrow.int32()}
)
_VERSION_KEY = b"leaderboard-kg.format"


def write_parquet(records: Iterable[PaperRecord], output: IO[bytes]) -> None:
    columns = [(name, _TYPES.get(name, _TEXT)) for name in results_csv.COLUMNS]
    schema = pyarrow.schema(columns, {_VERSION_KEY: str(FORMAT_VERSION)})
    rows = map(_typed, results_csv.result_rows(records))
    with parquet.ParquetWriter(output, schema, compression="zstd") as writer:
        while group := list(islice(rows, ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _typed(row: dict[str, Any]) -> dict[str, Any]:
    row = row | {"conditions": conditions_text(row["conditions"])}
    cells = ((name, row[name]) for name in results_csv.COLUMNS if row[name] != "")
    return {name: float(cell) if isinstance(cell, Decimal) else cell for name, cell in cells}


def read_results_parquet(path: Path, listing: Listing) -> None:
    schema, count = parquet_layout(path)
    check_size(path, count)
    if (version := (schema.metadata or {}).get(_VERSION_KEY, b"1")) != b"%d" % FORMAT_VERSION:
        raise KgError(f"{path} has format {version.decode()}; this release reads {FORMAT_VERSION}")
    keys = {name: results_csv.known_as(name) for name in schema.names}
    if missing := [name for name in results_csv.NEEDED if name not in keys.values()]:
        raise KgError(f"{path}: there is no column {missing[0]}")
    empty = dict.fromkeys(keys.values(), "")
    rows = [
        Row(number, empty | {keys[name]: _text(cell) for name, cell in row.items()})
        for number, row in enumerate(parquet_rows(path), 1)
    ]
    results_csv.add_rows(rows, f"{path}, row", listing)


def _text(cell: object) -> str:
    return "; ".join(map(str, cell)) if isinstance(cell, list) else str(cell).strip()
