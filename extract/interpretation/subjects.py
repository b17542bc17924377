"""What a number measures: its dataset, metric and split, from its headers and the caption."""

import re
from dataclasses import dataclass, field

from kg.extract.interpretation import lexicon
from kg.extract.interpretation.captions import Caption, Guess
from kg.extract.interpretation.layout import Header, Holds, Path, is_setting
from kg.extract.interpretation.metric_names import is_quality, with_cutoff
from kg.extract.interpretation.paper import PaperContext
from kg.extract.interpretation.text import is_coined, name_key
from kg.ontology.metrics import main_measure
from kg.ontology.records import Direction, Kind, Split

_SAYS_WHOSE = re.compile(r"\b(?:baseline|ours?|results)\b", re.IGNORECASE)
_MERE_HEADING = re.compile(
    r"\w+ metrics|(?:evaluation |test )?(?:metrics?|results?|performance|data ?sets?|benchmarks?|"
    r"tasks?|"
    r"models?|methods?|values?|evaluation)",
    re.I,
)
_TICKS = {"✓": "yes", "✔": "yes", "√": "yes", "✗": "no", "✘": "no", "×": "no"}
_CONDITION_KEYS = {
    "extra data": re.compile(r"extra|external|additional", re.IGNORECASE),
    "shots": re.compile(r"shots?$", re.IGNORECASE),
    "ensemble": lexicon.ENSEMBLE,
    "setting": lexicon.MODEL_HEADING,
}
_LOWER_WORD = re.compile(r"(?:^| )[a-z]{3,}\b")
_LEAST_NAME_LENGTH = 4
_SURE = 0.85


@dataclass(slots=True)
class Subject:
    is_score: bool = True
    dataset: Guess | None = None
    metric: Guess | None = None
    part_of: str | None = None
    split: Split | None = None
    kind: Kind = "measured"
    unit: str | None = None
    arrow: Direction | None = None
    conditions: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class _Named:
    """The parts that a cell's headers name, outermost first."""

    datasets: list[Guess] = field(default_factory=list)
    metrics: list[Guess] = field(default_factory=list)
    subsets: list[str] = field(default_factory=list)
    unplaced: list[tuple[Header, bool]] = field(default_factory=list)
    """Unknown headers, each with whether a dataset stands above it."""
    is_average: bool = False
    averages_datasets: bool = False


def read_subject(along: Path, across: Path, caption: Caption, paper: PaperContext) -> Subject:
    """`along` are the headers of the model's own line, and `across` those of the other axis."""
    subject = Subject(conditions=dict(caption.conditions))
    named = _Named()
    for path, is_along in ((along, True), (across, False)):
        for header in _without_groups(path):
            _read_header(header, subject, named, paper, is_along=is_along)
    _place_unknown(named, caption, paper)
    _choose_dataset(named, subject, caption)
    subject.metric = _choose_metric(named, subject, caption)
    subject.split = subject.split or caption.split
    if named.is_average and subject.kind == "measured":
        subject.kind = "aggregate"
    is_count = any(
        h.level.holds is Holds.MODELS and lexicon.COUNT_LINE.match(h.label.text) for h in along
    )
    subject.is_score = not is_count and _is_score(across, named, caption)
    return subject


def _without_groups(path: Path) -> Path:
    """A task or category that stands before a dataset groups datasets, and is no subset."""
    last = max(
        (i for i, header in enumerate(path) if header.level.holds is Holds.DATASETS), default=0
    )
    return tuple(h for i, h in enumerate(path) if i >= last or h.level.holds is not Holds.SUBSETS)


def _read_header(
    header: Header, subject: Subject, named: _Named, paper: PaperContext, *, is_along: bool
) -> None:
    label, level = header
    if level.holds is Holds.SOURCES or _MERE_HEADING.fullmatch(label.text):
        return
    subject.conditions |= label.conditions
    if level.holds is Holds.MODELS:
        if label.split and label.text.endswith(")"):
            subject.split = label.split
        if label.is_difference and lexicon.DIFFERENCE_LINE.match(label.text):
            subject.kind = "difference"
    elif condition := _condition(header):
        _add_condition(subject, *condition)
    else:
        _read_known(header, subject, named)
        if label.rest and not label.is_difference and label.text not in level.short_metrics:
            _read_rest(header, subject, named, paper, is_along=is_along)


