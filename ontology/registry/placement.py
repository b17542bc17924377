"""The ranking in which a result stands, and which results a ranking holds by default."""

from kg.ontology.records import Result, amended
from kg.ontology.registry import Registry, name_key, shipped_registry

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
    return amended(
        result,
        benchmark=ranking.benchmark,
        subset=ranking.subset,
        protocol=ranking.protocol,
        ranking=None if stands_in_none else ranking.id,
    )


def in_default_ranking(result: Result) -> bool:
    """Whether the ranking that its three names lead to holds it. An unknown split stays in."""
    ranking = shipped_registry().ranking_of(result.leaderboard)
    return (
        result.role in RANKED_ROLES
        and result.kind != "difference"
        and ranking.on_split(result.split) is ranking
    )
