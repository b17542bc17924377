"""Our own records, one JSON object a line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from kg.loaders.formats.dates import parse_date
from kg.ontology.delimited import read_text
from kg.ontology.errors import KgError
from kg.ontology.record_json import check_numbers, record_from_json
from kg.ontology.records import PaperRecord


def read_records(path: Path) -> Iterator[PaperRecord]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                record = check_numbers(record_from_json(line.lstrip("\ufeff")))
                date = parse_date(record.paper.date or "")
            except (KgError, ValueError) as error:
                raise KgError(f"{path}, line {number}: {error}") from None
            yield replace(record, paper=replace(record.paper, date=date))


def write_jsonl(records: Iterable[PaperRecord], output: IO[str]) -> None:
    output.writelines(f"{record.to_json()}\n" for record in records)
