"""Methods by benchmarks. Rows compete only within a group of equal settings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from kg.ontology.records import Direction, Paper, fold
from kg.ontology.registry.models import is_base_model, read_model
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.support.errors import UsageError
from kg.queries import models
from kg.queries.agreement import originality
from kg.queries.boards import Board
from kg.queries.comparison_columns import named_columns, shared_columns
from kg.queries.entrants import SETTINGS, Entrant, as_setting, entrant_of, fact, setting_label
from kg.queries.index import Index, papers
from kg.queries.leaderboard import RankedRow, Selection, ranking_of

MAX_NAMES = 500
UNNAMED = "Unnamed"


@dataclass(frozen=True, kw_only=True)
class Request:
    datasets: Sequence[str] = ()
    papers: Sequence[str] = ()
    """Their IRIs."""
    models: Sequence[str] = ()
    metrics: Sequence[str] = ()
    conditions: Mapping[str, str] = field(default_factory=dict)
    baselines: bool = False
    all_rows: bool = False

    def __post_init__(self) -> None:
        if max(map(len, (self.datasets, self.papers, self.models, self.metrics))) > MAX_NAMES:
            raise UsageError(f"a comparison takes at most {MAX_NAMES} names of a kind")


@dataclass(frozen=True)
class Column:
    dataset: str
    metric: str
    direction: Direction | None
    ranking: str | None
    iri: str


@dataclass(frozen=True)
class Cell:
    result: RankedRow
    doubt: str | None = None
    """Its result's, or "ambiguous" where the table has several numbers for it."""
    is_best: bool = False

    @property
    def is_quoted(self) -> bool:
        """Whether the store lacks the paper that measured it."""
        return self.result.role == "baseline"


@dataclass(frozen=True)
class Row:
    model: str
    """The method alone, where the group names the base model."""
    conditions: dict[str, str]
    """Those that the group does not state."""
    paper_iri: str | None
    """None if all of its numbers are quoted."""
    cells: tuple[Cell | None, ...]


@dataclass(frozen=True)
class Group:
    settings: dict[str, str]
    rows: list[Row]

    @property
    def label(self) -> str:
        return ", ".join(setting_label(*pair) for pair in self.settings.items())


@dataclass(frozen=True)
class Comparison:
    columns: list[Column]
    groups: list[Group]
    papers: dict[str, Paper]
    """By IRI, each that a cell is taken from."""
    left_out: dict[str, int]
    """How many results, or for "columns" how many benchmarks, by reason."""


@dataclass
class _Line:
    """A row in the making."""

    entrant: Entrant
    cells: dict[int, Cell]

    @property
    def first(self) -> RankedRow:
        return min((cell.result for cell in self.cells.values()), key=originality)

    def fits(self, other: "_Line") -> bool:
        shared = self.cells.keys() & other.cells.keys()
        is_same = all(self.cells[at].result.value == other.cells[at].result.value for at in shared)
        return is_same and self.entrant.key == other.entrant.key


def compare(index: Index, request: Request) -> Comparison:
    names = {name: models.mentions(index, name) for name in request.models}

    @cache
    def results(board: Board) -> tuple[Column, list[RankedRow], Counter[str]]:
        ranking = ranking_of(index, board, Selection(all_rows=True, baselines=True))
        column = Column(ranking.dataset, ranking.metric, ranking.direction, ranking.id, ranking.iri)
        return column, *_chosen([*ranking.rows, *ranking.to_be_checked], request)

    def reporters(board: Board) -> set[str]:
        return {row.paper_iri for row in results(board)[1]}

    if request.datasets:
        boards, more = named_columns(index, request.datasets, request.metrics, reporters), 0
    else:
        reported = _reported(index, request, names)
        least = min(len({who for _, who in reported}), 2)
        boards, more = shared_columns(index, reported, request.metrics, least)
    left_out = sum((results(board)[2] for board in boards), Counter(columns=more))
    columns = [results(board)[0] for board in boards]
    lines = list(_lines([results(board)[1] for board in boards], columns, request, left_out))
    groups = _groups(_with_quotes_joined(lines), columns)
    cited = sorted({cell.result.paper_iri for line in lines for cell in line.cells.values()})
    described = {iri: papers.parts(index, iri)[0].stored.paper for iri in cited}
    return Comparison(columns, groups, described, dict(+left_out))


