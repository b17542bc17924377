"""The words for splits, in names, headers and sentences."""

import re

from kg.ontology.records import LeaderboardName, Split

_DEV = r"dev|devel|development|val|valid|validation|minival"
_TEST = r"test(?:ing)?(?:[- ]?(?:dev|std|standard))?"
_YEAR = r"(?: ?20\d\d)?"
_SET = r"(?: (?:sets?|split|data))?"


def _whole(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE)


_WORDS: dict[Split, re.Pattern[str]] = {
    # Test comes first, because `test-dev` is a part of a test set.
    "test": _whole(
        rf"(?<!scale )(?<!crop )(?<!\bt-){_TEST}(?: ?(?-i:[AB]))?{_YEAR}"
        rf"(?![- ](?:time|the|our)\b){_SET}"
    ),
    "dev": _whole(rf"(?<!test[- ])(?<!cross.)(?:{_DEV}){_YEAR}\.?{_SET}"),
    "train": _whole(r"^train(?:ing)?(?: set)?(?=$| (?:acc|err|loss|ppl|perp))"),
}
_PART_OF_SPLIT = re.compile(r"(?:test|val|dev)(?:-(?!dev|std)\w+| ?(?-i:[AB])\b)", re.IGNORECASE)
_ANY_WORD = re.compile(rf"(?<![^\W_])(?:{_TEST}|{_DEV})(?![a-z]){_SET}", re.IGNORECASE)
ON_SPLIT = re.compile(
    rf"\b(?:on|of|for) (?:\S+ ){{1,4}}(?:sets?|splits?|data)\b|\b(?:val20\d\d|test-dev|minival)\b|"
    rf"\b(?:test|{_DEV}) (?:set )?(?:acc|results|perf|err|scores|F1)"
)
"""The phrases of running text in which a word for a split surely means one."""


def splits_in(text: str) -> list[Split]:
    return [split for split, words in _WORDS.items() if words.search(text)]


def take_split(text: str) -> tuple[str, Split | None]:
    """The text without its split. A part with a name of its own, such as `test-other`, stays."""
    for split, words in _WORDS.items():
        if match := words.search(text):
            if _PART_OF_SPLIT.match(text, match.start()):
                return text, split
            rest = f"{text[: match.start()].rstrip('-_')} {text[match.end() :]}"
            return " ".join(rest.split()), split
    return text, None


def split_metric(name: str) -> tuple[str, Split | None]:
    """`F1` and the split for `F1 (dev)` and `Dev-F1`."""
    rest, split = take_split(name)
    return " ".join(re.sub(r"\( ?\)", "", rest).split()).strip("-_ ") or name, split


def split_named(word: str) -> Split | None:
    """The split of which this is the whole name, as a person types it."""
    rest, split = take_split(word.strip())
    return None if rest else split


def is_part_of_split(text: str) -> bool:
    """True for `testA` and `dev-clean`."""
    return bool(_PART_OF_SPLIT.fullmatch(text))


def without_splits(text: str) -> str:
    """`clean` for `test-clean`, and `A` for `testA`."""
    return " ".join(_ANY_WORD.sub(" ", re.sub(r"(?i:(?<=test))(?=[AB]\b)", " ", text)).split())


def named_split(name: LeaderboardName) -> Split | None:
    """The split that a leaderboard names, as `SQuAD1.1 dev` and `Validation perplexity` do."""
    return take_split(name.metric)[1] or take_split(name.dataset)[1]
