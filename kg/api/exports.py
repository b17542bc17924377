"""A store, or bare records, as a file: RDF, our own formats, or another tool's."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from kg.api.paper_store import PaperStore
from kg.loaders.formats import results_csv
from kg.loaders.formats.names import (
    RDF_NAMES,
    RECORD_NAMES,
    find_format,
    format_suffix,
    require_format,
)
from kg.loaders.formats.rdf_files import RDF_FORMATS, NamedGraph, write_rdf
from kg.loaders.formats.results_jsonl import write_jsonl
from kg.loaders.formats.void import void_triples
from kg.loaders.stores.embedded import EmbeddedStore
from kg.ontology.rdf.iris import DEFAULT_BASE_IRI, Iris
from kg.ontology.rdf.terms import ntriples
from kg.ontology.records import PaperRecord
from kg.ontology.support.errors import UsageError
from kg.queries.listed import Listed
from kg.views.files.output import Destination, as_text, binary_output
from kg.views.tables.rows import write_rows

EXPORT_FORMATS = (*RDF_NAMES, *RECORD_NAMES, "void")
VOCABULARIES = ("kg", "orkg")


def format_named(name: str) -> str:
    return require_format(name, EXPORT_FORMATS)


def format_of(destination: Destination, default: str = "turtle") -> str:
    """By the file's name, such as evaluation-tables.json, or else by its suffix."""
    if not isinstance(destination, str | os.PathLike):
        return default
    path = Path(destination)
    if not (suffix := format_suffix(path)):
        return default
    by_name = find_format(path.name.partition(".")[0], ("pwc", "annotations", "void"))
    if by_name and suffix == {"pwc": ".json", "annotations": ".tsv", "void": ".ttl"}[by_name]:
        return by_name
    if by_suffix := find_format(suffix, EXPORT_FORMATS):
        return by_suffix
    raise UsageError(f"{destination}: {suffix} does not tell the format; give --format")


def export(
    graph: PaperStore,
    destination: Destination = None,
    format: str | None = None,
    *,
    compress: bool = False,
    vocabulary: str = "kg",
    title: str | None = None,
    license: str | None = None,
    creators: Sequence[str] = (),
) -> None:
    """The last three are for the format "void"."""
    format = format_named(format) if format else format_of(destination)
    if vocabulary not in VOCABULARIES:
        raise UsageError(f'the vocabulary is "kg" or "orkg", not "{vocabulary}"')
    if (title or license or creators) and format != "void":
        raise UsageError("a title, licence or creator goes into --format void alone")
    if vocabulary == "kg" and (folder := _hub_folder(destination, format)):
        with graph.moment():
            _write_repositories(graph.records(), folder)
        return
    graph.read(lambda index: None)  # It repairs what a write that broke off has left.
    is_from_graph = vocabulary == "kg" and format in (*RDF_FORMATS, "void")
    moment = graph.store.hold() if is_from_graph else graph.moment()
    with moment, binary_output(destination, compress=compress) as output:
        if vocabulary == "orkg":
            from kg.loaders.orkg.rdf import write_orkg

            write_orkg(map(graph.read(Listed), graph.records()), graph.iris.base, output, format)
        elif format == "void":
            triples = void_triples(
                graph.store, graph.iris, title=title, license=license, creators=creators
            )
            write_rdf([(None, ntriples(triples).encode())], output, "turtle")
        elif format in RDF_FORMATS:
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
    format = format_named(format) if format else format_of(destination)
    iris = Iris(base_iri or DEFAULT_BASE_IRI)
    if folder := _hub_folder(destination, format):
        _write_repositories(records, folder)
        return
    with binary_output(destination) as output:
        if format in RECORD_NAMES:
            _write_plain(records, output, format)
            return
        with PaperStore(EmbeddedStore(None), iris, timed=False) as graph:
            graph.add_all(records)
            export(graph, output, format)


def _hub_folder(destination: Destination, format: str) -> Path | None:
    if format == "hub" and isinstance(destination, str | os.PathLike):
        is_file = format_suffix(Path(destination)) in (".yaml", ".yml")
        return None if is_file else Path(destination)
    return None


def _write_repositories(records: Iterable[PaperRecord], folder: Path) -> None:
    from kg.loaders.formats.hub.writing import repository_files

    # It may be a model's own repository, whose card must not be lost.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty; name a new folder, or a .yaml file")
    for name, text in repository_files(records):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8", "backslashreplace", "\n")


def _graphs(graph: PaperStore) -> Iterator[NamedGraph]:
    for name in graph.store.graphs(graph.iris.graphs):
        yield name, graph.store.dump(name)


def _write_plain(records: Iterable[PaperRecord], output: IO[bytes], format: str) -> None:
    if format == "parquet":
        from kg.loaders.formats.results_parquet import write_parquet

        write_parquet(records, output)
        return
    # Imported here, so that an export of RDF need not load pydantic and a Markdown parser.
    from kg.loaders.formats import annotations, nlp_progress, papers_with_code

    writers = {
        "jsonl": write_jsonl,
        "pwc": papers_with_code.write_papers_with_code,
        "nlp-progress": nlp_progress.write_nlp_progress,
        "annotations": annotations.write_annotations,
    }
    with as_text(output) as text:
        if format == "hub":
            from kg.loaders.formats.hub.writing import write_model_index

            write_model_index(records, text)
        elif format in writers:
            writers[format](records, text)
        else:
            write_rows(results_csv.result_rows(records), results_csv.COLUMNS, format, text)
