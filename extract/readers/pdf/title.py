"""The title, from the top of the first page."""

import re
from dataclasses import replace
from statistics import median

from kg.extract.readers.pdf.markup import marked_text
from kg.extract.readers.pdf.words import Line, Word, line_of, word_of

_NO_TITLE = re.compile(
    r"(?i)[*(]\W|arxiv:"
    r"|(?:published|accepted|submitted|to appear|under review) (?:as|in|at|to|for|by)\b"
    r"|proceedings of|journal of|ieee trans|preprint\b|technical report$|research article$"
    r"|original (?:article|paper|research)$|article$|abstract$|https?:|www\.|open access$"
    r"|contents lists|noname manuscript|.*manuscript no"
)
NOTE_MARKS = re.compile(r"\^\{[^}A-Za-z\d]*\}|[∗*†‡§¶⋆♠♣♢♦♥♡✉]")
END_OF_AUTHORS = re.compile(r"(?i)a ?bstract|summary|摘 ?要|(?:1|I)?\.? ?introduction")
_TITLE_WITHIN = 0.6
"""The share of the page's height in which the title is looked for."""
_MASTHEAD_END = re.compile(r"(?i)journal home ?page: ?(?:www|http)")
_MASTHEAD_LINES = 6
_JOURNAL_AND_VOLUME = re.compile(r"(\D{4,}?),? (?:\d+|xxx) ?\((?:\d{4}|xxxx)\)")
_TITLE_OVER_TEXT = 1.35
"""Authors and headings are set at up to 1.3 times the size of the text."""
_SMALL_CAPITAL = 0.87


def find_title(lines: list[Line], page_height: float) -> list[Line]:
    """The largest words in the upper part of the page, above the abstract."""
    upright = sorted((line for line in lines if not line.angle), key=lambda line: line.baseline)
    end = next(
        (line.top for line in upright[1:] if END_OF_AUTHORS.fullmatch(line.text)),
        _TITLE_WITHIN * page_height,
    )
    upper = _below_masthead([line for line in upright if line.top < end])
    candidates = _without_notes([line for line in upper if not _NO_TITLE.match(line.text)], upright)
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


def _below_masthead(lines: list[Line]) -> list[Line]:
    """A journal prints its name large, above its address or as the running head has it."""
    addresses = [index for index, line in enumerate(lines) if _MASTHEAD_END.match(line.text)]
    names = {found[1] for line in lines[:3] if (found := _JOURNAL_AND_VOLUME.match(line.text))}
    start = addresses[0] + 1 if addresses and addresses[0] < _MASTHEAD_LINES else 0
    return [line for line in lines[start:] if line.text not in names]


def _without_notes(candidates: list[Line], page: list[Line]) -> list[Line]:
    """A reader's note or a library's stamp is drawn last, onto a page that has its title."""
    if not candidates:
        return []
    halfway = median(word.order for line in page for word in line.words)
    original = [line for line in candidates if line.words[0].order <= halfway]
    least = _TITLE_OVER_TEXT * median(line.size for line in page for _ in line.words)
    titles = [line for line in original if line.size >= least and len(line.words) > 1]
    if not titles:
        return candidates
    top = max(titles, key=lambda line: line.size).top
    return [line for line in candidates if line.baseline > top or line in original]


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
    text = NOTE_MARKS.sub(_keep_inner_star, marked_text(_in_true_case(lines))[0])
    text = re.sub(r"(?<=[a-z]{3})\^\{\d\}$", "", text)
    return " ".join(re.sub(r"[\^_]\{([^}]*)\}", r"\1", text).split()) or None


def _in_true_case(lines: list[Line]) -> list[Line]:
    """Small capitals are often drawn as capitals of a smaller size: `LORA` was `LoRA`."""
    words = [word for line in lines for word in line.words]
    small = _SMALL_CAPITAL * max((word.size for word in words), default=0)
    lowered = {
        glyph
        for word in words
        for glyph in word.glyphs
        if glyph.size < small and glyph.text.isupper() and abs(glyph.y - word.baseline) < 0.1
    }
    is_mixed = any(word.size > small and not lowered.isdisjoint(word.glyphs) for word in words)
    if not is_mixed or not all(line.text.isupper() for line in lines):
        return lines

    def cased(word: Word) -> Word:
        glyphs = [replace(g, text=g.text.lower()) if g in lowered else g for g in word.glyphs]
        return word_of(glyphs, word.order)

    return [line_of(list(map(cased, line.words))) for line in lines]


def _keep_inner_star(mark: re.Match[str]) -> str:
    """The star of `A* Search` is no footnote mark."""
    inside = mark.end() < len(mark.string)
    return "*" if inside and mark[0].strip("^{}") in "*∗" else ""
