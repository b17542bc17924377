"""A paper's scores as the graph shows them, each with the cell and the verdicts behind it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from rdflib import URIRef

from kg.api.graph import KnowledgeGraph
from kg.ontology.corrections import Correction, Slot, judged_slots
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.parts import Part
from kg.ontology.rdf.terms import digest, is_iri
from kg.ontology.rdf.to_rdf import score_iris
from kg.ontology.records import Paper, PaperRecord, Result
from kg.ontology.records.identity import import_source
from kg.ontology.support.errors import KgError
from kg.queries.index import papers
from kg.queries.index.rows import SHORT_ID_LENGTH


class NotFoundError(KgError):
    pass


class ConflictError(KgError):
    """The store is not as the caller saw it, or another correction is in the way."""


def full_iri(iris: Iris, name: str) -> URIRef:
    """From an IRI of the store, or its part after the base."""
    iri = name if name.startswith(iris.base) else iris.base + name.lstrip("/")
    if not is_iri(iri):
        raise NotFoundError(f'there is nothing called "{name}" in the store')
    return URIRef(iri)


@dataclass(frozen=True)
class Score:
    iri: str
    paper: str
    result: Result
    part: Part
    slots: list[Slot]
    """Of the whole record."""
    slot: Slot
    judged: Result
    """The result in its slot, before any merge of leaderboards."""

    @property
    def version(self) -> str:
        """Changes with the result, so that nobody passes a verdict on what they have not seen."""
        return digest(repr(self.result))


@dataclass(frozen=True)
class StoredPaper:
    iri: str
    parts: list[Part]
    corrections: list[Correction]
    """All that bear on it, those of leaderboards included."""

    @property
    def paper(self) -> Paper:
        return self.parts[0].stored.paper

    @property
    def version(self) -> str:
        """Of its description."""
        return digest(repr(self.paper))

    @property
    def title(self) -> str:
        paper = self.paper
        return paper.title or paper.arxiv_id or paper.doi or paper.url or "Untitled paper"

    @property
    def extracted(self) -> Part | None:
        return next((part for part in self.parts if import_source(part.received) is None), None)

    @property
    def record(self) -> PaperRecord:
        """The one that was read from a file, if any was."""
        return (self.extracted or self.parts[0]).stored

    @property
    def warnings(self) -> list[str]:
        return [warning for part in self.parts for warning in part.stored.warnings]

    @property
    def history(self) -> list[Correction]:
        return [correction for correction in self.corrections if correction.paper]

    def slots(self, part: Part) -> list[Slot]:
        return self._slots[id(part)]

    @cached_property
    def _slots(self) -> dict[int, list[Slot]]:
        received = {id(part): replace(part.received, paper=self.paper) for part in self.parts}
        return {key: judged_slots(each, self.corrections)[0] for key, each in received.items()}

    @cached_property
    def scores(self) -> list[Score]:
        scores = []
        for part in self.parts:
            slots = self.slots(part)
            judged = [(slot, result) for slot in slots for result in slot.results]
            if len(judged) != len(part.stored.results):
                raise ConflictError(
                    f"<{self.iri}> was written without its corrections; `kg build --force` on "
                    "its file applies them"
                )
            shown = zip(score_iris(self.iri, part.stored), part.stored.results, judged, strict=True)
            scores += [Score(str(iri), self.iri, r, part, slots, *rest) for iri, r, rest in shown]
        return scores

    def table_mates(self, score: Score) -> list[Score]:
        """The other results of its table on its leaderboard and split: most often its column."""

        def place(result: Result) -> object:
            cell = result.evidence
            return cell and cell.table and (cell.table, result.leaderboard, result.split)

        wanted = place(score.result)
        return [s for s in self.scores if wanted and s is not score and place(s.result) == wanted]

    def mates_version(self, score: Score) -> str:
        return digest(*(mate.version for mate in self.table_mates(score)))

    def score(self, iri: str) -> Score:
        if found := next((score for score in self.scores if score.iri == str(iri)), None):
            return found
        if rejection := self.rejection(iri):
            raise NotFoundError(
                f"this score is no longer in the store ({rejection.by}: {rejection.summary})"
            )
        raise NotFoundError("this score is no longer in the store; it may have been changed")

    def rejection(self, iri: str) -> Correction | None:
        """The correction that emptied the cell of the score that had this IRI."""
        for part in self.parts:
            for slot in self.slots(part):
                if slot.history and not slot.results:
                    alone = replace(part.received, results=(slot.cell,))
                    if str(iri) in score_iris(self.iri, alone):
                        return slot.history[-1]
        return None


def read_paper(graph: KnowledgeGraph, iri: str) -> StoredPaper:
    def read() -> StoredPaper:
        if not (parts := graph.papers.parts(URIRef(iri))):
            raise NotFoundError(f"there is no paper <{iri}> in the store")
        return StoredPaper(str(iri), parts, graph.papers.corrections([iri, None]))

    return graph.index.recovering(read)


def find_score(graph: KnowledgeGraph, name: str) -> tuple[StoredPaper, Score]:
    """By its IRI, the part of that after the base, or its short id."""
    name = name.strip().strip("<>")
    if re.fullmatch(f"[0-9a-f]{{{SHORT_ID_LENGTH}}}", name.lower()):
        name = graph.read(lambda index: papers.score_with_id(index, name)) or name
    if "/score/" not in name:
        raise NotFoundError(f'there is no score "{name}"; `kg review` lists the ids')
    iri = full_iri(graph.iris, name)
    paper = read_paper(graph, iri.rpartition("/score/")[0])
    return paper, paper.score(iri)
