"""The registry's text files."""

import csv
from importlib.resources import files


def read_rows(name: str) -> list[dict[str, str]]:
    text = (files("kg.ontology") / "registry" / "data" / f"{name}.tsv").read_text(encoding="utf-8")
    return list(
        csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
    )


def listed(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))


def spelled(cell: str) -> tuple[tuple[str, ...], ...]:
    """A list of things with several spellings each, as in `Art Painting=Art|Cartoon`."""
    return tuple(tuple(item.split("=")) for item in listed(cell))
