"""What a sync would do, in a form that can be saved, read and carried out later."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from kg.loaders.orkg.mapping import Choice
from kg.loaders.orkg.projection import Projection, Scope
from kg.loaders.orkg.replies import Id
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError

PLAN_VERSION = 1

Verb = Literal["create", "reuse", "change", "remove", "skip", "undecided", "repair"]


@dataclass(frozen=True)
class Action:
    verb: Verb
    kind: str
    """Such as "paper", "dataset" or "score"."""
    subject: str
    detail: str = ""

    @property
    def is_about_a_name(self) -> bool:
        """About a resource that papers share."""
        return self.kind in ("task", "dataset", "metric", "model")

    @property
    def needs_consent(self) -> bool:
        """Whether it changes what ORKG's pages say, and so must have been in the plan."""
        return self.verb in ("create", "change", "remove") and not self.is_about_a_name


@dataclass(frozen=True, kw_only=True)
class PaperPlan:
    wanted: Projection
    orkg_id: Id | None = None
    actions: tuple[Action, ...] = ()
    unchanged: int = 0
    """Scores that an earlier sync sent and that stay."""
    error: str | None = None

    @property
    def has_work(self) -> bool:
        return any(action.needs_consent or action.verb == "repair" for action in self.actions)


@dataclass(frozen=True, kw_only=True)
class Plan:
    format_version: int = PLAN_VERSION
    host: str
    account: str | None
    """None if it was made without a login, and so knows nothing as ours."""
    research_field: Id
    origin: str
    """A digest of the store's location."""
    scope: Scope
    papers: tuple[PaperPlan, ...]
    mapping: tuple[Choice, ...] = ()
    """The mapping file's choices, and every resource that the plan reuses."""
    unused_mapping: tuple[Choice, ...] = ()
    """The choices for names that did not occur, perhaps because they are mistyped."""
    leftovers: int = 0
    """Nodes from broken writes, which will be deleted."""

    @property
    def has_work(self) -> bool:
        return bool(self.leftovers) or any(paper.has_work for paper in self.papers)

    @property
    def undecided(self) -> list[Action]:
        actions = (action for paper in self.papers for action in paper.actions)
        return list(dict.fromkeys(action for action in actions if action.verb == "undecided"))

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


def read_plan(path: Path) -> Plan:
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError):
        raise KgError(f"{path}: not JSON; save a plan with `kg orkg sync -o FILE`") from None
    version = data.get("format_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > PLAN_VERSION:
        raise KgError(f"{path}: the plan has format {version}; this version reads {PLAN_VERSION}")
    try:
        return TypeAdapter(Plan).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "top level"
        raise KgError(f"{path}: not a plan of `kg orkg sync` ({place}: {first['msg']})") from None
