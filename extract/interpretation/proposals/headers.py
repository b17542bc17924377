"""Reads a cell's headers one by one, and collects the parts that they name."""

import re
from dataclasses import dataclass, field

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.captions import Guess
from kg.extract.interpretation.proposals.labels import Label
from kg.extract.interpretation.proposals.levels import is_setting
from kg.extract.interpretation.proposals.lines import Header, Holds, Level, Path
from kg.extract.interpretation.proposals.metric_names import is_quality, qualifier_name, with_cutoff
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import has_word, is_coined
from kg.ontology.records import Direction, Kind, Split
from kg.ontology.registry.metrics import main_measure

_SAYS_WHOSE = re.compile(r"\b(?:baseline|ours?|results)\b", re.IGNORECASE)
_MERE_HEADING = re.compile(
    r"\w+ metrics|(?:evaluation |test )?(?:metrics?|results?|performance|data ?sets?|benchmarks?|"
    r"tasks?|"
    r"models?|methods?|values?|evaluation|(?:target )?(?:languages?|domains?))",
    re.I,
)
_SETTING_NAME = re.compile(
    r"(?:level|ratio|rate|size|length|budget|horizon|labels|steps|scale|factor|samples)s?$|^(?:#|num)",
    re.IGNORECASE,
)
_TRAINED = re.compile(r"train(?:ed|ing(?! set))|pre-?train", re.IGNORECASE)
_ALONE_OR_TOGETHER = re.compile(r"(?:single|ensemble)(?:[- ]models?)?", re.IGNORECASE)
_TICKS = {"✓": "yes", "✔": "yes", "√": "yes", "✗": "no", "✘": "no", "×": "no"}
_CONDITION_KEYS = {
    "extra data": re.compile(r"extra|external|additional", re.IGNORECASE),
    "shots": re.compile(r"shots?$", re.IGNORECASE),
    "ensemble": lexicon.ENSEMBLE,
    "setting": lexicon.MODEL_HEADING,
}
_MANY_BENCHMARKS = 3


@dataclass(slots=True, eq=False)
class Subject:
    is_score: bool = True
    dataset: Guess | None = None
    metric: Guess | None = None
    part_of: str | None = None
    subsets: tuple[str, ...] = ()
    split: Split | None = None
    kind: Kind = "measured"
    unit: str | None = None
    arrow: Direction | None = None
    conditions: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Named:
    """The parts that a cell's headers name, outermost first."""

    datasets: list[Guess] = field(default_factory=list)
    metrics: list[Guess] = field(default_factory=list)
    subsets: list[str] = field(default_factory=list)
    qualifiers: list[str] = field(default_factory=list)
    """Words that go before the metric, such as `Text-to-Video`."""
    unplaced: list[tuple[Header, bool]] = field(default_factory=list)
    """Unknown headers, each with whether a dataset stands above it."""
    benchmarks: Level | None = None
    """The level that names the dataset, if it lists several."""
    is_average: bool = False
    averages_datasets: bool = False


def take_named_setting(path: Path, subject: Subject) -> Path:
    """`Noise level` above `25` is one condition. Gives back the other headers."""
    if len(path) < 2:
        return path
    (outer, level), (inner, _) = path[-2:]
    is_plain = level.holds is Holds.UNKNOWN and level.axis == "column" and outer.rest == outer.text
    if is_plain and _SETTING_NAME.search(outer.text) and is_setting(inner.text):
        subject.conditions[outer.text.lower()] = inner.text
        return path[:-2]
    return path


def without_groups(path: Path) -> Path:
    """A task or category that stands before a dataset groups datasets, and is no subset."""
    last = max(
        (i for i, header in enumerate(path) if header.level.holds is Holds.DATASETS), default=0
    )
    return tuple(header for i, header in enumerate(path) if i >= last or not _is_group(header))


def _is_group(header: Header) -> bool:
    label, level = header
    if level.holds is Holds.METRICS and not label.arrow:
        measure = main_measure(label.metric or "")
        return measure.name == "Similarity" if measure else not is_coined(label.text)
    return level.holds is Holds.SUBSETS and not lexicon.LANGUAGE.fullmatch(label.text)


