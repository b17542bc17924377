"""Papers with Code's evaluation tables: a JSON list, JSON lines or Parquet, with a task each."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from kg.loaders.formats.dates import parse_date
from kg.loaders.formats.listing import Listing, check_size, linked_paper, one_line, subset_name
from kg.loaders.formats.names import PARQUET_MAGIC, beginning
from kg.loaders.formats.tables import EXTRA_DATA, ModelRow, dataset_tables, listed_text
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import LeaderboardName, PaperRecord
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError

_NEXT_VALUE = re.compile(r"\S")


class _Link(BaseModel):
    url: str | None = None


class _Row(BaseModel, coerce_numbers_to_str=True):
    model_name: str | None = None
    metrics: dict[str, str | None] | None = None
    paper_title: str | None = None
    paper_url: str | None = None
    paper_date: str | None = None
    code_links: list[_Link] | None = None
    uses_additional_data: bool | None = None

    @field_validator("paper_date", mode="before")
    @classmethod
    def _as_text(cls, given: object) -> object:
        """Parquet has timestamps, and pandas writes those into JSON as milliseconds."""
        if isinstance(given, int) and 10**10 < abs(given) < 10**13:
            given = datetime.fromtimestamp(given / 1000, UTC)
        return given.isoformat() if isinstance(given, date) else given


class _Sota(BaseModel):
    rows: list[_Row] | None = Field(None, validation_alias=AliasChoices("rows", "sota_rows"))


class _Dataset(BaseModel, coerce_numbers_to_str=True):
    name: str = Field(validation_alias=AliasChoices("dataset", "subdataset"))
    sota: _Sota | None = None
    subdatasets: "list[_Dataset] | None" = None


class _Task(BaseModel):
    task: str
    datasets: list[_Dataset] | None = None
    subtasks: "list[_Task] | None" = None


def read_papers_with_code(path: Path, listing: Listing) -> None:
    is_parquet = beginning(path, len(PARQUET_MAGIC)) == PARQUET_MAGIC
    tasks, scores = [], 0
    for task in _parquet_tasks(path) if is_parquet else _json_tasks(path):
        scores += _count(task)
        check_size(path, scores)
        tasks.append(task)
    for task in tasks:
        _read_task(task, path, listing)


def _count(part: _Task | _Dataset) -> int:
    if isinstance(part, _Task):
        return sum(map(_count, [*(part.datasets or ()), *(part.subtasks or ())]))
    rows = (part.sota and part.sota.rows) or ()
    own = sum(bool(text) for row in rows for text in (row.metrics or {}).values())
    return own + sum(map(_count, part.subdatasets or ()))


def _parquet_tasks(path: Path) -> Iterator[_Task]:
    from kg.loaders.formats.parquet import parquet_rows  # Arrow is slow to import.

    for number, row in enumerate(parquet_rows(path), 1):
        try:
            yield _Task.model_validate(row)
        except ValidationError as error:
            raise _misfit(f"{path}, row {number}", error) from None


def _json_tasks(path: Path) -> Iterator[_Task]:
    text, end = read_text(path).rstrip(), 0
    decoder = json.JSONDecoder(parse_float=Decimal, parse_constant=str, object_hook=_without_nulls)
    while found := _NEXT_VALUE.search(text, end):
        try:
            data, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise KgError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise KgError(f"{path}: nested too deeply, or a number is too long") from None
        for index, task in enumerate(data if isinstance(data, list) else [data]):
            try:
                yield _Task.model_validate(task)
            except ValidationError as error:
                steps = [index] * isinstance(data, list) + list(error.errors()[0]["loc"])
                line = _line_of(text, found.start(), steps)
                raise _misfit(f"{path}, line {line}", error) from None


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _misfit(place: str, error: ValidationError) -> KgError:
    first = error.errors()[0]
    name = next((step for step in reversed(first["loc"]) if isinstance(step, str)), "a task")
    problem = re.sub(r" or instance of \w+", "", first["msg"])
    return KgError(f"{place}: not evaluation tables: {name}: {problem}")


def _line_of(text: str, found: int, steps: Sequence[int | str]) -> int:
    """Of the value that these keys and indexes lead to, or of the last on the way that exists."""
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,:]*")

    def skip(position: int) -> int:
        return gap.match(text, position).end()  # type: ignore[union-attr]

    for step in steps:
        if text[found] not in "[{":
            break
        position, index = skip(found + 1), 0
        while text[position] not in "]}":
            key: object = index
            if text[found] == "{":
                key, end = decode(text, position)
                position = skip(end)
            if key == step:
                found = position
                break
            position, index = skip(decode(text, position)[1]), index + 1
    return text.count("\n", 0, found) + 1


def _read_task(task: _Task, path: Path, listing: Listing) -> None:
    for dataset in task.datasets or ():
        _read_dataset(task.task, dataset, None, path, listing)
    for subtask in task.subtasks or ():
        _read_task(subtask, path, listing)


def _read_dataset(
    task: str, dataset: _Dataset, whole: str | None, path: Path, listing: Listing
) -> None:
    name = one_line(subset_name(whole, dataset.name) if whole else dataset.name)
    for row in (dataset.sota and dataset.sota.rows) or ():
        place = f"{path}, {task} / {name} / {row.model_name}"
        try:
            day = parse_date(row.paper_date or "")
        except ValueError as error:
            day = None
            listing.warnings.append(f"{place}: {error}")
        code_urls = [link.url for link in row.code_links or () if link.url]
        paper = linked_paper(row.paper_title, row.paper_url, day, code_urls)
        fields: dict[str, Any] = {
            "model": one_line(row.model_name) or None,
            "conditions": {EXTRA_DATA: "yes"} if row.uses_additional_data else {},
        }
        for metric, text in (row.metrics or {}).items():
            board = LeaderboardName(task, name, metric)
            if not (text and (score := listing.read_score(text, place))):
                continue
            try:
                listing.add(place, board, paper, text, score, part_of=whole, **fields)
            except KgError as error:
                # Nobody can mend one row of a dump, so it must not cost the others.
                listing.warnings.append(f"{error}; left out")
    for subset in dataset.subdatasets or ():
        _read_dataset(task, subset, name, path, listing)


def write_papers_with_code(records: Iterable[PaperRecord], output: IO[str]) -> None:
    tasks = [
        {
            "task": task,
            "description": "",
            "categories": [],
            "synonyms": [],
            "source_link": None,
            "subtasks": [],
            "datasets": [
                {
                    "dataset": table.dataset,
                    "description": "",
                    "dataset_links": [],
                    "dataset_citations": [],
                    "subdatasets": [],
                    "sota": {"metrics": table.metrics, "rows": list(map(_row, table.rows))},
                }
                for table in tables
            ],
        }
        for task, tables in groupby(dataset_tables(records), key=lambda table: table.task)
    ]
    json.dump(tasks, output, ensure_ascii=False, indent=2)
    output.write("\n")


def _row(row: ModelRow) -> dict[str, Any]:
    paper, extra_data = row.paper, row.first.conditions.get(EXTRA_DATA, "no")
    return {
        "model_name": row.model(without=EXTRA_DATA if extra_data in ("yes", "no") else None),
        "metrics": {metric: listed_text(result) for metric, result in row.scores.items()},
        "paper_title": paper.title or "",
        "paper_url": paper_url(paper) or "",
        "paper_date": f"{paper.date}-01-01"[:10] if paper.date else None,
        "code_links": [{"title": url.partition("//")[2], "url": url} for url in paper.code_urls],
        "model_links": [],
        "uses_additional_data": extra_data != "no",
    }
