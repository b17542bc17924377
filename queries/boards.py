"""Chooses the ranking that a dataset, task and metric stand for, and finds its neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rdflib import URIRef

from kg.ontology.errors import KgError
from kg.ontology.identity import loose
from kg.ontology.iris import Iris
from kg.ontology.namespaces import KG, RDFS, SKOS
from kg.ontology.records import Direction, LeaderboardName, Split
from kg.ontology.store import Store
from kg.ontology.terms import term_text, to_term
from kg.queries.names import resolve, stored_names

PREFIXES = (
    f"PREFIX kg: <{KG.namespace}> PREFIX rdfs: <{RDFS.namespace}> PREFIX skos: <{SKOS.namespace}>\n"
)
MAX_NEIGHBOURS = 40


class NoRankingError(KgError):
    """The store has no result that a ranking holds by default."""


@dataclass(frozen=True)
class Board:
    iri: str
    name: LeaderboardName
    ranking: str
    """The IRI of the leaderboard whose ranking it shares; most often its own."""
    direction: Direction | None
    split: Split
    metric_aliases: frozenset[str] = frozenset()


def boards_where(store: Store, iris: Iris, pattern: str) -> list[Board]:
    """The leaderboards that a pattern over the catalogue graph binds to ?board."""
    answer = store.query(f"""{PREFIXES}
        SELECT DISTINCT ?board ?ranking ?direction ?split ?task ?dataset ?metric ?alias WHERE {{
          GRAPH {term_text(iris.catalog_graph)} {{
            {pattern}
            ?board kg:ranking ?ranking ; kg:direction ?direction ; kg:rankedSplit ?split ;
                   kg:task ?t ; kg:dataset ?d ; kg:metric ?m .
            ?t rdfs:label ?task . ?d rdfs:label ?dataset . ?m rdfs:label ?metric .
            OPTIONAL {{ ?m skos:altLabel ?alias }}
          }}
        }}""")
    grouped: dict[str, list[dict[str, Any]]] = {}
    for row in answer.rows:
        grouped.setdefault(row["board"], []).append(row)
    boards = [
        Board(
            iri,
            LeaderboardName(rows[0]["task"], rows[0]["dataset"], rows[0]["metric"]),
            rows[0]["ranking"],
            rows[0]["direction"],
            rows[0]["split"],
            frozenset(row["alias"] for row in rows if row["alias"]),
        )
        for iri, rows in grouped.items()
    ]
    return sorted(boards, key=lambda board: board.name)


def boards_of_dataset(store: Store, iris: Iris, dataset: str) -> list[Board]:
    def on(name: str) -> list[Board]:
        key = term_text(to_term(loose(name) or name))
        return boards_where(store, iris, f"?d kg:looseName {key} .")

    if boards := on(dataset):
        return boards
    name = resolve("dataset", dataset, stored_names(store, "dataset"))
    if boards := on(name):
        return boards
    # A dataset that only has subsets: the error lists them.
    others = {key: value for key, value in stored_names(store, "dataset").items() if key != name}
    return on(resolve("dataset", dataset, others, "with a leaderboard of its own"))


def narrow(
    boards: Sequence[Board], task: str | None, metric: str | None, where: str | None = None
) -> list[Board]:
    where = where or (f"on {boards[0].name.dataset}" if boards else "in the store")

    def rankings(name: str) -> frozenset[str]:
        return frozenset(board.ranking for board in boards if board.name.metric == name)

    if task is not None:
        task = resolve("task", task, {board.name.task: () for board in boards}, where)
        kept = {board.ranking for board in boards if board.name.task == task}
        boards = [board for board in boards if board.ranking in kept]
    if metric is not None:
        metrics = {board.name.metric: board.metric_aliases for board in boards}
        metric = resolve("metric", metric, metrics, where, rankings)
        boards = [board for board in boards if board.name.metric == metric]
    return list(boards)


def paper_counts(store: Store, ranking: str | None = None) -> dict[str, int]:
    """How many papers stand in one ranking by default, or in each. Empty ones are left out."""
    only = f"?board kg:ranking {term_text(URIRef(ranking))} ." if ranking else ""
    answer = store.query(f"""{PREFIXES}
        SELECT ?ranking (COUNT(DISTINCT ?paper) AS ?papers) WHERE {{
          GRAPH ?c {{ {only} ?board kg:ranking ?ranking ; kg:rankedSplit ?rankedSplit }}
          GRAPH ?g {{
            ?score kg:leaderboard ?board ; kg:paper ?paper ; kg:role ?role ; kg:kind ?kind
          }}
          OPTIONAL {{ GRAPH ?g {{ ?score kg:split ?split }} }}
          FILTER (?role IN (kg:Own, kg:Evaluated) && ?kind != kg:Difference)
          FILTER (!BOUND(?split) || ?split = ?rankedSplit)
        }} GROUP BY ?ranking""")
    return {row["ranking"]: row["papers"] for row in answer.rows if row["papers"]}


def busiest(store: Store, iris: Iris, task: str | None, metric: str | None) -> Board:
    """Of all datasets, the leaderboard whose ranking has the most papers."""
    counts = paper_counts(store)
    filled = [board for board in boards_where(store, iris, "") if board.ranking in counts]
    if not filled:
        raise NoRankingError("no paper in the store has a result of its own to rank")
    return min(
        narrow(filled, task, metric, "in the store"),
        key=lambda b: (-counts[b.ranking], b.direction is None, b.iri != b.ranking),
    )


def sibling_datasets(store: Store, iris: Iris, dataset: str) -> list[str]:
    """Those whose name goes on where this one's ends, or the reverse, and its subsets or whole."""
    node, name = term_text(iris.dataset(dataset)), term_text(to_term(dataset.lower()))
    answer = store.query(f"""{PREFIXES}
        SELECT DISTINCT ?name ?linked WHERE {{
          GRAPH {term_text(iris.catalog_graph)} {{
            {{ ?d a kg:Dataset ; rdfs:label ?name .
               FILTER (STRSTARTS(LCASE(?name), {name}) || STRSTARTS({name}, LCASE(?name))) }}
            UNION {{ ?d kg:subsetOf {node} ; rdfs:label ?name ; a ?linked }}
            UNION {{ {node} kg:subsetOf ?d . ?d rdfs:label ?name ; a ?linked }}
          }}
        }}""")
    found = {row["name"] for row in answer.rows if row["linked"] or _extends(row["name"], dataset)}
    return sorted(name for name in found if loose(name) != loose(dataset))[:MAX_NEIGHBOURS]


def _extends(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return not longer[len(shorter) : len(shorter) + 1].isalnum()
