"""The SPARQL 1.1 Protocol endpoint, the query page, and the pages that describe the API."""

import re
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import parse_qsl

import anyio
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse
from starlette.datastructures import QueryParams

from kg.api.sparql.runner import MAX_RUNNING, Query
from kg.ontology.rdf.sparql import query_form
from kg.ontology.rdf.terms import iri, to_term
from kg.ontology.support.errors import UsageError
from kg.queries.boards import NoRankingError
from kg.queries.canned import CannedQuery, canned_queries, canned_query
from kg.queries.leaderboard import leaderboard
from kg.web.negotiation import best_type
from kg.web.rendering import Links, page
from kg.web.site import CurrentSite, Site

router = APIRouter()

ROW_TYPES = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
GRAPH_TYPES = {
    "turtle": "text/turtle",
    "ntriples": "application/n-triples",
    "jsonld": "application/ld+json",
    "rdfxml": "application/rdf+xml",
}
_PLAIN_TYPES = {"application/json": ("json", "jsonld"), "application/xml": ("xml", "rdfxml")}
_READ_ONLY = "this endpoint only reads; updates are refused"
_ENDPOINT: dict[str, Any] = {
    "tags": ["Queries"],
    "response_class": Response,
    "responses": {200: {"content": {t: {} for t in (*ROW_TYPES.values(), *GRAPH_TYPES.values())}}},
}


@router.get("/sparql", **_ENDPOINT)
async def sparql(request: Request, site: CurrentSite, query: str | None = None) -> Response:
    """A read query, by the SPARQL 1.1 Protocol. Without one, the service description."""
    if query is None and "update" not in request.query_params:
        if best_type(request.headers.get("accept"), ["text/turtle", "text/html"]) == "text/html":
            return RedirectResponse(Links(request)("query"), 303)
        return Response(_SERVICE, media_type="text/turtle")
    return await _answer(request, site, request.query_params)


@router.post("/sparql", **_ENDPOINT)
async def sparql_by_post(request: Request, site: CurrentSite) -> Response:
    """The same, as a form with the field `query` or as `application/sparql-query`."""
    sent = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        body = (await request.body()).decode("utf-8-sig")
        if sent == "application/x-www-form-urlencoded":
            fields = parse_qsl(body, errors="strict")
        elif sent in ("application/sparql-query", "application/sparql-update"):
            fields = [(sent.rpartition("-")[2], body)]
        else:
            raise HTTPException(415, "send a form, or application/sparql-query")
    except UnicodeDecodeError:
        raise UsageError("the query is not in UTF-8") from None
    return await _answer(request, site, QueryParams([*request.query_params.multi_items(), *fields]))


async def _answer(request: Request, site: Site, fields: QueryParams) -> Response:
    if "update" in fields:
        raise HTTPException(403, _READ_ONLY)
    if len(fields.getlist("query")) != 1:
        raise UsageError("send exactly one query")
    is_graph = query_form(fields["query"]) in ("CONSTRUCT", "DESCRIBE")
    types = GRAPH_TYPES if is_graph else ROW_TYPES
    chosen = types.get(fields.get("format", "")) or best_type(
        request.headers.get("accept"), [*types.values(), *_PLAIN_TYPES]
    )
    if chosen is None:
        raise HTTPException(406, f"this answer comes as {', '.join(types.values())}")
    media_type = types[_PLAIN_TYPES[chosen][is_graph]] if chosen in _PLAIN_TYPES else chosen
    graphs = (fields.getlist(f"{kind}-graph-uri") for kind in ("default", "named"))
    query = Query(fields["query"], media_type, *([g for g in some if g] for some in graphs))
    # Queries wait here, not in the threads that serve the pages.
    if not hasattr(request.app.state, "query_turns"):
        request.app.state.query_turns = anyio.CapacityLimiter(MAX_RUNNING)
    answer = await anyio.to_thread.run_sync(
        site.queries.run, query, limiter=request.app.state.query_turns
    )
    return StreamingResponse(_chunks(answer), media_type=media_type, headers={"Vary": "Accept"})


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(1 << 18):
            yield chunk


_SERVICE = """\
@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
@prefix formats: <http://www.w3.org/ns/formats/> .

<#service> a sd:Service ;
  sd:endpoint <> ;
  sd:supportedLanguage sd:SPARQL11Query ;
  sd:feature sd:UnionDefaultGraph ;
  sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML,
    formats:SPARQL_Results_CSV, formats:SPARQL_Results_TSV,
    formats:Turtle, formats:N-Triples, formats:JSON-LD, formats:RDF_XML .
"""


@router.get("/api/queries", tags=["Queries"])
def list_queries() -> list[CannedQuery]:
    """The canned queries, with their parameters and their text."""
    return list(canned_queries().values())


@router.get("/api/queries/{name}", **_ENDPOINT)
async def run_query(name: str, request: Request, site: CurrentSite) -> Response:
    """Runs a canned query. Its parameters go in the URL, and it answers as `/sparql` does."""
    values = dict(request.query_params)
    format, name = values.pop("format", ""), canned_query(name).name
    text = await anyio.to_thread.run_sync(lambda: site.graph.query_text(name, **values))
    return await _answer(request, site, QueryParams(query=text, format=format))


@router.get("/query", include_in_schema=False)
def query_page(request: Request, site: CurrentSite, example: str = "leaderboards") -> Response:
    chosen = canned_query(example)
    text = request.query_params.get("query") or with_examples_from_the_store(site, chosen)
    return page(request, "query.html", examples=canned_queries(), chosen=chosen, text=text)


def with_examples_from_the_store(site: Site, query: CannedQuery) -> str:
    """So that every example has an answer, whichever papers the store holds."""
    try:
        fullest = site.read(leaderboard)
    except NoRankingError:
        return query.text
    row = [*fullest.rows, *fullest.to_be_checked][0]
    terms = {name: to_term(getattr(fullest, name)) for name in ("task", "dataset", "metric")}
    terms |= {"paper": iri(row.paper_iri), "score": iri(row.score_iri)}
    terms |= {"model": to_term(row.model or "")}
    text = query.bind(
        {p.name: terms[p.name] for p in query.parameters if p.required and p.name in terms}
    )
    return re.sub(r"(?m)^(#\n)?(# param .*\n)+", "", text)


@router.get("/api", include_in_schema=False)
def api_page(request: Request) -> Response:
    description = request.app.openapi()
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            route = {"parameters": [], **operation, "path": path, "method": method.upper()}
            groups.setdefault(operation["tags"][0], []).append(route)
    return page(request, "api.html", groups=groups)
