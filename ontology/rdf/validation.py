"""A store against the SHACL shapes: a paper at a time, since pySHACL works in memory."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyshacl
from rdflib import SH, Graph, URIRef

from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import KG, RDF
from kg.ontology.rdf.schema import schema_graph
from kg.ontology.rdf.store import Store
from kg.ontology.rdf.terms import Term, Triple

_CHECKED_IN_THE_CATALOGUE = (KG.Leaderboard, KG.Task, KG.Dataset, KG.Metric, KG.CatalogEntry)


@dataclass(frozen=True, order=True)
class Violation:
    node: str
    path: str
    """The property at fault, or "" if it is the node as a whole."""
    problem: str
    shape: str


def violations(
    store: Store, iris: Iris, progress: Callable[[Sequence[URIRef]], Iterable[URIRef]] = iter
) -> Iterator[Violation]:
    catalog = store.triples(iris.catalog_graph)
    shared = [*catalog, *store.triples(iris.about_graph), *store.triples(iris.corrections_graph)]
    yield from check(shared)
    # Of the catalogue, a paper's shapes need only the types of the nodes that it points to.
    types: dict[Term, Triple] = {t[0]: t for t in catalog if t[1] == RDF.type}
    for graph in progress([g for g in store.graphs(iris.graphs) if iris.is_paper_graph(g)]):
        triples = store.triples(graph)
        named = {types[value] for _, _, value in triples if value in types}
        found = check([*triples, *named], catalog_is_checked=True)
        yield from (violation for violation in found if URIRef(violation.node) not in types)


def check(triples: Iterable[Triple], *, catalog_is_checked: bool = False) -> list[Violation]:
    data, shapes = Graph(bind_namespaces="none"), _shapes(catalog_is_checked)
    for triple in triples:
        data.add(triple)
    _, report, _ = pyshacl.validate(data, shacl_graph=shapes, inplace=True)
    results = report.objects(None, SH.result)
    return sorted({_violation(report, result, shapes) for result in results})


@cache
def _shapes(catalog_is_checked: bool) -> Graph:
    shapes = schema_graph("shapes")
    for name in _CHECKED_IN_THE_CATALOGUE if catalog_is_checked else ():
        shapes.remove((None, SH.targetClass, name))
    return shapes


def _violation(report: Graph, result: object, shapes: Graph) -> Violation:
    def value(predicate: URIRef) -> Any:
        return report.value(result, predicate)  # type: ignore[call-overload]

    shape, path = value(SH.sourceShape), value(SH.resultPath)
    return Violation(
        node=str(value(SH.focusNode)),
        path=shapes.qname(path) if isinstance(path, URIRef) else "",
        problem=re.sub(r" on <[^>]*>->\S+", "", str(value(SH.resultMessage))),
        shape=shapes.qname(shapes.value(None, SH.property, shape) or shape),
    )
