"""Nested Parquet rows as the JSON that they were made from."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from kg.ontology.support.errors import KgError
from kg.ontology.support.extras import needs_extra

with needs_extra("parquet", "Parquet"):
    import pyarrow
    from pyarrow import compute, parquet, types

_ROWS_AT_ONCE = 32


def parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    with _opened(path) as file:
        for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            yield from _values(batch.to_struct_array())


def parquet_layout(path: Path) -> tuple[Any, int]:
    """Its schema, and the number of its rows."""
    with _opened(path) as file:
        return file.schema_arrow, file.metadata.num_rows


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with parquet.ParquetFile(path) as file:
            yield file
    except (pyarrow.ArrowException, OSError) as error:
        raise KgError(f"{path}: the Parquet file is damaged or cut short ({error})") from None


def _values(array: Any) -> list[Any]:
    """Without null fields: in the dump, every row has a field for each of thousands of metrics."""
    if types.is_struct(array.type):
        rows: list[dict[str, Any]] = [{} for _ in range(len(array))]
        for field, column in zip(array.type, array.flatten(), strict=True):
            if column.null_count < len(column):
                filled = compute.indices_nonzero(column.is_valid()).to_pylist()
                values = _values(column.drop_null() if column.null_count else column)
                for index, value in zip(filled, values, strict=True):
                    rows[index][field.name] = value
        return rows
    if types.is_list(array.type) or types.is_large_list(array.type):
        items = _values(array.flatten())
        ends = accumulate(array.value_lengths().fill_null(0).to_pylist(), initial=0)
        return [items[start:end] for start, end in pairwise(ends)]
    return list(array.to_pylist(maps_as_pydicts="lossy"))
