"""The datasets that a series may be on. Each is named somewhere in the paper."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from math import log1p

from kg.extract.interpretation.choosing.lines import SeriesLine, TableLines, words
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.options import Option, Options, listed_share
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.stages import Signals
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.dataset_names import NAME, bare_name, without_common_words
from kg.extract.interpretation.proposals.lines import Header
from kg.extract.interpretation.proposals.text import has_word, is_coined
from kg.ontology.registry import Dataset, name_key
from kg.ontology.registry.metrics import main_measure, metric_key
from kg.ontology.registry.splits import take_split

_NAMES = re.compile(NAME)
_PIECES = re.compile(r"[()\[\]]|, |: | / | - ")
_ON = re.compile(r"\b(?:on|in|for|of) (?:the )?$")
_DATA = re.compile(r"\)? ?(?:data ?set|bench|corpus|test|val|dev|task)")
_NO_DATA = re.compile(r"^[\d.]+ ?[BMK]$|GPU|CPU|RTX|\b[AVH][18]00\b")
_NAMES_OF_SUITES = ("caption", "caption's start", "name in the caption", "paper's own dataset")
_COMMONEST = 5
_LONGEST_ABBREVIATION = 14

_Proposed = tuple[str, str, float]
"""A name, its source and how strongly that speaks for it."""


class DatasetOptions:
    def __init__(self, text: PaperText, memory: Memory) -> None:
        self._text, self._memory = text, memory
        self._registry, self._rules = text.registry, text.rules
        self._by_header: dict[str, list[_Proposed]] = {}
        self._by_table: dict[TableLines, list[_Proposed]] = {}
        self._signs: dict[str, Signals] = {}

    def of(self, series: SeriesLine) -> list[Option]:
        options = Options(series, name_key)
        around = self._around(series.table)
        averages = list(filter(_averages_datasets, series.headers))
        if averages:
            around = [each for each in around if each[1] in _NAMES_OF_SUITES]
        joined = list(self._joined(series, around))
        parts = {self._usual(whole): (x, h) for whole, x, h in joined if _settles_part(h)}

        def add(name: str, source: str, strength: float, header: Header | None = None) -> None:
            """What speaks for WMT14 speaks, under `En-De`, for WMT14 En-De."""
            name, header = parts.get(name, (name, header))
            options.add(name, source, strength, header)

        for header in (header for header in series.headers if header not in averages):
            for name, source, strength in self._in_header(header):
                add(name, source, strength, header)
        for _, name, header in joined:
            add(name, "joined headers", 1, header)
        if guess := series.subject.dataset:
            whole = series.subject.part_of if series.subject.subsets else None
            add(self._usual(whole or guess.name), "rules", guess.certainty)
        for proposed in around:
            add(*proposed)
        for twin, count in series.twins.most_common(2):
            for header in twin.headers:
                if header.label.dataset:
                    options.add(
                        self._usual(header.label.dataset), "table with the same scores", count
                    )
        options.add("", "nothing")
        for option in options.by_key.values():
            if option.name:
                option.signs |= self._name_signs(option.name) | self._fit(option, options)
        return list(options.by_key.values())

    def _usual(self, name: str) -> str:
        known = self._registry.dataset(name)
        return known.name if known else self._rules.datasets.spelling(bare_name(name))

    def _usually(self, found: Iterable[_Proposed]) -> list[_Proposed]:
        possible = (x for x in found if self._registry.dataset(x[0]) or not _NO_DATA.search(x[0]))
        return [(self._usual(name), source, strength) for name, source, strength in possible]

    def _in_header(self, header: Header) -> list[_Proposed]:
        if header.label.raw not in self._by_header:
            found = self._read_header(header)
            self._by_header[header.label.raw] = self._usually(found)
        return self._by_header[header.label.raw]

    def _read_header(self, header: Header) -> Iterator[_Proposed]:
        label = header.label
        if label.dataset:
            yield label.dataset, "header", 1
        pieces = [label.text, label.rest, *_PIECES.split(take_split(label.text)[0])[:3]]
        for place, piece in enumerate(dict.fromkeys(piece.strip() for piece in pieces)):
            if not re.search("[A-Za-z]", piece):
                continue
            if self._registry.dataset(piece):
                yield piece, "header in the registry", 1
            elif not (label.metric and not label.rest):
                yield piece, "header as printed", 1 / (1 + place)
            for known in self._registry.suggested_by(piece):
                yield known.name, "short name", 1 + (known.name in self._mentioned)
            if long := self._rules.glossary.long_form(piece):
                yield long, "abbreviation", 1
            for name, closeness in self._shortened(piece):
                yield name, "shortened name", closeness
        if not label.rest:
            return
        # `Flickr30K` in `Flickr30K retrieval`.
        for mention in self._rules.datasets.find(label.text):
            yield mention.name, "part of a header", 1

    @cached_property
    def _mentioned(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for name, count in self._text.datasets.most_common():
            counts[self._usual(name)] = counts.get(self._usual(name), 0) + count
        return counts

    def _shortened(self, header: str) -> list[tuple[str, float]]:
        """The paper's datasets that have the header's letters in order, as HellaSwag has `HS`."""
        key = name_key(header)
        if not 1 < len(key) <= _LONGEST_ABBREVIATION:
            return []
        letters = re.compile(".*?".join(map(re.escape, key)))
        found = []
        for name in self._mentioned:
            full = name_key(name)
            if full != key and (key in full or letters.match(full)):
                capitals = name_key(re.sub("[a-z]", "", name))
                is_close = full.startswith(key) or capitals.startswith(key)
                found.append((name, len(key) / len(full) + is_close + (key in full) / 2))
        return sorted(found, key=lambda item: -item[1])[:3]

    def _joined(
        self, series: SeriesLine, around: list[_Proposed]
    ) -> Iterator[tuple[str, str, Header]]:
        """A whole, its part and the header that names that, as with `ARC` above `Easy`."""
        pairs = [(outer.label.text, inner) for inner, outer in pairwise(series.headers)]
        named = [name for name, source, _ in around if "caption" in source][:4]
        pairs += [(name, header) for name in named for header in series.headers]
        for outer, inner in pairs:
            for text in dict.fromkeys((inner.label.text, inner.label.rest)):
                if name_key(text) and (known := self._registry.dataset(f"{outer} {text}")):
                    yield outer, known.name, inner

    def _around(self, table: TableLines) -> list[_Proposed]:
        if table not in self._by_table:
            found = self._read_around(table)
            self._by_table[table] = self._usually(found)
        return self._by_table[table]

    def _read_around(self, table: TableLines) -> Iterator[_Proposed]:
        caption, names = table.caption, self._rules.datasets
        for name in caption.datasets[:6]:
            yield name, "caption", 1 / len(caption.datasets)
        for mention in names.find(caption.text)[:8]:
            place = "caption's start" if mention.start < len(caption.lead) else "caption's end"
            yield mention.name, "caption's training data" if mention.for_training else place, 1
        runs = (without_common_words(run) for run in _NAMES.findall(caption.lead))
        for name in [run for run in runs if len(run) > 1][:5]:
            yield name, "name in the caption", 1
        corner = {head for cell in table.table.cells for head in cell.row_heads}
        places = {
            "table's corner": ". ".join(sorted(corner)),
            "sentence that cites the table": table.mentions,
            "section heading": table.table.section,
            "text around the table": caption.passage,
        }
        for source, text in places.items():
            found = list(dict.fromkeys(mention.name for mention in names.find(text)))
            yield from ((name, source, 1 / len(found)) for name in found[:4])
        for name in names.evaluated_in(table.mentions)[:3]:
            yield name, "new name where the table is cited", 1
        for name, _ in self._text.new_data.most_common(3):
            yield name, "names that the paper calls data", 1
        for name in self._rules.own.datasets[:3]:
            yield name, "paper's own dataset", 1
        for rank, name in enumerate(list(self._mentioned)[:_COMMONEST]):
            yield name, "paper's commonest datasets", 1 / (1 + rank)

    def _name_signs(self, name: str) -> Signals:
        if name not in self._signs:
            text, key, known = self._text, name_key(name), self._registry.dataset(name)
            listed = self._rules.vocabulary.dataset(name)
            mentions = self._mentioned.get(name, 0)
            self._signs[name] = {
                "is_registered": bool(known),
                "is_suite": key in lexicon.SUITES,
                "is_part": bool(known and known.part_of),
                "catalogue_papers": log1p(listed.papers) if listed else -1,
                "is_attested": self._rules.datasets.is_attested(name),
                "mentions": mentions,
                "mention_share": mentions / max(self._mentioned.values(), default=1),
                "in_body": log1p(text.count(name)),
                "in_title": key in text.front_keys[0],
                "in_abstract": key in text.front_keys[1],
                "called_data": text.called_data[key] + text.called_data[name_key(name.split()[-1])],
                "is_own_model": bool(self._rules.own.model_in(name)),
                "is_method": text.methods.get(key, 0),
                "starts_title": text.front_keys[0].startswith(key),
                "in_captions": sum(name in table.caption for table in self._rules.document.tables),
                "is_cited": self._rules.citation_of(name)[0],
                "is_compared": key in self._rules.compared,
                "is_model_name": bool(lexicon.MODEL_FAMILY.search(name)),
                "is_metric": bool(main_measure(name)),
                "is_task": bool(self._registry.task(name)),
                "is_language": bool(lexicon.LANGUAGE.fullmatch(name)),
                "is_coined": is_coined(name),
                "has_word": has_word(name),
                "length": len(name),
                "word_count": len(name.split()),
                "labelled_papers": self._memory.papers(f"metric on {key}"),
                **self._memory.odds("data", words(name)),
            }
        return self._signs[name]

    def _fit(self, option: Option, rivals: Options) -> Signals:
        series, key = option.series, option.key
        known = self._registry.dataset(option.name) or Dataset(name=option.name)
        metric = series.subject.metric
        usual = {metric_key(name) for names in known.metrics for name in names}
        parts = known.subsets_by_key
        keys = [name_key(header.label.text) for header in series.headers]
        others = [other for other in rivals.by_key.values() if other is not option and other.key]
        caption = series.table.caption.text
        before, found, after = caption.casefold().partition(option.name.casefold())
        return {
            "caption_place": len(before) if found else -1,
            "caption_says_on": bool(found and _ON.search(before)),
            "caption_says_data": bool(found and _DATA.match(after)),
            "suits_metric": metric_key(metric.name) in usual if metric and usual else -1,
            "header_is_its_subset": any(header in parts for header in keys),
            "level_is_its_subsets": max(
                (listed_share(x.level, parts) for x in series.headers if parts), default=0
            ),
            "header_meant_it": max(
                (self._memory.share(f"data under {x}", key) for x in keys), default=0
            ),
            "header_was_part": max(
                (self._memory.share(f"part of {key}", x) for x in keys), default=0
            ),
            "in_longer_rival": any(key in other.key for other in others),
            "in_longer_header": any(key in x.key and x.header for x in others),
            "holds_rival": any(x.key in key and self._registry.dataset(x.name) for x in others),
            "whole_is_rival": name_key(known.part_of or known.version_of or "?") in rivals.by_key,
            "registered_headers": sum(
                bool(x.header and self._registry.dataset(x.name)) for x in others
            ),
        }


def _settles_part(header: Header) -> bool:
    """Under ImageNet, `R` may as well be a recall, and `100` a number of shots."""
    label = header.label
    return len(label.text) > 2 and any(map(str.isalpha, label.text)) and not label.metric


def _averages_datasets(header: Header) -> bool:
    """Such an average is on the suite that the caption names, or on nothing."""
    label, level = header
    return (
        level.dataset_share > 0.5 and not label.dataset and bool(lexicon.AVERAGE.search(label.text))
    )
