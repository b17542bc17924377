"""CSL JSON, as Zotero and Pandoc write it."""

import json
from collections.abc import Iterator
from typing import Any

from kg.batch.references.reference import Reference, described, preprints_in

_NAME_PARTS = ("given", "dropping-particle", "non-dropping-particle", "family", "suffix", "literal")


def references(text: str) -> Iterator[Reference]:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not JSON: {error.msg}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    items = data.get("items", [data]) if isinstance(data, dict) else data
    if not isinstance(items, list) or (items and not any(map(_is_item, items))):
        raise ValueError("it is no reading list in CSL JSON; `kg import` reads files of results")
    for number, item in enumerate(items, 1):
        try:
            yield _reference(item, f"item {number}")
        except (AttributeError, TypeError, LookupError):
            yield Reference(place=f"item {number}", fault="this item does not have the form of CSL")


def _is_item(item: object) -> bool:
    return isinstance(item, dict) and bool({"title", "URL", "DOI"} & item.keys())


def _reference(item: dict[str, Any], place: str) -> Reference:
    def text(name: str) -> str:
        value = item.get(name) or ""
        return str(value[0] if isinstance(value, list) else value)  # Crossref gives lists.

    paper = described(
        title=text("title"),
        authors=(" ".join(n.get(p) or "" for p in _NAME_PARTS) for n in item.get("author") or ()),
        date=_date(item.get("issued") or {}),
        venue=text("container-title") or text("event-title"),
        doi=text("DOI"),
    )
    notes = map(text, ("number", "note", "container-title", "volume"))
    return Reference(
        place=place, paper=paper, links=(text("URL"), text("DOI"), *preprints_in(*notes))
    )


def _date(issued: Any) -> str:
    if isinstance(issued, str):
        return issued
    parts = (issued.get("date-parts") or [[]])[0]
    return "-".join(map(str, parts)) or str(issued.get("raw") or issued.get("literal") or "")
