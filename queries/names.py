"""Finds what a user means by a name: `squad 1.1` is SQuAD1.1, but CIFAR-10 is never CIFAR-100."""

import re
from collections.abc import Callable, Collection, Mapping

from kg.ontology.errors import KgError
from kg.ontology.identity import loose
from kg.ontology.iris import fold
from kg.ontology.namespaces import KG, RDFS, SKOS
from kg.ontology.registry.metrics import canonical_metric
from kg.ontology.store import Store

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
    return loose(name).replace(".", "")


def _without_brackets(name: str) -> str:
    return loose(re.sub(r"\([^()]*\)\s*$", "", name))


def resolve(
    kind: str,
    wanted: str,
    names: Names,
    where: str = "in the store",
    meaning: Callable[[str], object] = loose,
) -> str:
    """The name that fits, trying ever looser comparisons, on names before aliases.

    Several may fit if they have one `meaning`.
    """
    keys: list[Callable[[str], str]] = [fold, loose, _loosest]
    keys += [canonical_metric] if kind == "metric" else []
    tries = [[name for name in names if key(name) == key(wanted)] for key in keys if key(wanted)]
    tries += [
        [name for name in names if key(wanted) in map(key, names[name])]
        for key in keys
        if key(wanted)
    ]
    tries.append([name for name in names if _without_brackets(name) == (loose(wanted) or None)])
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

    key = loose(wanted)

    def likeness(name: str) -> float:
        spellings = [loose(spelling) for spelling in (name, *names[name])]
        return max(fuzz.ratio(key, s) + (100 if key and key in s else 0) for s in spellings)

    ranked = sorted((-likeness(name), name) for name in names)
    return [name for score, name in ranked[:MAX_SUGGESTIONS] if -score >= MIN_LIKENESS]


def stored_names(store: Store, kind: str) -> dict[str, set[str]]:
    """Of the store's tasks, datasets, metrics or models."""
    answer = store.query(
        f"SELECT DISTINCT ?name ?alias WHERE {{ GRAPH ?g {{ "
        f"?node a <{getattr(KG, kind.title())}> ; <{RDFS.label}> ?name "
        f"OPTIONAL {{ ?node <{SKOS.altLabel}> ?alias }} }} }}"
    )
    names: dict[str, set[str]] = {}
    for row in answer.rows:
        names.setdefault(row["name"], set()).update(filter(None, [row["alias"]]))
    return names
