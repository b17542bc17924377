"""A contribution as the tree of nodes that ORKG's benchmark pages query."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kg.loaders.orkg import vocabulary as orkg
from kg.loaders.orkg.projection import Contribution, Score
from kg.loaders.orkg.scores import score_datatype
from kg.loaders.orkg.vocabulary import Name

_MARKED = re.compile(r"(.*) \[leaderboard-kg(?: ([0-9a-f]+))?\]", re.DOTALL)


@dataclass(frozen=True)
class Text:
    label: str
    datatype: str


@dataclass(frozen=True)
class Node:
    of_class: str
    label: str
    edges: tuple["Edge", ...]


Edge = tuple[str, Name | Text | Node]


def marked(label: str, origin: str | None = None) -> str:
    """Tells our nodes from those that the same account made by hand.

    The mark is in the label because a node gets that in the write that creates it, so that even
    what a crash leaves behind has it. A contribution's mark also names the store that it is from.
    """
    return f"{label} [leaderboard-kg{f' {origin}' if origin else ''}]"


def unmarked(label: str) -> str | None:
    """None for a label without the mark."""
    return match[1] if (match := _MARKED.fullmatch(label)) else None


def origin_of(label: str) -> str | None:
    return match[2] if (match := _MARKED.fullmatch(label)) else None


def contribution_label(contribution: Contribution) -> str:
    return " / ".join(filter(None, (contribution.task, contribution.model)))


def score_subject(contribution: str, dataset: str, metric: str) -> str:
    """How a plan names a score."""
    return f"{contribution} / {dataset} / {metric}"


def evaluation_label(score: Score) -> str:
    return score.metric + (f" ({score.place})" if score.place else "")


def subject_edges(contribution: Contribution) -> list[tuple[str, Name]]:
    edges = [(orkg.HAS_TASK, Name("task", contribution.task))]
    if contribution.model:
        edges.append((orkg.HAS_MODEL, Name("model", contribution.model)))
    return edges


def code_edge(url: str) -> Edge:
    return orkg.HAS_CODE, Text(url, "xsd:anyURI")


def evaluation_edge(score: Score) -> Edge:
    # The label repeats the number, which shows later on whether someone has edited it.
    number = (orkg.HAS_NUMBER, Text(score.value, score_datatype(score.value)))
    value = Node(orkg.VALUE, marked(score.value), (number,))
    edges = ((orkg.HAS_METRIC, Name("metric", score.metric)), (orkg.HAS_VALUE, value))
    return orkg.HAS_EVALUATION, Node(orkg.EVALUATION, marked(evaluation_label(score)), edges)


def benchmark_edge(scores: list[Score]) -> Edge:
    """For scores on one dataset."""
    dataset = scores[0].dataset
    edges = ((orkg.HAS_DATASET, Name("dataset", dataset)), *map(evaluation_edge, scores))
    return orkg.HAS_BENCHMARK, Node(orkg.BENCHMARK, marked(dataset), edges)


def by_dataset(scores: Iterable[Score]) -> list[list[Score]]:
    groups: dict[str, list[Score]] = {}
    for score in scores:
        groups.setdefault(orkg.label_key(score.dataset), []).append(score)
    return list(groups.values())


def contribution_node(contribution: Contribution, origin: str | None = None) -> Node:
    edges = (
        *subject_edges(contribution),
        *map(code_edge, contribution.code_urls),
        *map(benchmark_edge, by_dataset(contribution.scores)),
    )
    return Node(orkg.CONTRIBUTION, marked(contribution_label(contribution), origin), edges)
