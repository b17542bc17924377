"""Which level of a table's headers lists its models, and so along which axis they run."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log10
from statistics import fmean, median

import numpy as np

from kg.extract.interpretation.choosing.lines import words
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.stages import (
    Asking,
    Signals,
    Stage,
    as_features,
    chances_of,
)
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.labels import Label
from kg.extract.interpretation.proposals.layout import Layout, Levels, find_levels, lay_out
from kg.extract.interpretation.proposals.levels import is_setting
from kg.extract.interpretation.proposals.lines import Level, Line
from kg.extract.interpretation.proposals.text import is_coined

_MOST_LABELS = 30
_HEADINGS = {
    "model": lexicon.MODEL_HEADING,
    "dataset": lexicon.DATASET_HEADING,
    "metric": lexicon.METRIC_HEADING,
    "backbone": lexicon.BACKBONE_HEADING,
    "training": lexicon.TRAINING_HEADING,
}
_LABEL_SIGNS: dict[str, Callable[[Label], object]] = {
    "ours": lambda label: lexicon.OURS.search(label.text),
    "cited": lambda label: label.is_cited,
    "family": lambda label: lexicon.MODEL_FAMILY.search(label.text),
    "plain": lambda label: lexicon.PLAIN_BASELINE.search(label.text),
    "added": lambda label: "+" in label.text or lexicon.CONTINUATION.match(label.text),
    "dataset": lambda label: label.dataset,
    "metric": lambda label: label.metric or label.arrow,
    "average": lambda label: label.is_average,
    "setting": lambda label: is_setting(label.text),
    "tick": lambda label: label.text in ("✓", "✔", "√"),
    "coined": lambda label: is_coined(label.text),
    "group": lambda label: lexicon.GROUP_OF_MODELS.search(label.text),
}


@dataclass(frozen=True)
class LevelOption:
    table: int
    levels: Levels
    level: Level | None
    """None for a table of one model, which no header names."""


def level_cues(level: Level) -> dict[str, list[str]]:
    labels = " ".join(label.text for label in level.labels.values())
    return {"heading": words(level.heading), "labels": words(labels, _MOST_LABELS)}


def choose_layouts(text: PaperText, memory: Memory) -> Asking[list[Layout]]:
    tables = [find_levels(table, text.rules) for table in text.rules.document.tables]
    options = [
        LevelOption(number, levels, level)
        for number, levels in enumerate(tables)
        for level in ((*levels.evidence, None) if levels.evidence else ())
    ]
    labels = (label for x in tables for level in x.evidence for label in level.labels.values())
    recurring = Counter(label.text for label in labels)
    axes = [{"row": _of_axis(x.rows), "column": _of_axis(x.columns)} for x in tables]
    signs = [
        _signs(x.level, x.levels, axes[x.table], recurring, text, memory)
        if x.level
        else _signs_of_none(x.levels, axes[x.table])
        for x in options
    ]
    rivals = np.array([option.table for option in options], np.int64)
    chances = yield from chances_of(Stage("layout", as_features(signs), options, rivals))
    rising = np.argsort(chances, kind="stable").tolist()
    chosen = {options[row].table: options[row].level for row in rising}
    return [lay_out(levels, chosen.get(n), text.rules) for n, levels in enumerate(tables)]


def _signs_of_none(levels: Levels, axes: dict[str, Signals]) -> Signals:
    return {
        "is_none": 1,
        "none_best_evidence": max(levels.evidence.values()),
        "none_fewest_lines": min(axis["lines"] for axis in axes.values()),
        "none_has_bold": axes["row"]["boldest"] > 0,
    }


def _of_axis(lines: Sequence[Line]) -> Signals:
    """Scores are compared along a series, so there they are alike, and one of them is bold."""
    spreads, bold = [0.0], [0.0]
    for line in lines[:_MOST_LABELS]:
        sizes = [log10(abs(float(cell.value or 0)) + 1e-3) for cell in line.cells.values()]
        middle = median(sizes)
        spreads.append(median(abs(size - middle) for size in sizes))
        bold.append(fmean(cell.bold for cell in line.cells.values()))
    return {
        "lines": len(lines),
        "spread": log10(fmean(spreads) + 1e-3),
        "boldest": max(bold),
        "with_bold": fmean(map(bool, bold)),
        "shaded": any(all(cell.shaded for cell in line.cells.values()) for line in lines),
    }


def _signs(
    level: Level,
    levels: Levels,
    axes: dict[str, Signals],
    recurring: Counter[str],
    text: PaperText,
    memory: Memory,
) -> Signals:
    evidence, own = levels.evidence, text.rules.own
    labels = list(level.labels.values())
    labels = labels[:5] + labels[5:][-_MOST_LABELS:]
    along, across = axes[level.axis], axes["column" if level.axis == "row" else "row"]
    prominence = [text.prominence(label.text) for label in labels]
    signs: Signals = {
        "evidence": evidence[level],
        "evidence_behind": max(evidence.values()) - evidence[level],
        "is_row": level.axis == "row",
        "is_innermost": level.is_innermost,
        "labels": len(level.labels),
        "lines_a_label": level.lines / len(level.labels),
        "coverage": level.lines / along["lines"],
        "levels_on_axis": sum(other.axis == level.axis for other in evidence),
        "names_own": fmean(bool(own.model_in(label.text)) for label in labels),
        "heading_is_own": bool(own.model_in(level.heading)),
        "heading_is_method": text.prominence(level.heading)["method"],
        "recurring": fmean(recurring[label.text] > 1 for label in labels),
        "spread_beyond_across": along["spread"] - across["spread"],
        **{f"along_{name}": value for name, value in along.items()},
        **{f"across_{name}": value for name, value in across.items()},
        **{f"heads_{name}": bool(x.search(level.heading)) for name, x in _HEADINGS.items()},
        **{f"most_{name}": max(each[name] for each in prominence) for name in prominence[0]},
    }
    for name, test in _LABEL_SIGNS.items():
        signs[f"share_{name}"] = fmean(bool(test(label)) for label in labels)
    signs["any_ours"] = signs["share_ours"] > 0
    for kind, cues in level_cues(level).items():
        signs |= memory.odds(kind, cues)
    return signs
