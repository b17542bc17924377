"""The one module that ranks: one direction, one scale, one split, and each model's best result."""

import calendar
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from kg.ontology.rdf.namespaces import SPLITS
from kg.ontology.rdf.terms import split_items
from kg.ontology.rdf.to_rdf import LINES, is_web_link
from kg.ontology.records import Direction, Kind, LeaderboardName, Role, Split, fold
from kg.ontology.records.conditions import conditions_text, parse_conditions
from kg.ontology.registry import name_key
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.registry.scales import comparable
from kg.ontology.registry.splits import named_split
from kg.ontology.support.errors import UsageError
from kg.ontology.support.tabular import data_frame, html_table
from kg.queries import boards
from kg.queries.agreement import Agreement, Source, agreements, originality
from kg.queries.boards import Board
from kg.queries.doubts import Doubt, doubts_among
from kg.queries.index import Index
from kg.queries.index.rows import model_key

_SCORES = """
SELECT board, score, model, model_iri, value, printed, spread, unit, conditions, split, role, kind,
       citation, page, "table", imported_from, confidence, reviewed, iri, title, date, url, code
FROM results JOIN papers ON id = paper
"""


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
    """The graph has it on another scale or in another unit than the others, or as an error."""
    url: str | None
    code_urls: tuple[str, ...]
    score_iri: str
    paper_iri: str
    model_iri: str | None
    doubt: Doubt | None = None
    """Why it is to be checked. Such a result has no rank."""
    sources: tuple[Source, ...] = ()
    """Where several papers print this number: one place in each, the original first."""
    disagreements: tuple[Source, ...] = ()
    """The other numbers that other papers give for this model under equal conditions."""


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
class RankedTable:
    task: str
    dataset: str
    metric: str
    iri: str
    direction: Direction | None
    split: Split
    rows: list[RankedRow]
    merged: tuple[LeaderboardName, ...] = ()
    """The other leaderboards whose results are among the rows."""
    alternatives: tuple[LeaderboardName, ...] = ()
    """Other rankings on the dataset that fit the request, which had fewer papers."""
    siblings: tuple[str, ...] = ()
    """Related datasets, such as "SQuAD1.1 dev" for "SQuAD1.1"."""
    left_out: dict[str, int] = field(default_factory=dict)
    """How many results are not among the rows, by reason."""
    incomplete: str | None = None
    """Always None, since the index is built only from whole answers."""
    id: str | None = None
    """As the `ranking` of its results."""
    has_one_split: bool = False
    """Whether the dataset has no other, so that an unstated split is in no doubt."""
    to_be_checked: list[RankedRow] = field(default_factory=list)
    """The doubtful results, which stand below the ranking until they are accepted."""

    def __iter__(self) -> Iterator[RankedRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> RankedRow:
        return self.rows[index]

    def to_dicts(self) -> list[dict[str, Any]]:
        """The ranked rows, and then those that are to be checked."""
        name = {"task": self.task, "dataset": self.dataset, "metric": self.metric}
        return [{**asdict(row), **name} for row in (*self.rows, *self.to_be_checked)]

    def to_pandas(self) -> Any:
        return data_frame(self.to_dicts(), COLUMNS)

    def _repr_html_(self) -> str:
        rows = [
            (
                "to be checked" if row.doubt else row.rank,
                *(row.model, f"{row.value:f}", conditions_text(row.conditions)),
                *(row.paper, row.date, row.page, row.table),
            )
            for row in (*self.rows, *self.to_be_checked)
        ]
        header = ("Rank", "Model", self.metric, "Conditions", "Paper", "Date", "Page", "Table")
        return html_table(header, rows, f"{self.task} on {self.dataset}")


_FIELDS = tuple(RankedRow.__dataclass_fields__)
COLUMNS = (*_FIELDS[:-3], "task", "dataset", "metric", *_FIELDS[-3:])
"""Of `to_dicts`. Later fields come last, so that the columns of a CSV file keep their places."""


class Scored(NamedTuple):
    """A result on the scale of a ranking's family."""

    row: RankedRow
    board: Board
    split: Split
    """The one in whose ranking it stands."""


def leaderboard(
    index: Index,
    dataset: str | None = None,
    task: str | None = None,
    metric: str | None = None,
    selection: Selection | None = None,
) -> RankedTable:
    """Where several rankings fit, gives the one with the most papers and names the others."""
    fitting, selection = (
        boards.chosen_boards(index, dataset, task, metric),
        selection or Selection(),
    )
    chosen, others = fitting[0], {board.ranking: board.name for board in reversed(fitting)}
    if dataset and not selection.split:
        selection = replace(selection, split=_split_meant(index, dataset, chosen))
    return replace(
        ranking_of(index, chosen, selection),
        alternatives=tuple(
            b.name
            for b in fitting[1:]
            if b.ranking != chosen.ranking and others[b.ranking] == b.name
        ),
        siblings=tuple(boards.sibling_datasets(index, chosen)),
    )


def _split_meant(index: Index, dataset: str, board: Board) -> Split | None:
    """Where that is not the split of the leaderboard that was found for the name."""
    asked = boards.meant(index, dataset)
    if asked.split != asked.usual_split:
        is_other = board.split == asked.usual_split
        return (
            asked.split if is_other and name_key(dataset) != name_key(board.name.dataset) else None
        )
    if board.split == "dev" and not (board.has_one_split or named_split(board.name)):
        # In format 1 a name without a split stood for the test split, and its results say so.
        on_test = index.value(
            "SELECT COUNT(DISTINCT paper) FROM results WHERE board = ? AND split = 'test'",
            board.row,
        )
        return "test" if on_test and on_test >= board.papers else None
    return None


def ranking_of(index: Index, board: Board, selection: Selection | None = None) -> RankedTable:
    """In the terms of this leaderboard: as errors, if it names an error."""
    selection = selection or Selection()
    board = replace(board, direction=selection.direction or board.direction)
    return ranked(board, family_scores(index, board), selection)


def ranked(board: Board, scores: Sequence[Scored], selection: Selection) -> RankedTable:
    direction, split = selection.direction or board.direction, board.split_of(selection.split)
    left_out: Counter[str] = Counter()
    measured = [each for each in scores if each.row.kind != "difference"]
    on_split = [each for each in measured if each.split == split]
    left_out.update(difference=len(scores) - len(measured), split=len(measured) - len(on_split))
    rows = [each.row for each in on_split]
    for reason, keeps in _filters(selection):
        left_out[reason] = len(rows) - len(rows := [row for row in rows if keeps(row)])
    rows.sort(key=lambda row: _order(row, direction))
    rows, doubted = [r for r in rows if not r.doubt], [r for r in rows if r.doubt]
    if not selection.all_rows:
        left_out["quoted"] = len(rows) - len(rows := _each_number_once(rows))
        left_out["further"] = len(rows) - len(rows := _best_of_each_model(rows, direction))
        left_out["further"] += len(doubted) - len(
            doubted := _best_of_each_model(doubted, direction)
        )
    left_out["doubtful"] = len(doubted)
    rows = rows[: selection.limit]
    data, _, measure = board.ranking_id.split("/", 2)
    return RankedTable(
        **board.name._asdict(),
        id=f"{data}/{split}/{measure}",
        has_one_split=board.has_one_split,
        iri=board.ranking,
        direction=direction,
        split=split,
        rows=_with_ranks(rows) if direction else rows,
        merged=tuple(sorted({each.board.name for each in on_split} - {board.name})),
        left_out=dict(+left_out),
        to_be_checked=doubted[: selection.limit],
    )


def family_scores(index: Index, board: Board) -> list[Scored]:
    """The results of a leaderboard's ranking and of its other splits, each cell once."""
    family = {
        member.row: member for member in boards.boards_where(index, "b.family = ?", board.family)
    }
    found = index.rows(f"{_SCORES} WHERE board IN ?", list(family))
    found.sort(key=lambda row: (row[0] != board.row, family[row[0]].name))
    owners: dict[object, Board] = {}
    scores = []
    for values in found:
        member, row = family[values[0]], _row(values, index.iris.base)
        split = member.split_of(row.split)
        # A cell may be a result on several of the leaderboards that share a ranking.
        place = (row.paper_iri, row.imported_from, row.page, row.table, row.model, row.printed)
        if owners.setdefault((*place, split, row.role, values[8]), member) is member:
            scores.append(Scored(row, member, split))
    rows = comparable(
        index.registry.ranking_of(board.name).metric,
        [each.row for each in scores],
        [(each.row.paper_iri, each.row.imported_from) for each in scores],
        [each.board.is_complement for each in scores],
        as_errors=board.is_complement,
    )
    scaled = [
        each if row is each.row else each._replace(row=_amended(row, rescaled=True))
        for row, each in zip(rows, scores, strict=True)
    ]
    return _cross_checked(scaled, board)


def _cross_checked(scores: Sequence[Scored], board: Board) -> list[Scored]:
    agreed: dict[str, Agreement] = {}
    doubts: dict[str, Doubt] = {}
    for split in {each.split for each in scores}:
        rows = [
            each.row for each in scores if each.split == split and each.row.kind != "difference"
        ]
        agreed |= agreements(rows)
        doubts |= doubts_among(rows, board.name.metric, board.direction, agreed)

    def checked(row: RankedRow) -> RankedRow:
        sources, _, others = agreed.get(row.score_iri, ((), None, ()))
        others = tuple(other for other in others if other.score_iri not in doubts)
        return _amended(row, doubt=doubts.get(row.score_iri), sources=sources, disagreements=others)

    changed = agreed.keys() | doubts.keys()
    return [s._replace(row=checked(s.row)) if s.row.score_iri in changed else s for s in scores]


def scores_on(index: Index, on: Iterable[Board]) -> Iterator[Scored]:
    """Those of the rankings of these leaderboards, and of their other splits."""
    heads = boards.heads(index, "b.family IN ?", {board.family for board in on})
    for head in {head.family: head for head in reversed(heads)}.values():
        yield from family_scores(index, head)


def to_be_checked(index: Index, paper: str) -> dict[str, Doubt]:
    """The doubtful results of the paper with this IRI: the reason, by the score's IRI."""
    its = "b.id IN (SELECT board FROM results JOIN papers p ON p.id = paper WHERE p.iri = ?)"
    rows = (each.row for each in scores_on(index, boards.boards_where(index, its, str(paper))))
    return {row.score_iri: row.doubt for row in rows if row.doubt and row.paper_iri == str(paper)}


def model_scores(index: Index, name: str) -> list[Scored]:
    """The results of all models of this name, as their own leaderboards have them."""
    found = index.rows(f"{_SCORES} WHERE model_key = ?", model_key(name))
    named = {b.row: b for b in boards.boards_where(index, "b.id IN ?", {row[0] for row in found})}
    pairs = ((_row(values, index.iris.base), named[values[0]]) for values in found)
    scores = (Scored(row, board, board.split_of(row.split)) for row, board in pairs)
    return sorted(scores, key=lambda s: (s.board.name, s.row.role == "baseline", -s.row.value))


def _row(values: Sequence[Any], base: str) -> RankedRow:
    _, score, model, model_iri, value, printed, spread, unit, conditions, split = values[:10]
    role, kind, citation, page, table, imported_from, confidence, reviewed = values[10:18]
    paper, title, day, url, code = values[18:]
    return RankedRow(
        model=model,
        value=Decimal(value),
        printed=printed,
        spread=spread and Decimal(spread),
        unit=unit,
        conditions=parse_conditions(conditions) if conditions else {},
        split=split,
        role=role,
        kind=kind,
        citation=citation,
        paper=title,
        date=day,
        page=page,
        table=table,
        imported_from=imported_from,
        confidence=confidence,
        reviewed=bool(reviewed),
        url=url if is_web_link(url) else None,
        code_urls=split_items(code, LINES),
        score_iri=f"{paper}/score/{score}",
        paper_iri=paper,
        model_iri=model_iri and (paper if model_iri[0] == "/" else base) + model_iri,
    )


def _amended(row: RankedRow, **changes: Any) -> RankedRow:
    return RankedRow(**{**vars(row), **changes})


def _filters(selection: Selection) -> Iterator[tuple[str, Callable[[RankedRow], bool]]]:
    yield "baseline", lambda row: row.role != "baseline" or selection.baselines
    yield "ablation", lambda row: row.role in (*RANKED_ROLES, "baseline") or selection.all_rows
    if selection.conditions:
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


def _each_number_once(rows: Sequence[RankedRow]) -> list[RankedRow]:
    """Of the papers that print one number, the one that most likely measured it."""
    credited: dict[str, str] = {}
    for row in sorted((row for row in rows if row.sources), key=originality):
        credited.setdefault(row.sources[0].score_iri, row.paper_iri)
    return [r for r in rows if not r.sources or credited[r.sources[0].score_iri] == r.paper_iri]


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
    return [_amended(row, rank=ranks.setdefault(row.value, n)) for n, row in enumerate(rows, 1)]
