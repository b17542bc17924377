"""A comparison as `store.compare` returns it: for a paper, a terminal, a file or a notebook."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from html import escape
from typing import IO, Any

from kg.ontology.rdf.terms import digest
from kg.ontology.records import json_number
from kg.ontology.support.errors import UsageError
from kg.ontology.support.markdown import markdown_text
from kg.ontology.support.plural import counted
from kg.ontology.support.tabular import data_frame
from kg.queries.comparisons import Cell, Column, Comparison, Group, Row
from kg.queries.entrants import setting_label
from kg.queries.index.rows import short_id
from kg.views.files.bibtex import bibtex, citation_keys, short_citation
from kg.views.files.latex_text import latex_text
from kg.views.tables.latex_tables import Text, fitted
from kg.views.tables.ranking import score_text
from kg.views.tables.rows import cell_text, write_rows

FORMATS = ("table", "csv", "json", "markdown", "latex")
COLUMNS = (
    "group", "model", "conditions", "dataset", "metric", "value", "printed", "best", "quoted",
    "doubt", "paper", "cite", "page", "table", "sources", "disagreements", "id", "score_iri",
)  # fmt: skip
MISSING = "–"
FLOATS_AT_ONCE = 10

_ARROWS = {"higher": " ↑", "lower": " ↓", None: ""}
_LEFT_OUT = {
    "baseline": ("of baselines", " (--baselines)"),
    "ablation": ("of ablations", " (--all)"),
    "doubtful": ("to be checked", " (--all, kg review)"),
    "ambiguous": ("that a table tells apart by something that was not read", " (--all)"),
    "further": ("of later tables on the same models", " (--all)"),
    "condition": ("under other conditions", ""),
}


@dataclass(frozen=True, repr=False)
class ComparisonTable(Comparison):
    @cached_property
    def keys(self) -> dict[str, str]:
        """For `\\cite`, by the paper's IRI."""
        return citation_keys(self.papers)

    @cached_property
    def letters(self) -> dict[str, str]:
        """The mark of each paper from which a row takes a number that is not its own."""
        taken = (c.result.paper_iri for _, row, _, c in self._cells() if _is_borrowed(row, c))
        return {paper: _letter(place) for place, paper in enumerate(dict.fromkeys(taken))}

    def heading(self, column: Column) -> str:
        return f"{column.dataset}\n{column.metric}{_ARROWS[column.direction]}"

    def group_label(self, group: Group) -> str:
        return group.label or ("No setting stated" if len(self.groups) > 1 else "")

    def row_label(self, row: Row) -> str:
        conditions = ", ".join(setting_label(*pair) for pair in row.conditions.items())
        return f"{row.model} ({conditions})" if conditions else row.model

    def citation(self, paper: str | None) -> str:
        return short_citation(self.papers[paper]) if paper else ""

    def text(self, row: Row, cell: Cell) -> Text:
        result = cell.result
        marks = [
            self.letters[result.paper_iri] if _is_borrowed(row, cell) else "",
            "†" if result.disagreements else "",
            "?" if cell.doubt else "",
        ]
        unit = f" {result.unit}" if result.unit not in (None, "%") else ""
        return Text(score_text(result) + unit, cell.is_best, "".join(marks))

    def legend(self) -> list[str]:
        """What the marks mean."""
        quoted = [
            f"{mark}: as given by {self.citation(iri)}." for iri, mark in self.letters.items()
        ]
        cells = [self.text(row, cell) for _, row, _, cell in self._cells()]
        return [*quoted, *_explained(cells)]

    def notes(self, *, flags: bool = True) -> Iterator[str]:
        """What was left out, and the flags that bring it in."""
        if not self.columns:
            yield "They share no benchmark. Name the datasets to compare them on."
        elif not self.groups:
            yield "No result is left to compare."
        if counts := [
            f"{self.left_out[reason]:,} {why}{flag * flags}"
            for reason, (why, flag) in _LEFT_OUT.items()
            if reason in self.left_out
        ]:
            yield f"Results left out: {'; '.join(counts)}."
        if more := self.left_out.get("columns"):
            yield f"{counted(more, 'more benchmark')} can be asked for by name."

    def to_dicts(self) -> list[dict[str, Any]]:
        """One for each cell."""
        return [
            {
                "group": group.label,
                "model": row.model,
                "conditions": {**group.settings, **row.conditions},
                "dataset": column.dataset,
                "metric": column.metric,
                **self._facts(cell),
                "sources": [source.paper for source in cell.result.sources],
                "disagreements": [short_id(s.score_iri) for s in cell.result.disagreements],
            }
            for group, row, column, cell in self._cells()
        ]

    def to_dict(self) -> dict[str, Any]:
        """The object of `--format json`."""

        def row_of(row: Row) -> dict[str, Any]:
            cells = [cell and asdict(cell.result) | self._facts(cell) for cell in row.cells]
            return {**vars(row), "cite": self.keys.get(row.paper_iri or ""), "cells": cells}

        whole = {
            "columns": list(map(asdict, self.columns)),
            "groups": [
                {"label": g.label, "settings": g.settings, "rows": list(map(row_of, g.rows))}
                for g in self.groups
            ],
            "papers": [
                {"iri": i, "cite": self.keys[i], **asdict(p)} for i, p in self.papers.items()
            ],
            "left_out": self.left_out,
        }
        plain: dict[str, Any] = json.loads(json.dumps(whole, default=json_number))
        return plain

    def to_pandas(self) -> Any:
        """A row for each method and a column for each benchmark. `to_dicts` has the evidence."""
        names = [f"{column.dataset}: {column.metric}" for column in self.columns]
        rows = [
            {
                "group": group.label,
                "model": self.row_label(row),
                "paper": self.citation(row.paper_iri),
            }
            | {name: cell.result.value for name, cell in zip(names, row.cells, strict=True) if cell}
            for group in self.groups
            for row in group.rows
        ]
        labels = ["group", "model", "paper"]
        return data_frame(rows, [*labels, *names]).set_index(labels)

    def to_bibtex(self) -> str:
        return bibtex(self.papers)

    def to_latex(self) -> str:
        """One `table*` or several. It needs booktabs, and the entries of `to_bibtex`."""

        def line(row: Row) -> list[Text | None]:
            name = Text(self.row_label(row), cite=self.keys.get(row.paper_iri or ""))
            return [name, *(self.text(row, cell) if cell else None for cell in row.cells)]

        header = ["Method", *(re.sub(" (?=[↑↓]$)", "", self.heading(c)) for c in self.columns)]
        sections = [(self.group_label(g), list(map(line, g.rows))) for g in self.groups]
        parts = list(fitted(header, sections, [False] + [True] * len(self.columns), missing="--"))
        label = f"tab:comparison-{digest(*(column.iri for column in self.columns), length=4)}"
        tables = []
        for number, part in enumerate(parts, 1):
            marks = {cell.mark.rstrip("†?") for cell in part.cells}
            caption = [
                "Comparison of methods" + f" ({number} of {len(parts)})" * (len(parts) > 1) + ".",
                *map(latex_text, _explained(part.cells)),
                *(
                    rf"\textsuperscript{{{mark}}}As given by \cite{{{self.keys[iri]}}}."
                    for iri, mark in self.letters.items()
                    if mark in marks
                ),
            ]
            tables.append(
                f"\\begin{{table*}}[tp]\n\\centering\n\\caption{{{' '.join(caption)}}}\n"
                f"\\label{{{label}-{number}}}\\smallskip\n{part.latex}\n\\end{{table*}}\n"
                + "\\clearpage\n"
                * (number % FLOATS_AT_ONCE == 0)
            )
        return "% Needs \\usepackage{booktabs}\n" + "\n".join(tables)

    def to_markdown(self) -> str:
        def shown(text: Text) -> str:
            number = f"**{markdown_text(text.text)}**" if text.is_bold else markdown_text(text.text)
            return number + f"<sup>{text.mark}</sup>" * bool(text.mark)

        lines = [
            list(map(markdown_text, self._header())),
            ["---"] * 2 + ["---:"] * len(self.columns),
        ]
        for group in self.groups:
            if label := self.group_label(group):
                lines.append([f"*{markdown_text(label)}*", *[""] * (len(self.columns) + 1)])
            lines += [list(map(shown, self._line(row))) for row in group.rows]
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return cell_text(f"{table}\n{markdown_text(' '.join(self.legend()))}".rstrip() + "\n")

    def write(self, format: str, output: IO[str]) -> None:
        if format not in FORMATS:
            raise UsageError(f'the format is one of {", ".join(FORMATS)}, not "{format}"')
        if format == "csv":
            write_rows(self.to_dicts(), COLUMNS, format, output)
        elif format == "json":
            output.write(json.dumps(self.to_dict(), indent=1) + "\n")
        elif format == "table":
            self._write_table(output)
        else:
            output.write(self.to_latex() if format == "latex" else self.to_markdown())

    def __repr__(self) -> str:
        self._write_table(output := io.StringIO())
        return output.getvalue()

    def _repr_html_(self) -> str:
        def shown(text: Text) -> str:
            number = f"<b>{escape(text.text)}</b>" if text.is_bold else escape(text.text)
            return f"<td>{number}<sup>{text.mark}</sup></td>"

        lines = ["".join(f"<th>{escape(name)}</th>" for name in self._header())]
        for group in self.groups:
            if label := self.group_label(group):
                span = f'colspan="{len(self.columns) + 2}" style="text-align: left"'
                lines.append(f"<th {span}>{escape(label)}</th>")
            lines += ["".join(map(shown, self._line(row))) for row in group.rows]
        table = "".join(f"<tr>{line}</tr>" for line in lines)
        notes = " ".join([*self.legend(), *self.notes(flags=False)])
        return f"<table>{table}</table><p>{escape(notes)}</p>"

    def _write_table(self, output: IO[str]) -> None:
        def shown(text: Text) -> str:
            return text.text + "*" * text.is_bold + f" {text.mark}" * bool(text.mark)

        header = ["Setting", *self._header()]
        rows = [
            dict(
                zip(
                    header,
                    ["" if at else self.group_label(group), *map(shown, self._line(row))],
                    strict=True,
                )
            )
            for group in self.groups
            for at, row in enumerate(group.rows)
        ]
        is_grouped = any(group.label for group in self.groups)
        write_rows(rows, header if is_grouped else header[1:], "table", output)
        for line in self.legend():
            print(cell_text(line.replace("Bold:", "*:")), file=output)

    def _header(self) -> list[str]:
        return ["Method", "Paper", *(self.heading(c).replace("\n", ": ", 1) for c in self.columns)]

    def _line(self, row: Row) -> list[Text]:
        cells = (self.text(row, cell) if cell else Text(MISSING) for cell in row.cells)
        return [Text(self.row_label(row)), Text(self.citation(row.paper_iri)), *cells]

    def _cells(self) -> Iterator[tuple[Group, Row, Column, Cell]]:
        for group in self.groups:
            for row in group.rows:
                pairs = zip(self.columns, row.cells, strict=True)
                yield from ((group, row, column, cell) for column, cell in pairs if cell)

    def _facts(self, cell: Cell) -> dict[str, Any]:
        result = cell.result
        return {
            **{
                name: getattr(result, name)
                for name in ("value", "printed", "paper", "page", "table")
            },
            "best": cell.is_best,
            "quoted": cell.is_quoted,
            "doubt": cell.doubt,
            "cite": self.keys[result.paper_iri],
            "id": short_id(result.score_iri),
            "score_iri": result.score_iri,
        }


def _is_borrowed(row: Row, cell: Cell) -> bool:
    return cell.result.paper_iri != row.paper_iri


def _letter(place: int) -> str:
    return (_letter(place // 26 - 1) if place >= 26 else "") + chr(ord("a") + place % 26)


def _explained(cells: list[Text]) -> Iterator[str]:
    if any(cell.is_bold for cell in cells):
        yield "Bold: the best of its group."
    if any("†" in cell.mark for cell in cells):
        yield "†: another paper gives another number."
    if any("?" in cell.mark for cell in cells):
        yield "?: to be checked."
