"""Text as bags of hashed terms, and sparse matrices that such bags are looked up in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
Sparse = csr_array

_SYMBOLS = str.maketrans(
    {"×": " x ", "→": " to ", "δ": " delta ", "σ": " sigma ", "ρ": " rho ", "τ": " tau "}
)
# A plural's s is left out, so that `Cars` finds `Car`.
_TOKEN = re.compile(r"([a-z]{2,}[a-rt-z](?=s\b)|[a-z]+|\d+(?:\.\d+)?)s?\b|([a-z]+|\d+(?:\.\d+)?)")


def tokens(text: str) -> list[str]:
    """Runs of letters and numbers: `CIFAR-10`, `cifar10` and `CIFAR 10` give the same two."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.casefold().translate(_SYMBOLS))
        text = re.sub(r"[\u0300-\u036f]", "", text)
    return [word or fragment for word, fragment in _TOKEN.findall(text.lower())]


def terms(text: str) -> list[str]:
    """Tokens, and neighbours joined, so that `mini ImageNet` finds `miniImageNet`."""
    words = tokens(text)
    return words + [first + second for first, second in pairwise(words)]


def whole_term(text: str) -> str:
    """A term that only the same text as a whole shares."""
    return "=" + "".join(tokens(text))


def digits(value: Decimal) -> str:
    """The significant digits, which `85.30`, `85.3` and `0.853` share."""
    return "".join(map(str, value.as_tuple().digits)).strip("0")


@dataclass(frozen=True)
class Bags:
    """One weighted set of terms for each of several texts, laid out as sparse rows."""

    starts: Indices
    hashes: NDArray[np.uint32]
    weights: Floats

    @classmethod
    def weighted(cls, texts: Iterable[Mapping[str, float]]) -> "Bags":
        starts, hashes, weights = [0], list[int](), list[float]()
        for text in texts:
            hashes += map(crc32, map(str.encode, text))
            weights += text.values()
            starts.append(len(hashes))
        return cls(np.array(starts), np.array(hashes, np.uint32), np.array(weights, np.float32))

    @classmethod
    def of(cls, texts: Iterable[Iterable[str]]) -> "Bags":
        return cls.weighted(dict.fromkeys(text, 1.0) for text in texts)

    @classmethod
    def counting(cls, texts: Iterable[Iterable[str]]) -> "Bags":
        return cls.weighted(map(Counter, texts))

    @classmethod
    def stacked(cls, parts: Sequence["Bags"]) -> "Bags":
        parts = [cls.of([]), *parts]
        sizes = np.concatenate([[0], *(part.sizes for part in parts)])
        return cls(
            np.cumsum(sizes),
            np.concatenate([part.hashes for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> Indices:
        return np.diff(self.starts)


@dataclass(frozen=True)
class TermMatrix:
    """A row for each item (a name, a leaderboard, a paper), a column for each known term."""

    hashes: NDArray[np.uint32]
    matrix: Sparse

    @classmethod
    def of(cls, bags: Bags) -> "TermMatrix":
        hashes, columns = np.unique(bags.hashes, return_inverse=True)
        matrix = csr_array((bags.weights, columns, bags.starts), shape=(len(bags), len(hashes)))
        return cls(hashes, matrix)

    def with_matrix(self, matrix: Sparse) -> "TermMatrix":
        return TermMatrix(self.hashes, csr_array(matrix).astype(np.float32))

    def without_unused(self) -> "TermMatrix":
        used = np.unique(self.matrix.indices)
        return TermMatrix(self.hashes[used], csr_array(self.matrix[:, used]))

    def padded(self, rows: int) -> "TermMatrix":
        """With empty rows added, for items of which nothing is known."""
        return TermMatrix(self.hashes, enlarged(self.matrix, rows, len(self.hashes)))

    def columns(self, bags: Bags) -> Sparse:
        """The bags in this matrix's columns. Unknown terms drop out."""
        found = np.searchsorted(self.hashes, bags.hashes)
        known = found < len(self.hashes)
        known[known] = self.hashes[found[known]] == bags.hashes[known]
        starts = np.concatenate([[0], np.cumsum(known)])[bags.starts]
        shape = (len(bags), len(self.hashes))
        return csr_array((bags.weights[known], found[known], starts), shape=shape)

    @cached_property
    def by_term(self) -> Sparse:
        return csr_array(self.matrix.T)

    def sparse_overlap(self, bags: Bags) -> Sparse:
        """Texts by all items: the summed products of the weights of shared terms."""
        return csr_array(self.columns(bags) @ self.by_term)

    def overlap(self, bags: Bags, items: Indices | None = None) -> Floats:
        """As `sparse_overlap`, but dense, and for some items only where they are given."""
        if items is None:
            return floats(self.sparse_overlap(bags).toarray())
        return floats((self.columns(bags) @ self.matrix[items].T).toarray())


def enlarged(matrix: Sparse, rows: int, columns: int) -> Sparse:
    starts = np.pad(matrix.indptr, (0, rows - matrix.shape[0]), mode="edge")
    return csr_array((matrix.data, matrix.indices, starts), shape=(rows, columns))


def floats(values: object) -> Floats:
    return np.asarray(values, dtype=np.float32)
