"""Records from JSON, and the difference between two records as JSON."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any

from kg.ontology.records.paper import (
    FORMAT_VERSION,
    Paper,
    PaperRecord,
    Result,
    Run,
    TableReading,
    decimal_text,
)
from kg.ontology.support.errors import KgError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_LISTS = ("leaderboards", "results", "catalog", "links", "tables")


@cache
def _adapter() -> "TypeAdapter[PaperRecord]":
    from pydantic import TypeAdapter

    return TypeAdapter(PaperRecord)


def record_from_json(text: str) -> PaperRecord:
    """The inverse of `PaperRecord.to_json`. Keys that it does not know are ignored."""
    try:
        data = json.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise KgError(f"not JSON: {getattr(error, 'msg', 'nested too deeply')}") from None
    return record_from_dict(data)


def record_from_dict(data: object) -> PaperRecord:
    from pydantic import ValidationError

    version = data.get("format_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise KgError(f"the record has format {version}; this version reads up to {FORMAT_VERSION}")
    try:
        return _adapter().validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the record"
        raise KgError(f"{place}: {first['msg']}") from None


def packed(record: PaperRecord) -> bytes:
    """Short JSON in which decimals stay exact. Its text must be `writable`."""
    return _adapter().dump_json(record, exclude_defaults=True, warnings=False)


def unpacked(data: bytes) -> PaperRecord:
    return _adapter().validate_json(data)


@cache
def _tables_adapter() -> "TypeAdapter[tuple[TableReading, ...]]":
    from pydantic import TypeAdapter

    return TypeAdapter(tuple[TableReading, ...])


def tables_text(tables: tuple[TableReading, ...]) -> str | None:
    return _tables_adapter().dump_json(tables, exclude_defaults=True).decode() if tables else None


def read_tables(text: str | None) -> tuple[TableReading, ...]:
    return _tables_adapter().validate_json(text) if text else ()


def check_numbers(record: PaperRecord) -> PaperRecord:
    """Refuses what a store cannot hold as a decimal, or what cannot be a confidence or a page."""
    for result in record.results:
        for number in filter(None, (result.value, result.spread)):
            if not fits_a_store(number):
                raise KgError(f"the score {number} is beyond the limits of 1e18 and 18 decimals")
        page = result.evidence.page if result.evidence else None
        if page is not None and not 0 < page < 1e6:
            raise KgError(f"there is no page {page}; pages count from 1")
    shares = [r.confidence for r in record.results] + [b.confidence for b in record.leaderboards]
    for confidence in filter(None, shares):
        if not 0 <= confidence <= 1:
            raise KgError(f"the confidence {confidence} is not between 0 and 1")
    return record


def fits_a_store(number: Decimal) -> bool:
    """Oxigraph keeps a longer decimal as text, which it cannot rank."""
    if not number.is_finite() or abs(number.adjusted()) >= 18:
        return not number
    return len(decimal_text(number).partition(".")[2]) <= 18


def difference(received: PaperRecord, stored: PaperRecord) -> str | None:
    """What `restore` needs. In a list, a number stands for that item of the stored list."""
    changed: dict[str, Any] = {}
    for name in ("source", "warnings", "paper", "run"):
        if (value := getattr(received, name)) != getattr(stored, name):
            changed[name] = asdict(value) if isinstance(value, Paper | Run) else value
    for name in _LISTS:
        items, kept = getattr(received, name), getattr(stored, name)
        if items != kept:
            changed[name] = _by_place(items, kept)
    return json.dumps(changed, default=str, separators=(",", ":")) if changed else None


def _by_place(items: Sequence[Any], kept: Sequence[Any]) -> list[Any]:
    def key(item: Any) -> object:
        return (item.printed, item.model, item.dataset) if isinstance(item, Result) else repr(item)

    places = defaultdict(list)
    for place, item in enumerate(kept):
        places[key(item)].append(place)
    found = (next((n for n in places[key(item)] if kept[n] == item), None) for item in items)
    return [asdict(item) if n is None else n for n, item in zip(found, items, strict=True)]


def restore(stored: PaperRecord, changes: str | None) -> PaperRecord:
    if changes is None:
        return stored
    changed = json.loads(changes)
    for name in changed.keys() & set(_LISTS):
        kept = getattr(stored, name)
        changed[name] = [kept[item] if isinstance(item, int) else item for item in changed[name]]
    parsed = record_from_dict({"source": "", **changed})
    return replace(stored, **{name: getattr(parsed, name) for name in changed})
