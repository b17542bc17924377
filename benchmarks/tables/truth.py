"""Truth for a PDF from its LaTeX, kept only where the two print the same.

The corpus's LaTeX lost its inline mathematics, and may be another version of the paper. So a
table counts only if its cells, in order, are exactly a stretch of the page's plain text as PDFium
gives it. No table reader under test has a part in that choice.
"""

import re
from dataclasses import replace
from pathlib import Path

import pypdfium2
from rapidfuzz import fuzz

from benchmarks.tables.records import Captioned, captioned, comparable, group_by_caption
from kg.extract.document import Table
from kg.extract.readers.latex import read_latex

MIN_CAPTION_LIKENESS = 97
MAX_CITATION_LENGTH = 150
MIN_ANCHOR_LENGTH = 4

_CAPTION_START = re.compile(
    r"(?:^|(?<=[\d)] ))\s*(?:Table|TABLE|Tab\.) ?[A-Z]?[\dIVX]+(?:\s*[:.|]|\s*$| [A-Z])", re.M
)
_BRACKETS = re.compile(r"(\[[^\[\]]+\])")
_PRINTED_CITATION = re.compile(r"\d{1,9}|(?:[a-z]{2,50}(?:19|20)\d\d[a-e]?)+|(?:19|20)\d\d[a-e]?")


def truth_of(latex: Path, pdf: Path) -> tuple[list[Captioned], int]:
    """The tables of the pages all of whose tables are confirmed, and how many the LaTeX has."""
    with pypdfium2.PdfDocument(pdf) as document:
        texts = [page.get_textpage().get_text_bounded() for page in document]
    captions = [len(_CAPTION_START.findall(text.replace("\r", ""))) for text in texts]
    pages = {n: comparable(text) for n, text in enumerate(texts, 1) if captions[n - 1]}
    groups = group_by_caption(read_latex(latex).tables)
    confirmed: dict[int, list[Captioned]] = {}
    for tables in groups:
        for number, page in pages.items():
            if table := _confirm(tables, page, number):
                confirmed.setdefault(number, []).append(table)
                break
    whole = [tables for number, tables in confirmed.items() if len(tables) == captions[number - 1]]
    return [table for tables in whole for table in tables], len(groups)


def _confirm(tables: list[Table], page: str, number: int) -> Captioned | None:
    printed = [_as_printed(table, page) for table in tables]
    if None in printed:
        return None
    whole = captioned([table for table in printed if table], number)
    caption = _caption_as_printed(whole.caption, page)
    return replace(whole, caption=caption) if caption else None


def _as_printed(table: Table, page: str) -> Table | None:
    """The table with its citations as the page prints them, if the page prints the table."""
    cells = sorted(table.cells, key=lambda cell: (cell.row_index, cell.column_index, cell.part))
    width = max(cell.column_index + cell.column_span for cell in cells)
    if cells[0].row_index > 0 or cells[-1].column_index + cells[-1].column_span < width:
        return None  # A lost first row or last cell would go unnoticed.
    citations = _match(" | ".join(cell.text for cell in cells), page)
    if citations is None:
        return None

    def printed(path: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_BRACKETS.sub(lambda c: f"[{citations.get(c[0], c[0])}]", x) for x in path)

    cells = [replace(cell, row=printed(cell.row), column=printed(cell.column)) for cell in cells]
    return replace(table, cells=tuple(cells))


def _match(text: str, page: str) -> dict[str, str] | None:
    """What the page prints for each citation in `text`, if it prints the rest verbatim."""
    pieces = _BRACKETS.split(text)
    literals = [comparable(piece) for piece in pieces[::2]]
    if len(literals[0]) < MIN_ANCHOR_LENGTH:
        return None
    for anchor in re.finditer(re.escape(literals[0]), page):
        citations, position = {}, anchor.end()
        for key, literal in zip(pieces[1::2], literals[1:], strict=True):
            length = _citation_length(page, position, comparable(key), literal)
            if length is None:
                break
            citations[key] = page[position : position + length]
            position += length + len(literal)
        else:
            return citations
    return None


def _citation_length(page: str, position: int, key: str, following: str) -> int | None:
    if page.startswith(key + following, position):
        return len(key)
    for end in range(position + 1, position + MAX_CITATION_LENGTH):
        if page.startswith(following, end) and _PRINTED_CITATION.fullmatch(page, position, end):
            return end - position
    return None


def _caption_as_printed(caption: str, page: str) -> str | None:
    citations = _match(caption, page)
    if citations is not None:
        return _BRACKETS.sub(lambda citation: f"[{citations[citation[0]]}]", caption)
    is_printed = fuzz.partial_ratio(comparable(caption), page, score_cutoff=MIN_CAPTION_LIKENESS)
    return caption if is_printed else None
