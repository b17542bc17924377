"""What a number measures: its dataset, metric and split, from its headers and the caption."""

import re
from dataclasses import dataclass, field

from kg.extract.interpretation import lexicon
from kg.extract.interpretation.captions import Caption, Guess
from kg.extract.interpretation.labels import Label
from kg.extract.interpretation.layout import Header, Holds, Level, Line, Path, is_setting
from kg.extract.interpretation.metric_names import is_quality, with_cutoff
from kg.extract.interpretation.paper import PaperContext
from kg.extract.interpretation.text import has_word, is_coined, name_key
from kg.ontology.metrics import main_measure
from kg.ontology.records import Direction, Kind, Split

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
_TICKS = {"✓": "yes", "✔": "yes", "√": "yes", "✗": "no", "✘": "no", "×": "no"}
_CONDITION_KEYS = {
    "extra data": re.compile(r"extra|external|additional", re.IGNORECASE),
    "shots": re.compile(r"shots?$", re.IGNORECASE),
    "ensemble": lexicon.ENSEMBLE,
    "setting": lexicon.MODEL_HEADING,
}
_LEAST_NAME_LENGTH = 4
_SURE = 0.85
_OF_ONE_CLASS = {"mAP": "AP", "mIoU": "IoU"}
_MANY_CLASSES = 8
_MANY_BENCHMARKS = 3
_LIKELY = 0.7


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
class _Named:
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


def read_subject(along: Path, line: Line, caption: Caption, paper: PaperContext) -> Subject:
    """`along` are the headers of the model's own line, and `line` crosses it."""
    across = line.path
    subject = Subject(conditions=dict(caption.conditions))
    named = _Named()
    for path, is_along in ((along, True), (across, False)):
        for header in _without_groups(_take_named_setting(path, subject)):
            _read_header(header, subject, named, paper, is_along=is_along)
    _place_unknown(named, caption, paper)
    named.datasets = [_against_caption(guess, caption, paper) for guess in named.datasets]
    texts = [header.label.text for header in (*along, *across)]
    named.subsets.sort(key=lambda name: next((i for i, x in enumerate(texts) if name in x), 0))
    _choose_dataset(named, subject, caption)
    subject.metric = _choose_metric(named, subject, caption)
    if named.benchmarks and not named.metrics and not (caption.metrics or subject.subsets):
        subject.metric = _among_benchmarks(subject.metric, named.benchmarks, paper)
    if subject.metric and across:
        subject.metric = _in_line(subject.metric, subject, line, paper)
    if subject.metric and named.qualifiers:
        name = " ".join([*named.qualifiers, subject.metric.name])
        subject.metric = subject.metric._replace(name=name)
    subject.split = subject.split or caption.split
    if named.is_average and subject.kind == "measured":
        subject.kind = "aggregate"
    is_count = any(
        h.level.holds is Holds.MODELS and lexicon.COUNT_LINE.match(h.label.text) for h in along
    )
    subject.is_score = not is_count and _is_score(across, named, caption)
    return subject


def _take_named_setting(path: Path, subject: Subject) -> Path:
    """`Noise level` above `25` is one condition. Gives back the other headers."""
    if len(path) < 2:
        return path
    (outer, level), (inner, _) = path[-2:]
    is_plain = level.holds is Holds.UNKNOWN and level.axis == "column" and outer.rest == outer.text
    if is_plain and _SETTING_NAME.search(outer.text) and is_setting(inner.text):
        subject.conditions[outer.text.lower()] = inner.text
        return path[:-2]
    return path


def _without_groups(path: Path) -> Path:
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


