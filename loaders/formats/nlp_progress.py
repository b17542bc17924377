"""NLP-progress's Markdown: a heading for the task, one for each dataset, and a table below it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from kg.loaders.formats.listing import Listing, check_size, is_blank, is_link, linked_paper
from kg.loaders.formats.markdown_tables import Cell, Section, Table, read_page
from kg.loaders.formats.nlp_progress_names import (
    Data,
    column_names,
    label_of,
    stated_metric,
    task_and_data,
)
from kg.loaders.formats.tables import ModelRow, dataset_tables, listed_text
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import LeaderboardName, Paper, PaperRecord
from kg.ontology.records.typed_scores import parse_score
from kg.ontology.support.delimited import read_text
from kg.ontology.support.markdown import markdown_text

_MODEL = re.compile(r"(models?|methods?|systems?|approach)\b", re.IGNORECASE)
_PAPER = re.compile(r"\b(paper|source|reference)\b(?! code)", re.IGNORECASE)
_CODE = re.compile(r"(source )?code\b|implementation", re.IGNORECASE)
_REMARKS = re.compile(
    r"(notes?|comments?|remarks?|authors?|year|date|rank|type|#|no\.)?", re.IGNORECASE
)
_NO_TITLE = re.compile(
    r"(?i)^(?:[\W\d]*|link|paper|pdf|arxiv|here|source|official|\S*(?:\d{4}|/)\S*)$"
    r"|\bet al\b|\d{4}\)$|, \d{4}$"
)
_CITATION = re.compile(r" ?\(([^()]*[^\W\d][^()]*[ ,]((?:19|20)\d\d)[a-z]?)\)")
_CELL_WITH_NUMBER = re.compile(r"\|[ *]*\d")


@dataclass
class _Results:
    """A table whose columns are known."""

    table: Table
    model_at: int
    paper_at: int
    code_at: int | None
    headers: dict[int, list[str]]
    """Of the columns with scores, from the top down."""
    rows: list[tuple[int, list[Cell]]]


def read_nlp_progress(path: Path, listing: Listing) -> None:
    text = read_text(path)
    check_size(path, sum(1 for _ in _CELL_WITH_NUMBER.finditer(text)))
    page, tables = read_page(text)
    found = [results for table in tables if (results := _results(table, path, listing))]
    if not found and not listing.warnings:
        listing.warnings.append("no Markdown table has the columns Model and Paper")
    in_section = Counter(results.table.sections[-1] for results in found)
    paragraphs_used: dict[Section, int] = {}
    seen: Counter[LeaderboardName] = Counter()
    for results in found:
        table, section = results.table, results.table.sections[-1]
        place = f"{path}, line {table.rows[0][0]}"
        label = label_of(
            section.paragraphs[paragraphs_used.get(section, 0) : table.paragraphs_above]
        )
        paragraphs_used[section] = table.paragraphs_above
        name = path.name.partition(".")[0].replace("_", " ")
        task, data = task_and_data(table, label, in_section[section] == 1, name)
        columns = column_names(results.headers, data, stated_metric(table, page))
        columns = {column: named for column, named in columns.items() if named[0].name}
        if not columns:
            listing.warnings.append(f"{place}: left out a table with no dataset in a heading")
        boards = {LeaderboardName(task, data.name, metric) for data, metric in columns.values()}
        seen.update(boards)
        conditions = {}
        if (number := max((seen[board] for board in boards), default=1)) > 1:
            conditions["table"] = str(number)
            listing.warnings.append(
                f"{place}: nothing tells this table from an earlier one on {data.name}, so its "
                f"results have the condition table={number}; a bold label above it names a subset"
            )
        _read_rows(results, task, columns, conditions, path, listing)


def _results(table: Table, path: Path, listing: Listing) -> _Results | None:
    upper = [cell.text for cell in table.rows[0][1]]
    lower = [cell.text for cell in table.rows[1][1]] if _has_second_header(table) else []
    named = [text or below for text, below in zip(upper, lower or upper, strict=True)]
    models, papers, codes = (
        [n for n, text in enumerate(named) if pattern.match(text)]
        for pattern in (_MODEL, _PAPER, _CODE)
    )
    if not models and papers and (len(papers) > 1 or not named[0]):
        models, papers = [0], papers[-1:]
    if not (models and papers):
        if models or papers:  # With neither, it is an example or a dataset's statistics.
            place = f"{path}, line {table.rows[0][0]}"
            listing.warnings.append(f"{place}: left out a table that lacks Model or Paper")
        return None
    headers, group = {}, ""
    for column, text in enumerate(named):
        if column in (models[0], papers[0], *codes[:1]) or _REMARKS.fullmatch(text):
            group = ""
            continue
        group = upper[column] or group
        headers[column] = list(dict.fromkeys(filter(None, [group, *lower[column : column + 1]])))
    rows = table.rows[2 if lower else 1 :]
    return _Results(table, models[0], papers[0], codes[0] if codes else None, headers, rows)


def _has_second_header(table: Table) -> bool:
    """Markdown has headers of one row, so authors write the second as a row of words."""
    if len(table.rows) < 3:
        return False
    first, *rest = cells = table.rows[1][1]
    words = [cell.text for cell in rest if not is_blank(cell.text)]
    has_no_model = is_blank(first.text) or bool(_MODEL.fullmatch(first.text))
    has_data = any(cell.links for cell in cells) or any(map(_is_score, words))
    return has_no_model and bool(words) and not has_data


def _is_score(text: str) -> bool:
    return bool(parse_score(text)) and not re.search(r"[^\W\d]{3}", text)


def _read_rows(
    results: _Results,
    task: str,
    columns: dict[int, tuple[Data, str]],
    conditions: dict[str, str],
    path: Path,
    listing: Listing,
) -> None:
    for line, cells in results.rows:
        place, source = f"{path}, line {line}", cells[results.paper_at]
        is_shifted = any(cells[n].links and len(cells[n].text.split()) > 2 for n in columns)
        is_broken = not source.links and source.text.count("[") != source.text.count("]")
        if is_shifted or is_broken:
            listing.warnings.append(f"{place}: left out a row whose cells do not fit the header")
            continue
        model, citation = cells[results.model_at].text, None
        paper = _paper(source, Cell() if results.code_at is None else cells[results.code_at])
        if (cited := _CITATION.search(model)) and cited.start():
            model, citation = model.replace(cited[0], "", 1), cited[1]
            paper = replace(paper, date=paper.date or cited[2])
        fields: dict[str, Any] = {"model": model or None, "citation": citation}
        fields["conditions"] = conditions
        for column, (data, metric) in columns.items():
            text, board = cells[column].text, LeaderboardName(task, data.name, metric)
            if score := listing.read_score(text, place):
                listing.add(place, board, paper, text, score, part_of=data.whole, **fields)


def _paper(source: Cell, code: Cell) -> Paper:
    title, url = source.links[0] if source.links else (source.text, None)
    if not url and is_link(title):
        url = title
    is_title = not _NO_TITLE.search(title) if url else not is_blank(title)
    code_urls = [url for _, url in code.links] or code.text.split()
    return linked_paper(title if is_title else None, url, None, code_urls)


def write_nlp_progress(records: Iterable[PaperRecord], output: IO[str]) -> None:
    for task, tables in groupby(dataset_tables(records), key=lambda table: table.task):
        output.write(f"# {markdown_text(task)}\n\n")
        for table in tables:
            header = ["Model", *map(markdown_text, table.metrics), "Paper / Source", "Code"]
            rule = ["---", *[":---:"] * len(table.metrics), "---", "---"]
            lines = [header, rule, *(_cells(row, table.metrics) for row in table.rows)]
            output.write(f"### {markdown_text(table.dataset)}\n\n")
            output.writelines([*(f"| {' | '.join(cells)} |\n" for cells in lines), "\n"])


def _cells(row: ModelRow, metrics: list[str]) -> list[str]:
    citation = f" ({row.first.citation})"
    model = row.model() + (citation if _CITATION.fullmatch(citation) else "")
    scores = [listed_text(row.scores[name]) if name in row.scores else "-" for name in metrics]
    url = paper_url(row.paper)
    source = _link(row.paper.title or url or "", url)
    code = " ".join(_link("Official", url) for url in row.paper.code_urls if is_link(url))
    return [*map(markdown_text, (model, *scores)), source, code]


def _link(text: str, url: str | None) -> str:
    if not (url and is_link(url)):
        return markdown_text(text)
    return f"[{markdown_text(text)}]({quote(url, safe=':/?#@!$&+,;=%')})"
