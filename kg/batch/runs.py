"""A batch run: papers go to workers as they are found, and come back in the order given."""

import os
from collections import deque
from collections.abc import Callable, Container, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kg.api.cache_folder import default_folder
from kg.api.record import Record
from kg.batch.cache import Cache
from kg.batch.inputs import Input, find_inputs, shown
from kg.batch.limits import Limits
from kg.batch.outcomes import Outcome, Status, Summary
from kg.batch.papers import Failure, PaperFile, PaperFiles, Unpacked
from kg.batch.pools import LocalPool, Pool, default_jobs
from kg.batch.scratch import scratch_folder
from kg.batch.versions import Versions
from kg.batch.work import Done, Task, Work
from kg.extract.settings import Settings
from kg.ontology.records import PaperRecord
from kg.ontology.support.errors import UsageError

if TYPE_CHECKING:
    from kg.api.graph import KnowledgeGraph

QUEUED_PER_WORKER = 2
WAITING_PER_WORKER = 200
"""How far the others may get ahead of a slow paper, since their records wait in memory."""

Inputs = Iterable[str | os.PathLike[str] | Input] | str | os.PathLike[str]
Progress = Callable[[int, int], None]
"""Takes how many papers are done, and how many are known so far."""


@dataclass(frozen=True)
class _Started:
    task: Task
    future: Future[Done]


