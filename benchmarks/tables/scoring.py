"""The five measures of Table 1 in Hou et al. (2019)."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from statistics import mean

from rapidfuzz import fuzz

from benchmarks.tables.records import Captioned, Papers, Value, comparable

MIN_CAPTION_LIKENESS = 90


def _joined(path: tuple[str, ...]) -> str:
    return comparable(" | ".join(path))


VALUE_MEASURES: dict[str, Callable[[Value], Hashable]] = {
    "value + bold": lambda value: (value.number, value.bold),
    "value + row": lambda value: (value.number, _joined(value.row)),
    "value + column": lambda value: (value.number, _joined(value.column)),
    "all five": lambda v: (v.number, v.bold, _joined(v.row), _joined(v.column)),
}
MEASURES = ("caption", *VALUE_MEASURES)


@dataclass(frozen=True)
class Counts:
    right: int = 0
    predicted: int = 0
    true: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right, self.predicted + other.predicted, self.true + other.true
        )

    @property
    def f1(self) -> float:
        return 200 * self.right / (self.predicted + self.true or 1)


def pair_tables(
    truth: list[Captioned], predicted: list[Captioned]
) -> Iterator[tuple[Captioned | None, Captioned | None]]:
    """Pairs the tables of one page whose captions agree. The others come with None."""
    pages = {table.page for table in truth}
    left = [table for table in predicted if table.page in pages]
    for true in truth:
        alike = [
            t for t in left if t.page == true.page and _likeness(true, t) >= MIN_CAPTION_LIKENESS
        ]
        best = max(alike, key=lambda t: (_likeness(true, t), shared_numbers(true, t)), default=None)
        left = [table for table in left if table is not best]
        yield true, best
    yield from ((None, table) for table in left)


def _likeness(one: Captioned, other: Captioned) -> float:
    return fuzz.ratio(comparable(one.caption), comparable(other.caption))


def shared_numbers(one: Captioned, other: Captioned) -> int:
    numbers = [Counter(value.number for value in table.values) for table in (one, other)]
    return (numbers[0] & numbers[1]).total()


def count(true: Captioned | None, predicted: Captioned | None, measure: str) -> Counts:
    if measure == "caption":
        return Counts(bool(true and predicted), bool(predicted), bool(true))
    wanted, given = (
        Counter(map(VALUE_MEASURES[measure], table.values if table else ()))
        for table in (true, predicted)
    )
    return Counts((wanted & given).total(), given.total(), wanted.total())


def score(truth: Papers, predicted: Papers) -> dict[str, dict[str, float]]:
    """For each measure, precision, recall and F1 averaged over documents, and the pooled F1."""
    pairs = [list(pair_tables(tables, predicted.get(pdf, []))) for pdf, tables in truth.items()]
    scores = {}
    for measure in MEASURES:
        papers = [sum((count(*pair, measure) for pair in paper), Counts()) for paper in pairs]
        papers = [counts for counts in papers if counts.true or counts.predicted]
        scores[measure] = {
            "P": mean(100 * counts.right / (counts.predicted or 1) for counts in papers),
            "R": mean(100 * counts.right / (counts.true or 1) for counts in papers),
            "F1": mean(counts.f1 for counts in papers),
            "micro F1": sum(papers, Counts()).f1,
        }
    return scores


def describe_errors(truth: Papers, predicted: Papers) -> Iterator[str]:
    """Each table that is not all right, with one wrong value as an example."""
    key = VALUE_MEASURES["all five"]
    for pdf, tables in truth.items():
        for true, found in pair_tables(tables, predicted.get(pdf, [])):
            if not true or not found:
                table = true or found
                assert table is not None
                fault = "MISSED" if true else "EXTRA"
                yield f"{pdf} p{table.page} {table.label} {fault} {table.caption[:150]!r}"
                continue
            wanted, given = set(map(key, true.values)), set(map(key, found.values))
            missed = [value for value in true.values if key(value) not in given]
            extra = [value for value in found.values if key(value) not in wanted]
            if missed or extra:
                scores = " ".join(f"{count(true, found, m).f1:.0f}" for m in VALUE_MEASURES)
                instead = [value for value in extra if missed and value.number == missed[0].number]
                yield f"{pdf} p{true.page} {true.label} n={len(true.values)} F1 {scores}"
                for side, values in (("true", missed), ("read", instead or extra)):
                    for value in values[:1]:
                        number = value.number + " bold" * value.bold
                        yield f"    {side} {number} {value.row} {value.column}"