def read_header(
    header: Header, subject: Subject, named: Named, paper: PaperContext, *, is_along: bool
) -> None:
    label, level = header
    if level.holds is Holds.SOURCES or _MERE_HEADING.fullmatch(label.text):
        return
    subject.conditions |= label.conditions
    if level.holds is Holds.DATASETS and len(level.labels) >= _MANY_BENCHMARKS:
        named.benchmarks = level
    if level.holds is Holds.MODELS:
        if label.split and label.text.endswith(")"):
            subject.split = label.split
        if label.is_difference and lexicon.DIFFERENCE_LINE.match(label.text):
            subject.kind = "difference"
    elif condition := _condition(header):
        _add_condition(subject, *condition)
    elif _tells_ensembles_apart(header):
        _read_known(header, subject, named)
        if lexicon.ENSEMBLE.search(label.text):
            subject.conditions["ensemble"] = "yes"
    elif qualifier := lexicon.METRIC_QUALIFIER.fullmatch(label.rest or label.text):
        _read_known(header, subject, named)
        named.qualifiers.append(qualifier_name(qualifier[1]))
    elif level.holds is Holds.SUBSETS and _is_mistaken_subset(label, level):
        named.subsets.append(label.text)
    else:
        _read_known(header, subject, named)
        if label.rest and not label.is_difference and label.text not in level.short_metrics:
            _read_rest(header, subject, named, paper, is_along=is_along)


def _tells_ensembles_apart(header: Header) -> bool:
    """`Single` is a subset beside `Multiple`, but not beside `Ensemble`."""
    label, level = header
    return bool(_ALONE_OR_TOGETHER.fullmatch(label.rest)) and any(
        lexicon.ENSEMBLE.search(other) for other in level.labels
    )


def _is_mistaken_subset(label: Label, level: Level) -> bool:
    """Among subsets, `Caltech` is no dataset and `ar` no metric."""
    is_word = bool(label.dataset) and label.text.isalpha() and not is_coined(label.text)
    is_initials = level.has_average and bool(re.fullmatch("[A-Z]{2}", label.text))
    return is_word or is_initials or bool(lexicon.LANGUAGE.fullmatch(label.text))


def _condition(header: Header) -> tuple[str, str] | None:
    """The condition that a header sets, if its level holds such."""
    label, level = header
    is_typed = label.metric or label.split or label.is_average or label.is_difference
    if label.dataset and _TRAINED.search(label.text):
        return "training data", label.dataset
    if label.metric and not is_quality(label.metric) and level.axis == "column":
        return None
    if level.holds is Holds.BACKBONES and (level.heading or not (is_typed or label.dataset)):
        return "backbone", label.text
    is_split = label.split in ("dev", "test") and not label.rest and not label.dataset
    if level.holds is not Holds.SETTINGS or is_split or (label.conditions and not label.rest):
        return None
    key = next((key for key, words in _CONDITION_KEYS.items() if words.search(level.heading)), None)
    return key or level.heading.lower() or "setting", _TICKS.get(label.text, label.text)


def _read_known(header: Header, subject: Subject, named: Named) -> None:
    label, level = header
    subject.split = label.split or subject.split
    subject.unit = label.unit or subject.unit
    subject.arrow = label.arrow or subject.arrow
    if label.is_difference:
        subject.kind = "difference"
    if label.is_average and not (
        label.metric and level.holds is Holds.METRICS and not level.is_beside_datasets
    ):
        named.is_average = True
        if level.parent and not (label.dataset or named.datasets):
            named.datasets.append(Guess(level.parent, 0.8, "caption"))
        named.averages_datasets |= level.is_beside_datasets and not (
            label.dataset or named.datasets
        )
    if label.dataset:
        named.datasets.append(Guess(label.dataset, 0.98, "header"))
    if metric := level.short_metrics.get(label.text, label.metric):
        is_method = metric.lower().endswith(" loss") and metric != "Log Loss" and not label.split
        named.metrics.append(Guess(metric, 0.55 if is_method else 0.98, "header"))


