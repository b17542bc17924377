"""A LaTeX paper's sections, bibliography and links."""

import re
from collections.abc import Iterator, Mapping

from kg.extract.document import Section
from kg.extract.readers.latex.floats import FLOATS
from kg.extract.readers.latex.scanning import (
    environments,
    read_argument,
    read_arguments,
    without_environments,
)
from kg.extract.readers.latex.tabular import TABULARS
from kg.extract.readers.latex.text import one_line, running_text
from kg.extract.readers.links import is_papers_own
from kg.extract.readers.tables.mentions import sentence_around

LINK_REACH = 600

_NOT_PROSE = (
    rf"{FLOATS}|{TABULARS}|abstract|thebibliography|(?:tikz|pgf|ps)?picture|algorithm\*?|algorithmic"
    r"|(?:equation|align|eqnarray|gather|multline|IEEEeqnarray|displaymath)\*?|CCSXML|IEEEbiography"
)
_HEADING = re.compile(r"\\(?:chapter|(?:sub){0,2}section)(?![a-zA-Z])\*?")
_RUN_IN_HEADING = re.compile(r"\\(?:sub)?paragraph\*?\s*\{([^{}]*?)[.:]?\s*\}")
_BIBITEM = re.compile(r"\\bibitem(?![a-zA-Z])")
_BIB_FIELD = re.compile(r"\\bib(?:info|field)\s*\{\w+\}")
_URL = re.compile(r"(?:https?://|(?<![/.\w])(?:www\.|github\.com/))(?:[^\s{}\\<>\"]|\\[_#%&~])+")
_NOTE = re.compile(r"\\(?:[a-z]*footnote(?:text)?|thanks)(?![a-zA-Z])(?:\[\d*\])?")
_HREF = re.compile(r"\\href\s*(\{[^{}]*\})")


def read_sections(source: str, start: int, labels: Mapping[str, str]) -> list[tuple[int, Section]]:
    """Each section from `start` on, with its position in the source."""
    sections = []
    heading, opening, position = "", start, start
    for command in [*_HEADING.finditer(source, start), None]:
        if command and command.start() < position:
            continue
        prose = source[position : command.start() if command else None]
        prose = _RUN_IN_HEADING.sub(r"\n\n\1. ", without_environments(prose, _NOT_PROSE))
        text = running_text(prose, labels)
        if text or heading:
            sections.append((opening, Section(heading=heading, text=text)))
        if command:
            (title,), position = read_arguments(source, command.end(), "om")
            heading, opening = one_line(title, labels), command.start()
    return sections


def read_references(source: str) -> Iterator[tuple[str, str]]:
    for bibliography in environments(source, "thebibliography"):
        content = source[bibliography.content_start : bibliography.content_end]
        for item in _BIBITEM.split(_BIB_FIELD.sub("", content))[1:]:
            (key,), position = read_arguments(item, 0, "om")
            yield key.strip(), one_line(item[position:])


def read_links(source: str) -> Iterator[tuple[str, str]]:
    """Each URL with its sentence, which for one in a footnote includes the footnote."""
    source = without_environments(source, "thebibliography")
    for match in _URL.finditer(source):
        url = match[0].replace("\\", "").rstrip(".,;:)]")
        if not is_papers_own(url):
            continue
        before = source[max(0, match.start() - LINK_REACH) : match.start()]
        after, _ = read_argument("{" + source[match.start() : match.end() + LINK_REACH] + "}}", 0)
        around = before + source[match.start() : match.start() + len(after) + LINK_REACH]
        text = running_text(_NOTE.sub(" ", _HREF.sub(r"\\url\1 ", around)))
        position = text.find(url)
        yield url, sentence_around(text, position, position + len(url)) if position >= 0 else url
