"""The cells and rules of a `tabular` or one of its relatives."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from kg.extract.readers.latex.scanning import read_argument, read_arguments, read_option
from kg.extract.readers.latex.siunitx import with_plain_spread
from kg.extract.readers.latex.symbols import ENVIRONMENT_ARGUMENTS
from kg.extract.readers.latex.text import styled_text
from kg.extract.readers.tables.grid import MAX_CELLS, GridCell, Rule

TABULARS = r"tabular[*xy]?|longtable\*?|xltabular|(?:long)?tabu|tblr|booktabs|NiceTabular[*X]?"
MAX_COLUMNS = 200
MAX_ROW_SPAN = 200

_DELIMITER = re.compile(
    r"(?P<row>\\\\\*?(?:\s*\[\s*-?[\d.]*\s*(?:[a-z]{2}|\\[a-zA-Z]+)\s*\])?"
    # Tools that strip display mathematics leave `\2pt]` of `\\[2pt]`.
    r"|\\\s?-?[\d.]*\s?(?:pt|e[xm]|[mc]m|in)\]"
    r"|\\(?:tabularnewline|cr|crcr)\b)|(?P<open>\{|\\begin\b)|(?P<close>\}|\\end\b)|(?P<cell>&)|\\.",
    re.DOTALL,
)
_BETWEEN_ROWS = re.compile(r"\s*\\([a-zA-Z]+)\*?")
_FULL_RULES = dict.fromkeys(
    ("toprule", "midrule", "bottomrule", "hdashline", "dashedline"), "o"
) | dict.fromkeys(("hline", "shline", "thickhline", "Hline", "tabucline", "boldline"), "") | {
    "Xhline": "m", "hlineB": "m", "specialrule": "mmm", "hhline": "m", "tabucline": "om",
}  # fmt: skip
_PARTIAL_RULES = {
    "cline": "m",
    "cmidrule": "opm",
    "cdashline": "mo",
    "Xcline": "mm",
    "clineB": "mm",
}
_SPACING = {
    "noalign": "m", "addlinespace": "o", "arrayrulecolor": "om", "morecmidrules": "",
    "rule": "omm", "vspace": "m", "label": "m", "caption": "om", "endhead": "", "endfoot": "",
    "endfirsthead": "", "endlastfoot": "", "centering": "",
}  # fmt: skip
_LINE_BREAK = re.compile(r"\\\\(?:\[[^\[\]]*\])?")
_SCORE_LINE = re.compile(r"\d*\.\d.{0,20}|[-–—]")
_JOINERS = frozenset(".,±/")
_COLUMN_RANGE = re.compile(r"\s*(\d{1,3})\s*-+\s*(\d{1,3})\s*")
_SPAN = re.compile(r"\\(multicolumn|multirow(?:cell|thead)?|SetCell|Block)\b\*?")
_COUNT = re.compile(r"\s*(-?\d{1,4})")
_COLUMN_TYPE = re.compile(r"\\newcolumntype\s*\{?(\w)\}?")
_HIDES = re.compile(r"\\setbox|\\begin\{lrbox\}")
_STYLE = re.compile(r"\\(?:bfseries|bf|boldmath)\b|\\columncolor(?:\[\w+\])?\{[^{}]*\}|\$")
_ROW_STYLE = re.compile(r"\\(?:rowstyle|rowfont|setrow)\s*\{\s*\\bf")
_REPEATED_HEAD = re.compile(r"\\endfirsthead.*\\end(?:head|foot|lastfoot)\b", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Column:
    prefix: str = ""
    is_hidden: bool = False
    is_siunitx: bool = False
    joiner: str = ""
    """What joins it to the next column within one number, as in `r@{.}l`."""


def column_types(source: str) -> dict[str, str]:
    """What each `\\newcolumntype` stands for."""
    last = {match[1]: match.end() for match in _COLUMN_TYPE.finditer(source)}
    return {name: read_arguments(source, start, "oom")[0][0] for name, start in last.items()}


def read_tabular(
    name: str, content: str, labels: Mapping[str, str], types: Mapping[str, str]
) -> tuple[tuple[GridCell, ...], tuple[Rule, ...], bool]:
    """Reads what stands between `\\begin{name}` and its end, and says if columns were cut off."""
    content = (
        re.sub(r"^\s*(?:to|spread)\s*[^{]*", "", content) if name.endswith("tabu") else content
    )
    signature = ENVIRONMENT_ARGUMENTS.get(name, "om").rstrip("o")
    arguments, start = read_arguments(content, 0, signature)
    columns = _columns(_colspec(arguments[-1]), types)
    if name == "array":
        columns = [replace(column, prefix="$") for column in columns]
    cells: list[GridCell] = []
    rules: list[Rule] = []
    row, is_cut = 0, False
    for sources in _rows(_REPEATED_HEAD.sub("", content[start:], count=1)):
        sources[0], found = _take_rules(sources[0], row)
        rules += found
        for line in _stacked_rows(sources, labels):
            in_row = list(_row_cells(line, row, columns, labels))
            cells += [cell for cell in in_row if cell.column < MAX_COLUMNS]
            is_cut = is_cut or any(cell.column >= MAX_COLUMNS for cell in in_row)
            row += bool(in_row) or len(line) > 1
        if len(cells) > MAX_CELLS:
            break
    width = max((cell.column + cell.column_span for cell in cells), default=1)
    clipped = (replace(rule, last_column=min(rule.last_column, width - 1)) for rule in rules)
    return _settle_row_spans(cells, row), tuple(dict.fromkeys(clipped)), is_cut


def _colspec(argument: str) -> str:
    """tabularray may give the columns as one key among others."""
    key = re.search(r"\bcolspec\s*=", argument)
    return read_argument(argument, key.end())[0] if key else argument


def _columns(specification: str, types: Mapping[str, str], depth: int = 0) -> list[_Column]:
    columns: list[_Column] = []
    prefix, position = "", 0
    while position < len(specification) and len(columns) < MAX_COLUMNS and depth < 4:
        token, end = read_argument(specification, position)
        is_group = end - position > len(token) and specification[end - 1] == "}"
        position = max(end, position + 1)
        if is_group:
            continue
        if token in (">", "<", "@", "!"):
            argument, position = read_argument(specification, position)
            prefix += argument if token == ">" else ""
            if token == "@" and columns and (joiner := styled_text(argument, {}).text) in _JOINERS:
                columns[-1] = replace(columns[-1], joiner=joiner)
        elif token == "*":
            (count, repeated), position = read_arguments(specification, position, "mm")
            columns += _columns(repeated, types, depth + 1) * min(_count(count), MAX_COLUMNS)
        elif token in types:
            columns += _columns(types[token], types, depth + 1)
        elif token.isalpha() and token != "V":
            style = " ".join(_STYLE.findall(prefix))
            is_hidden = _HIDES.search(prefix) is not None
            columns.append(_Column(style and f"{style} ", is_hidden, is_siunitx=token == "S"))
            prefix, position = "", read_option(specification, position)[1]
    return columns[:MAX_COLUMNS]


def _count(text: str) -> int:
    count = _COUNT.match(text)
    return int(count[1]) if count else 1


def _rows(body: str) -> Iterator[list[str]]:
    """The sources of each row's cells."""
    delimiters = [d for d in _DELIMITER.finditer(body) if d.lastgroup]
    unclosed: list[int] = []
    nested: set[int] = set()
    inside: list[list[int]] = [[]]
    for index, delimiter in enumerate(delimiters):
        if delimiter.lastgroup == "open":
            unclosed.append(index)
            inside.append([])
        elif delimiter.lastgroup != "close":
            inside[-1].append(index)
        elif unclosed:
            unclosed.pop()
            nested.update(inside.pop())
    # A brace that never closes hides no delimiter, so it costs one cell and not the table.
    start, cells = 0, []
    for index, delimiter in enumerate(delimiters):
        if delimiter.lastgroup in ("row", "cell") and index not in nested:
            cells.append(body[start : delimiter.start()])
            start = delimiter.end()
            if delimiter.lastgroup == "row":
                yield cells
                cells = []
    yield [*cells, body[start:]]


