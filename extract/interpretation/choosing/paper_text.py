"""What a paper's prose says of names: how often it has them, and where."""

import re
from collections import Counter
from functools import cached_property
from math import log1p

from kg.extract.interpretation.choosing.lines import words
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.metric_names import metrics_in_prose
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import is_coined
from kg.ontology.registry import name_key

_SETUP = re.compile(r"experiment|result|evaluat|data|benchmark|set-?up|setting|metric", re.I)
_METRIC_SENTENCE = re.compile(r"etrics?\b|e report|easured? (?:by|with|using)|n terms of|valuated?")
_NAME = re.compile(r"[^\W_][\w+]*(?:[-.'][\w+]+)*")
_CLAIMED = re.compile(
    r"\b(?:[Oo]ur|[Pp]roposed?|introduce|present|called|named|dubbed|termed) "
    r"(?:(?:proposed|method|model|approach|framework|the|a|novel|new),? )*([^\W_][\w+.-]*[\w+])"
)
_DATA_AFTER = re.compile(r"([\w+.-]+)\)?(?: ?\[[^\]]{1,40}\])? (?:data ?set|bench|corpus|test set)")
_MOST_TEXT = 150_000
_MOST_METRIC_SENTENCES = 40
_AROUND = 130


class PaperText:
    def __init__(self, paper: PaperContext) -> None:
        self.rules = paper
        self.registry = paper.vocabulary.registry
        self.title, self.abstract = paper.title, paper.document.abstract
        self.body = paper.body[:_MOST_TEXT]
        sections = [s.text for s in paper.document.sections if _SETUP.search(s.heading)]
        self.setup = "\n".join(sections)[: _MOST_TEXT // 5]
        self.methods: dict[str, float] = {}
        """By key, the chance that a name is that of the paper's method."""
        self._counts: dict[str, int] = {}

    def prominence(self, label: str) -> dict[str, float]:
        """The most that the paper makes of any name in the label."""
        whole = _NAME.findall(label)[:8]
        parts = {*whole, *(piece for part in whole for piece in part.split("-"))}
        names = [x for x in parts if len(x) > 1 and x != x.lower()]
        names = [name for name in names if not self.rules.citation_of(name)[0]]
        unknown = [name for name in names if not lexicon.FAMOUS_MODEL.fullmatch(name)]
        coined, key = [name for name in unknown if is_coined(name)], name_key(label)
        return {
            "claimed": max((self.claimed[name_key(name)] for name in unknown), default=0),
            "in_title": any(name.casefold() in self.front_names[0] for name in names),
            "in_abstract": any(name in self.front_names[1] for name in unknown),
            "coined_in_abstract": any(name in self.front_names[1] for name in coined),
            "in_body": log1p(max(map(self.count, unknown), default=0)),
            "coined_in_body": log1p(max(map(self.count, coined), default=0)),
            "method": max((x for name, x in self.methods.items() if name in key), default=0),
        }

    def count(self, name: str) -> int:
        """How often the body has exactly this name."""
        if name not in self._counts:
            is_word = _NAME.fullmatch(name)
            self._counts[name] = self.names[name] if is_word else self.body.count(name or "\0")
        return self._counts[name]

    @cached_property
    def names(self) -> Counter[str]:
        return Counter(_NAME.findall(self.body))

    @cached_property
    def front_keys(self) -> tuple[str, str]:
        return name_key(self.title), name_key(self.abstract)

    @cached_property
    def front_names(self) -> tuple[set[str], set[str]]:
        return set(_NAME.findall(self.title.casefold())), set(_NAME.findall(self.abstract))

    @cached_property
    def claimed(self) -> Counter[str]:
        """The keys of the words after `our`, `we propose` and the like."""
        return Counter(map(name_key, _CLAIMED.findall(f"{self.abstract} {self.body}")))

    @cached_property
    def called_data(self) -> Counter[str]:
        return Counter(map(name_key, _DATA_AFTER.findall(f"{self.abstract} {self.body}")))

    @cached_property
    def new_data(self) -> Counter[str]:
        """The coined names that the paper calls data, and that the registry lacks."""
        names = _DATA_AFTER.findall(f"{self.abstract} {self.body}")
        return Counter(x for x in names if is_coined(x) and not self.registry.dataset(x))

    @cached_property
    def datasets(self) -> Counter[str]:
        """Those that the experiments, the abstract and the captions name."""
        captions = ". ".join(table.caption for table in self.rules.document.tables)
        text = f"{self.title}. {self.abstract} {captions} {self.setup or self.body[-30_000:]}"
        return Counter(mention.name for mention in self.rules.datasets.find(text))

    @cached_property
    def metrics(self) -> Counter[str]:
        """Those that the abstract, the captions and the sentences on evaluation name."""
        passages = [self.abstract, *(table.caption for table in self.rules.document.tables)]
        text, end = self.setup or self.body, 0
        for match in _METRIC_SENTENCE.finditer(text):
            if match.start() > end and len(passages) < _MOST_METRIC_SENTENCES:
                end = match.end() + _AROUND
                passages.append(text[max(0, match.start() - _AROUND) : end])
        return Counter(name for passage in passages for name in metrics_in_prose(passage))

    @cached_property
    def cues(self) -> dict[str, list[str]]:
        return {"title": words(self.title), "abstract": words(self.abstract, 160)}
