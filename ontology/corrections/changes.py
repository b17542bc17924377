"""What people have decided about a graph, and the pure function that applies it to a record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from kg.ontology.corrections.same_cell import CellFinder
from kg.ontology.rdf.parts import entry_for
from kg.ontology.records import (
    Box,
    CatalogEntry,
    Direction,
    Leaderboard,
    LeaderboardName,
    Link,
    PaperRecord,
    Result,
    TableReading,
    amended,
    fold,
)
from kg.ontology.records.identity import import_source
from kg.ontology.registry import Merger, name_key, shipped_registry
from kg.ontology.registry.models import read_model

Action = Literal[
    "accept",
    "reject",
    "correct",
    "add",
    "describe",
    "merge",
    "split",
    "direction",
    "table",
    "task",
    "link",
]
CellState = Literal["result", "open", "rejected"]


@dataclass(frozen=True)
class Verdict:
    """All that one cell holds, whatever an extractor makes of it. No results is a rejection."""

    cell: Result
    """As it was extracted or imported. It serves only to find the cell again."""
    results: tuple[Result, ...]


@dataclass(frozen=True, kw_only=True)
class Verdicts:
    kind: Literal["verdicts"] = "verdicts"
    cells: tuple[Verdict, ...]
    entries: tuple[CatalogEntry, ...] = ()
    sha256: str | None = None
    """Of the file that the reviewer saw."""
    source: str | None = None
    """Of the import, if the result came from one."""


@dataclass(frozen=True, kw_only=True)
class CellReading:
    """What a number in a table is taken for."""

    result: Result
    """That of an open cell may still lack its names."""
    state: CellState = "result"
    series_confidence: float = 1.0
    entrant_confidence: float = 1.0
    further: tuple[Result, ...] = ()
    """The cell's results on other leaderboards."""


class Respelling(NamedTuple):
    """A name that a curator replaced, to be offered where it comes up again."""

    field: str
    heading: str
    old: str
    new: str


@dataclass(frozen=True, kw_only=True)
class TableEdit:
    """A verdict on each cell of some rows or columns."""

    kind: Literal["table"] = "table"
    table: TableReading
    """It has a digest only where two tables share its label."""
    caption: str | None = None
    box: Box | None = None
    cells: tuple[CellReading, ...]
    """Their evidence lacks the caption and the box, which they share."""
    respellings: tuple[Respelling, ...] = ()
    entries: tuple[CatalogEntry, ...] = ()
    sha256: str | None = None

    def readings(self) -> Iterator[CellReading]:
        for cell in self.cells:
            assert cell.result.evidence
            place = replace(cell.result.evidence, caption=self.caption, table_box=self.box)
            yield replace(cell, result=amended(cell.result, evidence=place))


@dataclass(frozen=True, kw_only=True)
class Details:
    """A paper's own description. None leaves a field as it is, and the empty text clears it."""

    kind: Literal["details"] = "details"
    title: str | None = None
    date: str | None = None
    authors: tuple[str, ...] | None = None
    code_urls: tuple[str, ...] | None = None
    doi: str | None = None
    arxiv_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class Merge:
    kind: Literal["merge"] = "merge"
    boards: tuple[LeaderboardName, ...]
    into: CatalogEntry
    known: bool
    every_spelling: bool = False
    """Whether it also holds for other names of their rankings. Format 1 knew only the names."""


@dataclass(frozen=True, kw_only=True)
class Orientation:
    """Which way a metric is better: on some leaderboards or, without any, on all."""

    kind: Literal["orientation"] = "orientation"
    metric: str
    boards: tuple[LeaderboardName, ...] = ()
    direction: Direction

    def covers(self, name: LeaderboardName) -> bool:
        if self.boards:
            return name.folded() in {board.folded() for board in self.boards}
        return fold(name.metric) == fold(self.metric)


@dataclass(frozen=True, kw_only=True)
class Renaming:
    """Gives a model another name, however it is spelled: in all papers a merge, in one a split."""

    kind: Literal["renaming"] = "renaming"
    model: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Retasking:
    """Gives a dataset's results another task, whatever their subset, split and metric."""

    kind: Literal["retasking"] = "retasking"
    benchmark: str
    old: str
    task: str

    def is_on(self, name: LeaderboardName) -> bool:
        return name_key(shipped_registry().ranking_of(name).benchmark) == name_key(self.benchmark)

    def moves(self, name: LeaderboardName) -> bool:
        return fold(name.task) == fold(self.old) and self.is_on(name)


@dataclass(frozen=True, kw_only=True)
class Linking:
    kind: Literal["linking"] = "linking"
    link: Link


Change = Verdicts | TableEdit | Details | Merge | Orientation | Renaming | Retasking | Linking


@dataclass(frozen=True, kw_only=True)
class Correction:
    id: str
    number: int
    """Where two disagree, the higher wins."""
    action: Action
    by: str
    time: datetime
    summary: str
    note: str | None = None
    paper: str | None = None
    """Its IRI. None for a correction of leaderboards or models."""
    change: Change


