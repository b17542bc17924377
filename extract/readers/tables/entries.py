"""A grid whose cells have been read one by one, as numbers, fillers or text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kg.extract.readers.tables.grid import Grid, GridCell, Rule
from kg.extract.readers.tables.markup import clean_label
from kg.extract.readers.tables.numbers import MAX_NUMBER_LENGTH, Number, parse_number

# A rule across this share of the columns parts the table; a shorter one underlines a header.
FULL_RULE_SHARE = 0.9

_FILLER = re.compile(
    r"(?:[-–—−_?/\\.·…∼~ ]|n/?\.?a\b|\boo[mt]\b|\bnan\b|\bn/r\b)+%?", re.IGNORECASE
)
_GARBLED_NUMBER = re.compile(r"\d+\.\d+[\d.%±()/ ]*")
_TICK = re.compile(r"[✓✔√✗✘✕×xX●•○◦∘+ ]{1,3}|yes|no|y|n", re.IGNORECASE)
_MEAN = re.compile(r"(?:mean|average|avg)\.?", re.IGNORECASE)
_STARTS_AS_NUMBER = re.compile(r"(?:\W|_|n/?\.?a\b|oo[mt]|nan|n/r)*+\d", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(?<![\d,])\d+,\d{1,2}(?![\d,])")
_DECIMAL_POINT = re.compile(r"\d\.\d")
_BRACKETED = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
_SEPARATORS = tuple(
    map(re.compile, (r"(?<!\+)/", r"\|", r"→|->", r";", r", ", r",(?=\d*\.\d|-)", r"\\"))
)
_FUSED_PART = re.compile(r"[^ /]+(?: ?± ?[^ /]+|(?<=±) [^ /]+)?(?: \([^()]*\))?")


@dataclass(frozen=True, slots=True)
class Part:
    """One of the numbers in a cell, or the filler that stands in its place."""

    start: int
    text: str
    number: Number | None


@dataclass(slots=True, eq=False)
class Entry:
    cell: GridCell
    text: str
    marks: tuple[str, ...]
    parts: tuple[Part, ...]
    """Empty unless the cell holds numbers."""
    is_filler: bool
    """A dash or the like, which stands where a number is missing."""
    columns: range
    """Those that it spans. A header's may turn out wider than its cell's."""

    @property
    def rows(self) -> range:
        return range(self.cell.row, self.cell.row + self.cell.row_span)

    @property
    def is_text(self) -> bool:
        return not self.parts and not self.is_filler

    @property
    def is_tick(self) -> bool:
        return _TICK.fullmatch(self.text) is not None

    @property
    def is_mean(self) -> bool:
        return _MEAN.fullmatch(self.text) is not None

    @property
    def number(self) -> Number | None:
        return next((part.number for part in self.parts if part.number), None)

    @property
    def decimals(self) -> int:
        number = self.number
        return max(0, -int(number.value.as_tuple().exponent)) if number else 0


class Sheet:
    """The entries of a grid by position, and its rules."""

    def __init__(self, grid: Grid, noted: frozenset[str]) -> None:
        cells = sorted((c for c in grid.cells if c.text.strip()), key=lambda c: (c.row, c.column))
        decimal_comma = _uses_decimal_comma(cells)
        self.entries = [_read(cell, noted, decimal_comma) for cell in cells]
        self.height = max((cell.row + 1 for cell in cells), default=0)
        self.width = max((entry.columns.stop for entry in self.entries), default=0)
        self.rows: list[list[Entry]] = [[] for _ in range(self.height)]
        """The entries that start in each row."""
        self._at: dict[tuple[int, int], Entry] = {}
        for entry in self.entries:
            self.rows[entry.cell.row].append(entry)
            self.place(entry)
        self.rules: dict[int, list[Rule]] = {}
        for rule in grid.rules:
            self.rules.setdefault(rule.row, []).append(rule)
        self.full_rules = {row for row, rules in self.rules.items() if self._is_full(rules)}

    def place(self, entry: Entry) -> None:
        for row in range(entry.cell.row, min(entry.rows.stop, self.height)):
            for column in entry.columns:
                self._at[row, column] = entry

    def at(self, row: int, column: int) -> Entry | None:
        return self._at.get((row, column))

    def down(self, column: int, rows: Iterable[int]) -> Iterator[Entry]:
        """The distinct entries that cover a column in these rows."""
        previous = None
        for row in rows:
            entry = self._at.get((row, column))
            if entry is not None and entry is not previous:
                yield entry
                previous = entry

    def is_ruled(self, row: int, column: int) -> bool:
        return any(r.first_column <= column <= r.last_column for r in self.rules.get(row, ()))

    def _is_full(self, rules: list[Rule]) -> bool:
        return any(
            rule.first_column == 0 and rule.last_column + 1 >= self.width * FULL_RULE_SHARE
            for rule in rules
        )


def _uses_decimal_comma(cells: list[GridCell]) -> bool:
    text = "\n".join(cell.text for cell in cells)
    return "," in text and len(_DECIMAL_COMMA.findall(text)) > len(_DECIMAL_POINT.findall(text)) + 1


def _read(cell: GridCell, noted: frozenset[str], decimal_comma: bool) -> Entry:
    columns = range(cell.column, cell.column + cell.column_span)
    number = parse_number(cell.text, decimal_comma)
    if number is not None:
        return Entry(
            cell, number.text, number.marks, (Part(0, number.text, number),), False, columns
        )
    text, marks = clean_label(cell.text, noted)
    is_filler = not text or _FILLER.fullmatch(text) is not None
    parts = () if is_filler else _split(cell.text, decimal_comma)
    # Digits that cannot be read, as in `74.411.0`, still do not make their column one of labels.
    is_filler |= not parts and cell.column > 0 and _GARBLED_NUMBER.fullmatch(text) is not None
    return Entry(cell, text, marks, parts, is_filler, columns)


def _split(text: str, decimal_comma: bool) -> tuple[Part, ...]:
    """The parts of `88.1/90.3` or `88.1 / -`."""
    if len(text) > 2 * MAX_NUMBER_LENGTH or not _STARTS_AS_NUMBER.match(text):
        return ()
    if _BRACKETED.fullmatch(text) and text[0] == "(":
        text = f" {text[1:-1]} "
    masked = _BRACKETED.sub(lambda bracketed: "#" * len(bracketed[0]), text)
    for separator in _SEPARATORS:
        cuts = list(separator.finditer(masked))
        if not cuts:
            continue
        starts = [0, *(cut.end() for cut in cuts)]
        ends = [*(cut.start() for cut in cuts), len(text)]
        parts = [
            Part(start, text[start:end].strip(), parse_number(text[start:end], decimal_comma))
            for start, end in zip(starts, ends, strict=True)
        ]
        if _are_numbers(parts):
            return tuple(parts)
    return _unfuse(text) if " " in text and "." in text and "," not in text else ()


def _unfuse(text: str) -> tuple[Part, ...]:
    """The parts of `88.1 90.3`, where a reader took neighbouring cells for one."""
    parts = [Part(n.start(), n[0], parse_number(n[0])) for n in _FUSED_PART.finditer(text)]
    whole = sum(part.number is not None and "." not in part.text for part in parts)
    is_range = len(parts) == 3 and parts[0].number and parts[2].number and not parts[1].number
    return tuple(parts) if _are_numbers(parts) and 2 * whole < len(parts) and not is_range else ()


def _are_numbers(parts: list[Part]) -> bool:
    return any(part.number for part in parts) and all(
        part.number or not part.text or _FILLER.fullmatch(part.text) for part in parts
    )
