"""The tasks and protocols that a series may be of: the dataset's usual ones, and the paper's."""

import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from math import log1p

from kg.extract.interpretation.choosing.lines import SeriesLine, TableLines
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.options import Choice, Option, Options
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.models.terms import tokens
from kg.ontology.registry import Dataset, name_key, shipped_registry

_TASK_PHRASE = re.compile(
    r"(?:[\w-]+ ){1,3}(?:detection|classification|recognition|segmentation|generation|estimation|"
    r"prediction|retrieval|extraction|translation|answering|tracking|synthesis|forecasting|"
    r"understanding|reasoning|summarization|reconstruction|optimization|verification|editing)\b"
)
_BEFORE_PHRASE = re.compile(r"\b(?:an?|the|of|for|in|on|to|and|or|with|as|is|by|via|from|their) ")
_LONGEST_PHRASE = 6
_BESIDE = 20
_INTRODUCTION = 4000
NO_PROTOCOL = "none"


@cache
def _phrases(kind: str) -> dict[tuple[str, ...], str]:
    registry = shipped_registry()
    entities = registry.tasks if kind == "task" else registry.protocols
    return {tuple(tokens(name)): x.name for x in entities for name in (*x.aliases, x.name)}


def named_in(kind: str, text: str) -> Counter[str]:
    phrases, found = _phrases(kind), tokens(text)
    spans = (
        tuple(found[start : start + length])
        for start in range(len(found))
        for length in range(1, min(_LONGEST_PHRASE, len(found) - start) + 1)
    )
    return Counter(phrases[span] for span in spans if span in phrases)


