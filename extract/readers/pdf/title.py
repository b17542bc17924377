"""The title and the authors, from the top of the first page."""

import re
from itertools import pairwise

from kg.extract.readers.pdf.markup import marked_text
from kg.extract.readers.pdf.words import Line, line_of

_NO_TITLE = re.compile(
    r"(?i)[*(]\W|arxiv:"
    r"|(?:published|accepted|submitted|to appear|under review) (?:as|in|at|to|for|by)\b"
    r"|proceedings of|journal of|ieee trans|preprint\b|technical report$|research article$"
    r"|original (?:article|paper|research)$|article$|abstract$|https?:|www\.|open access$"
    r"|contents lists|noname manuscript|.*manuscript no"
)
_SCRIPT = re.compile(r"[\^_]\{[^}]*\}")
_NOTE_MARKS = re.compile(r"\^\{[^}A-Za-z\d]*\}|[∗*†‡§¶⋆♠♣♢♦♥♡✉]")
_END_OF_AUTHORS = re.compile(r"(?i)a ?bstract|summary|摘 ?要|(?:1|I)?\.? ?introduction")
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
_TITLE_WITHIN = 0.6
"""The share of the page's height in which the title is looked for."""
_MAX_AUTHOR_LINES = 80


def find_title(lines: list[Line], page_height: float) -> list[Line]:
    """The largest words in the upper part of the page, above the abstract."""
    upright = sorted((line for line in lines if not line.angle), key=lambda line: line.baseline)
    end = next(
        (line.top for line in upright[1:] if _END_OF_AUTHORS.fullmatch(line.text)),
        _TITLE_WITHIN * page_height,
    )
    candidates = [line for line in upright if line.top < end and not _NO_TITLE.match(line.text)]
    wordy = [line for line in candidates if sum(map(str.isalpha, line.text)) >= 4]
    if not wordy:
        return []
    largest = max(line.size for line in wordy)
    tied = [line for line in wordy if line.size > 0.97 * largest]
    first = next((line for line in tied[:2] if line.words[0].glyphs[0].bold), tied[0])
    index = candidates.index(first)
    title = [first]
    for line in reversed(candidates[:index]):
        if _same_title(line, title[0], first):
            title.insert(0, line)
    for line in candidates[index + 1 :]:
        if _same_title(title[-1], line, first):
            title.append(line)
    return _mended(title)


def _same_title(above: Line, below: Line, main: Line) -> bool:
    other = below if above.baseline >= main.baseline and below is not main else above
    if below.baseline - above.baseline > 2.1 * main.size:
        return False
    if main.text.isupper() and other.text.isupper() and 0.75 < other.size / main.size < 0.85:
        return below.baseline - above.baseline < 1.3 * main.size  # Small capitals throughout.
    weights = [any(g.bold for word in line.words for g in word.glyphs) for line in (main, other)]
    return abs(other.size - main.size) < 0.04 * main.size and (
        weights[0] == weights[1] or main.size > 13
    )


def _mended(lines: list[Line]) -> list[Line]:
    rows: list[list[Line]] = []
    for line in lines:
        if rows and line.baseline - rows[-1][0].baseline < 0.5 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [
        line_of(sorted((word for line in row for word in line.words), key=lambda word: word.left))
        for row in rows
    ]


def title_text(lines: list[Line]) -> str | None:
    text = _NOTE_MARKS.sub(_keep_inner_star, marked_text(lines)[0])
    text = re.sub(r"(?<=[a-z]{3})\^\{\d\}$", "", text)
    return " ".join(re.sub(r"[\^_]\{([^}]*)\}", r"\1", text).split()) or None


def _keep_inner_star(mark: re.Match[str]) -> str:
    """The star of `A* Search` is no footnote mark."""
    inside = mark.end() < len(mark.string)
    return "*" if inside and mark[0].strip("^{}") in "*∗" else ""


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
        if _END_OF_AUTHORS.match(line.text) or len(re.findall(r" [a-z]{3,}\b", line.text)) > 5:
            break
        own = (line.size, any(glyph.bold for glyph in line.words[len(line.words) // 2].glyphs))
        if style and (abs(own[0] - style[0]) > 0.3 or own[1] != style[1]):
            continue
        found = [name for phrase in line.phrases(0.75) for name in _names(phrase)]
        if not found or any(_lies_just_under(line, other) for other in after_affiliation):
            after_affiliation += [line] if style else []
            continue
        style = style or own
        names += found
    return tuple(dict.fromkeys(names))


def _lies_just_under(line: Line, other: Line) -> bool:
    return 0 < line.baseline - other.baseline < 1.5 * line.size and line.shared_width(other) > 0


def _names(phrase: Line) -> list[str]:
    text = _NOTE_MARKS.sub(",", _SCRIPT.sub(",", marked_text([phrase])[0]))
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
        and all(_NAME_PART.match(part) or part in _PARTICLES for part in parts)
        and not any(a == b for a, b in pairwise(parts) if len(a) > 4)
    )