def _read_header(
    header: Header, subject: Subject, named: _Named, paper: PaperContext, *, is_along: bool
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
    elif qualifier := lexicon.METRIC_QUALIFIER.fullmatch(label.rest or label.text):
        _read_known(header, subject, named)
        named.qualifiers.append(qualifier[1])
    elif level.holds is Holds.SUBSETS and _is_mistaken_subset(label, level):
        named.subsets.append(label.text)
    else:
        _read_known(header, subject, named)
        if label.rest and not label.is_difference and label.text not in level.short_metrics:
            _read_rest(header, subject, named, paper, is_along=is_along)


def _is_mistaken_subset(label: Label, level: Level) -> bool:
    """Among subsets, `Caltech` is no dataset and `ar` no metric."""
    is_word = bool(label.dataset) and label.text.isalpha() and not is_coined(label.text)
    is_initials = level.has_average and bool(re.fullmatch("[A-Z]{2}", label.text))
    return is_word or is_initials or bool(lexicon.LANGUAGE.fullmatch(label.text))


def _condition(header: Header) -> tuple[str, str] | None:
    """The condition that a header sets, if its level holds such."""
    label, level = header
    is_typed = label.metric or label.split or label.is_average or label.is_difference
    if label.metric and not is_quality(label.metric) and level.axis == "column":
        return None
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
        if level.parent and not (label.dataset or named.datasets):
            named.datasets.append(Guess(level.parent, 0.8, "caption"))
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
    name = _as_printed(header)
    is_abbreviation = is_coined(name) and not name.endswith(".")
    certainty = 0.97 if header.label.arrow else 0.85 if is_abbreviation else 0.55
    long = paper.glossary.long_form(name)
    if long and is_coined(long) and not header.label.arrow:
        certainty = 0.45  # It stands for another proper name.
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
            is_akin = paper.dataset_like(label.rest) and is_coined(label.rest.replace("-", ""))
            sureness = 0.9 if is_akin else 0.72 if label.rest in paper.body else 0.55
            named.datasets.append(Guess(paper.datasets.spelling(label.rest), sureness, "header"))
        elif named.datasets and not level.is_innermost and not follows_dataset:
            continue  # A group of datasets, such as `Math` above GSM8K.
        elif lacks_metric and not caption.metrics and not _has_other_metric(level, named, caption):
            named.metrics.append(
                Guess(_as_printed(header), 0.6 if is_coined(label.rest) else 0.45, "header")
            )
        else:
            named.subsets.append(label.rest)


def _has_other_metric(level: Level, named: _Named, caption: Caption) -> bool:
    """Abbreviations are more likely metrics; ordinary words, and what is averaged, subsets."""
    dataset = named.datasets[-1] if named.datasets else caption.dataset
    metric = caption.metric(dataset.name if dataset else None)
    words = sum(not is_coined(label.text) for label in level.labels.values())
    are_subsets = level.has_average or 2 * words > len(level.labels)
    return metric is not None and (metric.certainty > _SURE or are_subsets)


def _is_dataset_in_own_right(name: str, caption: Caption, paper: PaperContext) -> bool:
    if not is_coined(name) or len(name) < _LEAST_NAME_LENGTH:
        return False
    return name in caption.lead or bool(paper.dataset_like(name))


def _looks_like_dataset(name: str, caption: Caption, paper: PaperContext) -> bool:
    if paper.own.is_study and paper.own.datasets and not caption.datasets:
        return False
    if lexicon.MODEL_FAMILY.search(name) or paper.own.model_in(name):
        return False
    if lexicon.LANGUAGE.fullmatch(name) or lexicon.CORRUPTION.match(name):
        return False
    if paper.vocabulary.dataset(name) or paper.dataset_like(name):
        return True
    return is_coined(name) and len(name_key(name)) >= _LEAST_NAME_LENGTH and not has_word(name)


def _against_caption(dataset: Guess, caption: Caption, paper: PaperContext) -> Guess:
    """A caption that lists other datasets casts doubt on a header that nothing else vouches for."""
    if not caption.datasets or paper.datasets.is_attested(dataset.name):
        return dataset
    if dataset.name in caption.text or paper.dataset_like(dataset.name):
        return dataset
    return dataset._replace(certainty=0.75 * dataset.certainty)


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
        dataset = _corrupted(subsets, caption) or caption.dataset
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
    if dataset:
        unsaid = (*re.split("[- ]", dataset.name), "Original")
        subsets = [part for part in subsets if part not in unsaid and not lexicon.OURS.match(part)]
    subject.subsets = tuple(subsets)
    if dataset and subsets:
        subject.part_of = dataset.name
        dataset = Guess(
            _subset_name(dataset.name, subsets), 0.93 * dataset.certainty, dataset.source
        )
    elif dataset and (suites or named.is_average):
        subject.part_of = suites[0] if suites else dataset.name
    subject.dataset = dataset


def _corrupted(subsets: list[str], caption: Caption) -> Guess | None:
    names = [name for name in caption.datasets if name.endswith("-C")]
    is_meant = len(names) == 1 and any(map(lexicon.CORRUPTION.match, subsets))
    return Guess(names[0], 0.96, "caption") if is_meant else None


def _subset_name(dataset: str, subsets: list[str]) -> str:
    """`KITTI (Cars, Easy)`, but `RACE-h` for the header that repeats its dataset's name."""
    if subsets[0].casefold().startswith((f"{dataset.casefold()}-", f"{dataset.casefold()} ")):
        dataset, *subsets = subsets
    return f"{dataset} ({', '.join(subsets)})" if subsets else dataset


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


def _among_benchmarks(metric: Guess | None, level: Level, paper: PaperContext) -> Guess | None:
    """Tables of many benchmarks seldom name a metric: each column holds its benchmark's score."""
    if metric and metric.certainty >= _LIKELY:
        return metric
    names = [label.dataset for label in level.labels.values() if label.dataset]
    usual = [
        paper.vocabulary.usual_metric(x) for x in names if paper.vocabulary.has_listed_metric(x)
    ]
    if 4 * len(usual) < len(level.labels):
        return metric
    if metric and metric.name in usual:
        return metric._replace(certainty=0.8)
    is_uniform = len(set(usual)) == 1 and 2 * len(usual) >= len(level.labels)
    return Guess((is_uniform and usual[0]) or "Score", 0.72, "benchmarks beside it")


def _in_line(metric: Guess, subject: Subject, line: Line, paper: PaperContext) -> Guess:
    """Corrects a metric by the bolding of its line and by the headers beside it."""
    label, level = line.path[-1]
    is_bare = metric.name.startswith("Top-") and metric.source == "header"
    if is_bare and not any("acc" in header.label.text.lower() for header in line.path):
        direction = subject.arrow or line.direction_of_bolding
        if direction == "lower" or (not direction and paper.reports_errors):
            return Guess(metric.name.replace("Accuracy", "Error"), 0.88, metric.source)
    if label.rest not in subject.subsets or "header" in metric.source:
        return metric
    beside = [x for x in level.labels.values() if x.metric and is_quality(x.metric)]
    if metric.name in _OF_ONE_CLASS and (beside or len(level.labels) > _MANY_CLASSES):
        return metric._replace(name=_OF_ONE_CLASS[metric.name])
    # A metric with a header of its own is not that of the unknown headers beside it.
    is_taken = any(x.metric == metric.name and not x.is_average for x in beside)
    return metric._replace(certainty=0.45) if is_taken else metric


def _is_score(across: Path, named: _Named, caption: Caption) -> bool:
    has_quality = any(h.label.metric and is_quality(h.label.metric) for h in across)
    if any(metric.name == "Standard Deviation" for metric in named.metrics):
        return False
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