class TaskOptions:
    def __init__(self, text: PaperText, memory: Memory) -> None:
        self._text, self._memory, self._registry = text, memory, text.registry
        self._places: dict[tuple[str, TableLines | None], dict[str, Counter[str]]] = {}
        self._front = set(tokens(text.title)), set(tokens(text.abstract))

    def tasks(self, series: SeriesLine, dataset: Choice, metric: Choice) -> list[Option]:
        options, memory = Options(series, name_key), self._memory
        known = self._dataset(dataset)
        for place, task in enumerate(known.tasks):
            options.add(task, "dataset's usual tasks", 1 / (1 + place))
        options.add(self._text.rules.vocabulary.task(dataset.name, metric.name), "catalogue")
        cues = cues_for_task(dataset.name, metric.name)
        for source, cue in cues.items():
            for task in memory.answers(cue, 3):
                options.add(task, source, memory.share(cue, task))
        self._add_named("task", series, options)
        for task, count in self._new_tasks:
            options.add(task, "phrase in title or abstract", count)
        for task, votes in self._by_topic:
            options.add(task, "labels of papers with its words", votes)
        for task, share in self._by_datasets:
            options.add(task, "paper's other datasets", share)
        for option in options.by_key.values():
            option.beside = f"{dataset.name}; {metric.name}"
            parts = set(tokens(option.name))
            caption = set(series.table.cues["lead"])
            option.signs |= {
                "word_count": len(parts),
                "is_registered": bool(self._registry.task(option.name)),
                "words_in_title": len(parts & self._front[0]) / len(parts or "?"),
                "words_in_abstract": len(parts & self._front[1]) / len(parts or "?"),
                "words_in_caption": len(parts & caption) / len(parts or "?"),
                "usual_parent": any(self._parent(task) == option.name for task in known.tasks),
                "usual_child": self._parent(option.name) in known.tasks,
                "usual_tasks": len(known.tasks),
                "paper_datasets": len(self._text.datasets),
                "like_usual": max((_overlap(parts, task) for task in known.tasks), default=-1),
                "like_rivals": sum(_overlap(parts, x.name) for x in options.by_key.values()),
                "labelled_papers": log1p(memory.papers("task", option.name)),
                "with_metric": memory.share(cues["labels in the metric"], option.name),
                "implies_protocol": bool(self._registry.implied_protocol(option.name)),
            }
        if not options.by_key:
            options.add("", "nothing")
        return list(options.by_key.values())

    def protocols(self, series: SeriesLine, dataset: Choice, task: Choice) -> list[Option]:
        options, known = Options(series, name_key), self._dataset(dataset)
        for name in named_in("protocol", series.heading):
            if self._sets_apart(name, series, dataset.name):
                options.add(name, "header")
                return list(options.by_key.values())
        options.add("", "nothing")
        self._add_named("protocol", series, options)
        named = self._by_place("task", None)
        tasks = {
            "task": [task.name],
            "task in the title": list(named["title"]),
            "dataset's usual tasks": list(known.tasks[:1]),
        }
        for source, names in tasks.items():
            for implied in filter(None, map(self._registry.implied_protocol, names)):
                options.add(implied.name, source)
        cues = cues_for_protocol(dataset.name, task.name)
        usual = cues_for_protocol(dataset.name, "".join(known.tasks[:1]))["task"]
        for option in options.by_key.values():
            answer = option.name or NO_PROTOCOL
            option.signs |= {
                **{f"with_{kind}": self._memory.share(cue, answer) for kind, cue in cues.items()},
                "with_usual_task": self._memory.share(usual, answer),
                "task_has_none": self._memory.share(usual, NO_PROTOCOL),
                "labelled_papers": self._memory.papers("protocol", answer),
                "is_zero_or_few_shot": option.name.endswith("-shot"),
                "named_in_title": len(self._by_place("protocol", None)["title"]),
                "named_in_caption": len(self._by_place("protocol", series.table)["caption"]),
            }
        return list(options.by_key.values())

    def _parent(self, name: str) -> str | None:
        task = self._registry.task(name)
        return task.parent if task else None

    def _sets_apart(self, protocol: str, series: SeriesLine, dataset: str) -> bool:
        """`Zero-shot` beside `Fine-tuned`, on a dataset that has such a protocol."""
        cue = cues_for_protocol(dataset, "")["dataset"]
        return self._memory.papers(cue, protocol) > 1 and any(
            protocol not in named_in("protocol", other.heading)
            for other in series.table.series[:_BESIDE]
        )

    def _dataset(self, dataset: Choice) -> Dataset:
        return self._registry.dataset(dataset.name) or Dataset(name=dataset.name)

    def _add_named(self, kind: str, series: SeriesLine, options: Options) -> None:
        places = self._by_place(kind, series.table) | self._by_place(kind, None)
        for place, counts in ({"header": named_in(kind, series.heading)} | places).items():
            for name, count in counts.most_common(4):
                options.add(name, place, count)

    def _by_place(self, kind: str, table: TableLines | None) -> dict[str, Counter[str]]:
        if (kind, table) not in self._places:
            text = self._text
            places = (
                {
                    "caption": table.caption.text,
                    "section heading": table.table.section,
                    "sentence that cites the table": table.mentions,
                }
                if table
                else {
                    "title": text.title,
                    "abstract": text.abstract,
                    "introduction": text.body[:_INTRODUCTION],
                    "setup": text.setup[:_INTRODUCTION],
                }
            )
            self._places[kind, table] = {
                x: named_in(kind, passage) for x, passage in places.items()
            }
        return self._places[kind, table]

    @cached_property
    def _new_tasks(self) -> list[tuple[str, int]]:
        """Phrases such as `entity salience detection`, by how often the paper has them."""
        text, phrases = self._text, set[str]()
        for match in _TASK_PHRASE.finditer(f"{text.title}. {text.abstract}".lower()):
            parts = _BEFORE_PHRASE.split(match[0])[-1].split()
            phrases |= {" ".join(parts[start:]) for start in range(len(parts) - 1)}
        body = text.body.lower()
        counted = sorted((-body.count(x) * len(x.split()), x.title()) for x in phrases)
        return [(name, -count) for count, name in counted[:3] if not self._registry.task(name)]

    @cached_property
    def _by_topic(self) -> list[tuple[str, float]]:
        votes = defaultdict[str, float](float)
        for cue in cues_for_topic(self._text):
            for task in self._memory.answers(cue, 3):
                votes[task] += self._memory.share(cue, task) ** 2
        return sorted(votes.items(), key=lambda item: -item[1])[:4]

    @cached_property
    def _by_datasets(self) -> list[tuple[str, float]]:
        votes = Counter[str]()
        for name, count in self._text.datasets.items():
            known = self._registry.dataset(name)
            votes.update(dict.fromkeys(known.tasks[:2] if known else (), count))
        return [(task, count / votes.total()) for task, count in votes.most_common(3)]


def _overlap(parts: set[str], name: str) -> float:
    other = set(tokens(name))
    return len(parts & other) / len(parts | other or "?")


def cues_for_topic(text: PaperText) -> list[str]:
    return [f"task about {word}" for word in (*text.cues["title"], *text.cues["abstract"][:25])]


def cues_for_task(dataset: str, metric: str) -> dict[str, str]:
    return {
        "labels on the dataset": f"task on {name_key(dataset)}",
        "labels on both": f"task on {name_key(dataset)} in {name_key(metric)}",
        "labels in the metric": f"task in {name_key(metric)}",
    }


def cues_for_protocol(dataset: str, task: str) -> dict[str, str]:
    return {"dataset": f"protocol on {name_key(dataset)}", "task": f"protocol of {name_key(task)}"}
