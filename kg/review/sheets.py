"""A table as a curator edits it: its numbers in rows and columns, and what each is taken for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kg.api.scores import NotFoundError, StoredPaper
from kg.extract.document import Cell, Document, Table
from kg.extract.interpretation.form import Series
from kg.extract.interpretation.results.cells import leaderboard_of
from kg.ontology.corrections import CellReading, CellState, Correction
from kg.ontology.rdf.terms import digest
from kg.ontology.records import (
    Axis,
    EntrantReading,
    LeaderboardName,
    Result,
    SeriesReading,
    TableReading,
)
from kg.ontology.records.conditions import conditions_text
from kg.ontology.registry import name_key, shipped_registry
from kg.ontology.registry.placement import RANKED_ROLES, is_unspecified, placed
from kg.ontology.support.errors import UsageError
from kg.review.cells import Number, numbers

SERIES_FIELDS = ("dataset", "subset", "split", "metric", "protocol", "task", "kind", "unit")
ENTRANT_FIELDS = ("model", "role", "citation")
LINE_FIELDS = (*SERIES_FIELDS, *ENTRANT_FIELDS, "conditions")
DOUBTFUL_BELOW = 0.8
EVEN_ODDS = 0.5
"""The confidence in a guess."""

_ASIDE = re.compile(r"\([^()]*\)|\[[^][]*\]")

Hint = tuple[SeriesReading, EntrantReading]


@dataclass(frozen=True, eq=False)
class Entry:
    """One number."""

    number: Number
    reading: CellReading
    """Before any correction of leaderboards or models, which may yet be undone."""
    shown: Result
    runner_up: dict[str, str]

    @property
    def state(self) -> CellState:
        return self.reading.state

    @cached_property
    def fields(self) -> dict[str, str]:
        return line_fields(self.shown)


@dataclass(frozen=True, eq=False)
class Line:
    axis: Axis
    number: int
    """From 1."""
    path: tuple[str, ...]
    entries: tuple[Entry, ...]
    holds_models: bool

    @property
    def heading(self) -> str:
        return " > ".join(self.path)

    @property
    def results(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state == "result"]

    @cached_property
    def fields(self) -> dict[str, str]:
        return shared_fields(self.results or self.entries)

    @property
    def confidence(self) -> float:
        """In the role of a model, or in the dataset, subset and metric of what is measured."""
        cells = [e.reading for e in self.results or self.entries if not e.shown.reviewed]
        doubted = (
            c.entrant_confidence if self.holds_models else c.series_confidence for c in cells
        )
        return round(min(doubted, default=1.0), 3)

    @property
    def is_doubtful(self) -> bool:
        lacks_task = not self.holds_models and any(not e.fields["task"] for e in self.results)
        return bool(self.results) and (self.confidence < DOUBTFUL_BELOW or lacks_task)


@dataclass(frozen=True, eq=False)
class Sheet:
    paper: StoredPaper
    table: Table
    key: str
    """Names the table without doubt, even where two have one label."""
    reading: TableReading
    entries: tuple[Entry, ...]

    @cached_property
    def rows(self) -> list[Line]:
        return self._lines("row", lambda cell: (cell.row_index, cell.row))

    @cached_property
    def columns(self) -> list[Line]:
        """A table that repeats its header further down has other columns there."""
        return self._lines("column", lambda cell: (cell.column_index, cell.part, cell.column))

    @property
    def version(self) -> str:
        """Changes with any cell, so that nobody edits what they have not seen."""
        marks = (self.reading.kind, self.reading.models_in, self.reading.checked)
        return digest(marks, *((entry.state, entry.shown) for entry in self.entries))

    @cached_property
    def history(self) -> list[Correction]:
        slots = (entry.number.slot for entry in self.entries)
        found = {c.number: c for slot in slots if slot for c in slot.history}
        return [found[number] for number in sorted(found)]

    def select(self, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> list[Entry]:
        """Where these rows and columns cross. None stands for all."""
        chosen = list(self.entries)
        for lines, names in ((self.rows, rows), (self.columns, columns)):
            if names:
                held = {e for name in names for line in _named(lines, name) for e in line.entries}
                chosen = [entry for entry in chosen if entry in held]
        if not chosen:
            raise UsageError("there is no number where these rows and columns cross")
        return chosen

    def _lines(self, axis: Axis, place: Callable[[Cell], tuple[object, ...]]) -> list[Line]:
        groups, blocks = defaultdict(list), defaultdict(list)
        for entry in self.entries:
            groups[place(entry.number.cell)].append(entry)
        for key in groups:
            blocks[key[:-1]].append(key)
        ordered = sorted(groups, key=lambda key: (blocks[key[:-1]].index(key), key[:-1]))
        holds_models = axis == self.reading.models_in
        return [
            Line(axis, n, getattr(held[0].number.cell, axis), tuple(held), holds_models)
            for n, held in enumerate(map(groups.__getitem__, ordered), 1)
        ]


def line_fields(result: Result) -> dict[str, str]:
    """As a person types them. The dataset is the benchmark's name alone."""
    fields = {name: getattr(result, name) or "" for name in (*SERIES_FIELDS, *ENTRANT_FIELDS)}
    named = {"dataset": result.benchmark or "", "task": result.task}
    fields |= {field: "" if is_unspecified(name) else name for field, name in named.items()}
    return fields | {"conditions": conditions_text(result.conditions) or ""}


