"""Requests, and the table of what answers them."""

import re
from dataclasses import dataclass

from tests.loaders.orkg.standin.graph import Graph
from tests.loaders.orkg.standin.rules import Problem

JSON = "application/json"
PAPER = "application/vnd.orkg.paper.v2+json"
CONTRIBUTION = "application/vnd.orkg.contribution.v2+json"
ROUTES = []


@dataclass
class Request:
    graph: Graph
    query: dict
    body: object = None
    user: str | None = None
    crash_after: int | None = None
    """How many single writes of a contribution succeed before the server fails."""

    def thing(self, id, kind="resource", of_class=None):
        thing = self.graph.things.get(id)
        if not thing or thing.kind != kind or (of_class and of_class not in thing.classes):
            name = (of_class or kind).lower()
            raise Problem(404, f"{name}_not_found", f'"{id}" not found.')
        return thing


@dataclass
class Location:
    """The reply to a write, which has no body."""

    path: str


def route(method, pattern, media_type=JSON):
    def register(handler):
        path = re.compile(pattern.replace("{id}", "([a-zA-Z0-9:_-]+)"))
        ROUTES.append((method, path, media_type, handler))
        return handler

    return register


def check_modifiable(item):
    if not item.modifiable:
        raise Problem(403, "not_modifiable", f'"{item.id}" is not modifiable.')


def check_owner(request, thing):
    if thing.created_by != request.user:
        raise Problem(403, "neither_owner_nor_curator", "Insufficient permissions.")
