"""What loaders offer and queries need: a place that holds named graphs and answers SPARQL."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

from rdflib import URIRef

from kg.ontology.rdf.terms import Line, Term, Triple, plain
from kg.ontology.support.errors import KgError
from kg.ontology.support.tabular import data_frame, html_table


@dataclass(frozen=True)
class Answer:
    """The rows of a SELECT, the `boolean` of an ASK, or the `triples` of the other two forms."""

    columns: tuple[str, ...] = ()
    bindings: list[dict[str, Term]] = field(default_factory=list)
    """RDF terms. An unbound variable has no key."""
    boolean: bool | None = None
    triples: list[Triple] | None = None
    incomplete: str | None = None
    """Why rows may be missing, if a server cut the answer short."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Plain Python values, with None for an unbound variable."""
        return [{name: plain(row.get(name)) for name in self.columns} for row in self.bindings]

    def to_pandas(self) -> Any:
        """Triples have three columns, and the answer to an ASK has one cell."""
        return data_frame(*self._table())

    def _repr_html_(self) -> str:
        rows, columns = self._table()
        return html_table(columns, [list(row.values()) for row in rows], self.incomplete)

    def _table(self) -> tuple[list[dict[str, Any]], tuple[str, ...]]:
        if self.triples is not None:
            places = ("subject", "predicate", "object")
            return [dict(zip(places, map(plain, t), strict=True)) for t in self.triples], places
        if self.boolean is not None:
            return [{"answer": self.boolean}], ("answer",)
        return self.rows, self.columns


def complete(answer: Answer) -> Answer:
    """For callers that would do harm with a part of an answer."""
    if answer.incomplete:
        raise KgError(f"the store's answer is incomplete: {answer.incomplete}")
    return answer


@dataclass(frozen=True)
class Replace:
    """Makes these the triples of a graph. None at all drops the graph."""

    graph: URIRef
    triples: Collection[Triple | Line]


@dataclass(frozen=True)
class Patch:
    """Takes triples out of a graph, then puts others in."""

    graph: URIRef
    remove: Collection[Triple | Line] = ()
    add: Collection[Triple | Line] = ()


Change = Replace | Patch


class Store(Protocol):
    """Failures are raised as KgError."""

    location: str
    """A folder or URL, fit to be shown: it holds no secret."""

    def query(self, sparql: str) -> Answer:
        """Runs a read query. Its default graph is the union of all graphs, where a store can."""

    def triples(self, graph: URIRef, subjects: Collection[URIRef] | None = None) -> list[Triple]:
        """All triples of a graph, or all about some subjects, in any order."""

    def dump(self, graph: URIRef) -> bytes:
        """A graph as N-Triples, in any order. The embedded store does this much faster."""

    def graphs(self, prefix: str) -> list[URIRef]:
        """The sorted names of the graphs that start so."""

    def write(self, changes: Sequence[Change]) -> None:
        """Applies changes in order, and on a server one by one.

        The embedded store applies all or none; a long run of additions at the start goes apart."""

    def hold(self, *, write: bool = False) -> AbstractContextManager[None]:
        """Across several calls, where a store can: reads see one moment or, with `write`, other
        writers are kept out. May be nested."""

    def close(self) -> None: ...
