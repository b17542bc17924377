"""The formats of `kg tables`."""

from collections.abc import Callable
from typing import IO

from kg.table_views.data import write_csv, write_jsonl
from kg.table_views.page import write_html
from kg.table_views.slots import Papers
from kg.table_views.terminal import write_text

WRITERS: dict[str, Callable[[Papers, IO[str]], None]] = {
    "table": write_text,
    "jsonl": write_jsonl,
    "csv": write_csv,
    "html": write_html,
}
