"""The name of what the paper puts forward."""

import re
from collections import Counter
from math import log1p

import numpy as np

from kg.extract.interpretation.choosing.paper_text import PaperText
from kg.extract.interpretation.choosing.stages import (
    Asking,
    Signals,
    Stage,
    as_features,
    chances_of,
)
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.citations import without_citations
from kg.extract.interpretation.proposals.contributions import is_generic
from kg.extract.interpretation.proposals.dataset_names import NAME, without_common_words
from kg.extract.interpretation.proposals.metric_names import metrics_in_prose
from kg.extract.interpretation.proposals.text import is_coined, plain, tidy
from kg.ontology.registry import name_key
from kg.ontology.registry.metrics import main_measure

_NAMES = re.compile(NAME)
_COINED = re.compile(r"[^\W_][\w+]*(?:[-.][\w+]+)*")
_MOST_NAMES = 40
_LONGEST_NAME = 45
_ANOTHER_OWN = 0.2


def choose_method(text: PaperText) -> Asking[None]:
    """Tells the rules what `Ours` stands for, and the later stages how likely each name is."""
    rules = text.rules
    labels = Counter(
        plain(without_citations(label))
        for table in rules.document.tables
        for label in {label for cell in table.cells for label in (*cell.row, *cell.column)}
    )
    names = ["", *_candidates(text, labels)]
    signs = [_signs(name, text, labels) if name else {"is_none": 1} for name in names]
    paper = {
        "is_study": rules.own.is_study + rules.own.is_surely_study,
        "has_colon": ":" in text.title,
    }
    features = as_features([each | paper for each in signs])
    chances = yield from chances_of(
        Stage("method", features, names, np.zeros(len(names), np.int64))
    )
    text.methods = {
        name_key(x): chance for x, chance in zip(names[1:], chances[1:].tolist(), strict=True)
    }
    for name in names[1:]:
        chance, key = text.methods[name_key(name)], name_key(name)
        if chance >= _ANOTHER_OWN and not rules.datasets.lookup(name):
            rules.own.add_model(name)
        elif chance < _ANOTHER_OWN and (main_measure(name) or text.registry.task(name)):
            rules.own.models.pop(key, None)
    best = max(names[1:], key=lambda name: text.methods[name_key(name)], default="")
    if text.methods.get(name_key(best), 0) >= _ANOTHER_OWN:
        rules.method = best


def _candidates(text: PaperText, labels: Counter[str]) -> list[str]:
    front = f"{text.title}. {text.abstract}"
    words = _COINED.findall(front)
    marked = [
        tidy(lexicon.OURS.sub("", x)).strip("-:+() ") for x in labels if lexicon.OURS.search(x)
    ]
    compared = [x for x in labels if len(x) > 3 and x.casefold() in front.casefold()]
    names = [
        *text.rules.own.models.values(),
        *([text.title.partition(":")[0]] if ":" in text.title else []),
        *marked[:5],
        *compared[:10],
        *filter(is_coined, words),
        *(run for run in map(without_common_words, _NAMES.findall(text.abstract)) if " " in run),
    ]
    names = [name for name in names if name in text.title or not metrics_in_prose(name)]
    distinct = {name_key(x): x for x in reversed(names) if 1 < len(x) <= _LONGEST_NAME}
    return [name for key, name in reversed(distinct.items()) if len(key) > 1][-_MOST_NAMES:]


def _signs(name: str, text: PaperText, labels: Counter[str]) -> Signals:
    rules, key = text.rules, name_key(name)
    holding = [label for label in labels if key in name_key(label)]
    own_work = re.search(r"\b(?:[Ww]e|[Tt]his (?:paper|work))\b", text.abstract)
    first = text.abstract.find(name)
    long = rules.glossary.long_form(name) or ""
    return {
        "is_announced": key in rules.own.models,
        "is_rules_choice": name == rules.main_method(),
        "is_own_dataset": name in rules.own.datasets,
        "starts_title": text.front_keys[0].startswith(key),
        "is_before_colon": key == name_key(text.title.partition(":")[0]),
        "in_title": key in text.front_keys[0],
        "long_form_in_title": bool(long) and name_key(long) in text.front_keys[0],
        "long_form_is_name": bool(long) and long[0].isupper(),
        "in_abstract": text.front_keys[1].count(key),
        "after_we": first - own_work.start() if own_work and first >= 0 else -1000,
        "in_body": log1p(text.count(name)),
        "claimed": text.claimed[name_key(name.split()[0])],
        "called_data": text.called_data[key],
        "in_captions": sum(name in table.caption for table in rules.document.tables),
        "in_headings": sum(name in section.heading for section in rules.document.sections),
        "in_tables": sum(labels[label] for label in holding) / len(rules.document.tables),
        "in_labels": len(holding),
        "is_label": name in labels,
        "marked_ours": any(lexicon.OURS.search(label) for label in holding),
        "added": any(f"+{name}" in label.replace("+ ", "+") for label in holding),
        "is_cited": rules.citation_of(name)[0],
        "is_famous": bool(lexicon.FAMOUS_MODEL.fullmatch(name)),
        "is_generic": is_generic(name),
        "is_dataset": bool(text.registry.dataset(name)),
        "is_task": bool(text.registry.task(name) or text.registry.task(long or "?")),
        "is_coined": is_coined(name),
        "length": len(name),
        "word_count": len(name.split()),
    }
