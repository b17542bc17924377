"""Search, and the lists behind a task, a dataset or a model."""

from collections import defaultdict
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from kg.review.scores import NotFoundError
from kg.web.findable import is_unspecified, model_key
from kg.web.rendering import Paging, page, parameters
from kg.web.search import Found, SearchQuery
from kg.web.site import CurrentSite, Site

router = APIRouter()

TASKS_SHOWN = 10
GROUPS_ON_A_PAGE = 50
RESULTS_ON_A_PAGE = 200


@router.get("/api/search", tags=["Browse"])
def search(site: CurrentSite, query: Annotated[SearchQuery, Query()]) -> Found:
    """Leaderboards, datasets, tasks, papers and models, with the counts of each facet."""
    return site.search.find(query)


def search_page(request: Request, site: Site) -> Response:
    query, index = parameters(request, SearchQuery), site.search
    found = index.find(query)
    tasks = sorted(
        found.facets["task"].items(),
        key=lambda item: (item[0] != query.task, is_unspecified(item[0]), -item[1]),
    )
    return page(
        request,
        "search.html",
        query=query,
        found=found,
        index=index,
        tasks=tasks if "all_tasks" in request.query_params else tasks[:TASKS_SHOWN],
        paging=Paging(query.page, query.size, found.total),
    )


def boards_page(request: Request, site: Site, kind: str, iri: str) -> Response | None:
    """A task's leaderboards by dataset, or a dataset's by task."""
    node, overview = getattr(site.graph.iris, kind), site.overview
    spellings = {getattr(board.name, kind) for board in overview.boards.values()}
    if (name := next((name for name in spellings if str(node(name)) == iri), None)) is None:
        return None
    other = "dataset" if kind == "task" else "task"
    groups = defaultdict(list)
    for standing in sorted(overview.standings.values(), key=lambda s: (-s.papers, s.board.name)):
        if any(getattr(member.name, kind) == name for member in standing.members):
            groups[getattr(standing.board.name, other)].append(standing)
    paging = Paging(parameters(request, SearchQuery).page, GROUPS_ON_A_PAGE, len(groups))
    shown = paging.of(list(groups.items()))
    context = {"kind": kind, "other": other, "name": name, "iri": iri, "overview": overview}
    return page(request, "boards.html", groups=shown, paging=paging, **context)


@router.get("/models", include_in_schema=False)
def model_page(request: Request, site: CurrentSite, name: str) -> Response:
    overview, wanted = site.overview, model_key(name)
    found = [
        (standing, entry)
        for standing in overview.standings.values()
        for entry in standing.entries
        if entry.model and model_key(entry.model) == wanted
    ]
    if not found:
        raise NotFoundError(f'no result names a model "{name}"')
    found.sort(key=lambda pair: (pair[0].board.name, pair[1].role == "baseline", -pair[1].value))
    paging = Paging(parameters(request, SearchQuery).page, RESULTS_ON_A_PAGE, len(found))
    shown = paging.of(found)
    return page(request, "model.html", name=name, rows=shown, paging=paging, overview=overview)
