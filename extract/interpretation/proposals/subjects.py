"""What a number measures: its dataset, metric and split, from its headers and the caption."""

import re
from itertools import islice

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.captions import Caption, Guess
from kg.extract.interpretation.proposals.headers import (
    Named,
    Subject,
    as_printed,
    read_header,
    take_named_setting,
    without_groups,
)
from kg.extract.interpretation.proposals.lines import Holds, Level, Line, Path
from kg.extract.interpretation.proposals.metric_names import is_quality
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import has_word, is_coined
from kg.ontology.registry import name_key
from kg.ontology.registry.metrics import main_measure

_SIZE_OF_SUBSET = re.compile(
    r"(?:^|, )(?:\d+,\d{3}|[\d.]+k ?/ ?[\d.]+k|[\d,]+ (?:images|videos|questions|samples))$"
)
_LEAST_NAME_LENGTH = 4
_SURE = 0.85
_OF_ONE_CLASS = {"mAP": "AP", "mIoU": "IoU"}
_MANY_CLASSES = 8
_LIKELY = 0.7
_MOST_NEIGHBOURS = 40


def read_subject(along: Path, line: Line, caption: Caption, paper: PaperContext) -> Subject:
    """`along` are the headers of the model's own line, and `line` crosses it."""
    across = line.path
    subject = Subject(conditions=dict(caption.conditions))
    named = Named()
    for path, is_along in ((along, True), (across, False)):
        for header in without_groups(take_named_setting(path, subject)):
            read_header(header, subject, named, paper, is_along=is_along)
    _place_unknown(named, caption, paper)
    named.datasets = [_against_caption(guess, caption, paper) for guess in named.datasets]
    texts = [header.label.text for header in (*along, *across)]
    named.subsets.sort(key=lambda name: next((i for i, x in enumerate(texts) if name in x), 0))
    _choose_dataset(named, subject, caption)
    if subject.dataset and _is_contradicted(subject.dataset, along, across):
        subject.dataset = subject.dataset._replace(certainty=0.5)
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


def _place_unknown(named: Named, caption: Caption, paper: PaperContext) -> None:
    """An unknown header supplies what the cell still lacks, or else names a subset."""
    for header, follows_dataset in named.unplaced:
        label, level = header
        lacks_metric = level.is_innermost and not named.metrics
        is_own_dataset = _is_dataset_in_own_right(label.rest, caption, paper)
        lacks_dataset = not named.datasets and (len(caption.datasets) != 1 or is_own_dataset)
        if lacks_metric and label.arrow and not caption.metrics:
            named.metrics.append(Guess(as_printed(header), 0.9, "header with an arrow"))
        elif lacks_dataset and _looks_like_dataset(label.rest, caption, paper):
            is_akin = paper.dataset_like(label.rest) and is_coined(label.rest.replace("-", ""))
            sureness = 0.9 if is_akin else 0.72 if label.rest in paper.body else 0.55
            named.datasets.append(Guess(paper.datasets.spelling(label.rest), sureness, "header"))
        elif named.datasets and not level.is_innermost and not follows_dataset:
            continue  # A group of datasets, such as `Math` above GSM8K.
        elif lacks_metric and not caption.metrics and not _has_other_metric(level, named, caption):
            named.metrics.append(
                Guess(as_printed(header), 0.6 if is_coined(label.rest) else 0.45, "header")
            )
        else:
            named.subsets.append(label.rest)


def _has_other_metric(level: Level, named: Named, caption: Caption) -> bool:
    """Abbreviations are more likely metrics; ordinary words, and what is averaged, subsets."""
    dataset = named.datasets[-1] if named.datasets else caption.dataset
    metric = caption.metric(dataset.name if dataset else None)
    are_subsets = level.has_average or level.is_mostly_words
    return metric is not None and (metric.certainty > _SURE or are_subsets)


def _is_dataset_in_own_right(name: str, caption: Caption, paper: PaperContext) -> bool:
    if not is_coined(name) or len(name) < _LEAST_NAME_LENGTH - 1:
        return False
    return name in caption.lead or bool(paper.dataset_like(name))


def _looks_like_dataset(name: str, caption: Caption, paper: PaperContext) -> bool:
    if paper.own.is_study and paper.own.datasets and not caption.datasets:
        return False
    if lexicon.MODEL_FAMILY.search(name) or paper.own.model_in(name):
        return False
    if lexicon.LANGUAGE.fullmatch(name) or lexicon.CORRUPTION.match(name) or has_word(name):
        return False
    if paper.vocabulary.dataset(name) or paper.dataset_like(name) or f"({name})" in caption.lead:
        return True
    return is_coined(name) and len(name_key(name)) >= _LEAST_NAME_LENGTH


