"""Changes as operations of SPARQL Update."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from rdflib import URIRef

from kg.ontology.rdf.store import Change, Replace
from kg.ontology.rdf.terms import Line, Triple, ntriples, term_text

T = TypeVar("T")

TRIPLES_PER_OPERATION = 1000
"""Virtuoso's compiler gives up at about 5,000."""


def batches(items: Iterable[T], size: int) -> Iterator[Sequence[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def update_operations(change: Change) -> Iterator[str]:
    if isinstance(change, Replace):
        yield f"DROP SILENT GRAPH {term_text(change.graph)}"
        yield from _data("INSERT", change.graph, change.triples)
    else:
        yield from _data("DELETE", change.graph, change.remove)
        yield from _data("INSERT", change.graph, change.add)


def _data(verb: str, graph: URIRef, triples: Sequence[Triple | Line]) -> Iterator[str]:
    for batch in batches(triples, TRIPLES_PER_OPERATION):
        yield f"{verb} DATA {{ GRAPH {term_text(graph)} {{\n{ntriples(batch)}}} }}"
