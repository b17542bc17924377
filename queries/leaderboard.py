"""A ranking: one direction, one scale, one split, and each model's best result."""

import calendar
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

from rdflib import URIRef

from kg.ontology.conditions import parse_conditions
from kg.ontology.errors import UsageError
from kg.ontology.iris import Iris, fold
from kg.ontology.namespaces import DCTERMS, SPLITS
from kg.ontology.ranking import RANKED_ROLES
from kg.ontology.records import Direction, Kind, LeaderboardName, Role, Split
from kg.ontology.store import Answer, Store
from kg.ontology.terms import split_items, term_text
from kg.queries import boards
from kg.queries.boards import PREFIXES, Board
from kg.queries.scale import on_one_scale

_SCORES = f"""{PREFIXES}PREFIX dcterms: <{DCTERMS.namespace}>
SELECT DISTINCT * WHERE {{
  GRAPH ?g {{
    ?score_iri kg:leaderboard %s ; kg:value ?value ; kg:printed ?printed ; kg:role ?role ;
               kg:kind ?kind ; kg:reviewed ?reviewed ; kg:paper ?paper_iri .
    ?paper_iri rdfs:label ?paper .
    OPTIONAL {{ ?score_iri kg:model ?model_iri }}
    OPTIONAL {{ ?score_iri kg:modelName ?model }}
    OPTIONAL {{ ?score_iri kg:spread ?spread }}
    OPTIONAL {{ ?score_iri kg:unit ?unit }}
    OPTIONAL {{ ?score_iri kg:split ?split }}
    OPTIONAL {{ ?score_iri kg:conditions ?conditions }}
    OPTIONAL {{ ?score_iri kg:citation ?citation }}
    OPTIONAL {{ ?score_iri kg:confidence ?confidence }}
    OPTIONAL {{ ?score_iri kg:importedFrom ?imported_from }}
    # One triple in each OPTIONAL, or Oxigraph scans the store. ?cell and ?grid are always bound.
    OPTIONAL {{ ?score_iri kg:evidence ?anyCell }}
    BIND (COALESCE(?anyCell, kg:Evidence) AS ?cell)
    OPTIONAL {{ ?cell kg:page ?page }}
    OPTIONAL {{ ?cell kg:table ?anyGrid }}
    BIND (COALESCE(?anyGrid, kg:Table) AS ?grid)
    OPTIONAL {{ ?grid rdfs:label ?table }}
    OPTIONAL {{ ?paper_iri kg:date ?date }}
    OPTIONAL {{ ?paper_iri kg:webPage ?url }}
    OPTIONAL {{ ?paper_iri kg:codeList ?code }}
  }}
}}"""


