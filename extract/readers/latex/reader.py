"""From LaTeX source to a document."""

import hashlib
import re
from bisect import bisect
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from kg.extract.document import Document, Table
from kg.extract.readers.latex.archives import is_archive, read_archive
from kg.extract.readers.latex.body import read_links, read_references, read_sections
from kg.extract.readers.latex.floats import Float, find_floats
from kg.extract.readers.latex.front import read_abstract, read_paper
from kg.extract.readers.latex.macros import expand_macros
from kg.extract.readers.latex.packages import as_plain_floats
from kg.extract.readers.latex.sources import (
    TEX_SUFFIXES,
    Files,
    FolderFiles,
    Joiner,
    MemoryFiles,
    decode,
    is_main_file,
    read_source_file,
)
from kg.extract.readers.latex.tabular import MAX_COLUMNS, column_types, read_tabular
from kg.extract.readers.latex.text import one_line, styled_text
from kg.extract.readers.tables.grid import MAX_CELLS, Grid
from kg.extract.readers.tables.mentions import attach_mentions
from kg.extract.readers.tables.structure import build_table
from kg.ontology.support.errors import UnreadablePaperError

# Without a table's caption, a tabular is a table only if it holds this many scores.
MIN_UNCAPTIONED_SCORES = 3

_BEGIN_DOCUMENT = re.compile(r"\\begin\s*\{document\}")
_END_DOCUMENT = re.compile(r"\\end\s*\{document\}")
_LOOKS_LIKE_LATEX = re.compile(r"\\[a-zA-Z]{3,}\s*[{\[\\]")


def read_latex(path: Path) -> Document:
    """Reads a `.tex` file with its inputs, the folder of one paper, or a source archive."""
    joiner = _open(path)
    source = joiner.join()
    if not _LOOKS_LIKE_LATEX.search(source):
        raise UnreadablePaperError("it holds no LaTeX")
    document = parse_latex(source)
    digest = hashlib.sha256(b"".join(joiner.used.values())).hexdigest()
    return replace(
        document,
        paper=replace(document.paper, sha256=digest),
        warnings=(*dict.fromkeys(joiner.warnings), *document.warnings),
    )


def _open(path: Path) -> Joiner:
    if path.is_dir():
        folder = FolderFiles(path)
        names = [file.relative_to(path).as_posix() for file in sorted(path.rglob("*"))]
        return _main_of(folder, names, "folder")
    with path.open("rb") as file:
        head = file.read(512)
    if is_archive(head):
        files = read_archive(path)
        return _main_of(MemoryFiles(files), sorted(files), "archive")
    return Joiner(FolderFiles(path.parent), path.name, read_source_file(path))


def _main_of(files: Files, names: list[str], container: str) -> Joiner:
    """Of several main files, such as a paper and its cover letter, takes the longest."""
    sources = {n: files.read(n) or b"" for n in names if n.lower().endswith(TEX_SUFFIXES)}
    mains = [name for name, data in sources.items() if is_main_file(decode(data))]
    if not mains:
        raise UnreadablePaperError(f"the {container} holds no .tex file with a \\documentclass")
    main = mains[0]
    if len(mains) > 1:
        main = max(mains, key=lambda name: len(Joiner(files, name, sources[name]).join()))
    joiner = Joiner(files, main, sources[main])
    if others := [name for name in mains if name != main]:
        joiner.warnings.append(f"Read {main}, and not {', '.join(others)}.")
    return joiner


def parse_latex(source: str) -> Document:
    """Reads source whose comments are gone and whose inputs are in place."""
    source, warnings = expand_macros(source)
    source = as_plain_floats(source)
    begin = _BEGIN_DOCUMENT.search(source)
    start = begin.end() if begin else 0
    if end := _END_DOCUMENT.search(source, start):
        source = source[: end.start()]
    elif begin:
        warnings.append("The source has no \\end{document}, and may be cut short.")
    floats = find_floats(source, start)
    labels = {
        name: one_line(item.number) + (part and f"({part})")
        for item in floats
        if item.is_table and item.number
        for name, part in item.labels.items()
    }
    placed = read_sections(source, start, labels)
    starts, sections = [position for position, _ in placed], [section for _, section in placed]
    types = column_types(source)
    tables: list[Table] = []
    for item in floats:
        holder = sections[max(0, bisect(starts, item.start) - 1)].heading if sections else ""
        found, losses = _tables(item, labels, types)
        warnings += losses
        if item.is_table and item.number and not found and not losses:
            warnings.append(
                f"Table {one_line(item.number)} has a caption, but no cells were found."
            )
        tables += [replace(table, section=holder) for table in found]
    return Document(
        paper=read_paper(source),
        abstract=read_abstract(source),
        sections=tuple(sections),
        tables=attach_mentions(tables, sections),
        references=tuple(read_references(source)),
        links=tuple(dict.fromkeys(read_links(source[start:]))),
        warnings=tuple(warnings),
    )


def _tables(
    item: Float, labels: Mapping[str, str], types: Mapping[str, str]
) -> tuple[list[Table], list[str]]:
    """With warnings of what was past a limit."""
    tables, losses = [], []
    label = f"{'Table' if item.is_table else 'Figure'} {one_line(item.number)}"
    for tabular in item.tabulars:
        cells, rules, is_cut = read_tabular(tabular.name, tabular.content, labels, types)
        captions = (styled_text(text, labels).text for text in (item.caption, tabular.subcaption))
        grid = Grid(
            label=label + (tabular.part and f"({tabular.part})")
            if item.number
            else "Unnumbered table",
            caption=" ".join(filter(None, captions)),
            cells=cells,
            rules=rules,
            notes=styled_text(tabular.notes, labels).text,
        )
        if len(cells) > MAX_CELLS:
            losses.append(f"{grid.label} was left out: it has over {MAX_CELLS:,} cells.")
            continue
        if is_cut:
            losses.append(f"{grid.label} was cut: only its first {MAX_COLUMNS} columns are read.")
        table = build_table(grid)
        scores = sum(cell.value is not None and "." in cell.text for cell in table.cells)
        if (cells and item.is_table and item.caption) or scores >= MIN_UNCAPTIONED_SCORES:
            tables.append(table)
    return tables, losses
