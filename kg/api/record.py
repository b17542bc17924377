"""A paper's record as programs get it."""

from typing import TYPE_CHECKING, Self

from kg.ontology.records import PaperRecord

if TYPE_CHECKING:
    from rdflib import Dataset


class Record(PaperRecord):
    """Adds RDF, which the plain record cannot know of, since RDF is made from it."""

    @classmethod
    def of(cls, record: PaperRecord) -> Self:
        return cls(**vars(record))

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, PaperRecord) else NotImplemented

    __hash__ = PaperRecord.__hash__

    def to_rdflib(self, base_iri: str | None = None) -> "Dataset":
        """The paper's graph and its part of the catalogue. It needs no store."""
        from kg.ontology.rdf.iris import DEFAULT_BASE_IRI, Iris  # rdflib is slow to import.
        from kg.ontology.rdf.to_dataset import record_dataset

        return record_dataset(self, Iris(base_iri or DEFAULT_BASE_IRI))
