"""The metrics that a series may be in, once its dataset is chosen."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import floor, log10

from kg.extract.interpretation.choosing.lines import SeriesLine, TableLines, words
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.options import Choice, Option, Options, listed_share
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.stages import Signals
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.headers import as_printed
from kg.extract.interpretation.proposals.lines import Header
from kg.extract.interpretation.proposals.metric_names import (
    metrics_in_prose,
    qualifier_name,
    with_cutoff,
)
from kg.extract.interpretation.proposals.text import is_coined
from kg.extract.models.terms import tokens
from kg.ontology.registry import Dataset, name_key
from kg.ontology.registry.metrics import main_measure, metric_direction, metric_key, metric_name

_COMMONEST = 4
_MEANS_OVER_CLASSES = ("mAP", "mIoU")
_NAMED_MEASURE = re.compile(r"(?:[\w-]+ ){1,2}(?:[Ss]core|[Rr]ate|[Rr]atio|[Ee]rror)(?=s?\b)")
_ARTICLE = re.compile(r"^(?:(?:the|an?|of|and|in|by|with|for|report|is|average|mean) )+", re.I)


def magnitude(value: float) -> str:
    """Thirds of a power of ten, as a cue."""
    return str(floor(3 * log10(value + 1e-4)))


def clean_metric(name: str) -> str:
    name = metric_name(name)
    return "Accuracy" if name == "Top-1 Accuracy" else name


class MetricOptions:
    def __init__(self, text: PaperText, memory: Memory) -> None:
        self._text, self._memory = text, memory
        self._by_table: dict[TableLines, list[tuple[str, str, float]]] = {}
        self._signs: dict[str, Signals] = {}

    def of(self, series: SeriesLine, dataset: Choice) -> list[Option]:
        options, memory = Options(series, metric_key), self._memory
        known = self._text.registry.dataset(dataset.name) or Dataset(name=dataset.name)

        def add(name: str, source: str, strength: float = 1, header: Header | None = None) -> None:
            options.add(clean_metric(name) or None, source, strength, header)

        for name, source, header in self._in_headers(series):
            add(name, source, header=header)
        aliases = {name_key(alias): names[0] for names in known.metrics for alias in names}
        for header in (header for header in series.headers if not header.label.metric):
            add(
                aliases.get(name_key(header.label.rest.partition(", ")[0]), ""), "header", 1, header
            )
        if guess := series.subject.metric:
            add(guess.name, "rules", guess.certainty)
        if guess := series.table.caption.metric(dataset.name):
            add(guess.name, "rules for the dataset", guess.certainty)
        for proposed in self._around(series.table):
            add(*proposed)
        for place, names in enumerate(known.metrics[:_COMMONEST]):
            add(names[0], "dataset's usual metrics", 1 / (1 + place))
        for twin, count in series.twins.most_common(2):
            for header in twin.headers:
                add(header.label.metric or "", "table with the same scores", count)
        for source, cue in cues_for_metric(series, dataset.name).items():
            for name in memory.answers(cue, 2):
                add(name, source, memory.share(cue, name))
        parts = known.subsets_by_key
        in_parts = max((listed_share(x.level, parts) for x in series.headers), default=0)
        siblings = [x.metric or "" for h in series.headers for x in h.level.quality_metrics]
        if in_parts or any(not header.label.metric for header in series.headers):
            for name in [*siblings, *(option.name for option in options.by_key.values())]:
                if name in _MEANS_OVER_CLASSES:
                    add(name[1:], "mean's single class", 1 + (name in siblings))
        add("Accuracy", "commonest metrics")
        add("Score", "commonest metrics", 0.5)
        usual = {metric_key(name) for names in known.metrics for name in names}
        for option in options.by_key.values():
            option.name = self._spelling(option)
            option.signs |= self._name_signs(option.name) | self._fit(option, options)
            option.signs |= {
                "series_in_parts": in_parts,
                "level_is_listed": listed_share(option.level, parts),
                "is_its_subset": name_key(option.name) in parts,
                "is_mean_over_classes": option.name in _MEANS_OVER_CLASSES,
            }
            option.signs["is_usual"] = option.key in usual if usual else -1
            option.signs["header_gave_dataset"] = bool(option.header) and (
                option.header == dataset.option.header
            )
        return list(options.by_key.values())

    def _spelling(self, option: Option) -> str:
        """Of the names by which labels know the metric, such as AUC and AUROC, the paper's."""
        cue = f"name of {option.key}"
        usual = [x for x in self._memory.answers(cue, 3) if self._memory.papers(cue, x) > 1]
        near = set(tokens(f"{option.series.heading} {option.series.table.caption.text}"))
        used = (name for name in usual if len(name) > 1 and near.issuperset(tokens(name)))
        return next(used, usual[0] if usual else option.name)

    def _in_headers(self, series: SeriesLine) -> Iterator[tuple[str, str, Header]]:
        for header in series.headers:
            label, level = header
            if metric := level.short_metrics.get(label.text, label.metric):
                yield metric, "header", header
                if metric.startswith("Top-"):
                    yield metric.replace("Accuracy", "Error"), "header as an error", header
                if metric.startswith(_MEANS_OVER_CLASSES):
                    yield metric[1:], "header for one class", header
            if re.search(r"[^\W\d]", label.text) and (label.rest or not label.dataset):
                yield as_printed(header), "header as printed", header
                if label.rest:
                    yield label.rest, "rest of a header", header
            if long := self._text.rules.glossary.long_form(label.rest or label.text):
                yield long[0].upper() + long[1:], "abbreviation", header
            for metric in metrics_in_prose(label.text) if label.metric else ():
                yield metric, "measure in a header", header
        for inner, outer in pairwise(series.headers):
            name = inner.label.metric or inner.label.rest
            if qualifier := lexicon.METRIC_QUALIFIER.fullmatch(outer.label.rest):
                yield f"{qualifier_name(qualifier[1])} {name}", "qualified header", inner
            elif outer.label.metric and (cut := with_cutoff(outer.label.metric, inner.label.text)):
                yield cut, "header with a cutoff", inner
            elif name and not outer.label.dataset and (outer.label.metric or inner.label.metric):
                if lexicon.METRIC_QUALIFIER.fullmatch(inner.label.text):
                    yield f"{inner.label.text} {outer.label.metric}", "qualified header", outer
                yield f"{outer.label.text} {inner.label.text}", "joined headers", inner

    def _around(self, table: TableLines) -> list[tuple[str, str, float]]:
        if table not in self._by_table:
            caption = table.caption
            corner = {head for cell in table.table.cells for head in cell.row_heads}
            phrases = (_ARTICLE.sub("", x) for x in _NAMED_MEASURE.findall(caption.text))
            places = {
                "caption's start": caption.lead_metrics,
                "caption": metrics_in_prose(caption.text),
                "phrase in the caption": [phrase.title() for phrase in phrases if " " in phrase],
                "table's corner": metrics_in_prose(". ".join(sorted(corner))),
                "sentence that cites the table": metrics_in_prose(table.mentions),
                "text around the table": metrics_in_prose(caption.passage),
            }
            found = [(x, place, 1 / len(xs)) for place, xs in places.items() for x in xs[:4]]
            common = self._text.metrics
            found += [
                (name, "paper's commonest metrics", count / common.total())
                for name, count in common.most_common(_COMMONEST)
            ]
            self._by_table[table] = found
        return self._by_table[table]

    def _name_signs(self, name: str) -> Signals:
        if name not in self._signs:
            measure = main_measure(name)
            self._signs[name] = {
                "is_measure": 1 + (measure.name == name) if measure else 0,
                "vagueness": measure.rank if measure else -1,
                "is_quality": not measure or measure.kind == "quality",
                "is_accuracy": name == "Accuracy",
                "is_score": name == "Score",
                "is_dataset": bool(self._text.registry.dataset(name)),
                "is_coined": is_coined(name),
                "length": len(name),
                "in_body": self._text.count(name) + self._text.count(name.lower()),
                "is_defined_metric": self._text.rules.glossary.is_metric(name),
                "labelled_papers": self._memory.papers(f"size of {metric_key(name)}"),
                **self._memory.odds("measure", words(name)),
            }
        return self._signs[name]

    def _fit(self, option: Option, rivals: Options) -> Signals:
        series, measure = option.series, main_measure(option.name)
        direction = metric_direction(option.name)
        shown = series.subject.arrow or series.line.direction_of_bolding
        others = [other for other in rivals.by_key.values() if other is not option]
        siblings = series.headers[0].level.quality_metrics if series.headers else []
        low, high = measure.range if measure else (0, 0)
        return {
            "unread_headers": sum(
                bool(x.label.rest) and not (x.label.dataset or x.label.metric)
                for x in series.headers
            ),
            "in_range": low <= series.typical <= high if measure else -1,
            "usual_size": self._memory.share(f"size of {option.key}", magnitude(series.typical)),
            "direction_agrees": direction == shown if direction and shown else -1,
            "in_longer_rival": any(option.key in other.key for other in others),
            "in_longer_header": any(option.key in x.key and x.header for x in others),
            "holds_rival": any(other.key in option.key for other in others),
            "is_of_sibling": any(clean_metric(x.metric or "") == option.name for x in siblings),
            "measures_in_headers": sum(bool(x.header and main_measure(x.name)) for x in others),
        }


def cues_for_metric(series: SeriesLine, dataset: str) -> dict[str, str]:
    inner = name_key(series.headers[0].label.text) if series.headers else ""
    return {
        "labels on the dataset": f"metric on {name_key(dataset)}",
        "labels under the header": f"metric under {inner}",
        "labels on both": f"metric on {name_key(dataset)} under {inner}",
    }
