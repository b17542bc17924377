"""Records as ORKG sees them, for sync and export alike: a contribution for each task and model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from kg.loaders.orkg.checks import HeldBack, flaw_of, held_back
from kg.loaders.orkg.model_labels import model_label
from kg.loaders.orkg.scores import score_text
from kg.loaders.orkg.vocabulary import Name, clean_label, label_key
from kg.ontology.records import Direction, Evidence, Paper, PaperRecord, Result
from kg.ontology.registry.metrics import metric_direction
from kg.ontology.registry.placement import in_default_ranking
from kg.ontology.support.errors import UsageError

DEFAULT_MIN_CONFIDENCE = 0.8

Extra = Literal["ablation", "baseline", "dev"]


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The leaderboards that a run is about. An empty part stands for all."""

    tasks: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Name]:
        yield from (Name("task", label) for label in self.tasks)
        yield from (Name("dataset", label) for label in self.datasets)
        yield from (Name("metric", label) for label in self.metrics)

    def admits(self, name: Name) -> bool:
        listed = [other.key for other in self if other.kind == name.kind]
        return not listed or name.key in listed

    def holds(self, result: Result) -> bool:
        return all(map(self.admits, leaderboard_names(result)))


@dataclass(frozen=True, kw_only=True)
class Selection:
    scope: Scope = Scope()
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    """A reviewed result passes whatever its confidence."""
    reviewed_only: bool = False
    extras: tuple[Extra, ...] = ()
    """What to take besides the results of a default ranking."""
    imported: bool = False
    holds_back: bool = False
    """Whether to check that results are fit to publish."""
    doubts: Mapping[tuple[str, Evidence | None, str], str] = field(default_factory=dict)
    """Why results are to be checked in their rankings, by source, cell and printed text."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"a confidence lies between 0 and 1, unlike {self.min_confidence:g}")

    def objection(self, result: Result) -> str | None:
        """Why a result is left out, if it is."""
        if result.imported_from and not self.imported:
            return "imported"
        if result.role in self.extras:
            result = replace(result, role="own")
        if result.split == "dev" and "dev" in self.extras:
            result = replace(result, split=None)
        if not in_default_ranking(result):
            return "not in a default ranking"
        if not all(name.label for name in leaderboard_names(result)):
            return "without a task, dataset or metric"
        if result.reviewed or result.imported_from:
            return None
        if self.reviewed_only:
            return "not reviewed"
        if (result.confidence or 0.0) < self.min_confidence:
            return f"below confidence {self.min_confidence:g}"
        return None


@dataclass(frozen=True, kw_only=True)
class Score:
    dataset: str
    metric: str
    value: Annotated[str, Field(pattern=r"^-?[0-9]+(\.[0-9]+)?( .+)?$")]
    """As ORKG shows it."""
    place: str | None = None
    """Such as "page 7, Table 5"."""
    confidence: float | None = None
    reviewed: bool = False

    @property
    def trust(self) -> str:
        """To follow the score in a plan."""
        if self.confidence is None or self.reviewed:
            return ", reviewed" * self.reviewed
        return f", confidence {self.confidence:.2f}, not reviewed"


@dataclass(frozen=True, kw_only=True)
class Contribution:
    task: str
    model: str | None
    scores: tuple[Score, ...]
    code_urls: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Projection:
    paper: Paper
    as_read: Paper | None = None
    """Before its title, date or authors were corrected."""
    contributions: tuple[Contribution, ...] = ()
    left_out: dict[str, int] = field(default_factory=dict)
    """How many results, by reason."""
    held_back: tuple[HeldBack, ...] = ()


def leaderboard_names(result: Result) -> tuple[Name, Name, Name]:
    task, dataset, metric = map(clean_label, result.leaderboard)
    return Name("task", task), Name("dataset", dataset), Name("metric", metric)


def project(record: PaperRecord, selection: Selection, as_read: Paper | None = None) -> Projection:
    left_out: Counter[str] = Counter()
    rivals: dict[tuple[str, ...], list[Result]] = defaultdict(list)
    flawed = []
    for result in filter(selection.scope.holds, record.results):
        if objection := selection.objection(result):
            left_out[objection] += 1
            continue
        doubt = selection.doubts.get((record.source, result.evidence, result.printed))
        if selection.holds_back and (flaw := flaw_of(result, doubt)):
            flawed.append((result, flaw))
            continue
        model = model_label(result, record.paper) or ""
        row = (result.task, model, result.dataset, result.metric)
        rivals[tuple(map(label_key, row))].append(result)

    directions = {entry.leaderboard.folded(): entry.direction for entry in record.catalog}
    by_task_and_model: dict[tuple[str, ...], list[Result]] = defaultdict(list)
    for key, results in sorted(rivals.items()):
        name = results[0].leaderboard
        direction = directions.get(name.folded(), metric_direction(name.metric))
        by_task_and_model[key[:2]].append(_best(results, direction))
        left_out["not the model's best on its leaderboard"] += len(results) - 1
    return Projection(
        paper=_described(record.paper),
        as_read=as_read and _described(as_read),
        contributions=tuple(_contribution(r, record.paper) for r in by_task_and_model.values()),
        left_out=dict(+left_out),
        held_back=held_back(record, flawed),
    )


def _best(results: Iterable[Result], direction: Direction | None) -> Result:
    """ORKG could not tell two scores of one model apart, so one stands for all, as in a ranking."""
    sign = {"higher": 1, "lower": -1, None: 0}[direction]
    return max(results, key=lambda r: (r.reviewed, sign * r.value, r.confidence or 0.0))


def _contribution(results: list[Result], paper: Paper) -> Contribution:
    scores = [
        Score(
            dataset=clean_label(result.dataset),
            metric=clean_label(result.metric),
            value=score_text(result),
            place=_place(result.evidence),
            confidence=result.confidence,
            reviewed=result.reviewed,
        )
        for result in results
    ]
    # The paper's code does not implement the models that it is compared with.
    has_code = any(result.role != "baseline" for result in results)
    links = [url for url in paper.code_urls if has_code and is_web_link(url)]
    return Contribution(
        task=clean_label(results[0].task),
        model=model_label(results[0], paper),
        scores=tuple(scores),
        code_urls=tuple(dict.fromkeys(links)),
    )


def is_web_link(url: str) -> bool:
    return bool(re.fullmatch(r'https?://[^\s<>"{}|\\^`]+', url)) and url == clean_label(url)


def _place(evidence: Evidence | None) -> str | None:
    if evidence is None:
        return None
    page = f"page {evidence.page}" if evidence.page else None
    within = evidence.table or ("in the text" if evidence.sentence else None)
    return clean_label(", ".join(filter(None, (page, within)))) or None


def _described(paper: Paper) -> Paper:
    authors = tuple(filter(None, map(clean_label, paper.authors)))
    return replace(paper, title=clean_label(paper.title or "") or None, authors=authors)
