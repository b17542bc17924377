"""Reads papers back from a store's graphs."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from rdflib import URIRef

from kg.loaders.stores.updates import batches
from kg.ontology.rdf.catalog_graph import read_entry
from kg.ontology.rdf.from_rdf import read_parts
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import KG, RDF
from kg.ontology.rdf.parts import Part
from kg.ontology.rdf.store import Store, complete
from kg.ontology.rdf.terms import Nodes, Term, term_text
from kg.ontology.records import CatalogEntry

NODES_PER_QUERY = 100


def select_for(store: Store, nodes: Iterable[Term], query: str) -> Iterator[dict[str, Any]]:
    """Runs a query whose `%s` stands for the terms of a VALUES clause, a batch at a time."""
    for batch in batches(sorted(map(term_text, set(nodes))), NODES_PER_QUERY):
        yield from complete(store.query(query.replace("%s", " ".join(batch), 1))).bindings


class GraphReader:
    def __init__(self, store: Store, iris: Iris) -> None:
        self._store, self._iris = store, iris
        # An entry's IRI is a digest of its content, so this cannot go stale.
        self._entries: dict[URIRef, CatalogEntry] = {}

    def papers(self) -> list[URIRef]:
        """Whole or not."""
        graphs = self._store.graphs(f"{self._iris.graphs}paper/")
        return [self._iris.under(graph.removeprefix(self._iris.graphs)) for graph in graphs]

    def digests(self) -> dict[str, str]:
        """Of the whole papers. A graph without its digest is one whose upload broke off."""
        rows = self._select("?paper ?digest", f"GRAPH ?g {{ ?paper <{KG.digest}> ?digest }}")
        return {r["paper"]: str(r["digest"]) for r in rows if self._iris.is_paper(r["paper"])}

    def correction_ids(self) -> set[str]:
        graph = term_text(self._iris.corrections_graph)
        rows = self._select("?node", f"GRAPH {graph} {{ ?node <{KG.change}> ?change }}")
        return {row["node"].rpartition("/")[2] for row in rows}

    def parts(self, paper: URIRef) -> list[Part]:
        nodes = Nodes(self._store.triples(self._iris.paper_graph(paper)))
        if nodes.term(paper, KG.digest) is None:
            return []
        return read_parts(nodes, paper, self._entries_named, self._iris)

    def entries(self, paper: URIRef) -> list[CatalogEntry]:
        """Those that a paper's graph points to, even if its records cannot be read."""
        triples = self._store.triples(self._iris.paper_graph(paper))
        return self._entries_named({URIRef(t[2]) for t in triples if t[1] == KG.usesEntry})

    def _entries_named(self, nodes: Collection[URIRef]) -> list[CatalogEntry]:
        if missing := [node for node in nodes if node not in self._entries]:
            found = Nodes(self._store.triples(self._iris.catalog_graph, missing))
            for node in found.having(RDF.type, KG.CatalogEntry):
                with suppress(ValueError, TypeError):  # The record that needs it is refused.
                    self._entries[node] = read_entry(found, node)
        return [self._entries[node] for node in nodes if node in self._entries]

    def _select(self, variables: str, pattern: str) -> list[dict[str, Any]]:
        return complete(self._store.query(f"SELECT {variables} WHERE {{ {pattern} }}")).rows
