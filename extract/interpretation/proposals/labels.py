"""Takes one header apart: `DROP (3-shot F1)` names a dataset, a condition and a metric."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.citations import take_citation
from kg.extract.interpretation.proposals.dataset_names import DatasetNames
from kg.extract.interpretation.proposals.text import has_word, plain, tidy
from kg.ontology.records import Direction, Split
from kg.ontology.registry.metrics import find_measures, metric_name
from kg.ontology.registry.splits import is_part_of_split, take_split

_PIECES = re.compile(r"[()\[\]]|, |: ")
_NUMBER_WORDS = {"zero": "0", "one": "1", "two": "2", "three": "3", "five": "5", "ten": "10"}
_LEADING_AVERAGE = re.compile(r"(?:avg|ave|average)\b", re.IGNORECASE)
_LINK_WORDS = re.compile(
    r"^(?:(?:results?|performance|on|of|for|in|the)(?: |$))+|"
    r"(?: (?:on|of|for|in|the|data ?sets?|benchmarks?|results?))+$",
    re.IGNORECASE,
)
_ARROW = re.compile(r" ?(?:→|⇒|->) ?")
_PART_LETTER = re.compile(r"^\([a-z]\) (?=\S)")
_METRIC_ENDING = re.compile(
    r"\w(?:IoU|IOU|MSE|AUC|Acc|FID|PSNR|SSIM|WER|BLEU|Score)\b|\b[a-z]{1,2}AP\b|\w@(?:\d+|[kK])$"
)
_WITH_SPREAD = re.compile(r"(?<=\S) ?\(?± ?(?:std|sd|se|ci|σ)[\w. ]*\)?", re.IGNORECASE)
_ITEM_COUNT = re.compile(r"\d+(?: (?:datasets|tasks))?")


@dataclass(slots=True)
class Label:
    raw: str
    text: str
    """Without citations, marks and arrows."""
    is_cited: bool = False
    citation: str | None = None
    dataset: str | None = None
    metric: str | None = None
    rest: str = ""
    """What is left when all else is taken out."""
    split: Split | None = None
    unit: str | None = None
    arrow: Direction | None = None
    is_average: bool = False
    is_difference: bool = False
    conditions: dict[str, str] = field(default_factory=dict)


def read_label(raw: str, datasets: DatasetNames, references: Mapping[str, str]) -> Label:
    uncited, is_cited, citation = take_citation(raw, references)
    if venue := lexicon.VENUE_AFTER_NAME.search(uncited):
        uncited, is_cited = uncited[: venue.start()] + uncited[venue.end() :], True
    label = Label(
        raw, _PART_LETTER.sub("", plain(uncited)), is_cited, citation, arrow=arrow_in(raw)
    )
    label.dataset = datasets.lookup(label.text) or datasets.abbreviated(label.text)
    if label.dataset:
        return label
    text = _WITH_SPREAD.sub("", label.text)
    if better := lexicon.BETTER.search(text):
        label.arrow = "higher" if better[1].lower() in ("higher", "larger") else "lower"
        text = text[: better.start()] + text[better.end() :]
    unit = lexicon.UNIT.search(text)
    if unit and unit[1] == "ms" and "IoU" in text:
        unit = None  # Multi-scale.
    if unit and (unit[1] or not text[: unit.start()].rstrip()[-1:].isdigit()):
        label.unit = unit[1] or unit[2]
        text = text[: unit.start()] + " " + text[unit.end() :]
    label.is_difference = bool(lexicon.DIFFERENCE.search(text)) and "<" not in text
    text, label.conditions = take_shots(text)
    text, label.split = take_split(text)
    rest = [_read_piece(piece, label, datasets) for piece in _PIECES.split(text)]
    label.rest = ", ".join(filter(None, rest))
    if label.metric:
        label.metric = metric_name(label.metric)
    return label


def arrow_in(text: str) -> Direction | None:
    is_up, is_down = "↑" in text or "⇑" in text, "↓" in text or "⇓" in text
    return None if is_up == is_down else "higher" if is_up else "lower"


def take_shots(text: str) -> tuple[str, dict[str, str]]:
    """The text without `5-way 1-shot`, and those conditions, if it names just one of each."""
    conditions: dict[str, str] = {}
    lowered = text.lower()
    for name, pattern in (("shots", lexicon.SHOTS), ("ways", lexicon.WAYS)):
        if name[:-1] in lowered:
            counts = {_NUMBER_WORDS.get(n.lower(), n.lower()) for n in pattern.findall(text)}
            if len(counts) > 1:
                counts.discard("few")
            if len(counts) == 1:
                conditions[name] = counts.pop()
                text = pattern.sub(" ", text)
    return text, conditions


def _read_piece(piece: str, label: Label, datasets: DatasetNames) -> str:
    """Notes in the label what a piece names, and gives back what it cannot place."""
    piece = _LINK_WORDS.sub("", tidy(piece).strip("-_/ ")) if len(piece) > 2 else piece.strip()
    if not any(map(str.isalnum, piece)):
        return ""
    if label.split and is_part_of_split(piece):
        return piece
    if lexicon.AVERAGE.fullmatch(piece):
        label.is_average = True
        return ""
    if _ITEM_COUNT.fullmatch(piece) and f"({piece})" in label.text[1:] and not label.metric:
        return ""
    if not label.dataset and (found := next(datasets.in_run(piece), None)):
        name, start, end = found
        around = _LINK_WORDS.sub("", tidy(f"{piece[:start]} {piece[end:]}").strip("-_/ "))
        if _ARROW.search(piece):
            label.dataset = _ARROW.sub(" → ", piece)
            return ""
        if re.fullmatch(r"[A-Z]\.", around):  # `Yelp P.` is no precision.
            label.dataset = piece
            return ""
        around = lexicon.TASK_WORDS.sub("", around).strip(". ")
        is_remark = find_measures(around) or lexicon.AVERAGE.fullmatch(around) or has_word(around)
        if around and not is_remark:
            label.dataset = datasets.spelling(piece)
            return ""
        label.dataset = name
        return _read_piece(around, label, datasets)
    if not (
        find_measures(piece) or _METRIC_ENDING.search(piece) or datasets.glossary.is_metric(piece)
    ):
        return piece
    label.is_average |= bool(_LEADING_AVERAGE.match(piece)) and "@" not in piece[:4]
    label.metric = f"{label.metric} ({piece})" if label.metric else piece
    return ""
