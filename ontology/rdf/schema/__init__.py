"""The OWL ontology, its SHACL shapes, and its loose mappings to other vocabularies."""

from importlib.resources import files

from rdflib import Graph


def schema_text(part: str) -> str:
    """The Turtle of "owl", "shapes" or "mappings"."""
    return (files(__name__) / f"{part}.ttl").read_text("utf-8")


def schema_graph(part: str) -> Graph:
    return Graph().parse(data=schema_text(part), format="turtle")
