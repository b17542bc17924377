"""Writes a language model's answer over the shipped model's interpretation."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

from kg.extract.interpretation.form import Entrant, Interpretation, Series
from kg.extract.interpretation.language_model.answer import Answer, EntrantAnswer, SeriesAnswer
from kg.extract.interpretation.language_model.client import BadAnswerError
from kg.extract.interpretation.language_model.grid import Grid
from kg.ontology.records import Kind, LeaderboardName
from kg.ontology.registry import Ranking, Registry, name_key
from kg.ontology.registry.metrics import metric_key, metric_kind, metric_name
from kg.ontology.registry.placement import RANKED_ROLES, UNSPECIFIED

TRUST = 0.75
"""Set, and not measured: the most confidence that a language model's word alone gives a line."""

_KINDS: dict[str, Kind] = {
    "scores": "measured",
    "averages": "aggregate",
    "differences": "difference",
}


@dataclass(frozen=True)
class Reviser:
    registry: Registry
    named: Container[str]
    """The datasets that the paper names."""
    author: str

    def revised(self, shipped: Interpretation, grid: Grid, answer: Answer) -> Interpretation:
        """Where the answer turns the table, its series were entrants, and its entrants series."""
        shared = _shared_conditions(shipped)
        series, entrants = [], []
        for name, measures in answer.series.items():
            if not isinstance(line := grid[name], Series):
                line = Series(cells=line.cells, heading=line.heading, conditions=shared)
            series.append(self._series(line, measures, has_scores=answer.kind != "none"))
        for name, who in answer.entrants.items():
            if not isinstance(line := grid[name], Entrant):
                line = Entrant(cells=line.cells, heading=line.heading)
            entrants.append(self._entrant(line, who))
        return Interpretation(
            table=shipped.table,
            kind=answer.kind,
            models_in=answer.models_in,
            series=tuple(series),
            entrants=tuple(entrants),
        )

    def _series(self, old: Series, said: SeriesAnswer, has_scores: bool) -> Series:
        if said.holds == "costs" and metric_kind(old.metric or "") != "quality":
            return old
        has_scores &= said.holds in _KINDS
        if not (has_scores and said.benchmark and said.metric):
            return Series(cells=old.cells, heading=old.heading, holds_scores=TRUST * has_scores)
        new = self._resolved(old, said, said.benchmark, said.metric)
        agrees = _measure(new) == _measure(old)
        names = {name_key(x) for x in (new.benchmark, new.subset, new.metric) if x}
        was = " / ".join(filter(None, (old.benchmark, old.subset, old.protocol, old.metric)))
        fields = ("benchmark", "subset", "metric", "task", "protocol")
        return replace(
            new,
            conditions={k: x for k, x in old.conditions.items() if name_key(x) not in names},
            holds_scores=max(old.holds_scores, TRUST),
            confidence=_confidence(old.confidence, agrees),
            reasons=(self._reason("dataset and metric", agrees, was),),
            runner_up={x: y for x in fields if (y := getattr(old, x)) and y != getattr(new, x)},
        )

    def _resolved(self, old: Series, said: SeriesAnswer, benchmark: str, metric: str) -> Series:
        """In the registry's names. Two may join into another dataset, as `MMLU (Pro)` does."""
        registry = self.registry
        task = registry.task(said.task or "")
        data = Ranking(
            benchmark=benchmark, subset=said.subset, metric=metric, protocol=said.protocol
        )
        name = LeaderboardName(task.name if task else UNSPECIFIED, data.dataset, metric)
        ranking = registry.ranking_of(name)
        if ranking.benchmark not in self.named:
            raise BadAnswerError(f"the paper does not name the dataset “{ranking.benchmark}”")
        is_same_data = name_key(ranking.benchmark) == name_key(old.benchmark or "")
        in_name = ranking.split if ranking.split != ranking.usual_split else None
        return replace(
            old,
            benchmark=ranking.benchmark,
            subset=ranking.subset,
            split=said.split or in_name or old.split,
            # An error is ranked with the accuracy, but the cell prints the error.
            metric=metric_name(metric) if registry.is_complement(name) else ranking.metric,
            protocol=ranking.protocol,
            task=task.name if task else old.task if is_same_data else None,
            kind=_KINDS[said.holds],
        )

    def _entrant(self, old: Entrant, said: EntrantAnswer) -> Entrant:
        # The shipped confidence is that of being ranked or not, whichever role it then is.
        agrees = old.confidence > 0 and (said.role in RANKED_ROLES) == (old.role in RANKED_ROLES)
        model = said.model or old.model
        is_same = agrees and (said.role, model) == (old.role, old.model)
        was = f"{old.model or 'no name'} as {old.role}" if old.confidence else ""
        return replace(
            old,
            model=model,
            role=said.role,
            confidence=_confidence(old.confidence, agrees),
            reasons=(self._reason(f"{said.role}: name and role", is_same, was),),
            runner_up=old.runner_up if said.role == old.role else {"role": old.role},
        )

    def _reason(self, what: str, agrees: bool, was: str) -> str:
        shipped = "agrees" if agrees else f"had {was or 'none'}"
        return f"{what} from the language model {self.author}; the trained model {shipped}"


def _confidence(shipped: float, agrees: bool) -> float:
    """The surer the shipped model was of something else, the nearer it is to even odds."""
    return round(max(shipped, TRUST) if agrees else min(TRUST, 1 - shipped / 2), 3)


def _measure(series: Series) -> tuple[str, ...]:
    names = (series.benchmark, series.subset, series.protocol)
    return *(name_key(name or "") for name in names), metric_key(series.metric or "")


def _shared_conditions(table: Interpretation) -> Mapping[str, str]:
    """Those of all series come from the caption, and so hold whichever way the table runs."""
    return {
        name: value
        for name, value in table.series[0].conditions.items()
        if all(series.conditions.get(name) == value for series in table.series)
    }
