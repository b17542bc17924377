"""A model under its conditions, in one spelling, whether a paper puts them in the name or not."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kg.ontology.records import fold
from kg.ontology.registry.models import (
    Model,
    is_base_model,
    is_parameter_count,
    read_model,
    setting_text,
    stated_setting,
)

SETTINGS = ("backbone", "size", "shots", "prompting", "ratio", "precision")
"""The conditions under which alone results compete with each other."""

_REMARKS = ("note", "scale")
_HEADINGS = {
    "backbone": re.compile(r"backbones?|base(?: model)?|llm"),
    "size": re.compile(r"(?:model |llm )?size|#? ?param(?:eter)?s?\.?"),
    "shots": re.compile(r"#? ?(?:[kn]-)?shots?"),
    "prompting": re.compile(r"prompting"),
    "ratio": re.compile(
        r"(?:(?:pruning|compression) )?ratio|sparsity|(?:pruning|compression) rate"
    ),
    "precision": re.compile(r"(?:#|avg\.?|w)? ?bits?(?:[- ]?width)?|precision|data type|dtype"),
}


@dataclass(frozen=True)
class Entrant:
    model: Model
    settings: dict[str, str]
    """By the names in `SETTINGS`."""
    conditions: dict[str, str]
    """All others."""

    @cached_property
    def facts(self) -> dict[str, str]:
        """The settings as they are compared."""
        sized = {"size": self.model.size} if self.model.size else {}
        return {name: fact(name, value) for name, value in (sized | self.settings).items()}

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for one model under equal conditions."""
        others = sorted((fold(name), fold(value)) for name, value in self.conditions.items())
        return self.model.key.partition(";")[0], *sorted(self.facts.items()), *others

    def may_be(self, facts: Mapping[str, str]) -> bool:
        """Whether nothing that both state differs."""
        return all(facts.get(name, value) == value for name, value in self.facts.items())


def fact(name: str, value: str) -> str:
    return read_model(value).key if name == "backbone" and value else fold(value)


def entrant_of(name: str, conditions: Mapping[str, str]) -> Entrant:
    return _entrant(name, tuple(conditions.items()))


@lru_cache(maxsize=1 << 15)
def _entrant(name: str, conditions: tuple[tuple[str, str], ...]) -> Entrant:
    settings, others = {}, {}
    for heading, value in conditions:
        if (setting := as_setting(heading, value)) and setting[0] not in settings:
            settings[setting[0]] = setting[1]
        elif heading not in _REMARKS:
            others[heading] = value
    model = read_model(name, settings.get("backbone"))
    own = {"backbone": model.base.name} if model.base else {}
    if not model.base and is_parameter_count(model.size):
        own["size"] = str(model.size)
    for kind, value in (own | model.settings).items():
        if fact(kind, settings.get(kind, value)) != fact(kind, value):
            others[kind] = settings[kind]
        settings[kind] = value
    if model.base and is_parameter_count(model.size) and settings.get("size") == model.size:
        del settings["size"]
    return Entrant(model, {kind: settings[kind] for kind in SETTINGS if kind in settings}, others)


def as_setting(heading: str, value: str) -> tuple[str, str] | None:
    """The setting that a condition states under any heading: `bits=4` is a precision."""
    kind = next((k for k, pattern in _HEADINGS.items() if pattern.fullmatch(fold(heading))), None)
    if not value.strip() or heading in _REMARKS:
        return None
    if kind == "backbone" or (heading == "setting" and is_base_model(read_model(value))):
        return "backbone", read_model(value).name if is_base_model(read_model(value)) else value
    if heading == "setting" and is_parameter_count(value.strip("()")):
        kind, value = "size", value.strip("()")
    if kind == "size":
        return (kind, value.upper().replace(" ", "")) if is_parameter_count(value) else None
    if kind:
        return kind, value if kind == "prompting" else setting_text(kind, value)
    return stated_setting(value) if heading == "setting" else None


def setting_label(name: str, value: str) -> str:
    """`5-shot`, `ratio 25%`, `ensemble`, or `tokens: 2T`."""
    if name == "shots":
        return f"{value}-shot"
    if name == "ratio":
        return f"ratio {value}"
    if name in (*SETTINGS, "setting"):
        return value
    return name if value == "yes" else f"{name}: {value}"
