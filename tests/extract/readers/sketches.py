"""Tables for tests, sketched as text or written as LaTeX."""

import re

from kg.extract.readers.latex.reader import parse_latex
from kg.extract.readers.latex.sources import decode
from kg.extract.readers.tables.grid import Grid, GridCell, Rule
from kg.extract.readers.tables.structure import build_table


def sketch(text, caption="", notes=""):
    """`|` parts cells, `<` and `^` extend the cell to the left and above, `---` is a rule."""
    rows, rules = [], []
    for line in map(str.strip, text.strip().splitlines()):
        if rule := re.fullmatch(r"---(?: (\d+)-(\d+))?", line):
            rules.append(Rule(len(rows), int(rule[1] or 0), int(rule[2] or 99)))
        else:
            rows.append([cell.strip() for cell in line.split("|")])

    def run(texts, mark):
        return 1 + next((i for i, text in enumerate(texts) if text != mark), len(texts))

    cells = tuple(
        GridCell(
            text=text,
            row=r,
            column=c,
            column_span=run(row[c + 1 :], "<"),
            row_span=run([below[c] if c < len(below) else "" for below in rows[r + 1 :]], "^"),
        )
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
        if text not in ("", "<", "^")
    )
    grid = Grid(label="Table 1", caption=caption, cells=cells, rules=tuple(rules), notes=notes)
    return build_table(grid)


def paths(table):
    """The row and column headers of each number, by its value."""
    return {str(c.value): (c.row, c.column) for c in table.cells if c.value is not None}


def cell(table, value):
    (found,) = (c for c in table.cells if str(c.value) == value)
    return found


def latex_source(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


def latex_document(body, preamble=""):
    return parse_latex(decode(latex_source(body, preamble).encode()))


def latex_float(rows, columns="lcc", caption="Results."):
    tabular = f"\\begin{{tabular}}{{{columns}}}\n{rows}\n\\end{{tabular}}"
    return f"\\begin{{table}}\\caption{{{caption}}}\n{tabular}\n\\end{{table}}\n"


def latex_table(rows, columns="lcc", preamble=""):
    (table,) = latex_document(latex_float(rows, columns), preamble).tables
    return table
