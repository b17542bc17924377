"""Which task, dataset and metric a column of NLP-progress has, from the words around it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kg.loaders.formats.listing import subset_name
from kg.loaders.formats.markdown_tables import Paragraph, Section, Table
from kg.ontology.registry.lookup import shipped_registry
from kg.ontology.registry.metrics import find_measures, main_measure

MAX_LABEL_LENGTH = 80
MAX_LABEL_WORDS = 6
_SECTIONS_IN_SIGHT = 10

_RESULTS = (
    r"(?:(?:current|main|other|experimental|evaluation|published) )?"
    r"(?:results?|evaluations?|experiments|leaderboards?|sota|state.of.the.art|metrics|tasks?)"
)
_RESULTS_ON = re.compile(
    rf"{_RESULTS}(?: \((.+)\)|(?: on| for|:| [-–—]) (?:the )?(.+?)(?: (?:test|data) ?set)?)"
    r"|(.+?) (?:results|leaderboard)",
    re.IGNORECASE,
)
_OF_DATASETS = re.compile(r"(?:.* )?(?:datasets|corpora|benchmarks)(?: and .*)?", re.IGNORECASE)
_OF_MODELS = re.compile(r"(?:(.*) )?(?:models|methods|systems|approaches)", re.IGNORECASE)
_NO_NAME = re.compile(rf"{_RESULTS}|examples?|notes?|references?", re.IGNORECASE)
_NAME_AND_DASH = re.compile(r"([A-Z][\w .-]{1,40}?) [-–—] ")
_ON_EVALUATION = re.compile(r"evaluat|metric|measure|report", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_MERE_SCORE = re.compile(r"(?:scores?|results?|performance)?", re.IGNORECASE)


class Data(NamedTuple):
    name: str
    whole: str | None = None
    """The dataset of which it is a part."""

    def part(self, name: str | None) -> "Data":
        if name and self.name:
            return Data(subset_name(self.name, name), self.name)
        return Data(name) if name else self


def label_of(paragraphs: Sequence[Paragraph]) -> str | None:
    """The name that the nearest of these paragraphs sets in bold, or before a colon or a dash."""
    for paragraph in reversed(paragraphs):
        dashed = _NAME_AND_DASH.match(paragraph.text)
        text = paragraph.bold_start or (paragraph.text if paragraph.text.endswith(":") else "")
        name = _name_in((text or (dashed[1] if dashed else "")).rstrip(":. "))
        is_short = len(name) <= MAX_LABEL_LENGTH and len(name.split()) <= MAX_LABEL_WORDS
        if name and is_short and not name.startswith(("The following", "Here", "Below")):
            return name
    return None


def task_and_data(table: Table, label: str | None, is_alone: bool, page: str) -> tuple[str, Data]:
    """`is_alone` says that its section has no other results, so that its label adds nothing."""
    task = next((s.heading for s in table.sections if s.level == 1), page)
    inner = [section for section in table.sections if section.level > 1]
    below = [
        (section.level, name)
        for section in inner
        if not (_OF_DATASETS.fullmatch(section.heading) or _OF_MODELS.fullmatch(section.heading))
        and (name := _name_in(section.heading))
    ]
    if label and inner and _OF_DATASETS.fullmatch(inner[-1].heading):
        below, label = [*below, (inner[-1].level + 1, label)], None
    if len(below) > 1 and below[0][0] == 2:
        task = below.pop(0)[1]
    data = Data("")
    for _, name in below[-2:]:
        data = data.part(name)
    if below and (models := _OF_MODELS.fullmatch(inner[-1].heading)):
        data = data.part(models[1])
    return task, data if is_alone and data.name else data.part(label)


def _name_in(heading: str) -> str:
    """`WN18RR` in "Experimental Results (WN18RR)", and nothing in "Results"."""
    if _NO_NAME.fullmatch(heading):
        return ""
    named = _RESULTS_ON.fullmatch(heading)
    return next(filter(None, named.groups())) if named else heading


def stated_metric(table: Table, page: Sequence[Section]) -> str | None:
    """The one measure by which the nearest text says that models are evaluated."""
    number = table.sections[-1].number
    above = page[max(0, number - _SECTIONS_IN_SIGHT) : number]
    for scope in (table.sections[-1:], table.sections[-2:-1], above[-1:], above):
        if measures := _measures(p.text for section in scope for p in section.paragraphs):
            return measures.pop() if len(measures) == 1 else None
    return None


def _measures(paragraphs: Iterable[str]) -> set[str]:
    return {
        mention.measure.name
        for paragraph in paragraphs
        for sentence in _SENTENCE_END.split(paragraph)
        if _ON_EVALUATION.search(sentence)
        for mention in find_measures(sentence)
        if mention.measure.kind == "quality" and mention.measure.direction
        if mention.measure.name != "Score"
    }


def column_names(
    headers: Mapping[int, Sequence[str]], data: Data, stated: str | None
) -> dict[int, tuple[Data, str]]:
    """Each column's data and metric. A header that names no metric names a part of the data."""
    texts = [text for header in headers.values() for text in header]
    if any(_is_metric(text, "quality") for text in texts) or not _are_parts(texts):
        stated = None
    named: dict[int, tuple[str, str]] = {}
    for column, header in headers.items():
        metric = " ".join(filter(_is_metric, header)) or stated or header[-1]
        rest = [text for text in header if text not in metric and not _MERE_SCORE.fullmatch(text)]
        named[column] = " ".join(rest), metric
    parts = [part for part, _ in named.values() if part]
    are_datasets = 2 * sum(map(_is_dataset, parts)) > len(parts) and not _is_dataset(data.name)
    return {
        column: (
            Data(part).part(data.name) if are_datasets and _is_dataset(part) else data.part(part),
            metric,
        )
        for column, (part, metric) in named.items()
    }


def _is_metric(text: str, kind: str | None = None) -> bool:
    measure = main_measure(text)
    return bool(measure and not _MERE_SCORE.fullmatch(text) and kind in (None, measure.kind))


def _are_parts(headers: Sequence[str]) -> bool:
    """A single unknown header is more likely a metric than a part of the data."""
    return len(headers) > 1 or all(_MERE_SCORE.fullmatch(h) or _is_dataset(h) for h in headers)


def _is_dataset(name: str) -> bool:
    return bool(name and shipped_registry().dataset(name))
