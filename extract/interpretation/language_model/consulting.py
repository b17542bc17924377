"""Asks the language model about each table of a paper."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kg.extract.document import Document
from kg.extract.interpretation.choosing.chooser import Interpreted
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
from kg.extract.interpretation.language_model.naming import NamedDatasets
from kg.extract.interpretation.language_model.prompt import messages
from kg.extract.interpretation.language_model.revision import Reviser
from kg.ontology.registry import Registry

MAX_LINES = 200


@dataclass
class Consultation:
    answered: dict[int, Interpretation] = field(default_factory=dict)
    """By table. For the others, the shipped interpretation stands."""
    warnings: list[str] = field(default_factory=list)
    has_failed: bool = False
    """Whether asking again may give more."""


@dataclass(frozen=True)
class LanguageModel:
    endpoint: Endpoint
    seconds: float
    """For all tables of one paper."""
    registry: Registry
    cache: Path | None = None

    def consult(self, document: Document, interpreted: Interpreted) -> Consultation:
        named = NamedDatasets(document, interpreted, self.registry)
        interview = _Interview(self, document, Reviser(self.registry, named, self.endpoint.name))
        found, left = Consultation(), defaultdict[str, list[str]](list)
        for shipped in interpreted.tables:
            label, grid = document.tables[shipped.table].label, Grid.of(shipped)
            if len(grid) > MAX_LINES:
                left[f"it is not asked about more than {MAX_LINES} rows and columns"].append(label)
                continue
            try:
                found.answered[shipped.table] = interview.ask(shipped, grid)
            except (BadAnswerError, UnavailableError) as error:
                left[str(error)].append(label)
                found.has_failed = True
        found.warnings = [
            f"{', '.join(labels)}: interpreted without the language model ({cause})"
            for cause, labels in left.items()
        ]
        return found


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
