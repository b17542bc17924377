"""Templates, in which all text is escaped, and the links between pages."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel

from kg.api.standings import shown_score
from kg.ontology.records.conditions import conditions_text
from kg.ontology.registry.models import read_model
from kg.queries.doubts import REASONS
from kg.queries.leaderboard import RankedRow
from kg.review.desk import CHOICES
from kg.web.site import site_of

Parameters = TypeVar("Parameters", bound=BaseModel)


@dataclass(frozen=True)
class Links:
    request: Request

    @property
    def root(self) -> str:
        return str(self.request.scope.get("root_path", ""))

    def id(self, iri: str) -> str:
        return str(iri).removeprefix(site_of(self.request).graph.iris.base)

    def __call__(self, path: str, /, **parameters: object) -> str:
        """To a path of the site, or to one of the store's IRIs."""
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        query = urlencode(given, doseq=True)
        return f"{self.root}/{quote(self.id(path).lstrip('/'))}{'?' if query else ''}{query}"

    def model(self, row: RankedRow) -> str:
        """A name such as "Ours" leads to the results of its own paper alone."""
        if not row.model:
            return self(row.paper_iri)
        paper = None if read_model(row.model).is_shared else self.id(row.paper_iri)
        return self("models", name=row.model, paper=paper)

    def here(self, path: str | None = None, /, **changed: object) -> str:
        """With this page's parameters, but for the changed ones, and from its first row."""
        query = self.request.query_params
        kept = {name: [*filter(None, query.getlist(name))] for name in query if name != "page"}
        path = path or self.request.url.path.removeprefix(self.root)
        return self(path, **{**kept, **changed})


@dataclass(frozen=True)
class Paging:
    number: int
    size: int
    total: int

    @property
    def last(self) -> int:
        return max((self.total + self.size - 1) // self.size, 1)

    @property
    def current(self) -> int:
        return min(self.number, self.last)

    @property
    def start(self) -> int:
        return (self.current - 1) * self.size

    def of(self, items: Sequence[Any]) -> Sequence[Any]:
        return items[self.start : self.start + self.size]


def parameters(request: Request, model: type[Parameters], lists: Iterable[str] = ()) -> Parameters:
    """A form also sends the fields that were left empty."""
    query = request.query_params
    given: dict[str, object] = {name: value for name, value in query.items() if value.strip()}
    given |= {name: list(filter(None, query.getlist(name))) for name in lists}
    return model.model_validate(given)


def page(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    site = site_of(request)
    shared = {"link": Links(request), "site": site, "writable": not site.options.read_only}
    html = _templates.get_template(template).render(**shared, **context)
    return HTMLResponse(html.encode(errors="replace"), status)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _is_web_link(text: str | None) -> bool:
    return bool(re.match(r"https?://", text or "", re.IGNORECASE))


def _shown(value: object) -> object:
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else value


_templates = Environment(
    loader=PackageLoader("kg.web"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(counted=counted, number=_shown, plain=vars, conditions=conditions_text)
_templates.globals.update(shown_score=shown_score, CHOICES=CHOICES, REASONS=REASONS)
_templates.tests.update(web_link=_is_web_link)
