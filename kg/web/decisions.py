"""The bodies of `POST /api/corrections`: one for each kind of correction."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from kg.ontology.records import Direction, LinkKind, TableKind
from kg.ontology.registry.placement import UNSPECIFIED
from kg.review.desk import FIELDS, LINE_FIELDS, PAPER_FIELDS


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    by: str | None = Field(None, description="By default, the server's --reviewer.")
    note: str | None = None


class Judgement(Decision):
    action: Literal["accept", "reject"]
    score: str
    version: str | None = None


class Amendment(Decision):
    action: Literal["correct"]
    score: str
    fields: dict[str, str] = Field(description=f"Of {', '.join(FIELDS)}. Empty text clears one.")
    whole_table: bool = Field(
        False, description="Also move its table's results on that leaderboard."
    )
    version: str | None = None
    table_version: str | None = Field(None, description="Of those other results.")


class TableDecision(Decision):
    action: Literal["table"]
    paper: str
    table: str
    version: str | None = Field(None, description="From /api/paper/table.")
    rows: list[str] = Field([], description="Headings or numbers. None stands for all.")
    columns: list[str] = []
    fields: dict[str, str] = Field({}, description=f"Of {', '.join(LINE_FIELDS)}, value, spread.")
    include: bool = Field(False, description="Bring in the numbers that gave no results.")
    reject: bool = False
    accept: bool = False
    turn: bool = False
    kind: TableKind | None = None


class Addition(Decision):
    action: Literal["add"]
    paper: str
    cell: str | None = Field(None, description="From /api/paper/cells; or give page and printed.")
    page: int | None = Field(None, ge=1, le=100_000)
    table: str | None = None
    printed: str | None = None
    fields: dict[str, str] = Field(description="At least task, dataset and metric.")


class Description(Decision):
    action: Literal["describe"]
    paper: str
    fields: dict[str, str] = Field(description=f"Of {', '.join(PAPER_FIELDS)}.")
    version: str | None = Field(None, description="From /api/paper.")


class TaskChoice(Decision):
    action: Literal["task"]
    dataset: str
    task: str
    instead_of: str = UNSPECIFIED


class OutsideLink(Decision):
    action: Literal["link"]
    kind: LinkKind
    name: str
    iri: str


class Merger(Decision):
    action: Literal["merge"]
    leaderboard: str
    fields: dict[str, str] = Field(description="The task, dataset and metric to merge it into.")
    new: bool = Field(False, description="Allow a name that is not known.")


class Orientation(Decision):
    action: Literal["direction"]
    direction: Direction
    leaderboard: str | None = None
    metric: str | None = Field(None, description="In place of a leaderboard: all that have it.")


class ModelMerger(Decision):
    action: Literal["merge-models"]
    model: str
    name: str = Field(description="The model to merge it into.")


class ModelSplit(Decision):
    action: Literal["split-model"]
    model: str
    paper: str
    name: str = Field(description="What this paper's model is called from now on.")


AnyDecision = (
    Judgement
    | Amendment
    | Addition
    | Description
    | Merger
    | Orientation
    | ModelMerger
    | ModelSplit
    | TableDecision
    | TaskChoice
    | OutsideLink
)
