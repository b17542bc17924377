"""The catalogue as RDF.

Each record brings entries, which are kept as they came. The nodes of leaderboards, tasks,
datasets and metrics are a pure function of the entries in use, so load order cannot matter.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from rdflib import URIRef

from kg.ontology.iris import Iris
from kg.ontology.namespaces import DIRECTIONS, KG, METRIC_KINDS, ORIGINS, RDF, RDFS, SKOS, SPLITS
from kg.ontology.ranking import named_split
from kg.ontology.records import CatalogEntry, LeaderboardName
from kg.ontology.terms import Nodes, Triple, describe, join_items, split_items

_STRENGTH = {origin: strength for strength, origin in enumerate(ORIGINS)}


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
    boards: dict[LeaderboardName, list[CatalogEntry]] = defaultdict(list)
    names: dict[tuple[str, str], list[CatalogEntry]] = defaultdict(list)
    for entry in [*stated, *_implied(stated)]:
        folded = entry.leaderboard.folded()
        boards[folded].append(entry)
        for part, name in zip(LeaderboardName._fields, folded, strict=True):
            names[part, name].append(entry)
    for board in boards:
        if (node := iris.leaderboard(board)) in nodes:
            yield from _leaderboard(node, board, boards, iris)
    described = set()
    for (part, name), found in names.items():
        if (node := getattr(iris, part)(name)) in nodes:
            described.add(node)
            yield from _named_thing(node, part, found, iris)
    for whole in filter(None, (entry.part_of for entry in stated)):
        if (node := iris.dataset(whole)) in nodes and node not in described:
            described.add(node)
            yield from describe(node, {RDF.type: KG.Dataset, **_labels(whole, ())})


def _implied(entries: Iterable[CatalogEntry]) -> Iterator[CatalogEntry]:
    """A leaderboard that another is ranked with exists, even if no paper brought its entry."""
    for entry in entries:
        if entry.ranked_with:
            task, dataset, metric = entry.ranked_with
            bare = CatalogEntry(task=task, dataset=dataset, metric=metric, origin="discovered")
            yield replace(bare, direction=entry.direction, metric_kind=entry.metric_kind)


def _first(entries: Iterable[CatalogEntry], field: str) -> Any:
    return next((value for entry in entries if (value := getattr(entry, field))), None)


def _ranking(
    board: LeaderboardName, boards: dict[LeaderboardName, list[CatalogEntry]]
) -> LeaderboardName:
    """Follows `ranked_with` to its end. A circle ends at its first name."""
    path = [board]
    while successor := _first(boards[path[-1]], "ranked_with"):
        folded = LeaderboardName(*successor).folded()
        if folded in path:
            return min(path[path.index(folded) :])
        path.append(folded)
    return path[-1]


def _leaderboard(
    node: URIRef,
    board: LeaderboardName,
    boards: dict[LeaderboardName, list[CatalogEntry]],
    iris: Iris,
) -> Iterator[Triple]:
    best, ranking = boards[board][0], _ranking(board, boards)
    # One ranking has one direction: that of the strongest entry, the head's before a member's.
    members = [ranking, *(b for b in _linked_to(ranking, boards) if b != ranking)]
    sharing = sorted((e for b in members for e in boards[b]), key=lambda e: -_STRENGTH[e.origin])
    split = named_split(board)
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Leaderboard,
        RDFS.label: " / ".join(best.leaderboard),
        KG.task: iris.task(board.task),
        KG.dataset: iris.dataset(board.dataset),
        KG.metric: iris.metric(board.metric),
        KG.direction: DIRECTIONS[_first(sharing, "direction")],
        KG.namedSplit: SPLITS[split] if split else None,
        KG.rankedSplit: SPLITS[named_split(ranking) or "test"],
        KG.ranking: iris.leaderboard(ranking),
        KG.mergedInto: iris.leaderboard(ranking) if ranking != board else None,
        KG.origin: ORIGINS[best.origin],
    }
    return describe(node, properties)


def _linked_to(
    head: LeaderboardName, boards: dict[LeaderboardName, list[CatalogEntry]]
) -> list[LeaderboardName]:
    linked = (b for b, found in boards.items() if any(entry.ranked_with for entry in found))
    return sorted(board for board in linked if _ranking(board, boards) == head)


def _labels(name: str, aliases: Iterable[str]) -> dict[URIRef, Any]:
    return {RDFS.label: name, SKOS.altLabel: sorted(set(aliases) - {name})}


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
        return describe(node, {RDF.type: KG.Dataset, **labels, KG.subsetOf: parent})
    directed = [entry for entry in entries if entry.direction]
    directions = {entry.direction for entry in directed if entry.origin == directed[0].origin}
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Metric,
        **_labels(name, (alias for entry in entries for alias in entry.metric_aliases)),
        KG.direction: DIRECTIONS[directions.pop() if len(directions) == 1 else None],
        KG.metricKind: METRIC_KINDS[entries[0].metric_kind],
    }
    return describe(node, properties)