def _reported(
    index: Index, request: Request, names: Mapping[str, models.Mentions]
) -> list[tuple[str, object]]:
    """Each ranking on which a chosen paper, or else a chosen model, or else any paper stands."""
    sql = (
        "SELECT DISTINCT ranking, {} FROM results r JOIN boards b ON b.id = board "
        "JOIN papers p ON p.id = paper WHERE kind != 'difference' AND {}"
    )
    roles = [*RANKED_ROLES, *["baseline"] * (request.baselines or bool(names))]
    if request.papers:
        return index.rows(sql.format("iri", "iri IN ? AND role IN ?"), list(request.papers), roles)
    if not names:
        return index.rows(sql.format("iri", "role IN ?"), roles)
    of_model = sql.format("?", "(model_key IN ? OR conditions IN ?)")
    return [row for name, found in names.items() for row in index.rows(of_model, name, *found)]


def _chosen(rows: Sequence[RankedRow], request: Request) -> tuple[list[RankedRow], Counter[str]]:
    """Each number once, as its original where another paper quotes it."""
    by_score = {row.score_iri: row for row in rows}
    wanted = [read_model(name) for name in request.models]
    chosen, left_out = {}, Counter[str]()
    for row in rows:
        entrant = _entrant(row)
        if (
            (request.papers and row.paper_iri not in request.papers)
            or (wanted and not any(models.is_meant(entrant.model, model) for model in wanted))
            or (row.role == "baseline" and not row.model)
        ):
            continue
        if row.role == "baseline" and not (request.baselines or wanted):
            left_out["baseline"] += 1
        elif row.role == "ablation" and not request.all_rows:
            left_out["ablation"] += 1
        elif not _meets(entrant, row, request.conditions):
            left_out["condition"] += 1
        elif row.doubt and not request.all_rows:
            left_out["doubtful"] += 1
        else:
            original = by_score.get(row.sources[0].score_iri, row) if row.sources else row
            is_credited = original.paper_iri != row.paper_iri and row.role == "baseline"
            if is_credited and _meets(_entrant(original), original, request.conditions):
                row = original
            chosen[row.score_iri] = row
    return list(chosen.values()), left_out


def _entrant(row: RankedRow) -> Entrant:
    return entrant_of(row.model or UNNAMED, row.conditions)


def _meets(entrant: Entrant, row: RankedRow, wanted: Mapping[str, str]) -> bool:
    """The value "no" also matches a result that lacks the condition."""
    held = {fold(name): fold(value) for name, value in row.conditions.items()}
    for name, value in wanted.items():
        setting = as_setting(name, value)
        if setting and fold(value) == "no":
            is_met = setting[0] not in entrant.facts
        elif setting:
            is_met = entrant.facts.get(setting[0]) == fact(*setting)
        else:
            is_met = held.get(fold(name), "no") == fold(value)
        if not is_met:
            return False
    return True


def _lines(
    results: Sequence[Sequence[RankedRow]],
    columns: Sequence[Column],
    request: Request,
    left_out: Counter[str],
) -> Iterator[_Line]:
    """Where a paper's tables differ on a model in one setting, the first table counts."""
    found: dict[tuple[object, ...], dict[int, list[RankedRow]]] = defaultdict(dict)
    places = [(row, at) for at, rows in enumerate(results) for row in rows]
    for row, at in sorted(places, key=lambda pair: _reading_order(pair[0])):
        found[row.paper_iri, row.table, _entrant(row).key].setdefault(at, []).append(row)
    held: dict[object, list[_Line]] = defaultdict(list)
    for by_column in found.values():
        cells = {at: _cell(rows, columns[at].direction) for at, rows in by_column.items()}
        if not request.all_rows and any(cell.doubt for cell in cells.values()):
            left_out["ambiguous"] += sum(map(len, by_column.values()))
            continue
        first = next(iter(cells.values())).result
        line = _Line(_entrant(first), cells)
        earlier = held[first.paper_iri, line.entrant.key[0], *line.entrant.facts.items()]
        taken = {at for each in earlier if each.first.table != first.table for at in each.cells}
        if same := next((each for each in earlier if each.fits(line)), None):
            same.cells = cells | same.cells
        elif taken.isdisjoint(cells) or request.all_rows:
            earlier.append(line)
        else:
            left_out["further"] += len(cells)
    yield from (line for lines in held.values() for line in lines)


