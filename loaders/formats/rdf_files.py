"""Graphs as files in the six RDF formats: streamed a graph at a time, and sorted."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import pyoxigraph
from pyoxigraph import RdfFormat
from rdflib import Graph, URIRef

from kg.ontology.rdf.namespaces import PREFIXES
from kg.ontology.rdf.terms import term_text, triple_from_oxigraph

RDF_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "trig": RdfFormat.TRIG,
    "ntriples": RdfFormat.N_TRIPLES,
    "nquads": RdfFormat.N_QUADS,
    "jsonld": RdfFormat.JSON_LD,
    "rdfxml": RdfFormat.RDF_XML,
}

NamedGraph = tuple[URIRef | None, bytes]
"""A graph's name, and its triples as N-Triples."""


def write_rdf(
    graphs: Iterable[NamedGraph],
    output: IO[bytes],
    format: str,
    prefixes: Mapping[str, str] = PREFIXES,
) -> None:
    """The same triples give the same bytes. Formats without graphs get the union."""
    if format == "jsonld":
        _write_json_ld(graphs, output, prefixes)
        return
    chunks = _lines(graphs, named=RDF_FORMATS[format].supports_datasets)
    if format in ("ntriples", "nquads"):
        for chunk in chunks:
            output.write(chunk)
        return
    quads = (quad for chunk in chunks for quad in pyoxigraph.parse(chunk, RdfFormat.N_QUADS))
    stream: Any = _XmlOutput(output) if format == "rdfxml" else output
    pyoxigraph.serialize(quads, stream, RDF_FORMATS[format], prefixes=dict(prefixes))


class _XmlOutput:
    """An XML parser would read a bare carriage return in a literal as a line feed."""

    def __init__(self, output: IO[bytes]) -> None:
        self._output, self.flush = output, output.flush

    def write(self, data: bytes) -> int:
        self._output.write(data.replace(b"\r", b"&#13;"))
        return len(data)


def _in_order(ntriples: bytes) -> list[bytes]:
    """The lines, without their closing dots."""
    return sorted(set(ntriples.split(b" .\n")[:-1]))


def _lines(graphs: Iterable[NamedGraph], *, named: bool) -> Iterator[bytes]:
    for name, ntriples in graphs:
        end = f" {term_text(name)} .\n".encode() if name and named else b" .\n"
        yield end.join([*_in_order(ntriples), b""])


def _write_json_ld(
    graphs: Iterable[NamedGraph], output: IO[bytes], prefixes: Mapping[str, str]
) -> None:
    """By rdflib, a graph at a time, so that memory stays flat. The context is inline."""
    output.write(f'{{"@context": {json.dumps(dict(prefixes))},\n"@graph": ['.encode())
    separator = "\n"
    for name, ntriples in graphs:
        graph = Graph(bind_namespaces="none")
        for triple in pyoxigraph.parse(ntriples, RdfFormat.N_TRIPLES):
            graph.add(triple_from_oxigraph(triple))
        written = json.loads(graph.serialize(format="json-ld", context=dict(prefixes)))
        found = written.get("@graph", [written]) if len(graph) else []
        nodes = ",\n".join(sorted(map(_node_text, found)))
        if nodes:
            text = f'{{"@id": {json.dumps(name)}, "@graph": [\n{nodes}\n]}}' if name else nodes
            output.write((separator + text).encode())
            separator = ",\n"
    output.write(b"\n]}\n")


def _node_text(node: dict[str, Any]) -> str:
    """Sorted, since rdflib's order differs from run to run."""
    ordered = {
        key: sorted(value, key=json.dumps) if isinstance(value, list) else value
        for key, value in node.items()
        if key != "@context"
    }
    return json.dumps(ordered, ensure_ascii=False, sort_keys=True)
