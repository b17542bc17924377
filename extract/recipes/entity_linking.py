"""The entity-linking baseline of Hou et al. Their tagger is unavailable, so this one has rules."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from kg.extract.evaluation.scoring import Tally
from kg.extract.interpretation.proposals.text import is_coined
from kg.extract.models.terms import tokens
from kg.extract.recipes.contexts import Digest
from kg.extract.recipes.methods import Finding, Method, Reading
from kg.ontology.records import LeaderboardName
from kg.ontology.registry.metrics import find_measures, metric_words

_Mention = frozenset[str]
_ACTIVITY = re.compile(r"\w{2,}(ing|tion|sion|ysis|ence|ment)")
_CAPITALISED = re.compile(r"\b[A-Z][\w-]*(?:\s(?:/\s)?(?:[A-Z][\w-]*|\d[\d.]*\b))*")
_LONGEST_MENTION = 3
_CLOSEST_MENTIONS = 3
_SIMILARITIES = [step / 20 for step in range(1, 20)]


class EntityLinking(Method):
    def __init__(self, least_similarity: float) -> None:
        self._least = least_similarity

    def find(self, digest: Digest, candidates: Sequence[LeaderboardName]) -> list[Finding]:
        text = digest.doctaet
        mentions = [set(tagger(text)) for tagger in (_tasks, _datasets, _metrics)]
        findings = (Finding(name, _similarity(name, mentions)) for name in candidates)
        return [found for found in findings if found.confidence > self._least]


def fit_least_similarity(
    readings: Sequence[Reading], candidates: Sequence[LeaderboardName]
) -> float:
    """The α at which micro F1 is highest on the training papers."""
    judged, labelled = [], 0
    for paper, digest in readings:
        right = {label.leaderboard.folded() for label in paper.labels}
        labelled += len(right)
        found = EntityLinking(_SIMILARITIES[0]).find(digest, candidates)
        judged += [(x.confidence, x.leaderboard.folded() in right) for x in found]

    def f1(least: float) -> float:
        linked = [is_right for similarity, is_right in judged if similarity > least]
        return Tally(sum(linked), len(linked), labelled).f1

    return max(_SIMILARITIES, key=f1)


def _tasks(text: str) -> Iterator[_Mention]:
    """Short phrases that end in the name of an activity, such as `dependency parsing`."""
    words = tokens(text)
    for end, word in enumerate(words, 1):
        if _ACTIVITY.fullmatch(word):
            yield from (frozenset(words[at:end]) for at in range(end)[-_LONGEST_MENTION:])


def _datasets(text: str) -> Iterator[_Mention]:
    """Capitalised names. Headers run into each other, so the short parts of a run count too."""
    for run in _CAPITALISED.findall(text):
        words = run.split()
        for start, length in product(range(len(words)), range(1, _LONGEST_MENTION + 1)):
            name = " ".join(words[start : start + length])
            if is_coined(name) or not find_measures(name):
                yield frozenset(tokens(name))


def _metrics(text: str) -> Iterator[_Mention]:
    words = metric_words(text)
    for mention in find_measures(text):
        for before, after in ((0, 0), (1, 0), (0, 1)):
            span = words[max(0, mention.start - before) : mention.end + after]
            yield frozenset(tokens(" ".join(span)))


def _similarity(name: LeaderboardName, mentions: Sequence[set[_Mention]]) -> float:
    """The highest Jaccard similarity of the name to a triple of mentions."""
    parts = [frozenset(tokens(part)) for part in name]
    closest = [
        sorted((m for m in found if m & part), key=lambda m: (-_jaccard(m, part), sorted(m)))
        for part, found in zip(parts, mentions, strict=True)
    ]
    whole = parts[0].union(*parts)
    triples = product(*(found[:_CLOSEST_MENTIONS] for found in closest))
    return max((_jaccard(task.union(*rest), whole) for task, *rest in triples), default=0.0)


def _jaccard(first: _Mention, second: _Mention) -> float:
    return len(first & second) / len(first | second)
