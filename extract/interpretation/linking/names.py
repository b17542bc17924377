"""How much of a catalogue name a text spells out, exactly or by abbreviation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from scipy.sparse import csr_array

from kg.extract.models.terms import Bags, Flags, Floats, Indices, TermMatrix, floats, tokens

_FILLERS = frozenset({"to", "of", "on", "the", "and", "with", "for", "in", "dataset", "score"})
_SHORTEST_PREFIX = 3
_LONGEST_PREFIX = 6
_LONGEST_RUN = 4


@dataclass(frozen=True)
class Hits:
    """Texts by words: which words of some names each text has."""

    found: Flags
    shares: Floats
    """Words by names: how much of a name each word is."""

    def coverage(self, *texts: Indices) -> Floats:
        """For each place, how much of each name the given texts hold between them."""
        found = np.logical_or.reduce([self.found[text] for text in texts])
        return floats(floats(found) @ self.shares)


class NameIndex:
    """The words of the names of datasets, of metrics or of tasks. Rare words weigh more."""

    def __init__(
        self,
        names: Sequence[str],
        aliases: Sequence[Sequence[str]],
        abbreviations: Mapping[str, Sequence[str]],
    ) -> None:
        words = [_content_words(name) for name in names]
        frequency = Counter(word for name in words for word in set(name))
        self._starts = np.cumsum([0, *map(len, words)])
        owner = np.repeat(np.arange(len(names)), np.diff(self._starts))
        weights = floats([_weight(w, frequency[w], len(names)) for name in words for w in name])
        self.rarity = floats(np.bincount(owner, weights, len(names)))
        self.length = floats(np.diff(self._starts))
        self._share = weights / self.rarity[owner]
        exact: list[set[str]] = []
        loose: list[set[str]] = []
        for name, other_names in zip(words, aliases, strict=True):
            whole = {"".join(tokens(alias)) for alias in other_names}
            for word, joined, initials in zip(name, *_runs(name), strict=True):
                exact.append(spellings := whole.union(joined))
                loose.append(spellings.union(initials, _short(word), abbreviations.get(word, ())))
        self._exact = TermMatrix.of(Bags.of(exact))
        self._loose = TermMatrix.of(Bags.of(loose))
        members = csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
        self._vocabulary = self._loose.with_matrix((members @ self._loose.matrix) > 0)

    def mentions(self, bags: Bags) -> tuple[Floats, Floats, Floats]:
        """Texts by all names: the share present, the rarest word's count, the mean log count."""
        counts = self._exact.overlap(bags)
        rarest = floats(np.minimum.reduceat(counts, self._starts[:-1], axis=1))
        return self._by_name(floats(counts > 0)), rarest, self._by_name(np.log1p(counts))

    def loose_mentions(self, bags: Bags) -> Floats:
        """Texts by all names: the share that is present, abbreviations counting too."""
        return self._by_name(floats(self._loose.overlap(bags) > 0))

    def _by_name(self, by_word: Floats) -> Floats:
        return floats(np.add.reduceat(by_word * self._share, self._starts[:-1], axis=1))

    def explained(self, words: Bags, names: Indices) -> Floats:
        """Texts by some names: how many of the text's words the name accounts for."""
        return floats(self._vocabulary.overlap(words, names))

    def hits(self, bags: Bags, names: Indices, *, loose: bool = False) -> Hits:
        slots = [np.arange(self._starts[name], self._starts[name + 1]) for name in names]
        words = np.concatenate(slots)
        shares = np.zeros((len(words), len(names)), np.float32)
        owners = np.repeat(np.arange(len(names)), [len(slot) for slot in slots])
        shares[np.arange(len(words)), owners] = self._share[words]
        return Hits((self._loose if loose else self._exact).overlap(bags, words) > 0, shares)


def _content_words(name: str) -> list[str]:
    words = tokens(name)
    return [word for word in words if word not in _FILLERS] or words or [name.casefold()]


def _weight(word: str, frequency: int, names: int) -> float:
    rarity = log(1 + names / frequency)
    # A short word or number is rare among names, but turns up in every paper.
    return rarity / 2 if len(word) < _SHORTEST_PREFIX else rarity


def _runs(words: Sequence[str]) -> tuple[list[list[str]], list[list[str]]]:
    """For each word, the runs of words that it is in: written as one, and as initials."""
    joined: list[list[str]] = [[] for _ in words]
    initials: list[list[str]] = [[] for _ in words]
    for start in range(len(words)):
        run = letters = ""
        for last, word in enumerate(words[start : start + _LONGEST_RUN], start):
            run, letters = run + word, letters + word[:1]
            has_initials = last > start and run.isalpha()
            for position in range(start, last + 1):
                joined[position].append(run)
                if has_initials:
                    initials[position].append(letters)
    return joined, initials


def _short(word: str) -> list[str]:
    """Abbreviations that need no learning: `mod` for `moderate`, `07` for `2007`."""
    if word.isalpha():
        return [word[:end] for end in range(_SHORTEST_PREFIX, _LONGEST_PREFIX + 1)]
    return [word[2:]] if len(word) == len("2000") and word.startswith("20") else []
