"""What a metric's name tells: which measure it is, whether higher is better, what it measures.

The measures and their spellings are in `metrics.tsv`. A spelling that starts with `=` is too short
to trust inside a longer name (`P`, `IS`), and counts only where it is the whole name.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import cast

from kg.ontology.records import Direction, MetricKind
from kg.ontology.registry.files import read_rows
from kg.ontology.registry.splits import split_metric

_RANKS = ("specific", "general", "vague")
_LONGEST_SPELLING = 5
_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[@&]|(?<=[^\W\d_])\++(?! ?\w)")
_UNIT = re.compile(
    r"[(\[]\s*(?:in\s+)?(?:%|db|mm|cm|m|k|g|b|s|ms|sec|deg|°|millions?|billions?)\s*[)\]]"
)
_SHORT_ROUGE = re.compile(r"\br-([12])\b")
_CONDITION = re.compile(r"[(\[]|\s(?:at|over|until|under|with|on)\s|\s@")
_TURNED_AROUND = re.compile(r"^1\s*[-−]\s*[a-z]{3}|reduction|decay|stdev|\bdrop\b|\bgap\b")
_FILLERS = frozenset({"test", "testing", "val", "valid", "validation", "dev", "set", "on", "@"})
_SHARES_OF_MISTAKES = re.compile(r"(?:top \d+ |recognition )?error(?: top \d+)?")
_PHYSICAL = re.compile(r"\b(?:mm|cm|m|deg|px)\b|°")
_WHOLLY_WRONG = re.compile(r"(?:(?:percentage|classification|recognition|average|mean) )?error")
_BARE_PRECISION = re.compile(r"m?AP(?:@?(?:50|75)|[SML])?")
_TOP_K = re.compile(r"(?:(?:acc|accuracy) (?:@ |top )|top )(\d+)(?: acc| accuracy)?")
_TOP_K_ERROR = re.compile(r"top (\d+) (?:err|errors?|error rates?)|(?:err|error) top (\d+)")
_REGION_AP = re.compile(
    r"ap (?:(?P<early>50|75) )?(?:(?P<box>bb?|b?box)|mk|mask|m(?= 50| 75))"
    r"(?: (?P<late>50|75|[sml]))?"
)
_JOINERS = {"BLEU": "-", "ROUGE": "-", "AP": ""}


@dataclass(frozen=True, slots=True)
class Measure:
    """A measure that metrics' names are built on, as `Recall` is in `Text-to-image R@5`."""

    name: str
    direction: Direction | None
    kind: MetricKind
    rank: int
    """Where a name holds several, the lowest rank decides: `Top-1 Error` is an error."""
    range: tuple[float, float]
    is_share: bool
    """Whether it runs from 0 to 1, or in per cent to 100."""
    unit: str | None
    complement: str | None
    """The measure with which it adds up to the whole."""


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
    key = " ".join(_said_once([word for word in spelled if word not in _FILLERS]))
    key = re.sub(r"^(?:accuracy (?:top )?|top )(1|3|5|10)$", r"top \1 accuracy", key)
    return key or " ".join(words) or name.strip().casefold()


def _said_once(words: list[str]) -> list[str]:
    """A number that follows another word than before is news, as in `5-way 5-shot`."""
    pairs = zip(["", *words], words, strict=False)
    return list({(before, w) if w[0].isdigit() else w: w for before, w in pairs}.values())


@lru_cache(maxsize=1 << 15)
def metric_key(name: str) -> str:
    """A metric in the id of a ranking. Top-1 accuracy is the accuracy."""
    key = canonical_metric(metric_name(name))
    return (
        "accuracy" if key == "top 1 accuracy" else re.sub(r"\bf (?=\d)", "f", key).replace(" ", "-")
    )


@lru_cache(maxsize=1 << 15)
def metric_name(text: str) -> str:
    """`Recall@5` for `R @ 5`. A name with words of the paper's own stays as it is printed."""
    words = metric_words(text)
    spaced = " ".join(words)
    if match := _TOP_K.fullmatch(spaced):
        return f"Top-{match[1]} Accuracy"
    if match := _TOP_K_ERROR.fullmatch(spaced):
        return f"Top-{match[1] or match[2]} Error"
    if match := _REGION_AP.fullmatch(spaced):
        cutoff = (match["early"] or match["late"] or "").upper()
        return f"{'box' if match['box'] else 'mask'} AP{cutoff}"
    mentions = find_measures(text)
    if not mentions or mentions[0].start or len({m.measure for m in mentions}) > 1:
        return text
    measure = mentions[0].measure
    if measure.kind != "quality" and measure.name != "Parameters":
        return text
    after = [word for word in words[mentions[-1].end :] if word not in ("@", "score", "scores")]
    if not after:
        return f"{measure.name}k" if measure.name.endswith("@") else measure.name
    if len(after) == 1 and (after[0][0].isdigit() or after == ["l"]):
        if measure.name.endswith("@"):
            return f"{measure.name}{after[0]}"
        joiner = _JOINERS.get(measure.name, "@" if "@" in text or measure.name == "mAP" else None)
        return text if joiner is None else f"{measure.name}{joiner}{after[0].upper()}"
    return text


def complement_of(name: str) -> str | None:
    """`Top-5 Accuracy` for `top-5 error`."""
    measure = main_measure(name)
    if not (measure and measure.complement) or _PHYSICAL.search(name):
        return None
    name = metric_name(split_metric(name)[0])
    if name.startswith("Top-") and name.endswith(" Error"):
        return name.replace(measure.name, measure.complement)
    is_plain = name == measure.name or _WHOLLY_WRONG.fullmatch(canonical_metric(name))
    return measure.complement if is_plain else None


def is_bare_precision(name: str) -> bool:
    """An average precision that does not say whether of boxes, masks or keypoints."""
    return bool(_BARE_PRECISION.fullmatch(name))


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
    if _PHYSICAL.search(name):
        return False
    return bool(_SHARES_OF_MISTAKES.fullmatch(canonical_metric(name)))


@cache
def _spellings() -> tuple[dict[tuple[str, ...], Measure], dict[str, Measure]]:
    """The measures by the spellings that count inside a name, and by those that must be all."""
    inside: dict[tuple[str, ...], Measure] = {}
    whole: dict[str, Measure] = {}
    for row in read_rows("metrics"):
        low, _, high = row.get("range", "").replace("share", "0..100").partition("..")
        measure = Measure(
            row["name"].removeprefix("="),
            cast("Direction | None", row["direction"] or None),
            cast("MetricKind", row["kind"]),
            _RANKS.index(row["rank"]),
            (float(low or "-inf"), float(high or "inf")),
            row.get("range") == "share",
            row.get("unit") or None,
            row.get("complement") or None,
        )
        for spelling in filter(None, [row["name"], *row["aliases"].split("|")]):
            if spelling.startswith("="):
                whole[spelling[1:].lower()] = measure
            else:
                inside[metric_words(spelling)] = measure
    return inside, whole
