"""Text files and tables as people save them: any usual encoding, separator and header."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kg.ontology.support.decoding import decoded
from kg.ontology.support.errors import KgError

MAX_TEXT_BYTES = 1 << 30
MAX_TITLE_ROWS = 30
SEPARATORS = "\t,;|"

_FENCE = re.compile(r"\s*```[\w-]* *\n")
"""Around a whole file that was copied from a chat or a README."""
_GUARDED_FORMULA = re.compile(r"'+[=+\-@\t\r]")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """Trimmed, by `column_key` of the header. A row that stops short has "" for the rest."""
    separator: str = ","


def read_text(path: Path) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, perhaps gzipped. Lines end in a line feed."""
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_TEXT_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise KgError(f"{path}: the gzip data is damaged: {error}") from None
    if len(data) > MAX_TEXT_BYTES:
        raise KgError(f"{path}: larger than the limit of {MAX_TEXT_BYTES >> 20} MB; split it")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise KgError(f"{path}: a workbook or an archive, not text; save the sheet as CSV")
    text = decoded(data)
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise KgError(f"{path}: not a text file, as line {line} holds a NUL; save it as UTF-8 text")
    if (fence := _FENCE.match(text)) and text.rstrip().endswith("\n```"):
        return "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix("```")
    return text


def column_key(header: str) -> str:
    """Makes "Paper Title", "paper-title" and "paperTitle" all "paper_title"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def read_delimited(
    path: Path,
    required: Collection[str],
    synonyms: Mapping[str, str] | None = None,
    most_rows: int | None = None,
) -> list[Row]:
    """The rows below the first line that names all `required` columns.

    `synonyms` maps other column keys to the wanted ones. Empty rows, comment lines and repeats of
    the header are passed over. A row with more cells than the header is an error.
    """
    text, synonyms = read_text(path), synonyms or {}
    closest: list[str] = []
    for separator in SEPARATORS:
        head = text.split("\n", MAX_TITLE_ROWS + 1)[: MAX_TITLE_ROWS + 1]
        for number, line in enumerate(head):
            cells = next(
                csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []
            )
            header = _header(cells, synonyms)
            if set(required) <= set(header):
                if most_rows is not None:
                    _check_length(path, text, separator, number + 1, most_rows)
                return list(_rows(path, text, number, separator, header, synonyms))
            closest = max(closest, header, key=lambda keys: len(set(keys) & set(required)))
    missing = ", ".join(name for name in required if name not in closest)
    cause = f"no header row with the columns {', '.join(required)}" if text.strip() else "empty"
    raise KgError(f"{path}: {cause}" + (f" (missing: {missing})" if closest else ""))


def _check_length(path: Path, text: str, separator: str, above: int, most: int) -> None:
    if text.count("\n") - above < most:
        return
    lines = (line[0] for line in islice(re.finditer(r".*\n?", text), above, None))
    with suppress(csv.Error):  # Reading the rows will name the line.
        filled = filter(any, csv.reader(lines, delimiter=separator))
        if next(islice(filled, most, None), None):
            raise KgError(f"{path}: more than the limit of {most:,} rows; split it")


def _header(cells: list[str], synonyms: Mapping[str, str]) -> list[str]:
    keys = [column_key(cell) for cell in cells]
    return [key if synonyms.get(key) in keys else synonyms.get(key, key) for key in keys]


def _rows(
    path: Path,
    text: str,
    header_line: int,
    separator: str,
    header: list[str],
    synonyms: Mapping[str, str],
) -> Iterator[Row]:
    if twice := [key for key in header if key and header.count(key) > 1]:
        raise KgError(f"{path}, line {header_line + 1}: two columns are named {twice[0]}")
    for line, cells in _split(path, text.split("\n"), header_line + 1, separator):
        filled = [cell for cell in cells if cell]
        if not filled or (len(filled) == 1 and filled[0].startswith("#")):
            continue
        if any(cells[len(header) :]):
            raise KgError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}; "
                f"a cell that holds {separator!r} needs quotes around it"
            )
        if column_key(cells[0]) not in (header[0], *synonyms) or _header(cells, synonyms) != header:
            padded = zip(header, cells + [""] * len(header), strict=False)
            yield Row(line, {key: _unguarded(cell) for key, cell in padded if key}, separator)


def _split(
    path: Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. In a TSV a quote may also be just a character."""
    while start < len(lines):
        rest = (lines[number] + "\n" for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error as error:
            cells, used = _loosely(lines[start], separator), 1
            if not cells:
                raise KgError(
                    f"{path}, line {start + 1}: a quote is not closed ({error})"
                ) from None
        yield start + 1, [cell.strip() for cell in cells]
        start += used


def _loosely(line: str, separator: str) -> list[str]:
    if separator == "\t":
        return line.split("\t")
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return []
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def guarded(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `read_delimited` undoes it."""
    return f"'{text}" if _GUARDED_FORMULA.match(f"'{text}") else text


def _unguarded(cell: str) -> str:
    return cell[1:] if _GUARDED_FORMULA.match(cell) else cell
