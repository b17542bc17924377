"""One change that an update brought, and the words for it."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from kg.ontology.support.plural import counted

Kind = Literal["first", "doubt", "ranking", "paper", "version"]

HEADINGS: dict[Kind, str] = {
    "first": "New first place",
    "doubt": "To be checked",
    "ranking": "New ranking",
    "paper": "New paper",
    "version": "New version",
}


@dataclass(frozen=True, kw_only=True)
class Place:
    """A score in a ranking, as it stood after the update."""

    ranking_iri: str
    task: str
    dataset: str
    metric: str
    rank: int | None = None
    model: str | None
    value: float
    score: str
    """The value as it is shown."""
    paper: str
    paper_iri: str
    score_iri: str | None = None
    """None for a score that a new version of its paper has replaced."""
    confidence: float | None = None
    page: int | None = None
    table: str | None = None
    row: str | None = None
    column: str | None = None
    doubt: str | None = None

    @property
    def ranking(self) -> str:
        return f"{self.dataset}, {self.metric}"

    @property
    def entrant(self) -> str:
        return f"{self.model or self.paper} with {self.score}"

    @property
    def evidence(self) -> str:
        parts = (
            self.table,
            self.page and f"p. {self.page}",
            self.row and f'row "{self.row}"',
            self.column and f'column "{self.column}"',
            self.confidence is not None and f"confidence {self.confidence:.2f}",
            self.doubt,
        )
        return ", ".join(str(part) for part in parts if part)


@dataclass(frozen=True, kw_only=True)
class News:
    kind: Kind
    time: str
    paper: str
    paper_iri: str
    url: str | None = None
    places: tuple[Place, ...] = ()
    """The top of the ranking or, for a paper, its best place in each of its rankings."""
    previous: Place | None = None
    """What was first before."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @property
    def headline(self) -> str:
        if self.kind in ("paper", "version"):
            return f"{HEADINGS[self.kind]}: {self.paper}"
        top = self.places[0]
        if self.kind in ("first", "doubt"):
            return f"{HEADINGS[self.kind]} on {top.ranking}: {top.entrant}"
        return f"{HEADINGS[self.kind]}: {top.ranking}{f', led by {top.entrant}' * bool(top.rank)}"

    @property
    def details(self) -> list[str]:
        if len(self.places) != 1:
            return [f"In {counted(len(self.places), 'ranking')}."]
        place = self.places[0]
        if self.kind in ("paper", "version"):
            rank = f"Place {place.rank}" if place.rank else "Listed"
            return [f"{rank} on {place.ranking}: {place.entrant}"]
        lines = [", ".join(filter(None, (f'"{self.paper}"', self.url, place.evidence)))]
        if self.previous:
            lines.append(f'Before: {self.previous.entrant}, in "{self.previous.paper}"')
        return lines
