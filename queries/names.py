"""Finds what a user means by a name: `squad 1.1` is SQuAD1.1, but CIFAR-10 is never CIFAR-100."""

import json
import re
from collections.abc import Callable, Collection, Mapping

from kg.ontology.records import fold
from kg.ontology.registry import name_key
from kg.ontology.registry.metrics import canonical_metric
from kg.ontology.support.errors import KgError
from kg.queries.index import Index

MAX_SUGGESTIONS = 8
MIN_LIKENESS = 65

Names = Mapping[str, Collection[str]]
"""Each name with its aliases."""


class UnknownNameError(KgError):
    """A name fits nothing in the store, or several things."""

    def __init__(self, message: str, matches: list[str]) -> None:
        super().__init__(message + "".join(f"\n  {match}" for match in matches))
        self.matches = matches


def _loosest(name: str) -> str:
    return re.sub(r"[.-]", "", name_key(name))


def _without_brackets(name: str) -> str:
    return name_key(re.sub(r"\([^()]*\)\s*$", "", name))


def resolve(
    kind: str,
    wanted: str,
    names: Names,
    where: str = "in the store",
    meaning: Callable[[str], object] = name_key,
) -> str:
    """The name that fits, trying ever looser comparisons, on names before aliases.

    Several may fit if they have one `meaning`.
    """
    keys: list[Callable[[str], str]] = [fold, name_key, _loosest]
    keys += [canonical_metric] if kind == "metric" else []
    tries = [[name for name in names if key(name) == key(wanted)] for key in keys if key(wanted)]
    tries += [
        [name for name in names if key(wanted) in map(key, names[name])]
        for key in keys
        if key(wanted)
    ]
    tries.append([name for name in names if _without_brackets(name) == (name_key(wanted) or None)])
    found = next(filter(None, tries), [])
    if len(set(map(meaning, found))) == 1:
        return min(found)
    if found:
        raise UnknownNameError(f'"{wanted}" may be any of these {kind}s:', sorted(found))
    if near := near_matches(wanted, names):
        raise UnknownNameError(f'no {kind} "{wanted}" {where}; the nearest are:', near)
    some = sorted(names)[:MAX_SUGGESTIONS]
    others = f"; of its {len(names)}, these come first:" if len(names) > len(some) else "; it has:"
    raise UnknownNameError(f'no {kind} "{wanted}" {where}{others if some else ""}', some)


def near_matches(wanted: str, names: Names) -> list[str]:
    from rapidfuzz import fuzz

    key = name_key(wanted)

    def likeness(name: str) -> float:
        spellings = [name_key(spelling) for spelling in (name, *names[name])]
        return max(fuzz.ratio(key, s) + (100 if key and key in s else 0) for s in spellings)

    ranked = sorted((-likeness(name), name) for name in names)
    return [name for score, name in ranked[:MAX_SUGGESTIONS] if -score >= MIN_LIKENESS]


def stored_names(index: Index, kind: str) -> dict[str, set[str]]:
    """Of the tasks, datasets or metrics that the store's leaderboards name."""
    sql = f"SELECT name, aliases FROM names WHERE kind = ? AND key IN (SELECT {kind} FROM boards)"
    return {name: set(json.loads(aliases)) for name, aliases in index.rows(sql, kind)}