def _reading_order(row: RankedRow) -> tuple[object, ...]:
    return row.table is None, row.page or 0, _natural(row.table or ""), row.score_iri


def _cell(rows: Sequence[RankedRow], direction: Direction | None) -> Cell:
    best = (min if direction == "lower" else max)(rows, key=lambda row: row.value)
    return Cell(best, "ambiguous" if len({row.value for row in rows}) > 1 else best.doubt)


def _with_quotes_joined(lines: Iterable[_Line]) -> list[_Line]:
    """What other papers quote of a model fills the gaps of its row, unless they disagree."""
    joined: dict[object, list[_Line]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: originality(line.first)):
        alike = joined[line.entrant.key]
        may_join = line.entrant.model.is_shared and line.first.role == "baseline"
        if may_join and (same := next((each for each in alike if each.fits(line)), None)):
            same.cells = line.cells | same.cells
        else:
            alike.append(line)
    return [line for alike in joined.values() for line in alike]


def _groups(lines: Sequence[_Line], columns: Sequence[Column]) -> list[Group]:
    bases = {line.entrant.facts.get("backbone") for line in lines}
    members: dict[object, list[_Line]] = defaultdict(list)
    labels: dict[object, dict[str, str]] = {}
    for line in lines:
        settings, model = line.entrant.settings, line.entrant.model
        # A base model stands with the methods that are applied to it.
        if (
            is_base_model(model)
            and "backbone" not in settings
            and fact("backbone", model.name) in bases
        ):
            rest = {name: value for name, value in settings.items() if name != "size"}
            settings = {"backbone": model.name, **rest}
        key = tuple(fact(name, settings.get(name, "")) for name in SETTINGS)
        labels.setdefault(key, settings)
        members[key].append(line)
    groups = [Group(labels[key], _rows(members[key], columns)) for key in members]
    return sorted(groups, key=lambda g: [_natural(g.settings.get(name, "")) for name in SETTINGS])


def _rows(lines: list[_Line], columns: Sequence[Column]) -> list[Row]:
    for at, column in enumerate(columns):
        rivals = [line for line in lines if at in line.cells and not line.cells[at].doubt]
        if column.direction and len(rivals) > 1:
            values = [line.cells[at].result.value for line in rivals]
            best = min(values) if column.direction == "lower" else max(values)
            for line in rivals:
                line.cells[at] = replace(
                    line.cells[at], is_best=line.cells[at].result.value == best
                )
    rows = []
    for line in sorted(lines, key=_place):
        model, first = line.entrant.model, line.first
        paper = None if first.role == "baseline" else first.paper_iri
        cells = tuple(map(line.cells.get, range(len(columns))))
        rows.append(Row(model.method or model.name, line.entrant.conditions, paper, cells))
    return rows


def _place(line: _Line) -> tuple[object, ...]:
    first, model = line.first, line.entrant.model
    when = (first.role != "baseline", first.date or "9", first.paper_iri)
    return not is_base_model(model), *when, _natural(model.name), repr(line.entrant.key)


def _natural(text: str) -> list[tuple[str, float]]:
    """Puts 700M before 7B, and that before 13B."""
    return [
        (words.casefold(), float(number or 0) * (1000 if unit == "B" else 1))
        for words, number, unit in re.findall(r"(\D*)(\d+(?:\.\d+)?|$)([MB]\b)?", text)
    ]
