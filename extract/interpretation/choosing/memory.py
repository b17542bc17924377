"""What the labelled papers answered where they had a cue, such as a header or a word."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from math import log

Fact = tuple[str, str]
"""A cue and an answer."""

YES, NO = "yes", "no"
_ANY = ""


@dataclass(frozen=True)
class Memory:
    counts: Mapping[str, Mapping[str, int]]
    """Papers by cue and answer. The empty answer counts all that have the cue."""
    forgotten: Collection[Fact] = frozenset()
    """A training paper's own facts, so that it is looked up as a new paper would be."""

    @classmethod
    def of(cls, papers: Iterable[Collection[Fact]], start: "Memory | None" = None) -> "Memory":
        counts = defaultdict[str, Counter[str]](Counter)
        for cue, answers in start.counts.items() if start else ():
            counts[cue].update(answers)
        for facts in papers:
            for cue, answer in sorted(_with_totals(facts)):
                counts[cue][answer] += 1
        return cls({cue: dict(answers) for cue, answers in counts.items()})

    def without(self, facts: Collection[Fact]) -> "Memory":
        return Memory(self.counts, _with_totals(facts))

    def papers(self, cue: str, answer: str = _ANY) -> int:
        known = self.counts.get(cue)
        return known.get(answer, 0) - ((cue, answer) in self.forgotten) if known else 0

    def share(self, cue: str, answer: str) -> float:
        """Of the papers with the cue. It stays well below 1 while they are few."""
        return self.papers(cue, answer) / (self.papers(cue) + 1)

    def answers(self, cue: str, most: int) -> list[str]:
        """The commonest first."""
        counted = [(-self.papers(cue, x), x) for x in self.counts.get(cue, ()) if x != _ANY]
        return [answer for count, answer in sorted(counted)[:most] if count]

    def odds(self, kind: str, cues: Iterable[str]) -> dict[str, float]:
        """How far the cues of one kind speak for `YES`, as columns for the trees."""
        usual = (self.papers(kind, YES) + 1) / (self.papers(kind, NO) + 1)
        yes_prior, no_prior = 3 * usual / (1 + usual), 3 / (1 + usual)
        odds = [
            log((self.papers(cue, YES) + yes_prior) / (self.papers(cue, NO) + no_prior) / usual)
            for cue in (f"{kind} {word}" for word in cues)
        ] or [0.0]
        return {
            f"{kind}_odds": sum(odds) / len(odds) ** 0.5,
            f"{kind}_odds_most": max(odds),
            f"{kind}_odds_least": min(odds),
        }


def verdicts(cues: Mapping[str, Iterable[str]], is_yes: bool) -> set[Fact]:
    """The facts from which `Memory.odds` learns."""
    answer = YES if is_yes else NO
    facts = {(f"{kind} {word}", answer) for kind, words in cues.items() for word in words}
    return facts | {(kind, answer) for kind in cues}


def _with_totals(facts: Collection[Fact]) -> frozenset[Fact]:
    return frozenset({*facts, *((cue, _ANY) for cue, _ in facts)})