@dataclass(frozen=True, kw_only=True)
class RankedRow:
    rank: int | None = None
    """Ties share one (1, 1, 3). None where nobody knows which way is better."""
    model: str | None
    value: Decimal
    printed: str
    spread: Decimal | None
    unit: str | None
    conditions: dict[str, str]
    split: Split | None
    role: Role
    kind: Kind
    citation: str | None
    paper: str
    date: str | None
    page: int | None
    table: str | None
    imported_from: str | None
    confidence: float | None
    reviewed: bool
    rescaled: bool = False
    """The graph has it as a share among percentages, or in another unit than the others."""
    url: str | None
    code_urls: tuple[str, ...]
    score_iri: str
    paper_iri: str
    model_iri: str | None


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What a ranking holds. The keyword arguments of `KnowledgeGraph.leaderboard`."""

    all_rows: bool = False
    """Every result of each model, and ablations too."""
    baselines: bool = False
    split: Split | None = None
    conditions: Mapping[str, str] = field(default_factory=dict)
    """The value "no" also matches a result that lacks the condition."""
    since: str | None = None
    until: str | None = None
    min_confidence: float = 0.0
    """Reviewed and imported results always pass."""
    reviewed_only: bool = False
    direction: Direction | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("split", SPLITS), ("direction", ("higher", "lower"))):
            if (given := getattr(self, name)) not in (None, *allowed):
                raise UsageError(f'the {name} is one of {", ".join(allowed)}, not "{given}"')
        if self.limit is not None and self.limit < 0:
            raise UsageError("the limit cannot be negative")


@dataclass(frozen=True, kw_only=True)
class Ranking:
    task: str
    dataset: str
    metric: str
    iri: str
    direction: Direction | None
    split: Split
    rows: list[RankedRow]
    merged: tuple[LeaderboardName, ...] = ()
    """The near-duplicate leaderboards whose results are among the rows."""
    alternatives: tuple[LeaderboardName, ...] = ()
    """Other rankings on the dataset that fit the request, which had fewer papers."""
    siblings: tuple[str, ...] = ()
    """Related datasets, such as "SQuAD1.1 dev" for "SQuAD1.1"."""
    left_out: dict[str, int] = field(default_factory=dict)
    """How many results are not among the rows, by reason."""
    incomplete: str | None = None

    def __iter__(self) -> Iterator[RankedRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> RankedRow:
        return self.rows[index]

    def to_dicts(self) -> list[dict[str, Any]]:
        name = {"task": self.task, "dataset": self.dataset, "metric": self.metric}
        return [{**asdict(row), **name} for row in self.rows]


def leaderboard(
    store: Store,
    iris: Iris,
    dataset: str | None = None,
    task: str | None = None,
    metric: str | None = None,
    selection: Selection | None = None,
) -> Ranking:
    """Where several rankings fit, gives the one with the most papers and names the others."""
    first = None
    if dataset is None:
        first = boards.busiest(store, iris, task, metric)
        dataset = first.name.dataset
        task, metric = task and first.name.task, metric and first.name.metric
    fitting = boards.narrow(boards.boards_of_dataset(store, iris, dataset), task, metric)
    counts: dict[str, int] = {}
    if len(rankings := {board.ranking for board in fitting}) > 1:
        for ranking in rankings:
            counts |= boards.paper_counts(store, ranking)
    fitting.sort(
        key=lambda board: (
            board != first,
            -counts.get(board.ranking, 0),
            fold(board.name.dataset) != fold(dataset),
            board.iri != board.ranking,
        )
    )
    chosen, others = fitting[0], {board.ranking: board.name for board in reversed(fitting)}
    return replace(
        ranking_of(store, iris, chosen, selection or Selection()),
        alternatives=tuple(
            b.name
            for b in fitting[1:]
            if b.ranking != chosen.ranking and others[b.ranking] == b.name
        ),
        siblings=tuple(boards.sibling_datasets(store, iris, chosen.name.dataset)),
    )


def ranking_of(store: Store, iris: Iris, board: Board, selection: Selection) -> Ranking:
    sharing = f"?board kg:ranking {term_text(URIRef(board.ranking))} ."
    members = sorted(boards.boards_where(store, iris, sharing), key=lambda b: b.iri != board.iri)
    answers = [store.query(_SCORES % term_text(URIRef(member.iri))) for member in members]
    rows = _on_one_scale(_each_cell_once(answers), board)
    direction, split = selection.direction or board.direction, selection.split or board.split
    left_out: Counter[str] = Counter()
    for reason, keeps in _filters(selection, split, board.split):
        left_out[reason] = len(rows) - len(rows := [row for row in rows if keeps(row)])
    rows.sort(key=lambda row: _order(row, direction))
    if not selection.all_rows:
        left_out["further"] = len(rows) - len(rows := _best_of_each_model(rows, direction))
    return Ranking(
        **board.name._asdict(),
        iri=board.ranking,
        direction=direction,
        split=split,
        rows=(_with_ranks(rows) if direction else rows)[: selection.limit],
        merged=tuple(
            member.name
            for member, answer in zip(members, answers, strict=True)
            if answer.bindings and member.iri != board.iri
        ),
        left_out=dict(+left_out),
        incomplete=next((answer.incomplete for answer in answers if answer.incomplete), None),
    )


def _each_cell_once(answers: Sequence[Answer]) -> list[RankedRow]:
    """A cell may be a result on several of the leaderboards that share a ranking."""

    def cell(row: RankedRow) -> object:
        place = (row.paper_iri, row.imported_from, row.page, row.table)
        return *place, row.model, row.printed, row.split, row.role, repr(row.conditions)

    rows: list[RankedRow] = []
    for answer in answers:
        seen = set(map(cell, rows))
        rows += [row for row in map(_row, answer.rows) if cell(row) not in seen]
    return rows


def _row(found: dict[str, Any]) -> RankedRow:
    values = {name: found.get(name) for name in RankedRow.__dataclass_fields__}
    values.update(
        value=Decimal(found["value"]),
        confidence=None if found["confidence"] is None else float(found["confidence"]),
        conditions=parse_conditions(found["conditions"]),
        code_urls=split_items(found["code"], "\n"),
        rescaled=False,
    )
    return RankedRow(**values)  # type: ignore[arg-type]


def _on_one_scale(rows: list[RankedRow], board: Board) -> list[RankedRow]:
    reporters = [(row.paper_iri, row.imported_from) for row in rows]
    scaled = zip(on_one_scale(board.name.metric, rows, reporters), rows, strict=True)
    return [row if row is given else replace(row, rescaled=True) for row, given in scaled]


def _filters(
    selection: Selection, split: Split, usual_split: Split
) -> Iterator[tuple[str, Callable[[RankedRow], bool]]]:
    yield "difference", lambda row: row.kind != "difference"
    yield "split", lambda row: (row.split or usual_split) == split
    yield "baseline", lambda row: row.role != "baseline" or selection.baselines
    yield "ablation", lambda row: row.role in (*RANKED_ROLES, "baseline") or selection.all_rows
    yield "condition", lambda row: _meets(row.conditions, selection.conditions)
    if selection.since or selection.until:
        first = day_range(selection.since)[0] if selection.since else date.min
        last = day_range(selection.until)[1] if selection.until else date.max
        yield "undated", lambda row: _first_day(row.date) is not None
        yield "date", lambda row: first <= (_first_day(row.date) or first) <= last
    yield "unreviewed", lambda row: row.reviewed or not selection.reviewed_only
    least = selection.min_confidence
    yield "confidence", lambda r: r.reviewed or r.confidence is None or r.confidence >= least


def _meets(conditions: Mapping[str, str], wanted: Mapping[str, str]) -> bool:
    folded = {fold(name): fold(value) for name, value in conditions.items()}
    return all(folded.get(fold(name), "no") == fold(value) for name, value in wanted.items())


def day_range(text: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    try:
        if match := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text.strip()):
            year, month, day = (int(part) if part else None for part in match.groups())
            first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
            last_day = day or calendar.monthrange(first.year, month or 12)[1]
            return first, date(first.year, month or 12, last_day)
    except ValueError:
        pass
    raise UsageError(f'"{text}" is no date of the form YYYY, YYYY-MM or YYYY-MM-DD')


def _first_day(text: str | None) -> date | None:
    try:
        return day_range(text)[0] if text else None
    except UsageError:
        return None


def _order(row: RankedRow, direction: Direction | None) -> tuple[Any, ...]:
    """Among equals, whoever came first, and then the row that can best be checked."""
    value = row.value if direction == "lower" else -row.value
    checked = (not row.reviewed, row.imported_from is not None, row.split is None)
    return value, row.role == "baseline", row.date or "9", *checked, row.model or "", row.score_iri


def _best_of_each_model(rows: Sequence[RankedRow], direction: Direction | None) -> list[RankedRow]:
    """An imported copy of an extracted score is that score, whatever it calls the model."""
    extracted = {
        (r.paper_iri, r.value) for r in rows if not r.imported_from and r.role != "baseline"
    }
    best: dict[object, RankedRow] = {}
    for row in rows:
        if not (row.imported_from and (row.paper_iri, row.value) in extracted):
            model = row.model_iri or row.paper_iri
            best.setdefault(model if direction else (model, row.value), row)
    return list(best.values())


def _with_ranks(rows: Sequence[RankedRow]) -> list[RankedRow]:
    ranks: dict[Decimal, int] = {}
    return [replace(row, rank=ranks.setdefault(row.value, n)) for n, row in enumerate(rows, 1)]