def shared_conditions(entries: Iterable[Entry]) -> dict[str, str]:
    each = [set(entry.shown.conditions.items()) for entry in entries]
    return dict(set.intersection(*each))


def shared_fields(entries: Sequence[Entry]) -> dict[str, str]:
    """Those in which all agree."""
    first = entries[0].fields
    shared = {k: v for k, v in first.items() if all(e.fields[k] == v for e in entries)}
    return shared | {"conditions": conditions_text(shared_conditions(entries)) or ""}


def with_leaderboard(result: Result) -> Result:
    """Named after its benchmark, subset, protocol and split; without a dataset if it lacks one."""
    registry = shipped_registry()
    parts = {k: getattr(result, k) for k in ("benchmark", "subset", "split", "protocol", "metric")}
    task = None if is_unspecified(result.task) else result.task
    name = leaderboard_of(Series(cells=(), heading="", task=task, **parts), registry)
    if name is None:
        return replace(result, dataset="", ranking=None)
    return placed(replace(result, **name._asdict()), registry)


def _named(lines: Sequence[Line], name: str) -> list[Line]:
    """By a number or a range, else by a whole heading, else by one of its labels."""
    axis, name = lines[0].axis, name.strip()
    tests: list[Callable[[Line], bool]] = [
        lambda line: name == line.heading,
        lambda line: name_key(name) == name_key(" ".join(line.path)),
        lambda line: name_key(name) in map(name_key, line.path),
        lambda line: name_key(name) in (name_key(_ASIDE.sub("", label)) for label in line.path),
    ]
    fitting = (list(filter(test, lines)) for test in (tests if name_key(name) else tests[:1]))
    headed: list[Line] = next(filter(None, fitting), [])
    counted = []
    if span := re.fullmatch(r"#?([0-9]{1,4})(?:-([0-9]{1,4}))?", name):
        first, last = int(span[1]), int(span[2] or span[1])
        counted = list(lines[first - 1 : last]) if 1 <= first <= last <= len(lines) else []
    if counted and headed not in ([], counted) and name[0] != "#":
        raise UsageError(
            f'"{name}" is also the heading of {axis} {headed[0].number}; write "#{name}" '
            f'or "#{headed[0].number}"'
        )
    if counted or headed:
        return counted or headed
    listed = "".join(f"\n  {line.number}  {line.heading}" for line in lines)
    raise UsageError(f'the table has no {axis} "{name}"; give a number or a heading:{listed}')


def find_table(document: Document, name: str) -> Table:
    """By its label, with or without the word "Table", or as `#3` by its place in the paper."""
    tables = {
        f"#{place}": table
        for place, table in enumerate(document.tables, 1)
        if any(cell.is_number for cell in table.cells)
    }
    wanted = {name_key(name), name_key(f"Table {name}")}
    found = [key for key, table in tables.items() if name_key(table.label) in wanted]
    if len(found := [name] if name in tables else found) == 1:
        return tables[found[0]]
    listed = "".join(f"\n  {key}  {tables[key].label}" for key in found or tables)
    if found:
        raise UsageError(f'{len(found)} tables are called "{name}"; choose one:{listed}')
    raise NotFoundError(f'the paper has no table "{name}" with numbers; it has:{listed or " none"}')


