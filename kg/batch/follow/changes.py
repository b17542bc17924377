"""What the papers of an update changed in the rankings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

from kg.api.graph import KnowledgeGraph
from kg.batch.follow.news import HEADINGS, Kind, News, Place
from kg.ontology.rdf.to_rdf import paper_url
from kg.ontology.records import LeaderboardName, PaperRecord, Split
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.placement import RANKED_ROLES, placed
from kg.queries.doubts import REASONS
from kg.queries.leaderboard import RankedRow, RankedTable
from kg.queries.names import UnknownNameError
from kg.views.tables.ranking import score_text


class EarlierScore(NamedTuple):
    """Of a version that has been replaced."""

    leaderboard: LeaderboardName
    model: str | None
    value: Decimal
    printed: str
    split: Split | None


_Touched = dict[tuple[LeaderboardName, Split | None], list[tuple[News, EarlierScore]]]


@dataclass
class Before:
    files: dict[str, str]
    """The SHA-256 of each paper's file, by the paper's IRI."""
    scores: dict[str, list[EarlierScore]] = field(default_factory=dict)
    """By the SHA-256 of a file that has been replaced."""


def held_files(graph: KnowledgeGraph) -> dict[str, str]:
    return dict(
        graph.read(lambda index: index.rows("SELECT iri, sha256 FROM papers WHERE sha256 NOT NULL"))
    )


def ranked_scores(record: PaperRecord) -> list[EarlierScore]:
    return [
        EarlierScore(result.leaderboard, result.model, result.value, result.printed, result.split)
        for result in record.results
        if result.role in RANKED_ROLES and placed(result, shipped_registry()).ranking
    ]


def news_since(graph: KnowledgeGraph, before: Before) -> list[News]:
    """First places, then rankings, then papers. Only the rankings of changed papers are read."""
    time = datetime.now(UTC).isoformat(timespec="seconds")
    papers: dict[str, News] = {}
    touched: _Touched = {}
    for iri, file in sorted(held_files(graph).items()):
        if before.files.get(iri) != file:
            record = next(graph.records(iri))
            kind: Kind = "version" if iri in before.files else "paper"
            title, url = record.paper.title or record.source, paper_url(record.paper)
            papers[iri] = News(kind=kind, time=time, paper=title, paper_iri=iri, url=url)
            for score in ranked_scores(record):
                touched.setdefault((score.leaderboard, score.split), [])
            for score in before.scores.get(before.files.get(iri, ""), ()):
                touched.setdefault((score.leaderboard, score.split), []).append(
                    (papers[iri], score)
                )
    news: list[News] = []
    places: dict[str, list[Place]] = defaultdict(list)
    for ranking, earlier in _rankings(graph, touched):
        best = {row.paper_iri: row for row in reversed(ranking.rows) if row.paper_iri in papers}
        for iri, row in best.items():
            places[iri].append(_place(ranking, row))
        for kind, row, previous in _at_the_top(ranking, papers, earlier):
            about = News(
                kind=kind, time=time, paper=row.paper, paper_iri=row.paper_iri, url=row.url
            )
            place = _with_cell(graph, _place(ranking, row))
            news.append(replace(about, places=(place,), previous=previous))
    news += [replace(item, places=tuple(places[iri])) for iri, item in papers.items()]
    return sorted(news, key=lambda item: list(HEADINGS).index(item.kind))


def _rankings(
    graph: KnowledgeGraph, touched: _Touched
) -> Iterator[tuple[RankedTable, list[Place]]]:
    """Each once, though several names lead to it, with the scores that it has lost."""
    found: dict[str | None, tuple[RankedTable, list[Place]]] = {}
    for (name, split), scores in touched.items():
        with suppress(UnknownNameError):  # Its only paper has left it.
            ranking = graph.leaderboard(
                name.dataset, task=name.task, metric=name.metric, split=split
            )
            # Errors and accuracies share a ranking, which is read in the terms of the old scores.
            if ranking.id not in found or (scores and not found[ranking.id][1]):
                found[ranking.id] = ranking, []
            first, earlier = found[ranking.id]
            scores = scores if first.direction == ranking.direction else []
            earlier += [_earlier_place(ranking, paper, score) for paper, score in scores]
    return iter(found.values())


def _at_the_top(
    ranking: RankedTable, changed: Mapping[str, News], earlier: Sequence[Place]
) -> Iterator[tuple[Kind, RankedRow, Place | None]]:
    """A tie leaves the first place with whoever had it, and a doubtful result never takes it."""
    if not ranking.rows:
        return
    top, sign = ranking[0], -1 if ranking.direction == "lower" else 1
    known = {(place.paper_iri, place.score) for place in earlier}
    doubted = {(row.paper_iri, row.printed) for row in ranking.to_be_checked}
    kept = next((row for row in ranking if row.paper_iri not in changed), None)
    rivals = [_place(ranking, kept)] if kept else []
    rivals += [place for place in earlier if (place.paper_iri, place.score) not in doubted]
    previous = max(rivals, key=lambda place: sign * place.value, default=None)
    if previous is None:
        yield "ranking", top, None
    if previous is None or ranking.direction is None:
        return
    is_same = (top.paper_iri, top.printed) == (previous.paper_iri, previous.score)
    if not is_same and float(top.value) != previous.value:
        yield "first", top, previous
    for row in ranking.to_be_checked:
        is_new = row.paper_iri in changed and (row.paper_iri, row.printed) not in known
        if is_new and sign * row.value > sign * top.value:
            yield "doubt", row, None
            return


def _named(ranking: RankedTable) -> dict[str, str]:
    name = LeaderboardName(ranking.task, ranking.dataset, ranking.metric)
    if shipped_registry().ranking_of(name).split != ranking.split:
        name = name._replace(dataset=f"{name.dataset} {ranking.split}")
    return {"ranking_iri": ranking.iri, **name._asdict()}


def _place(ranking: RankedTable, row: RankedRow) -> Place:
    copied = ("rank", "model", "paper", "paper_iri", "score_iri", "confidence", "page", "table")
    fields = {**_named(ranking), **{name: getattr(row, name) for name in copied}}
    return Place(
        **fields,
        value=float(row.value),
        score=score_text(row),
        doubt=row.doubt and REASONS[row.doubt],
    )


def _earlier_place(ranking: RankedTable, paper: News, score: EarlierScore) -> Place:
    return Place(
        **_named(ranking),  # type: ignore[arg-type]
        model=score.model,
        value=float(score.value),
        score=score.printed,
        paper=paper.paper,
        paper_iri=paper.paper_iri,
    )


def _with_cell(graph: KnowledgeGraph, place: Place) -> Place:
    for cell in graph.query("evidence", score=place.score_iri).rows:
        return replace(place, row=cell["row"], column=cell["column"])
    return place