class Slot(NamedTuple):
    """A result as it came, what stands in its place, and the corrections that led there."""

    cell: Result
    results: tuple[Result, ...]
    history: tuple[Correction, ...] = ()
    reading: CellReading | None = None
    """If the last of them was an edit of its table."""


def apply_corrections(record: PaperRecord, corrections: Sequence[Correction]) -> PaperRecord:
    """The corrections are those of the record's paper and of leaderboards, oldest first."""
    if not corrections:
        return record
    slots, lapsed = judged_slots(record, corrections)
    results = [result for slot in slots for result in slot.results]
    changes = [correction.change for correction in corrections]
    brought = [e for c in changes if isinstance(c, Verdicts | TableEdit) for e in c.entries]
    record = _with_results(record, results, brought)
    record = replace(record, warnings=(*record.warnings, *map(_lapse_warning, lapsed)))
    for change in changes:
        if isinstance(change, Details):
            given = {k: v for k, v in vars(change).items() if k != "kind" and v is not None}
            given |= {name: None for name, value in given.items() if value == ""}
            record = replace(record, paper=replace(record.paper, **given))
        elif isinstance(change, TableEdit):
            record = _with_table(record, change)
        elif isinstance(change, Retasking):
            record = _retasked(record, change)
        elif isinstance(change, Merge):
            record = _merged(record, change)
        elif isinstance(change, Renaming):
            record = replace(record, results=tuple(_renamed(r, change) for r in record.results))
    # Last, so that they also reach the results that a later merge brought to a leaderboard.
    for place, change in enumerate(changes):
        if isinstance(change, Orientation):
            for orientation in inherited(change, changes[place:]):
                record = _oriented(record, orientation)
        elif isinstance(change, Linking):
            record = _linked(record, change.link)
    return record


def judged_slots(
    record: PaperRecord, corrections: Sequence[Correction]
) -> tuple[list[Slot], list[Correction]]:
    """The record's results under the verdicts, and the verdicts whose cell is gone."""
    slots = [Slot(result, (result,)) for result in record.results]
    if not corrections:
        return slots, []
    finder, lapsed = CellFinder(record.results), {}
    for correction, verdict, reading, same_file in _verdicts(record, corrections):
        places = finder.find(verdict.cell, same_file=same_file)
        if not places and same_file:
            # The file still prints the number, even though no extractor reports it.
            places = [finder.add(verdict.cell)]
            slots.append(Slot(verdict.cell, ()))
        if not places:
            place = verdict.cell.evidence or verdict.cell
            lapsed[repr((place, verdict.cell.printed))] = correction if verdict.results else None
            continue
        first, results = slots[places[0]], verdict.results
        if not same_file:
            results = tuple(replace(result, evidence=first.cell.evidence) for result in results)
        for other in places:
            slots[other] = slots[other]._replace(results=())
        slots[places[0]] = Slot(first.cell, results, (*first.history, correction), reading)
    return slots, list({c.id: c for c in lapsed.values() if c}.values())


def _verdicts(
    record: PaperRecord, corrections: Sequence[Correction]
) -> Iterator[tuple[Correction, Verdict, CellReading | None, bool]]:
    """Each with whether its reviewer saw this record's file."""
    source, sha256 = import_source(record), record.paper.sha256
    for correction in corrections:
        change = correction.change
        if isinstance(change, Verdicts) and change.source == source:
            same_file = source is None and change.sha256 == sha256
            yield from ((correction, verdict, None, same_file) for verdict in change.cells)
        elif isinstance(change, TableEdit) and source is None:
            for cell in change.readings():
                results = (cell.result, *cell.further) if cell.state == "result" else ()
                yield correction, Verdict(cell.result, results), cell, change.sha256 == sha256


def _with_table(record: PaperRecord, edit: TableEdit) -> PaperRecord:
    """Nobody has checked the tables of another version of the paper."""
    if import_source(record) is not None or edit.sha256 != record.paper.sha256:
        return record
    new = edit.table

    def is_meant(table: TableReading) -> bool:
        return table.label == new.label and new.digest in ("", table.digest)

    if not any(map(is_meant, record.tables)):
        return replace(record, tables=(*record.tables, new))

    def marked(table: TableReading) -> TableReading:
        table = replace(table, kind=new.kind, models_in=new.models_in, checked=new.checked)
        return replace(table, repeats=new.repeats)

    tables = (marked(table) if is_meant(table) else table for table in record.tables)
    return replace(record, tables=tuple(tables))


def _lapse_warning(correction: Correction) -> str:
    return (
        f"correction {correction.id} ({correction.summary}) is not applied in full: "
        "a score was not found in this version of the paper"
    )


