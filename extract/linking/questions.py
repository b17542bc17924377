"""What the two NLI classifiers are asked. Premises are short, and chosen for each hypothesis."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kg.extract.linking.terms import tokens
from kg.extract.linking.view import PaperView
from kg.ontology.records import CatalogEntry

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n")
_CITATION = re.compile(r"\s*\[[^\]]*\]|\s*\([^()]*(?:et al|, (?:19|20)\d\d)[^()]*\)")
_ABSTRACT_SENTENCES = 8


class Question(NamedTuple):
    premise: str
    hypothesis: str


def cell_question(view: PaperView, cell: int, entry: CatalogEntry) -> Question:
    """SC-DM: does the cell's context entail "dataset; metric"?"""
    across, along, model, caption = (
        _clean(", ".join(view.labels[view.context[place][cell]]))
        for place in ("across", "along", "model", "caption")
    )
    parts = (_first(across, 12), _first(f"{model} {along}", 8), _around(caption, entry.dataset, 20))
    return Question(" | ".join(parts), f"{entry.dataset}; {entry.metric}")


class DocTaet:
    """A paper's title, abstract, experimental setup and table information, after Hou et al."""

    def __init__(self, view: PaperView) -> None:
        self._title = _first(view.title, 16)
        sentences = _SENTENCE_END.split(_clean(view.prose))
        self._abstract = _Passages(sentences[:_ABSTRACT_SENTENCES])
        self._body = _Passages(sentences)
        tables: dict[int, dict[str, None]] = {}
        for caption, across in zip(view.context["caption"], view.context["across"], strict=True):
            tables.setdefault(caption, {}).update(dict.fromkeys(view.labels[across]))
        self._captions = _Passages([_clean(view.labels[caption][0]) for caption in tables])
        self._headers = _Passages([", ".join(headers) for headers in tables.values()])

    def question(self, entry: CatalogEntry) -> Question:
        """DocTAET-TDM: does the paper entail "task; dataset; metric"?"""
        parts = (
            self._title,
            self._abstract.best(entry.task, 10),
            self._captions.best(entry.dataset, 14) or self._body.best(entry.dataset, 14),
            self._headers.best(f"{entry.metric} {entry.dataset}", 8),
        )
        return Question(" | ".join(parts), "; ".join(entry.leaderboard))


class _Passages:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._words: list[set[str]] | None = None

    def best(self, name: str, length: int) -> str:
        """The words around the fullest mention of the name, or nothing."""
        if self._words is None:
            self._words = [set(tokens(text)) for text in self._texts]
        wanted = set(tokens(name))
        scores = [sum(map(len, wanted & words)) for words in self._words]
        if not any(scores):
            return ""
        return _around(self._texts[scores.index(max(scores))], name, length)


def _clean(text: str) -> str:
    return _CITATION.sub("", text)


def _first(text: str, length: int) -> str:
    return " ".join(text.split()[:length])


def _around(text: str, name: str, length: int) -> str:
    """The earliest window of so many words that holds the most of the name."""
    words, wanted = text.split()[:200], set(tokens(name))
    hits = [wanted.intersection(tokens(word)) for word in words]
    starts = [0, *(max(0, at - length // 2) for at, hit in enumerate(hits) if hit)]
    start = max(starts, key=lambda at: len(set[str]().union(*hits[at : at + length])))
    return " ".join(words[start : start + length])