def sheets_called(paper: StoredPaper, document: Document, label: str) -> list[Sheet]:
    """Mostly one, but some papers give a label twice."""
    return [
        read_sheet(paper, document, f"#{place}")
        for place, table in enumerate(document.tables, 1)
        if table.label == label and any(cell.is_number for cell in table.cells)
    ]


def read_sheet(paper: StoredPaper, document: Document, name: str) -> Sheet:
    table = find_table(document, name)
    found = list(numbers(document, paper, table))
    called = [each for each in paper.record.tables if each.label == table.label]
    read = next((each for each in called if each.digest == table.digest), None)
    elsewhere = {_identity(r) for r in paper.record.results if r.evidence}
    hints = _hints(read) if read and read.cells else [None] * len(found)
    entries = tuple(
        _entry(number, hint, elsewhere) for number, hint in zip(found, hints, strict=True)
    )
    shared = sum(other.label == table.label for other in document.tables) > 1
    reading = read or (called[0] if called and not shared else _apparent(table, entries))
    key = f"#{found[0].key.partition('.')[0]}" if shared or not table.label else table.label
    return Sheet(paper, table, key, reading, entries)


def _hints(reading: TableReading) -> list[Hint | None]:
    def hint(places: str) -> Hint | None:
        try:
            series, entrant = map(int, places.split("."))
            return reading.series[series], reading.entrants[entrant]
        except (ValueError, IndexError):
            return None

    return list(map(hint, reading.cells.split()))


def _identity(result: Result) -> object:
    return result.dataset, result.metric, (result.model or "").casefold(), result.printed


def _entry(number: Number, hint: Hint | None, elsewhere: set[object]) -> Entry:
    registry, slot = shipped_registry(), number.slot
    seconds = {**hint[0].runner_up, **hint[1].runner_up} if hint else {}
    if slot and slot.reading:
        reading = slot.reading
        if number.scores:
            reading = replace(reading, result=placed(number.scores[0].judged, registry))
    elif slot:
        held = [placed(score.judged, registry) for score in number.scores]
        result = held[0] if held else placed(slot.cell, registry)
        entrant = hint[1].confidence if hint and hint[1].confidence else 1.0
        reading = CellReading(
            result=result,
            state="result" if held else "rejected",
            series_confidence=min(round((result.confidence or 0) / entrant, 3), 1.0),
            entrant_confidence=entrant,
            further=tuple(held[1:]),
        )
    else:
        reading = _proposed(number.result, hint)
        if _identity(reading.result) in elsewhere:
            reading = replace(reading, state="result")
    shown = number.scores[0].result if number.scores else reading.result
    runner_up = {{"benchmark": "dataset"}.get(name, name): x for name, x in seconds.items()}
    return Entry(number, reading, shown, runner_up)


def _proposed(bare: Result, hint: Hint | None) -> CellReading:
    series, entrant = hint or (
        SeriesReading(),
        EntrantReading(model=bare.model, confidence=EVEN_ODDS),
    )
    result = replace(
        bare,
        **LeaderboardName(series.task or "", "", series.metric or "")._asdict(),
        **{k: getattr(series, k) for k in ("benchmark", "subset", "split", "protocol", "kind")},
        **{k: getattr(entrant, k) for k in ENTRANT_FIELDS},
        unit=bare.unit or series.unit,
        conditions={**series.conditions, **entrant.conditions},
        confidence=round(series.confidence * entrant.confidence, 3),
    )
    return CellReading(
        result=with_leaderboard(result),
        state="open",
        series_confidence=series.confidence,
        entrant_confidence=entrant.confidence,
    )


def _apparent(table: Table, entries: Sequence[Entry]) -> TableReading:
    """For a record that keeps no interpretation: what its results show."""
    results = [entry for entry in entries if entry.state == "result"]
    in_rows = {(entry.number.cell.row_index, entry.shown.model) for entry in results}
    in_columns = {(entry.number.cell.column_index, entry.shown.model) for entry in results}
    is_turned = len(in_rows) > len(dict(in_rows)) and len(in_columns) == len(dict(in_columns))
    is_main = any(entry.shown.role in RANKED_ROLES for entry in results)
    return TableReading(
        label=table.label,
        page=table.page,
        kind="main" if is_main else "ablation" if results else "none",
        models_in="column" if is_turned else "row",
        numbers=len(entries),
        scores=len(entries) if results else 0,
    )
