"""The form that the language model fills in. It has a place for each line, and none for a score."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    StringConstraints,
    ValidationError,
    create_model,
)

from kg.extract.interpretation.form import TableKind
from kg.extract.interpretation.language_model.client import BadAnswerError
from kg.extract.interpretation.language_model.grid import Grid, Lines
from kg.ontology.records import Role, Split
from kg.ontology.registry import shipped_registry

LONGEST_NAME = 100
PROTOCOLS = tuple(protocol.name for protocol in shipped_registry().protocols)


def _tidy(name: str) -> str | None:
    name = " ".join(name.split())
    if not name.isprintable():
        raise ValueError("a name holds control characters")
    return name or None


_Name = Annotated[str, StringConstraints(max_length=LONGEST_NAME), AfterValidator(_tidy)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class SeriesAnswer(_Part):
    holds: Literal["scores", "averages", "differences", "costs", "other"]
    benchmark: _Name | None
    subset: _Name | None
    split: Split | None
    metric: _Name | None
    task: _Name | None
    protocol: Literal[PROTOCOLS] | None  # type: ignore[valid-type]


class EntrantAnswer(_Part):
    model: _Name | None
    role: Role


@dataclass(frozen=True)
class Answer:
    kind: TableKind
    models_in: Literal["row", "column"]
    series: dict[str, SeriesAnswer]
    entrants: dict[str, EntrantAnswer]


class Form:
    """Its keys are the grid's ids, so an answer that fits the schema fits the grid."""

    def __init__(self, grid: Grid) -> None:
        either = _way("row", grid.rows, grid.columns) | _way("column", grid.columns, grid.rows)
        self._model = _part("Interpretation", kind=TableKind, reading=either)
        self.schema: dict[str, Any] = self._model.model_json_schema()

    def read(self, text: str) -> Answer:
        try:
            filled = self._model.model_validate_json(text)
        except ValidationError as error:
            raise BadAnswerError(f"the answer does not fit the form: {_fault(error)}") from None
        way = filled.reading
        return Answer(filled.kind, way.models_in, dict(way.series), dict(way.entrants))


def _way(axis: str, entrants: Lines, series: Lines) -> Any:
    return _part(
        f"models_in_{axis}s",
        models_in=Literal[axis],
        series=_part(f"series_across_{axis}s", **dict.fromkeys(series, SeriesAnswer)),
        entrants=_part(f"entrants_in_{axis}s", **dict.fromkeys(entrants, EntrantAnswer)),
    )


def _part(name: str, /, **types: Any) -> Any:
    fields: dict[str, Any] = {field: (kind, ...) for field, kind in types.items()}
    return create_model(name, __base__=_Part, **fields)


def _fault(error: ValidationError) -> str:
    """The first fault on the way that the answer chose. It quotes nothing of the answer."""
    faults = error.errors()
    other_way = {x["loc"][:2] for x in faults if x["loc"][2:] == ("models_in",)}
    fault = next((x for x in faults if x["loc"][:2] not in other_way), faults[0])
    if fault["type"] == "extra_forbidden":
        return "it has a field, row or column that was not asked for"
    place = " ".join(map(str, fault["loc"][2:] or fault["loc"][:1]))
    return f"{place}: {fault['msg']}".removeprefix(": ")[:160]
