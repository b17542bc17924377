"""A paper made ready for writing. That is most of the work, and it needs no store."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from kg.ontology.iris import Iris
from kg.ontology.parts import Part, tidy, unplaced
from kg.ontology.record_json import packed
from kg.ontology.records import PaperRecord
from kg.ontology.to_rdf import PaperGraph, score_iris
from kg.queries.index.rows import PaperRows, paper_rows


@dataclass(frozen=True)
class Prepared:
    """The triples and rows of a paper that has one record and no correction."""

    text: str
    """A line for each triple."""
    rows: PaperRows


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def prepare(record: PaperRecord, iris: Iris) -> Prepared:
    received = unplaced(record)
    parts = [Part.of(received, tidy(received), now())]
    graph, rows = written(str(iris.paper(record)), parts, iris)
    return Prepared("\n".join(graph.lines()), rows)


def written(paper: str, parts: Sequence[Part], iris: Iris) -> tuple[PaperGraph, PaperRows]:
    bodies = [packed(part.stored) for part in parts]
    content = [paper.encode(), *bodies, *((part.changes or "").encode() for part in parts)]
    whole = hashlib.sha256(b"\0".join(content)).hexdigest()[:32]
    graph = PaperGraph(paper, parts, whole, iris)
    return graph, paper_rows(paper, whole, parts, bodies, graph.scores, iris)


def indexed(paper: str, whole: str, parts: Sequence[Part], iris: Iris) -> PaperRows:
    """For a paper that the graph already holds."""
    bodies = [packed(part.stored) for part in parts]
    scores = [score_iris(paper, part.stored) for part in parts]
    return paper_rows(paper, whole, parts, bodies, scores, iris)
