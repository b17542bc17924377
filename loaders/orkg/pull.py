"""ORKG's leaderboards as records of imported results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from kg.loaders.orkg.client import Client
from kg.loaders.orkg.errors import Patience
from kg.loaders.orkg.model_labels import with_model
from kg.loaders.orkg.names import Names, find_research_field
from kg.loaders.orkg.papers import as_our_paper
from kg.loaders.orkg.projection import Scope, is_web_link
from kg.loaders.orkg.replies import BenchmarkSummary, OrkgPaper, Row, Thing
from kg.loaders.orkg.vocabulary import (
    PRODUCTION,
    RESOURCE_NAMESPACE,
    SOURCE_PREFIX,
    Kind,
    Name,
    Progress,
    label_key,
)
from kg.ontology.records import Link, PaperRecord, Result
from kg.ontology.records.typed_scores import parse_score
from kg.ontology.support.errors import KgError, UsageError

_BY_TASK = ("problem.id",)
_BY_ROW = ("paper.id", "modelId", "metric", "score")


@dataclass(frozen=True)
class Pulled:
    source: str
    scope: Scope
    records: list[PaperRecord]
    """One for each of ORKG's papers."""
    warnings: list[str]
    unread: set[tuple[str, str]]
    """The tasks and datasets whose leaderboard ORKG failed to give, by `label_key`."""

    def covers(self, result: Result) -> bool:
        """If so, an earlier result that is missing now has been removed."""
        board = label_key(result.task), label_key(result.dataset)
        return self.scope.holds(result) and board not in self.unread


def resource_iri(host: str, id: str) -> str:
    """The ids of another installation mean other things than they do on orkg.org."""
    return RESOURCE_NAMESPACE + id if host == PRODUCTION else f"{host}/resource/{id}"


def pull(
    client: Client,
    scope: Scope,
    research_field: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Pulled:
    reader = _Reader(client, scope)
    tasks = reader.tasks(research_field)
    rows: dict[str, list[tuple[Thing, Thing, Row]]] = defaultdict(list)
    for done, task in enumerate(tasks, start=1):
        for dataset, row in reader.rows(task):
            rows[row.paper_id].append((task, dataset, row))
        progress(done, len(tasks) + len(rows))
    records = []
    for done, (paper_id, found) in enumerate(rows.items(), start=len(tasks) + 1):
        records += reader.record(paper_id, found)
        progress(done, len(tasks) + len(rows))
    if research_field:
        scope = replace(scope, tasks=tuple(task.label for task in tasks))
    return Pulled(SOURCE_PREFIX + client.host, scope, records, reader.warnings, reader.unread)


class _Reader:
    def __init__(self, client: Client, scope: Scope) -> None:
        self._client, self._scope, self._names = client, scope, Names(client)
        self._patience = Patience()
        self.warnings: list[str] = []
        self.unread: set[tuple[str, str]] = set()
        for name in scope:
            if not self._names.candidates(name):
                raise UsageError(f"{client.host} has no {name.kind} {name.label!r}")

    def tasks(self, research_field: str | None) -> list[Thing]:
        """Named ones are searched for, since the summaries miss papers that lack a field."""
        if research_field:
            id = find_research_field(self._client, research_field)
            found = self._summarised(f"/api/benchmarks/summary/research-field/{id}")
        elif self._scope.tasks:
            found = self._named("task")
        elif self._scope.datasets:
            paths = [f"/api/datasets/{dataset.id}/problems" for dataset in self._named("dataset")]
            found = [task for path in paths for task in self._client.summary(Thing, path, _BY_TASK)]
        else:
            found = self._summarised("/api/benchmarks/summary")
        tasks = self._admitted("task", found)
        if research_field and not tasks:
            raise UsageError(f"the research field {research_field!r} has no such leaderboards")
        return tasks

    def rows(self, task: Thing) -> Iterator[tuple[Thing, Row]]:
        datasets = self._client.summary(
            Thing, f"/api/datasets/research-problem/{task.id}", ["dataset.id"]
        )
        for dataset in self._admitted("dataset", datasets):
            path = f"/api/datasets/{dataset.id}/problem/{task.id}/summary"
            rows = self._patience.attempt(partial(self._leaderboard, path))
            if isinstance(rows, KgError):
                self.warnings.append(f"{task.label} / {dataset.label} was not read: {rows}")
                self.unread.add((label_key(task.label), label_key(dataset.label)))
                continue
            for row in rows:
                if self._scope.admits(Name("metric", row.metric or "")):
                    yield dataset, row

    def record(self, paper_id: str, rows: list[tuple[Thing, Thing, Row]]) -> list[PaperRecord]:
        """One, or none if no row can be read."""
        found = self._client.find(OrkgPaper, f"/api/papers/{paper_id}")
        if found is None:
            self.warnings.append(f"{paper_id}: ORKG lists results for it, but has no such paper")
            return []
        if not found.is_listed:
            self.warnings.append(f"{paper_id}: left out, since ORKG has unlisted or deleted it")
            return []
        iri = resource_iri(self._client.host, paper_id)
        links, results = [Link(kind="paper", name=found.title, iri=iri)], []
        for task, dataset, row in rows:
            if result := self._result(task, dataset, row, iri):
                results.append(result)
                links += self._links(task, dataset, row)
        code_urls = {url for _, _, row in rows for url in row.code_urls if is_web_link(url)}
        record = PaperRecord(
            source=iri,
            paper=replace(as_our_paper(found), code_urls=tuple(sorted(code_urls))),
            results=tuple(results),
            links=tuple(dict.fromkeys(links)),
        )
        return [record] if results else []

    def _result(self, task: Thing, dataset: Thing, row: Row, source: str) -> Result | None:
        reading = parse_score(row.score or "")
        if reading is None or not label_key(row.metric or ""):
            fault = "names no metric" if reading else f"has {row.score!r}, which is not one number"
            self.warnings.append(f"{row.paper_id}: a row on {dataset.label} {fault}; left out")
            return None
        result = Result(
            task=task.label,
            dataset=dataset.label,
            metric=row.metric or "",
            printed=row.score or "",
            imported_from=source,
            **reading._asdict(),
        )
        return with_model(result, row.model_name)

    def _links(self, task: Thing, dataset: Thing, row: Row) -> Iterator[Link]:
        host, metric = self._client.host, row.metric or ""
        yield Link(kind="task", name=task.label, iri=resource_iri(host, task.id))
        yield Link(kind="dataset", name=dataset.label, iri=resource_iri(host, dataset.id))
        if row.model_id and row.model_name:
            yield Link(kind="model", name=row.model_name, iri=resource_iri(host, row.model_id))
        # A row has only its metric's label, which tells the id if no other metric has it too.
        if len(metrics := self._names.candidates(Name("metric", metric))) == 1:
            yield Link(kind="metric", name=metric, iri=resource_iri(host, metrics[0].id))

    def _leaderboard(self, path: str) -> list[Row]:
        return list(dict.fromkeys(self._client.summary(Row, path, _BY_ROW)))

    def _summarised(self, path: str) -> list[Thing]:
        rows = self._client.summary(BenchmarkSummary, path, _BY_TASK)
        return [row.research_problem for row in rows]

    def _named(self, kind: Kind) -> list[Thing]:
        names = [name for name in self._scope if name.kind == kind]
        return [thing for name in names for thing in self._names.candidates(name)]

    def _admitted(self, kind: Kind, things: Iterable[Thing]) -> list[Thing]:
        return list({t.id: t for t in things if self._scope.admits(Name(kind, t.label))}.values())
