"""Tables of the packages that keep caption or header outside the tabular, as plain floats."""

import re
from collections.abc import Callable, Iterator

from kg.extract.readers.latex.scanning import (
    Environment,
    environments,
    read_argument,
    read_arguments,
    read_option,
)

_SUPERTABULARS = r"(?:mp)?(?:super|x)tabular\*?"
_TABULARRAYS = r"(?:long|tall)(?:tblr|tabs)"
_DELUXE = r"(?:deluxe|plano)table\*?"
_SETTING = re.compile(r"\\(?:(?:table|top|bottom)(caption)|table(firsthead|head))(?![a-zA-Z])")
_KEY = re.compile(r"(?<![a-z])(caption|label)\s*=\s*(?:(?=\{)|([^,]*))")
_CTABLE = re.compile(r"\\ctable(?![a-zA-Z])")
_CTABLE_ROW_END = re.compile(r"\\(FL|ML|LL|NN)(?![a-zA-Z])")
_CTABLE_ROW_ENDS = {"FL": r"\hline ", "ML": r"\\ \hline ", "LL": r"\\ \hline ", "NN": r"\\ "}
# The form in which an author's own environment has to open a tabularx.
_AS_COMMAND = re.compile(r"\\(end)?(tabular[xy]?|longtable|xltabular)(?![a-zA-Z])")

_Edit = tuple[int, int, str]


def as_plain_floats(source: str) -> str:
    source = _AS_COMMAND.sub(lambda name: f"\\{name[1] or 'begin'}{{{name[2]}}}", source)
    rewrites: tuple[Callable[[str], Iterator[_Edit]], ...]
    rewrites = (_supertabulars, _tabularrays, _deluxe_tables, _ctables)
    for rewrite in rewrites:
        pieces, position = [], 0
        for start, end, text in rewrite(source):
            pieces += [source[position:start], text]
            position = end
        source = "".join([*pieces, source[position:]])
    return source


def _float(caption: str | None, tabular: str, notes: str = "") -> str:
    """A threeparttable is found alone, and is no second float inside a table."""
    heading = "" if caption is None else f"\\caption{{{caption}}}"
    return f"\\begin{{threeparttable}}{heading}{tabular}{notes}\\end{{threeparttable}}"


def _tabular(columns: str, rows: str) -> str:
    return f"\\begin{{tabular}}{{{columns}}}{rows}\\end{{tabular}}"


def _settings(source: str, start: int, end: int) -> Iterator[tuple[str, str, int, int]]:
    """Each `\\tablecaption` and `\\tablehead`: its kind, its argument, its start and its end."""
    while command := _SETTING.search(source, start, end):
        (argument,), start = read_arguments(source, command.end(), "om")
        start = min(start, end)
        yield command[1] or command[2], argument, command.start(), start


def _content(source: str, table: Environment) -> str:
    return source[table.content_start : table.content_end]


def _supertabulars(source: str) -> Iterator[_Edit]:
    position, head = 0, ""
    for table in environments(source, _SUPERTABULARS):
        settings = {"head": head}
        for kind, argument, start, end in _settings(source, position, table.start):
            settings[kind] = argument
            yield start, end, ""
        content = _content(source, table)
        arguments, rows = read_arguments(content, 0, "mom" if "*" in table.name else "om")
        tabular = _tabular(
            arguments[-1], (settings.get("firsthead") or settings["head"]) + content[rows:]
        )
        yield table.start, table.end, _float(settings.get("caption"), tabular)
        position, head = table.end, settings["head"]


def _keyed_caption(options: str) -> str | None:
    keys = {
        key[1]: read_argument(options, key.end())[0] if key[2] is None else key[2].strip()
        for key in _KEY.finditer(options)
    }
    label = f"\\label{{{keys['label']}}}" if "label" in keys else ""
    return keys["caption"] + label if "caption" in keys else None


def _tabularrays(source: str) -> Iterator[_Edit]:
    for table in environments(source, _TABULARRAYS):
        content = _content(source, table)
        options, rest = read_option(content, 0)
        tabular = f"\\begin{{tblr}}{content[rest:]}\\end{{tblr}}"
        yield table.start, table.end, _float(_keyed_caption(options or ""), tabular)


def _deluxe_tables(source: str) -> Iterator[_Edit]:
    for table in environments(source, _DELUXE):
        front, _, rest = _content(source, table).partition("\\startdata")
        rows, _, notes = rest.partition("\\enddata")
        settings = {kind: argument for kind, argument, _, _ in _settings(front, 0, len(front))}
        (columns,), _ = read_arguments(front, 0, "om")
        head = settings.get("head", "").replace("\\twocolhead", "\\multicolumn{2}{c}")
        labels = "".join(re.findall(r"\\label\s*\{[^{}]*\}", front))
        tabular = _tabular(columns, f"{head}\\\\ \\hline {rows}")
        yield table.start, table.end, _float(settings.get("caption"), labels + tabular, notes)


def _ctables(source: str) -> Iterator[_Edit]:
    end = 0
    while command := _CTABLE.search(source, end):
        options, end = read_option(source, command.end())
        (columns, notes, rows), end = read_arguments(source, end, "mmm")
        rows = _CTABLE_ROW_END.sub(lambda row_end: _CTABLE_ROW_ENDS[row_end[1]], rows)
        rows = re.sub(r"\\tmark(?:\[([^\[\]]*)\])?", lambda m: f"\\tnote{{{m[1] or 'a'}}}", rows)
        notes = re.sub(r"\\tnote(?:\[([^\[\]]*)\])?", lambda m: f"\\item[{m[1] or 'a'}]", notes)
        table = _float(_keyed_caption(options or ""), _tabular(columns, rows), notes)
        yield command.start(), end, table
