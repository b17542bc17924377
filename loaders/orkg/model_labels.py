"""A model's name with its conditions, as in "BERT [shots: 3]": ORKG's pages show nothing else."""

import re
from dataclasses import replace

from kg.loaders.orkg.vocabulary import clean_label
from kg.ontology.records import Paper, Result
from kg.ontology.records.identity import is_self_reference
from kg.ontology.registry import shipped_registry

UNNAMED = "Unnamed model"

_CONDITION = r"[^\[\];:]+: [^\[\];]+"
_WITH_CONDITIONS = re.compile(rf"(.+) \[({_CONDITION}(?:; {_CONDITION})*)\]")
_WITHOUT_SEPARATORS = str.maketrans("[];", "(),")


def model_label(result: Result, paper: Paper) -> str | None:
    name, conditions = clean_label(result.model or ""), dict(result.conditions)
    ranking = shipped_registry().ranking_of(result.leaderboard)
    if result.split and ranking.on_split(result.split) is not ranking:
        conditions["split"] = str(result.split)
    if not name and not conditions:
        return None
    # ORKG shares a model among all papers that use its name, and "Ours" is no such name.
    if not name or is_self_reference(name):
        conditions["paper"] = paper.arxiv_id or paper.doi or paper.title or ""
    parts = [
        f"{_plain(key).replace(':', '')}: {_plain(value)}"
        for key, value in sorted(conditions.items())
        if _plain(value)
    ]
    return (name or UNNAMED) + (f" [{'; '.join(parts)}]" if parts else "")


def with_model(result: Result, label: str | None) -> Result:
    """The inverse of `model_label`."""
    match = _WITH_CONDITIONS.fullmatch(label or "")
    if not match:
        return replace(result, model=label)
    name, conditions = match[1], dict(part.split(": ", 1) for part in match[2].split("; "))
    if name == UNNAMED or is_self_reference(name):
        conditions.pop("paper", None)
    for split in ("test", "dev", "train"):
        if conditions.get("split") == split:
            del conditions["split"]
            result = replace(result, split=split)
    return replace(result, model=None if name == UNNAMED else name, conditions=conditions)


def _plain(text: str) -> str:
    return clean_label(text).translate(_WITHOUT_SEPARATORS)
