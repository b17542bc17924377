"""The abbreviations that a paper defines, as in `attack success rate (ASR)`."""

import re

from kg.extract.interpretation.proposals.citations import without_citations
from kg.ontology.registry.metrics import find_measures, metric_words

_DEFINED = re.compile(r" \(([A-Za-z][\w@%-]{0,14})[),;]")
_LEGEND = re.compile(
    r"(?<![\w-])([A-Z][\w.-]{0,6})[”’'\"]?(?::| =| denotes| stands for| refers to| means|"
    r" for(?= [A-Z][a-z])) "
    r"(?:the )?([A-Za-z][\w -]{2,50}?)(?=[.,;(]| and |$)"
)
_METRIC_NOUN = re.compile(r"\b(?:rates?|scores?|ratio|index|coefficient|metric|measure)$", re.I)
_DATA_NOUN = re.compile(r"(?:data ?sets?|benchmarks?|corpus|database|set|suite)$", re.IGNORECASE)
_LOOK_BACK = 90
_SPARE_WORDS = 2


class Glossary:
    def __init__(self, text: str, captions: str) -> None:
        self._text = text = f"{text}\n{captions}"
        self._legend = {match[1]: match[2].strip() for match in _LEGEND.finditer(captions)}
        self._positions: dict[str, int] = {}
        for match in _DEFINED.finditer(text):
            self._positions.setdefault(match[1], match.start())

    def long_form(self, short: str) -> str | None:
        """The words before `(short)` that start with its first letter and hold the others."""
        end = self._positions.get(short)
        if end is None:
            long = self._legend.get(short)
            return long if long and long[0].lower() == short[0].lower() else None
        letters = re.findall(r"[a-z]", short.lower())
        words = without_citations(self._text[max(0, end - _LOOK_BACK) : end]).split()
        spelled = re.compile(".*".join(letters))
        for count in range(1, min(len(words), len(letters) + _SPARE_WORDS) + 1):
            candidate = " ".join(words[-count:])
            if spelled.match(candidate.lower()):
                return candidate
        return None

    def is_metric(self, short: str) -> bool:
        long = self.long_form(short)
        if not long:
            return False
        length = len(metric_words(long))
        return bool(_METRIC_NOUN.search(long)) or any(
            mention.end == length and mention.measure.name != "Similarity"
            for mention in find_measures(long)
        )

    def is_concept(self, short: str) -> bool:
        """A task or technique, which unlike a dataset or a model is spelled out in lower case."""
        long = self.long_form(short)
        return bool(long and long[1:].islower() and not _DATA_NOUN.search(long))
