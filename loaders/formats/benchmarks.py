"""The names of harnesses and of the Hugging Face Hub, as the registry's datasets and metrics."""

import re
from functools import cache
from typing import NamedTuple

from kg.ontology.records import LeaderboardName, Split
from kg.ontology.registry import Dataset, name_key, shipped_registry
from kg.ontology.registry.metrics import metric_key, metric_name
from kg.ontology.registry.placement import UNSPECIFIED
from kg.ontology.registry.splits import take_split

_WHOLE = re.compile(r"default|main|all|plain.?text|none|.*raw.v1|winogrande_xl|", re.IGNORECASE)
_PROMPTING = re.compile(
    r"(?:^|_)(cot|(?:zero|few|n)_?shot|\d+_?shot|generative|generation|gen|instruct|llama|chat|flan"
    r"|continuation|self_consistency|multiple.choice|cloze|standard)(?=_|$)"
)
_NORMALIZED = metric_key("Normalized Accuracy")


class Benchmark(NamedTuple):
    name: str
    """With its subset."""
    known: Dataset | None = None
    variant: str = ""
    """How it was asked, such as `cot zeroshot`."""

    def split(self, name: str) -> Split | None:
        """None where there is only one, whatever the Hub calls it."""
        return None if self.known and self.known.has_one_split else take_split(name)[1]


def find_benchmark(name: str, hub_id: str = "", config: str = "") -> Benchmark:
    """By a name such as `mmlu_pro_math` or `ARC`, or else by the dataset's id on the Hub."""
    variant = " ".join(_PROMPTING.findall(name) + _PROMPTING.findall(config))
    name, config = (_PROMPTING.sub("", text) for text in (name, config))
    registry, words = shipped_registry(), name.split("_")
    for count in range(len(words), 0, -1):
        if known := registry.dataset(" ".join(words[:count])):
            return _narrowed(known, " ".join(words[count:]) or config, variant)
    if not registry.dataset(registry.ranking_of(LeaderboardName("", name or "?", "?")).benchmark):
        known = _by_hub_id().get(hub_id.lower()) or registry.dataset(hub_id.rpartition("/")[2])
        if known and not _differs_in_version(name, known):
            return _narrowed(known, config, variant)
    is_said = _WHOLE.fullmatch(config) or name_key(config) in name_key(name)
    return Benchmark(name if is_said else f"{name} ({config})", None, variant)


def _differs_in_version(name: str, known: Dataset) -> bool:
    """`Common Voice 11.0` is not the release whose id the registry has."""
    return not set(re.findall(r"(?<![^\W_])\d+(?![^\W_])", name)) <= set(
        re.findall(r"\d+", known.name)
    )


def _narrowed(known: Dataset, part: str, variant: str) -> Benchmark:
    registry, part = shipped_registry(), part.replace("_", " ")
    if _WHOLE.fullmatch(part.replace(" ", "_")) or name_key(known.name).endswith(name_key(part)):
        return Benchmark(known.name, known, variant)
    for narrower in (registry.dataset(f"{known.name} {part}"), registry.dataset(part)):
        if narrower and known.name in (narrower.name, narrower.part_of, narrower.version_of):
            return Benchmark(narrower.name, narrower, variant)
    return Benchmark(f"{known.name} ({part})", known, variant)


def leaderboard_of(
    benchmark: Benchmark, metric: str, task: str = ""
) -> tuple[LeaderboardName, dict[str, str]]:
    """With the conditions that keep apart what the registry ranks together."""
    known, metric = benchmark.known, metric_name(metric)
    conditions = {"variant": benchmark.variant} if benchmark.variant else {}
    for spellings in known.metrics if known else ():
        if metric_key(metric) in map(metric_key, spellings[1:]):
            conditions |= {"normalized": "yes"} if metric_key(metric) == _NORMALIZED else {}
            metric = spellings[0]
    task = task or (known.tasks[0] if known and known.tasks else UNSPECIFIED)
    return LeaderboardName(task, benchmark.name, metric), conditions


def hub_id_of(dataset: Dataset | None) -> str | None:
    """Its own, or that of the whole of which it is a part."""
    for each in (dataset, dataset and shipped_registry().dataset(dataset.part_of or "")):
        for id in each.ids if each else ():
            if id.startswith("hf:"):
                return id.removeprefix("hf:")
    return None


@cache
def _by_hub_id() -> dict[str, Dataset]:
    datasets = reversed(shipped_registry().datasets)
    return {id[3:].lower(): each for each in datasets for id in each.ids if id.startswith("hf:")}
