"""The catalogue as RDF.

Each record brings entries, which are kept as they came. The nodes of leaderboards, tasks,
datasets and metrics are a pure function of the entries in use, so load order cannot matter.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from typing import Any

from rdflib import URIRef

from kg.ontology.identity import loose
from kg.ontology.iris import Iris
from kg.ontology.namespaces import DIRECTIONS, KG, METRIC_KINDS, ORIGINS, RDF, RDFS, SKOS, SPLITS
from kg.ontology.records import CatalogEntry, LeaderboardName
from kg.ontology.registry.metrics import canonical_metric
from kg.ontology.registry.splits import named_split
from kg.ontology.terms import Nodes, Triple, describe, join_items, split_items

UNSPECIFIED_TASK = "unspecified"

Boards = dict[LeaderboardName, list[CatalogEntry]]
"""By folded name, the strongest entry first."""

_STRENGTH = {origin: strength for strength, origin in enumerate(ORIGINS)}


class _Standing(IntEnum):
    """A leaderboard joins a twin of the same or a better standing. Catalogued ones never do."""

    CATALOGUED = 0
    STATED = 1
    DISCOVERED = 2


@lru_cache(maxsize=1 << 15)
def twin_key(name: LeaderboardName) -> str:
    """Equal for "MATH-500, Acc" and "MATH500, Accuracy", as papers name a new leaderboard."""
    name = name.folded()
    dataset = loose(name.dataset) or name.dataset
    return f"{dataset} | {canonical_metric(name.metric)} | {named_split(name) or 'test'}"


def twin_keys(entry: CatalogEntry) -> list[str]:
    names = filter(None, (entry.leaderboard, entry.ranked_with))
    return sorted({twin_key(LeaderboardName(*name)) for name in names})


def mentioned_nodes(entry: CatalogEntry, iris: Iris) -> list[URIRef]:
    """The nodes whose description depends on this entry."""
    nodes = [iris.dataset(entry.part_of)] if entry.part_of else []
    for name in filter(None, (entry.leaderboard, entry.ranked_with)):
        nodes += [iris.leaderboard(name), iris.task(name[0]), iris.dataset(name[1])]
        nodes.append(iris.metric(name[2]))
    return list(dict.fromkeys(nodes))


def entry_triples(entry: CatalogEntry, iris: Iris) -> list[Triple]:
    """The type comes last: a store without transactions holds the entry once it holds that."""
    properties: dict[URIRef, Any] = {
        KG.mentions: mentioned_nodes(entry, iris),
        KG.twinKey: twin_keys(entry),
        KG.statedName: join_items(entry.leaderboard, " | "),
        KG.statedDirection: DIRECTIONS[entry.direction],
        KG.statedMetricKind: METRIC_KINDS[entry.metric_kind],
        KG.statedAliases: join_items(entry.aliases, " | "),
        KG.statedMetricAliases: join_items(entry.metric_aliases, " | "),
        KG.statedPartOf: entry.part_of,
        KG.statedRankedWith: join_items(entry.ranked_with or (), " | "),
        KG.trainingPapers: entry.papers,
        KG.origin: ORIGINS[entry.origin],
        RDF.type: KG.CatalogEntry,
    }
    return list(describe(iris.entry(entry), properties))


def read_entry(nodes: Nodes, node: URIRef) -> CatalogEntry:
    def items(predicate: URIRef) -> tuple[str, ...]:
        return split_items(nodes.value(node, predicate), " | ")

    task, dataset, metric = items(KG.statedName)
    ranked_with = items(KG.statedRankedWith)
    return CatalogEntry(
        task=task,
        dataset=dataset,
        metric=metric,
        direction=nodes.value(node, KG.statedDirection),
        metric_kind=nodes.value(node, KG.statedMetricKind),
        aliases=items(KG.statedAliases),
        metric_aliases=items(KG.statedMetricAliases),
        part_of=nodes.value(node, KG.statedPartOf),
        ranked_with=LeaderboardName(*ranked_with) if ranked_with else None,
        papers=nodes.value(node, KG.trainingPapers),
        origin=nodes.value(node, KG.origin),
    )


def derived_triples(
    entries: Iterable[CatalogEntry], nodes: Collection[URIRef], iris: Iris
) -> Iterator[Triple]:
    """Describes the nodes, given every entry that mentions one or shares a ranking with one."""
    stated = sorted(
        entries, key=lambda e: (-_STRENGTH[e.origin], -e.papers, e.leaderboard, repr(e))
    )
    boards: Boards = defaultdict(list)
    names: dict[tuple[str, str], list[CatalogEntry]] = defaultdict(list)
    for entry in [*stated, *_implied(stated)]:
        folded = entry.leaderboard.folded()
        boards[folded].append(entry)
        for part, name in zip(LeaderboardName._fields, folded, strict=True):
            names[part, name].append(entry)
    for members in _rankings(boards).values():
        for board in (board for board in members if iris.leaderboard(board) in nodes):
            yield from _leaderboard(board, members, boards, iris)
    described = set()
    for (part, name), found in names.items():
        if (node := getattr(iris, part)(name)) in nodes:
            described.add(node)
            yield from _named_thing(node, part, found, iris)
    for whole in filter(None, (entry.part_of for entry in stated)):
        if (node := iris.dataset(whole)) in nodes and node not in described:
            described.add(node)
            yield from describe(node, {**_dataset(whole), **_labels(whole, ())})


def altered_by(entry: CatalogEntry, present: Collection[Triple], iris: Iris) -> Iterator[URIRef]:
    """The nodes whose description may change with one more entry.

    A task, dataset or metric of which the entry says nothing new stays as it is, however strong
    the other entries are. That saves reading the thousands that mention `Accuracy`."""
    nodes = mentioned_nodes(entry, iris)
    directed = {(node, KG.direction, way) for node in nodes for way in DIRECTIONS.values()}
    with_direction = {triple[0] for triple in directed if triple in present}
    for triple in derived_triples([entry], nodes, iris):
        is_silent = triple[1:] == (KG.direction, DIRECTIONS[None]) and triple[0] in with_direction
        if triple[1:] == (RDF.type, KG.Leaderboard) or not (triple in present or is_silent):
            yield triple[0]
    # The average of a benchmark is part of itself. That has no triple, but may overrule one.
    if entry.part_of and iris.dataset(entry.part_of) == iris.dataset(entry.dataset):
        yield iris.dataset(entry.dataset)


def _implied(entries: Iterable[CatalogEntry]) -> Iterator[CatalogEntry]:
    """A leaderboard that another is ranked with exists, even if no paper brought its entry."""
    for entry in entries:
        if entry.ranked_with:
            task, dataset, metric = entry.ranked_with
            bare = CatalogEntry(task=task, dataset=dataset, metric=metric, origin="discovered")
            yield replace(bare, direction=entry.direction, metric_kind=entry.metric_kind)


def _first(entries: Iterable[CatalogEntry], field: str) -> Any:
    return next((value for entry in entries if (value := getattr(entry, field))), None)


def _successors(boards: Boards) -> dict[LeaderboardName, LeaderboardName]:
    """Where each leaderboard's results are ranked: as an entry says, or else with its twins."""
    successors = {
        board: LeaderboardName(*stated).folded()
        for board, entries in boards.items()
        if (stated := _first(entries, "ranked_with"))
    }
    standing = {board: _standing(entries) for board, entries in boards.items()}
    twins: dict[str, list[LeaderboardName]] = defaultdict(list)
    for board in sorted(boards, key=lambda b: (standing[b], b.task == UNSPECIFIED_TASK, b)):
        heads = twins[twin_key(board)]
        fitting = [head for head in heads if loose(head.task) == loose(board.task)]
        if not fitting and board.task == UNSPECIFIED_TASK:
            fitting = heads
        elif not fitting:
            # The task of a discovered leaderboard is a guess, and two papers may guess apart.
            fitting = [head for head in heads if standing[head] == _Standing.DISCOVERED]
        is_free = standing[board] != _Standing.CATALOGUED and board not in successors
        if is_free and len({successors.get(head, head) for head in fitting}) == 1:
            successors[board] = fitting[0]
        else:
            heads.append(board)
    return successors