def _with_results(
    record: PaperRecord, results: Sequence[Result], entries: Iterable[CatalogEntry]
) -> PaperRecord:
    """Keeps the record's leaderboards and catalogue in step with its new results."""
    emptied = _boards(record.results) - _boards(results)
    left = _boards(_competing(record.results)) - _boards(_competing(results))
    boards = {b.leaderboard.folded(): b for b in record.leaderboards}
    boards = {name: board for name, board in boards.items() if name not in left | emptied}
    if import_source(record) is None:
        for result in _competing(results):
            if result.reviewed:
                board = Leaderboard(**result.leaderboard._asdict(), known=result.known)
                boards.setdefault(result.leaderboard.folded(), board)
    catalog = [entry for entry in record.catalog if entry.leaderboard.folded() not in emptied]
    offered = {entry.leaderboard.folded(): entry for entry in entries}
    missing = _boards(results) - _boards(catalog)
    for name, result in {r.leaderboard.folded(): r for r in results if missing}.items():
        if name in missing:
            catalog.append(offered.get(name) or entry_for(result.leaderboard, "discovered"))
    return replace(
        record, results=tuple(results), leaderboards=tuple(boards.values()), catalog=tuple(catalog)
    )


def _boards(items: Iterable[Result | Leaderboard | CatalogEntry]) -> set[LeaderboardName]:
    names = {(item.task, item.dataset, item.metric) for item in items}
    return {LeaderboardName(*name).folded() for name in names}


def _competing(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.role == "own"]


def _merged(record: PaperRecord, merge: Merge) -> PaperRecord:
    sources = {board.folded() for board in merge.boards}
    if not sources & _boards((*record.results, *record.leaderboards)):
        return record
    target: dict[str, Any] = {"known": merge.known, "listed_as": None}
    target |= merge.into.leaderboard._asdict()
    results = [
        replace(result, **target) if result.leaderboard.folded() in sources else result
        for result in record.results
    ]
    boards = [
        replace(board, **target) if board.leaderboard.folded() in sources else board
        for board in record.leaderboards
    ]
    catalog = [entry for entry in record.catalog if entry.leaderboard.folded() not in sources]
    if merge.into.leaderboard.folded() not in _boards(catalog):
        catalog.append(merge.into)
    return replace(
        record,
        results=tuple(results),
        leaderboards=tuple({board.leaderboard.folded(): board for board in boards}.values()),
        catalog=tuple(catalog),
    )


def _renamed(result: Result, renaming: Renaming) -> Result:
    key = read_model(renaming.model).key
    if (backbone := result.conditions.get("backbone")) and read_model(backbone).key == key:
        result = replace(result, conditions={**result.conditions, "backbone": renaming.name})
    if result.model and (model := read_model(result.model)).key == key:
        conditions = {**model.settings, **result.conditions}
        return replace(result, model=renaming.name, conditions=conditions)
    return result


def _retasked(record: PaperRecord, change: Retasking) -> PaperRecord:
    def moved(item: Any) -> Any:
        if not change.moves(item.leaderboard):
            return item
        unlisted = {} if isinstance(item, CatalogEntry) else {"listed_as": None}
        return replace(item, task=change.task, **unlisted)

    boards = {board.leaderboard.folded(): board for board in map(moved, record.leaderboards)}
    return replace(
        record,
        results=tuple(map(moved, record.results)),
        leaderboards=tuple(boards.values()),
        catalog=tuple(map(moved, record.catalog)),
    )


def _linked(record: PaperRecord, link: Link) -> PaperRecord:
    """A link goes to each record that names its thing, in that record's spelling."""
    names = [link.name] if link.kind == "paper" else [getattr(r, link.kind) for r in record.results]
    found = next((name for name in names if name and fold(name) == fold(link.name)), None)
    if found is None or (link := replace(link, name=found)) in record.links:
        return record
    return replace(record, links=(*record.links, link))


def inherited(orientation: Orientation, later: Iterable[Change]) -> list[Orientation]:
    """With its like for each new name that a later change gave to one of its leaderboards."""
    found = [orientation]
    for change in later:
        heirs = []
        if isinstance(change, Merge) and change.into.origin == "correction":
            is_covered = any(each.covers(board) for each in found for board in change.boards)
            heirs = [change.into.leaderboard] * is_covered
        elif isinstance(change, Retasking):
            names = (name for each in found for name in each.boards if change.moves(name))
            heirs = [name._replace(task=change.task) for name in names]
        if heirs:
            found.append(replace(orientation, boards=tuple(heirs)))
    return found


def _oriented(record: PaperRecord, orientation: Orientation) -> PaperRecord:
    def turned(entry: CatalogEntry) -> CatalogEntry:
        return replace(entry, direction=orientation.direction, origin="correction")

    catalog = (turned(e) if orientation.covers(e.leaderboard) else e for e in record.catalog)
    return replace(record, catalog=tuple(catalog))


def mergers(corrections: Iterable[Correction]) -> list[Merger]:
    """What they add to the registry."""
    merges = (c.change for c in corrections if isinstance(c.change, Merge))
    return [Merger(m.boards, m.into.leaderboard, m.every_spelling) for m in merges]


def successor_entries(corrections: Iterable[Correction]) -> list[CatalogEntry]:
    """The entries that keep each merged leaderboard in the catalogue, pointing to its successor."""
    entries = {
        board.folded(): replace(
            entry_for(board, "correction"), direction=None, ranked_with=merge.into.leaderboard
        )
        for merge in (correction.change for correction in corrections)
        if isinstance(merge, Merge)
        for board in merge.boards
    }
    return list(entries.values())
