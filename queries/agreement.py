"""Papers check each other: who else prints a number, and who prints another for the same model."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from math import prod
from typing import Any, NamedTuple

from kg.ontology.records import Role
from kg.ontology.registry.models import cited_author
from kg.queries.entrants import Entrant, entrant_of

MAX_DISAGREEMENTS = 20
LEAST_DIGITS = 3
"""Of a rounded quotation: 76.1 may be 76.13, but 76 could be anything."""

Row = Any
"""A `RankedRow`."""

_ORIGINALITY: dict[Role, int] = {"own": 0, "evaluated": 1, "ablation": 2, "baseline": 3}


@dataclass(frozen=True)
class Source:
    """A place where a paper prints a number."""

    paper: str
    paper_iri: str
    page: int | None
    table: str | None
    role: Role
    value: Decimal
    printed: str
    score_iri: str


class Agreement(NamedTuple):
    sources: tuple[Source, ...]
    """One for each paper that prints the number, the original first. Empty if only one does."""
    trust: float | None
    """The chance that at least one of them was read rightly."""
    disagreements: tuple[Source, ...]


def originality(row: Row) -> tuple[Any, ...]:
    """The least is that of whoever most likely measured a number."""
    return _ORIGINALITY[row.role], row.date or "9", row.imported_from is not None, row.score_iri


def agreements(rows: Sequence[Row]) -> dict[str, Agreement]:
    """By score, for the rows of one ranking whose model another paper names too."""
    by_stem = defaultdict(list)
    for row in rows:
        if row.model and (entrant := entrant_of(row.model, row.conditions)).model.is_shared:
            by_stem[entrant.model.stem].append((row, entrant))
    found: dict[str, Agreement] = {}
    for named in by_stem.values():
        if len({row.paper_iri for row, _ in named}) > 1:
            found.update(_compared(named))
    return found


def _compared(named: list[tuple[Row, Entrant]]) -> Iterator[tuple[str, Agreement]]:
    numbers = _same_numbers(named)
    sources = [tuple(map(_source, _one_a_paper(number))) for number in numbers]
    papers = [{source.paper_iri for source in each} for each in sources]
    rivals: dict[object, dict[int, tuple[Row, Entrant]]] = defaultdict(dict)
    for place, number in enumerate(numbers):
        for row, entrant in number:
            if len(rivals[entrant.key]) <= MAX_DISAGREEMENTS:
                rivals[entrant.key].setdefault(place, (row, entrant))
    for place, number in enumerate(numbers):
        trust = 1 - prod(1 - _confidence(row) for row in _one_a_paper(number))
        is_agreed = len(sources[place]) > 1
        for row, entrant in number:
            # A paper that prints both numbers tells them apart by something that was not read.
            differing = tuple(
                _source(other)
                for at, (other, its) in rivals[entrant.key].items()
                if papers[place].isdisjoint(papers[at]) and not _namesakes(row, other, its)
            )
            if is_agreed:
                yield row.score_iri, Agreement(sources[place], trust, differing)
            elif differing:
                yield row.score_iri, Agreement((), None, differing)


def _same_numbers(named: list[tuple[Row, Entrant]]) -> list[list[tuple[Row, Entrant]]]:
    numbers: list[list[tuple[Row, Entrant]]] = []
    # By value and, for a rounded one, by its decimal places.
    known: dict[tuple[Decimal, int | None], list[int]] = defaultdict(list)
    stated: list[dict[str, str]] = []
    for row, entrant in sorted(named, key=lambda pair: (-_places(pair[0]), originality(pair[0]))):
        places = _places(row)
        alike = (*known[row.value, None], *known[row.value, places])
        at = next((at for at in alike if entrant.may_be(stated[at])), len(numbers))
        if at == len(numbers):
            numbers.append([])
            stated.append({})
            known[row.value, None].append(at)
            for fewer in range(max(LEAST_DIGITS - 1 - row.value.adjusted(), 0), min(places, 9)):
                shifted = row.value.scaleb(fewer).to_integral_value(ROUND_HALF_UP)
                known[shifted.scaleb(-fewer), fewer].append(at)
        numbers[at].append((row, entrant))
        stated[at].update(entrant.facts)
    return numbers


def _places(row: Row) -> int:
    """The decimal places of the value, with the trailing zeros that were printed."""
    zeros = re.search(r"\.\d*?(0+)(?!\d)", row.printed)
    digits = f"{row.value:f}".partition(".")[2].rstrip("0")
    return len(digits) + (len(zeros[1]) if zeros else 0)


def _one_a_paper(number: list[tuple[Row, Entrant]]) -> list[Row]:
    first: dict[str, Row] = {}
    for row in sorted((row for row, _ in number), key=originality):
        first.setdefault(row.paper_iri, row)
    return list(first.values())


def _confidence(row: Row) -> float:
    return 1.0 if row.reviewed or row.confidence is None else float(row.confidence)


def _namesakes(row: Row, other: Row, entrant: Entrant) -> bool:
    return len({cited_author(entrant.model, each.citation) for each in (row, other)} - {None}) > 1


def _source(row: Row) -> Source:
    return Source(*(getattr(row, name) for name in Source.__dataclass_fields__))
