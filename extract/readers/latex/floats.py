"""Finds a paper's tables, and gives each its number, caption and notes."""

import re
from dataclasses import dataclass, field

from kg.extract.readers.latex.scanning import (
    Environment,
    environments,
    read_argument,
    read_arguments,
    read_option,
    without_environments,
)
from kg.extract.readers.latex.tabular import TABULARS
from kg.ontology.support.errors import UnreadablePaperError

FLOATS = r"(?:wrap|sideways|SC|margin|floating)?(?:table|figure)\*?"
MAX_LAYOUT_DEPTH = 3
MAX_PARTS = 500

_CAPTION = re.compile(
    r"\\(?:captionof\*?\s*\{(?P<kind>\w+)\}|(?:table|tab|top|bottom)?caption(?![a-zA-Z])"
    r"(?P<starred>\*)?|tbl(?![a-zA-Z])|(?P<sub>subcaption)(?![a-zA-Z])\*?)"
)
_SUBFLOAT = re.compile(r"\\(?:subfloat|subtable|subfigure|subcaptionbox)(?![a-zA-Z])")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_NUMBERING = re.compile(
    r"\\(?:tablenumbering|(?P<counter>setcounter|addtocounter)\s*\{table\})|\\ContinuedFloat"
)
_COUNTER = re.compile(r"\\(arabic|Roman|roman|Alph|alph)\s*\{table\}")
_ROMAN_CLASS = re.compile(
    r"\\documentclass\s*(?:\[(?![^\[\]]*compsoc)[^\[\]]*\])?\s*\{[^{}]*(?:IEEEtran|ieeeconf|revtex)"
)
_ROMAN_DIGITS = {100: "C", 90: "XC", 50: "L", 40: "XL", 10: "X", 9: "IX", 5: "V", 4: "IV", 1: "I"}


@dataclass(slots=True)
class Tabular:
    name: str
    content: str
    start: int
    end: int
    part: str = ""
    """The letter of its subtable."""
    subcaption: str = ""
    notes: str = ""


@dataclass(slots=True)
class Float:
    """A caption with its tabulars. All text is still LaTeX."""

    start: int
    is_table: bool
    caption: str = ""
    is_numbered: bool = False
    number: str = ""
    tabulars: list[Tabular] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """The names given by `\\label`, each with the letter of its subtable if it has one."""


@dataclass(frozen=True, slots=True)
class _Caption:
    start: int
    end: int
    text: str
    kind: str | None
    is_starred: bool


def find_floats(source: str, body_start: int) -> list[Float]:
    """The captioned tables, and the figures and bare tabulars that may be tables too."""
    body = source[body_start:]
    floats: list[Float] = []
    for block in environments(body, f"{FLOATS}|minipage|center|threeparttable|{TABULARS}"):
        text = body[block.start : block.end]
        # A box outside a float may stand in a figure that a macro opened.
        is_box = block.name in ("minipage", "center")
        is_table = bool(environments(text, TABULARS)) if is_box else "figure" not in block.name
        floats += _read_block(text, body_start + block.start, is_table)
    _number(floats, source)
    return floats


def _read_block(text: str, offset: int, is_table: bool) -> list[Float]:
    tabulars = _tabulars(text)
    if is_table and not tabulars:
        tabulars = [
            Tabular(
                array.name, text[array.content_start : array.content_end], array.start, array.end
            )
            for array in environments(text, "array")
        ]
    parts = _subtables(text)
    if max(len(tabulars), len(parts), text.count("\\caption")) > MAX_PARTS:
        raise UnreadablePaperError(f"one of its floats has more than {MAX_PARTS} parts")
    captions = [c for c in _captions(text) if not any(s <= c.start < e for s, e, _ in parts)]
    subcaptions = [caption for caption in captions if caption.kind == "sub"]
    captions = [caption for caption in captions if caption.kind != "sub"]
    if not captions and not tabulars:
        return []
    floats = [
        Float(offset + c.start, c.kind == "table" if c.kind else is_table, c.text, not c.is_starred)
        for c in captions
    ] or [Float(offset, is_table)]
    boxes = environments(text, "minipage") if len(captions) + len(subcaptions) > 1 else []
    for tabular in tabulars:
        owner = floats[_owner(tabular, captions, tabulars, boxes)]
        owner.tabulars.append(tabular)
        inside = [i for i, (start, end, _) in enumerate(parts) if start <= tabular.start < end]
        if inside:
            tabular.part, tabular.subcaption = _letter(inside[0]), parts[inside[0]][2]
        elif subcaptions:
            index = _owner(tabular, subcaptions, tabulars, boxes)
            tabular.part, tabular.subcaption = _letter(index), subcaptions[index].text
    for label in _LABEL.finditer(text):
        owner = floats[max(0, sum(caption.start < label.start() for caption in captions) - 1)]
        inside = [i for i, (start, end, _) in enumerate(parts) if start <= label.start() < end]
        owner.labels[label[1].strip()] = _letter(inside[0]) if inside else ""
    _attach_notes(text, tabulars, captions + subcaptions)
    return floats


