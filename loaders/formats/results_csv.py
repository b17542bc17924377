"""Results as CSV, a row each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kg.loaders.formats.dates import begin_with_day, parse_date
from kg.loaders.formats.listing import (
    MAX_LISTED_SCORES,
    Listing,
    arxiv_month,
    is_blank,
    linked_paper,
    one_line,
)
from kg.ontology.rdf.namespaces import KINDS, ROLES, SPLITS
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import Evidence, LeaderboardName, Paper, PaperRecord
from kg.ontology.records.conditions import parse_conditions
from kg.ontology.records.identity import parse_arxiv_id, parse_doi
from kg.ontology.records.typed_scores import AmbiguousNumberError, TypedScore, parse_score
from kg.ontology.registry.splits import split_named
from kg.ontology.support.delimited import Row, column_key, read_delimited
from kg.ontology.support.errors import KgError

COLUMNS = (
    "task", "dataset", "metric", "model", "value", "printed", "spread", "unit", "split", "role",
    "kind", "conditions", "citation", "confidence", "known", "reviewed", "direction", "paper",
    "authors", "date", "arxiv_id", "doi", "url", "code_urls", "page", "table", "row", "column",
    "imported_from", "source",
)  # fmt: skip
NEEDED = ("dataset", "metric", "value")

_SYNONYMS = {
    "score": "value", "result": "value", "metric_value": "value", "metric_name": "metric",
    "data_set": "dataset", "benchmark": "dataset", "dataset_name": "dataset", "task_name": "task",
    "method": "model", "system": "model", "model_name": "model", "title": "paper",
    "paper_title": "paper", "paper_url": "url", "link": "url", "paper_date": "date",
    "year": "date", "arxiv": "arxiv_id", "ar_xiv": "arxiv_id", "ar_xiv_id": "arxiv_id",
    "code": "code_urls", "code_url": "code_urls", "author": "authors", "std": "spread",
}  # fmt: skip
_CHOICES: dict[str, dict[str, str]] = {
    "role": {role: role for role in ROLES},
    "kind": {kind: kind for kind in KINDS},
    "split": {split: split for split in SPLITS},
    "direction": dict.fromkeys(("higher", "higher is better", "max", "↑"), "higher")
    | dict.fromkeys(("lower", "lower is better", "min", "↓"), "lower"),
}


def result_rows(records: Iterable[PaperRecord]) -> Iterator[dict[str, Any]]:
    for record in records:
        paper = record.paper
        directions = {entry.leaderboard.folded(): entry.direction for entry in record.catalog}
        for result in record.results:
            cell = result.evidence or Evidence()
            yield {
                **vars(paper),
                **vars(result),
                "direction": directions.get(result.leaderboard.folded()),
                "paper": paper.title,
                "url": paper_url(paper),
                "page": cell.page,
                "table": cell.table,
                "row": " > ".join(cell.row),
                "column": " > ".join(cell.column),
                "source": record.source,
            }


def read_results_csv(path: Path, listing: Listing) -> None:
    add_rows(read_delimited(path, NEEDED, _SYNONYMS, MAX_LISTED_SCORES), f"{path}, line", listing)


def known_as(header: str) -> str:
    return _SYNONYMS.get(column_key(header), column_key(header))


def add_rows(rows: Sequence[Row], where: str, listing: Listing) -> None:
    day_first = begin_with_day(row.cells.get("date", "") for row in rows)
    decimal_comma = _has_decimal_commas(rows)
    directions: dict[LeaderboardName, str] = {}
    for row in rows:
        place, cells = f"{where} {row.line}", row.cells
        task = cells.get("task") or "Unspecified"
        name = LeaderboardName(task, cells["dataset"], cells["metric"])
        try:
            if (score := _number(cells, "value", decimal_comma)) is None:
                listing.warnings.append(f"{place}: left out a row without a score")
                continue
            paper, fields = _paper(cells, day_first), _fields(cells, decimal_comma)
        except (ValueError, AmbiguousNumberError) as error:
            raise KgError(f"{place}: {error}") from None
        if (way := fields.get("direction")) and directions.setdefault(name.folded(), way) != way:
            raise KgError(f"{place}: an earlier line gives this leaderboard the other direction")
        listing.add(place, name, paper, cells.get("printed") or cells["value"], score, **fields)


def _has_decimal_commas(rows: Sequence[Row]) -> bool | None:
    """None where no number tells. "1,234" and "1.234" tell nothing."""
    numbers = [row.cells.get(name, "") for row in rows for name in ("value", "spread")]
    telling = re.compile(r"[^\d.,]*(?:0?([.,])\d+|[\d.,]*\d([.,])(?:\d\d?|\d{4,}))(?![\d.,])")
    marks = {match[1] or match[2] for text in numbers if (match := telling.match(text[:60]))}
    return marks == {","} if len(marks) == 1 else None


def _number(cells: Mapping[str, str], name: str, decimal_comma: bool | None) -> TypedScore | None:
    if is_blank(text := cells.get(name, "")):
        return None
    if (score := parse_score(text, decimal_comma=decimal_comma)) is None:
        raise ValueError(f'the {name} "{text[:60]}" is not one number')
    return score


def _given(cells: Mapping[str, str], name: str) -> str | None:
    return None if is_blank(text := cells.get(name, "")) else one_line(text)


def _fields(cells: Mapping[str, str], decimal_comma: bool | None) -> dict[str, Any]:
    fields: dict[str, Any] = {name: _given(cells, name) for name in ("citation", "unit")}
    fields["model"] = one_line(cells.get("model"))
    fields["conditions"] = parse_conditions(_given(cells, "conditions"))
    for name, choices in _CHOICES.items():
        if word := _given(cells, name):
            word = (name == "split" and split_named(word)) or word
            if word.casefold() not in choices:
                allowed = ", ".join(dict.fromkeys(choices.values()))
                raise ValueError(f'the {name} is "{word}"; write one of {allowed}, or nothing')
            fields[name] = choices[word.casefold()]
    fields = {name: value for name, value in fields.items() if value}
    if spread := _number(cells, "spread", decimal_comma):
        fields["spread"] = spread.value
    if share := _number(cells, "confidence", decimal_comma):
        fields["confidence"] = float(share.value / (100 if share.unit == "%" else 1))
        if not 0 <= fields["confidence"] <= 1:
            raise ValueError(f"the confidence {cells['confidence']} is not between 0 and 1")
    return fields


def _paper(cells: Mapping[str, str], day_first: bool | None) -> Paper:
    title, link = _given(cells, "paper"), _given(cells, "url")
    if title and not link and linked_paper(None, title) != Paper():
        title, link = None, title
    code_urls = re.split(r"[;,]?\s+|[;,](?=http)", cells.get("code_urls", ""))
    paper = linked_paper(title, link, parse_date(cells.get("date", ""), day_first), code_urls)
    if text := _given(cells, "arxiv_id"):
        paper = replace(paper, arxiv_id=_arxiv_id(text))
    if text := _given(cells, "doi"):
        if not (doi := parse_doi(text)):
            raise ValueError(f'"{text[:60]}" is no DOI')
        paper = replace(paper, doi=doi)
    authors = map(one_line, (_given(cells, "authors") or "").split(";"))
    date = paper.date or arxiv_month(paper.arxiv_id)
    return replace(paper, authors=tuple(filter(None, authors)), date=date)


def _arxiv_id(text: str) -> str:
    found = parse_arxiv_id(text)
    # Since 2015 an id has five digits after the point. With four, a zero was dropped.
    if not found or (re.fullmatch(r"\d{4}\.\d{4}", found[0]) and found[0] > "1501"):
        raise ValueError(f'"{text[:60]}" is no arXiv id; was it saved as a number, not as text?')
    return found[0]
