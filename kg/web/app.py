"""Puts the routes together, and turns errors into pages or JSON."""

from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from kg.api.scores import ConflictError, NotFoundError
from kg.ontology.support.errors import KgError, UnreadablePaperError, UsageError
from kg.queries.names import UnknownNameError
from kg.web.guard import Guard
from kg.web.rendering import page
from kg.web.routes import (
    browse,
    comparisons,
    leaderboards,
    news,
    papers,
    queries,
    resources,
    review,
    sheets,
    tables,
    uploads,
)
from kg.web.site import Site

_STATUS: dict[type[Exception], int] = {
    NotFoundError: 404,
    UnknownNameError: 404,
    ConflictError: 409,
    UsageError: 400,
    UnreadablePaperError: 422,
}


def create_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="leaderboard-kg",
        summary="Results from papers, each leading back to its cell.",
        version=version("leaderboard-kg"),
        # FastAPI's own pages for the API load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for module in (
        browse,
        leaderboards,
        comparisons,
        news,
        papers,
        tables,
        review,
        sheets,
        uploads,
        queries,
        resources,
    ):
        app.include_router(module.router)
    for kind in (KgError, OSError, HTTPException, RequestValidationError, ValidationError):
        app.add_exception_handler(kind, _explain)
    if origins := site.options.cors_origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"])
    app.add_middleware(Guard, options=site.options, base_iri=site.graph.iris.base)
    return app


def _explain(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError | ValidationError):
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if part not in ("query", "body"))
        status, message = 422, f"{place or 'the request'}: {first['msg']}"
    else:
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 503)
        message = str(error)
    message = message.encode(errors="replace").decode()
    path = request.url.path.removeprefix(request.scope.get("root_path", ""))
    if path == "/sparql":
        return PlainTextResponse(f"{message}\n", status, headers)
    if path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": message}, status, headers)
    return page(request, "error.html", status, heading=HTTPStatus(status).phrase, message=message)
