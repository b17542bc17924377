"""Carries out a plan.

A plan says what is wanted and what was agreed to, not which requests to make. Each paper is read
again before it is written, and again after any write in doubt, so that a plan can be applied
twice, after a crash, or days later.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from kg.loaders.orkg.client import Client
from kg.loaders.orkg.errors import Patience, RejectedError, UnavailableError, UncertainWriteError
from kg.loaders.orkg.names import Names
from kg.loaders.orkg.papers import find_paper, paper_body
from kg.loaders.orkg.plan import PaperPlan, Plan
from kg.loaders.orkg.requirements import check_vocabulary
from kg.loaders.orkg.survey import Survey, Surveyor
from kg.loaders.orkg.writer import Writer, discard, leftovers
from kg.ontology.support.errors import UsageError


@dataclass(frozen=True)
class Outcome:
    paper: PaperPlan
    error: str | None = None


def apply_plan(client: Client, plan: Plan) -> Iterator[Outcome]:
    """Writes as it is iterated, and yields once for each paper that has work."""
    if plan.host != client.host:
        raise UsageError(f"the plan is for {plan.host}, and the host is {client.host}; see --host")
    if client.account is None:
        raise UsageError("writing to ORKG needs a login; set ORKG_USERNAME and ORKG_PASSWORD")
    if plan.account not in (None, client.account):
        raise UsageError("the plan was made for another account; make a new one")
    if plan.has_work:
        check_vocabulary(client, (paper.wanted for paper in plan.papers if paper.has_work))
    applier, patience = _Applier(client, plan), Patience()
    for paper in filter(lambda paper: paper.has_work, plan.papers):
        error = patience.attempt(partial(applier.apply, paper))
        yield Outcome(paper, str(error) if error else None)
    if plan.has_work:
        applier.sweep()


class _Applier:
    def __init__(self, client: Client, plan: Plan) -> None:
        self._client, self._plan = client, plan
        self._surveyor = Surveyor(client, Names(client, plan.mapping), plan.scope, plan.origin)

    def apply(self, paper: PaperPlan) -> None:
        self._until_certain(lambda: self._bring_up_to_date(paper))

    def sweep(self) -> None:
        self._until_certain(self._discard_leftovers)

    def _until_certain(self, work: Callable[[], None]) -> None:
        """The work starts by reading, so that no write is repeated that has already happened."""
        pace = self._client.pace
        retry = pace.retry
        while True:
            try:
                return work()
            except UncertainWriteError as doubt:
                if not retry.total:
                    raise UnavailableError(f"{doubt} ({pace.attempts} attempts)") from None
                retry = retry.increment()
                retry.sleep(doubt.reply)

    def _bring_up_to_date(self, paper: PaperPlan) -> None:
        survey = self._surveyor.survey(paper.wanted, paper.orkg_id)
        _check_consent(paper, survey)
        if not survey.steps:
            return
        orkg_id = survey.orkg_id or self._create_paper(paper)
        writer = Writer(self._client, survey.names.obtain, orkg_id)
        for write in (step.write for step in survey.steps if step.write):
            write(writer)
        if self._surveyor.survey(paper.wanted, orkg_id).steps:
            raise UncertainWriteError(f"{orkg_id} does not show what was written to it")

    def _create_paper(self, paper: PaperPlan) -> str:
        body = paper_body(paper.wanted.paper, self._plan.research_field)
        try:
            return self._client.create("/api/papers", body)
        except RejectedError as error:
            if error.problem != "paper_already_exists":
                raise
        if find_paper(self._client, paper.wanted.paper):
            raise UncertainWriteError("someone else has just created the paper")
        raise RejectedError(
            "ORKG has a paper with this title or DOI that is unlisted, or that its search does "
            "not find; to add to it, give its id in a mapping file"
        )

    def _discard_leftovers(self) -> None:
        for node in leftovers(self._client):
            discard(self._client, node)


def _check_consent(paper: PaperPlan, survey: Survey) -> None:
    agreed = set(paper.actions)
    for action in survey.actions:
        if action.needs_consent and action not in agreed:
            raise RejectedError(
                f"the plan is out of date, since it lacks: {action.verb} {action.kind} "
                f"{action.subject}; make a new plan"
            )
