"""The sentences that refer to each table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kg.extract.document import Section, Table

MAX_SENTENCE_REACH = 500
MAX_RANGE = 12

_NUMBER = r"(?:(?:[A-Z][.-]?)?\d{1,3}(?:\.\d{1,2})?(?!\d)|[IVXL]+\b|[A-Z]\b)"
_PART = r"(?: ?\([a-z]\)|[a-z]\b)?"
_REFERENCE = re.compile(
    rf"\b(?:[Tt]ab(?:les?|s?\.|s?)|TABLES?|[Tt]bl\.?)\s*\(?"
    rf"({_NUMBER}{_PART}(?:\s*(?:,? ?and|,|&|to|[-–])\s*{_NUMBER}{_PART}){{0,{MAX_RANGE}}})"
)
_ITEM = re.compile(rf"(?P<through>(?:to|[-–])\s*)?(?P<number>{_NUMBER})(?P<part>{_PART})")
_SENTENCE_END = re.compile(
    r"[.!?](?<!\bal\.)(?<![ei]\.[ge]\.)(?<!\b[Tt]ab\.)(?<!\b[Ff]ig\.)(?<!\b[Ss]ec\.)(?<!\bEq\.)"
    r"(?<!\bvs\.)(?<!\bcf\.)(?<!\bTabs\.)(?<!\bTbl\.)\s+(?=[A-Z\[(])|\n\s*\n"
)


def attach_mentions(tables: Iterable[Table], sections: Iterable[Section]) -> tuple[Table, ...]:
    """The tables with their `mentions`, and as `section` the one that first refers to each."""
    mentions: dict[str, list[tuple[str, str, str]]] = {}
    for section in sections:
        for reference in _REFERENCE.finditer(section.text):
            sentence = sentence_around(section.text, *reference.span())
            for number, part in _referred(reference[1]):
                mentions.setdefault(number, []).append((part, sentence, section.heading))
    return tuple(_with_mentions(table, mentions) for table in tables)


def sentence_around(text: str, start: int, end: int) -> str:
    """The sentence that holds `text[start:end]`."""
    opening = max(0, start - MAX_SENTENCE_REACH)
    for boundary in _SENTENCE_END.finditer(text, opening, start + 1):
        opening = min(start, boundary.end())
    closing = _SENTENCE_END.search(text, end, end + MAX_SENTENCE_REACH)
    return " ".join(text[opening : closing.end() if closing else end + MAX_SENTENCE_REACH].split())


def _referred(listed: str) -> Iterator[tuple[str, str]]:
    previous = ""
    for item in _ITEM.finditer(listed):
        number = item["number"]
        if item["through"] and previous.isdigit() and number.isdigit():
            between = range(int(previous) + 1, int(number))
            yield from ((str(inner), "") for inner in between if len(between) <= MAX_RANGE)
        yield number, item["part"].strip(" ()")
        previous = number


def _with_mentions(table: Table, mentions: dict[str, list[tuple[str, str, str]]]) -> Table:
    label = _REFERENCE.match(table.label)
    if label is None:
        return table
    number, own_part = next(_referred(label[1]))
    found = [
        (sentence, heading)
        for part, sentence, heading in mentions.get(number, ())
        if not part or not own_part or part == own_part
    ]
    if not found:
        return table
    sentences = tuple(dict.fromkeys(sentence for sentence, _ in found))
    return replace(table, mentions=sentences, section=found[0][1])
