"""Search with facets over an overview: an inverted index in NumPy arrays."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from kg.ontology.identity import loose, words
from kg.review.index import Overview
from kg.web.findable import KINDS, Hit, Kind, findable

MAX_WORDS = 30
MIN_LIKENESS = 75

Mask = NDArray[np.bool_]
Facet = Literal["task", "year", "code", "reviewed"]


class SearchQuery(BaseModel):
    q: str = Field(default="", max_length=1_000, description="Words, or their beginnings.")
    kind: Kind | None = Field(default=None, description="By default, the kind that fits best.")
    task: str | None = Field(default=None, description="Only with results on this task.")
    year: str | None = Field(default=None, description="Only with results of this year.")
    code: bool = Field(
        default=False, description="Only with results from a paper that links to code."
    )
    reviewed: bool = Field(default=False, description="Only with reviewed results.")
    page: int = Field(default=1, ge=1)
    size: int = Field(default=30, ge=1, le=1_000, description="Hits on a page.")


@dataclass(frozen=True)
class Found:
    kind: Kind
    total: int
    hits: list[Hit]
    kinds: dict[Kind, int]
    facets: dict[Facet, dict[str, int]]
    """How many hits each choice would leave."""
    suggestion: str | None


def tokens(text: str) -> list[str]:
    """Letters apart from digits, so that "squad 1.1" finds SQuAD1.1."""
    return [part for word in words(text) for part in re.findall(r"\d+|\D+", word)]


class _Postings:
    """Which things have each key. The keys are sorted, so those with one prefix lie together."""

    def __init__(self, keys_of_things: list[Collection[str]]) -> None:
        places = defaultdict(list)
        for place, keys in enumerate(keys_of_things):
            for key in keys:
                places[key].append(place)
        self.keys, self._size = sorted(places), len(keys_of_things)
        lengths = [len(places[key]) for key in self.keys]
        self._starts = np.cumsum([0, *lengths])
        self._things = np.fromiter(chain.from_iterable(map(places.__getitem__, self.keys)), np.intp)
        self._key_of = np.repeat(np.arange(len(lengths)), lengths)

    def having(self, key: str, *, prefix: bool = False) -> Mask:
        first = bisect_left(self.keys, key)
        end = bisect_left(self.keys, key + ("\U0010ffff" if prefix else "\0"))
        mask = np.zeros(self._size, bool)
        mask[self._things[self._starts[first] : self._starts[end]]] = True
        return mask

    def counts(self, mask: Mask) -> dict[str, int]:
        counts = np.bincount(self._key_of[mask[self._things]])
        return {self.keys[key]: int(counts[key]) for key in np.flatnonzero(counts)}


class Search:
    def __init__(self, overview: Overview, aliases: Mapping[str, Collection[str]]) -> None:
        self.overview = overview
        things = sorted(findable(overview, aliases), key=lambda t: (t.order, t.hit.name))
        self.results = sum(len(paper.entries) for paper in overview.papers.values())
        self._hits = [thing.hit for thing in things]
        known: dict[str, list[str]] = {}

        def tokens_of(texts: Iterable[str]) -> set[str]:
            for text in (texts := set(texts)) - known.keys():
                known[text] = [*(parts := tokens(text)), "".join(parts)]
            return {token for text in texts for token in known[text]}

        self._words = _Postings([tokens_of([*thing.names, *thing.texts]) for thing in things])
        self._own_words = _Postings([tokens_of(thing.names) for thing in things])
        self._names = _Postings([set(map(loose, thing.names)) for thing in things])
        self._kinds = _Postings([[thing.hit.kind] for thing in things])
        self._facets: dict[Facet, _Postings] = {
            "task": _Postings([thing.tasks for thing in things]),
            "year": _Postings([thing.years for thing in things]),
            "code": _Postings([["yes"] * thing.has_code for thing in things]),
            "reviewed": _Postings([["yes"] * bool(thing.hit.reviewed) for thing in things]),
        }

    def find(self, query: SearchQuery) -> Found:
        wanted = tokens(query.q)[:MAX_WORDS]
        matching = self._matching(wanted)
        values = {"task": query.task, "year": query.year}
        values |= {"code": "yes" if query.code else None, "reviewed": "yes" * query.reviewed}
        chosen = {f: p.having(value) for f, p in self._facets.items() if (value := values[f])}

        def narrowed(mask: Mask, but: str | None = None) -> Mask:
            for facet, having in chosen.items():
                mask = mask if facet == but else mask & having
            return mask

        left, fit = narrowed(matching), self._fit(query.q, wanted)
        counts = self._kinds.counts(left)
        best = self._kinds.counts(left & (fit == fit[left].max(initial=0)))
        kind = query.kind or next((kind for kind in KINDS if kind in best), KINDS[0])
        of_kind = matching & self._kinds.having(kind)
        places = np.flatnonzero(narrowed(of_kind))
        places = places[np.argsort(-fit[places], kind="stable")]
        start = (query.page - 1) * query.size
        return Found(
            kind=kind,
            total=len(places),
            hits=[self._hits[place] for place in places[start : start + query.size]],
            kinds={kind: counts.get(kind, 0) for kind in KINDS},
            facets={f: p.counts(narrowed(of_kind, but=f)) for f, p in self._facets.items()},
            suggestion=None if matching.any() else self._respelled(wanted),
        )

    def _matching(self, wanted: list[str]) -> Mask:
        mask = np.ones(len(self._hits), bool)
        for place, token in enumerate(wanted, 1):
            is_open = not token.isdigit() or place == len(wanted)
            mask &= self._words.having(token, prefix=is_open)
        return mask | self._words.having("".join(wanted), prefix=True) if wanted else mask

    def _fit(self, text: str, wanted: list[str]) -> NDArray[np.int8]:
        """The whole name first, then whole words in the name, then the rest."""
        fit = np.zeros(len(self._hits), np.int8)
        if wanted:
            in_name = np.logical_and.reduce([self._own_words.having(token) for token in wanted])
            fit += in_name
            fit += np.int8(2) * self._names.having(loose(text))
        return fit

    def _respelled(self, wanted: list[str]) -> str | None:
        from rapidfuzz import fuzz, process

        near = [
            process.extractOne(
                token, self._words.keys, scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS
            )
            for token in wanted
        ]
        respelled = [match[0] for match in near if match]
        is_better = respelled and len(respelled) == len(wanted) and self._matching(respelled).any()
        return " ".join(respelled) if is_better else None
