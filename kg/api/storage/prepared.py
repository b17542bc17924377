"""A paper made ready for writing. That is most of the work, and it needs no store."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.parts import Part, paper_digest, tidy, unplaced
from kg.ontology.rdf.terms import PackedLines
from kg.ontology.rdf.to_rdf import PaperGraph, score_iris
from kg.ontology.records import PaperRecord
from kg.ontology.records.serialization import packed
from kg.queries.index.rows import PaperRows, paper_rows


@dataclass(frozen=True)
class Prepared:
    """The triples and rows of a paper that has one record and no correction."""

    lines: PackedLines
    rows: PaperRows


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def prepare(record: PaperRecord, iris: Iris) -> Prepared:
    received = unplaced(record)
    parts = [Part.of(received, tidy(received), now())]
    graph, rows = written(str(iris.paper(record)), parts, iris)
    return Prepared(PackedLines(graph.lines()), rows)


def written(paper: str, parts: Sequence[Part], iris: Iris) -> tuple[PaperGraph, PaperRows]:
    bodies = [packed(part.stored) for part in parts]
    whole = paper_digest(paper, parts, bodies)
    graph = PaperGraph(paper, parts, whole, iris)
    return graph, paper_rows(paper, whole, parts, bodies, graph.scores, iris)


def indexed(paper: str, whole: str, parts: Sequence[Part], iris: Iris) -> PaperRows:
    """For a paper that the graph already holds."""
    bodies = [packed(part.stored) for part in parts]
    scores = [score_iris(paper, part.stored) for part in parts]
    return paper_rows(paper, whole, parts, bodies, scores, iris)
