"""The things that search can find, each summed up from its results."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, get_args

from kg.ontology.catalog_graph import UNSPECIFIED_TASK
from kg.ontology.identity import is_self_reference, loose
from kg.review.index import Overview
from kg.review.standings import Entry, Standing, shown_score

Kind = Literal["leaderboard", "dataset", "task", "paper", "model"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, kw_only=True)
class Hit:
    kind: Kind
    name: str
    iri: str | None = None
    """None for a model, which stands for all of that name, and for a task or dataset."""
    about: str = ""
    """A leaderboard's task, a paper's authors, or the main tasks of a dataset or model."""
    metric: str | None = None
    date: str | None = None
    papers: int
    results: int
    reviewed: int
    best_score: str | None = None
    best_model: str | None = None
    new: bool = False


@dataclass(frozen=True)
class Findable:
    hit: Hit
    names: Collection[str]
    texts: Collection[str]
    tasks: Collection[str]
    years: Collection[str]
    has_code: bool
    order: tuple[float, ...]


def findable(overview: Overview, aliases: Mapping[str, Collection[str]]) -> Iterator[Findable]:
    groups: dict[tuple[Kind, str], list[Entry]] = defaultdict(list)
    for standing in overview.standings.values():
        yield _leaderboard(overview, standing, aliases)
        groups["dataset", standing.board.name.dataset] += standing.entries
        groups["task", standing.board.name.task] += standing.entries
    for name, entries in models(overview).items():
        groups["model", name] = entries
    for (kind, name), entries in groups.items():
        names = [name, *aliases.get(name, ())] if kind == "dataset" else [name]
        yield _summed_up(overview, entries, names, (), kind=kind, name=name)
    for paper in overview.papers.values():
        entries = [entry for entry in paper.entries if entry.board in overview.boards]
        own = [entry for entry in entries if entry.role != "baseline"]
        texts = {text for entry in own for text in overview.boards[entry.board].name[:2]}
        texts |= {paper.authors, *(entry.model or "" for entry in own)}
        about = {"iri": paper.iri, "about": paper.authors, "date": paper.date, "papers": 1}
        names = [paper.title, *paper.identifiers]
        found = _summed_up(overview, entries, names, texts, kind="paper", name=paper.title, **about)
        years = [paper.date[:4]] if paper.date else []
        newest = tuple(-ord(digit) for digit in (paper.date or "").ljust(len("YYYY-MM-DD")))
        yield Findable(found.hit, names, texts, found.tasks, years, paper.has_code, newest)


def is_unspecified(task: str) -> bool:
    return task.lower() == UNSPECIFIED_TASK


@lru_cache(maxsize=1 << 17)
def model_key(name: str) -> str:
    return loose(name) or name


def models(overview: Overview) -> dict[str, list[Entry]]:
    """By name, whichever paper names them. "Ours" means nothing outside its paper."""
    by_name: dict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for standing in overview.standings.values() for entry in standing.entries):
        by_name[entry.model or ""].append(entry)
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in sorted(by_name, key=lambda name: (-len(by_name[name]), name)):
        if name and not is_self_reference(name):
            spellings[model_key(name)].append(name)
    return {names[0]: [e for name in names for e in by_name[name]] for names in spellings.values()}


def _leaderboard(
    overview: Overview, standing: Standing, aliases: Mapping[str, Collection[str]]
) -> Findable:
    board, best = standing.board, standing.best
    names = {name for b in standing.members for name in (*b.name[:2], *aliases.get(b.name[1], ()))}
    texts = {name for b in standing.members for name in (b.name.metric, *b.metric_aliases)}
    return _summed_up(
        overview,
        standing.entries,
        names,
        texts,
        kind="leaderboard",
        name=board.name.dataset,
        iri=board.iri,
        about=board.name.task,
        metric=board.name.metric,
        papers=standing.papers,
        best_score=best and shown_score(best),
        best_model=best and (best.model or overview.papers[best.paper].title),
        new=standing.is_new,
    )


def _summed_up(
    overview: Overview,
    entries: Sequence[Entry],
    names: Collection[str],
    texts: Iterable[str],
    **hit: Any,
) -> Findable:
    papers = [overview.papers[iri] for iri in {entry.paper for entry in entries}]
    heads = (overview.boards[overview.boards[b].ranking] for b in {e.board for e in entries})
    tasks = sorted({board.name.task for board in heads})
    named = [task for task in tasks if not is_unspecified(task)]
    summed = {
        "about": ", ".join(named[:3]) if hit["kind"] != "task" else "",
        "papers": len(papers),
        "results": len(entries),
        "reviewed": sum(entry.reviewed for entry in entries),
    }
    found = Hit(**{**summed, **hit})
    years = {paper.date[:4] for paper in papers if paper.date}
    has_code = any(paper.has_code for paper in papers)
    order = (-found.papers, found.new, -found.results)
    return Findable(found, names, list(texts), tasks, years, has_code, order)