def _standing(entries: list[CatalogEntry]) -> _Standing:
    if any(entry.papers or entry.origin in ("model", "user") for entry in entries):
        return _Standing.CATALOGUED
    return _Standing.DISCOVERED if entries[0].origin == "discovered" else _Standing.STATED


def _rankings(boards: Boards) -> dict[LeaderboardName, list[LeaderboardName]]:
    """The members of each ranking, under its head, which comes first among them."""
    successors = _successors(boards)
    rankings: dict[LeaderboardName, list[LeaderboardName]] = {}
    for board in sorted(boards):
        path = [board]
        while (successor := successors.get(path[-1])) and successor not in path:
            path.append(successor)
        # A circle ends at its first name.
        head = min(path[path.index(successor) :]) if successor else path[-1]
        members = rankings.setdefault(head, [head])
        members += [board] if board != head else []
    return rankings


def _leaderboard(
    board: LeaderboardName, members: list[LeaderboardName], boards: Boards, iris: Iris
) -> Iterator[Triple]:
    best, head, split = boards[board][0], members[0], named_split(board)
    # One ranking has one direction: that of the strongest entry, the head's before a member's.
    sharing = sorted((e for b in members for e in boards[b]), key=lambda e: -_STRENGTH[e.origin])
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Leaderboard,
        RDFS.label: " / ".join(best.leaderboard),
        KG.task: iris.task(board.task),
        KG.dataset: iris.dataset(board.dataset),
        KG.metric: iris.metric(board.metric),
        KG.direction: DIRECTIONS[_first(sharing, "direction")],
        KG.namedSplit: SPLITS[split] if split else None,
        KG.rankedSplit: SPLITS[named_split(head) or "test"],
        KG.ranking: iris.leaderboard(head),
        KG.mergedInto: iris.leaderboard(head) if head != board else None,
        KG.origin: ORIGINS[best.origin],
    }
    return describe(iris.leaderboard(board), properties)


def _labels(name: str, aliases: Iterable[str]) -> dict[URIRef, Any]:
    return {RDFS.label: name, SKOS.altLabel: sorted(set(aliases) - {name})}


def _dataset(name: str) -> dict[URIRef, Any]:
    return {RDF.type: KG.Dataset, KG.looseName: loose(name) or name}


def _named_thing(
    node: URIRef, part: str, entries: list[CatalogEntry], iris: Iris
) -> Iterator[Triple]:
    name = getattr(entries[0], part)
    if part == "task":
        return describe(node, {RDF.type: KG.Task, **_labels(name, ())})
    if part == "dataset":
        whole = _first(entries, "part_of")
        labels = _labels(name, (alias for entry in entries for alias in entry.aliases))
        parent = iris.dataset(whole) if whole and iris.dataset(whole) != node else None
        return describe(node, {**_dataset(name), **labels, KG.subsetOf: parent})
    directed = [entry for entry in entries if entry.direction]
    directions = {entry.direction for entry in directed if entry.origin == directed[0].origin}
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Metric,
        **_labels(name, (alias for entry in entries for alias in entry.metric_aliases)),
        KG.direction: DIRECTIONS[directions.pop() if len(directions) == 1 else None],
        KG.metricKind: METRIC_KINDS[entries[0].metric_kind],
    }
    return describe(node, properties)