def _condition(header: Header) -> tuple[str, str] | None:
    """The condition that a header sets, if its level holds such."""
    label, level = header
    is_typed = label.metric or label.split or label.is_average or label.is_difference
    if level.holds is Holds.BACKBONES and (level.heading or not (is_typed or label.dataset)):
        return "backbone", label.text
    is_split = label.split in ("dev", "test") and not label.rest and not label.dataset
    if level.holds is not Holds.SETTINGS or is_split or (label.conditions and not label.rest):
        return None
    key = next((key for key, words in _CONDITION_KEYS.items() if words.search(level.heading)), None)
    return key or level.heading.lower() or "setting", _TICKS.get(label.text, label.text)


def _read_known(header: Header, subject: Subject, named: _Named) -> None:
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
        named.averages_datasets |= level.is_beside_datasets and not (
            label.dataset or named.datasets
        )
    if label.dataset:
        named.datasets.append(Guess(label.dataset, 0.98, "header"))
    if metric := level.short_metrics.get(label.text, label.metric):
        named.metrics.append(Guess(metric, 0.98, "header"))


def _read_rest(
    header: Header, subject: Subject, named: _Named, paper: PaperContext, *, is_along: bool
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
    elif (
        label.dataset
        or level.holds is Holds.SUBSETS
        or (label.split and "-" in rest and named.datasets)
    ):
        named.subsets.append(rest)
    elif level.holds is Holds.DATASETS and (level.is_innermost or not is_along or level.heading):
        named.datasets.append(_new_dataset(rest, paper))
    elif is_metric_level and not is_along:
        named.metrics.append(_new_metric(header))
    elif not is_along:
        named.unplaced.append((header, bool(named.datasets)))
    elif not (lexicon.GROUP_OF_MODELS.search(rest) or _SAYS_WHOSE.search(rest)):
        _add_condition(subject, "setting", label.text)


def _new_dataset(name: str, paper: PaperContext) -> Guess:
    """Beside known datasets, a name that the text also uses is one. `Gaussian noise` may not be."""
    is_name = not _LOWER_WORD.search(name)
    is_used = paper.vocabulary.dataset(name) or (is_name and name in paper.body)
    certainty = 0.92 if is_used else 0.7 if is_name and is_coined(name) else 0.5
    return Guess(paper.datasets.spelling(name), certainty, "header, like its neighbours")


def _new_metric(header: Header) -> Guess:
    """Beside known metrics, an abbreviation is one, but an ordinary word may be a class."""
    name = _as_printed(header)
    is_abbreviation = is_coined(name) and not name.endswith(".")
    certainty = 0.95 if header.label.arrow else 0.82 if is_abbreviation else 0.55
    return Guess(name, certainty, "header, like its neighbours")


def _as_printed(header: Header) -> str:
    label = header.label
    return label.rest if label.split or label.unit or label.conditions else label.text


def _add_condition(subject: Subject, key: str, value: str) -> None:
    if value:
        earlier = subject.conditions.get(key) if key == "setting" else None
        subject.conditions[key] = f"{earlier}, {value}" if earlier else value


def _place_unknown(named: _Named, caption: Caption, paper: PaperContext) -> None:
    """An unknown header supplies what the cell still lacks, or else names a subset."""
    for header, follows_dataset in named.unplaced:
        label, level = header
        lacks_metric = level.is_innermost and not named.metrics
        is_own_dataset = _is_dataset_in_own_right(label.rest, caption, paper)
        lacks_dataset = not named.datasets and (len(caption.datasets) != 1 or is_own_dataset)
        if lacks_metric and label.arrow and not caption.metrics:
            named.metrics.append(Guess(_as_printed(header), 0.9, "header with an arrow"))
        elif lacks_dataset and _looks_like_dataset(label.rest, caption, paper):
            named.datasets.append(Guess(paper.datasets.spelling(label.rest), 0.75, "header"))
        elif named.datasets and not level.is_innermost and not follows_dataset:
            continue  # A group of datasets, such as `Math` above GSM8K.
        elif (
            lacks_metric
            and not caption.metrics
            and not _has_other_metric(label.rest, named, caption)
        ):
            named.metrics.append(
                Guess(_as_printed(header), 0.6 if is_coined(label.rest) else 0.45, "header")
            )
        else:
            named.subsets.append(label.rest)


def _has_other_metric(header: str, named: _Named, caption: Caption) -> bool:
    """An abbreviation is more likely a metric, and an ordinary word more likely a subset."""
    dataset = named.datasets[-1] if named.datasets else caption.dataset
    metric = caption.metric(dataset.name if dataset else None)
    return metric is not None and (metric.certainty > _SURE or not is_coined(header))


def _is_dataset_in_own_right(name: str, caption: Caption, paper: PaperContext) -> bool:
    if not is_coined(name) or len(name) < _LEAST_NAME_LENGTH:
        return False
    return name in caption.lead or paper.names_dataset_like(name)


def _looks_like_dataset(name: str, caption: Caption, paper: PaperContext) -> bool:
    if paper.own.is_study and paper.own.datasets and not caption.datasets:
        return False
    if lexicon.MODEL_FAMILY.search(name) or paper.own.model_in(name):
        return False
    if paper.vocabulary.dataset(name) or paper.names_dataset_like(name):
        return True
    return (
        is_coined(name)
        and len(name_key(name)) >= _LEAST_NAME_LENGTH
        and not _LOWER_WORD.search(name)
    )


def _choose_dataset(named: _Named, subject: Subject, caption: Caption) -> None:
    datasets = list({guess.name: guess for guess in named.datasets}.values())
    subsets = named.subsets
    in_caption = caption.datasets[0] if len(caption.datasets) == 1 else None
    suites = [
        name
        for name in (*(g.name for g in datasets), *caption.datasets)
        if name_key(name) in lexicon.SUITES
    ]
    if suites and len(datasets) > 1:
        datasets = [guess for guess in datasets if guess.name not in suites] or datasets
    if not datasets:
        dataset = caption.dataset
        if named.averages_datasets:
            dataset = (
                Guess(suites[0], 0.9, "caption") if suites else dataset if in_caption else None
            )
    elif len(datasets) == 1:
        dataset = datasets[0]
    else:
        # The inner name is a part of the outer, unless it says the same more exactly.
        outer, inner = datasets[0], datasets[-1]
        is_restated = name_key(outer.name) in name_key(inner.name)
        dataset = inner if is_restated else outer._replace(certainty=0.7)
        subsets = subsets if is_restated else [inner.name, *subsets]
    if dataset and subsets:
        subject.part_of = dataset.name
        dataset = Guess(
            f"{dataset.name} ({', '.join(subsets)})", 0.9 * dataset.certainty, dataset.source
        )
    elif dataset and (suites or named.is_average):
        subject.part_of = suites[0] if suites else dataset.name
    subject.dataset = dataset


def _choose_metric(named: _Named, subject: Subject, caption: Caption) -> Guess | None:
    dataset = subject.dataset.name if subject.dataset else None
    if not named.metrics and named.averages_datasets and len(caption.metrics) != 1:
        return Guess("Average Score", 0.85, "header")
    if not named.metrics:
        return caption.metric(dataset) or caption.metric(subject.part_of)
    inner = named.metrics[-1]
    outer = named.metrics[-2].name if len(named.metrics) > 1 else None
    stated = outer or (caption.lead_metrics[0] if len(caption.lead_metrics) == 1 else None)
    if inner.name.startswith("Top-") and "Error" in " ".join([outer or "", *caption.metrics]):
        return inner._replace(name=inner.name.replace("Accuracy", "Error"))
    if inner.name == "Score" and stated:
        return inner._replace(name=stated, certainty=0.85)
    if outer and main_measure(outer) and not main_measure(inner.name):
        return inner._replace(name=f"{outer} ({inner.name})")
    return inner


def _is_score(across: Path, named: _Named, caption: Caption) -> bool:
    has_quality = any(g.certainty > 0.9 and is_quality(g.name) for g in named.metrics)
    if caption.is_about_data and not has_quality:
        return False
    for label, level in reversed(across):
        if label.metric and not is_quality(label.metric):
            return True
        if lexicon.STATISTIC.search(label.text):
            return False
        is_plain = not named.metrics or named.metrics[-1].certainty < _SURE
        if is_plain and level.is_innermost and lexicon.HYPERPARAMETER.fullmatch(label.text):
            return len(label.text) == 1 and len(across) > 1
    return True
