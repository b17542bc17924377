"""A store, or bare records, as a file: RDF, our own formats, or another tool's."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

from kg.loaders.formats import results_csv
from kg.loaders.rdf_files import RDF_FORMATS, NamedGraph, write_rdf
from kg.ontology.errors import UsageError
from kg.ontology.records import PaperRecord
from kg.output import Destination, as_text, binary_output
from kg.rows import write_rows

if TYPE_CHECKING:
    from kg.graph import KnowledgeGraph

RECORD_FORMATS = ("jsonl", "csv", "tsv")
EXPORT_FORMATS = (*RDF_FORMATS, *RECORD_FORMATS)

_SYNONYMS = {
    "ttl": "turtle", "nt": "ntriples", "nq": "nquads", "rdf": "rdfxml", "xml": "rdfxml",
    "owl": "rdfxml", "ndjson": "jsonl",
}  # fmt: skip


def format_named(name: str) -> str:
    """Takes "N-Quads", "json-ld", "ttl" and the like."""
    key = "".join(filter(str.isalnum, name.lower()))
    known = {"".join(filter(str.isalnum, format)): format for format in EXPORT_FORMATS}
    if found := _SYNONYMS.get(key) or known.get(key):
        return found
    raise UsageError(f'there is no format "{name}"; there are: {", ".join(EXPORT_FORMATS)}')


def format_of(destination: Destination, default: str = "turtle") -> str:
    """By the file's suffix."""
    if not isinstance(destination, str | os.PathLike):
        return default
    suffix = Path(Path(destination).name.removesuffix(".gz")).suffix
    try:
        return format_named(suffix) if suffix else default
    except UsageError:
        raise UsageError(
            f"{destination}: {suffix} does not tell the format; give --format"
        ) from None


def export(
    graph: "KnowledgeGraph",
    destination: Destination = None,
    format: str | None = None,
    *,
    compress: bool = False,
) -> None:
    format = format_named(format) if format else format_of(destination)
    with graph.store.hold(), binary_output(destination, compress=compress) as output:
        if format in RDF_FORMATS:
            write_rdf(_graphs(graph), output, format)
        else:
            _write_plain(graph.records(), output, format)


def write_records(
    records: Iterable[PaperRecord],
    destination: Destination = None,
    format: str | None = None,
    *,
    base_iri: str | None = None,
) -> None:
    """As `export` would write a store of these records, but with no store on disk and no times."""
    from kg.graph import KnowledgeGraph
    from kg.loaders.embedded import EmbeddedStore
    from kg.ontology.iris import DEFAULT_BASE_IRI, Iris

    format = format_named(format) if format else format_of(destination)
    iris = Iris(base_iri or DEFAULT_BASE_IRI)
    with binary_output(destination) as output:
        if format not in RDF_FORMATS:
            _write_plain(records, output, format)
            return
        with KnowledgeGraph(EmbeddedStore(None), iris, timed=False) as graph:
            graph.add_all(records)
            export(graph, output, format)


def _graphs(graph: "KnowledgeGraph") -> Iterator[NamedGraph]:
    for name in graph.store.graphs(graph.iris.graphs):
        yield name, graph.store.dump(name)


def _write_plain(records: Iterable[PaperRecord], output: IO[bytes], format: str) -> None:
    with as_text(output) as text:
        if format == "jsonl":
            text.writelines(f"{record.to_json()}\n" for record in records)
        else:
            write_rows(results_csv.result_rows(records), results_csv.COLUMNS, format, text)
