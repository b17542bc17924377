"""An update: list each source, build what is due, and work out the news."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kg.api.graph import KnowledgeGraph
from kg.batch.downloads import Downloader
from kg.batch.follow.changes import held_files, news_since, ranked_scores
from kg.batch.follow.journal import Follow, Journal, journal_path
from kg.batch.follow.listings import is_query, query_listing, whole_listing
from kg.batch.follow.news import News
from kg.batch.inputs import Input
from kg.batch.outcomes import Outcome, Status
from kg.batch.runs import Batch, Progress
from kg.ontology.support.errors import KgError

Each = Callable[[Outcome], None]


@contextmanager
def only_update(graph: KnowledgeGraph) -> Iterator[None]:
    """cron starts the next one whether or not the last has ended."""
    try:
        lock = FileLock(journal_path(graph).with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise KgError(f"{graph.store.location}: another update is still running") from None
    with lock:
        yield


def find_due(journal: Journal, each: Each, *, retry: bool = False) -> dict[Follow, list[Input]]:
    """A source that cannot be listed is reported, and left alone until the next update."""
    due = {}
    with closing(Downloader(Path())) as downloader:
        for follow in journal.follows():
            try:
                if is_query(follow.name):
                    inputs, newest = query_listing(follow, downloader)
                else:
                    inputs, newest = whole_listing(follow, downloader, journal.listed(follow)), None
            except (KgError, OSError) as error:
                cause = str(error).removeprefix(f"{follow.name}: ")
                each(Outcome(follow.name, Status.FAILED, detail=cause))
                continue
            journal.take_listing(follow, inputs, newest)
            if waiting := journal.due(follow, retry=retry):
                due[follow] = waiting
    return due


def build_due(
    due: dict[Follow, list[Input]],
    journal: Journal,
    graph: KnowledgeGraph,
    batch: Batch,
    progress: Progress,
    each: Each,
) -> None:
    if journal.before() is None:
        journal.begin(held_files(graph))
    finished, later = 0, sum(map(len, due.values()))
    for follow, inputs in due.items():
        later -= len(inputs)

        def overall(done: int, total: int, finished: int = finished, later: int = later) -> None:
            progress(finished + done, finished + total + later)

        tally, beside = _Tally(journal, follow, inputs, each), journal.built_sources()
        finished += batch.build(
            inputs, graph, overall, each=tally.note, beside=beside
        ).papers.total()
        tally.finish()


def announce(journal: Journal, graph: KnowledgeGraph) -> list[News]:
    """With what an update that was killed had built."""
    before = journal.before()
    news = news_since(graph, before) if before else []
    journal.announce(news)
    return news


class _Tally:
    def __init__(self, journal: Journal, follow: Follow, inputs: list[Input], each: Each) -> None:
        self._journal, self._follow, self._each = journal, follow, each
        self._open = {item.source: item for item in inputs}
        self._failures: dict[str, str] = {}

    def note(self, outcome: Outcome) -> None:
        if (replaced := outcome.replaced) and replaced.paper.sha256:
            self._journal.keep_scores(replaced.paper.sha256, ranked_scores(replaced))
        if outcome.status == Status.FAILED:
            self._failures[outcome.source] = outcome.detail or ""
        elif self._open.pop(outcome.source, None):
            self._journal.mark_built(self._follow, outcome.source)
        self._each(outcome)

    def finish(self) -> None:
        """What is still open has failed, or is an archive, whose papers have names of their own."""
        for source, item in self._open.items():
            inside = (c for name, c in self._failures.items() if name.startswith(f"{source}/"))
            if cause := self._failures.get(source) or next(inside, None):
                self._journal.mark_failed(self._follow, item, cause)
            else:
                self._journal.mark_built(self._follow, source)
