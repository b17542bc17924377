"""Methods by benchmarks: the page, its JSON, and its downloads."""

import io
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from kg.ontology.records.conditions import parse_conditions
from kg.queries.names import UnknownNameError
from kg.views.tables.comparison import ComparisonTable
from kg.web.downloads import download
from kg.web.json_answer import json_answer
from kg.web.rendering import page, parameters
from kg.web.site import CurrentSite, Site

router = APIRouter(tags=["Browse"])

_LISTS = ("dataset", "paper", "model", "metric", "condition")


class ComparisonQuery(BaseModel):
    dataset: list[str] = Field([], description="By default, those that the others share.")
    paper: list[str] = Field([], description="An IRI, arXiv id, DOI or title. Repeatable.")
    model: list[str] = Field([], description="A model, family, method or base model. Repeatable.")
    metric: list[str] = Field([], description="By default, the most reported. Repeatable.")
    condition: list[str] = Field([], description="Such as shots=0 or ratio=25%. Repeatable.")
    baselines: bool = Field(False, description="Also what papers quote for comparison.")
    all: bool = Field(False, description="Also ablations, later tables, and what is to be checked.")


class ComparisonDownload(ComparisonQuery):
    format: Literal["csv", "json", "markdown", "latex", "bibtex"] = "csv"


def _comparison(site: Site, query: ComparisonQuery) -> ComparisonTable:
    return site.graph.compare(
        query.dataset,
        papers=[site.iri(name) if name.startswith("paper/") else name for name in query.paper],
        models=query.model,
        metrics=query.metric,
        conditions=parse_conditions("; ".join(query.condition)),
        baselines=query.baselines,
        all_rows=query.all,
    )


@router.get("/api/compare")
def compare(site: CurrentSite, query: Annotated[ComparisonQuery, Query()]) -> Response:
    """Methods by benchmarks, as `kg compare --format json` gives them."""
    return json_answer(_comparison(site, query).to_dict())


@router.get("/api/compare/download", response_class=Response)
def download_comparison(
    site: CurrentSite, query: Annotated[ComparisonDownload, Query()]
) -> Response:
    """A comparison, or the BibTeX entries that its LaTeX cites, as a file."""
    comparison = _comparison(site, query)
    if query.format == "bibtex":
        return download(comparison.to_bibtex(), "comparison", query.format)
    comparison.write(query.format, text := io.StringIO())
    return download(text.getvalue(), "comparison", query.format)


@router.get("/compare", include_in_schema=False)
def comparison_page(request: Request, site: CurrentSite) -> Response:
    query = parameters(request, ComparisonQuery, _LISTS)
    comparison, problem, status = None, None, 200
    try:
        if query.dataset or query.paper or query.model:
            comparison = _comparison(site, query)
    except UnknownNameError as error:
        problem, status = str(error), 404
    return page(request, "compare.html", status, query=query, table=comparison, problem=problem)