def _letter(index: int) -> str:
    return chr(ord("a") + index % 26)


def _tabulars(text: str, offset: int = 0, depth: int = 0) -> list[Tabular]:
    """The tabulars that hold cells, and not those that only arrange other tabulars."""
    found = []
    for outer in environments(text, TABULARS):
        content = text[outer.content_start : outer.content_end]
        inner = []
        if "\\begin" in content and depth < MAX_LAYOUT_DEPTH:
            inner = _tabulars(content, offset + outer.content_start, depth + 1)
            inner = [t for t in inner if t.content.count("&") > 2 and "\\\\" in t.content]
        if inner and 2 * sum(t.content.count("&") for t in inner) > content.count("&"):
            found += inner
        else:
            found.append(Tabular(outer.name, content, offset + outer.start, offset + outer.end))
    return found


def _captions(text: str) -> list[_Caption]:
    captions = []
    for command in _CAPTION.finditer(text):
        (caption,), end = read_arguments(text, command.end(), "om")
        # A caption that lost its closing brace must not swallow the table.
        if cut := re.search(r"\\begin\s*\{tabular.*&", caption, re.DOTALL):
            caption, end = caption[: cut.start()], end - len(caption) + cut.start()
        kind = "sub" if command["sub"] or command["kind"] == "subtable" else command["kind"]
        captions.append(_Caption(command.start(), end, caption, kind, bool(command["starred"])))
    if "\\endfirsthead" in text:
        return captions[:1]
    return [caption for caption in captions if not caption.is_starred] or captions[:1]


def _subtables(text: str) -> list[tuple[int, int, str]]:
    """The start, end and caption of each lettered part."""
    parts = []
    for part in environments(text, "subtable|subfigure"):
        captions = _captions(text[part.start : part.end])
        parts.append((part.start, part.end, captions[0].text if captions else ""))
    for command in _SUBFLOAT.finditer(text):
        if command[0].endswith("box"):
            (caption, _), end = read_arguments(text, command.end(), "omoom")
        else:
            first, end = read_option(text, command.end())
            second, end = read_option(text, end)
            caption, end = second or first or "", read_argument(text, end)[1]
        parts.append((command.start(), end, caption))
    return sorted(parts)


def _owner(
    tabular: Tabular, captions: list[_Caption], tabulars: list[Tabular], boxes: list[Environment]
) -> int:
    """The index of the caption that belongs to a tabular."""
    candidates = [i for i, c in enumerate(captions) if c.kind != "figure"] or [0]
    for box in boxes:
        if box.start <= tabular.start < box.end:
            candidates = [
                i for i in candidates if captions and box.start <= captions[i].start < box.end
            ] or candidates
            tabulars = [other for other in tabulars if box.start <= other.start < box.end]
    if len(candidates) == 1:
        return candidates[0]
    before = [index for index in candidates if captions[index].start < tabular.start]
    if captions[candidates[0]].start < tabulars[0].start:
        return before[-1] if before else candidates[0]
    return candidates[min(len(before), len(candidates) - 1)]


def _attach_notes(text: str, tabulars: list[Tabular], captions: list[_Caption]) -> None:
    for tabular, following in zip(tabulars, [*tabulars[1:], None], strict=False):
        end = following.start if following else len(text)
        pieces, position = [], tabular.end
        for caption in sorted(captions, key=lambda caption: caption.start):
            if position <= caption.start < end:
                pieces.append(text[position : caption.start])
                position = caption.end
        tabular.notes = without_environments(" ".join([*pieces, text[position:end]]), "tikzpicture")


def _number(floats: list[Float], source: str) -> None:
    style = "\\Roman{table}" if _ROMAN_CLASS.search(source) else "\\arabic{table}"
    changes = list(_NUMBERING.finditer(source))[::-1]
    tables = figures = 0
    for item in floats:
        while changes and changes[-1].start() < item.start:
            change = changes.pop()
            argument = read_argument(source, change.end())[0].strip()
            if change[0] == "\\tablenumbering":
                style = argument if _COUNTER.search(argument) else style
            elif not change["counter"]:
                tables -= item.is_table
            elif re.fullmatch(r"-?\d{1,3}", argument):
                tables = int(argument) + (tables if change["counter"] == "addtocounter" else 0)
        if item.is_numbered and item.is_table:
            tables += 1
            item.number = _formatted(style, tables)
        elif item.is_numbered:
            figures += 1
            item.number = str(figures)


def _formatted(style: str, number: int) -> str:
    def counter(match: re.Match[str]) -> str:
        if match[1] == "arabic":
            return str(number)
        text = _letter(number - 1).upper() if match[1].lower() == "alph" else _roman(number)
        return text if match[1].istitle() else text.lower()

    return re.sub(r"\\thesection", "A", _COUNTER.sub(counter, style)).strip("{} ")


def _roman(number: int) -> str:
    text = ""
    for value, digits in _ROMAN_DIGITS.items():
        count, number = divmod(max(number, 0), value)
        text += digits * count
    return text