class Batch:
    """Workers that keep their model from call to call. Close it, or use it in a `with` statement.

    `cache` is a folder, True for the user's cache folder, or False. With `refresh`, URLs and arXiv
    ids without a version are fetched again. `scheduler` is the address of a Dask scheduler.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        jobs: int | None = None,
        limits: Limits | None = None,
        cache: str | os.PathLike[str] | bool = True,
        refresh: bool = False,
        scheduler: str | None = None,
        grobid_url: str | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"there must be at least one job, not {jobs}")
        settings, limits = settings or Settings(), limits or Limits()
        if settings.llm:
            # It has time of its own, so that a slow server costs answers and never the paper.
            settings = replace(settings, llm_seconds=limits.seconds)
            limits = replace(limits, seconds=2 * limits.seconds)
        self._run, self._refresh = settings.run(), refresh
        self._cache = Cache()
        if cache:
            folder = default_folder() if cache is True else Path(cache).expanduser()
            self._cache = Cache.open(folder, self._run, grobid_url, settings.ocr)
        work = Work(settings, self._cache, grobid_url)
        self._pool: Pool
        if scheduler:
            from kg.batch.cluster import ClusterPool

            self._pool = ClusterPool(scheduler, work, limits)
        else:
            self._pool = LocalPool(work, limits, jobs or default_jobs())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    def extract(self, inputs: Inputs, progress: Progress | None = None) -> Iterator[Record]:
        """A record for each paper, in order. That of a paper which failed has an `error`."""
        outcomes = self._outcomes(_found(inputs), progress)
        return (Record.of(outcome.record) for outcome in outcomes if outcome and outcome.record)

    def extract_file(self, path: Path, source: str) -> list[PaperRecord]:
        """The papers in one file, under another name. It is never taken for a list or a URL.

        Several threads may call this at once.
        """
        return [each.record for each in self.prepare_file(path, source, None) if each.record]

    def prepare_file(self, path: Path, source: str, base_iri: str | None) -> list[Outcome]:
        """As `extract_file`, with the triples for a store of this base."""
        return list(filter(None, self._outcomes([Input(shown(source), path)], base_iri=base_iri)))

    def build(
        self,
        inputs: Inputs,
        graph: "KnowledgeGraph",
        progress: Progress | None = None,
        *,
        force: bool = False,
        each: Callable[[Outcome], None] | None = None,
        beside: Container[str] = (),
    ) -> Summary:
        """Stores each paper soon after it is done. Without `force`, skips those that are there.

        `beside` names the sources of earlier runs that count as inputs where versions compete.
        """
        summary = Summary()
        with closing(self._build(_found(inputs), graph, progress, force, beside)) as outcomes:
            for outcome in outcomes:
                summary.count(outcome)
                if each:
                    each(outcome)
        return summary

    def _build(
        self,
        inputs: list[Input],
        graph: "KnowledgeGraph",
        progress: Progress | None,
        force: bool,
        beside: Container[str],
    ) -> Generator[Outcome, None, None]:
        stored = {} if force else graph.extracted()
        versions, first_sources = Versions(graph, beside), dict[str, str]()

        def skip(paper: PaperFile) -> Outcome | None:
            versions.present.add(paper.digest)
            if first := first_sources.get(paper.digest):
                return Outcome(paper.source, Status.SUPERSEDED, detail=first)
            if stored.get(paper.digest) == self._run and versions.is_described(paper):
                first_sources[paper.digest] = paper.source
                return Outcome(paper.source, Status.UNCHANGED)
            return None

        for outcome in self._outcomes(inputs, progress, skip, stored, graph.iris.base):
            if outcome and outcome.status == Status.EXTRACTED and outcome.record:
                if first := first_sources.get(digest := outcome.record.paper.sha256 or ""):
                    outcome = Outcome(outcome.source, Status.SUPERSEDED, detail=first)
                first_sources.setdefault(digest, outcome.source)
            yield from versions.take(outcome)
        yield from versions.finish()

    def _outcomes(
        self,
        inputs: list[Input],
        progress: Progress | None = None,
        skip: Callable[[PaperFile], Outcome | None] = lambda paper: None,
        known: Container[str] = (),
        base_iri: str | None = None,
    ) -> Iterator[Outcome | None]:
        """None comes between them, at least once a second."""
        with scratch_folder() as scratch:
            papers = PaperFiles(inputs, scratch, self._cache.downloads, self._refresh, known)
            report = progress or (lambda done, total: None)
            report(0, papers.expected)
            steps = (self._start(found, skip, base_iri) for found in papers)
            done = 0
            for outcome in self._in_order(steps):
                yield outcome
                if outcome:
                    report(done := done + 1, papers.expected)

    def _start(
        self,
        found: PaperFile | Failure | Unpacked,
        skip: Callable[[PaperFile], Outcome | None],
        base_iri: str | None,
    ) -> Outcome | _Started | Unpacked:
        if isinstance(found, Unpacked):
            return found
        if isinstance(found, Failure):
            return Outcome.of(PaperRecord(source=found.source, error=found.cause))
        if not found.is_temporary:
            self._cache.keep_place(found.digest, found.path)
        if skipped := skip(found):
            return skipped
        task = Task(
            found.source, found.path, found.digest, found.arxiv, found.description, base_iri
        )
        if record := self._cache.record(found.digest):
            return Outcome.of(task.filed(record))
        return _Started(task, self._pool.submit(task))

    def _in_order(self, steps: Iterator[Outcome | _Started | Unpacked]) -> Iterator[Outcome | None]:
        queue: deque[Outcome | _Started | Unpacked] = deque()
        running: set[Future[Done]] = set()
        has_more = True
        while has_more or queue:
            running = {future for future in running if not future.done()}
            size = self._pool.size
            has_room = (
                len(running) < QUEUED_PER_WORKER * size and len(queue) < WAITING_PER_WORKER * size
            )
            is_ready = queue and not (isinstance(queue[0], _Started) and queue[0].future in running)
            if is_ready:
                yield from self._finish(queue.popleft())
            elif not (has_more and has_room):
                wait(running, timeout=1, return_when=FIRST_COMPLETED)
                yield None
            if has_more and has_room:
                step = next(steps, None)
                has_more = step is not None
                queue += [step] if step else []
                running |= {step.future} if isinstance(step, _Started) else set()

    def _finish(self, step: Outcome | _Started | Unpacked) -> Iterator[Outcome]:
        if isinstance(step, Unpacked):
            step.remove()
        elif isinstance(step, Outcome):
            yield step
        else:
            done = step.future.result()
            self._cache.keep_record(done.record)
            yield replace(Outcome.of(step.task.filed(done.record)), prepared=done.prepared)


def _found(inputs: Inputs) -> list[Input]:
    return find_inputs([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