def _stacked_rows(sources: list[str], labels: Mapping[str, str]) -> list[list[str]]:
    """One row whose label and scores each have three lines prints as three rows."""
    if sum("\\\\" in source for source in sources) < 2:
        return [sources]
    stacks = [
        [line for line in _LINE_BREAK.split(source) if styled_text(line, labels).text]
        for source in sources
    ]
    height = max(map(len, stacks))
    texts = [[styled_text(line, labels).text for line in s] for s in stacks if len(s) > 1]
    scores = [all(map(_SCORE_LINE.fullmatch, lines)) for lines in texts]
    if not any(scores) or scores[0] or any(len(lines) < height for lines in texts):
        return [sources]
    columns = [
        stack if len(stack) > 1 else [f"\\multirow{{{height}}}{{*}}{{}}{source}", *[""] * height]
        for source, stack in zip(sources, stacks, strict=True)
    ]
    is_spanning = any("\\multi" in source for source in sources)
    return [sources] if is_spanning else [list(line) for line in zip(*columns, strict=False)]


def _take_rules(source: str, row: int) -> tuple[str, list[Rule]]:
    """A row's first cell without the rules and spacing before it, and those rules."""
    rules = []
    position = 0
    while command := _BETWEEN_ROWS.match(source, position):
        name = command[1]
        signature = _FULL_RULES.get(name, _PARTIAL_RULES.get(name, _SPACING.get(name)))
        if signature is None:
            break
        arguments, position = read_arguments(source, command.end(), signature)
        if name in _PARTIAL_RULES:
            if span := _COLUMN_RANGE.fullmatch(arguments[0]):
                rules.append(Rule(row, int(span[1]) - 1, int(span[2]) - 1))
        elif name in _FULL_RULES or (name == "noalign" and "\\hrule" in arguments[0]):
            rules.append(Rule(row, 0, MAX_COLUMNS))
    return source[position:], rules


