"""The vocabularies that the graph is written in."""

from rdflib import URIRef


class Node(str):
    """An IRI in angle brackets."""

    __slots__ = ()


class WrittenVocabulary:
    def __init__(self, namespace: str) -> None:
        self._namespace = namespace

    def __getattr__(self, name: str) -> Node:
        if name.startswith("_"):
            raise AttributeError(name)
        term = Node(f"<{self._namespace}{name}>")
        setattr(self, name, term)
        return term


class Vocabulary:
    """Terms as attributes. rdflib's Namespace is a str, on which `split` and `title` are taken."""

    def __init__(self, namespace: str) -> None:
        self.namespace = namespace
        self.written = WrittenVocabulary(namespace)

    def __getattr__(self, name: str) -> URIRef:
        if name.startswith("_"):
            raise AttributeError(name)
        term = URIRef(self.namespace + name)
        setattr(self, name, term)
        return term


KG = Vocabulary("https://w3id.org/leaderboard-kg/ontology#")
DCTERMS = Vocabulary("http://purl.org/dc/terms/")
FABIO = Vocabulary("http://purl.org/spar/fabio/")
OA = Vocabulary("http://www.w3.org/ns/oa#")
OWL = Vocabulary("http://www.w3.org/2002/07/owl#")
PRISM = Vocabulary("http://prismstandard.org/namespaces/basic/2.0/")
PROV = Vocabulary("http://www.w3.org/ns/prov#")
RDF = Vocabulary("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Vocabulary("http://www.w3.org/2000/01/rdf-schema#")
SKOS = Vocabulary("http://www.w3.org/2004/02/skos/core#")
VOID = Vocabulary("http://rdfs.org/ns/void#")
XSD = Vocabulary("http://www.w3.org/2001/XMLSchema#")

PREFIXES = {
    "dcterms": DCTERMS.namespace,
    "fabio": FABIO.namespace,
    "kg": KG.namespace,
    "oa": OA.namespace,
    "prism": PRISM.namespace,
    "prov": PROV.namespace,
    "rdf": RDF.namespace,
    "rdfs": RDFS.namespace,
    "skos": SKOS.namespace,
    "void": VOID.namespace,
    "xsd": XSD.namespace,
}

ROLES = {"own": KG.Own, "ablation": KG.Ablation, "evaluated": KG.Evaluated, "baseline": KG.Baseline}
KINDS = {"measured": KG.Measured, "aggregate": KG.Aggregate, "difference": KG.Difference}
SPLITS = {"test": KG.Test, "dev": KG.Dev, "train": KG.Train}
DIRECTIONS = {"higher": KG.HigherIsBetter, "lower": KG.LowerIsBetter, None: KG.UnknownDirection}
METRIC_KINDS = {"quality": KG.Quality, "size": KG.Size, "speed": KG.Speed}
ORIGINS = {
    "discovered": KG.FromPaper,
    "imported": KG.FromImport,
    "model": KG.FromModel,
    "user": KG.FromUser,
    "correction": KG.FromCorrection,
}
"""Weakest first."""

WORDS: dict[object, str | None] = {
    term: word
    for terms in (ROLES, KINDS, SPLITS, DIRECTIONS, METRIC_KINDS, ORIGINS)
    for word, term in terms.items()
}
"""The word that a record has for each of the terms above."""
