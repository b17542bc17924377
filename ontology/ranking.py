"""Which results a ranking holds unless it is asked for more."""

import re

from kg.ontology.records import LeaderboardName, Result, Split

RANKED_ROLES = ("own", "evaluated")

_SPLIT_WORDS: dict[Split, re.Pattern[str]] = {
    # Test comes first, because "test-dev" is a part of a test set.
    "test": re.compile(r"(?<![a-z])test(?:[ab]|-?std|-?dev|ing)?(?![a-z]|-time)"),
    "dev": re.compile(
        r"(?<![a-z])(?<!cross.)(?:dev(?:elopment)?|(?:mini)?val|valid(?:ation)?)(?![a-z])"
    ),
    "train": re.compile(r"^\W*train(?:ing)? (?:set )?(?:acc|err|loss|perplexity)"),
}


def named_split(name: LeaderboardName) -> Split | None:
    """The split that a leaderboard names, as "SQuAD1.1 dev" and "Validation perplexity" do."""
    for part in (name.metric.casefold(), name.dataset.casefold()):
        for split, pattern in _SPLIT_WORDS.items():
            if pattern.search(part):
                return split
    return None


def in_default_ranking(result: Result) -> bool:
    """A result of unknown split stays in. Imported results have the role "own"."""
    return (
        result.role in RANKED_ROLES
        and result.kind != "difference"
        and result.split in (None, named_split(result.leaderboard) or "test")
    )
