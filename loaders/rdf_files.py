"""Graphs as files in the six RDF formats: streamed a graph at a time, and sorted."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import IO, Any

import pyoxigraph
from pyoxigraph import RdfFormat
from rdflib import Literal, URIRef

from kg.ontology.namespaces import PREFIXES, RDF
from kg.ontology.terms import Term, Triple, term_text, triple_from_oxigraph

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
    """One node a line, with the context inline."""
    output.write(f'{{"@context": {json.dumps(dict(prefixes))},\n"@graph": ['.encode())
    separator = "\n"
    for name, ntriples in graphs:
        quads = pyoxigraph.parse(b" .\n".join([*_in_order(ntriples), b""]), RdfFormat.N_TRIPLES)
        by_subject = groupby(map(triple_from_oxigraph, quads), key=lambda triple: triple[0])
        nodes = ",\n".join(
            json.dumps(_json_node(subject, found, prefixes), ensure_ascii=False)
            for subject, found in by_subject
        )
        if nodes:
            text = f'{{"@id": {json.dumps(name)}, "@graph": [\n{nodes}\n]}}' if name else nodes
            output.write((separator + text).encode())
            separator = ",\n"
    output.write(b"\n]}\n")


def _json_node(
    subject: URIRef, triples: Iterable[Triple], prefixes: Mapping[str, str]
) -> dict[str, Any]:
    node: dict[str, list[Any]] = {}
    for _, predicate, value in triples:
        if predicate == RDF.type and isinstance(value, URIRef):
            node.setdefault("@type", []).append(_compact(value, prefixes))
        else:
            node.setdefault(_compact(predicate, prefixes), []).append(_json_value(value, prefixes))
    properties = {key: values[0] if len(values) == 1 else values for key, values in node.items()}
    return {**_json_value(subject, prefixes), **properties}


def _json_value(term: Term, prefixes: Mapping[str, str]) -> Any:
    if not isinstance(term, Literal):
        return {"@id": _compact(term, prefixes) if isinstance(term, URIRef) else term_text(term)}
    if term.language:
        return {"@value": str(term), "@language": term.language}
    if term.datatype:
        return {"@value": str(term), "@type": _compact(term.datatype, prefixes)}
    return str(term)


def _compact(iri: str, prefixes: Mapping[str, str]) -> str:
    text = str(iri)
    for prefix, namespace in prefixes.items():
        if text.startswith(namespace) and text[len(namespace) :].isidentifier():
            return f"{prefix}:{text[len(namespace) :]}"
    return text
