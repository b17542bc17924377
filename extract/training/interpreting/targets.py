"""What a labelled paper teaches: the right answer to each row of a stage, and facts to remember."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from kg.extract.evaluation.agreement import compared, is_among, names_data, names_task
from kg.extract.evaluation.complete_labels import CompleteLabels, LabelledColumn
from kg.extract.interpretation.choosing.layouts import LevelOption, level_cues
from kg.extract.interpretation.choosing.lines import (
    EntrantLine,
    SeriesLine,
    TableLines,
    cut_into_lines,
    words,
)
from kg.extract.interpretation.choosing.memory import NO, YES, Fact, verdicts
from kg.extract.interpretation.choosing.metrics import clean_metric, cues_for_metric, magnitude
from kg.extract.interpretation.choosing.options import Option
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.series import Placing
from kg.extract.interpretation.choosing.tasks import (
    NO_PROTOCOL,
    cues_for_protocol,
    cues_for_task,
    cues_for_topic,
)
from kg.extract.interpretation.proposals.layout import find_levels, lay_out
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.tables import read_layouts
from kg.extract.training.interpreting.truth import Truth, model_levels
from kg.ontology.registry import Registry, name_key
from kg.ontology.registry.metrics import metric_key
from kg.ontology.registry.placement import RANKED_ROLES


class Targets:
    """A target of None teaches nothing."""

    def __init__(self, truth: Truth, labels: CompleteLabels, registry: Registry) -> None:
        self._truth, self._labels, self._registry = truth, labels, registry
        self.column = cache(self._column)
        self._scored_cells = cache(self._find_scored_cells)
        self._ranked_cells = cache(self._find_ranked_cells)
        self._model_levels = cache(partial(model_levels, truth=truth, method=labels.method))

    def of(self, stage: str, item: Any) -> bool | None:
        match stage.split()[0]:
            case "method":
                return is_among(item, self._labels.method or ("",))
            case "layout":
                return (
                    item.level in found
                    if (found := self._model_levels(item.levels, item.table))
                    else None
                )
            case "entrant":
                return self._is_ranked(item)
            case "evaluated":
                return self._is_evaluated(item)
            case "scores":
                return self._holds_scores(item)
            case "placed":
                return self._is_placed(item)
            case field:
                column = self.column(item.series)
                return None if column is None else self._is_right(field, item, column)

    def size(self, item: Any) -> int:
        """How many results depend on the answer."""
        if isinstance(item, str | LevelOption):
            return 1
        if isinstance(item, EntrantLine):
            return len(item.cells)
        series = item if isinstance(item, SeriesLine) else item.series
        return len(self._truth.of(series.table.number, series.cells)) or 1

    def _column(self, series: SeriesLine) -> LabelledColumn | None:
        """That of most of its labelled cells, unless they disagree on what is measured."""
        found = [cell.column for cell in self._truth.of(series.table.number, series.cells)]
        things = Counter((column.dataset, column.subset, column.metric) for column in found)
        if not found or 3 * max(things.values()) < 2 * len(found):
            return None
        column = Counter(found).most_common(1)[0][0]
        return None if column.average else column

    def _has_scores(self, series: SeriesLine) -> bool:
        return any(not x.column.average for x in self._truth.of(series.table.number, series.cells))

    def _find_scored_cells(self, table: TableLines) -> set[int]:
        return {
            cell for series in table.series if self._has_scores(series) for cell in series.cells
        }

    def _find_ranked_cells(self, table: TableLines) -> set[int]:
        return {cell for x in table.entrants if self._is_ranked(x) for cell in x.cells}

    def _roles(self, entrant: EntrantLine) -> Counter[str]:
        found = self._truth.of(entrant.table.number, entrant.cells)
        return Counter(cell.row.role for cell in found if not cell.column.average)

    def _is_ranked(self, entrant: EntrantLine) -> bool | None:
        kind, roles = self._truth.kinds.get(entrant.table.number), self._roles(entrant)
        if kind not in ("main", "ablation") or roles["unsure"]:
            return None
        scores = len(self._scored_cells(entrant.table) & entrant.cells.keys())
        return 2 * sum(roles[role] for role in RANKED_ROLES) >= max(scores, 1)

    def _is_evaluated(self, entrant: EntrantLine) -> bool | None:
        return bool(self._roles(entrant)["evaluated"]) if self._is_ranked(entrant) else None

    def _holds_scores(self, series: SeriesLine) -> bool | None:
        kind = self._truth.kinds.get(series.table.number)
        if self._has_scores(series):
            return True
        is_left_out = kind == "main" and self._ranked_cells(series.table) & series.cells.keys()
        return False if kind == "none" or is_left_out else None

    def _is_placed(self, placing: Placing) -> bool | None:
        column = self.column(placing.series)
        if column is None:
            return None
        names = [placing.dataset.name]
        names += column.dataset[:1] if self._is_dataset(names[0], column) else ()
        is_data = any(names_data(name, placing.subset.name, column) for name in names)
        return is_data and is_among(placing.metric.name, column.metric)

    def _is_dataset(self, name: str, column: LabelledColumn) -> bool:
        known = self._registry.dataset(name)
        return is_among(name, column.dataset) or (
            known is not None and known == self._registry.dataset(column.dataset[0])
        )

    def _is_right(self, field: str, option: Option, column: LabelledColumn) -> bool | None:
        name = option.name
        match field:
            case "dataset":
                is_with_subset = column.subset and self._registry.dataset(name)
                return bool(name) and (
                    self._is_dataset(name, column)
                    or bool(is_with_subset and names_data(name, None, column))
                )
            case "metric":
                return is_among(name, column.metric) or option.key in map(metric_key, column.metric)
            case "subset":
                if option.signs["dataset_has_subset"] and not name:
                    return None
                return is_among(name, column.subset or ("",)) and bool(name) == bool(column.subset)
            case "task":
                return names_task(name, column)
            case _:
                protocol = self._protocol(column)
                return protocol == (name or NO_PROTOCOL) if protocol else None

    def _protocol(self, column: LabelledColumn) -> str | None:
        if not column.protocol:
            return NO_PROTOCOL
        known = self._registry.protocol(column.protocol.partition(",")[0])
        return known.name if known else None

    def facts(self, rules: PaperContext) -> set[Fact]:
        """Each table is laid out as its labels show it."""
        facts: set[Fact] = set()
        layouts = []
        for number, levels in enumerate(find_levels(x, rules) for x in rules.document.tables):
            right = self._model_levels(levels, number)
            for level in levels.evidence if right else ():
                facts |= verdicts(level_cues(level), level in right)
            models = levels.likeliest if not right or levels.likeliest in right else right[0]
            layouts.append(lay_out(levels, models, rules))
        text = PaperText(rules)
        evaluates = False
        for table in cut_into_lines(read_layouts(layouts, rules)):
            if kind := self._truth.kinds.get(table.number):
                facts |= verdicts(table.cues, kind == "main")
            for entrant in table.entrants if kind == "main" else ():
                evaluates |= bool(self._is_evaluated(entrant))
                if (is_ranked := self._is_ranked(entrant)) is not None:
                    facts |= verdicts(entrant.cues, is_ranked)
            for series in table.series:
                if (holds_scores := self._holds_scores(series)) is not None:
                    facts |= verdicts(series.cues, holds_scores)
                if column := self.column(series):
                    facts.update(self._facts_of(series, column, text))
        return facts | verdicts(text.cues, evaluates)

    def _facts_of(
        self, series: SeriesLine, column: LabelledColumn, text: PaperText
    ) -> Iterator[Fact]:
        known = self._registry.dataset(column.dataset[0])
        dataset = known.name if known else column.dataset[0]
        key, metric = name_key(dataset), clean_metric(column.metric[0])
        yield from ((cue, metric) for cue in cues_for_metric(series, dataset).values())
        yield from ((f"size of {metric_key(x)}", magnitude(series.typical)) for x in column.metric)
        yield f"name of {metric_key(metric)}", column.metric[0]
        yield f"parted {key}", YES if column.subset else NO
        yield from ((f"part of {key}", name_key(name)) for name in column.subset or ())
        fields = {"data": column.dataset, "measure": column.metric, "subset": column.subset or ()}
        for header in series.headers:
            label = header.label.text
            if is_among(label, column.dataset):
                yield f"data under {name_key(label)}", key
            for kind, names in fields.items():
                yield from verdicts(
                    {kind: words(label)}, bool(compared(label)) and is_among(label, names)
                )
        tasks = [(task.name if (task := self._registry.task(x)) else x) for x in column.task]
        for cue in ("task", *cues_for_task(dataset, metric).values()):
            yield from ((cue, task) for task in tasks)
        yield from ((cue, tasks[0]) for cue in cues_for_topic(text))
        if protocol := self._protocol(column):
            cues = {cue for task in tasks for cue in cues_for_protocol(dataset, task).values()}
            yield from ((cue, protocol) for cue in ("protocol", *cues))
