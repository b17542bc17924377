"""What a metric's name tells: which measure it is, whether higher is better, what it measures.

The measures and their spellings are in `metrics.tsv`. A spelling that starts with `=` is too short
to trust inside a longer name (`P`, `IS`), and counts only where it is the whole name.
"""

import csv
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import cast

from kg.ontology.records import Direction, MetricKind

_RANKS = ("specific", "general", "vague")
_LONGEST_SPELLING = 5
_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[@&]")
_UNIT = re.compile(
    r"[(\[]\s*(?:in\s+)?(?:%|db|mm|cm|m|k|g|b|s|ms|sec|deg|°|millions?|billions?)\s*[)\]]"
)
_SHORT_ROUGE = re.compile(r"\br-([12])\b")
_CONDITION = re.compile(r"[(\[]|\s(?:at|over|until|under|with|on)\s|\s@")
_TURNED_AROUND = re.compile(r"^1\s*[-−]\s*[a-z]{3}|reduction|decay|stdev|\bdrop\b|\bgap\b")
_FILLERS = frozenset({"test", "testing", "val", "valid", "validation", "dev", "set", "on", "@"})
_SHARES_OF_MISTAKES = re.compile(r"(?:top \d+ |recognition )?error(?: top \d+)?")


@dataclass(frozen=True, slots=True)
class Measure:
    """A measure that metrics' names are built on, as `Recall` is in `Text-to-image R@5`."""

    name: str
    direction: Direction | None
    kind: MetricKind
    rank: int
    """Where a name holds several, the lowest rank decides: `Top-1 Error` is an error."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A measure among the `metric_words` of a name, from `start` up to `end`."""

    measure: Measure
    start: int
    end: int


def metric_words(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, without case, units or punctuation."""
    plain = _UNIT.sub(" ", unicodedata.normalize("NFKC", name).lower())
    return tuple(_WORD.findall(_SHORT_ROUGE.sub(r"rouge \1", plain)))


@lru_cache(maxsize=1 << 15)
def find_measures(name: str) -> tuple[Mention, ...]:
    """The measures that a name mentions, from left to right."""
    inside, whole = _spellings()
    words = metric_words(name)
    kept = [index for index, word in enumerate(words) if word not in _FILLERS]
    if len(kept) == 1 and "@" not in words and (measure := whole.get(words[kept[0]])):
        return (Mention(measure, kept[0], kept[0] + 1),)
    mentions = []
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + _LONGEST_SPELLING), start, -1):
            if measure := inside.get(words[start:end]):
                mentions.append(Mention(measure, start, end))
                start = end - 1
                break
        start += 1
    return tuple(mentions)


@lru_cache(maxsize=1 << 15)
def main_measure(name: str) -> Measure | None:
    """The measure that a metric is a case of: `TAR` for `TAR @ FPR=1e-4`."""
    head = _CONDITION.split(name, maxsplit=1)[0]
    found = [mention.measure for mention in find_measures(head) or find_measures(name)]
    return min(found, key=lambda measure: measure.rank, default=None)


@lru_cache(maxsize=1 << 15)
def canonical_metric(name: str) -> str:
    """One key for all spellings of a metric. It leaves out unit and split, and keeps the rest."""
    words = metric_words(name)
    spelled: list[str] = []
    position = 0
    for mention in find_measures(name):
        spelled += words[position : mention.start] + metric_words(mention.measure.name)
        position = mention.end
    spelled += words[position:]
    # `Word Error Rate (WER)` says one thing twice.
    key = " ".join(dict.fromkeys(word for word in spelled if word not in _FILLERS))
    key = re.sub(r"^(?:accuracy (?:top )?|top )(1|3|5|10)$", r"top \1 accuracy", key)
    return key or " ".join(words) or name.strip().casefold()


@lru_cache(maxsize=1 << 15)
def metric_direction(name: str) -> Direction | None:
    """Whether higher or lower is better, or None where the name does not settle it."""
    if ("↑" in name) != ("↓" in name):
        return "higher" if "↑" in name else "lower"
    measure = main_measure(name)
    if measure is None or _TURNED_AROUND.search(name.lower()):
        return None
    if measure.name == "Speed" and re.search(r"\bfps\b", name, re.IGNORECASE):
        return "higher"
    head = _CONDITION.split(name, maxsplit=1)[0]
    rivals = {
        mention.measure.direction
        for mention in find_measures(head)
        if mention.measure.rank < _RANKS.index("vague")
    }
    return measure.direction if len(rivals) <= 1 else None


def metric_kind(name: str) -> MetricKind:
    """Whether a metric measures a model's size, its speed, or else the quality of its output."""
    measure = main_measure(name)
    return measure.kind if measure else "quality"


def is_error_rate(name: str) -> bool:
    """True for the share of wrong answers, which with the accuracy adds up to the whole."""
    if re.search(r"\b(?:mm|cm|m|deg|px)\b|°", name):
        return False
    return bool(_SHARES_OF_MISTAKES.fullmatch(canonical_metric(name)))


@cache
def _spellings() -> tuple[dict[tuple[str, ...], Measure], dict[str, Measure]]:
    """The measures by the spellings that count inside a name, and by those that must be all."""
    inside: dict[tuple[str, ...], Measure] = {}
    whole: dict[str, Measure] = {}
    lines = (files("kg.ontology") / "metrics.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        measure = Measure(
            row["name"].removeprefix("="),
            cast("Direction | None", row["direction"] or None),
            cast("MetricKind", row["kind"]),
            _RANKS.index(row["rank"]),
        )
        for spelling in filter(None, [row["name"], *row["aliases"].split("|")]):
            if spelling.startswith("="):
                whole[spelling[1:].lower()] = measure
            else:
                inside[metric_words(spelling)] = measure
    return inside, whole
