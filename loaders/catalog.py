"""Keeps a store's catalogue graph equal to what the entries in use say, and no more."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from rdflib import Literal, URIRef

from kg.loaders.updates import batches
from kg.ontology.catalog_graph import (
    altered_by,
    derived_triples,
    entry_triples,
    mentioned_nodes,
    read_entry,
    twin_keys,
)
from kg.ontology.iris import Iris
from kg.ontology.namespaces import KG, RDF
from kg.ontology.records import CatalogEntry
from kg.ontology.store import Patch, Store, complete
from kg.ontology.terms import Nodes, Term, Triple, term_text

NODES_PER_QUERY = 100


def select_for(store: Store, nodes: Iterable[Term], query: str) -> Iterator[dict[str, Any]]:
    """Runs a query whose `%s` stands for the terms of a VALUES clause, a batch at a time."""
    for batch in batches(sorted(map(term_text, set(nodes))), NODES_PER_QUERY):
        yield from complete(store.query(query.replace("%s", " ".join(batch), 1))).bindings


class StoredCatalog:
    def __init__(self, store: Store, iris: Iris) -> None:
        self._store, self._iris = store, iris
        # An entry's IRI is a digest of its content, so this cannot go stale.
        self._entries: dict[URIRef, CatalogEntry] = {}

    def entries(self, nodes: Collection[URIRef]) -> list[CatalogEntry]:
        if missing := [node for node in nodes if node not in self._entries]:
            found = Nodes(self._store.triples(self._iris.catalog_graph, missing))
            for node in found.having(RDF.type, KG.CatalogEntry):
                self._entries[node] = read_entry(found, node)
        return [self._entries[node] for node in nodes if node in self._entries]

    def changes(
        self,
        rewritten: Collection[URIRef],
        used_before: Collection[URIRef],
        entries: Iterable[CatalogEntry],
        models: Collection[Triple] = (),
    ) -> tuple[Patch, Patch]:
        """What to write before and after the graphs that are `rewritten`.

        Those graphs used the entries and models `used_before`, and will use `entries` and
        `models`. In this order no graph ever points at something that the catalogue lacks.
        """
        graph, store = self._iris.catalog_graph, self._store
        wanted = {self._iris.entry(entry): entry for entry in entries}
        needed = {*wanted, *(triple[0] for triple in models)}
        unused = self._unused(set(used_before) - needed, rewritten)
        new = needed - self._present(needed)
        added = {node: entry for node, entry in wanted.items() if node in new}
        stale, fresh = self._rederived(added, unused)
        fresh += [triple for triple in models if triple[0] in new]
        fresh += [triple for entry in added.values() for triple in entry_triples(entry, self._iris)]
        return Patch(graph, stale, fresh), Patch(graph, store.triples(graph, unused))

    def _in_catalog(self, variable: str, pattern: str, nodes: Iterable[Term]) -> set[URIRef]:
        query = (
            f"SELECT DISTINCT ?{variable} WHERE {{ VALUES ?node {{ %s }} "
            f"GRAPH {term_text(self._iris.catalog_graph)} {{ {pattern} }} }}"
        )
        return {row[variable] for row in select_for(self._store, nodes, query)}

    def _present(self, nodes: Iterable[URIRef]) -> set[URIRef]:
        return self._in_catalog("node", "?node a ?type", nodes)

    def _unused(self, nodes: set[URIRef], rewritten: Collection[URIRef]) -> set[URIRef]:
        query = "SELECT DISTINCT ?node ?g WHERE { VALUES ?node { %s } GRAPH ?g { ?s ?p ?node } }"
        rows = select_for(self._store, nodes, query)
        return nodes - {row["node"] for row in rows if row["g"] not in rewritten}

    def _rederived(
        self, added: Mapping[URIRef, CatalogEntry], unused: set[URIRef]
    ) -> tuple[list[Triple], list[Triple]]:
        """The triples to remove and to add for the nodes that these entries mention."""
        graph, iris, removed = self._iris.catalog_graph, self._iris, self.entries(unused)
        mentioned = {node for entry in added.values() for node in mentioned_nodes(entry, iris)}
        said = set(self._store.triples(graph, mentioned))
        nodes = {node for entry in added.values() for node in altered_by(entry, said, iris)}
        nodes |= {node for entry in removed for node in mentioned_nodes(entry, iris)}
        nodes |= self._sharing_a_ranking([*added.values(), *removed])
        relevant = self._mentioning(nodes) - unused
        entries = {*self.entries(relevant), *added.values()}
        wanted = set(derived_triples(entries, nodes, iris))
        present = {triple for triple in said if triple[0] in nodes}
        present.update(self._store.triples(graph, nodes - mentioned))
        return list(present - wanted), list(wanted - present)

    def _mentioning(self, nodes: Iterable[URIRef]) -> set[URIRef]:
        return self._in_catalog("entry", f"?entry <{KG.mentions}> ?node", nodes)

    def _sharing_a_ranking(self, entries: Sequence[CatalogEntry]) -> set[URIRef]:
        """The leaderboards of these entries, their twins, and all that `ranked_with` connects."""
        boards: set[URIRef] = set()
        keys: set[str] = set()
        while entries:
            names = (name for e in entries for name in (e.leaderboard, e.ranked_with) if name)
            boards.update(map(self._iris.leaderboard, names))
            new = {key for entry in entries for key in twin_keys(entry)} - keys
            keys |= new
            pattern = f"?entry <{KG.twinKey}> ?node"
            entries = self.entries(self._in_catalog("entry", pattern, map(Literal, new)))
        return boards
