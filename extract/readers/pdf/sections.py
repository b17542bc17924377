"""Running text cut into abstract, sections and bibliography."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from kg.extract.readers.pdf.text import TextLine

_NUMBERED = re.compile(
    r"(?:Appendix )?(?P<number>(?:\d{1,2}|[A-H])(?:\.\d{1,2}){0,3}|[IVX]{1,5})[.:]? +"
    r"(?P<name>(?:[A-Z\u4e00-\u9fff]|\dD).{2,90})$"
)
_USUAL_HEADING = re.compile(
    r"(?i)(?:abstract|introduction|background|related works?|methods?|methodology|experiments?"
    r"|experimental (?:results|setup)|evaluation|results(?: and discussion)?|discussion"
    r"|conclusions?|limitations|acknowledge?ments?|appendix(?: [A-Z])?|appendices"
    r"|supplementary materials?|references|bibliography|literature cited|参考文献)[.:]?$"
)
_BIBLIOGRAPHY = re.compile(r"(?i)(?:references?|bibliography|literaturecited|参考文献)[.:]?$")
_ABSTRACT = re.compile(r"(?:A ?bstract|A ?BSTRACT|摘 ?要)(?:\s*[.:—–\-：]\s*|\s*$|\s+(?=[A-Z]))")
_AFTER_ABSTRACT = re.compile(
    r"(?i)(?:key ?words|index terms|ccs concepts|categories and subject)\b"
)
_MARGIN_LINES = 2
_MAX_FRONT_LINES, _MAX_ABSTRACT_LINES = 60, 45


@dataclass(slots=True)
class Passage:
    heading: str
    page: int
    lines: list[TextLine] = field(default_factory=list)

    @property
    def is_bibliography(self) -> bool:
        return bool(_BIBLIOGRAPHY.match(self.heading.replace(" ", "")))


def body_size(lines: list[TextLine]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text) if len(line.text) > 30 else 1
    return sizes.most_common(1)[0][0] if sizes else 10.0


def joined(lines: list[TextLine]) -> str:
    """One text, in which words that a line's end has broken are whole again."""
    pieces: list[str] = []
    for line in lines:
        last = pieces[-1] if pieces else ""
        word = last[last.rfind(" ") + 1 :]
        if last.endswith("-") and len(word) > 1:
            broken = word[-2].islower() and line.text[0].islower()
            if broken and "-" not in word[:-1] and "/" not in word:
                pieces[-1] = last[:-1]
        elif last and not _is_broken_link(word, line.text):
            pieces.append(" ")
        pieces.append(line.text)
    return "".join(pieces)


def page_turns(lines: list[TextLine], first: int | None) -> tuple[tuple[int, int], ...]:
    """Where each page after the first starts in the joined lines, to within a hyphen."""
    turns, place = [], 0
    for page, group in groupby(lines, key=lambda line: line.page):
        if place or page != first:
            turns.append((place, page))
        on_page = list(group)
        text = joined(on_page)
        place += len(text) + (-1 if text.endswith("-") else 1)
    return tuple(turns)


def _is_broken_link(word: str, rest: str) -> bool:
    if not re.search(r"https?:|www\.|github\.|10\.\d{4}/", word) and word not in ("http", "https"):
        return False
    first = rest.split(" ", 1)[0]
    if word.endswith((":", "//", "_", "=", "~", "www.", "github.", ".com/")) or first[0] in "/_:":
        return True
    if "http" in first:
        return False
    looks_like_path = bool(re.search(r"[/_]|\w[.\-]\w", first)) or first == rest
    return word.endswith(("/", ".")) and looks_like_path and (word[-1] == "/" or first[0].islower())


