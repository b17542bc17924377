"""Makes a server's copy of our graphs equal to a store's, writing only what differs.

No state is kept anywhere else: a paper's graph holds its own digest, and is counted as well. So
a push that broke off at any point is finished by the next.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

from rdflib import Literal, URIRef

from kg.loaders.stores.about import check_version, stored_bases
from kg.loaders.stores.reading import select_for
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import KG, RDF
from kg.ontology.rdf.store import Patch, Replace, Store
from kg.ontology.rdf.terms import Triple
from kg.ontology.support.errors import KgError

MANY_REMOVALS = 10

Progress = Callable[[Sequence[URIRef]], Iterable[URIRef]]


@dataclass
class PushPlan:
    """Graphs, by what becomes of them."""

    new: list[URIRef] = field(default_factory=list)
    changed: list[URIRef] = field(default_factory=list)
    removed: list[URIRef] = field(default_factory=list)
    unchanged: list[URIRef] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    """For the graphs that are no paper's, such as the catalogue."""

    @property
    def looks_like_another_store(self) -> bool:
        shared = len(self.changed) + len(self.unchanged)
        if self.new and self.removed and not shared:
            return True
        return len(self.removed) > max(shared, MANY_REMOVALS)


def plan_push(source: Store, target: Store, iris: Iris, *, resend: bool = False) -> PushPlan:
    if version := stored_bases(target).get(iris.base):
        check_version(version, target.location)
    ours, theirs = (
        [graph for graph in store.graphs(iris.graphs) if iris.is_paper_graph(graph)]
        for store in (source, target)
    )
    plan = PushPlan(
        new=sorted(set(ours) - set(theirs), key=str),
        removed=sorted(set(theirs) - set(ours), key=str),
    )
    shared = sorted(set(ours) & set(theirs), key=str)
    here, there = _fingerprints(source, shared), _fingerprints(target, shared)
    for graph in shared:
        (plan.changed if resend or here[graph] != there[graph] else plan.unchanged).append(graph)
    patches = (_difference(source, target, graph) for graph in _shared_graphs(iris))
    plan.patches = [patch for patch in patches if patch.add or patch.remove]
    return plan


def carry_out(plan: PushPlan, source: Store, target: Store, progress: Progress = iter) -> None:
    """The catalogue gains before the papers and loses after them, so no paper lacks its names."""
    for patch in plan.patches:
        target.write([Patch(patch.graph, add=patch.add)])
    for graph in progress([*plan.new, *plan.changed]):
        triples = sorted(source.triples(graph), key=_upload_order)
        target.write([Replace(graph, triples)])
        if (arrived := _counts(target, [graph]).get(graph, 0)) != len(triples):
            raise KgError(
                f"{target.location} holds {arrived:,} of the {len(triples):,} triples sent for "
                f"<{graph}>; push again to repair it"
            )
    target.write([Replace(graph, ()) for graph in plan.removed])
    if left := _counts(target, plan.removed):
        raise KgError(f"{target.location} did not remove <{next(iter(left))}>")
    for patch in plan.patches:
        target.write([Patch(patch.graph, remove=patch.remove)])
        rest = _difference(source, target, patch.graph)
        if wrong := len(rest.add) + len(rest.remove):
            raise KgError(f"{target.location} differs in {wrong:,} triples of <{patch.graph}>")


def _shared_graphs(iris: Iris) -> list[URIRef]:
    return [iris.about_graph, iris.catalog_graph, iris.corrections_graph]


def _upload_order(triple: Triple) -> tuple[bool, bool]:
    """A type first, by which the graph is found, and the digest last, which says it is whole."""
    return triple[1] == KG.digest, triple[1] != RDF.type


def _counts(store: Store, graphs: Sequence[URIRef]) -> dict[URIRef, int]:
    query = (
        "SELECT ?g (COUNT(*) AS ?n) WHERE { VALUES ?g { %s } GRAPH ?g { ?s ?p ?o } } GROUP BY ?g"
    )
    return {row["g"]: int(row["n"]) for row in select_for(store, graphs, query) if int(row["n"])}


def _fingerprints(store: Store, graphs: Sequence[URIRef]) -> dict[URIRef, object]:
    query = (
        f"SELECT ?g ?digest WHERE {{ VALUES ?g {{ %s }} GRAPH ?g {{ ?s <{KG.digest}> ?digest }} }}"
    )
    digests = {row["g"]: str(row["digest"]) for row in select_for(store, graphs, query)}
    counts = _counts(store, graphs)
    return {graph: (digests.get(graph), counts.get(graph)) for graph in graphs}


def _difference(source: Store, target: Store, graph: URIRef) -> Patch:
    here, there = ({_by_value(t): t for t in store.triples(graph)} for store in (source, target))
    return Patch(
        graph,
        remove=[triple for key, triple in there.items() if key not in here],
        add=sorted(
            (t for key, t in here.items() if key not in there), key=lambda t: t[1] == RDF.type
        ),
    )


def _by_value(triple: Triple) -> tuple[Any, ...]:
    """Stores spell times and numbers in their own ways, and some keep fewer digits."""
    value = triple[2].value if isinstance(triple[2], Literal) else None
    if isinstance(value, datetime):
        return (*triple[:2], value.replace(microsecond=value.microsecond // 1000 * 1000))
    if type(value) in (int, float, Decimal):
        return (*triple[:2], value if type(value) is int else float(f"{value:.12g}"))
    return triple
