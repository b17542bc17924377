"""What one level of headers looks like on its own: models, datasets, metrics or settings."""

import re
from collections.abc import Callable

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.captions import Caption
from kg.extract.interpretation.proposals.labels import Label
from kg.extract.interpretation.proposals.lines import Holds, Level
from kg.extract.interpretation.proposals.metric_names import conventional_names, is_quality
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import is_coined
from kg.ontology.registry import name_key

_TELLING_SHARE = 0.3
"""If this share of a level's labels are datasets, or metrics, so are the unknown ones."""
LEAST_SUBSETS = 3
_SHORT = 2
_SETTING = re.compile(
    r"[^A-Za-z]*\d[^A-Za-z]*|.*[=<>≤≥∼~].*|[x×] ?\d+|[\d.]+ ?(?:[x×kKMBhs]|ms|dB|bits?|steps?|"
    r"% .*)|"
    r"(?:w/o?|with|without)(?: .*)?|[✓✔✗✘×√]|yes|no|none",
    re.IGNORECASE,
)


def has_own(level: Level, paper: PaperContext) -> bool:
    return any(
        lexicon.OURS.search(label.text) or paper.own.model_in(label.text)
        for label in level.labels.values()
        if _may_be_model(label, level, paper)
    )


def is_setting(text: str) -> bool:
    return bool(_SETTING.fullmatch(text))


def model_evidence(level: Level, paper: PaperContext) -> float:
    """How much a level looks like a list of models. Above zero it may be one."""
    labels = list(level.labels.values())
    names = [label for label in labels if _may_be_model(label, level, paper)]
    datasets = sum(map(_is_dataset, labels)) - sum(map(_is_dataset, names))

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(label.text)) for label in names) / len(labels)

    return (
        _heading_evidence(level.heading)
        + 1.0 * (level.axis == "row" and bool(level.heading or level.is_innermost))
        + (3.0 if len(labels) > 1 else 1.5) * has_own(level, paper)
        + 3.0 * sum(label.is_cited for label in names) / len(labels)
        + 2.0 * share(lexicon.MODEL_FAMILY.search)
        + 2.5 * share(lambda text: name_key(text) in paper.compared)
        + 1.0 * bool(share(lexicon.PLAIN_BASELINE.search))
        + 0.5 * share(is_coined)
        - 4.0 * (1 - len(names) / len(labels))
        - 3.0 * share(is_setting)
        - 4.0 * share(lexicon.LANGUAGE.fullmatch)
        - 4.0 * share(lexicon.GROUP_OF_MODELS.search)
        - 4.0 * share(lexicon.PUBLICATION.fullmatch)
        - 1.0 * (len(labels) == 1)
        - 2.0 * (datasets >= max(2, len(labels) / 4))
        - 1.5 * any(lexicon.AVERAGE.match(label.text) and label.is_average for label in labels)
    )


def _heading_evidence(heading: str) -> float:
    if not lexicon.MODEL_HEADING.search(heading):
        return -2.0 if any(other.search(heading) for other in _OTHER_HEADINGS) else 0.0
    # `Dataset / Method` in the corner names both axes.
    is_shared = any(other.search(heading) for other in _OTHER_HEADINGS)
    return 0.5 if is_shared else 2.5


_OTHER_HEADINGS = (
    lexicon.DATASET_HEADING,
    lexicon.METRIC_HEADING,
    lexicon.SUBSET_HEADING,
    lexicon.TRAINING_HEADING,
    lexicon.PUBLICATION,
    lexicon.BACKBONE_HEADING,
)


def _may_be_model(label: Label, level: Level, paper: PaperContext) -> bool:
    if name_key(label.text) in paper.compared:
        return True
    if _is_dataset(label):
        # A heading such as `Method` outweighs a sentence that seemed to list datasets.
        is_headed = level.axis == "row" and lexicon.MODEL_HEADING.fullmatch(level.heading)
        return bool(is_headed) and not paper.vocabulary.dataset(label.dataset or "")
    return not _is_bare_metric(label)


