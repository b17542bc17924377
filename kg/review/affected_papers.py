"""The papers that a correction changes, and so have to be written again."""

from kg.api.graph import KnowledgeGraph
from kg.ontology.corrections import (
    Correction,
    Linking,
    Merge,
    Orientation,
    Renaming,
    Retasking,
    inherited,
)
from kg.ontology.records import fold
from kg.queries.boards import boards_where
from kg.queries.index.papers import papers_using
from kg.queries.models import papers_naming


def reach(graph: KnowledgeGraph, correction: Correction) -> list[str]:
    if correction.paper:
        return [correction.paper]
    change, index = correction.change, graph.index
    changes = [change, *(other.change for other in graph.papers.corrections([None]))]
    match change:
        case Renaming():
            # Its results may since have taken any name that a renaming gives.
            every = (change, *(other.change for other in graph.papers.corrections()))
            given = [each.name for each in every if isinstance(each, Renaming)]
            return papers_naming(index, [change.model, *given])
        case Linking(link=link) if link.kind == "model":
            return papers_naming(index, [link.name])
        case Linking(link=link):
            stored = (board.name for board in boards_where(index))
            names = {name for name in stored if fold(getattr(name, link.kind)) == fold(link.name)}
        case Retasking():
            names = {b.name.folded() for b in boards_where(index) if change.is_on(b.name)}
        case Orientation(boards=()):
            heirs = [name for each in inherited(change, changes) for name in each.boards]
            return [*papers_using(index, metric=fold(change.metric)), *papers_using(index, heirs)]
        case Merge(boards=boards) | Orientation(boards=boards):
            names = {name.folded() for name in boards}
        case _:
            return []
    # Their results may since have moved on, from name to name.
    for other in changes:
        if isinstance(other, Merge) and names & {name.folded() for name in other.boards}:
            names.add(other.into.leaderboard.folded())
        elif isinstance(other, Retasking):
            names |= {
                name._replace(task=other.task).folded() for name in names if other.moves(name)
            }
    return papers_using(index, names)
