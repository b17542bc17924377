"""The tables of a Markdown page, each with the headings and the text above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kg.loaders.formats.listing import one_line

_MAX_WRAPS = 10
_RULE = re.compile(r"(?=.*-)(?=.*\|)[-|:\s]++")
_PIPE = re.compile(r"(?<!\\)\|")
_LINK_TEXT = re.compile(r"(?<!\\)\[[^\[\]]*\]\(")


@dataclass
class Cell:
    text: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)
    """Each one's text and URL."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    bold_start: str | None


@dataclass(eq=False)
class Section:
    number: int
    level: int
    heading: str
    paragraphs: list[Paragraph] = field(default_factory=list)


@dataclass
class Table:
    sections: tuple[Section, ...]
    """From the page's own, of level 0, to the one that holds the table."""
    paragraphs_above: int
    """How many of that section's paragraphs stand above it."""
    rows: list[tuple[int, list[Cell]]] = field(default_factory=list)
    """Each with its line. The header comes first."""


def read_page(text: str) -> tuple[list[Section], list[Table]]:
    numbers, lines = zip(*_whole_rows(text.split("\n")), strict=True)
    tokens = MarkdownIt("commonmark").enable("table").parse("\n".join(lines))
    sections = [Section(0, 0, "")]
    around = sections[:]
    tables: list[Table] = []
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            sections.append(
                Section(len(sections), int(before.tag[1]), _cell(token).text.rstrip(":"))
            )
            around = [*(s for s in around if s.level < sections[-1].level), sections[-1]]
        elif before.type == "paragraph_open":
            bold = re.match(r"[_*]?(\*\*|__)(.+?)\1", token.content)
            around[-1].paragraphs.append(Paragraph(_cell(token).text, bold[2] if bold else None))
        elif before.type == "table_open":
            tables.append(Table(tuple(around), len(around[-1].paragraphs)))
        elif before.type in ("th_open", "td_open"):
            tables[-1].rows[-1][1].append(_cell(token))
        elif token.type == "tr_open":
            tables[-1].rows.append((numbers[(token.map or [0])[0]], []))
    return sections, tables


def _whole_rows(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. A row that an editor wrapped is one again, and a pipe in a link is text."""
    columns, position = 0, 0
    while position < len(lines):
        number, line = position + 1, lines[position]
        position += 1
        if not line.strip():
            columns = 0
        elif not columns and position > 1 and "|" in lines[position - 2] and _RULE.fullmatch(line):
            # With a rule of another width than its header, the table would pass for a paragraph.
            columns = _width(lines[position - 2])
            line = line[: len(line) - len(line.lstrip())] + "|-" * columns + "|"
        elif columns:
            last = min(len(lines), position + _MAX_WRAPS)
            while position < last and _runs_on(line, lines[position], columns):
                line, position = f"{line} {lines[position].strip()}", position + 1
            line = _with_escaped_links(line)
        yield number, line


def _runs_on(row: str, following: str, columns: int) -> bool:
    is_rest = row.lstrip().startswith("|") and following.strip()[:1] not in "|#"
    is_in_link = row.count("[") > row.count("]") or row.count("(") > row.count(")")
    fits = _width(_with_escaped_links(f"{row} {following}")) <= columns
    return is_rest and fits and (is_in_link or "|" in following)


def _with_escaped_links(row: str) -> str:
    return _LINK_TEXT.sub(lambda text: _PIPE.sub(r"\\|", text[0]), row)


def _width(row: str) -> int:
    return len(_PIPE.split(row.strip().removeprefix("|").removesuffix("|")))


def _cell(inline: Token) -> Cell:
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
    return Cell(one_line("".join(pieces)), links)
