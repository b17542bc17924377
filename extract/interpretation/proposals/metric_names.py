"""Metrics as headers and sentences print them, brought to one spelling."""

import re
from collections.abc import Iterable

from kg.ontology.registry import name_key
from kg.ontology.registry.metrics import (
    Mention,
    find_measures,
    main_measure,
    metric_name,
    metric_words,
)

_ORDINARY_WORDS = re.compile(
    r"\b(?:maps?|sad|mad|ate|comet|spice|hits?(?!@| ?\d)|returns?|rewards?|success(?! rate)|"
    r"resolved|ratings?|validity|purity|uniqueness|"
    r"[Ll]oss(?:es)?(?<![Vv]al\. [Ll]oss)(?<!ation [Ll]oss)(?<![Tt]est [Ll]oss)|"
    r"[Dd]istance(?<!fer [Dd]istance)(?<!ion [Dd]istance)|[Ss]imilarity|novelty|"
    r"[Ss]ensitivity(?= (?:of|to|[Aa]nalysis))|[Dd]ecay|"
    r"(?i:std|stdev|standard (?:deviation|error)s?)|"
    r"(?i:accurac(?:y|ies))(?=.{0,50}(?:in terms of|measured (?:by|in|with)) (?![Aa]cc|[Tt]op))|"
    r"IoU thresholds?|"
    r"error bars?|[Ss]cores?(?<!ion [Ss]core)(?<!F.score)(?<!CLIP score)|(?:full|mixed|"
    r"half)[- ]precision|[Cc]ross[- ][Ee]ntropy|correlation between|[Rr]ecall that|"
    r"[Ee]rror analysis|(?<![Aa]verage )[Ff]orgetting|KL|FD|ASR|SNR|AR|jitter|[Aa]vg(?!@)|"
    r"[Pp]ass(?!@|"
    r" ?rate)|Figure|"
    r"Table)\b(?: \d+\b)?"
)
_MEAN_OF_RUNS = re.compile(r"\b(?:average|mean|avg\.?|overall) (?=acc)", re.IGNORECASE)
_CUTOFF = re.compile(r"@? ?(?:(?:[kKnN]|t?IoU) ?= ?)?(0?\.?\d+(?:[.:-]\d+)*|L)")
_OPEN_CUTOFF = re.compile(r" ?(?:@ ?(?:[kKnN]|t?IoU)?|\(t?IoU\))$")
_WITH_CUTOFF = frozenset({"AP", "mAP", "AR", "Recall", "Hits", "nDCG", "BLEU", "ROUGE"})
_WAY = re.compile(r"([a-z]+)(?:[- ]to[- ]| ?(?:2|→|⇒|->) ?)([a-z]+)", re.IGNORECASE)
_MEDIA = {"t": "Text", "i": "Image", "v": "Video", "a": "Audio"}
_QUALIFIERS = frozenset({"box", "mask"})

_CONVENTIONS: tuple[tuple[frozenset[str], dict[str, str]], ...] = (
    (
        frozenset({"b4", "bleu4", "b1", "cider"}),
        {f"b{n}": f"BLEU-{n}" for n in range(1, 5)}
        | {"m": "METEOR", "c": "CIDEr", "r": "ROUGE-L", "s": "SPICE"},
    ),
    (frozenset({"rl", "rougel"}), {"r1": "ROUGE-1", "r2": "ROUGE-2"}),
    (frozenset({"map"}), {f"r{n}": f"Rank-{n}" for n in (1, 5, 10, 20)}),
    (frozenset({"mrr"}), {"mr": "Mean Rank"} | {f"h{n}": f"Hits@{n}" for n in (1, 3, 10)}),
    (frozenset({"jf"}), {"j": "J", "f": "F"}),
    (frozenset({"r5", "r10"}), {f"r{n}": f"Recall@{n}" for n in (1, 5, 10, 50)}),
    (frozenset({"rmse", "mae", "mse"}), {"r2": "R2", "r": "R"}),
)
"""Letters that mean a metric only beside certain others, as `C` is CIDEr beside `B@4`."""


def conventional_names(headers: Iterable[str]) -> dict[str, str]:
    """The metrics behind those of some neighbouring headers that are too short on their own."""
    keys = {header: name_key(header) for header in headers}
    for signs, names in _CONVENTIONS:
        if not signs.isdisjoint(keys.values()):
            return {
                header: names[key]
                for header, key in keys.items()
                if key in names and not header.startswith("R@")
            }
    return {}


def metrics_in_prose(text: str) -> list[str]:
    """The quality metrics that a sentence names, once each and in order."""
    text = _ORDINARY_WORDS.sub(" x ", _MEAN_OF_RUNS.sub("", text))
    words = metric_words(text)
    mentions = [m for m in find_measures(text) if m.measure.kind == "quality"]
    names = (_name_in_prose(words, mention) for mention in mentions)
    found = list(dict.fromkeys(filter(None, names)))
    if len(found) > 1 and "Error" in found:
        found.remove("Error")  # `the error in bits per character`
    # `top-1 accuracy ... the accuracy` is one metric.
    return [name for name in found if not any(name in other and name != other for other in found)]


def _name_in_prose(words: tuple[str, ...], mention: Mention) -> str | None:
    start, end = mention.start, mention.end
    if mention.measure.name.startswith("Top-"):
        return None
    if start >= 2 and words[start - 2] == "top" and words[start - 1].isdigit():
        start -= 2
    elif start and words[start - 1] in _QUALIFIERS:
        return f"{words[start - 1]} {mention.measure.name}"
    following = words[end : end + 2]
    if following[:1] == ("@",):
        end += 2
    elif following and following[0].isdigit():
        takes_number = {"BLEU": ("1", "2", "3", "4"), "AP": ("25", "50", "75")}
        end += words[end - 1] == "@" or following[0] in takes_number.get(mention.measure.name, ())
    name = metric_name(" ".join(words[start:end]).replace(" @ ", "@"))
    if name.islower():
        return metric_name(mention.measure.name) if start == mention.start else name.capitalize()
    return name


def qualifier_name(text: str) -> str:
    """`Text-to-Video` for `T2V` and `text → video`."""
    if way := _WAY.fullmatch(text):
        return "-to-".join(_MEDIA.get(end.lower(), end.capitalize()) for end in way.groups())
    return text


def is_quality(metric: str) -> bool:
    measure = main_measure(metric)
    return measure is None or measure.kind == "quality"


def with_cutoff(metric: str, header: str) -> str | None:
    """`Recall@5` for the header `5` under `Recall@K`, if the metric takes such a number."""
    cutoff = _CUTOFF.fullmatch(header)
    measure = main_measure(metric)
    if not cutoff or not ("@" in metric + header or (measure and measure.name in _WITH_CUTOFF)):
        return None
    return metric_name(f"{_OPEN_CUTOFF.sub('', metric)}@{cutoff[1]}")
