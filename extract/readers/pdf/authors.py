"""The authors, from the lines between title and abstract."""

import re
from itertools import pairwise

from kg.extract.readers.pdf.markup import join_accents, marked_text
from kg.extract.readers.pdf.title import END_OF_AUTHORS, NOTE_MARKS
from kg.extract.readers.pdf.words import Line

_SCRIPT = re.compile(r"[\^_]\{[^}]*\}")
_AFFILIATION = re.compile(
    r"(?i)universi|institut|department|\bdept|school|college|laborator|\blabs?\b|research|cent(?:er|re)"
    r"|academy|\binc\b|\bltd|corporation|google|facebook|microsoft|deepmind|openai|amazon|nvidia"
    r"|\bai\b|science|engineering|technolog|comput|group|\bteam\b|intelligence|informati|language"
    r"|china|\busa\b|\buk\b|canada|germany|france|japan|korea|singapore|united|australia|member"
    r"|fellow|\bieee|tencent|alibaba|baidu|huawei|systems|learning|new york|hong kong|[@\d]"
)
_NAME_PART = re.compile(r"[^\W\d_a-z][\w'’\-.]*$|\(\w+\)$")
_PARTICLES = {"van", "von", "de", "der", "den", "del", "di", "da", "dos", "la", "le", "bin", "al"}
_BETWEEN_NAMES = re.compile(r"[,;·•&]|\band\b|\bAND\b")
_SUBTITLE = re.compile(r"(?i)\b(?:preprint|report|anonymous|paper|submission|of|for|the|with)\b")
_TEAM = re.compile(r"(?:[A-Z][\w\-.]* ){1,3}(?:Team|TEAM)|[A-Z]\w+-?AI")
_MAX_AUTHOR_LINES = 80


def find_authors(lines: list[Line], title: list[Line]) -> tuple[str, ...]:
    """The names between title and abstract that are set like the first of them."""
    if not title:
        return ()
    under = [line for line in lines if not line.angle and line.top > title[-1].baseline]
    names: list[str] = []
    style: tuple[float, bool] | None = None
    after_affiliation: list[Line] = []
    for line in sorted(under, key=lambda line: (round(line.baseline), line.left))[
        :_MAX_AUTHOR_LINES
    ]:
        if END_OF_AUTHORS.match(line.text) or len(re.findall(r" [a-z]{3,}\b", line.text)) > 5:
            break
        if not names and _TEAM.fullmatch(_plain(line).strip(", ")):
            return (_plain(line).strip(", "),)
        own = (line.size, max(line.words, key=lambda word: len(word.text)).glyphs[0].bold)
        if style and (abs(own[0] - style[0]) > 0.3 or own[1] != style[1]):
            continue
        found = [name for phrase in _phrases(line) for name in _names(phrase)]
        if not found or any(_lies_just_under(line, other) for other in after_affiliation):
            after_affiliation += [line] if style else []
            continue
        style = style or own
        names += found
    return tuple(dict.fromkeys(names))


def _lies_just_under(line: Line, other: Line) -> bool:
    return 0 < line.baseline - other.baseline < 1.5 * line.size and line.shared_width(other) > 0


def _phrases(line: Line) -> list[Line]:
    """Names may be set apart by nothing but a wider space."""
    gaps = [(b.left - a.right) / line.size for a, b in pairwise(line.words)]
    return line.phrases(min(1.7 * max(min(gaps, default=1), 0.25), 0.75))


def _plain(line: Line) -> str:
    """With commas for the marks of footnotes and affiliations."""
    return join_accents(NOTE_MARKS.sub(",", _SCRIPT.sub(",", marked_text([line])[0])))


def _names(phrase: Line) -> list[str]:
    text = _plain(phrase)
    pieces = [" ".join(piece.split()) for piece in _BETWEEN_NAMES.split(text)]
    pieces = [piece for piece in pieces if piece]
    if not pieces or _AFFILIATION.search(pieces[0]):
        return []
    return [piece for piece in pieces if _is_name(piece)]


def _is_name(text: str) -> bool:
    parts = text.split()
    return (
        2 <= len(parts) <= 5
        and not _AFFILIATION.search(text)
        and not _SUBTITLE.search(text)
        and all(_NAME_PART.match(part) or part in _PARTICLES for part in parts)
        and not any(a == b for a, b in pairwise(parts) if len(a) > 4)
    )
