"""Catalogues of leaderboards: a user's file, laying it over a model's, and searching them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from kg.ontology.records import CatalogEntry, Direction, LeaderboardName
from kg.ontology.registry import Registry, name_key, shipped_registry
from kg.ontology.registry.metrics import metric_direction, metric_kind
from kg.ontology.support.delimited import read_delimited
from kg.ontology.support.errors import KgError

MAX_ENTRIES = 200_000
MAX_NAME_LENGTH = 300

_DIRECTIONS: dict[str, Direction | None] = {
    **dict.fromkeys(("higher", "high", "max", "maximize", "maximise", "up", "↑", "1"), "higher"),
    **dict.fromkeys(("lower", "low", "min", "minimize", "minimise", "down", "↓", "0"), "lower"),
    **dict.fromkeys(("", "unknown", "none", "n/a", "na", "null", "-", "?"), None),
}
_SYNONYMS = {"alias": "aliases", "data_set": "dataset", "metric_alias": "metric_aliases"}


def read_catalog(path: Path) -> list[CatalogEntry]:
    """A TSV or CSV with task, dataset and metric, and perhaps direction and aliases."""
    rows = read_delimited(path, LeaderboardName._fields, _SYNONYMS)
    if len(rows) > MAX_ENTRIES:
        raise KgError(f"{path}: more than the limit of {MAX_ENTRIES:,} leaderboards")
    entries: dict[LeaderboardName, CatalogEntry] = {}
    for row in rows:
        try:
            entry = _entry(row.cells)
            key = entry.leaderboard.folded()
            entries[key] = _repeated(entries[key], entry) if key in entries else entry
        except ValueError as error:
            raise KgError(f"{path}, line {row.line}: {error}") from None
    if not entries:
        raise KgError(f"{path}: a header, but no leaderboards")
    return list(entries.values())


def _entry(cells: dict[str, str]) -> CatalogEntry:
    task, dataset, metric = (" ".join(cells[part].split()) for part in LeaderboardName._fields)
    for part, name in zip(LeaderboardName._fields, (task, dataset, metric), strict=True):
        if not name:
            raise ValueError(f"the {part} is empty")
        if len(name) > MAX_NAME_LENGTH:
            raise ValueError(f"the {part} is longer than {MAX_NAME_LENGTH} characters")
    direction = re.sub(r"[ _-]*(is)?[ _-]*better$", "", cells.get("direction", "").casefold())
    if direction not in _DIRECTIONS:
        raise ValueError(f"the direction is {cells['direction']!r}; write higher, lower or nothing")
    return CatalogEntry(
        task=task,
        dataset=dataset,
        metric=metric,
        direction=_DIRECTIONS[direction],
        metric_kind=metric_kind(metric),
        aliases=_listed(cells.get("aliases", "")),
        metric_aliases=_listed(cells.get("metric_aliases", "")),
        origin="user",
    )


def _listed(text: str) -> tuple[str, ...]:
    separator = "[|;]" if re.search("[|;]", text) else ","
    return _union(" ".join(alias.split()) for alias in re.split(separator, text))


def _union(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for names in lists for name in names if name))


def _repeated(first: CatalogEntry, second: CatalogEntry) -> CatalogEntry:
    if first.direction and second.direction and first.direction != second.direction:
        raise ValueError(f"an earlier line gives this leaderboard the direction {first.direction}")
    return _updated(first, second)


def _updated(entry: CatalogEntry, newer: CatalogEntry) -> CatalogEntry:
    return replace(
        entry,
        direction=newer.direction or entry.direction,
        aliases=_union(entry.aliases, newer.aliases),
        metric_aliases=_union(entry.metric_aliases, newer.metric_aliases),
        origin=newer.origin,
    )


def overlay(base: Sequence[CatalogEntry], given: Iterable[CatalogEntry]) -> list[CatalogEntry]:
    """The base entries in their order, overridden by the given ones, and then the new ones."""
    entries = {entry.leaderboard.folded(): entry for entry in base}
    for entry in given:
        key = entry.leaderboard.folded()
        new = replace(entry, direction=entry.direction or metric_direction(entry.metric))
        entries[key] = _updated(entries[key], entry) if key in entries else new
    return list(entries.values())


def search(
    entries: Iterable[CatalogEntry], words: Sequence[str], registry: Registry | None = None
) -> list[CatalogEntry]:
    """The entries whose names, or those of their rankings, hold all the words. The most used first.

    Spaces and punctuation do not count."""
    registry = registry or shipped_registry()
    wanted = [name_key(word) for given in words for word in given.split()]

    def holds_all(entry: CatalogEntry) -> bool:
        text = _searched_text(entry, registry)
        return all(word in text for word in wanted)

    return sorted(filter(holds_all, entries), key=lambda e: (-e.papers, e.leaderboard))


@lru_cache(maxsize=1 << 16)
def _searched_text(entry: CatalogEntry, registry: Registry) -> str:
    ranking = registry.ranking_of(entry.leaderboard)
    known = registry.dataset(ranking.benchmark)
    names = (*entry.leaderboard, *entry.aliases, *entry.metric_aliases, ranking.dataset)
    return " ".join(map(name_key, (*names, ranking.metric, *(known.aliases if known else ()))))
