"""A server's reply as an Answer, and the queries that complete one which a row cap cut short."""

from typing import Any

import pyoxigraph
import requests
from rdflib import BNode

from kg.loaders.stores.remote.endpoints import shown
from kg.ontology.rdf.namespaces import XSD
from kg.ontology.rdf.sparql import tokens
from kg.ontology.rdf.store import Answer
from kg.ontology.rdf.terms import Term, iri, make_literal, triple_from_oxigraph
from kg.ontology.support.errors import KgError

_AS_SENT = {f"{XSD.namespace}int": f"{XSD.namespace}integer"}
"""QLever gives every whole number this type."""


class NotSparqlError(KgError):
    pass


def parse_answer(response: requests.Response, form: str) -> Answer:
    media_type = response.headers.get("Content-Type", "no content type").partition(";")[0]
    try:
        if form in ("CONSTRUCT", "DESCRIBE"):
            quads = pyoxigraph.parse(response.content, pyoxigraph.RdfFormat.TURTLE, lenient=True)
            return Answer(triples=list(map(triple_from_oxigraph, quads)), incomplete=_cut(response))
        data = response.json()
        if form == "ASK":
            # Virtuoso answers with one row for true and none for false.
            return Answer(boolean=bool(data["boolean"] if "boolean" in data else _rows(data)))
        return Answer(tuple(data["head"]["vars"]), _rows(data), incomplete=_cut(response))
    except (ValueError, LookupError, TypeError, AttributeError, SyntaxError):
        raise NotSparqlError(
            f"{shown(response.url)} did not answer with SPARQL results, but with {media_type}"
        ) from None


def _rows(data: dict[str, Any]) -> list[dict[str, Term]]:
    return [{name: _term(t) for name, t in row.items()} for row in data["results"]["bindings"]]


def _term(term: dict[str, str]) -> Term:
    if term["type"] == "uri":
        return iri(term["value"])
    if term["type"] == "bnode":
        return BNode(term["value"].rpartition("/")[2])
    datatype = term.get("datatype", "")
    return make_literal(
        str(term["value"]), _AS_SENT.get(datatype, datatype) or None, term.get("xml:lang")
    )


def _cut(response: requests.Response) -> str | None:
    if "X-SQL-State" in response.headers:
        return "the server stopped at its time limit"
    cap = response.headers.get("X-SPARQL-MaxRows")
    return f"the server stops at {cap} rows" if cap else None


def _prologue_and_rest(select: str) -> tuple[str, str]:
    start = next(token.start() for token in tokens(select) if token[0].upper() == "SELECT")
    return select[:start], select[start:]


def solutions_query(query: str) -> str | None:
    """The SELECT of the solutions from which a CONSTRUCT or DESCRIBE is built, if it has any."""
    found = tokens(query)
    words = [token[0].upper() for token in found]
    form = next(n for n, word in enumerate(words) if word in ("CONSTRUCT", "DESCRIBE"))
    has_template = words[form] == "CONSTRUCT" and words[form + 1] == "{"
    start = words.index("}", form) if has_template else form
    rest = (found[n] for n in range(start, len(words)) if words[n] in ("FROM", "WHERE", "{"))
    first = next(rest, None)
    return first and f"{query[: found[form].start()]}SELECT * {query[first.start() :]}"


def count_query(select: str) -> str:
    prologue, rest = _prologue_and_rest(select)
    return f"{prologue}SELECT (COUNT(*) AS ?all_rows) WHERE {{ {{ {rest}\n}} }}"


def page_query(select: str, columns: tuple[str, ...], offset: int, limit: int) -> str:
    """Sorts inside and pages outside, since Virtuoso refuses to do both past 10,000 rows."""
    prologue, rest = _prologue_and_rest(select)
    variables = " ".join(f"?{name}" for name in columns)
    words = [token[0].upper() for token in tokens(rest)]
    modifiers = words[len(words) - words[::-1].index("}") :]
    if "ORDER" not in modifiers:
        rest = f"SELECT {variables} WHERE {{ {{ {rest}\n}} }} ORDER BY {variables}"
    return f"{prologue}SELECT {variables} WHERE {{ {{ {rest}\n}} }} OFFSET {offset} LIMIT {limit}"
