"""RDF terms from Python values and back, and as text that N-Triples and SPARQL both read."""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar, cast

import pyoxigraph
from rdflib import BNode, Literal, URIRef

from kg.ontology.rdf.namespaces import WORDS, XSD, Node
from kg.ontology.records import decimal_text
from kg.ontology.support.errors import KgError

T = TypeVar("T")
Term = URIRef | Literal | BNode
Triple = tuple[URIRef, URIRef, Term]
Line = str
"""A triple as N-Triples without the closing dot, which is far quicker to make than its terms."""
Value = Term | str | int | float | Decimal | bool | datetime

LINES_PER_PIECE = 10_000

# XML cannot carry these at all, and UTF-8 cannot carry lone surrogates.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')
_TERM_TYPES = frozenset((URIRef, Literal, BNode))
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ESCAPED = re.compile(r'[\\"\n\r\t]')


def to_term(value: Value) -> Term:
    """Numbers become decimals, since stores round doubles, and text has no explicit datatype."""
    return value if type(value) in _TERM_TYPES else _literal(value)  # type: ignore[return-value]


@lru_cache(maxsize=4096, typed=True)
def _literal(value: Value) -> Literal:
    if isinstance(value, str):
        return Literal(_UNWRITABLE.sub("\ufffd", value))
    if isinstance(value, bool):
        return _typed("true" if value else "false", XSD.boolean)
    if isinstance(value, int):
        return _typed(str(value), XSD.integer)
    if isinstance(value, datetime):
        return _typed(value.astimezone(UTC).isoformat().replace("+00:00", "Z"), XSD.dateTime)
    return _typed(decimal_text(Decimal(str(value))), XSD.decimal)


def writable(value: T) -> T:
    """A record, or any part of one, with U+FFFD for each character that RDF cannot carry."""
    return cast(T, _writable(value))


