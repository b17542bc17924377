"""The numbers in a paper's tables, as the results that a reviewer may make of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from kg.api.scores import Score, StoredPaper
from kg.extract.document import Cell, Document, Table
from kg.ontology.corrections import Correction, Slot
from kg.ontology.corrections.same_cell import CellFinder
from kg.ontology.records import Evidence, Result
from kg.ontology.registry import name_key
from kg.ontology.support.errors import UsageError
from kg.review.edits import one_line, typed_score

MAX_LISTED = 12


@dataclass(frozen=True)
class Number:
    key: str
    """The table's and the cell's place in the document, as "2.17"."""
    table: Table
    cell: Cell
    scores: tuple[Score, ...] = ()
    slot: Slot | None = None
    """If the cell ever had a result or a verdict."""

    @property
    def rejection(self) -> Correction | None:
        slot = self.slot
        if slot is None or self.scores or (slot.reading and slot.reading.state != "rejected"):
            return None
        return slot.history[-1] if slot.history else None

    @property
    def result(self) -> Result:
        """Without a leaderboard."""
        table, cell = self.table, self.cell
        assert cell.value is not None
        evidence = table.evidence(cell)
        model = cell.row[-1] if cell.row else None
        return replace(
            _bare(cell.text, evidence),
            value=cell.value,
            spread=cell.spread,
            unit=cell.unit,
            model=model,
        )

    def __str__(self) -> str:
        headers = " | ".join(" > ".join(path) for path in (self.cell.row, self.cell.column))
        return f"--cell {self.key}  {self.table.label} | {headers} | {self.cell.text}"


def _bare(printed: str, evidence: Evidence) -> Result:
    return Result(
        task="", dataset="", metric="", printed=printed, value=Decimal(), evidence=evidence
    )


def typed_cell(printed: str, page: int | None, table: str | None) -> Result:
    """For a number that no table, as read, holds."""
    printed = one_line("printed number", printed)
    place = Evidence(page=page, table=one_line("table", table or "") or None)
    return replace(_bare(printed, place), **typed_score("printed number", printed)._asdict())


def numbers(
    document: Document, paper: StoredPaper | None = None, only: Table | None = None
) -> Iterator[Number]:
    part = paper.extracted if paper else None
    slots = paper.slots(part) if paper and part else []
    finder, held = CellFinder(slot.cell for slot in slots), defaultdict(list)
    for score in paper.scores if paper else ():
        held[id(score.slot)].append(score)
    for table_place, table in enumerate(document.tables, 1):
        for place, cell in enumerate(table.cells if only in (None, table) else (), 1):
            if cell.is_number:
                number = Number(f"{table_place}.{place}", table, cell)
                found = [slots[n] for n in finder.find(number.result, same_file=True)]
                scores = tuple(score for slot in found for score in held[id(slot)])
                yield replace(number, scores=scores, slot=found[0] if found else None)


def suggested(number: Number, others: Sequence[Number]) -> Result:
    """With the leaderboard of the nearest result in its column, and the model of one in its row."""
    cell, result = number.cell, number.result
    taken = [other for other in others if other.table is number.table and other.scores]
    taken.sort(key=lambda other: abs(other.cell.row_index - cell.row_index))
    above = next((o.scores[0].result for o in taken if o.cell.column == cell.column), None)
    beside = next((o.scores[0].result for o in taken if o.cell.row_index == cell.row_index), None)
    if known := above or beside:
        result = replace(result, task=known.task, dataset=known.dataset)
    if above:
        result = replace(result, metric=above.metric, split=above.split)
    elif cell.column:
        result = replace(result, metric=cell.column[-1])
    if beside:
        result = replace(result, model=beside.model, role=beside.role, citation=beside.citation)
    return result


def find_number(
    document: Document,
    *,
    key: str | None = None,
    table: str | None = None,
    row: str | None = None,
    column: str | None = None,
    printed: str | None = None,
) -> Number:
    """The one cell that fits all that is given. A header fits by a label, or else by a part."""

    def fits(wanted: str | None, *labels: str) -> bool:
        return wanted is None or name_key(wanted) in map(name_key, (*labels, " ".join(labels)))

    found = [
        number
        for number in numbers(document)
        if key in (None, number.key)
        and (fits(table, number.table.label) or fits(f"Table {table}", number.table.label))
        and printed in (None, number.cell.text, f"{number.cell.value:f}")
    ]
    for wanted, axis in ((row, "row"), (column, "column")):
        if wanted is not None:
            paths = [(number, getattr(number.cell, axis)) for number in found]
            whole = [number for number, path in paths if fits(wanted, *path)]
            found = whole or [
                n for n, path in paths if name_key(wanted) in name_key(" ".join(path))
            ]
    if len(found) == 1:
        return found[0]
    if not found:
        raise UsageError("no number in the paper's tables fits; `kg tables` shows them as read")
    listed = "".join(f"\n  {number}" for number in found[:MAX_LISTED])
    raise UsageError(f"{len(found)} cells fit; choose one:{listed}")
