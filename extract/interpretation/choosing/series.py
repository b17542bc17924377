"""What each series measures: scores or not, then dataset, metric, subset, task, protocol."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import log10

import numpy as np

from kg.extract.interpretation.choosing.datasets import DatasetOptions
from kg.extract.interpretation.choosing.entrants import table_signs
from kg.extract.interpretation.choosing.lines import SeriesLine, TableLines, words
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.metrics import MetricOptions
from kg.extract.interpretation.choosing.options import Choice, choose_among
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.stages import (
    Asking,
    Signals,
    Stage,
    among,
    as_features,
    chances_of,
)
from kg.extract.interpretation.choosing.subsets import left_over, subset_options
from kg.extract.interpretation.choosing.tasks import TaskOptions, named_in
from kg.extract.interpretation.linking.view import numbered
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.levels import is_setting
from kg.extract.models.features import Features
from kg.extract.models.terms import Floats, floats
from kg.ontology.registry.metrics import is_bare_precision, main_measure, metric_kind

_WORTH_PLACING = 0.15


@dataclass(frozen=True)
class Placing:
    series: SeriesLine
    dataset: Choice
    metric: Choice
    subset: Choice


@dataclass(frozen=True)
class Measured:
    placing: Placing
    task: Choice
    protocol: Choice
    confidence: float


def choose_series(
    tables: Sequence[TableLines], text: PaperText, memory: Memory
) -> Asking[tuple[dict[SeriesLine, float], dict[SeriesLine, Measured]]]:
    """The chance that each series holds scores, and what those measure that may."""
    everything = [series for table in tables for series in table.series]
    table = numbered(series.table for series in everything)
    signs = as_features([_signs(series, memory) for series in everything])
    of_table = as_features([table_signs(each, text, memory) for each in tables]).rows(table)
    features = Features.beside(signs, of_table)
    first = yield from chances_of(Stage("scores", features, everything))
    beside = Features.beside(
        features,
        Features.of(len(first), first=first),
        among("table", first, table, np.arange(len(first))),
    )
    chances = yield from chances_of(Stage("scores in table", beside, everything))
    kept = np.flatnonzero(chances >= _WORTH_PLACING)
    measured = []
    if len(kept):
        measured = yield from _measure(
            [everything[n] for n in kept], signs.rows(kept), text, memory
        )
    holds_scores = dict(zip(everything, chances.tolist(), strict=True))
    return holds_scores, {each.placing.series: each for each in measured}


def _measure(
    lines: Sequence[SeriesLine], signs: Features, text: PaperText, memory: Memory
) -> Asking[list[Measured]]:
    of_dataset, of_metric = DatasetOptions(text, memory), MetricOptions(text, memory)
    of_task = TaskOptions(text, memory)
    outer = [(x.table, *(header.label.raw for header in x.headers[1:])) for x in lines]
    datasets = yield from choose_among("dataset", list(map(of_dataset.of, lines)), signs, outer)
    kin = [choice.name for choice in datasets]
    signs = Features.beside(signs, _outcome("dataset", datasets))
    options = list(map(of_metric.of, lines, datasets))
    metrics = yield from choose_among("metric", options, signs, kin)
    signs = Features.beside(signs, _outcome("metric", metrics))
    chosen = list(zip(lines, datasets, metrics, strict=True))
    alike = defaultdict[object, list[SeriesLine]](list)
    for line, dataset, metric in chosen:
        alike[line.table, dataset.name, metric.name].append(line)
    options = [
        subset_options(x, d, m, alike[x.table, d.name, m.name], text, memory) for x, d, m in chosen
    ]
    subsets = yield from choose_among("subset", options, signs, kin)
    placings = list(map(Placing, lines, datasets, metrics, subsets))
    outcome = Features.beside(
        signs,
        _outcome("subset", subsets),
        _agreement(placings),
        as_features([_grounds(each, memory) for each in placings]),
    )
    placed = yield from chances_of(Stage("placed", outcome, placings))

    groups = numbered(map(_of_one_task, placings))
    asked = [placings[first] for first in np.unique(groups, return_index=True)[1]]
    kin = [each.dataset.name for each in asked]
    known = Features.of(len(asked), is_known=[bool(text.registry.dataset(name)) for name in kin])
    options = [of_task.tasks(x.series, x.dataset, x.metric) for x in asked]
    tasks = yield from choose_among("task", options, known, kin)
    options = [of_task.protocols(x.series, x.dataset, t) for x, t in zip(asked, tasks, strict=True)]
    protocols = yield from choose_among("protocol", options, known, kin)
    return [
        Measured(placing, tasks[group], protocols[group], chance)
        for placing, group, chance in zip(placings, groups, placed.tolist(), strict=True)
    ]


def _of_one_task(placing: Placing) -> Hashable:
    """Series with one key are asked about once. AP, AP50 and APM go together under one header."""
    series, metric = placing.series, placing.metric.name
    outer = tuple(header.label.raw for header in series.headers[1:])
    measure = outer if is_bare_precision(metric) else metric
    return series.table, placing.dataset.name, measure, *named_in("protocol", series.heading)


def _signs(series: SeriesLine, memory: Memory) -> Signals:
    cells, subject, labels = (
        series.cells.values(),
        series.subject,
        [h.label for h in series.headers],
    )
    inner = labels[0].text if labels else ""
    metric = subject.metric.name if subject.metric else ""
    signs: Signals = {
        "series_size": len(cells),
        "series_beside": len(series.table.series),
        "series_typical": log10(series.typical + 1e-4),
        "series_top": max(series.values),
        "series_spread": (max(series.values) - min(series.values)) / (series.typical + 1e-4),
        "series_distinct": len(set(series.values)) / len(cells),
        "series_decimals": max(len(str(cell.value).partition(".")[2]) for cell in cells),
        "series_units": sum(cell.unit not in (None, "%") for cell in cells) / len(cells),
        "series_signed": sum(cell.signed or (cell.value or 0) < 0 for cell in cells) / len(cells),
        "series_bold": any(cell.bold for cell in cells),
        "series_part": next(iter(cells)).part,
        "series_headers": len(labels),
        "series_along": len(series.along),
        "series_twins": max(series.twins.values(), default=0),
        "series_has_arrow": bool(subject.arrow),
        "series_has_unit": subject.unit not in (None, "%"),
        "series_is_average": any(label.is_average for label in labels),
        "series_header_datasets": sum(bool(label.dataset) for label in labels),
        "series_header_metrics": sum(bool(label.metric) for label in labels),
        "series_beside_datasets": any(h.level.is_beside_datasets for h in series.headers),
        "series_is_statistic": bool(lexicon.STATISTIC.search(inner)),
        "series_is_hyperparameter": bool(lexicon.HYPERPARAMETER.fullmatch(inner)),
        "series_caption_datasets": len(series.table.caption.datasets),
        "series_caption_metrics": len(series.table.caption.metrics),
        "series_caption_averages": series.table.caption.is_averaged,
        "rules_is_score": subject.is_score,
        "rules_is_quality": metric_kind(metric) == "quality",
        "rules_is_measure": bool(main_measure(metric)),
        "rules_is_difference": subject.kind == "difference",
        "rules_dataset": subject.dataset.certainty if subject.dataset else 0,
        "rules_metric": subject.metric.certainty if subject.metric else 0,
        "rules_subsets": len(subject.subsets),
    }
    for kind, cues in series.cues.items():
        signs |= memory.odds(kind, cues)
    return signs


def _outcome(name: str, choices: Sequence[Choice]) -> Features:
    def signs(choice: Choice) -> Signals:
        said = choice.option.signs
        return {
            f"{name}_chance": choice.chance,
            f"{name}_second": choice.second_chance,
            f"{name}_in_header": bool(choice.option.header),
            f"{name}_is_none": not choice.name,
            f"{name}_is_known": said.get("is_registered") or said.get("is_measure", 0),
        }

    return as_features(list(map(signs, choices)))


def _grounds(placing: Placing, memory: Memory) -> Signals:
    """What spoke for each choice, and the headers that no choice accounts for."""
    choices = {"dataset": placing.dataset, "metric": placing.metric, "subset": placing.subset}
    signs = {
        f"chosen_{field}_{name}": value
        for field, choice in choices.items()
        for name, value in choice.option.signs.items()
    }
    headers = (x for x in placing.series.headers if x != placing.subset.option.header)
    left = [rest for x in headers if (rest := left_over(x, placing.dataset, placing.metric))]
    unread = [x for x in left if not (is_setting(x) or lexicon.MODEL_FAMILY.search(x))]
    signs |= {"left_headers": len(left), "unread_headers": len(unread)}
    cues = words(" ".join(left))
    for kind in ("data", "measure", "subset"):
        signs |= {f"left_{x}": y for x, y in memory.odds(kind, cues).items()}
    return signs


def _agreement(placings: Sequence[Placing]) -> Features:
    """Two series of a table that read the same show that something was missed."""
    joint: Floats = floats([x.dataset.chance * x.metric.chance * x.subset.chance for x in placings])
    each = np.arange(len(placings))
    same = numbered(
        (x.series.table, x.dataset.name, x.metric.name, x.subset.name) for x in placings
    )
    return Features.beside(
        Features.of(len(joint), joint=joint, same_reading=np.bincount(same)[same]),
        among("joint_table", joint, (x.series.table for x in placings), each),
    )
