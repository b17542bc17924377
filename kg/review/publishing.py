"""What a sync with ORKG has to know of the rankings."""

from kg.api.graph import KnowledgeGraph
from kg.ontology.rdf.to_rdf import score_iris
from kg.ontology.records import Evidence
from kg.queries.boards import boards_where
from kg.queries.doubts import REASONS
from kg.queries.leaderboard import scores_on


def doubted_cells(graph: KnowledgeGraph) -> dict[tuple[str, Evidence | None, str], str]:
    """Why results are to be checked, by their record's source, their cell and its text.

    Low confidence is no reason here, since the sync has its own threshold for that."""
    rows = graph.read(lambda index: [each.row for each in scores_on(index, boards_where(index))])
    doubts = {row.score_iri: row.doubt for row in rows if row.doubt and row.doubt != "confidence"}
    found = {}
    for paper in {row.paper_iri for row in rows if row.score_iri in doubts}:
        record = graph.papers.parts(paper)[0].stored
        for iri, result in zip(score_iris(paper, record), record.results, strict=True):
            if iri in doubts:
                found[record.source, result.evidence, result.printed] = REASONS[doubts[iri]]
    return found
