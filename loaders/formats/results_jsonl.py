"""Our own records, one JSON object a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from kg.ontology.delimited import read_text
from kg.ontology.errors import KgError
from kg.ontology.record_json import check_numbers, record_from_json
from kg.ontology.records import PaperRecord


def read_records(path: Path) -> Iterator[PaperRecord]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield check_numbers(record_from_json(line.lstrip("\ufeff")))
            except KgError as error:
                raise KgError(f"{path}, line {number}: {error}") from None


def write_jsonl(records: Iterable[PaperRecord], output: IO[str]) -> None:
    output.writelines(f"{record.to_json()}\n" for record in records)