def _is_dataset(label: Label) -> bool:
    return bool(label.dataset) and not lexicon.MODEL_FAMILY.match(label.text)


def _is_bare_metric(label: Label) -> bool:
    return bool(label.metric or label.split or label.is_average) and not label.rest


def content(level: Level, caption: Caption) -> Holds:
    heading = level.heading
    if lexicon.PUBLICATION.fullmatch(heading) or lexicon.ROW_NUMBER.fullmatch(heading):
        return Holds.SOURCES
    if lexicon.TRAINING_HEADING.search(heading):
        return Holds.SETTINGS
    if lexicon.BACKBONE_HEADING.fullmatch(heading):
        return Holds.BACKBONES
    level.short_metrics = conventional_names(label.text for label in level.labels.values())
    telling = [label for label in level.labels.values() if _tells_content(label)]
    enough = max(1.0, _TELLING_SHARE * len(telling))
    if _lists_languages(level) or _divides_dataset(telling, caption):
        return Holds.SUBSETS
    if sum(bool(label.dataset) for label in telling) >= enough:
        return Holds.DATASETS
    metrics = [x for x in telling if x.metric or x.text in level.short_metrics]
    if level.has_average and 2 * len(metrics) <= len(telling):
        # Parts are averaged and metrics are not, so `AR` beside `Overall` is no average recall.
        metrics = [label for label in metrics if len(label.text) > _SHORT]
        if not metrics and not any(label.arrow for label in telling):
            return Holds.SUBSETS if caption.datasets else Holds.UNKNOWN
    if len(metrics) >= enough:
        return Holds.METRICS
    if lexicon.METRIC_HEADING.fullmatch(heading) or _abbreviates_metrics(telling):
        return Holds.METRICS
    if lexicon.DATASET_HEADING.search(heading) and not re.search("task|game|map", heading, re.I):
        return Holds.DATASETS
    if lexicon.SUBSET_HEADING.search(heading) or lexicon.DATASET_HEADING.search(heading):
        return Holds.SUBSETS
    families = sum(bool(lexicon.MODEL_FAMILY.search(label.text)) for label in telling)
    if lexicon.BACKBONE_HEADING.search(heading) or families >= max(1, len(telling) / 2):
        return Holds.BACKBONES
    return Holds.SETTINGS if heading and level.axis == "row" else Holds.UNKNOWN


def _abbreviates_metrics(labels: list[Label]) -> bool:
    """Capitals beside a known metric, as in `TL | NE | SPL | RGS`."""
    has_known = any(label.metric and label.text.isupper() for label in labels)
    return has_known and all(label.metric or label.text.isupper() for label in labels)


def _lists_languages(level: Level) -> bool:
    languages = [x for x in level.labels.values() if lexicon.LANGUAGE.fullmatch(x.text)]
    return len(languages) > 1 and 2 * len(languages) > len(level.labels)


def _divides_dataset(labels: list[Label], caption: Caption) -> bool:
    """Under a caption on Office-Caltech, `Caltech` beside `Amazon` and `Webcam` is a domain."""
    named = [label.dataset for label in labels if label.dataset]
    if not named or 2 * len(named) > len(labels) or len(labels) < LEAST_SUBSETS:
        return False
    if (
        any(label.metric or (label.dataset and is_coined(label.text)) for label in labels)
        or len(caption.datasets) != 1
    ):
        return False
    whole = name_key(caption.datasets[0])
    return whole not in lexicon.SUITES and not any(whole in name_key(name) for name in named)


def _tells_content(label: Label) -> bool:
    """Averages, sizes and hyperparameters stand beside anything."""
    if label.metric:
        return is_quality(label.metric) and not label.is_average
    return bool(label.dataset or label.rest) and not lexicon.HYPERPARAMETER.fullmatch(label.text)
