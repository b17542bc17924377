"""What changed between two versions of a graph."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import Any, Literal

from rdflib import URIRef

from kg.api.paper_store import PaperStore
from kg.ontology.rdf.parts import Part
from kg.ontology.rdf.to_rdf import score_iris
from kg.ontology.records import Paper, Result
from kg.queries.boards import boards_where
from kg.views.tables.rows import cell_text

_PAPER_FIELDS = ("title", "authors", "date", "arxiv_id", "arxiv_version", "doi", "code_urls")
_RESULT_FIELDS = (
    "task", "dataset", "metric", "model", "spread", "unit", "role", "split", "kind", "conditions",
    "reviewed",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Difference:
    change: Literal["added", "removed", "changed"]
    what: Literal["paper", "result", "leaderboard"]
    paper: str | None = None
    task: str | None = None
    dataset: str | None = None
    metric: str | None = None
    model: str | None = None
    old: Decimal | None = None
    new: Decimal | None = None
    details: str | None = None
    """The other fields that changed, as `role: own -> baseline`."""


def differences(old: PaperStore, new: PaperStore) -> Iterator[Difference]:
    """A paper at a time. Confidences, reasons and the times of runs do not count."""
    unmatched = dict.fromkeys(new.papers.all())
    for paper in old.papers.all():
        if before := old.papers.parts(paper):
            twin: URIRef | None = new.iris.under(paper.removeprefix(old.iris.base))
            if twin not in unmatched:
                twin = new.papers.holding(before[0].stored.paper)
            after = new.papers.parts(twin) if twin and twin in unmatched else []
            unmatched.pop(twin, None)  # type: ignore[arg-type]
            yield from _of_paper(before, after)
    for paper in unmatched:
        if after := new.papers.parts(paper):
            yield from _of_paper([], after)
    yield from _of_leaderboards(old, new)


def _of_paper(before: list[Part], after: list[Part]) -> Iterator[Difference]:
    paper: Paper = (after or before)[0].stored.paper
    title = (
        paper.title
        or paper.arxiv_id
        or paper.doi
        or paper.url
        or (after or before)[0].stored.source
    )
    if not (before and after):
        yield Difference(change="added" if after else "removed", what="paper", paper=title)
    elif details := _details(vars(before[0].stored.paper), vars(paper), _PAPER_FIELDS):
        yield Difference(change="changed", what="paper", paper=title, details=details)
    olds, news = _by_cell(before), _by_cell(after)
    for cell in {**olds, **news}:
        for old, new in _paired(olds.get(cell, []), news.get(cell, [])):
            result = new or old
            assert result is not None
            yield Difference(
                change="changed" if old and new else "added" if new else "removed",
                what="result",
                paper=title,
                **result.leaderboard._asdict(),
                model=result.model,
                old=old.value if old else None,
                new=new.value if new else None,
                details=_details(vars(old), vars(new), _RESULT_FIELDS) if old and new else None,
            )


def _by_cell(parts: list[Part]) -> dict[str, list[Result]]:
    cells: dict[str, list[Result]] = {}
    for record in (part.stored for part in parts):
        for score, result in zip(score_iris("urn:x", record), record.results, strict=True):
            cells.setdefault(score.partition("-")[0], []).append(result)
    return cells


def _paired(
    olds: list[Result], news: list[Result]
) -> Iterator[tuple[Result | None, Result | None]]:
    """The results of one cell that are not on both sides."""

    def key(result: Result) -> list[object]:
        return [result.value, *(getattr(result, name) for name in _RESULT_FIELDS)]

    old_keys, new_keys = list(map(key, olds)), list(map(key, news))
    gone = sorted((r for r in olds if key(r) not in new_keys), key=lambda r: r.leaderboard)
    come = sorted((r for r in news if key(r) not in old_keys), key=lambda r: r.leaderboard)
    return zip_longest(gone, come)


def _of_leaderboards(old: PaperStore, new: PaperStore) -> Iterator[Difference]:
    def described(graph: PaperStore) -> dict[Any, dict[str, Any]]:
        boards = graph.read(boards_where)
        names = {board.iri: " / ".join(board.name) for board in boards}
        return {
            board.name: {"direction": board.direction, "ranking": names.get(board.ranking)}
            for board in boards
        }

    before = described(old)
    for name, now in described(new).items():
        if details := _details(before.get(name, now), now, ("direction", "ranking")):
            yield Difference(
                change="changed", what="leaderboard", **name._asdict(), details=details
            )


def _details(old: Mapping[str, Any], new: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    changes = (
        f"{name}: {cell_text(old[name]) or 'none'} -> {cell_text(new[name]) or 'none'}"
        for name in names
        if old[name] != new[name]
    )
    return "; ".join(changes) or None
