"""A paper's records in the form in which a store keeps them."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from kg.ontology.rdf.terms import writable
from kg.ontology.records import (
    CatalogEntry,
    LeaderboardName,
    Origin,
    PaperRecord,
    Result,
    amended,
    decimal_text,
)
from kg.ontology.records.serialization import difference, packed
from kg.ontology.registry import Registry
from kg.ontology.registry.metrics import metric_direction, metric_kind
from kg.ontology.registry.placement import placed

_MAY_BE_UNWRITABLE = re.compile(rb"\\[ubf]|\xef\xbf[\xbe\xbf]")


@dataclass(frozen=True)
class Part:
    """One of a paper's records: the extracted one, or that of one imported source."""

    received: PaperRecord
    stored: PaperRecord
    """With the corrections applied, and the metadata that all of the paper's records give."""
    time: datetime | None = None
    changes: str | None = None
    """What leads from the stored record back to the received one."""

    @classmethod
    def of(cls, received: PaperRecord, stored: PaperRecord, time: datetime | None) -> "Part":
        return cls(received, stored, time if stored.run else None, difference(received, stored))

    def placed(self, registry: Registry) -> "Part":
        def with_rankings(record: PaperRecord) -> PaperRecord:
            return replace(record, results=tuple(placed(r, registry) for r in record.results))

        stored = with_rankings(self.stored)
        received = with_rankings(self.received) if self.changes else stored
        return replace(self, received=received, stored=stored)


def paper_digest(paper: str, parts: Sequence[Part], bodies: Sequence[bytes]) -> str:
    """`bodies` has the `packed` stored record of each part."""
    content = [paper.encode(), *bodies, *((part.changes or "").encode() for part in parts)]
    return hashlib.sha256(b"\0".join(content)).hexdigest()[:32]


def unplaced(record: PaperRecord) -> PaperRecord:
    """Without what the registry derives, and with numbers as a graph gives them back."""
    return replace(record, results=tuple(map(_unplaced, record.results)))


def _unplaced(result: Result) -> Result:
    return amended(
        result,
        benchmark=None,
        subset=None,
        protocol=None,
        ranking=None,
        value=_shortest(result.value),
        spread=None if result.spread is None else _shortest(result.spread),
        conditions=dict(sorted(result.conditions.items())),
    )


@lru_cache(maxsize=1 << 14)
def _shortest(number: Decimal) -> Decimal:
    return Decimal(decimal_text(Decimal(str(number))))


def tidy(record: PaperRecord) -> PaperRecord:
    """With a sorted catalogue that has each leaderboard named, and one spelling of each name."""
    record = _writable(record)
    entries = sorted(set(record.catalog), key=entry_order)
    spellings = {entry.leaderboard.folded(): entry.leaderboard for entry in reversed(entries)}
    names = dict.fromkeys(item.leaderboard for item in (*record.leaderboards, *record.results))
    for name in names:
        if name.folded() not in spellings:
            spellings[name.folded()] = name
            entries.append(entry_for(name, "discovered"))
    others = {name: usual for name in names if (usual := spellings[name.folded()]) != name}

    def respelled(item: Any) -> Any:
        usual = others and others.get(item.leaderboard)
        return replace(item, **usual._asdict()) if usual else item

    return replace(
        record,
        leaderboards=tuple(map(respelled, record.leaderboards)),
        results=tuple(map(respelled, record.results)),
        catalog=tuple(sorted(entries, key=entry_order)),
    )


def _writable(record: PaperRecord) -> PaperRecord:
    """Looking at the JSON of the results is far quicker than looking at each of their texts."""
    try:
        is_clean = not _MAY_BE_UNWRITABLE.search(packed(record))
    except ValueError:  # A lone surrogate.
        is_clean = False
    results = record.results if is_clean else writable(record.results)
    return replace(writable(replace(record, results=())), results=results)


def entry_order(entry: CatalogEntry) -> tuple[object, ...]:
    return entry.leaderboard, repr(entry)


def entry_for(name: LeaderboardName, origin: Origin) -> CatalogEntry:
    """An entry with what the name of its metric tells."""
    return CatalogEntry(
        **name._asdict(),
        direction=metric_direction(name.metric),
        metric_kind=metric_kind(name.metric),
        origin=origin,
    )
