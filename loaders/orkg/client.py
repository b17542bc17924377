"""ORKG's REST API, as of version 0.102."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Self

import requests
from pydantic import ValidationError

from kg.loaders.orkg.errors import LoginError, RejectedError, UncertainWriteError
from kg.loaders.orkg.login import Credentials, Login
from kg.loaders.orkg.replies import Item, OrkgPaper, Page, Statement, Thing
from kg.loaders.orkg.transport import Pace, Transport, checked_url
from kg.loaders.orkg.vocabulary import ID_PATTERN
from kg.ontology.support.errors import KgError

PAGE_SIZE = 2_500
"""The most that ORKG gives."""
BY_AGE = ("created_at", "id")
HOPS_TO_A_SCORE = 4
MAX_DETAIL_LENGTH = 300


class Client:
    """Reads are repeated until they succeed. A write in doubt raises UncertainWriteError."""

    def __init__(self, host: str, pace: Pace, credentials: Credentials | None = None) -> None:
        self.host = checked_url(host, "the host")
        self.pace = pace
        self._transport = Transport(self.pace)
        self._terms: dict[str, bool] = {}
        self._login = Login(self._transport, credentials) if credentials else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    @cached_property
    def account(self) -> str | None:
        """What `created_by` holds for our writes. Logs in; None without credentials."""
        return self.get(Thing, "/api/user").id if self._login else None

    def get(self, shape: type[Item], path: str, **query: str | int | list[str]) -> Item:
        reply = self._send("GET", path, params=query)
        try:
            return shape.model_validate_json(reply.content)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "reply"
            raise KgError(
                f"{self.host}{path} does not answer as ORKG 0.102 does ({place}: {first['msg']})"
            ) from None

    def find(self, shape: type[Item], path: str) -> Item | None:
        try:
            return self.get(shape, path)
        except RejectedError as error:
            if error.status == 404:
                return None
            raise

    def has(self, term: str) -> bool:
        """Such as `classes/Model`. Each is asked for once."""
        if term not in self._terms:
            self._terms[term] = self.find(Thing, f"/api/{term}") is not None
        return self._terms[term]

    def listing(self, shape: type[Item], path: str, **query: str | int) -> Iterator[Item]:
        """Oldest first. Without a fixed order, pages repeat some items and miss others."""
        for page in self._pages(shape, path, BY_AGE, query):
            yield from page.content

    def summary(self, shape: type[Item], path: str, order: Sequence[str]) -> list[Item]:
        """For the benchmark pages, which have no ids and sort by the names in their queries.

        Those names are no part of the documented API, so they are sent only if one page is too few.
        """
        first = next(self._pages(shape, path, (), {}))
        pages = [first] if first.page.total_pages <= 1 else self._pages(shape, path, order, {})
        return [item for page in pages for item in page.content]

    def _pages(
        self, shape: type[Item], path: str, order: Sequence[str], query: dict[str, str | int]
    ) -> Iterator[Page[Item]]:
        page_shape: type[Page[Item]] = Page[shape]  # type: ignore[valid-type]
        sort = [f"{key},asc" for key in order]
        for number in count():
            page = self.get(page_shape, path, **query, sort=sort, page=number, size=PAGE_SIZE)
            yield page
            # Leaderboards count their rows before merging them, so the total can be too high.
            if not page.content or number + 1 >= page.page.total_pages:
                return

    def resources(self, of_class: str, **query: str) -> list[Thing]:
        return list(self.listing(Thing, "/api/resources", **query, include=of_class))

    def named(self, of_class: str, label: str) -> list[Thing]:
        """The listed ones."""
        found = self.resources(of_class, q=label, exact="true")
        return [thing for thing in found if thing.is_listed]

    def statements(self, **query: str) -> list[Statement]:
        return list(self.listing(Statement, "/api/statements", **query))

    def subgraph(self, contribution: str) -> list[Statement]:
        path = f"/api/things/{contribution}/subgraph"
        return list(self.listing(Statement, path, max_hops=HOPS_TO_A_SCORE))

    def papers(self, **query: str) -> list[OrkgPaper]:
        """The listed ones, without the frozen versions, which take no contributions."""
        found = self.listing(OrkgPaper, "/api/papers", **query, published="false")
        return [paper for paper in found if paper.is_listed]

    def create(self, path: str, body: dict[str, Any]) -> str:
        """The new id."""
        location = self._send("POST", path, json=_marked(path, body)).headers.get("Location", "")
        if match := re.search(f"/({ID_PATTERN})$", location):
            return match[1]
        raise UncertainWriteError(f"the reply to POST {path} names no id")

    def update(self, path: str, body: dict[str, Any]) -> None:
        self._send("PUT", path, json=_marked(path, body))

    def delete(self, path: str) -> None:
        self._send("DELETE", path)

    def _send(self, method: str, path: str, **request: Any) -> requests.Response:
        reply = self._send_with_token(method, path, request)
        if reply.status_code == 401 and self._login:
            self._login.discard_token()
            reply = self._send_with_token(method, path, request)
        if reply.status_code == 401:
            raise LoginError(
                f"{self.host} does not accept the token; check that the token URL is this host's"
                if self._login
                else f"{self.host} asks for a login; set ORKG_USERNAME and ORKG_PASSWORD"
            )
        if reply.is_redirect:
            raise KgError(f"{self.host}{path} redirects to {reply.headers['Location']}")
        if not reply.ok:
            raise _rejection(method, path, reply)
        return reply

    def _send_with_token(
        self, method: str, path: str, request: dict[str, Any]
    ) -> requests.Response:
        headers = {"Accept": _media_type(path)}
        if method != "GET":
            headers["Content-Type"] = headers["Accept"]
        if self._login:
            headers["Authorization"] = f"Bearer {self._login.token()}"
        return self._transport.send(
            method, self.host + path, repeatable=method == "GET", headers=headers, **request
        )


def _marked(path: str, body: dict[str, Any]) -> dict[str, Any]:
    """Literals and statements have no such field, and ORKG refuses one that it does not know."""
    takes_it = path.startswith(("/api/resources", "/api/papers"))
    return body | {"extraction_method": "AUTOMATIC"} if takes_it else body


def _media_type(path: str) -> str:
    if path.endswith("/contributions"):
        return "application/vnd.orkg.contribution.v2+json"
    if path.startswith("/api/papers"):
        return "application/vnd.orkg.paper.v2+json"
    return "application/json"


def _rejection(method: str, path: str, reply: requests.Response) -> RejectedError:
    """From problem JSON (RFC 9457), or from the status alone where a proxy answered."""
    try:
        problem = reply.json()
        details = [f"{error['pointer']}: {error['detail']}" for error in problem.get("errors", [])]
        detail = "; ".join(details) or problem.get("detail") or problem.get("title") or ""
        kind = problem.get("type", "").removeprefix("orkg:problem:")
    except (ValueError, KeyError, TypeError, AttributeError):
        detail, kind = "", ""
    message = f"ORKG refused {method} {path} (HTTP {reply.status_code})"
    message += f": {str(detail)[:MAX_DETAIL_LENGTH]}" if detail else ""
    return RejectedError(message, reply.status_code, kind)
