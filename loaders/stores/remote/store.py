"""Queries through SPARQLWrapper; writes by Graph Store Protocol, or else by SPARQL Update."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from rdflib import Literal, URIRef

from kg.loaders.stores.remote.answers import (
    NotSparqlError,
    count_query,
    page_query,
    parse_answer,
    solutions_query,
)
from kg.loaders.stores.remote.endpoints import Endpoints, Server, candidates, shown
from kg.loaders.stores.remote.http import FORM, Connection, RefusedError
from kg.loaders.stores.updates import batches, update_operations
from kg.ontology.rdf.sparql import query_form
from kg.ontology.rdf.store import Answer, Change, Replace, complete
from kg.ontology.rdf.terms import Triple, ntriples, term_text
from kg.ontology.support.errors import KgError

SUSPICIOUSLY_ROUND = 50
"""Some servers cap answers silently, so one with a multiple of this many rows is counted."""
MAX_PAGED_ROWS = 5_000_000
SUBJECTS_PER_QUERY = 100

_SOLUTIONS = "application/sparql-results+json, application/json;q=0.9"
_TRIPLES = "application/n-triples, text/turtle;q=0.9"
_NO_GRAPH_STORE = (404, 405, 415, 501)
_PROBE = "SELECT ?one WHERE { VALUES ?one { 1 } }"


def connect(server: Server | str) -> "RemoteStore":
    """Finds the endpoints, and makes sure that the one for queries answers."""
    server = Server.from_environment(server) if isinstance(server, str) else server
    connection = Connection(server)
    failures: list[KgError] = []
    try:
        presets = _likely_presets(server, connection)
        for endpoints in (found for preset in presets for found in candidates(server, preset)):
            store = RemoteStore(shown(server.url), endpoints, connection)
            try:
                store.query(_PROBE)
            except (RefusedError, NotSparqlError) as error:
                if getattr(error, "status", 404) not in (400, 404, 405, 406, 415, 501):
                    raise
                failures.append(error)
            else:
                return store
        raise KgError(f"{shown(server.url)} is no SPARQL endpoint: {failures[0]}")
    except BaseException:
        connection.close()
        raise


def _likely_presets(server: Server, connection: Connection) -> list[str]:
    if server.preset:
        return [server.preset]
    if "/repositories/" in server.url:
        return ["graphdb"]
    # Asked for nothing in particular, Fuseki sends its whole dataset.
    headers = connection.send("GET", _with(server.url, query=_PROBE)).headers
    signature = f"{headers.get('Server', '')} {' '.join(headers)}".lower()
    if named := [name for name in ("oxigraph", "virtuoso", "fuseki") if name in signature]:
        return named
    is_root = urlsplit(server.url).path in ("", "/")
    return ["generic", "oxigraph", "virtuoso"] if is_root else ["generic", "fuseki"]


def _with(url: str, **parameters: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{urlencode(parameters)}"


class RemoteStore:
    def __init__(self, location: str, endpoints: Endpoints, connection: Connection) -> None:
        self.location, self.endpoints = location, endpoints
        self._connection = connection
        self._mutex = threading.RLock()
        self._may_write = False

    def query(self, sparql: str) -> Answer:
        form = query_form(sparql)
        answer = self._ask(sparql, form)
        if answer.triples and not answer.incomplete and self.endpoints.preset == "virtuoso":
            # It owns up to its row cap for a SELECT alone.
            select = solutions_query(sparql)
            return replace(answer, incomplete=select and self._ask(select, "SELECT").incomplete)
        size = len(answer.bindings)
        if size and (answer.incomplete or size % SUSPICIOUSLY_ROUND == 0):
            return self._completed(sparql, answer)
        return answer

    def triples(self, graph: URIRef, subjects: Collection[URIRef] | None = None) -> list[Triple]:
        groups = batches(sorted(map(term_text, subjects or ())), SUBJECTS_PER_QUERY)
        clauses = [""] if subjects is None else [f"VALUES ?s {{ {' '.join(g)} }}" for g in groups]
        pattern = f"GRAPH {term_text(graph)} {{ ?s ?p ?o }}"
        answers = (self.query(f"SELECT ?s ?p ?o WHERE {{ {c} {pattern} }}") for c in clauses)
        rows: list[Any] = [row for answer in answers for row in complete(answer).bindings]
        return [(row["s"], row["p"], row["o"]) for row in rows]

    def dump(self, graph: URIRef) -> bytes:
        return ntriples(self.triples(graph)).encode()

    def graphs(self, prefix: str) -> list[URIRef]:
        answer = self.query(
            "SELECT DISTINCT ?g WHERE { GRAPH ?g { ?s a ?type } "
            f"FILTER (STRSTARTS(STR(?g), {term_text(Literal(prefix))})) }}"
        )
        return [URIRef(name) for name in sorted(row["g"] for row in complete(answer).rows)]

    def write(self, changes: Sequence[Change]) -> None:
        for change in changes:
            if not (isinstance(change, Replace) and change.triples and self._put(change)):
                for operation in update_operations(change):
                    self._update(operation)

    @contextmanager
    def hold(self, *, write: bool = False) -> Iterator[None]:
        """The protocols have no locks, so this keeps out only the threads of this process."""
        if write:
            with self._mutex:
                yield
        else:
            yield

    def close(self) -> None:
        self._connection.close()

    def _ask(self, sparql: str, form: str) -> Answer:
        parameters = {"query": sparql}
        if self.endpoints.preset == "oxigraph" and "FROM" not in sparql.upper().split():
            parameters["union-default-graph"] = ""
        accept = _TRIPLES if form in ("CONSTRUCT", "DESCRIBE") else _SOLUTIONS
        response = self._connection.query(self.endpoints.query, parameters, accept)
        return parse_answer(self._connection.check(response), form)

    def _completed(self, sparql: str, first: Answer) -> Answer:
        """Pages through the whole answer; where that fails, the first rows come back flagged."""
        size = len(first.bindings)
        try:
            total = complete(self._ask(count_query(sparql), "SELECT")).rows[0]["all_rows"]
        except (KgError, LookupError):
            return first
        if total <= size:
            return replace(first, incomplete=None)
        flagged = replace(first, incomplete=f"the server gave {size:,} of {total:,} rows")
        if total > MAX_PAGED_ROWS:
            return flagged
        pages = (page_query(sparql, first.columns, start, size) for start in range(0, total, size))
        try:
            rows = [row for page in pages for row in self._ask(page, "SELECT").bindings]
        except RefusedError:
            return flagged
        return Answer(first.columns, rows) if len(rows) == total else flagged

    def _put(self, change: Replace) -> bool:
        """False where the server turns out to have no graph store."""
        if not (endpoint := self.endpoints.graph_store):
            return False
        url = _with(endpoint, graph=change.graph)
        if not self._may_write:
            # The login is settled first: a server may hang up on a long body that lacks it.
            self._connection.send("GET", f"{url}%2Fnone")
        # Bytes, never a generator: Virtuoso takes a chunked body for an empty one.
        body = ntriples(change.triples).encode()
        response = self._connection.send("PUT", url, body, {"Content-Type": "text/turtle"})
        if response.status_code in _NO_GRAPH_STORE:
            self.endpoints = replace(self.endpoints, graph_store=None)
            return False
        self._connection.check(response)
        self._may_write = True
        return True

    def _update(self, operation: str) -> None:
        body = urlencode({"update": operation}).encode()
        self._connection.check(self._connection.send("POST", self.endpoints.update, body, FORM))
