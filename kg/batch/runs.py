"""A batch run: papers go to workers as they are found, and come back in the order given."""

import os
from collections import deque
from collections.abc import Callable, Container, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kg.batch.cache import Cache, default_folder
from kg.batch.inputs import Input, find_inputs, shown
from kg.batch.limits import Limits
from kg.batch.outcomes import Outcome, Status, Summary
from kg.batch.papers import Failure, PaperFile, PaperFiles, Unpacked
from kg.batch.pools import LocalPool, Pool, default_jobs
from kg.batch.references.reference import as_described
from kg.batch.scratch import scratch_folder
from kg.batch.versions import Versions
from kg.batch.work import Task, Work
from kg.extract.settings import Settings
from kg.ontology.errors import UsageError
from kg.ontology.records import PaperRecord

if TYPE_CHECKING:
    from kg.graph import KnowledgeGraph

QUEUED_PER_WORKER = 2
WAITING_PER_WORKER = 200
"""How far the others may get ahead of a slow paper, since their records wait in memory."""

Inputs = Iterable[str | os.PathLike[str] | Input] | str | os.PathLike[str]
Progress = Callable[[int, int], None]
"""Takes how many papers are done, and how many are known so far."""


@dataclass(frozen=True)
class _Started:
    paper: PaperFile
    future: Future[PaperRecord]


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
        self._run, self._refresh = settings.run(), refresh
        self._cache = Cache()
        if cache:
            folder = default_folder() if cache is True else Path(cache).expanduser()
            self._cache = Cache.open(folder, self._run, grobid_url)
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

    def extract(self, inputs: Inputs, progress: Progress | None = None) -> Iterator[PaperRecord]:
        """A record for each paper, in order. That of a paper which failed has an `error`."""
        outcomes = self._outcomes(_found(inputs), progress)
        return (outcome.record for outcome in outcomes if outcome.record)

    def extract_file(self, path: Path, source: str) -> list[PaperRecord]:
        """The papers in one file, under another name. It is never taken for a list or a URL.

        Several threads may call this at once.
        """
        outcomes = self._outcomes([Input(shown(source), path)])
        return [outcome.record for outcome in outcomes if outcome.record]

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
        """Stores each paper as soon as it is done. Without `force`, skips those that are there.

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

        for outcome in self._outcomes(inputs, progress, skip, stored):
            if outcome.status != Status.EXTRACTED or outcome.record is None:
                yield outcome
            elif first := first_sources.get(digest := outcome.record.paper.sha256 or ""):
                yield Outcome(outcome.source, Status.SUPERSEDED, detail=first)
            else:
                first_sources[digest] = outcome.source
                if settled := versions.store(outcome.record):
                    yield settled
        yield from versions.finish()

    def _outcomes(
        self,
        inputs: list[Input],
        progress: Progress | None = None,
        skip: Callable[[PaperFile], Outcome | None] = lambda paper: None,
        known: Container[str] = (),
    ) -> Iterator[Outcome]:
        with scratch_folder() as scratch:
            papers = PaperFiles(inputs, scratch, self._cache.downloads, self._refresh, known)
            report = progress or (lambda done, total: None)
            report(0, papers.expected)
            steps = (self._start(found, skip) for found in papers)
            for done, outcome in enumerate(self._in_order(steps), 1):
                yield outcome
                report(done, papers.expected)

    def _start(
        self, found: PaperFile | Failure | Unpacked, skip: Callable[[PaperFile], Outcome | None]
    ) -> Outcome | _Started | Unpacked:
        if isinstance(found, Unpacked):
            return found
        if isinstance(found, Failure):
            return Outcome.of(PaperRecord(source=found.source, error=found.cause))
        if not found.is_temporary:
            self._cache.keep_place(found.digest, found.path)
        if skipped := skip(found):
            return skipped
        if record := self._cache.record(found.digest):
            return _outcome(record, found)
        return _Started(found, self._pool.submit(Task(found.source, found.path, found.digest)))

    def _in_order(self, steps: Iterator[Outcome | _Started | Unpacked]) -> Iterator[Outcome]:
        queue: deque[Outcome | _Started | Unpacked] = deque()
        running: set[Future[PaperRecord]] = set()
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
            record = step.future.result()
            self._cache.keep_record(record)
            yield _outcome(record, step.paper)


def _found(inputs: Inputs) -> list[Input]:
    return find_inputs([inputs] if isinstance(inputs, str | os.PathLike) else inputs)


def _outcome(record: PaperRecord, file: PaperFile) -> Outcome:
    paper = as_described(record.paper, None if record.error else file.description)
    if file.arxiv and not record.error:
        version = file.arxiv[1] or paper.arxiv_version
        paper = replace(paper, arxiv_id=file.arxiv[0], arxiv_version=version)
    return Outcome.of(replace(record, source=file.source, paper=paper))
