"""An RDF file of ours as a scratch store, with each triple back in its named graph."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast
from xml.parsers import expat

from pyoxigraph import Literal, NamedNode, Quad, parse
from rdflib import URIRef

from kg.loaders.formats.names import beginning
from kg.loaders.formats.rdf_files import RDF_FORMATS
from kg.loaders.stores.about import check_version
from kg.loaders.stores.embedded import EmbeddedStore
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import KG
from kg.ontology.rdf.terms import Triple, triple_from_oxigraph
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError, UsageError

MAX_BYTES_IN_MEMORY = 1 << 20
"""A larger file is staged on disk."""

_NODE_OF_A_PAPER = re.compile(r"(.*?[/:])(paper/(?:arxiv|doi|title|content)/[^/]+)")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_VERSION, _USES_ENTRY = NamedNode(KG.formatVersion), NamedNode(KG.usesEntry)


@dataclass
class Staged:
    store: EmbeddedStore
    iris: Iris
    foreign: int = 0
    """How many triples were left out, since they are about nothing under the base IRI."""


@contextmanager
def staged(path: Path, format: str) -> Iterator[Staged]:
    iris = _base_of(path, format)
    with TemporaryDirectory(prefix="kg-") as scratch:
        folder = Path(scratch) if path.stat().st_size > MAX_BYTES_IN_MEMORY else None
        with closing(EmbeddedStore(folder, create=True)) as store:
            stage = Staged(store, iris)
            store.load(_in_their_graphs(_quads(path, format), stage))
            yield stage


def file_triples(path: Path, format: str) -> list[Triple]:
    """Of any vocabulary, whatever graphs the file has them in."""
    return list(dict.fromkeys(map(triple_from_oxigraph, _quads(path, format))))


def _base_of(path: Path, format: str) -> Iris:
    """As the file declares it, or else as its first paper's IRI shows it."""
    base = None
    for quad in _quads(path, format):
        subject = quad.subject.value if isinstance(quad.subject, NamedNode) else ""
        if quad.predicate == _VERSION and isinstance(quad.object, Literal):
            text = quad.object.value
            check_version(int(text) if text.isdecimal() else text, str(path))
            base = subject
            break
        base = base or ((match := _NODE_OF_A_PAPER.match(subject)) and match[1])
    if not base:
        raise KgError(
            f"{path}: RDF, but with no paper in the vocabulary of leaderboard-kg; to keep triples "
            "of your own beside the results, name a graph for them with --graph IRI"
        )
    try:
        return Iris(base)
    except UsageError as error:
        raise KgError(f"{path}: {error}") from None


def _in_their_graphs(quads: Iterator[Quad], stage: Staged) -> Iterator[Quad]:
    iris = stage.iris
    for quad in quads:
        subject = quad.subject.value if isinstance(quad.subject, NamedNode) else ""
        if not subject.startswith(iris.base):
            stage.foreign += 1
            continue
        graph: URIRef | str
        if match := _NODE_OF_A_PAPER.match(f"/{subject.removeprefix(iris.base)}"):
            graph = iris.graphs + match[2] if match[1] == "/" else iris.catalog_graph
        elif subject.startswith(f"{iris.base}correction/") or quad.predicate == _USES_ENTRY:
            graph = iris.corrections_graph
        else:
            graph = iris.about_graph if subject == iris.base else iris.catalog_graph
        yield Quad(quad.subject, quad.predicate, quad.object, NamedNode(graph))


def _quads(path: Path, format: str) -> Iterator[Quad]:
    try:
        if format == "rdfxml":
            _check_xml(path)
        with _opened(path) as stream:
            yield from parse(stream, RDF_FORMATS[format])
    except SyntaxError as error:
        place = f"{path}, line {error.lineno}" if error.lineno else str(path)
        problem = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200]
        raise KgError(f"{place}: not valid {RDF_FORMATS[format].name}: {problem}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise KgError(f"{path}: the gzip data is damaged: {error}") from None


def _check_xml(path: Path) -> None:
    """Oxigraph's XML parser names no line, takes a cut file, and expands entities without end."""
    parser = expat.ParserCreate()
    try:
        with _opened(path) as stream:
            parser.ParseFile(stream)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise KgError(f"{path}, line {error.lineno}: not valid RDF/XML: {problem}") from None


def _opened(path: Path) -> IO[bytes]:
    head = beginning(path)
    if head.startswith(_BYTE_ORDER_MARKS):
        return io.BytesIO(re.sub(r"^<\?xml[^>]*>", "", read_text(path)).encode())
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path) if is_packed else path.open("rb"))
