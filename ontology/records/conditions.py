"""A result's conditions as one text: `backbone=ViT-B/32; shots=3`."""

import re
from collections.abc import Mapping


def conditions_text(conditions: Mapping[str, str]) -> str | None:
    pairs = (f"{_escaped(name)}={_escaped(value)}" for name, value in sorted(conditions.items()))
    return "; ".join(pairs) or None


def _escaped(text: str) -> str:
    return re.sub(r"[\\;=]", r"\\\g<0>", text)


def parse_conditions(text: str | None) -> dict[str, str]:
    """A name without a value, such as `ensemble`, gets "yes"."""
    conditions = {}
    for item in re.findall(r"(?:\\.|[^\\;])+", text or "", re.DOTALL):
        pair = re.fullmatch(r"((?:\\.|[^\\=])*)(?:=(.*))?", item.strip(), re.DOTALL)
        if pair and item.strip():
            name, value = (
                re.sub(r"\\(.)", r"\1", part.strip(), flags=re.DOTALL)
                for part in pair.groups("yes")
            )
            conditions[name] = value
    return conditions
