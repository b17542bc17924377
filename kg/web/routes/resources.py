"""Every IRI under the store's base, as a page or as RDF."""

import io
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from rdflib import URIRef

from kg.api.scores import NotFoundError
from kg.loaders.formats.rdf_files import write_rdf
from kg.ontology.rdf.namespaces import PREFIXES
from kg.ontology.rdf.terms import Triple, ntriples, term_text
from kg.queries.boards import heads
from kg.web.negotiation import best_type
from kg.web.rendering import page
from kg.web.routes.browse import boards_page, search_page
from kg.web.routes.leaderboards import leaderboard_page
from kg.web.routes.papers import paper_page, score_page
from kg.web.routes.queries import GRAPH_TYPES
from kg.web.site import CurrentSite, Site

router = APIRouter()

MAX_INCOMING = 10_000
MAX_SHOWN = 500

_FORMATS = {"text/html": "html", **{media_type: name for name, media_type in GRAPH_TYPES.items()}}


@router.api_route("/{id:path}", methods=["GET", "HEAD"], include_in_schema=False)
def resource(request: Request, site: CurrentSite, id: str, format: str | None = None) -> Response:
    chosen = best_type(request.headers.get("accept"), [*_FORMATS, "application/json"])
    format = format or (chosen and _FORMATS.get(chosen, "jsonld"))
    if format is None or format not in _FORMATS.values():
        raise HTTPException(406, f"the formats are {', '.join(_FORMATS.values())}")
    iri = site.iri(id.rstrip("/"))
    if format == "html":
        response = _own_page(request, site, iri) or _triples_page(request, site, iri)
    else:
        write_rdf(
            [(None, ntriples(_description(site, iri)).encode())], data := io.BytesIO(), format
        )
        response = Response(data.getvalue(), media_type=GRAPH_TYPES[format])
    response.headers["Vary"] = "Accept"
    return response


def _own_page(request: Request, site: Site, iri: str) -> Response | None:
    iris = site.graph.iris
    path = iri.removeprefix(iris.base).split("/")
    if path == [""]:
        return search_page(request, site)
    if path[0] == "leaderboard":
        return leaderboard_page(request, site, iri)
    if path[0] == "ranking":
        ids = site.index.column("SELECT DISTINCT ranking FROM boards")
        found = heads(site.index, "b.ranking IN ?", [i for i in ids if str(iris.ranking(i)) == iri])
        return leaderboard_page(request, site, found[0].iri) if found else None
    if path[0] in ("task", "dataset"):
        return boards_page(request, site, path[0], iri)
    if path[0] == "paper" and len(path) == 3:
        return paper_page(request, site, iri)
    if path[0] == "paper" and len(path) == 5 and path[3] == "score":
        return score_page(request, site, iri)
    return None


def _description(site: Site, iri: str) -> list[Triple]:
    """A paper or graph whole; of anything else, its own triples and those that point to it."""
    store, iris, node = site.graph.store, site.graph.iris, URIRef(iri)
    is_paper = site.has_paper(iri)
    with store.hold():
        if is_paper or iri.startswith(iris.graphs):
            found = store.triples(iris.paper_graph(iri) if is_paper else node)
        else:
            found = _around(site, node)
    if not found:
        raise NotFoundError("there is nothing at this address")
    return found


def _around(site: Site, node: URIRef) -> list[Triple]:
    own = _own(site, node)
    parts = {o for *_, o in own if type(o) is URIRef and str(o).startswith(f"{node}/")}
    incoming = [(row["s"], row["p"], node) for row in _rows(site, f"?s ?p {term_text(node)}")]
    return list(dict.fromkeys([*own, *(t for part in parts for t in _own(site, part)), *incoming]))


def _own(site: Site, node: URIRef) -> list[Triple]:
    return [(node, row["p"], row["o"]) for row in _rows(site, f"{term_text(node)} ?p ?o")]


def _rows(site: Site, pattern: str) -> list[dict[str, Any]]:
    query = f"SELECT DISTINCT * WHERE {{ GRAPH ?g {{ {pattern} }} }} LIMIT {MAX_INCOMING}"
    rows = site.graph.store.query(query).bindings
    return [row for row in rows if str(row["g"]).startswith(site.graph.iris.graphs)]


def _triples_page(request: Request, site: Site, iri: str) -> Response:
    triples = sorted(_description(site, iri), key=lambda t: (str(t[0]) != iri, *map(str, t)))
    return page(
        request,
        "resource.html",
        iri=iri,
        triples=triples[:MAX_SHOWN],
        total=len(triples),
        compact=_compact,
        is_iri=lambda term: type(term) is URIRef,
    )


def _compact(iri: str) -> str:
    found = (f"{p}:{iri[len(space) :]}" for p, space in PREFIXES.items() if iri.startswith(space))
    return next(found, str(iri))
