"""Papers with Code's `evaluation-tables.json`."""

import json
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from kg.loaders.formats.dates import parse_date
from kg.loaders.formats.listing import Listing, linked_paper, one_line, subset_name
from kg.loaders.formats.tables import EXTRA_DATA, ModelRow, dataset_tables, listed_text
from kg.ontology.delimited import read_text
from kg.ontology.errors import KgError
from kg.ontology.records import LeaderboardName, PaperRecord
from kg.ontology.to_rdf import paper_url


class _Link(BaseModel):
    url: str | None = None


class _Row(BaseModel, coerce_numbers_to_str=True):
    model_name: str | None
    metrics: dict[str, str | None] | None = None
    paper_title: str | None = None
    paper_url: str | None = None
    paper_date: str | None = None
    code_links: list[_Link] | None = None
    uses_additional_data: bool | None = None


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
    text = read_text(path).rstrip()
    try:
        data = json.loads(text, parse_float=Decimal, parse_constant=str)
        tasks = TypeAdapter(list[_Task]).validate_python([data] if isinstance(data, dict) else data)
    except json.JSONDecodeError as error:
        raise KgError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
    except ValidationError as error:
        first = error.errors()[0]
        steps = first["loc"][isinstance(data, dict) :]
        place = f"{path}, line {_line_of(text, steps)}"
        name = next((step for step in reversed(steps) if isinstance(step, str)), "a task")
        problem = re.sub(r" or instance of \w+", "", first["msg"])
        raise KgError(f"{place}: not evaluation tables: {name}: {problem}") from None
    except (RecursionError, ValueError):
        raise KgError(f"{path}: nested too deeply, or a number is too long") from None
    for task in tasks:
        _read_task(task, path, listing)


def _line_of(text: str, steps: Sequence[int | str]) -> int:
    """Of the value that these keys and indexes lead to, or of the last on the way that exists."""
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,:]*")

    def skip(position: int) -> int:
        return gap.match(text, position).end()  # type: ignore[union-attr]

    found = skip(0)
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
            date = parse_date(row.paper_date or "")
        except ValueError as error:
            date = None
            listing.warnings.append(f"{place}: {error}")
        code_urls = [link.url for link in row.code_links or () if link.url]
        paper = linked_paper(row.paper_title, row.paper_url, date, code_urls)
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
