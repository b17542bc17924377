"""The ranking in which a result stands, and which results a ranking holds by default."""

from dataclasses import replace

from kg.ontology.records import Result
from kg.ontology.registry import Registry, name_key
from kg.ontology.registry.splits import named_split

RANKED_ROLES = ("own", "evaluated")
UNSPECIFIED = "Unspecified"
"""In place of a task or dataset that a paper does not name."""


def is_unspecified(name: str) -> bool:
    return name_key(name) == name_key(UNSPECIFIED)


def placed(result: Result, registry: Registry) -> Result:
    """With the `benchmark`, `subset`, `protocol` and `ranking` that its names and split lead to.

    A difference, a score on training data and one on unnamed data stand in no ranking."""
    ranking = registry.ranking_of(result.leaderboard).on_split(result.split)
    stands_in_none = (
        result.kind == "difference" or ranking.split == "train" or is_unspecified(ranking.benchmark)
    )
    return replace(
        result,
        benchmark=ranking.benchmark,
        subset=ranking.subset,
        protocol=ranking.protocol,
        ranking=None if stands_in_none else ranking.id,
    )


def in_default_ranking(result: Result) -> bool:
    """A result of unknown split stays in. Imported results have the role "own"."""
    return (
        result.role in RANKED_ROLES
        and result.kind != "difference"
        and result.split in (None, named_split(result.leaderboard) or "test")
    )
