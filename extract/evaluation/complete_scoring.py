"""The five measures against complete labels: found, placed, whole, confident and together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from kg.extract.evaluation.agreement import (
    belong_together,
    compared,
    is_among,
    names_data,
    names_model,
    names_task,
)
from kg.extract.evaluation.complete_labels import (
    CompleteLabels,
    LabelledColumn,
    LabelledRow,
    LabelledTable,
    printed_number,
)
from kg.extract.evaluation.scoring import Measure, Tally
from kg.ontology.records import PaperRecord, Result
from kg.ontology.registry.placement import RANKED_ROLES

CONFIDENT_FROM = 0.8


@dataclass(eq=False)
class Value:
    """A labelled number, and the result that meets it."""

    table: LabelledTable
    place: int
    row: LabelledRow
    result: Result | None = None

    @property
    def column(self) -> LabelledColumn:
        return self.table.columns[self.place]

    def is_placed(self, result: Result | None) -> bool:
        column = self.column
        return (
            result is not None
            and names_data(result.benchmark or result.dataset, result.subset, column)
            and is_among(result.metric, column.metric)
            and (not result.split or column.split in (None, result.split))
        )

    def is_named(self, result: Result | None) -> bool:
        return bool(result and self.is_placed(result) and names_model(result.model, self.row.model))

    @property
    def is_whole(self) -> bool:
        result = self.result
        return result is not None and self.is_named(result) and names_task(result.task, self.column)


def meet(labels: CompleteLabels, record: PaperRecord) -> tuple[list[Value], list[Result]]:
    """The values that are scored, and the predictions that meet none."""
    waiting = defaultdict[object, list[Result]](list)
    for result in _predictions(labels, record):
        waiting[printed_number(result.printed)].append(result)
    everything = [
        (printed_number(text), Value(table, place, row))
        for table in labels.tables
        for row in table.rows
        for place, text in enumerate(row.values)
        if text
    ]
    scored = [(n, x) for n, x in everything if x.row.role != "unsure" and not x.column.average]
    # Where a number stands twice on a page, the results that fit a value best take it first.
    tests: list[Callable[[Value, Result], bool]] = [
        Value.is_named,
        Value.is_placed,
        lambda *_: True,
    ]
    for fits in tests:
        for number, value in scored:
            for at, result in enumerate(() if value.result else waiting[number]):
                if (
                    result.evidence
                    and result.evidence.page == value.table.page
                    and fits(value, result)
                ):
                    value.result = waiting[number].pop(at)
                    break
    labelled = {number for number, _ in everything}
    skipped = {table.table for table in labels.tables if table.kind == "skip"}
    left = [result for number in waiting.keys() - labelled for result in waiting[number]]
    return [value for _, value in scored], [x for x in left if _table_of(x) not in skipped]


def _table_of(result: Result) -> str:
    return ((result.evidence and result.evidence.table) or "?").split()[-1]


def _predictions(labels: CompleteLabels, record: PaperRecord) -> list[Result]:
    costs = {entry.metric for entry in record.catalog if entry.metric_kind != "quality"}
    listed = {table.table for table in labels.tables}

    def is_covered(result: Result) -> bool:
        if labels.last_page is None:
            return _table_of(result) in listed
        return ((result.evidence and result.evidence.page) or 0) <= labels.last_page

    return [
        result
        for result in record.results
        if result.role in RANKED_ROLES and result.ranking and result.kind != "difference"
        if result.metric not in costs and is_covered(result)
    ]


def complete_measures(papers: Sequence[tuple[CompleteLabels, PaperRecord]]) -> list[Measure]:
    met = [meet(labels, record) for labels, record in papers]

    def measure(name: str, is_right: Callable[[Value], bool], least: float = 0) -> Measure:
        tallies = []
        for values, others in met:
            said = [x for x in values if x.result and (x.result.confidence or 0) >= least]
            extra = sum((result.confidence or 0) >= least for result in others)
            tallies.append(Tally(sum(map(is_right, said)), len(said) + extra, len(values)))
        return Measure(name, tallies)

    return [
        measure("found", lambda value: True),
        measure("placed", lambda value: value.is_placed(value.result)),
        measure("whole", lambda value: value.is_whole),
        measure("confident", lambda value: value.is_placed(value.result), CONFIDENT_FROM),
        Measure("together", [_together([values for values, _ in met])]),
    ]


def joined_pairs(papers: Sequence[Sequence[Value]]) -> dict[tuple[object, ...], bool]:
    """Whether it was joined, by two papers, a thing that they report, and whether it should be."""
    columns = []
    for paper, values in enumerate(papers):
        rankings = defaultdict[tuple[int, int], list[Value]](list)
        for value in values:
            rankings[id(value.table), value.place].append(value)
        for same in rankings.values():
            votes = Counter(value.result.ranking for value in same if value.result)
            keys = set(map(compared, same[0].column.dataset))
            columns.append(
                (paper, same[0].column, keys, max(votes, key=votes.__getitem__, default=None))
            )
    pairs = defaultdict[tuple[object, ...], bool](bool)
    for (paper, column, keys, ranking), (other, theirs, their_keys, also) in combinations(
        columns, 2
    ):
        is_joined = ranking is not None and ranking == also
        if paper == other or (not is_joined and keys.isdisjoint(their_keys)):
            continue
        belongs = belong_together(column, theirs)
        if belongs or (is_joined and belongs is not None):
            thing = (column.dataset[0], column.metric[0], (column.subset or ("",))[0])
            pairs[paper, other, *map(compared, thing), belongs] |= is_joined
    return pairs


def _together(papers: Sequence[Sequence[Value]]) -> Tally:
    pairs = joined_pairs(papers)
    wanted = [is_joined for pair, is_joined in pairs.items() if pair[-1]]
    return Tally(sum(wanted), sum(pairs.values()), len(wanted))
