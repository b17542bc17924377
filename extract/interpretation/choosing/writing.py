"""Writes the chooser's choices for a table into the form of an interpretation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kg.extract.interpretation.choosing.conditions import entrant_conditions, series_conditions
from kg.extract.interpretation.choosing.entrants import RoleChances
from kg.extract.interpretation.choosing.lines import EntrantLine, SeriesLine, TableLines
from kg.extract.interpretation.choosing.options import Choice
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.series import Measured
from kg.extract.interpretation.form import Entrant, Interpretation, Series, TableKind
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.entrants import ModelLine, name_entrants
from kg.extract.interpretation.proposals.text import is_coined
from kg.ontology.records import Role
from kg.ontology.registry import name_key
from kg.ontology.registry.placement import RANKED_ROLES

LIKELY = 0.5
_RANKED_FROM = 0.25
_LONGEST_NAME = 100


def write_interpretation(
    table: TableLines,
    roles: Mapping[EntrantLine, RoleChances],
    holds_scores: Mapping[SeriesLine, float],
    measured: Mapping[SeriesLine, Measured],
    method: str | None,
    text: PaperText,
) -> Interpretation:
    series = tuple(_series(x, holds_scores[x], measured.get(x), text) for x in table.series)
    entrants = _entrants(table.entrants, [roles[x] for x in table.entrants], method, text)
    kind: TableKind = "main" if any(x.role in RANKED_ROLES for x in entrants) else "ablation"
    return Interpretation(
        table=table.number,
        kind=kind if any(x.holds_scores >= LIKELY for x in series) else "none",
        models_in=table.layout.model_axis,
        series=series,
        entrants=entrants,
    )


def _series(
    line: SeriesLine, holds_scores: float, measured: Measured | None, text: PaperText
) -> Series:
    claim = line.claims[0]
    series = Series(
        cells=tuple(line.cells),
        heading=line.heading,
        split=line.subject.split,
        kind=line.subject.kind,
        direction=claim.direction,
        unit=line.subject.unit,
        conditions=series_conditions(line, measured, text),
        holds_scores=round(holds_scores, 3),
    )
    if claim.is_own_setup and not (measured and measured.confidence >= LIKELY):
        setup = f"Own setup of “{text.title}”" if text.title else None
        return _as_proposed(series, setup, line)
    if measured is None:
        is_aside = claim.metric_kind != "quality" or claim.kind == "difference"
        return _as_proposed(series, claim.dataset, line) if is_aside and claim.is_score else series
    placing = measured.placing
    choices = {
        "benchmark": placing.dataset,
        "subset": placing.subset,
        "metric": placing.metric,
        "task": measured.task,
        "protocol": measured.protocol,
    }
    return replace(
        series,
        benchmark=placing.dataset.name or None,
        subset=placing.subset.name or None,
        metric=placing.metric.name,
        task=measured.task.name or None,
        protocol=measured.protocol.name or None,
        confidence=round(holds_scores * measured.confidence, 3),
        reasons=tuple(_reason(field, choice) for field, choice in choices.items() if choice.name),
        runner_up={field: x.second.name for field, x in choices.items() if x.second},
    )


def _as_proposed(series: Series, benchmark: str | None, line: SeriesLine) -> Series:
    """Complete labels leave out sizes, speeds and differences, so there the rules' word stands."""
    claim = max(line.claims, key=lambda claim: claim.confidence)
    return replace(
        series,
        benchmark=benchmark,
        metric=claim.metric,
        task=claim.task,
        confidence=claim.confidence,
        reasons=claim.reasons[:-1],
    )


def _reason(field: str, choice: Choice) -> str:
    reason = f"{field} from the {choice.option.source} ({choice.chance:.2f})"
    if choice.second is None:
        return reason
    return f"{reason}; second: {choice.second.name or 'none'} ({choice.second_chance:.2f})"


def _entrants(
    lines: Sequence[EntrantLine],
    chances: Sequence[RoleChances],
    method: str | None,
    text: PaperText,
) -> tuple[Entrant, ...]:
    named: dict[ModelLine | None, ModelLine] = {}
    for line, chance in zip(lines, chances, strict=True):
        role = _roles(line, chance)[0]
        named[line.proposed] = replace(line.proposed, role=role, base=named.get(line.proposed.base))
    name_entrants(list(named.values()), method, text.rules)
    entrants = []
    for line, chance in zip(lines, chances, strict=True):
        model, (role, second) = named[line.proposed], _roles(line, chance)
        confidence = chance.ranked if role in RANKED_ROLES else 1 - chance.ranked
        cause = f": {model.reason}" if line.proposed.role == role and model.reason else ""
        entrants.append(
            Entrant(
                cells=tuple(line.cells),
                heading=line.heading,
                model=_with_method(model, method, text),
                role=role,
                citation=model.citation,
                conditions=entrant_conditions(line),
                confidence=round(confidence, 3),
                reasons=(f"{role}{cause} ({confidence:.2f}); second: {second}",),
                runner_up={"role": second},
            )
        )
    return tuple(entrants)


def _roles(line: EntrantLine, chance: RoleChances) -> tuple[Role, Role]:
    """The role and its runner-up. What the rules take for the authors' is at least an ablation."""
    ranked: Role = "evaluated" if chance.evaluated >= LIKELY else "own"
    other: Role = "ablation" if line.proposed.role in ("own", "ablation") else "baseline"
    return (ranked, other) if chance.ranked >= _RANKED_FROM else (other, ranked)


def _with_method(line: ModelLine, method: str | None, text: PaperText) -> str | None:
    """An own row that is labelled `LLaMA-7B` or `50%` holds the paper's method, applied so."""
    name, own = line.name, text.rules.own
    if line.role != "own" or not name or not method or name_key(method) in name_key(name):
        return name and name[:_LONGEST_NAME]
    beside = [label.text for label, _ in line.line.path if label.text != line.text]
    method = next((label for label in beside if own.model_in(label)), method)
    is_named = own.model_in(name) or text.prominence(name)["coined_in_abstract"]
    is_model = line.says_ours and is_coined(name) and not lexicon.MODEL_FAMILY.search(name)
    return (name if is_named or is_model else f"{method} ({name})")[:_LONGEST_NAME]
