"""Footnotes of a table, from the text beneath it or from its caption."""

import re
from bisect import bisect
from collections.abc import Iterable

from kg.extract.readers.tables.markup import MARK_SYMBOLS, normalize, plain_text

_NOTE_START = re.compile(
    rf"(?<![\w{MARK_SYMBOLS}])(?:\^\{{\s*(?P<raised>[^{{}}\s]{{1,3}})\s*\}}"
    rf"|(?P<symbol>(?P<first>[{MARK_SYMBOLS}])(?P=first)*))"
)
_SENTENCE_END = re.compile(r"(?<!\bal)(?<!e\.g)(?<!i\.e)(?<!\bvs)[.;](?=\s|$)")
_LEADING_PUNCTUATION = " :=)]’”'\"-–—,"
MIN_NOTE_WORDS = 2


def noted_marks(*texts: str) -> frozenset[str]:
    """The marks that start a note in any of the texts."""
    return frozenset(
        start["raised"] or start["symbol"]
        for text in texts
        for start in _NOTE_START.finditer(normalize(text))
    )


def find_notes(marks: Iterable[str], beneath: str, caption: str) -> tuple[tuple[str, str], ...]:
    """Each mark that is explained, with its explanation."""
    wanted = dict.fromkeys(marks)
    if not wanted:
        return ()
    notes = _notes_in(normalize(caption)) | _notes_in(normalize(beneath))
    return tuple((mark, notes[mark]) for mark in wanted if mark in notes)


def _notes_in(text: str) -> dict[str, str]:
    notes: dict[str, str] = {}
    starts = list(_NOTE_START.finditer(text))
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    for index, start in enumerate(starts):
        if (start["raised"] or start["symbol"]) in notes:
            continue
        opening = ends[bisect(ends, start.start()) - 1]
        closing = ends[min(bisect(ends, start.end()), len(ends) - 1)]
        following = starts[index + 1].start() if index + 1 < len(starts) else len(text)
        note = text[start.end() : min(closing, following)].lstrip(_LEADING_PUNCTUATION)
        is_first = index == 0 or starts[index - 1].start() < opening
        # "Results marked with † are ours" needs the words before the mark too.
        is_inside = is_first and re.search(r"\b(?:with|by|an?)\W*$", text[opening : start.start()])
        if is_inside or (len(note.split()) < MIN_NOTE_WORDS and opening + 2 < start.start()):
            note = text[opening:closing]
        notes[start["raised"] or start["symbol"]] = plain_text(note).rstrip(" ,;(")
    return notes
