"""Graphs as an `rdflib.Dataset`."""

from collections import defaultdict
from collections.abc import Iterable

import pyoxigraph
from rdflib import Dataset, URIRef

from kg.ontology.rdf.catalog_graph import (
    Descriptions,
    entry_lines,
    family_lines,
    shared_models,
    thing_iri,
    thing_lines,
)
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import PREFIXES
from kg.ontology.rdf.parts import Part, paper_digest, tidy, unplaced
from kg.ontology.rdf.terms import ntriples, triple_from_oxigraph
from kg.ontology.rdf.to_rdf import PaperGraph
from kg.ontology.records import PaperRecord, fold
from kg.ontology.records.serialization import packed
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.descriptions import Statement, Thing, agreed, statements
from kg.ontology.registry.members import seats, strongest_first


def dataset_of(graphs: Iterable[tuple[URIRef, bytes]]) -> Dataset:
    """From each graph's name and N-Triples. The default graph is their union."""
    dataset = Dataset(default_union=True)
    for prefix, namespace in PREFIXES.items():
        dataset.bind(prefix, namespace)
    for name, text in graphs:
        graph = dataset.graph(name)
        for triple in pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_TRIPLES):
            graph.add(triple_from_oxigraph(triple))
    return dataset


def record_dataset(record: PaperRecord, iris: Iris) -> Dataset:
    """The paper's graph and the catalogue, as a store of this one record would hold them."""
    if record.error:
        return dataset_of([])
    paper, received = str(iris.paper(record)), unplaced(record)
    part = Part.of(received, tidy(received), None)
    graph = PaperGraph(paper, [part], paper_digest(paper, [part], [packed(part.stored)]), iris)
    catalog = (line for lines in _catalog(part.stored, iris).values() for line in lines)
    graphs = {iris.paper_graph(paper): graph.lines(), iris.catalog_graph: catalog}
    return dataset_of((name, ntriples(lines).encode()) for name, lines in graphs.items())


def _catalog(record: PaperRecord, iris: Iris) -> Descriptions:
    registry = shipped_registry().with_entries(e for e in record.catalog if e.origin == "user")
    described = {str(iris.entry(entry)): entry_lines(entry, iris) for entry in record.catalog}
    boards, families = defaultdict(list), defaultdict(list)
    said: dict[tuple[Thing, str], list[Statement]] = defaultdict(list)
    for entry in strongest_first(record.catalog):
        boards[entry.leaderboard.folded()].append(entry)
    for seat in seats(boards.values(), registry):
        families[seat.ranking.family].append(seat)
        for kind, each in statements(boards[seat.entry.leaderboard.folded()], seat.ranking):
            said[kind, fold(each.name)].append(each)
    for path, name in shared_models(record, iris).items():
        said["model", path].append(Statement(0, name))
    for family in families.values():
        described |= family_lines(family, iris)
    for (kind, key), found in said.items():
        iri = thing_iri(kind, key, iris)
        described[iri] = thing_lines(kind, iri, agreed(found), iris)
    return described
