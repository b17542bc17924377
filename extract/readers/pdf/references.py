"""Bibliography entries by their keys, and the links outside the bibliography."""

import re
from itertools import pairwise

from kg.extract.readers.links import is_papers_own
from kg.extract.readers.pdf.sections import Passage, joined
from kg.extract.readers.pdf.text import TextLine

_BRACKETED_KEY = re.compile(r"\[([^\]\s][^\]]{0,40})\]\s*")
_NUMBERED_KEY = re.compile(r"(\d{1,4})\.\s+")
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_FIRST_AUTHOR = re.compile(r"(.+?)(?:,| and | et al|(?<=\w\w)\. | \()")
_MAX_ENTRY_LINES = 30
_LINK = re.compile(
    r"(?:https?://|www\.|(?<![\w./@])(?:github\.com|gitlab\.com|huggingface\.co)/)[^\s<>\"“”{}]+"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z\d∗*†‡])")
_CONTEXT = 250


def read_references(lines: list[TextLine]) -> list[tuple[str, str]]:
    """Without keys of their own, entries are keyed by first author and year: `Devlin 2019`."""
    if sum(bool(_BRACKETED_KEY.match(line.text)) for line in lines[:20]) >= min(2, len(lines)):
        return _keyed(lines, _BRACKETED_KEY)
    if any(line.text.startswith("1. ") for line in lines[:3]):
        return _keyed(lines, _NUMBERED_KEY)
    return _by_author_and_year(lines)


def _keyed(lines: list[TextLine], key: re.Pattern[str]) -> list[tuple[str, str]]:
    entries: list[tuple[str, list[TextLine]]] = []
    for line in lines:
        found = key.match(line.text)
        if found and (key is _BRACKETED_KEY or 0 < int(found[1]) - len(entries) <= 3):
            entries.append((found[1], [line]))
        elif entries and len(entries[-1][1]) < _MAX_ENTRY_LINES:
            entries[-1][1].append(line)
    return [(name, key.sub("", joined(own), count=1)) for name, own in entries]


def _by_author_and_year(lines: list[TextLine]) -> list[tuple[str, str]]:
    """An entry's first line juts out to the left of its others, or has space above it."""
    drops = sorted(b.bottom - a.bottom for a, b in pairwise(lines) if b.bottom > a.bottom + 4)
    pitch = drops[len(drops) // 4] if drops else 0.0
    entries: list[list[TextLine]] = []
    for before, line, after in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        spaced = before and before.text.endswith(".") and line.bottom - before.bottom > pitch + 1
        if before is None or spaced or _starts_entry(before, line, after, len(entries[-1])):
            entries.append([])
        entries[-1].append(line)
    keyed = []
    for entry in entries:
        text = joined(entry[:_MAX_ENTRY_LINES])
        author, year = _FIRST_AUTHOR.match(text), _YEAR.search(re.sub(r"\d{4}\.\d{4,5}", "", text))
        names = [name for name in author[1].split() if not name.isupper()] if author else []
        if names and year:
            keyed.append((f"{names[-1]} {year[0]}", text))
    return keyed


def _starts_entry(before: TextLine, line: TextLine, after: TextLine | None, length: int) -> bool:
    outdent = before.left - line.left
    if after and 4 < after.left - line.left < 30:
        return True
    if abs(outdent) < 30 and line.page == before.page:
        return outdent > 4 or (abs(outdent) <= 4 and length == 1 and before.text.endswith("."))
    return False


def read_links(passages: list[Passage], abstract: str) -> list[tuple[str, str]]:
    links: dict[str, str] = {}
    texts = [joined(passage.lines) for passage in passages if not passage.is_bibliography]
    for text in (abstract, *texts):
        for found in _LINK.finditer(text):
            url = _trimmed(found[0])
            before = _SENTENCE_END.split(
                text[max(found.start() - _CONTEXT, 0) : found.start()] + "x"
            )
            after = _SENTENCE_END.split(text[found.start() : found.end() + _CONTEXT])
            if "." in url and is_papers_own(url):
                address = url if url.startswith("http") else f"https://{url}"
                links.setdefault(address, (before[-1][:-1] + after[0]).strip())
    return list(links.items())


def _trimmed(url: str) -> str:
    url = url.replace("∼", "~").replace("˜", "~").rstrip(".,;:'’]")
    if url.count(")") > url.count("("):
        url = url[: url.rindex(")")]
    return url.rstrip(".,;:")
