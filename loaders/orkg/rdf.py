"""Records as RDF in ORKG's own shape, on which queries written for its triplestore run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import IO

from rdflib import Literal, URIRef

from kg.loaders.formats.rdf_files import RDF_FORMATS, write_rdf
from kg.loaders.orkg import vocabulary as orkg
from kg.loaders.orkg.papers import display_name, dois, year_and_month
from kg.loaders.orkg.projection import Projection, Selection, project
from kg.loaders.orkg.shape import Node, Text, contribution_node, unmarked
from kg.loaders.orkg.vocabulary import CLASS_OF, Name
from kg.ontology.rdf.iris import Iris, slug
from kg.ontology.rdf.namespaces import OWL, RDF, RDFS, XSD
from kg.ontology.rdf.terms import Term, Triple, digest, is_iri, ntriples
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import PaperRecord
from kg.ontology.support.errors import UsageError

ORKG_PREFIXES = {
    "orkgc": orkg.CLASS_NAMESPACE,
    "orkgp": orkg.PREDICATE_NAMESPACE,
    "orkgr": orkg.RESOURCE_NAMESPACE,
    "owl": OWL.namespace,
    "rdf": RDF.namespace,
    "rdfs": RDFS.namespace,
    "xsd": XSD.namespace,
}


def write_orkg(
    records: Iterable[PaperRecord], base_iri: str, output: IO[bytes], format: str
) -> None:
    """As one unnamed graph, like ORKG's own dump."""
    if format not in RDF_FORMATS:
        raise UsageError(f"ORKG's vocabulary needs an RDF format: {', '.join(RDF_FORMATS)}")
    papers = ((None, ntriples(triples).encode()) for triples in _papers(records, Iris(base_iri)))
    write_rdf(papers, output, format, ORKG_PREFIXES)


def _papers(records: Iterable[PaperRecord], iris: Iris) -> Iterator[Iterator[Triple]]:
    """What a default ranking holds, each triple once. The records of a paper must be adjacent.

    A thing has ORKG's IRI where a pull has linked it to just one, and else an IRI under the base.
    """
    selection = Selection(min_confidence=0, imported=True)
    links: dict[Name, set[str]] = defaultdict(set)
    papers = []
    for node, group in groupby((r for r in records if not r.error), key=iris.paper):
        parts = list(group)
        pulled = [part for part in parts if part.source.startswith(orkg.SOURCE_PREFIX)]
        for link in (link for part in pulled for link in part.links if is_iri(link.iri)):
            links[Name(link.kind, node if link.kind == "paper" else link.name).key].add(link.iri)
        results = tuple(result for part in parts for result in part.results)
        catalog = tuple(entry for part in reversed(parts) for entry in part.catalog)
        papers.append(
            (node, project(replace(parts[0], results=results, catalog=catalog), selection))
        )
    graph = _Graph(iris, links)
    for node, projection in papers:
        yield graph.paper(node, projection)


class _Graph:
    def __init__(self, iris: Iris, links: dict[Name, set[str]]) -> None:
        self._iris, self._links = iris, links
        self._described: set[URIRef] = set()

    def paper(self, ours: URIRef, projection: Projection) -> Iterator[Triple]:
        paper, node = projection.paper, self._linked(Name("paper", ours), ours)
        if node not in self._described:
            year, month = year_and_month(paper)
            yield from self._shared(node, ours, orkg.PAPER, display_name(paper))
            for predicate, values, datatype in (
                (orkg.HAS_DOI, dois(paper), "xsd:string"),
                (orkg.HAS_YEAR, [year], "xsd:integer"),
                (orkg.HAS_MONTH, [month], "xsd:integer"),
                (orkg.HAS_URL, [paper_url(paper)], "xsd:anyURI"),
            ):
                for value in filter(None, values):
                    yield node, _predicate(predicate), _literal(Text(str(value), datatype))
            yield from _authors(node, URIRef(f"{ours}/orkg/authors"), paper.authors)
            field = URIRef(orkg.RESOURCE_NAMESPACE + orkg.MACHINE_LEARNING)
            yield node, _predicate(orkg.HAS_FIELD), field
            yield from self._shared(field, field, CLASS_OF["field"], "Machine Learning")
        for contribution in projection.contributions:
            below = URIRef(f"{ours}/orkg/{digest(contribution.task, contribution.model)}")
            yield node, _predicate(orkg.HAS_CONTRIBUTION), below
            yield from self._tree(below, contribution_node(contribution))

    def _tree(self, node: URIRef, tree: Node) -> Iterator[Triple]:
        yield from _resource(node, tree.of_class, unmarked(tree.label) or tree.label)
        for place, (predicate, target) in enumerate(tree.edges):
            term: Term
            if isinstance(target, Text):
                term = _literal(target)
            elif isinstance(target, Node):
                term = URIRef(f"{node}/{place}")
                yield from self._tree(term, target)
            else:
                ours = self._our_iri(target)
                term = self._linked(target, ours)
                yield from self._shared(term, ours, CLASS_OF[target.kind], target.label)
            yield node, _predicate(predicate), term

    def _our_iri(self, name: Name) -> URIRef:
        """A model is not the graph's own node, since here its conditions are part of it."""
        of_kind = {
            "task": self._iris.task,
            "dataset": self._iris.dataset,
            "metric": self._iris.metric,
        }
        if name.kind in of_kind:
            return of_kind[name.kind](name.label)
        return self._iris.under(f"orkg/model/{slug(name.key.label)}")

    def _linked(self, name: Name, ours: URIRef) -> URIRef:
        found = self._links.get(name.key, set())
        return URIRef(next(iter(found))) if len(found) == 1 else ours

    def _shared(self, node: URIRef, ours: URIRef, of_class: str, label: str) -> Iterator[Triple]:
        if node not in self._described:
            self._described.add(node)
            yield from _resource(node, of_class, label)
            if node != ours:
                yield node, OWL.sameAs, ours


def _authors(paper: URIRef, node: URIRef, names: tuple[str, ...]) -> Iterator[Triple]:
    if names:
        yield paper, _predicate(orkg.HAS_AUTHORS), node
        yield node, RDF.type, RDF.Seq
    for place, name in enumerate(names, start=1):
        yield node, URIRef(f"{RDF.namespace}_{place}"), _literal(Text(name, "xsd:string"))


def _resource(node: URIRef, of_class: str, label: str) -> Iterator[Triple]:
    for name in ("Resource", of_class):
        yield node, RDF.type, URIRef(orkg.CLASS_NAMESPACE + name)
    yield node, RDFS.label, _literal(Text(label, "xsd:string"))


def _predicate(id: str) -> URIRef:
    return URIRef(orkg.PREDICATE_NAMESPACE + id)


def _literal(text: Text) -> Literal:
    datatype = getattr(XSD, text.datatype.removeprefix("xsd:"))
    return Literal(orkg.clean_label(text.label), datatype=datatype, normalize=False)
