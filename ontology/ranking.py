"""Which results a ranking holds unless it is asked for more."""

from kg.ontology.records import Result
from kg.ontology.registry.splits import named_split

RANKED_ROLES = ("own", "evaluated")


def in_default_ranking(result: Result) -> bool:
    """A result of unknown split stays in. Imported results have the role "own"."""
    return (
        result.role in RANKED_ROLES
        and result.kind != "difference"
        and result.split in (None, named_split(result.leaderboard) or "test")
    )