def _writable(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, Decimal):
        return value
    if isinstance(value, str):
        return _UNWRITABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_writable(key): _writable(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", tuple)(map(_writable, value))
    if is_dataclass(value) and not isinstance(value, type):
        cleaned = {name: _writable(item) for name, item in vars(value).items()}
        return value if cleaned == vars(value) else replace(value, **cleaned)
    return value


@lru_cache(maxsize=4096)
def _typed(lexical: str, datatype: URIRef) -> Literal:
    return Literal(lexical, datatype=datatype, normalize=False)


def make_literal(lexical: str, datatype: str | None = None, language: str | None = None) -> Literal:
    """A literal as a store returned it, in the one form that we give each value."""
    if language:
        return Literal(lexical, lang=language)
    if datatype is None or datatype == XSD.namespace + "string":
        return Literal(lexical)
    if datatype == XSD.namespace + "boolean":
        lexical = {"1": "true", "0": "false"}.get(lexical, lexical)
    elif datatype == XSD.namespace + "decimal" and "." in lexical and "e" not in lexical.lower():
        lexical = lexical.rstrip("0").rstrip(".") or "0"
    return _typed(lexical, iri(datatype))


iri = lru_cache(maxsize=4096)(URIRef)


def from_oxigraph(term: object) -> Term:
    if isinstance(term, pyoxigraph.NamedNode):
        return iri(term.value)
    if isinstance(term, pyoxigraph.Literal):
        return make_literal(term.value, term.datatype.value, term.language)
    return BNode(term.value) if isinstance(term, pyoxigraph.BlankNode) else Literal(str(term))


def triple_from_oxigraph(triple: pyoxigraph.Triple | pyoxigraph.Quad) -> Triple:
    terms = (triple.subject, triple.predicate, triple.object)
    return tuple(map(from_oxigraph, terms))  # type: ignore[return-value]


def plain(term: Term | None) -> Any:
    """A term as a str, int, Decimal, float or bool. Roles, splits and the like become words."""
    if term is None:
        return None
    if not isinstance(term, Literal):
        return WORDS.get(term, str(term))
    return term.value if isinstance(term.value, int | float | Decimal) else str(term)


def is_iri(text: str) -> bool:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return True


def term_text(term: Term) -> str:
    # This runs for every term, and rdflib's classes are slow to hash and for isinstance.
    if type(term) is URIRef:
        return _iri_text(str(term))
    if type(term) is not Literal:
        return f"_:{term}"
    quoted = f'"{_ESCAPED.sub(_escape, term)}"'
    if datatype := term.datatype:
        return f"{quoted}^^{_iri_text(str(datatype))}"
    return f"{quoted}@{term.language}" if term.language else quoted


def _escape(character: re.Match[str]) -> str:
    return _ESCAPES[character[0]]


@lru_cache(maxsize=8192)
def _iri_text(text: str) -> str:
    if _NOT_IN_IRI.search(text):
        raise KgError(f"{text!r} is not an IRI")
    return f"<{text}>"


def value_text(value: Value) -> str:
    """As `term_text` of `to_term`. Text must be `writable`."""
    if type(value) is str:
        return f'"{_ESCAPED.sub(_escape, value)}"'
    return _value_text(value)


@lru_cache(maxsize=1 << 14, typed=True)
def _value_text(value: Value) -> str:
    if type(value) in (Decimal, float):
        return f'"{decimal_text(Decimal(str(value)))}"^^<{XSD.decimal}>'
    return term_text(to_term(value))


def lines_about(subject: str, properties: Mapping[str, Any]) -> list[Line]:
    """As `describe`. The subject, the predicates and objects of the type `Node` are text."""
    return [
        f"{subject} {predicate} {value if type(value) is Node else value_text(value)}"
        for predicate, values in properties.items()
        if values is not None
        for value in (values if type(values) in (list, tuple) else (values,))
    ]


def node(iri: str) -> Node:
    return Node(_iri_text(str(iri)))


def triple_text(triple: Triple | Line) -> Line:
    if isinstance(triple, str):
        return triple
    return f"{term_text(triple[0])} {term_text(triple[1])} {term_text(triple[2])}"


def ntriples(triples: Iterable[Triple | Line]) -> str:
    return "".join(f"{triple_text(triple)} .\n" for triple in triples)


class PackedLines(Collection[Line]):
    """Compressed in pieces, for graphs that wait to be written or are too large to spell out."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._pieces, self._count, rest = list[bytes](), 0, iter(lines)
        while piece := list(islice(rest, LINES_PER_PIECE)):
            self._pieces.append(zlib.compress("\n".join([*piece, ""]).encode(), 1))
            self._count += len(piece)

    def pieces(self) -> Iterator[bytes]:
        """Each line ends in a line feed."""
        return map(zlib.decompress, self._pieces)

    def __iter__(self) -> Iterator[Line]:
        return (line for piece in self.pieces() for line in piece.decode().split("\n")[:-1])

    def __len__(self) -> int:
        return self._count

    def __contains__(self, line: object) -> bool:
        return any(line == held for held in self)


def nquads(triples: Iterable[Triple | Line], graph: URIRef) -> Iterable[bytes]:
    end = f" {term_text(graph)} .\n"
    if isinstance(triples, PackedLines):
        return (piece.replace(b"\n", end.encode()) for piece in triples.pieces())
    return [end.join([*map(triple_text, triples), ""]).encode()]


def digest(*parts: object, length: int = 12) -> str:
    text = "\0".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]


def describe(
    subject: URIRef, properties: Mapping[URIRef, Value | Sequence[Value] | None]
) -> Iterator[Triple]:
    """One triple for each value. None gives none, and a list gives several."""
    for predicate, values in properties.items():
        if values is None:
            continue
        if type(values) in (list, tuple):
            yield from ((subject, predicate, to_term(v)) for v in values)  # type: ignore[union-attr]
        else:
            yield subject, predicate, to_term(values)  # type: ignore[arg-type]


def join_items(items: Sequence[str], separator: str) -> str | None:
    """An ordered list as one readable literal, since an rdf:List needs blank nodes."""
    mark = _mark(separator)
    escaped = (item.replace("\\", "\\\\").replace(mark, "\\" + mark) for item in items)
    return separator.join(escaped) if items else None


def split_items(text: str | None, separator: str) -> tuple[str, ...]:
    if text is None:
        return ()
    items = [""]
    for piece in re.split(rf"(\\.|{re.escape(separator)})", text, flags=re.DOTALL):
        if piece == separator:
            items.append("")
        else:
            items[-1] += piece.removeprefix("\\")
    return tuple(items)


def _mark(separator: str) -> str:
    return separator.strip(" ")


class Nodes:
    """Triples by subject and predicate."""

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self._nodes: dict[Term, dict[URIRef, list[Term]]] = defaultdict(dict)
        for subject, predicate, value in triples:
            self._nodes[subject].setdefault(predicate, []).append(value)

    def all(self, subject: Term | None, predicate: URIRef) -> list[Any]:
        properties = self._nodes.get(subject) if subject is not None else None
        return list(dict.fromkeys(properties.get(predicate, ()))) if properties else []

    def term(self, subject: Term | None, predicate: URIRef) -> Any:
        properties = self._nodes.get(subject) if subject is not None else None
        values = properties.get(predicate) if properties else None
        return values[0] if values else None

    def value(self, subject: Term | None, predicate: URIRef) -> Any:
        return plain(self.term(subject, predicate))

    def having(self, predicate: URIRef, value: Term) -> list[Any]:
        return sorted(
            (node for node, found in self._nodes.items() if value in found.get(predicate, ())),
            key=str,
        )
