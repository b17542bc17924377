"""Sets tables from the LaTeX corpus under several document classes, with pdfLaTeX."""

import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from kg.extract.readers.latex.macros import expand_macros
from kg.extract.readers.latex.scanning import environments
from kg.extract.readers.latex.sources import decode
from kg.ontology.support.errors import UnreadablePaperError

TABLES_PER_DOCUMENT = 12
MAX_OVERFULL_POINTS = 8
TEX_SECONDS = 60

CLASSES = {
    "article": r"\documentclass{article}\usepackage[margin=2.5cm]{geometry}",
    "twocolumn": r"\documentclass[twocolumn]{article}\usepackage[margin=2cm]{geometry}"
    r"\usepackage{times}",
    "IEEEtran": r"\documentclass[conference]{IEEEtran}",
    "llncs": r"\documentclass{llncs}",
    "elsarticle": r"\documentclass[5p,times]{elsarticle}",
    "scrartcl": r"\documentclass[DIV=14,10pt]{scrartcl}\usepackage{mathpazo}",
}
_PREAMBLE = r"""
\usepackage[table,dvipsnames]{xcolor}
\usepackage{booktabs,multirow,makecell,tabularx,graphicx,adjustbox,threeparttable,pifont}
\usepackage{amsmath,amssymb,bm,xspace,url}
\begin{document}
\section{Results}
"""
_PROSE = (
    "The systems were trained on the same data and are compared under the same protocol.",
    "We repeat each run 5 times and report the mean, which varies by less than 0.4 points.",
    "Larger models help on most of the benchmarks, although the gain shrinks with more data.",
    "This made-up paragraph only gives the tables some running text to float in.",
)
_SETUP = re.compile(r"\\definecolor\{[^{}]*\}\{\w+\}\{[^{}]*\}|^\\newcolumntype.*\}$", re.MULTILINE)
_UNWANTED = re.compile(r"\\(?:input|include\w*|write|open\w+|read|[a-zA-Z]*ref|vspace\*?\{-)")
# The corpus has lost its inline mathematics, which leaves `88.1  0.3` or `88.10.3`.
_LOST_PLUS_MINUS = re.compile(r"(\d\.\d+?)(\}?)(?:[ ~]+(?=\d*\.\d)|(?=\d\.\d+\s*[&\\}]))")
_CITATION = re.compile(r"\\[a-zA-Z]*cite[a-zA-Z]*\*?(?:\[[^\]]*\])*\s*\{([^{}]*)\}")
_LOG_EVENT = re.compile(
    r"^TABLE (\d+)|^(! )|^Overfull \\hbox \((\d+)|(Float too large)", re.MULTILINE
)


def typeset(sources: list[Path], documents: int, folder: Path) -> Iterator[tuple[Path, Path]]:
    """The LaTeX and PDF of each document. A paper gives at most one table."""
    folder.mkdir(parents=True, exist_ok=True)
    chance = random.Random(0)
    tables = filter(None, (_pick_table(s, chance) for s in chance.sample(sources, len(sources))))
    for index in range(documents):
        name = list(CLASSES)[index % len(CLASSES)]
        latex = folder / f"{index:02}-{name}.tex"
        chosen = [table for _, table in zip(range(TABLES_PER_DOCUMENT), tables, strict=False)]
        for _attempt in range(3):
            latex.write_text(_document(CLASSES[name], chosen))
            failed = _compile(latex)
            if not failed:
                break
            chosen = [table for number, table in enumerate(chosen) if number not in failed]
        if not failed and chosen:
            yield latex, latex.with_suffix(".pdf")


def _pick_table(source: Path, chance: random.Random) -> str | None:
    try:
        text, _ = expand_macros(decode(source.read_bytes()))
    except UnreadablePaperError:
        return None
    tables = [text[table.start : table.end] for table in environments(text, r"table\*?")]
    usable = [
        table
        for table in tables
        if table.count("{") == table.count("}")
        and "\\caption" in table
        and re.search(r"&[^&]*\d\.\d", table)
        and not _UNWANTED.search(table)
    ]
    if not usable:
        return None
    setup = [line for line in _SETUP.findall(text) if line.count("{") == line.count("}")]
    table = re.sub(r"^(\\begin\{table\*?\})\s*(?:\[[^\]]*\])?", r"\1[tp]", chance.choice(usable))
    table = _LOST_PLUS_MINUS.sub(r"\1\2 \\ensuremath{\\pm} ", table)
    return "\n".join([*setup, _with_numbered_citations(table)])


def _with_numbered_citations(table: str) -> str:
    """The corpus has no bibliographies to cite from."""
    numbers: dict[str, int] = {}
    return _CITATION.sub(lambda c: f"{{[{numbers.setdefault(c[1], len(numbers) + 1)}]}}", table)


def _document(opening: str, tables: list[str]) -> str:
    chance = random.Random(0)
    parts = [opening, _PREAMBLE]
    for number, table in enumerate(tables):
        prose = " ".join(chance.choices(_PROSE, k=chance.randint(6, 24)))
        parts.append(f"\\typeout{{TABLE {number}}}\n{table}\n\n{prose}\n")
    return "\n".join([*parts, r"\end{document}"])


def _compile(latex: Path) -> set[int]:
    """The tables that gave an error or overran their space."""
    try:
        subprocess.run(
            ["pdflatex", "-no-shell-escape", "-interaction=batchmode", latex.name],
            cwd=latex.parent,
            env=os.environ | {"openin_any": "p", "openout_any": "p"},
            capture_output=True,
            timeout=TEX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return set(range(TABLES_PER_DOCUMENT))
    failed, current = set(), -1
    for event in _LOG_EVENT.finditer(latex.with_suffix(".log").read_text(errors="replace")):
        if event[1]:
            current = int(event[1])
        elif not event[3] or int(event[3]) > MAX_OVERFULL_POINTS:
            failed.add(current)
    return failed
