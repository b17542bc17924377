"""A paper's checked tables as complete labels."""

import re

from kg.api.scores import StoredPaper
from kg.extract.document import Document
from kg.extract.evaluation.complete_labels import (
    CompleteLabels,
    LabelledColumn,
    LabelledRow,
    LabelledTable,
)
from kg.ontology.records import Result
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.metrics import metric_kind
from kg.ontology.registry.placement import RANKED_ROLES
from kg.review.sheets import Entry, Sheet, sheets_called


def complete_labels(name: str, paper: StoredPaper, document: Document) -> CompleteLabels | None:
    """Labels know a table only by its number, so all tables of one number must be checked."""
    checked = dict.fromkeys(table.label for table in paper.record.tables if table.checked)
    groups = (sheets_called(paper, document, label) for label in checked)
    sheets = [each for group in groups if all(s.reading.checked for s in group) for each in group]
    return CompleteLabels(paper=name, tables=tuple(map(_labelled, sheets))) if sheets else None


def _labelled(sheet: Sheet) -> LabelledTable:
    """Sizes, speeds and differences are no part of such labels, nor are baselines."""
    number = re.sub(r"^\D*\s", "", sheet.table.label)
    table = LabelledTable(table=number, page=sheet.table.page, kind=sheet.reading.kind)
    if table.kind != "main":
        return table
    models, things = (sheet.rows, sheet.columns)[:: 1 if sheet.reading.models_in == "row" else -1]
    across = {entry: line.number for line in things for entry in line.entries}
    columns: dict[tuple[int, LabelledColumn], None] = {}
    rows: dict[tuple[int, str | None, str], dict[object, str]] = {}
    for line in models:
        for entry in filter(_is_labelled, line.results):
            result, column = entry.shown, (across[entry], _column(entry.shown))
            columns[column] = None
            printed = f"{abs(entry.number.result.value):f}"
            rows.setdefault((line.number, result.model, result.role), {})[column] = printed
    labelled = [
        LabelledRow(
            model=(model,) if model else (),
            role="own" if role == "own" else "evaluated" if role == "evaluated" else "ablation",
            values=tuple(map(values.get, columns)),
        )
        for (_, model, role), values in rows.items()
    ]
    return LabelledTable(
        table=number,
        page=table.page,
        kind="main",
        columns=tuple(column for _, column in columns),
        rows=tuple(row for row in labelled if row.role in RANKED_ROLES),
        ablations=tuple(row for row in labelled if row.role == "ablation"),
    )


def _is_labelled(entry: Entry) -> bool:
    result = entry.shown
    is_quality = result.kind != "difference" and metric_kind(result.metric) == "quality"
    return is_quality and result.role != "baseline"


def _column(result: Result) -> LabelledColumn:
    benchmark = result.benchmark or result.dataset
    known = shipped_registry().dataset(benchmark)
    if result.kind == "aggregate" and not known:
        return LabelledColumn(average=True)
    return LabelledColumn(
        task=(result.task,),
        dataset=(benchmark, *(known.aliases if known else ())),
        metric=(result.metric,),
        subset=(result.subset,) if result.subset else None,
        split=None if result.split == "train" else result.split,
        protocol=result.protocol,
    )
