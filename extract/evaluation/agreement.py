"""When a name agrees with a complete label.

The measure has its own way to compare names, so that no change to the registry can move it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from kg.extract.evaluation.complete_labels import LabelledColumn

_UNTELLING = re.compile(r"\btest-(?:dev|std)|\bv(?=\d)|(?<=\w)-?1k\b")
_PIECE = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+|\+")
_PADDING = re.compile(r"dev|val|validation|minival|test|set|split|dataset|benchmark|the|score|1k")


@lru_cache(maxsize=1 << 16)
def telling_words(name: str | None) -> tuple[str, ...]:
    text = _UNTELLING.sub(" ", unicodedata.normalize("NFKC", name or "").casefold())
    return tuple(word for word in _PIECE.findall(text) if not _PADDING.fullmatch(word))


def compared(name: str | None) -> str:
    return "".join(telling_words(name))


def is_among(name: str | None, fair_names: Iterable[str]) -> bool:
    return compared(name) in map(compared, fair_names)


def names_data(benchmark: str, subset: str | None, column: LabelledColumn) -> bool:
    """The column's dataset with its subset. Words of its setting or protocol may follow."""
    said = telling_words(benchmark) + telling_words(subset)
    allowed = set(telling_words(f"{column.setting or ''} {column.protocol or ''}"))
    right = {compared(x) + compared(y) for x in column.dataset for y in column.subset or ("",)}
    end = len(said)
    while "".join(said[:end]) not in right:
        if end <= 1 or said[end - 1] not in allowed:
            return False
        end -= 1
    return True


def names_task(task: str, column: LabelledColumn) -> bool:
    """It shares over half of its words with one of the column's."""
    said = set(telling_words(task))
    fair = (set(telling_words(name)) for name in column.task)
    return any(len(said & words) > len(said | words) / 2 for words in fair)


def names_model(model: str | None, fair_names: Iterable[str]) -> bool:
    return any(name in compared(model) for name in filter(None, map(compared, fair_names)))


def belong_together(first: LabelledColumn, second: LabelledColumn) -> bool | None:
    """Whether two columns should share a ranking, or None if the labels do not settle it."""

    def meet(ours: Iterable[str] | None, theirs: Iterable[str] | None) -> bool:
        return any(is_among(name, theirs or ("",)) for name in ours or ("",))

    if (
        not meet(first.dataset, second.dataset)
        or not meet(first.subset, second.subset)
        or not meet(first.metric, second.metric)
        or bool(first.protocol) != bool(second.protocol)
        or (first.split and second.split and first.split != second.split)
    ):
        return False
    usual = [(x.dataset[0], x.metric[0], x.protocol) for x in (first, second)]
    is_same = all(compared(ours) == compared(theirs) for ours, theirs in zip(*usual, strict=True))
    return True if is_same and meet(first.task, second.task) else None