def _row_cells(
    sources: list[str], row: int, columns: list[_Column], labels: Mapping[str, str]
) -> Iterator[GridCell]:
    is_shaded = "\\rowcolor" in sources[0] and "{white}" not in sources[0]
    row_prefix = "\\bf " if _ROW_STYLE.search(sources[0]) else ""
    column = 0
    remaining = iter(sources)
    for source in remaining:
        row_span, column_span = _spans(source) if "\\" in source else (1, 1)
        is_own = column < len(columns) and "\\multicolumn" not in source
        style = columns[column] if is_own else _Column()
        if style.joiner and (second := next(remaining, None)) is not None:
            joiner = style.joiner if source.strip() and second.strip() else ""
            source = f"{{{source.strip()}}}{joiner}{{{second.strip()}}}"
            column_span = 1 + _spans(second)[1]
        source = with_plain_spread(source) if style.is_siunitx else source
        styled = styled_text(row_prefix + style.prefix + source, labels)
        if styled.text and not style.is_hidden:
            yield GridCell(
                text=styled.text,
                row=row,
                column=column,
                row_span=row_span,
                column_span=column_span,
                bold=styled.bold,
                underlined=styled.underlined,
                shaded=styled.shaded or is_shaded,
            )
            if column >= MAX_COLUMNS:
                break
        column += 1 if "\\SetCell" in source or "\\Block" in source else column_span


def _spans(source: str) -> tuple[int, int]:
    """The rows (negative if upwards) and columns that a cell spans."""
    rows = columns = 1
    for command in _SPAN.finditer(source.partition("\\begin")[0]):
        if command[1] == "SetCell":
            keys = dict(
                re.findall(r"([rc])\s*=\s*(\d+)", read_option(source, command.end())[0] or "")
            )
            rows, columns = _count(keys.get("r", "")), _count(keys.get("c", ""))
            continue
        (count,), _ = read_arguments(source, command.end(), "om")
        if command[1] == "Block":
            rows, columns = _count(count), _count(count.partition("-")[2])
        elif command[1] == "multicolumn":
            columns = _count(count)
        else:
            rows = _count(count)
    return max(-MAX_ROW_SPAN, min(rows, MAX_ROW_SPAN)) or 1, max(1, min(columns, MAX_COLUMNS))


def _settle_row_spans(cells: list[GridCell], height: int) -> tuple[GridCell, ...]:
    """Authors tune `\\multirow`'s count to place the text, so a span ends at the next cell."""
    taken = {(c.row, column) for c in cells for column in range(c.column, c.column + c.column_span)}
    settled = []
    for cell in cells:
        if cell.row_span == 1:
            settled.append(cell)
            continue
        step, edge = (1 if cell.row_span > 0 else -1), cell.row
        while abs(edge - cell.row) + 1 < abs(cell.row_span) and 0 <= edge + step < height:
            if (edge + step, cell.column) in taken:
                break
            edge += step
        settled.append(replace(cell, row=min(cell.row, edge), row_span=abs(edge - cell.row) + 1))
    return tuple(settled)
