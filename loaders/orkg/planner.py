"""Makes the plan of a sync, by reading alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse

from kg.loaders.orkg import vocabulary as orkg
from kg.loaders.orkg.client import Client
from kg.loaders.orkg.errors import Patience
from kg.loaders.orkg.holdings import HeldContribution
from kg.loaders.orkg.mapping import Choice
from kg.loaders.orkg.names import Names, find_research_field
from kg.loaders.orkg.papers import answers_to, as_our_paper, display_name, lookup_keys, mapped_id
from kg.loaders.orkg.plan import Action, PaperPlan, Plan
from kg.loaders.orkg.projection import Projection, Selection, leaderboard_names, project
from kg.loaders.orkg.replies import OrkgPaper
from kg.loaders.orkg.requirements import check_vocabulary
from kg.loaders.orkg.shape import origin_of
from kg.loaders.orkg.survey import Surveyor
from kg.loaders.orkg.vocabulary import Name, Progress
from kg.loaders.orkg.writer import leftovers, our_nodes
from kg.ontology.rdf.terms import digest
from kg.ontology.records import Paper, PaperRecord
from kg.ontology.records.identity import import_source
from kg.ontology.support.errors import KgError, UsageError

ORIGIN_LENGTH = 8


@dataclass(frozen=True, kw_only=True)
class Request:
    store: str
    """Its location, which tells its papers from those that the account sent from other stores."""
    selection: Selection = field(default_factory=Selection)
    papers: Sequence[str] = ()
    """Titles, arXiv ids or DOIs. None stands for all."""
    research_field: str = orkg.MACHINE_LEARNING
    mapping: Sequence[Choice] = ()
    as_read: Mapping[Paper, Paper] = field(default_factory=dict)
    """What the papers with a corrected title, date or author list said before."""
    prune: bool = False
    """Also withdraw the papers that other stores sent and this one lacks."""


def make_plan(
    client: Client,
    records: Iterable[PaperRecord],
    request: Request,
    progress: Progress = lambda done, total: None,
) -> Plan:
    return _Planner(client, request).plan(records, progress)


def _passed_over(paper: Paper, orkg_id: str, reason: str) -> PaperPlan:
    action = Action("skip", "paper", orkg_id, reason)
    return PaperPlan(wanted=Projection(paper=paper), orkg_id=orkg_id, actions=(action,))


class _Planner:
    def __init__(self, client: Client, request: Request) -> None:
        self._client, self._request = client, request
        self._origin = digest(request.store, length=ORIGIN_LENGTH)
        self._names = Names(client, request.mapping)
        self._surveyor = Surveyor(client, self._names, request.selection.scope, self._origin)
        self._patience = Patience()
        self._unmatched_papers = set(request.papers)
        self._unmatched_names = {name.key: name for name in request.selection.scope}
        self._extracted: dict[str, Projection] = {}
        self._only_imported: set[str] = set()
        """These two go by `_keys`."""
        self._claimed: dict[str, Paper] = {}
        self._contributions_seen: set[str] = set()

    def plan(self, records: Iterable[PaperRecord], progress: Progress) -> Plan:
        account = self._client.account
        projections = [p for p in self._project(records) if self._is_asked_for(p.paper)]
        check_vocabulary(self._client, projections)
        research_field = find_research_field(self._client, self._request.research_field)
        papers = []
        for done, wanted in enumerate(projections, start=1):
            papers.append(self._plan(wanted) if wanted.contributions else PaperPlan(wanted=wanted))
            progress(done, len(projections))
        papers += self._withdrawals()
        self._check_filters(papers)
        return Plan(
            host=self._client.host,
            account=account,
            research_field=research_field,
            origin=self._origin,
            scope=self._request.selection.scope,
            papers=tuple(papers),
            mapping=tuple(self._names.choices()),
            unused_mapping=tuple(filterfalse(self._names.was_needed, self._request.mapping)),
            leftovers=len(leftovers(self._client)),
        )

    def _project(self, records: Iterable[PaperRecord]) -> Iterator[Projection]:
        for record in records:
            if record.error or import_source(record):
                self._only_imported |= self._keys(record.paper)
                continue
            for result in record.results if self._unmatched_names else ():
                for name in leaderboard_names(result):
                    self._unmatched_names.pop(name.key, None)
            as_read = self._request.as_read.get(record.paper)
            wanted = project(record, self._request.selection, as_read)
            for key in self._keys(wanted.paper):
                if wanted.contributions or key not in self._extracted:
                    self._extracted[key] = wanted
            yield wanted

    def _keys(self, paper: Paper) -> set[str]:
        return lookup_keys(paper) | set(filter(None, [mapped_id(paper, self._names)]))

    def _is_asked_for(self, paper: Paper, orkg_id: str | None = None) -> bool:
        asked = self._request.papers
        matching = {text for text in asked if text == orkg_id or answers_to(paper, text)}
        self._unmatched_papers -= matching
        return bool(matching) or not asked

    def _plan(self, wanted: Projection, orkg_id: str | None = None) -> PaperPlan:
        survey = self._patience.attempt(lambda: self._surveyor.survey(wanted, orkg_id))
        if isinstance(survey, KgError):
            return PaperPlan(wanted=wanted, error=str(survey))
        keys = {survey.orkg_id} if survey.orkg_id else lookup_keys(wanted.paper)
        if twin := next((self._claimed[key] for key in keys if key in self._claimed), None):
            cause = f"ORKG would take it for {display_name(twin)!r}, which the store holds too"
            return PaperPlan(wanted=wanted, error=cause)
        self._claimed |= dict.fromkeys(keys, wanted.paper)
        self._see(survey.held)
        return PaperPlan(
            wanted=wanted,
            orkg_id=survey.orkg_id,
            actions=survey.actions,
            unchanged=survey.unchanged,
        )

    def _see(self, held: list[HeldContribution]) -> None:
        self._contributions_seen.update(contribution.node.id for contribution in held)

    def _withdrawals(self) -> Iterator[PaperPlan]:
        """For the papers that we once sent results for, and now have none for."""
        for orkg_id, origins in self._other_papers().items():
            found = self._client.get(OrkgPaper, f"/api/papers/{orkg_id}")
            paper = as_our_paper(found)
            keys = {orkg_id} | lookup_keys(paper)
            local = [self._extracted[key] for key in keys if key in self._extracted]
            is_asked_for = self._is_asked_for(paper, orkg_id) or any(
                self._is_asked_for(wanted.paper) for wanted in local
            )
            if found.published or not is_asked_for or any(w.contributions for w in local):
                continue
            if not local and keys & self._only_imported:
                yield _passed_over(paper, orkg_id, "the store has only imported results of it")
            elif local or self._request.prune or origins == {self._origin}:
                yield self._plan(Projection(paper=paper), orkg_id)
            else:
                yield _passed_over(paper, orkg_id, "sent from another store; --prune withdraws it")

    def _other_papers(self) -> dict[str, set[str | None]]:
        """The ids of those with contributions of ours, and the stores that these came from."""
        papers: dict[str, set[str | None]] = {}
        for node in our_nodes(self._client, orkg.CONTRIBUTION):
            if node.id in self._contributions_seen:
                continue
            for link in self._client.statements(object_id=node.id):
                is_paper = orkg.PAPER in link.subject.classes
                if is_paper and link.subject.id not in self._claimed:
                    papers.setdefault(link.subject.id, set()).add(origin_of(node.label))
        return papers

    def _check_filters(self, papers: list[PaperPlan]) -> None:
        """A filter that meets nothing is most likely mistyped."""
        unmatched = [Name("paper", text) for text in sorted(self._unmatched_papers)]
        if not any(paper.has_work for paper in papers):
            unmatched += self._unmatched_names.values()
        if unmatched:
            listed = ", ".join(f"{name.kind} {name.label!r}" for name in unmatched)
            raise UsageError(f"neither the store nor an earlier sync has the {listed}")
