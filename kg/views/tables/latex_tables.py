"""Tables for booktabs that fit the page: text wraps, and what is too wide or long is split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from kg.views.files.latex_text import latex_text, width

PAGE_WIDTH = 38.0
"""In em of \\footnotesize, which the standard classes hold at every font size."""
PAGE_LINES = 40
GAP = 0.8
WIDEST_TEXT = 10.0
"""Text gets more where a table leaves room."""
LONGEST_WORD = 6.0
CITATION_WIDTH = 2.5

_BREAK = r"\allowbreak{}"


@dataclass(frozen=True)
class Text:
    text: str
    is_bold: bool = False
    mark: str = ""
    cite: str | None = None

    @property
    def width(self) -> float:
        marked = width(self.text) * (1.15 if self.is_bold else 1) + 0.8 * width(self.mark)
        return marked + CITATION_WIDTH * bool(self.cite)

    def latex(self) -> str:
        text = " ".join(map(_breakable, self.text.split()))
        text = rf"\textbf{{{text}}}" if self.is_bold else text
        text += rf"\textsuperscript{{{latex_text(self.mark)}}}" if self.mark else ""
        return rf"{text} \cite{{{self.cite}}}" if self.cite else text


Line = Sequence[Text | None]
Section = tuple[str, Sequence[Line]]
"""Rows under a heading, which may be empty."""


@dataclass(frozen=True)
class Part:
    """As much of a table as a page holds."""

    latex: str
    cells: list[Text]


def fitted(
    header: Sequence[str],
    sections: Sequence[Section],
    numeric: Sequence[bool],
    *,
    keys: int = 1,
    missing: str = "",
) -> Iterator[Part]:
    """The first `keys` columns stand in every part. A row with nothing else in one is left out."""
    lines = [line for _, rows in sections for line in rows]
    widths = [
        _column_width(name, [line[at] for line in lines], numeric[at])
        for at, name in enumerate(header)
    ]
    for places in _across(widths, keys):
        table = _Table([header[at] for at in places], [numeric[at] for at in places], missing)
        kept = [
            (
                heading,
                [[row[at] for at in places] for row in rows if _says_more(row, places[keys:])],
            )
            for heading, rows in sections
        ]
        yield from table.parts([widths[at] for at in places], kept)


def _says_more(row: Line, places: Sequence[int]) -> bool:
    return not places or any(row[at] for at in places)


def _column_width(name: str, cells: Sequence[Text | None], is_numeric: bool) -> float:
    pieces = [_least_width(word) for word in name.split()]
    widest = max((cell.width for cell in cells if cell), default=1.0)
    return round(max([widest if is_numeric else min(widest, WIDEST_TEXT), *pieces]) + 0.15, 1)


def _across(widths: Sequence[float], keys: int) -> Iterator[list[int]]:
    """The columns of each part, about evenly."""
    first = list(range(min(keys, len(widths))))
    room = PAGE_WIDTH + GAP - sum(widths[at] + GAP for at in first)
    total = sum(each + GAP for each in widths[keys:])
    share = total / max(ceil(total / room), 1)
    places, used = list[int](), 0.0
    for at in range(keys, len(widths)):
        if places and (used + widths[at] + GAP > room or used >= share):
            yield first + places
            places, used = [], 0.0
        places.append(at)
        used += widths[at] + GAP
    yield first + places


@dataclass(frozen=True)
class _Table:
    header: list[str]
    numeric: list[bool]
    missing: str

    def parts(self, widths: list[float], sections: Sequence[Section]) -> Iterator[Part]:
        spare = PAGE_WIDTH - sum(widths) - GAP * (len(widths) - 1)
        wide = [at for at, w in enumerate(widths) if w >= WIDEST_TEXT and not self.numeric[at]]
        for at in wide:
            widths[at] += min(max(spare, 0) / len(wide), WIDEST_TEXT)
        whole = sum(widths) + GAP * (len(widths) - 1)
        body, cells, height = list[str](), list[Text](), 0.0
        for heading, rows in sections:
            heights = [max(map(_height, row, widths)) for row in rows]
            for place, (row, more) in enumerate(zip(rows, heights, strict=True)):
                # A group that fits on a page is kept together.
                needed = sum(heights) + 1 if not place and sum(heights) < PAGE_LINES else more
                if body and height + needed > PAGE_LINES:
                    yield Part(self._tabular(widths, body), cells)
                    body, cells, height = [], [], 0.0
                if not (place and body):
                    body.append("\\midrule\n" + self._heading(heading, whole))
                    height += 0.5 + bool(heading) * _height(Text(heading), whole)
                body.append(self._line([c.latex() if c else self.missing for c in row]))
                cells += filter(None, row)
                height += more
        yield Part(self._tabular(widths, body or ["\\midrule\n"]), cells)

    def _heading(self, heading: str, whole: float) -> str:
        text = rf"\raggedright\itshape {Text(heading).latex()}"
        spanning = rf"\multicolumn{{{len(self.header)}}}{{@{{}}p{{{whole:.1f}em}}@{{}}}}{{{text}}}"
        return f"{spanning} \\tabularnewline\n" if heading else ""

    def _line(self, cells: Sequence[str]) -> str:
        pairs = zip(cells, self.numeric, strict=True)
        aligned = (cell if is_numeric else rf"\raggedright {cell}" for cell, is_numeric in pairs)
        return " & ".join(aligned) + " \\tabularnewline\n"

    def _tabular(self, widths: Sequence[float], body: Sequence[str]) -> str:
        kinds, names = [], []
        for name, size, is_numeric in zip(self.header, widths, self.numeric, strict=True):
            kinds.append("r" if is_numeric else f"p{{{size:.1f}em}}")
            lines = r"\\".join(Text(line).latex() for line in name.split("\n"))
            side = "left" if is_numeric else "right"
            names.append(rf"\parbox[b]{{{size:.1f}em}}{{\ragged{side} {lines}\strut}}")
        return (
            f"\\footnotesize\\setlength{{\\tabcolsep}}{{{GAP / 2}em}}%\n"
            f"\\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}\n\\toprule\n"
            f"{' & '.join(names)} \\tabularnewline\n{''.join(body)}\\bottomrule\n\\end{{tabular}}"
        )


def _height(cell: Text | None, room: float) -> int:
    return 1 if not cell or cell.width <= room else ceil(1.25 * cell.width / room)


def _pieces(word: str) -> list[str]:
    """Cut after a hyphen, and wherever it would be too long for a column."""
    pieces = [""]
    for character in word:
        if pieces[-1].endswith(("-", "/")) or width(pieces[-1] + character) > LONGEST_WORD:
            pieces.append("")
        pieces[-1] += character
    return pieces


def _least_width(word: str) -> float:
    return width(word) if width(word) <= LONGEST_WORD else max(map(width, _pieces(word)))


def _breakable(word: str) -> str:
    if width(word) <= LONGEST_WORD:
        return latex_text(word)
    pieces = map(latex_text, _pieces(word))
    return "".join(p if p.endswith("-") else p + _BREAK for p in pieces).removesuffix(_BREAK)
