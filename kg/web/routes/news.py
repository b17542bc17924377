"""What the updates brought: a page, JSON, and Atom feeds."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from kg.batch.follow.journal import open_journal
from kg.batch.follow.news import News
from kg.web.atom import atom_feed
from kg.web.rendering import Links, Paging, page, parameters
from kg.web.site import CurrentSite, Site

router = APIRouter()

NEWS_ON_A_PAGE = 100
NEWS_IN_A_FEED = 200


class NewsQuery(BaseModel):
    ranking: str | None = Field(None, description="Its IRI, or the part of that after the base.")
    page: int = Field(1, ge=1, le=1_000_000)


@router.get("/api/news", tags=["Browse"])
def news(site: CurrentSite, query: Annotated[NewsQuery, Query()]) -> list[News]:
    """New papers, rankings and first places, as `kg update` found them. The latest come first."""
    return _news(site, query, NEWS_ON_A_PAGE)[0]


@router.get("/news", include_in_schema=False)
def news_page(request: Request, site: CurrentSite) -> Response:
    query = parameters(request, NewsQuery)
    found, total = _news(site, query, NEWS_ON_A_PAGE)
    with open_journal(site.graph) as journal:
        checked = max((follow.checked or "" for follow in journal.follows()), default="")
    paging = Paging(query.page, NEWS_ON_A_PAGE, total)
    context = {"heading": _heading(site, query), "checked": checked, "query": query}
    return page(request, "news.html", news=found, paging=paging, **context)


@router.get("/news.atom", tags=["Browse"], response_class=Response)
def news_feed(
    request: Request, site: CurrentSite, query: Annotated[NewsQuery, Query()]
) -> Response:
    """The same as an Atom feed, of the whole store or of one ranking."""
    link, origin = Links(request), f"{request.url.scheme}://{request.url.netloc}"
    content = atom_feed(
        id=f"{_ranking(site, query) or site.graph.iris.base}#news",
        title=_heading(site, query),
        news=_news(site, query, NEWS_IN_A_FEED)[0],
        feed_url=origin + link("news.atom", ranking=query.ranking),
        page_url=origin + link("news", ranking=query.ranking),
        url_of=lambda iri: origin + link(iri),
    )
    return Response(content, media_type="application/atom+xml")


def _ranking(site: Site, query: NewsQuery) -> str | None:
    return site.board(query.ranking).ranking if query.ranking else None


def _heading(site: Site, query: NewsQuery) -> str:
    name = site.board(query.ranking).name if query.ranking else None
    return f"News of {name.dataset}, {name.metric}" if name else "News"


def _news(site: Site, query: NewsQuery, size: int) -> tuple[list[News], int]:
    """Without the papers that have been removed since."""
    ranking, held = _ranking(site, query), set(map(str, site.graph.papers.all()))
    with open_journal(site.graph) as journal:
        found, total = journal.news(ranking, size, (query.page - 1) * size)
    return [
        replace(item, places=tuple(p for p in item.places if ranking in (None, p.ranking_iri)))
        for item in found
        if item.paper_iri in held
    ], total
