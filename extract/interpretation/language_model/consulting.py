"""Asks the language model about each table of a paper."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from kg.extract.document import Document
from kg.extract.interpretation.form import Interpretation
from kg.extract.interpretation.language_model.answer import Form
from kg.extract.interpretation.language_model.cache import CachedAnswer
from kg.extract.interpretation.language_model.client import (
    BadAnswerError,
    UnavailableError,
    complete,
)
from kg.extract.interpretation.language_model.endpoint import Endpoint
from kg.extract.interpretation.language_model.grid import Grid
from kg.extract.interpretation.language_model.links import without_contrary_links
from kg.extract.interpretation.language_model.naming import NamedDatasets
from kg.extract.interpretation.language_model.prompt import messages
from kg.extract.interpretation.language_model.revision import Reviser
from kg.extract.interpretation.linking.catalog import Catalog
from kg.extract.interpretation.stages import LinkedPaper

MAX_LINES = 200


@dataclass(frozen=True)
class LanguageModel:
    endpoint: Endpoint
    seconds: float
    """For all tables of one paper."""
    catalog: Catalog
    cache: Path | None = None

    def consult(self, paper: LinkedPaper) -> LinkedPaper:
        """Where there is no answer, the shipped interpretation stands."""
        document, interpreted, registry = paper.document, paper.interpreted, self.catalog.registry
        named = NamedDatasets(document, interpreted, registry)
        interview = _Interview(self, document, Reviser(registry, named, self.endpoint.name))
        answered: dict[int, Interpretation] = {}
        left, has_failed = defaultdict[str, list[str]](list), False
        for shipped in interpreted.tables:
            label, grid = document.tables[shipped.table].label, Grid.of(shipped)
            if len(grid) > MAX_LINES:
                left[f"it is not asked about more than {MAX_LINES} rows and columns"].append(label)
                continue
            try:
                answered[shipped.table] = interview.ask(shipped, grid)
            except (BadAnswerError, UnavailableError) as error:
                left[str(error)].append(label)
                has_failed = True
        tables = [answered.get(each.table, each) for each in interpreted.tables]
        decisions = without_contrary_links(
            paper.decisions, interpreted.proposal.claims, answered.values(), self.catalog.ranking
        )
        warnings = [
            f"{', '.join(labels)}: interpreted without the language model ({cause})"
            for cause, labels in left.items()
        ]
        revised = replace(interpreted, tables=tables)
        return LinkedPaper(document, revised, decisions, warnings, has_failed)


class _Interview:
    """Once the server has failed, the paper's other tables get only what the cache holds."""

    def __init__(self, model: LanguageModel, document: Document, reviser: Reviser) -> None:
        self._model, self._document, self._reviser = model, document, reviser
        self._deadline = time.monotonic() + model.seconds
        self._outage: UnavailableError | None = None

    def ask(self, shipped: Interpretation, grid: Grid) -> Interpretation:
        endpoint, form = self._model.endpoint, Form(grid)
        request: dict[str, object] = {
            **({"model": endpoint.model} if endpoint.model else {}),
            "messages": messages(self._document, self._document.tables[shipped.table], grid),
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "interpretation", "strict": True, "schema": form.schema},
            },
        }
        cached = CachedAnswer(self._model.cache, endpoint.name, request)
        if text := cached.load():
            with suppress(BadAnswerError):
                return self._reviser.revised(shipped, grid, form.read(text))
        if self._outage:
            raise self._outage
        try:
            text = complete(endpoint, request, self._deadline - time.monotonic())
        except UnavailableError as error:
            self._outage = error
            raise
        revised = self._reviser.revised(shipped, grid, form.read(text))
        cached.keep(text)
        return revised
