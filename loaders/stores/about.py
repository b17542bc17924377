"""The graph in which a store says that it is ours, under which base IRI and in which format."""

from rdflib import URIRef

from kg.ontology.rdf.iris import DEFAULT_BASE_IRI, Iris
from kg.ontology.rdf.namespaces import KG, RDF
from kg.ontology.rdf.store import Store
from kg.ontology.rdf.terms import Triple, describe
from kg.ontology.registry.files import registry_digest
from kg.ontology.support.errors import KgError, UsageError

GRAPH_FORMAT_VERSION = 2


def about_triples(iris: Iris) -> list[Triple]:
    properties = {
        RDF.type: KG.KnowledgeGraph,
        KG.formatVersion: GRAPH_FORMAT_VERSION,
        KG.registryDigest: registry_digest(),
    }
    return list(describe(URIRef(iris.base), properties))  # type: ignore[arg-type]


def check_version(version: object, place: str) -> None:
    if not isinstance(version, int) or version > GRAPH_FORMAT_VERSION:
        raise KgError(
            f"{place}: the graph has format {version}; this version of leaderboard-kg reads up "
            f"to {GRAPH_FORMAT_VERSION}"
        )


def stored_bases(store: Store) -> dict[str, object]:
    """Each base IRI in a store, with its format version."""
    pattern = f"GRAPH ?g {{ ?base <{KG.formatVersion}> ?version }}"
    answer = store.query(f"SELECT DISTINCT ?base ?version WHERE {{ {pattern} }}")
    return {row["base"]: row["version"] for row in answer.rows}


def choose_iris(store: Store, base_iri: str | None, *, shared: bool) -> Iris:
    """A server is `shared`: it may hold the graphs of several bases."""
    bases = stored_bases(store)
    listed = ", ".join(sorted(bases))
    if base_iri is None and len(bases) > 1:
        raise UsageError(f"{store.location} holds several bases ({listed}); choose with --base-iri")
    iris = Iris(base_iri or next(iter(bases), DEFAULT_BASE_IRI))
    if iris.base in bases:
        check_version(bases[iris.base], store.location)
    elif bases and not shared:
        raise UsageError(
            f"{store.location} has the base IRI {listed}, not {iris.base}; to change it, "
            "export the store and import the file into a new one"
        )
    return iris
