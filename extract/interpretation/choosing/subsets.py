"""The subsets that a series may be on: what its headers say beyond dataset and metric."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log1p

from kg.extract.interpretation.choosing.lines import SeriesLine, words
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.interpretation.choosing.options import Choice, Option, Options, listed_share
from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.levels import is_setting
from kg.extract.interpretation.proposals.lines import Header
from kg.extract.interpretation.proposals.text import is_coined, tidy
from kg.ontology.registry import Dataset, name_key
from kg.ontology.registry.metrics import main_measure
from kg.ontology.registry.splits import take_split

_MOST_ALIKE = 40
_MOST_WORDS = 8


def subset_options(
    series: SeriesLine,
    dataset: Choice,
    metric: Choice,
    alike: Sequence[SeriesLine],
    text: PaperText,
    memory: Memory,
) -> list[Option]:
    """`alike` are the table's series on the same dataset and metric."""
    known = text.registry.dataset(dataset.name) or Dataset(name=dataset.name)
    usual = known.subsets_by_key
    options = Options(series, lambda name: name_key(usual.get(name_key(name), name)))
    options.add("", "nothing")
    left = [(rest, h) for h in series.headers if (rest := left_over(h, dataset, metric))]
    for rest, header in left:
        options.add(rest, "header", header=header)
        if header.label.rest and header.label.rest in rest:
            options.add(header.label.rest, "rest of a header", header=header)
        options.add(_bare(rest, dataset.name) or None, "bare header", header=header)
        for name in filter(lambda name: name_key(name) in usual, _word_runs(rest)):
            options.add(name, "listed subset in a header", header=header)
    for (inner, header), (outer, _) in pairwise(left):
        options.add(f"{outer}, {inner}", "two headers", header=header)
    unused = " ".join(rest for rest, _ in left)
    options.add(", ".join(x for x in series.subject.subsets if x in unused), "rules")
    caption = series.table.caption.lead.casefold()
    for names in known.subsets:
        if len(names[0]) > 2 and re.search(rf"\b{re.escape(names[0].casefold())}\b", caption):
            options.add(names[0], "caption")
    for option in options.by_key.values():
        name = option.name
        option.signs |= {
            "left_over": len(left),
            "series_alike": len(alike),
            "dataset_has_subset": dataset.option.signs.get("from_joined_headers", 0),
            "dataset_has_subsets": bool(usual),
            "dataset_was_parted": memory.share(f"parted {name_key(dataset.name)}", "yes"),
            "dataset_was_whole": memory.share(f"parted {name_key(dataset.name)}", "no"),
            "headers_are_listed": sum(name_key(rest) in usual for rest, _ in left),
        }
        if name:
            option.signs |= {
                "alike_with_header": sum(
                    option.header in other.headers for other in alike[:_MOST_ALIKE]
                )
                / len(alike[:_MOST_ALIKE]),
                "in_body": log1p(text.count(name) + text.count(name.lower())),
                "is_listed": name_key(name) in usual,
                "level_is_listed": listed_share(option.level, usual),
                "header_has_split": bool(option.header and option.header.label.split),
                "holds_dataset": name_key(dataset.name) in name_key(name),
                "was_part": memory.share(f"part of {name_key(dataset.name)}", option.key),
                "is_setting": is_setting(name),
                "has_digit": any(map(str.isdigit, name)),
                "is_language": bool(lexicon.LANGUAGE.fullmatch(name)),
                "is_model_name": bool(lexicon.MODEL_FAMILY.search(name)),
                "is_average": bool(lexicon.AVERAGE.search(name)),
                "is_metric": bool(main_measure(name)),
                "is_dataset": bool(text.registry.dataset(name)),
                "is_task": bool(text.registry.task(name)),
                "is_protocol": bool(text.registry.protocol(name)),
                "is_coined": is_coined(name),
                "length": len(name),
                "header_gave_dataset": option.header == dataset.option.header,
                "header_gave_metric": option.header == metric.option.header,
                **memory.odds("subset", words(name)),
            }
    return list(options.by_key.values())


def _bare(text: str, dataset: str) -> str:
    """`Seen` of `REVERIE Validation Seen`, and `Text` of `Text (4K)`."""
    return tidy(take_split(_without(dataset, text)[0].partition(" (")[0])[0]).strip("-_/.: ")


def _word_runs(text: str) -> list[str]:
    """Of up to three words. A lone letter or number in a longer text is too easily met."""
    parts = re.findall(r"[^\s(),]+", text)[:_MOST_WORDS]
    runs = (" ".join(parts[at : at + n]) for n in (3, 2, 1) for at in range(len(parts) - n + 1))
    return [run for run in runs if len(run) > 1 and not run.isdigit()]


def _without(name: str, text: str) -> tuple[str, int]:
    spelled = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]", name)))
    return re.subn(spelled, " ", text, count=1, flags=re.IGNORECASE)


def left_over(header: Header, dataset: Choice, metric: Choice) -> str:
    """What a header says that is neither the chosen dataset nor the chosen metric."""
    label = header.label
    used = [choice for choice in (dataset, metric) if choice.option.header == header]
    if not used:
        is_plain = label.rest or label.dataset or (label.metric and not label.is_average)
        return label.text if is_plain and name_key(label.text) != name_key(metric.name) else ""
    rest = label.text
    for choice in used:
        rest, count = _without(choice.name, rest)
        if not count:
            rest = label.rest if label.dataset or label.metric else ""
    rest = tidy(rest).strip("-_/.: ")
    return rest[1:-1] if rest[:1] + rest[-1:] == "()" else rest
