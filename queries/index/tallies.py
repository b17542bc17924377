"""What each paper adds to the things that search finds. A change writes only the difference."""

import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from kg.ontology.rdf.to_rdf import paper_label
from kg.ontology.records import LeaderboardName, fold
from kg.ontology.records.identity import words
from kg.ontology.registry import Ranking, name_key, shipped_registry
from kg.ontology.registry.models import read_model
from kg.queries.index.database import Index
from kg.queries.index.rows import PaperRows, model_key

Key = tuple[str, str]
"""A thing's kind and key."""
Tally = dict[Key, Counter[tuple[str, str]]]
"""For each thing, counts by facet and value. The facet "sum" has the columns of `things`."""

_SUMS = [("sum", column) for column in ("papers", "results", "reviewed", "known")]
_PAPERS, _RESULTS, _REVIEWED, _KNOWN = _SUMS
_SEARCHED = ("name", "alias", "text", "benchmark")
"""The first two are a thing's own names. An alias or a benchmark brings the registry's aliases."""
_SHARED_MODELS = ("catalogue", "")


@lru_cache(maxsize=1 << 15)
def tokens(text: str) -> tuple[str, ...]:
    """Letters apart from digits, so that "squad 1.1" finds SQuAD1.1."""
    return tuple(part for word in words(text) for part in re.findall(r"\d+|\D+", word))


def key_token(name: str) -> str:
    """A whole name as one token."""
    return "k" + name_key(name).encode().hex()


class Tallies:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._more: Tally = defaultdict(Counter)
        self.models: dict[tuple[str, str], int] = {}
        """After `finish`: how many more papers name each shared model, by its path and name."""

    def drop(self, paper: int) -> None:
        for body in self._index.column("DELETE FROM tallies WHERE paper = ? RETURNING body", paper):
            for kind, key, counts in json.loads(zlib.decompress(body)):
                self._more[kind, key].subtract({(f, value): n for f, value, n in counts})

    def put(
        self, paper: int, rows: PaperRows, ranking_of: Callable[[LeaderboardName], Ranking]
    ) -> None:
        self.drop(paper)
        tally = {} if rows.fault else _tally(rows, ranking_of)
        for thing, counts in tally.items():
            self._more[thing].update(counts)
        listed = [(*key, [(*mark, n) for mark, n in of.items()]) for key, of in tally.items()]
        body = zlib.compress(json.dumps(listed).encode(), 1)
        self._index.rows("INSERT INTO tallies VALUES (?, ?)", paper, body)

    def finish(self) -> None:
        self.models = dict(self._more.pop(_SHARED_MODELS, {}))
        for thing, counts in self._more.items():
            if changed := {mark: n for mark, n in counts.items() if n}:
                self._apply(thing, changed)

    def _apply(self, thing: Key, more: dict[tuple[str, str], int]) -> None:
        index, added = self._index, [more.pop(column, 0) for column in _SUMS]
        [(id, *sums)] = index.rows(
            "INSERT INTO things VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "papers = papers + excluded.papers, results = results + excluded.results, "
            "reviewed = reviewed + excluded.reviewed, known = known + excluded.known "
            "RETURNING id, papers, results, reviewed, known",
            *(*thing, *added),
        )
        is_searched = any(facet in _SEARCHED for facet, _ in more)
        sql = "SELECT facet, value, uses FROM marks WHERE thing = ? AND facet IN ?"
        held = index.rows(sql, id, list(_SEARCHED)) if is_searched and sums != added else []
        index.each(
            "INSERT INTO marks VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
            [(id, *mark, n) for mark, n in more.items()],
        )
        if min(more.values(), default=0) < 0:
            index.rows("DELETE FROM marks WHERE thing = ? AND uses = 0", id)
        if not any(sums):
            index.rows("DELETE FROM things WHERE id = ?", id)
        before = {(facet, value): uses for facet, value, uses in held}
        after = before | {m: before.get(m, 0) + n for m, n in more.items() if m[0] in _SEARCHED}
        if (now := {mark for mark, uses in after.items() if uses}) != before.keys():
            self._write_words(id, now, is_new=not before)

    def _write_words(self, thing: int, marks: set[tuple[str, str]], *, is_new: bool) -> None:
        if not is_new:
            self._index.rows("DELETE FROM words WHERE rowid = ?", thing)
        names, texts = set[str](), set[str]()
        for facet, value in marks:
            known = shipped_registry().dataset(value) if facet in ("alias", "benchmark") else None
            (names if facet in _SEARCHED[:2] else texts).update(
                [value, *(known.aliases if known else ())]
            )
        if marks:
            row = (thing, _words(names), _words(texts), " ".join(set(map(key_token, names))))
            self._index.rows(
                "INSERT INTO words (rowid, names, texts, keys) VALUES (?, ?, ?, ?)", *row
            )


def _words(texts: Iterable[str]) -> str:
    return " ".join({word for text in texts for word in (*tokens(text), "".join(tokens(text)))})


def _tally(rows: PaperRows, ranking_of: Callable[[LeaderboardName], Ranking]) -> Tally:
    tally: Tally = defaultdict(Counter)
    paper, this = rows.paper, ("paper", rows.iri)
    of_paper = [("year", paper.date[:4])] if paper.date else []
    of_paper += [("code", "yes")] if paper.code_urls else []
    for group, count in rows.groups.items():
        (task, dataset, metric), ranking = group.board, ranking_of(group.board)
        things = [this, ("leaderboard", ranking.id), ("task", fold(task))]
        things.append(("dataset", fold(ranking.benchmark)))
        if group.model and read_model(group.model).is_shared:
            things.append(("model", model_key(group.model)))
            tally[things[-1]]["name", group.model] += count
        for thing in things:
            counts = tally[thing]
            counts[_RESULTS] += count
            counts[_REVIEWED] += count * group.reviewed
            counts[_KNOWN] += count * group.known
            counts["task", task] = 1
        if group.is_ranked:
            tally["leaderboard", ranking.on_split(group.split).id][_PAPERS] = 1
        if not group.is_baseline:
            for text in filter(None, (task, dataset, ranking.benchmark, group.model)):
                tally[this]["text", text] = 1
    aliases: dict[str, set[str]] = defaultdict(set)
    for entry in rows.entries:
        aliases[entry.dataset].update(entry.aliases)
    for entry in (entry for entry in rows.entries if entry.leaderboard in rows.results):
        (task, dataset, metric), ranking = entry.leaderboard, ranking_of(entry.leaderboard)
        spellings = [("alias", name) for name in (dataset, ranking.dataset, *aliases[dataset])]
        texts = [("text", name) for name in (metric, ranking.metric, *entry.metric_aliases)]
        texts.append(("benchmark", ranking.benchmark))
        _mark(tally["leaderboard", ranking.id], [("name", task), *spellings, *texts])
        _mark(tally["dataset", fold(ranking.benchmark)], [("alias", ranking.benchmark), *spellings])
        _mark(tally["task", fold(task)], [("name", task)])
    names = filter(None, (paper_label(paper), paper.arxiv_id, paper.doi))
    _mark(tally[this], [*(("name", name) for name in names), *(("text", a) for a in paper.authors)])
    for (kind, _), counts in tally.items():
        if kind == "paper" or counts[_RESULTS]:
            _mark(counts, [*of_paper, *([_PAPERS] if kind != "leaderboard" else [])])
    tally[_SHARED_MODELS] = Counter(rows.models.items())
    return tally


def _mark(counts: Counter[tuple[str, str]], marks: Iterable[tuple[str, str]]) -> None:
    for mark in marks:
        counts[mark] = 1
