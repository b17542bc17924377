"""What entries and the registry say of the things that leaderboards name."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from kg.ontology.records import CatalogEntry, Direction, MetricKind, fold
from kg.ontology.registry import Ranking, shipped_registry
from kg.ontology.registry.members import STRENGTH

Thing = Literal["task", "dataset", "metric", "protocol", "model"]

_OF_THE_REGISTRY = -1
"""Weakest, so that a thing keeps the spelling under which a store's results name it."""


class Statement(NamedTuple):
    strength: int
    name: str
    aliases: Sequence[str] = ()
    broader: str | None = None
    """A dataset's whole, or a task's parent."""
    version_of: str | None = None
    ids: Sequence[str] = ()
    direction: Direction | None = None
    metric_kind: MetricKind = "quality"


def statements(
    entries: Iterable[CatalogEntry], ranking: Ranking
) -> Iterator[tuple[Thing, Statement]]:
    """Those of one leaderboard."""
    for entry in entries:
        strength = STRENGTH[entry.origin]
        yield "task", Statement(strength, entry.task)
        yield "dataset", Statement(strength, entry.dataset, entry.aliases, entry.part_of)
        metric = Statement(strength, entry.metric, entry.metric_aliases)
        yield "metric", metric._replace(direction=entry.direction, metric_kind=entry.metric_kind)
        if entry.part_of:
            yield "dataset", Statement(_OF_THE_REGISTRY, entry.part_of)
        yield from (("task", said) for said in _lineage_of_task(entry.task))
    yield from (("dataset", said) for said in _lineage_of_dataset(ranking.benchmark))
    if subset := subset_name(ranking):
        yield "dataset", Statement(_OF_THE_REGISTRY, subset, broader=ranking.benchmark)
    if ranking.protocol and (protocol := shipped_registry().protocol(ranking.protocol)):
        yield "protocol", Statement(_OF_THE_REGISTRY, protocol.name, protocol.aliases)


def subset_name(ranking: Ranking) -> str | None:
    return ranking.subset and f"{ranking.benchmark} ({ranking.subset})"


def agreed(said: Iterable[Statement]) -> Statement:
    """Each field from the strongest that has it, and the aliases of all.

    There is a direction only where the strongest that have one agree."""
    ordered = sorted(said, key=lambda each: (-each.strength, each.name, repr(each)))
    name, directed = ordered[0].name, [each for each in ordered if each.direction]
    directions = {each.direction for each in directed if each.strength == directed[0].strength}
    broader = next((each.broader for each in ordered if each.broader), None)
    return ordered[0]._replace(
        aliases=sorted({alias for each in ordered for alias in each.aliases} - {name}),
        broader=broader if broader and fold(broader) != fold(name) else None,
        version_of=next((each.version_of for each in ordered if each.version_of), None),
        ids=sorted({id for each in ordered for id in each.ids}),
        direction=directions.pop() if len(directions) == 1 else None,
    )


def _lineage_of_task(name: str | None) -> Iterator[Statement]:
    while name and (task := shipped_registry().task(name)):
        yield Statement(_OF_THE_REGISTRY, name, (task.name, *task.aliases), task.parent)
        name = task.parent


def _lineage_of_dataset(name: str) -> Iterator[Statement]:
    if (known := shipped_registry().dataset(name)) is None:
        yield Statement(_OF_THE_REGISTRY, name)
        return
    yield Statement(
        _OF_THE_REGISTRY, name, known.aliases, known.part_of, known.version_of, known.ids
    )
    for relative in filter(None, (known.part_of, known.version_of)):
        yield from _lineage_of_dataset(relative)
