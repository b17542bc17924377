"""The formats of `kg tables`."""

from collections.abc import Callable
from typing import IO

from kg.views.paper_tables.data import write_csv, write_jsonl
from kg.views.paper_tables.page import write_html
from kg.views.paper_tables.slots import Papers
from kg.views.paper_tables.terminal import write_text

WRITERS: dict[str, Callable[[Papers, IO[str]], None]] = {
    "table": write_text,
    "jsonl": write_jsonl,
    "csv": write_csv,
    "html": write_html,
}
