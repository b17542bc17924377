"""Our own records, one JSON object a line."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import IO

from kg.loaders.formats.dates import parse_date
from kg.ontology.records import PaperRecord
from kg.ontology.records.serialization import check_numbers, record_from_dict
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError

_NEXT_RECORD = re.compile(r"[^\s\ufeff,\[\]]")
"""Records may also stand in a JSON list."""


def read_records(path: Path) -> Iterator[PaperRecord]:
    text, end = read_text(path), 0
    decoder = json.JSONDecoder(parse_float=Decimal)
    while found := _NEXT_RECORD.search(text, end):
        try:
            data, end = decoder.raw_decode(text, found.start())
            record = check_numbers(record_from_dict(data))
            date = parse_date(record.paper.date or "")
        except (KgError, ValueError, RecursionError) as error:
            line = text.count("\n", 0, found.start()) + 1
            cause = f"not JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else error
            raise KgError(f"{path}, line {line}: {cause}") from None
        yield replace(record, paper=replace(record.paper, date=date))


def write_jsonl(records: Iterable[PaperRecord], output: IO[str]) -> None:
    output.writelines(f"{record.to_json()}\n" for record in records)
