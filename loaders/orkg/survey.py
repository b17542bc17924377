"""Reads one paper from ORKG and finds the steps that it needs. Planning and applying both do."""

from dataclasses import dataclass

from kg.loaders.orkg.client import Client
from kg.loaders.orkg.details import detail_steps
from kg.loaders.orkg.difference import Comparison, Step
from kg.loaders.orkg.errors import RejectedError
from kg.loaders.orkg.holdings import HeldContribution, read_holdings
from kg.loaders.orkg.names import Names, PaperNames
from kg.loaders.orkg.papers import display_name, dois, find_paper, mapped_id
from kg.loaders.orkg.plan import Action
from kg.loaders.orkg.projection import Projection, Scope
from kg.loaders.orkg.replies import OrkgPaper


@dataclass(frozen=True)
class Survey:
    orkg_id: str | None
    held: list[HeldContribution]
    names: PaperNames
    steps: list[Step]
    """Those that write."""
    actions: tuple[Action, ...]
    unchanged: int


@dataclass(frozen=True)
class Surveyor:
    client: Client
    names: Names
    scope: Scope
    origin: str

    def survey(self, wanted: Projection, orkg_id: str | None = None) -> Survey:
        orkg_id = orkg_id or self._locate(wanted)
        held = read_holdings(self.client, orkg_id) if orkg_id else []
        names = PaperNames(self.names, held, self.scope)
        comparison = Comparison(held, names, self.origin)
        steps = list(comparison.steps(wanted.contributions))
        if orkg_id and wanted.as_read:
            found = self.client.get(OrkgPaper, f"/api/papers/{orkg_id}")
            steps += detail_steps(found, wanted.paper, wanted.as_read, self.client.account)
        actions = list(dict.fromkeys(action for step in steps for action in step.actions))
        writing = [step for step in steps if step.write]
        if writing and orkg_id:
            actions.insert(0, Action("reuse", "paper", orkg_id))
        elif writing:
            actions.insert(0, Action("create", "paper", display_name(wanted.paper)))
        return Survey(orkg_id, held, names, writing, tuple(actions), comparison.unchanged)

    def _locate(self, wanted: Projection) -> str | None:
        if chosen := mapped_id(wanted.paper, self.names):
            mapped = self.client.find(OrkgPaper, f"/api/papers/{chosen}")
            if mapped is None or mapped.visibility == "DELETED":
                raise RejectedError(f"it is mapped to {chosen}, which is no paper")
            return chosen
        found = find_paper(self.client, wanted.paper)
        found = found or self._under_misread_title(wanted)
        return found.id if found else None

    def _under_misread_title(self, wanted: Projection) -> OrkgPaper | None:
        """Only a paper of ours: a misread title may well be that of another paper."""
        title = wanted.as_read.title if wanted.as_read else None
        if not title or title == wanted.paper.title or dois(wanted.paper):
            return None
        found = self.client.papers(title=title, exact="true")
        ours = (p for p in found if p.created_by == self.client.account and not p.identifiers)
        return next(ours, None)
