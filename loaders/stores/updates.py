"""Changes as operations of SPARQL Update, or as N-Quads."""

from collections.abc import Iterable, Iterator, Sequence
from io import BufferedReader, RawIOBase
from itertools import islice
from typing import IO, Any, TypeVar

from rdflib import URIRef

from kg.ontology.rdf.store import Change, Patch, Replace
from kg.ontology.rdf.terms import Line, Triple, nquads, ntriples, term_text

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


def _data(verb: str, graph: URIRef, triples: Iterable[Triple | Line]) -> Iterator[str]:
    for batch in batches(triples, TRIPLES_PER_OPERATION):
        yield f"{verb} DATA {{ GRAPH {term_text(graph)} {{\n{ntriples(batch)}}} }}"


def as_nquads(patches: Sequence[Patch]) -> IO[bytes]:
    """What they add, spelled out only as it is read."""
    chunks = (chunk for patch in patches for chunk in nquads(patch.add, patch.graph))
    return BufferedReader(_Stream(chunks), 1 << 16)


class _Stream(RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
