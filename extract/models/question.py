"""What an NLI classifier is asked. Light to import."""

from typing import NamedTuple


class Question(NamedTuple):
    premise: str
    hypothesis: str
