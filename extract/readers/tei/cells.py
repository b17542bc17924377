"""Grid cells from GROBID's tables, which fuse neighbouring cells or have no rows at all."""

import re
from collections import Counter
from xml.etree.ElementTree import Element

from kg.extract.readers.tables.grid import GridCell
from kg.extract.readers.tables.numbers import parse_number
from kg.extract.readers.tei.elements import text_of

MAX_COLUMN_SPAN = 200
# A line of flat text with more words than this is prose that GROBID took for the table.
MAX_LABEL_WORDS = 12

# A value keeps its spread, remark, marks and slashed partner.
_TOKEN = re.compile(
    r"\S+(?:\s*[±/]\s*\S+|(?<=[±/])\s+\S+|\s+[*†‡%]+(?!\S)|\s+\([^()]*\)"
    r"|(?<=\d) (?:[KMB]|min|ms)(?!\S))*"
)
_ROW_END = re.compile(r"(?<![^\s±/])\d+\.\d+%? (?=[A-Z][\w-]{2})")
_DASHES_BEFORE_NUMBER = re.compile(r"(?<!\S)-+(?=\d)")

Row = list[tuple[str, int]]
"""Each cell's text and the number of columns that it spans."""


def structured_cells(table: Element) -> tuple[GridCell, ...]:
    rows = [
        [(text_of(cell), _span(cell)) for cell in row.iter("cell")] for row in table.iter("row")
    ]
    rows = _with_dashes_parted([line for row in rows for line in _lines(row)])
    first_data = next((i for i, row in enumerate(rows) if i and _has_values(row)), len(rows))
    if first_data < len(rows) and (realigned := _realigned(rows, first_data)):
        return _placed(realigned)
    return _placed(
        [
            [piece for cell in row for piece in _unfused(*cell, is_head=index == first_data - 1)]
            for index, row in enumerate(rows)
        ]
    )


def _lines(row: Row) -> list[Row]:
    """A row's only cell may hold several rows."""
    texts = [text for text, _ in row if text]
    if len(texts) != 1 or not _ROW_END.search(texts[0]):
        return [row]
    lines = map(_label_and_values, _split_rows(texts[0]))
    return [[(label, 1), *((value, 1) for value in values)] for label, values in lines]


def _split_rows(text: str) -> list[str]:
    return _ROW_END.sub("\\g<0>\n", text).splitlines()


def _with_dashes_parted(rows: list[Row]) -> list[Row]:
    """GROBID joins an empty cell's dash to the next number, which then looks negative.

    A dash is taken for an empty cell where its row is short of as many values.
    """

    def count(row: Row) -> int:
        return sum(len(_label_and_values(text)[1]) for text, _ in row)

    def parted(text: str) -> str:
        return _DASHES_BEFORE_NUMBER.sub(lambda dashes: "— " * len(dashes[0]), text)

    counts = [count(row) for row in rows]
    width = max(counts, default=0)
    others = [[(parted(text), span) for text, span in row] for row in rows]
    return [
        other if own < width and other != row and count(other) <= width else row
        for row, other, own in zip(rows, others, counts, strict=True)
    ]


def _span(cell: Element) -> int:
    columns = cell.get("cols", "")
    return max(1, min(int(columns), MAX_COLUMN_SPAN)) if re.fullmatch(r"\d{1,9}", columns) else 1


def _is_value(token: str) -> bool:
    parts = token.split("/")
    return (
        all(part.strip() in ("-", "–", "—", "−") or parse_number(part) for part in parts)
        or token == "N/A"
    )


def _label_and_values(text: str) -> tuple[str, list[str]]:
    tokens = _TOKEN.findall(text)
    count = next(
        (i for i, token in enumerate(reversed(tokens)) if not _is_value(token)), len(tokens)
    )
    return " ".join(tokens[: len(tokens) - count]), tokens[len(tokens) - count :]


def _has_values(row: Row) -> bool:
    return any(values and not label for label, values in (_label_and_values(t) for t, _ in row))


def _unfused(text: str, span: int, is_head: bool) -> Row:
    """A cell that spans as many columns as it has values, or headings, is one cell for each."""
    label, values = _label_and_values(text)
    if span > 1 and is_head and len(tokens := _TOKEN.findall(text)) == span:
        return [(token, 1) for token in tokens]
    if not label and len(values) == span:
        return [(value, 1) for value in values]
    if label and 1 < span <= sum("." in value for value in values):
        return [(label, 1), (" ".join(values), span - 1)]
    if label and span > 1 and len(values) >= span - 1 and not is_head:
        kept = len(values) - (span - 1)
        return [(" ".join([label, *values[:kept]]), 1), *((value, 1) for value in values[kept:])]
    return [(text, span)]


def _realigned(rows: list[Row], first_data: int) -> list[Row] | None:
    """With more values than columns, a header of as many words gives each its column."""
    if first_data != 1 or not rows[0]:
        return None
    heads = _TOKEN.findall(" ".join(text for text, _ in rows[0][1:]))
    if len(heads) <= sum(span for _, span in rows[0][1:]):
        return None
    body = [_label_and_values(" ".join(text for text, _ in row)) for row in rows[1:]]
    if any(values and len(values) != len(heads) for _, values in body):
        return None
    lines = [(rows[0][0][0], heads), *body]
    return [[(text, 1) for text in (label, *values)] for label, values in lines]


def _placed(rows: list[Row]) -> tuple[GridCell, ...]:
    cells = []
    for index, row in enumerate(row for row in rows if any(text for text, _ in row)):
        column = 0
        for text, span in row:
            if text and column < MAX_COLUMN_SPAN:
                cells.append(GridCell(text=text, row=index, column=column, column_span=span))
            column += span
    return tuple(cells)


def flat_cells(text: str) -> tuple[GridCell, ...]:
    """Rows from lines of text, in which a label is followed by its values.

    A row with more or fewer values than most is set beside the header, not beneath it: which
    value is missing cannot be known, and no header is better than a wrong one.
    """
    body: list[tuple[list[str], list[str]]] = [([], [])]
    lines = _with_dashes_parted([[(line, 1)] for line in _split_rows(text)])
    for ((line, _),) in lines:
        label, values = _label_and_values(line.strip())
        if label and not any("." in value for value in values):
            label, values = line.strip(), []
        if len(label.split()) > MAX_LABEL_WORDS:
            continue
        if label and body[-1][1]:
            body.append(([], []))
        body[-1][0].extend([label] if label else [])
        body[-1][1].extend(values)
    body = [(labels, values) for labels, values in body if values]
    if not body:
        return ()
    width = Counter(len(values) for _, values in body).most_common(1)[0][0]
    heads, body[0] = body[0][0][:-1], (body[0][0][-1:], body[0][1])
    rows = [_flat_header(heads, width)]
    for labels, values in body:
        gap = [] if len(values) == width else [("", width)]
        rows.append([(" ".join(labels[-2:]), 1), *gap, *((value, 1) for value in values)])
    return _placed(rows)


def _flat_header(lines: list[str], width: int) -> Row:
    words = _TOKEN.findall(" ".join(lines))
    last_words = _TOKEN.findall(lines[-1]) if lines else []
    for heads in (lines, words, last_words):
        if len(heads) in (width, width + 1):
            return [(head, 1) for head in ["", *heads][-width - 1 :]]
    if len(lines) > width and len(set(lines[-width:])) <= width / 2:
        return [("", 1), *((head, 1) for head in lines[-width:])]
    return [("", 1), (" ".join(lines[-2 * width :]), width)]