def _read_rest(
    header: Header, subject: Subject, named: Named, paper: PaperContext, *, is_along: bool
) -> None:
    """Words that no list knows are what their neighbours are."""
    label, level = header
    rest = label.rest
    is_metric_level = level.holds is Holds.METRICS and not label.metric
    if named.metrics and not is_along and (metric := with_cutoff(named.metrics[-1].name, rest)):
        named.metrics[-1] = named.metrics[-1]._replace(name=metric)
    elif is_setting(rest) and not (is_metric_level and any(map(str.isalpha, rest))):
        _add_condition(subject, "setting", rest)
    elif label.dataset and not label.metric and lexicon.METRIC_HEADING.search(level.heading):
        named.metrics.append(Guess(rest, 0.8, "header"))
    elif label.metric and level.holds is Holds.METRICS and _is_aside(rest, label, paper):
        named.metrics[-1] = Guess(f"{label.metric} ({rest})", 0.93, "header")
    elif level.parent and not label.dataset and not named.datasets:
        named.datasets.append(Guess(level.parent, 0.93, "caption"))
        named.subsets.append(rest)
    elif (
        label.dataset
        or (level.holds is Holds.DATASETS and named.datasets and not _is_name(rest, paper))
        or level.holds is Holds.SUBSETS
        or (label.split and "-" in rest and named.datasets)
    ):
        named.subsets.append(rest)
    elif level.holds is Holds.DATASETS and (level.is_innermost or not is_along or level.heading):
        named.datasets.append(_new_dataset(rest, paper))
    elif is_metric_level and not is_along:
        named.metrics.append(_new_metric(header, paper))
    elif not is_along:
        named.unplaced.append((header, bool(named.datasets)))
    elif not (lexicon.GROUP_OF_MODELS.search(rest) or _SAYS_WHOSE.search(rest)):
        _add_condition(subject, "setting", label.text)


def _is_aside(rest: str, label: Label, paper: PaperContext) -> bool:
    """`mIoU (single scale)` is a way to measure, while `Accuracy (Cora)` names the data."""
    is_data = label.dataset or paper.vocabulary.dataset(rest) or paper.dataset_like(rest)
    return not is_data and not lexicon.LANGUAGE.fullmatch(rest)


def _is_name(text: str, paper: PaperContext) -> bool:
    return is_coined(text) and not has_word(text) and (" " not in text or text in paper.body)


def _new_dataset(name: str, paper: PaperContext) -> Guess:
    """Beside known datasets, a name that the text also uses is one. `Gaussian noise` may not be."""
    is_name = not has_word(name) and not lexicon.LANGUAGE.fullmatch(name)
    is_used = paper.vocabulary.dataset(name) or (is_name and name in paper.body)
    certainty = 0.94 if is_used else 0.8 if is_name and is_coined(name) else 0.5
    return Guess(paper.datasets.spelling(name), certainty, "header, like its neighbours")


def _new_metric(header: Header, paper: PaperContext) -> Guess:
    """Beside known metrics, an abbreviation is one, but an ordinary word may be a class."""
    name = as_printed(header)
    is_abbreviation = is_coined(name) and not name.endswith(".")
    certainty = 0.97 if header.label.arrow else 0.85 if is_abbreviation else 0.55
    long = paper.glossary.long_form(name)
    if long and is_coined(long) and not header.label.arrow:
        certainty = 0.45  # It stands for another proper name.
    return Guess(name, certainty, "header, like its neighbours")


def as_printed(header: Header) -> str:
    label = header.label
    return label.rest if label.split or label.unit or label.conditions else label.text


def _add_condition(subject: Subject, key: str, value: str) -> None:
    if value:
        earlier = subject.conditions.get(key) if key == "setting" else None
        subject.conditions[key] = f"{earlier}, {value}" if earlier else value
