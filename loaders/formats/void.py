"""A VoID description of a store: its size, vocabularies, licence and credits."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from rdflib import Literal, URIRef

from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import DCTERMS, KG, PREFIXES, PROV, RDF, RDFS, VOID
from kg.ontology.rdf.store import Store, complete
from kg.ontology.rdf.terms import Triple, describe, is_iri, term_text
from kg.ontology.support.errors import UsageError

DEFAULT_LICENSE = "https://creativecommons.org/licenses/by-sa/4.0/"
"""That of the names of leaderboards in the default model, which asks to be passed on."""

_VOCABULARIES = ("kg", "dcterms", "fabio", "oa", "prism", "prov", "skos")
_CATALOGUE_SOURCE = URIRef("https://paperswithcode.com/")
_CREDIT = (
    "Results belong to the authors of the papers that they cite. The default catalogue of "
    "leaderboards derives from labels by the Papers with Code community (CC BY-SA 4.0)."
)


def void_triples(
    store: Store,
    iris: Iris,
    *,
    title: str | None = None,
    license: str | None = None,
    creators: Sequence[str] = (),
) -> Iterator[Triple]:
    """It has no time but that of the last run, so that one store gives one description."""
    if license and not is_iri(license):
        raise UsageError(f'the licence must be an IRI, such as {DEFAULT_LICENSE}, not "{license}"')

    def select(what: str, pattern: str, rest: str = "") -> list[dict[str, Any]]:
        ours = f"FILTER (STRSTARTS(STR(?g), {term_text(Literal(iris.graphs))}))"
        query = f"SELECT {what} WHERE {{ GRAPH ?g {{ {pattern} }} {ours} }} {rest}"
        return complete(store.query(query)).rows

    classes = select("?class (COUNT(DISTINCT ?s) AS ?n)", "?s a ?class", "GROUP BY ?class")
    counts = {row["class"]: row["n"] for row in classes if row["class"].startswith(KG.namespace)}
    times = [row["t"] for row in select("DISTINCT ?t", f"?run <{PROV.endedAtTime}> ?t")]
    sources = [row["o"] for row in select("DISTINCT ?o", f"?score <{KG.importedFrom}> ?o")]
    dataset = URIRef(iris.base)
    properties: dict[URIRef, Any] = {
        RDF.type: VOID.Dataset,
        DCTERMS.title: title or "Leaderboards from research papers",
        DCTERMS.description: "Reported results, each with its table cell or its source.",
        DCTERMS.license: URIRef(license or DEFAULT_LICENSE),
        DCTERMS.rights: _CREDIT,
        DCTERMS.creator: [URIRef(name) if is_iri(name) else name for name in creators],
        DCTERMS.source: [_CATALOGUE_SOURCE, *(URIRef(s) if is_iri(s) else s for s in sources)],
        DCTERMS.modified: max(map(datetime.fromisoformat, times), default=None),
        VOID.uriSpace: iris.base,
        VOID.vocabulary: [URIRef(PREFIXES[name].rstrip("#")) for name in _VOCABULARIES],
        VOID.triples: select("(COUNT(*) AS ?n)", "?s ?p ?o")[0]["n"],
        VOID.entities: sum(counts.values()),
    }
    yield from describe(dataset, properties)
    yield _CATALOGUE_SOURCE, RDFS.label, Literal("Papers with Code")
    for name, count in counts.items():
        part = iris.under(f"void/{name.removeprefix(KG.namespace)}")
        yield dataset, VOID.classPartition, part
        yield from describe(part, {getattr(VOID, "class"): URIRef(name), VOID.entities: count})
