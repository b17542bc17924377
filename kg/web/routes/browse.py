"""Search, and the lists behind a task, a dataset or a model."""

from collections import defaultdict
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from kg.api.scores import NotFoundError
from kg.api.search import Found, SearchQuery
from kg.api.standings import standing_of
from kg.ontology.registry.placement import is_unspecified
from kg.queries.boards import heads, heads_on
from kg.queries.models import cross_checked, profile
from kg.web.rendering import Paging, page, parameters
from kg.web.site import CurrentSite, Site

router = APIRouter()

TASKS_SHOWN = 10
GROUPS_ON_A_PAGE = 50
RESULTS_ON_A_PAGE = 200


@router.get("/api/search", tags=["Browse"])
def search(site: CurrentSite, query: Annotated[SearchQuery, Query()]) -> Found:
    """Leaderboards, datasets, tasks, papers and models, with the counts of each facet."""
    return site.search(query)


def search_page(request: Request, site: Site) -> Response:
    query = parameters(request, SearchQuery)
    is_browsing = not query.q.strip() and query.kind in (None, "leaderboard")
    found = site.search(query, by_dataset=is_browsing)
    tasks = sorted(
        found.facets["task"].items(),
        key=lambda item: (item[0] != query.task, is_unspecified(item[0]), -item[1]),
    )
    return page(
        request,
        "search.html",
        query=query,
        found=found,
        is_browsing=is_browsing and found.kind == "leaderboard",
        totals=site.index.meta(),
        tasks=tasks if "all_tasks" in request.query_params else tasks[:TASKS_SHOWN],
        paging=Paging(query.page, query.size, found.total),
    )


def boards_page(request: Request, site: Site, kind: str, iri: str) -> Response | None:
    """A task's leaderboards by dataset, or a dataset's by task."""
    index, node = site.index, getattr(site.graph.iris, kind)
    with index.moment():
        names = index.rows("SELECT key, name FROM names WHERE kind = ?", kind)
        key, name = next((pair for pair in names if str(node(pair[0])) == iri), (None, None))
        if key is None or name is None:
            return None
        other = "dataset" if kind == "task" else "task"
        groups = defaultdict(list)
        for board in heads(index, "b.task = ?", key) if kind == "task" else heads_on(index, key):
            groups[getattr(board.name, other)].append(board)
        paging = Paging(parameters(request, SearchQuery).page, GROUPS_ON_A_PAGE, len(groups))
        shown = [
            (heading, [standing_of(index, board) for board in boards])
            for heading, boards in paging.of(list(groups.items()))
        ]
    context = {"kind": kind, "other": other, "name": name, "iri": iri}
    return page(request, "boards.html", groups=shown, paging=paging, **context)


@router.get("/models", include_in_schema=False)
def model_page(
    request: Request, site: CurrentSite, name: str, paper: str | None = None
) -> Response:
    with site.index.moment():
        if not (found := profile(site.index, name, paper and site.iri(paper))):
            raise NotFoundError(f'no result names a model "{name}"')
        paging = Paging(parameters(request, SearchQuery).page, RESULTS_ON_A_PAGE, len(found.scores))
        rows = cross_checked(site.index, paging.of(found.scores))
    papers = {each.row.paper_iri: each.row.paper for each in found.scores}
    context = {"profile": found, "papers": papers, "rows": rows, "paging": paging}
    return page(request, "model.html", name=name, **context)
