"""The registry's text files."""

import csv
import hashlib
from functools import cache
from importlib.resources import files


def read_rows(name: str) -> list[dict[str, str]]:
    text = (files("kg.ontology") / "registry" / "data" / f"{name}.tsv").read_text(encoding="utf-8")
    return list(
        csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
    )


@cache
def registry_digest() -> str:
    """Changes with the shipped entries and with the rules that read names."""
    home = files("kg.ontology") / "registry"
    found = [*home.iterdir(), *(home / "data").iterdir()]
    texts = (f.read_bytes() for f in sorted(found, key=str) if f.name.endswith((".py", ".tsv")))
    return hashlib.sha256(b"".join(texts)).hexdigest()[:16]


def listed(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))


def spelled(cell: str) -> tuple[tuple[str, ...], ...]:
    """A list of things with several spellings each, as in `Art Painting=Art|Cartoon`."""
    return tuple(tuple(item.split("=")) for item in listed(cell))
