"""The parts of ORKG's replies that are read. Other fields are ignored."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field

from kg.loaders.orkg.vocabulary import ID_PATTERN

Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
Item = TypeVar("Item", bound=BaseModel)


class Listable(BaseModel, frozen=True):
    visibility: str | None = None

    @property
    def is_listed(self) -> bool:
        """Curators unlist or delete what is wrong, and ORKG's search still returns it."""
        return self.visibility not in ("UNLISTED", "DELETED")


class Thing(Listable, frozen=True):
    """A resource, literal, predicate or class."""

    id: Id
    label: str = ""
    classes: tuple[str, ...] = ()
    datatype: str | None = None
    """Only literals have one."""
    created_by: str | None = None
    created_at: str = ""
    shared: int = 0
    """How many statements point at it."""


class Statement(BaseModel, frozen=True):
    id: Id
    subject: Thing
    predicate: Thing
    object: Thing
    created_by: str | None = None


class Author(BaseModel):
    name: str
    id: str | None = None


class Publication(BaseModel):
    published_year: int | None = None
    published_month: int | None = None
    published_in: object = None
    url: str | None = None


class OrkgPaper(Listable, frozen=True):
    id: Id
    title: str
    identifiers: dict[str, list[str]] = {}
    authors: list[Author] = []
    publication_info: Publication = Publication()
    created_by: str | None = None
    published: bool = False
    """A frozen version."""


class BenchmarkSummary(BaseModel):
    research_problem: Thing


class Row(BaseModel, frozen=True):
    """Of a leaderboard."""

    paper_id: Id
    metric: str | None = None
    score: str | None = None
    model_id: Id | None = None
    model_name: str | None = None
    code_urls: tuple[str, ...] = ()


class PageInfo(BaseModel):
    total_pages: int


class Page(BaseModel, Generic[Item]):
    content: list[Item]
    page: PageInfo