def _against_caption(dataset: Guess, caption: Caption, paper: PaperContext) -> Guess:
    """A caption that lists other datasets casts doubt on a header that nothing else vouches for."""
    is_firm = is_coined(dataset.name) or len(dataset.name) > _LEAST_NAME_LENGTH
    if not caption.datasets or (is_firm and paper.datasets.is_attested(dataset.name)):
        return dataset
    if dataset.name in caption.lead or paper.dataset_like(dataset.name):
        return dataset
    return dataset._replace(certainty=0.75 * dataset.certainty)


def _choose_dataset(named: Named, subject: Subject, caption: Caption) -> None:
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
        if "header" in dataset.source and ", " in dataset.name:
            name, *parts = dataset.name.split(", ")
            dataset, subsets = dataset._replace(name=name), parts + subsets
    elif datasets[0].certainty < _SURE < datasets[-1].certainty:
        dataset = datasets[-1]  # The outer name groups datasets.
    else:
        # The inner name is a part of the outer, unless it says the same more exactly.
        outer, inner = datasets[0], datasets[-1]
        is_restated = name_key(outer.name) in name_key(inner.name)
        dataset = inner if is_restated else outer._replace(certainty=0.7)
        subsets = subsets if is_restated else [inner.name, *subsets]
    if dataset:
        unsaid = (*re.split("[- ]", dataset.name), "Original")
        subsets = [_SIZE_OF_SUBSET.sub("", part) for part in subsets if part not in unsaid]
        subsets = [part for part in subsets if part and not lexicon.OURS.match(part)]
    subject.subsets = tuple(subsets)
    if dataset and subsets:
        subject.part_of = dataset.name
        dataset = Guess(
            _subset_name(dataset.name, subsets), 0.93 * dataset.certainty, dataset.source
        )
    elif dataset and (suites or named.is_average):
        subject.part_of = suites[0] if suites else dataset.name
    subject.dataset = dataset


def _is_contradicted(dataset: Guess, along: Path, across: Path) -> bool:
    """In stacked tables, a group row names one dataset and the top header another."""
    if not any(header.label.dataset for header in across):
        return False
    return any(
        not level.heading
        and level.holds is not Holds.MODELS
        and "train" not in label.text.lower()
        and (label.dataset or "Dataset" in label.text)
        and name_key(label.dataset or label.text) not in name_key(dataset.name)
        and name_key(label.dataset or "") not in lexicon.SUITES
        for label, level in along
    )


def _corrupted(subsets: list[str], caption: Caption) -> Guess | None:
    names = [name for name in caption.datasets if name.endswith("-C")]
    is_meant = len(names) == 1 and any(map(lexicon.CORRUPTION.match, subsets))
    return Guess(names[0], 0.96, "caption") if is_meant else None


def _subset_name(dataset: str, subsets: list[str]) -> str:
    """`KITTI (Cars, Easy)`, but `RACE-h` for the header that repeats its dataset's name."""
    if subsets[0].casefold().startswith((f"{dataset.casefold()}-", f"{dataset.casefold()} ")):
        dataset, *subsets = subsets
    return f"{dataset} ({', '.join(subsets)})" if subsets else dataset


def _choose_metric(named: Named, subject: Subject, caption: Caption) -> Guess | None:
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
    labels = list(islice(level.labels.values(), _MOST_NEIGHBOURS))
    names = [label.dataset for label in labels if label.dataset]
    usual = [
        paper.vocabulary.usual_metric(x) for x in names if paper.vocabulary.has_listed_metric(x)
    ]
    if 4 * len(usual) < len(labels):
        return metric
    if metric and metric.name in usual:
        return metric._replace(certainty=0.8)
    is_uniform = len(set(usual)) == 1 and 2 * len(usual) >= len(labels)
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
    beside = level.quality_metrics
    is_class = (beside or len(level.labels) > _MANY_CLASSES) and not label.rest[-1].isdigit()
    if metric.name in _OF_ONE_CLASS and is_class:
        return metric._replace(name=_OF_ONE_CLASS[metric.name])
    # A metric with a header of its own is not that of the unknown headers beside it.
    is_taken = any(x.metric == metric.name and not x.is_average for x in beside)
    return metric._replace(certainty=0.45) if is_taken else metric


def _is_score(across: Path, named: Named, caption: Caption) -> bool:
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
        is_plain = not named.metrics or named.metrics[-1].certainty <= _SURE
        if is_plain and level.is_innermost and lexicon.HYPERPARAMETER.fullmatch(label.text):
            return len(label.text) == 1 and len(across) > 1
    return True
