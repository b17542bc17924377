"""A simulated curator, who takes complete labels as the truth and has only the table editor.

python -m benchmarks.curator RECORDS.jsonl LABELS
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from statistics import median

from kg.api.graph import KnowledgeGraph, open_store
from kg.api.paper_files import PaperFiles
from kg.api.scores import read_paper
from kg.extract.document import Document
from kg.extract.evaluation.agreement import is_among, names_data, names_model, names_task
from kg.extract.evaluation.complete_labels import CompleteLabels, read_complete_labels
from kg.extract.evaluation.complete_scoring import meet
from kg.extract.training.interpreting.truth import CellTruth, Truth, find_truth
from kg.loaders.formats.results_jsonl import read_records
from kg.ontology.records import PaperRecord
from kg.ontology.registry.metrics import metric_kind
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.support.errors import UsageError
from kg.review.reviewer import Reviewer
from kg.review.sheets import Entry, Sheet, read_sheet
from kg.review.table_edits import TableRequest

MOST_EDITS_OF_A_TABLE = 60
Wish = frozenset[tuple[str, str]]
"""Fields with their values. The field `state` stands for bringing in and rejecting."""


class Judge:
    """Of the cells of one table."""

    def __init__(self, sheet: Sheet, truth: Truth, table: int) -> None:
        def place(entry: Entry) -> int:
            return int(entry.number.key.partition(".")[2]) - 1

        self.sheet = sheet
        self.labels = {e: truth.cells.get((table, place(e))) for e in sheet.entries}
        self.wishes = {entry: frozenset(self._wishes(entry)) for entry in sheet.entries}

    def _is_own(self, label: CellTruth | None) -> bool:
        return label is not None and label.row.role in RANKED_ROLES and not label.column.average

    def _wishes(self, entry: Entry) -> Iterator[tuple[str, str]]:
        label, result = self.labels[entry], entry.shown
        if label and self._is_own(label):
            column, row = label.column, label.row
            best = {"model": (*row.model, "")[0], "role": row.role, "task": column.task[0]}
            best |= {"metric": column.metric[0], "split": column.split or "", "state": "result"}
            yield from ((k, v) for k, v in best.items() if not self.fits(entry, k, None))
            if not names_data(result.benchmark or "", result.subset, column):
                names = {"dataset": column.dataset, "subset": column.subset or ("",)}
                yield from ((k, v[0]) for k, v in names.items() if not is_among(entry.fields[k], v))
        elif self._is_intruder(entry):
            lines = self.sheet.rows if self.sheet.reading.models_in == "row" else self.sheet.columns
            mates = next(line.entries for line in lines if entry in line.entries)
            is_own_row = any(self._is_own(self.labels[mate]) for mate in mates)
            yield ("state", "rejected") if is_own_row else ("role", "baseline")

    def _is_intruder(self, entry: Entry) -> bool:
        """A ranked result that the labels lack."""
        label, result = self.labels[entry], entry.shown
        is_scored = result.ranking and metric_kind(result.metric) == "quality"
        is_ranked = entry.state == "result" and result.role in RANKED_ROLES and is_scored
        return bool(is_ranked) and (label is None or label.row.role == "ablation")

    def fits(self, entry: Entry, field: str, value: str | None) -> bool:
        """Whether the cell is right in this field with this value, or with None as it is."""
        label = self.labels[entry]
        if value is None:
            value = entry.state if field == "state" else entry.fields[field]
        if not (label and self._is_own(label)):
            is_ranked = (
                value in RANKED_ROLES if field == "role" else entry.shown.role in RANKED_ROLES
            )
            is_out = entry.state != "result" and field in ("task", "model", "split")
            is_aside = metric_kind(entry.shown.metric) != "quality"
            if value == "rejected" or (field == "model" and not is_aside):
                return self._is_intruder(entry) or entry.state != "result"
            if is_aside:
                return field not in ("metric", "subset", "state")
            return not is_ranked or is_out or label is not None or self._is_intruder(entry)
        column = label.column
        return {
            "state": value == "result",
            "role": value in RANKED_ROLES,
            "model": not label.row.model or names_model(value, label.row.model),
            "task": names_task(value, column),
            "metric": is_among(value, column.metric),
            "dataset": is_among(value, column.dataset),
            "subset": is_among(value, column.subset or ("",)),
            "split": not value or column.split in (None, value),
        }[field]

    def best_edit(self, tried: set[str]) -> TableRequest | None:
        """The one that mends most, and spoils nothing."""
        wanting = defaultdict(list)
        for entry, wish in self.wishes.items():
            for each in wish:
                wanting[each].append(entry)
        best, most = None, 0
        for (field, value), cells in sorted(wanting.items()):
            for rows, columns, chosen in self._selections(cells):
                if not all(self.fits(entry, field, value) for entry in chosen):
                    continue
                wished = sorted({each for entry in chosen for each in self.wishes[entry]})
                fields = {k: v for k, v in wished if all(self.fits(e, k, v) for e in chosen)}
                gain = sum(len(self.wishes[entry] & set(fields.items())) for entry in chosen)
                state = fields.pop("state", None)
                edit = TableRequest(
                    rows=rows,
                    columns=columns,
                    fields=fields,
                    include=state == "result",
                    reject=state == "rejected",
                )
                if gain > most and repr(edit) not in tried:
                    best, most = edit, gain
        return best

    def _selections(self, cells: list[Entry]) -> Iterator[tuple[list[str], list[str], list[Entry]]]:
        """Whole lines first, then where they cross, then single lines."""
        rows, columns = (
            [f"#{line.number}" for line in lines if not set(line.entries).isdisjoint(cells)]
            for lines in (self.sheet.rows, self.sheet.columns)
        )
        options = [([], columns), (rows, []), (rows, columns)]
        options += [([], [column]) for column in columns] + [([row], []) for row in rows]
        options += [(rows, [column]) for column in columns] + [([row], columns) for row in rows]
        for each in options:
            try:
                yield *each, self.sheet.select(*each)
            except UsageError:
                continue


def curate(graph: KnowledgeGraph, paper: str, document: Document, truth: Truth) -> tuple[int, int]:
    """The edits that it took, and the cells that were wrong: one correction each, one by one."""
    reviewer, files, edits, wrong = Reviewer(graph, "simulated"), PaperFiles(graph), 0, 0
    for table in (table for table, kind in truth.kinds.items() if kind == "main"):
        if not any(cell.is_number for cell in document.tables[table].cells):
            continue
        name, tried = f"#{table + 1}", set[str]()
        while len(tried) < MOST_EDITS_OF_A_TABLE:
            judge = Judge(read_sheet(read_paper(graph, paper), document, name), truth, table)
            wrong += 0 if tried else sum(map(bool, judge.wishes.values()))
            if (edit := judge.best_edit(tried)) is None:
                break
            tried.add(repr(edit))
            try:
                reviewer.edit_table(paper, name, edit, files)
                edits += 1
            except UsageError:
                continue
        reviewer.edit_table(paper, name, TableRequest(accept=True), files)
    return edits, wrong


def _whole(labels: CompleteLabels, record: PaperRecord) -> tuple[int, int]:
    values = meet(labels, record)[0]
    return sum(value.is_whole for value in values), len(values)


def _spread(counts: Sequence[int]) -> str:
    return f"median {median(counts):g}, nine in ten {sorted(counts)[ceil(0.9 * len(counts)) - 1]}"


def main(records: Path, labels: Path) -> None:
    labelled, rows = read_complete_labels([labels]), []
    print("paper\tedits\tsingle\tvalues\tbefore\tafter\trebuilt")
    for record in read_records(records):
        if (complete := labelled.get(Path(record.source).stem)) is None or record.error:
            continue
        with open_store(":memory:") as graph:
            paper, document = str(graph.add(record)), PaperFiles(graph).source(record)[1]
            truth = find_truth(document, replace(complete, appendix=()))
            edits, single = curate(graph, paper, document, truth)
            before, values = _whole(complete, record)
            after = _whole(complete, next(graph.records()))[0]
            # In place of another model, the worst: one that finds nothing.
            graph.add(replace(record, results=(), leaderboards=(), catalog=(), tables=()))
            rebuilt = _whole(complete, next(graph.records()))[0]
        if values:
            rows.append((edits, single, values, before, after, rebuilt))
            print(complete.paper, *rows[-1], sep="\t", flush=True)
    edited, singly, *totals = zip(*rows, strict=True)
    print(f"{len(rows)} papers, {sum(row[2] == row[4] for row in rows)} wholly right afterwards")
    print(f"rows and columns: {_spread(edited)}; single results: {_spread(singly)}")
    print("values {}, whole before {}, after {}, rebuilt {}".format(*map(sum, totals)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
