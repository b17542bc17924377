"""`kg ontology`: the OWL ontology, its shapes, its mappings and its reference page."""

from enum import StrEnum
from typing import Annotated

import typer

from kg.cli.store_options import OutputOption
from kg.views.files.output import binary_output


class Part(StrEnum):
    OWL = "owl"
    SHAPES = "shapes"
    MAPPINGS = "mappings"
    REFERENCE = "reference"


def register(app: typer.Typer) -> None:
    app.command()(ontology)


def ontology(
    part: Annotated[Part, typer.Argument()] = Part.OWL, output: OutputOption = None
) -> None:
    """Print the ontology, its SHACL shapes or its mappings as Turtle, or its reference page."""
    from kg.ontology.rdf.reference import reference_page
    from kg.ontology.rdf.schema import schema_text

    text = reference_page() if part == Part.REFERENCE else schema_text(part.value)
    with binary_output(output) as stream:
        stream.write(text.encode())
