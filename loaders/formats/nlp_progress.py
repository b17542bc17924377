"""NLP-progress's Markdown: a heading for the task, one for each dataset, and a table below it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kg.loaders.formats.listing import Listing, is_link, linked_paper, one_line, subset_name
from kg.loaders.formats.tables import ModelRow, dataset_tables, listed_text
from kg.ontology.delimited import read_text
from kg.ontology.markdown import markdown_text
from kg.ontology.records import LeaderboardName, PaperRecord
from kg.ontology.to_rdf import paper_url

MAX_LABEL_LENGTH = 80

_MODEL = re.compile(r"(models?|methods?|systems?|approach)\b", re.IGNORECASE)
_PAPER = re.compile(r"\b(paper|source|reference)\b(?! code)", re.IGNORECASE)
_CODE = re.compile(r"(source )?code\b|implementation", re.IGNORECASE)
_REMARKS = re.compile(r"(notes?|comments?|remarks?|year|date|rank|type|#|no\.)?", re.IGNORECASE)
_GROUPING = re.compile(
    r"(current |main |other )?(results?|evaluation|leaderboards?|sota|state.of.the.art|metrics)"
    r"|(.* )?(models|methods|systems|approaches|datasets|corpora|benchmarks)",
    re.IGNORECASE,
)
_NO_TITLE = re.compile(r"^\S*$|\bet al\b|\d{4}\)$|, \d{4}$")
_CITATION = re.compile(r" ?\(([^()]*[^\W\d][^()]*[ ,]((?:19|20)\d\d)[a-z]?)\)")


@dataclass
class _Cell:
    text: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)
    """Each one's text and URL."""


@dataclass
class _Table:
    headings: tuple[tuple[int, str], ...]
    label: str | None
    rows: list[tuple[int, list[_Cell]]] = field(default_factory=list)
    """Each with its line. The header comes first."""

    def column(self, pattern: re.Pattern[str]) -> int | None:
        header = self.rows[0][1]
        return next((n for n, cell in enumerate(header) if pattern.match(cell.text)), None)


def read_nlp_progress(path: Path, listing: Listing) -> None:
    tables = []
    for table in _tables(read_text(path)):
        place = f"{path}, line {table.rows[0][0]}"
        if table.column(_MODEL) is None and table.column(_PAPER) is None:
            continue  # An example, or a dataset's statistics.
        if table.column(_MODEL) is None or table.column(_PAPER) is None:
            listing.warnings.append(f"{place}: left out a table that lacks Model or Paper")
        elif not _names(table, path)[1]:
            listing.warnings.append(f"{place}: left out a table with no dataset in a heading")
        else:
            tables.append(table)
    if not tables and not listing.warnings:
        listing.warnings.append("no Markdown table has the columns Model and Paper")
    in_section = Counter(table.headings for table in tables)
    seen: Counter[tuple[str, str]] = Counter()
    for table in tables:
        task, dataset, whole = _names(table, path)
        if in_section[table.headings] > 1 and table.label:
            dataset, whole = subset_name(dataset, table.label), dataset
        # Two tables under one heading differ in something, so they never share a ranking.
        seen[task, dataset] += 1
        if seen[task, dataset] > 1:
            dataset, whole = f"{dataset} (table {seen[task, dataset]})", dataset
        _read_rows(table, task, dataset, whole, path, listing)


def _tables(text: str) -> Iterator[_Table]:
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    headings: dict[int, str] = {}
    table, label = _Table((), None), None
    for token, before in zip(tokens[1:], tokens, strict=False):
        if before.type == "heading_open":
            level, label = int(before.tag[1]), None
            headings = {n: name for n, name in headings.items() if n < level}
            headings[level] = _cell(token).text.rstrip(":")
        elif before.type == "paragraph_open":
            label = _label(token) or label
        elif before.type == "table_open":
            table, label = _Table(tuple(headings.items()), label), None
        elif before.type in ("th_open", "td_open"):
            table.rows[-1][1].append(_cell(token))
        elif token.type == "tr_open":
            table.rows.append(((token.map or [0])[0] + 1, []))
        elif token.type == "table_close":
            yield table


def _cell(inline: Token) -> _Cell:
    pieces: list[str] = []
    links, start, url = [], 0, ""
    for token in inline.children or ():
        if token.type == "link_open":
            start, url = len(pieces), str(token.attrs["href"])
        elif token.type == "link_close":
            links.append((one_line("".join(pieces[start:])), url))
        elif token.type in ("text", "code_inline"):
            pieces.append(token.content)
        elif token.type.endswith("break") or re.match("<br", token.content):
            pieces.append(" ")
        elif token.content.startswith("<sup"):
            # A footnote's number must not become a digit of the score, nor a power a footnote.
            pieces.append("^[" if re.search(r"(?<![\d.])10$", "".join(pieces)) else "[")
        elif token.content.startswith("</sup"):
            pieces.append("]")
    return _Cell(one_line("".join(pieces)), links)


def _label(paragraph: Token) -> str | None:
    bold = re.match(r"(\*\*|__)(.+?)\1", paragraph.content)
    text = bold[2] if bold else _cell(paragraph).text
    is_label = (bold or text.endswith(":")) and len(text) <= MAX_LABEL_LENGTH
    return text.rstrip(":. ") if is_label else None


def _names(table: _Table, path: Path) -> tuple[str, str, str | None]:
    """The task, the dataset, and the dataset of which that is a part."""
    task = dict(table.headings).get(1) or path.name.partition(".")[0].replace("_", " ")
    below = [(n, name) for n, name in table.headings if n > 1 and not _GROUPING.fullmatch(name)]
    if len(below) > 1 and below[0][0] == 2:
        task = below.pop(0)[1]
    if len(below) > 1:
        return task, subset_name(below[-2][1], below[-1][1]), below[-2][1]
    return task, below[0][1] if below else table.label or "", None


def _read_rows(
    table: _Table, task: str, dataset: str, whole: str | None, path: Path, listing: Listing
) -> None:
    model_at, paper_at, code_at = map(table.column, (_MODEL, _PAPER, _CODE))
    assert model_at is not None and paper_at is not None
    metrics = {
        column: cell.text
        for column, cell in enumerate(table.rows[0][1])
        if column not in (model_at, paper_at, code_at) and not _REMARKS.fullmatch(cell.text)
    }
    for line, cells in table.rows[1:]:
        place = f"{path}, line {line}"
        if any(cells[n].links and len(cells[n].text.split()) > 2 for n in metrics):
            listing.warnings.append(f"{place}: left out a row whose cells do not fit the header")
            continue
        model, source = cells[model_at].text, cells[paper_at]
        title, url = source.links[0] if source.links else (source.text.strip("-"), None)
        code_urls = [url for _, url in cells[code_at].links] if code_at is not None else []
        is_title = not url or not _NO_TITLE.search(title)
        paper = linked_paper(title if is_title else None, url, None, code_urls)
        citation = None
        if (cited := _CITATION.search(model)) and cited.start():
            model, citation = model.replace(cited[0], "", 1), cited[1]
            paper = replace(paper, date=paper.date or cited[2])
        for column, metric in metrics.items():
            text, board = cells[column].text, LeaderboardName(task, dataset, metric)
            if score := listing.read_score(text, place):
                fields: dict[str, Any] = {"model": model or None, "citation": citation}
                listing.add(place, board, paper, text, score, part_of=whole, **fields)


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