def without_furniture(pages: list[list[TextLine]]) -> list[TextLine]:
    """All upright lines but running heads, page numbers and line numbers."""

    def key(line: TextLine) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text).strip(), round(line.top / 5)

    outermost: list[TextLine] = []
    for lines in pages:
        ordered = sorted((line for line in lines if line.upright), key=lambda line: line.top)
        outermost += {*ordered[:_MARGIN_LINES], *ordered[-_MARGIN_LINES:]}
    counts = Counter(map(key, outermost))
    repeated = min(3, max(2, len(pages) // 2))
    furniture = {line for line in outermost if counts[key(line)] >= repeated}
    return [
        line
        for lines in pages
        for line in lines
        if line.upright and line not in furniture and not line.text.isdigit()
    ]


def split_passages(lines: list[TextLine]) -> list[Passage]:
    """The first passage, without a heading, holds the title and the authors."""
    size = body_size(lines)
    passages = [Passage("", 1)]
    heading_line: TextLine | None = None
    opening = next((line for line in lines[:_MAX_FRONT_LINES] if _ABSTRACT.match(line.text)), None)
    for line in lines:
        current = passages[-1]
        abstract = _ABSTRACT.match(line.text) if len(passages) == 1 and line.page <= 3 else None
        if abstract:
            line.text = line.text[abstract.end() :]
            passages.append(Passage("Abstract", line.page, [line] if line.text else []))
        elif len(passages) == 1 and opening and opening.page == 1 and line.top < opening.top:
            current.lines.append(line)  # An affiliation such as `1 NVIDIA` is no heading.
        elif heading := _heading(line, size, passages):
            passages.append(Passage(heading, line.page))
            heading_line = line
        elif heading_line and not current.lines and _goes_on(heading_line, line, size):
            current.heading = joined([heading_line, line]).split(" ", 1)[-1]
            heading_line = None
        else:
            current.lines.append(line)
    return passages


def _heading(line: TextLine, size: float, passages: list[Passage]) -> str | None:
    text = line.text
    if len(text) > 100 or line.size < 0.78 * size:
        return None
    if text[-1].isdigit() and line.width > (0.75 * len(text) + 4) * line.size:
        return None  # A line of the contents, with its page number far to the right.
    numbered = _NUMBERED.match(text)
    name = numbered["name"] if numbered else text
    larger = line.size > 1.08 * size
    stands_out = line.bold or larger or name.isupper()
    if _USUAL_HEADING.match(name):
        is_run_in = name.endswith((".", ":")) and not larger
        return name.rstrip(".:") if (stands_out or numbered) and not is_run_in else None
    in_front_matter = len(passages) == 1 and line.page == 1
    if line.size < 0.88 * size or sum(map(str.isalpha, name)) < 0.6 * len(name):
        return None
    if not numbered:
        is_appendix = passages[-1].is_bibliography and line.bold and line.size > 1.15 * size
        wide_and_bold = (
            line.bold and line.size > 1.15 * size and len(passages) > 1 and line.page > 1
        )
        return (
            text if (is_appendix or wide_and_bold) and text[0].isupper() and len(text) > 5 else None
        )
    if in_front_matter and numbered["number"] not in ("1", "I"):
        return None
    if stands_out and not (in_front_matter and not line.bold and not name.isupper()):
        return name.rstrip(".")
    # Subsections are often set in italics, or as plain text.
    plain = "." in numbered["number"] or text[1:3] == ". " and text[0].isalpha()  # noqa: RUF021
    short = len(name) < 50 and not re.search(r"[.,;]|-$", name)
    return name if plain and short and not passages[-1].is_bibliography else None


def _goes_on(heading: TextLine, line: TextLine, size: float) -> bool:
    return (
        bool(_NUMBERED.match(heading.text))
        and (line.bold or line.size > 1.08 * size)
        and abs(line.size - heading.size) < 0.2
        and line.top - heading.bottom < 0.35 * line.size
        and line.left > heading.left + 5
    )


def take_abstract(passages: list[Passage]) -> str:
    """Removes the abstract from the passages. What follows it under no heading stays."""
    labelled = next((p for p in passages[:3] if p.heading.lower() == "abstract"), None)
    passage = labelled or passages[0]
    lines = passage.lines
    start = 0 if labelled else next((i for i in range(len(lines)) if _opens_prose(lines, i)), None)
    if start is None or not lines:
        return ""
    size = body_size(lines[start : start + 5])
    end = start
    while end < min(len(lines), start + _MAX_ABSTRACT_LINES):
        line = lines[end]
        if _AFTER_ABSTRACT.match(line.text):
            break
        if end > start + 2 and lines[end - 1].text.endswith("."):
            far = abs(line.top - lines[end - 1].bottom) > 1.3 * size
            if far or abs(line.size - size) > 0.08 * size:
                break
        end += 1
    passage.heading, passage.lines = "", lines[end:]
    return joined(lines[start:end])


def _opens_prose(lines: list[TextLine], index: int) -> bool:
    run = lines[index : index + 3]
    return len(run) == 3 and all(len(re.findall(r" [a-z]{2,}", line.text)) >= 4 for line in run)
