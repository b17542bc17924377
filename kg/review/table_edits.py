"""What a curator asks of a table's rows and columns, turned into new readings of its cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kg.ontology.corrections import CellReading, Respelling, TableEdit
from kg.ontology.rdf.parts import entry_for
from kg.ontology.records import (
    Axis,
    CatalogEntry,
    LeaderboardName,
    Origin,
    Result,
    TableKind,
    TableReading,
)
from kg.ontology.records.conditions import parse_conditions
from kg.ontology.records.identity import is_self_reference
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.catalog import MAX_NAME_LENGTH
from kg.ontology.registry.metrics import main_measure
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.registry.splits import take_split
from kg.ontology.support.errors import UsageError
from kg.ontology.support.plural import counted
from kg.review.edits import check_fields, edited, one_line
from kg.review.known_boards import KnownBoards
from kg.review.sheets import (
    EVEN_ODDS,
    LINE_FIELDS,
    Entry,
    Sheet,
    line_fields,
    shared_conditions,
    shared_fields,
    with_leaderboard,
)

CELL_FIELDS = ("value", "spread")
NAME_FIELDS = ("dataset", "subset", "metric", "protocol", "task")
"""With the split, they decide the leaderboard."""
MAX_NAMED_LINES = 3

Readings = dict[Entry, CellReading]


@dataclass(frozen=True, kw_only=True)
class TableRequest:
    """Its parts are carried out in this order."""

    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    turn: bool = False
    kind: TableKind | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    include: bool = False
    reject: bool = False
    accept: bool = False

    def __post_init__(self) -> None:
        check_fields("row or column", self.fields, (*LINE_FIELDS, *CELL_FIELDS))
        if (self.turn or self.kind) and (self.rows or self.columns):
            raise UsageError("only a whole table is turned or given a kind; name no row or column")
        if self.reject and (self.include or self.accept):
            raise UsageError("cells are either rejected, or brought in and accepted")

    @property
    def is_empty(self) -> bool:
        return self == TableRequest(rows=self.rows, columns=self.columns)


def table_edit(sheet: Sheet, request: TableRequest, boards: KnownBoards) -> tuple[TableEdit, str]:
    """The change, and its summary."""
    chosen = sheet.select(request.rows, request.columns)
    fields = {k: one_line(k, v, MAX_NAME_LENGTH) for k, v in request.fields.items()}
    if len(chosen) > 1 and fields.keys() & set(CELL_FIELDS):
        raise UsageError("a value or spread belongs to one cell; name its row and its column")
    digest = "" if sheet.key == sheet.table.label else sheet.table.digest
    table = replace(sheet.reading, digest=digest, series=(), entrants=(), cells="")
    new: Readings = {entry: entry.reading for entry in chosen}
    if request.turn:
        new = _turned(sheet)
        axis: Axis = "column" if table.models_in == "row" else "row"
        table = replace(table, models_in=axis, checked=False)
    if request.kind:
        new = _of_kind(new, request.kind, table.kind)
        # Nobody has looked at the results of a table that was checked as having none.
        table = replace(table, kind=request.kind, checked=table.checked and table.kind != "none")
    if fields:
        new = _with_fields(sheet, new, fields)
    if request.include:
        new = _included(new)
    if request.reject:
        new = {entry: replace(cell, state="rejected") for entry, cell in new.items()}
    new = {entry: _settled(cell, request.accept or table.checked) for entry, cell in new.items()}
    table = _marked(table, sheet, new, request)
    if _marks(table) == _marks(sheet.reading) and all(
        _said(cell) == _said(entry.reading) for entry, cell in new.items()
    ):
        raise UsageError("nothing would change")
    cells, entries = _spelled(sheet, new, boards)
    change = TableEdit(
        table=table,
        caption=sheet.table.caption,
        box=sheet.table.box,
        cells=tuple(map(_stored, cells)),
        respellings=_respellings(sheet, chosen, fields),
        entries=entries,
        sha256=sheet.paper.paper.sha256,
    )
    return change, _summary(sheet, request, fields, new)


def _marks(table: TableReading) -> object:
    return table.kind, table.models_in, table.checked


def _said(cell: CellReading) -> object:
    result = cell.result
    sure = (cell.series_confidence, cell.entrant_confidence, result.reviewed)
    return cell.state, line_fields(result), result.value, result.spread, sure


def _with_fields(sheet: Sheet, cells: Readings, fields: Mapping[str, str]) -> Readings:
    """A row has no holes: its cells come in wherever their columns give results."""
    given = fields.keys()
    places = given & {"dataset", "subset", "metric"}
    is_one_series = len({_measured(entry.shown) for entry in cells}) == 1
    is_placed = given >= {"dataset", "metric"} or bool(places and is_one_series)
    live = {_measured(entry.shown) for entry in sheet.entries if entry.state == "result"}
    shared = shared_conditions([entry for entry in cells if entry.state == "result"] or cells)
    new = {}
    for entry, cell in cells.items():
        # The names that the curator saw are those after any merge of leaderboards.
        is_shown = given & {*NAME_FIELDS, "split"} and cell.result is entry.reading.result
        start = replace(entry.shown, model=cell.result.model) if is_shown else cell.result
        result = _edited(start, fields, shared)
        comes_in = cell.state == "open" and (places or _measured(entry.shown) in live)
        new[entry] = replace(
            cell,
            result=_as_printed(result, entry) if "metric" in given else result,
            state="result" if comes_in else cell.state,
            series_confidence=1.0 if is_placed else cell.series_confidence,
            entrant_confidence=1.0 if "role" in given else cell.entrant_confidence,
        )
    return new


def _measured(result: Result) -> object:
    return result.benchmark, result.subset, result.metric, result.split, result.protocol


def _edited(result: Result, fields: Mapping[str, str], shared: Mapping[str, str]) -> Result:
    """New conditions replace those that the chosen cells share, and leave each its others."""
    plain = {k: v for k, v in fields.items() if k not in (*NAME_FIELDS, "conditions")}
    # `edited` refuses the empty names that an open cell may have.
    unnamed = replace(result, task="-", dataset="-", metric="-")
    new = replace(
        edited(unnamed, plain), **result.leaderboard._asdict(), listed_as=result.listed_as
    )
    if "conditions" in fields:
        kept = {k: v for k, v in result.conditions.items() if k not in shared}
        new = replace(new, conditions=kept | parse_conditions(fields["conditions"]))
    if all(line_fields(result)[k] == fields[k] for k in fields.keys() & {*NAME_FIELDS, "split"}):
        return new
    names: dict[str, Any] = {k: fields[k] for k in fields.keys() & {"task", "metric"}}
    names |= {k: fields[k] or None for k in fields.keys() & {"subset", "protocol"}}
    if "dataset" in fields:
        names |= _data_named(fields["dataset"], fields)
    new = with_leaderboard(replace(new, **names))
    is_same = (new.ranking, new.task) == (result.ranking, result.task)
    return replace(new, listed_as=result.listed_as if is_same else None, reasons=())


def _data_named(name: str, given: Mapping[str, str]) -> dict[str, Any]:
    """A full name, such as `SQuAD1.1 dev`, also gives the fields that were not typed."""
    if not name:
        return {"benchmark": None}
    said = shipped_registry().ranking_of(LeaderboardName("", name, ""))
    split = take_split(name)[1] if said.benchmark != name else None
    parts = {"subset": said.subset, "protocol": said.protocol, "split": split}
    return {"benchmark": said.benchmark} | {k: v for k, v in parts.items() if v and k not in given}


def _as_printed(result: Result, entry: Entry) -> Result:
    """Takes back a turning into per cent that the old metric called for."""
    bare = entry.number.result
    is_scaled = bare.value and result.value in (bare.value.scaleb(2), bare.value.scaleb(-2))
    if is_scaled and result.metric != entry.shown.metric:
        return replace(result, value=bare.value, spread=bare.spread, unit=bare.unit)
    return result


def _turned(sheet: Sheet) -> Readings:
    """The headings change places. Of the rest, only what holds for the whole table stays."""
    results = [entry for entry in sheet.entries if entry.state == "result"]
    shared = shared_fields(results or sheet.entries)
    kept = {name: shared.get(name, "") for name in (*NAME_FIELDS, "split")}
    new = {}
    for entry in sheet.entries:
        cell, bare = entry.number.cell, entry.number.result
        models, things = (cell.column, cell.row)[:: 1 if sheet.reading.models_in == "row" else -1]
        model = models[-1] if models else ""
        role = "own" if is_self_reference(model) else "baseline"
        fields = {**kept, **_named_in(things, kept), "model": model, "role": role}
        new[entry] = CellReading(
            result=_edited(bare, fields, {}),
            series_confidence=EVEN_ODDS,
            entrant_confidence=EVEN_ODDS,
        )
    return new


def _named_in(path: Sequence[str], kept: Mapping[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for label in path:
        if shipped_registry().dataset(label):
            found["dataset"] = label
        elif main_measure(label):
            found["metric"] = label
        else:
            lacking = (k for k in ("dataset", "metric") if not (kept[k] or k in found))
            found[next(lacking, "subset")] = label
    return found


def _of_kind(cells: Readings, kind: TableKind, old: TableKind) -> Readings:
    if kind == "none":
        return {entry: replace(cell, state="rejected") for entry, cell in cells.items()}
    held = [cell.result.role for cell in cells.values() if cell.state == "result" or old == "none"]
    roles: dict[str, Any] = dict.fromkeys(RANKED_ROLES, "ablation")
    if kind == "main":
        roles = {} if set(held) & set(RANKED_ROLES) else {"ablation": "own"}
    return {
        entry: replace(
            cell,
            result=replace(cell.result, role=roles.get(cell.result.role, cell.result.role)),
            state="result" if old == "none" else cell.state,
            entrant_confidence=1.0 if cell.result.role in roles else cell.entrant_confidence,
        )
        for entry, cell in cells.items()
    }


def _included(cells: Readings) -> Readings:
    if not any(cell.result.dataset for cell in cells.values()):
        lacking = "metric" if next(iter(cells.values())).result.benchmark else "dataset"
        raise UsageError(f"these cells need a {lacking} before they can be results")
    return {entry: replace(cell, state="result") for entry, cell in cells.items()}


def _settled(cell: CellReading, is_accepted: bool) -> CellReading:
    state = "open" if cell.state == "result" and not cell.result.dataset else cell.state
    reviewed = state == "result" and (is_accepted or cell.result.reviewed)
    confidence = round(cell.series_confidence * cell.entrant_confidence, 3)
    result = replace(cell.result, reviewed=reviewed, confidence=confidence)
    further = tuple(replace(other, reviewed=reviewed or other.reviewed) for other in cell.further)
    return replace(cell, result=result, state=state, further=further)


def _marked(
    table: TableReading, sheet: Sheet, new: Readings, request: TableRequest
) -> TableReading:
    """Unless a kind was asked for, it follows from the roles."""
    cells = [new.get(entry, entry.reading) for entry in sheet.entries]
    roles = {cell.result.role for cell in cells if cell.state == "result"}
    kind: TableKind = "main" if roles & set(RANKED_ROLES) else table.kind
    if roles and kind == "none":
        kind = "ablation"
    is_whole = len(new) == len(sheet.entries)
    return replace(
        table,
        kind=request.kind or (kind if roles else "none"),
        checked=table.checked or (is_whole and (request.accept or request.kind == "none")),
        repeats=sum(
            entry.state == "result" and not entry.number.scores and entry not in new
            for entry in sheet.entries
        ),
    )


def _spelled(
    sheet: Sheet, new: Readings, boards: KnownBoards
) -> tuple[list[CellReading], tuple[CatalogEntry, ...]]:
    """With each leaderboard as the store or the catalogue spells it, and their entries."""
    held = {e.leaderboard.folded(): e for e in sheet.paper.parts[0].received.catalog}
    entries: dict[LeaderboardName, CatalogEntry] = {}
    cells = []
    for entry, cell in new.items():
        result, name = cell.result, cell.result.leaderboard.folded()
        if cell.state == "result" and name not in entries:
            is_known = shipped_registry().dataset(result.benchmark or "")
            origin: Origin = "model" if is_known else "discovered"
            stored = held.get(name) or boards.entry(result.leaderboard)
            entries[name] = stored or entry_for(result.leaderboard, origin)
        is_new = not entry.number.scores or name != entry.reading.result.leaderboard.folded()
        if cell.state == "result" and is_new:
            found = entries[name]
            result = replace(
                result, **found.leaderboard._asdict(), known=found.origin != "discovered"
            )
        cells.append(replace(cell, result=result))
    return cells, tuple(entries.values())


def _stored(cell: CellReading) -> CellReading:
    assert cell.result.evidence
    evidence = replace(cell.result.evidence, caption=None, table_box=None)
    return replace(cell, result=replace(cell.result, evidence=evidence))


def _respellings(
    sheet: Sheet, chosen: Sequence[Entry], fields: Mapping[str, str]
) -> tuple[Respelling, ...]:
    found = (
        Respelling(name, heading_of(sheet, entry, name), entry.fields[name], new)
        for name, new in fields.items()
        if name in (*NAME_FIELDS, "model") and new
        for entry in chosen
    )
    return tuple(each for each in dict.fromkeys(found) if each.old != each.new)


def heading_of(sheet: Sheet, entry: Entry, field: str) -> str:
    """The one above or beside a cell that bears on this field."""
    in_row = (field == "model") == (sheet.reading.models_in == "row")
    return " > ".join(entry.number.cell.row if in_row else entry.number.cell.column)


def _summary(sheet: Sheet, request: TableRequest, fields: Mapping[str, str], new: Readings) -> str:
    places = [sheet.table.label or f"table {sheet.key}"]
    for lines, names in ((sheet.rows, request.rows), (sheet.columns, request.columns)):
        met = [line for line in lines if any(entry in new for entry in line.entries)]
        if names and len(met) > MAX_NAMED_LINES:
            places.append(counted(len(met), met[0].axis))
        elif names:
            places += dict.fromkeys(f"{line.axis} {line.heading or line.number}" for line in met)
    old = defaultdict[str, set[str]](set)
    for entry in new:
        for name in fields.keys() & set(LINE_FIELDS):
            old[name].add(entry.fields[name] or "none")
    done = ["turned"] * request.turn + [f"kind → {request.kind}"] * bool(request.kind)
    for name, value in fields.items():
        before = f" {min(old[name])}" if len(old[name]) == 1 else ""
        done.append(f"{name}{before} → {value or 'none'}")
    steps = {"brought in": request.include, "rejected": request.reject, "accepted": request.accept}
    done += [step for step, is_taken in steps.items() if is_taken]
    states = [cell.state for cell in new.values()]
    outcome = counted(states.count("result"), "result")
    if unnamed := sum(cell.state == "open" and not cell.result.dataset for cell in new.values()):
        outcome += f"; no dataset or metric for {counted(unnamed, 'number')}"
    return f"{', '.join(places)}: {', '.join(done)} ({outcome})"
