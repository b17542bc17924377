"""A paper as the ranker sees it: arrays and bags of terms that depend on no statistics."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kg.extract.document import Document
from kg.extract.interpretation.linking.cell_features import Spot, cell_features
from kg.extract.interpretation.proposals.claims import Claim
from kg.extract.models.features import Features
from kg.extract.models.terms import Bags, Flags, Indices, digits, terms, tokens, whole_term
from kg.ontology.registry.metrics import canonical_metric, is_error_rate, main_measure

ZONES = ("title", "abstract", "captions", "headers", "headings", "claims", "body")
"""The parts of a paper in which the shortlist looks for names."""

CONTEXTS = ("across", "along", "caption", "nearby", "dataset", "metric", "corner", "model")
"""A cell's texts: the headers of its measure, those of its model's line without the model, the
caption, what refers to the table, the claimed dataset and metric, the heads of its labels, and
the label of its model."""

_ACCURACY = frozenset({"accuracy", "acc", "correct"})


@dataclass(frozen=True)
class PaperView:
    zones: Bags
    topic: Bags
    summary: Features
    title: str
    prose: str
    """The abstract and the sections."""
    cells: Features
    """A row for each claim, in their order."""
    values: NDArray[np.float64]
    """Without their signs, as labels have them."""
    is_error: Flags
    is_accuracy: Flags
    is_percent: Flags
    measure: Indices
    """Of the claimed metric, by `measure_number`."""
    labels: Sequence[tuple[str, ...]]
    """The distinct contexts of all cells."""
    texts: Bags
    words: Bags
    """The same texts without joined neighbours."""
    context: dict[str, Indices]
    """For each name in `CONTEXTS`, each cell's row of `texts`."""
    table: Indices
    series: Indices
    """Cells that measure the same thing for different models: a column, mostly."""
    line: Indices
    """Cells of one model in one table: a row, mostly."""
    model: Indices
    series_values: Bags
    cell_values: Bags
    series_places: Bags
    """Where each series stands among its neighbours, which tells bare `AP` columns apart."""


def view_paper(document: Document, claims: Sequence[Claim]) -> PaperView:
    spots = [Spot.of(document, claim) for claim in claims]
    series = numbered(spot.series_key for spot in spots)
    line = numbered(spot.line_key for spot in spots)
    model = numbered((spot.claim.model or spot.claim.model_label).casefold() for spot in spots)
    texts: dict[tuple[str, ...], int] = {}
    rows = [[texts.setdefault(text, len(texts)) for text in _contexts(spot)] for spot in spots]
    context = np.array(rows, np.int64).reshape(len(spots), len(CONTEXTS))
    zones = _zones(document, spots)
    prints = [digits(spot.value) for spot in spots]
    series_prints: list[set[str]] = [set() for _ in range(len(set(series)))]
    for index, fingerprint in zip(series, prints, strict=True):
        series_prints[index].add(fingerprint)
    return PaperView(
        zones=Bags.weighted(zones.values()),
        topic=_topic(zones),
        summary=_summary(document, spots),
        title=document.paper.title or "",
        prose="\n".join([document.abstract, *(section.text for section in document.sections)]),
        cells=cell_features(document, spots, series, line, model, zones),
        values=np.array([abs(spot.value) for spot in spots], np.float64),
        is_error=np.array([is_error_rate(spot.claim.metric or "") for spot in spots], bool),
        is_accuracy=np.array([is_accuracy(spot.claim.metric or "") for spot in spots], bool),
        is_percent=np.array([spot.cell.unit == "%" for spot in spots], bool),
        measure=np.array([measure_number(spot.claim.metric or "") for spot in spots], np.int64),
        labels=list(texts),
        texts=Bags.of(_label_terms(text) for text in texts),
        words=Bags.of([word for label in text for word in tokens(label)] for text in texts),
        context=dict(zip(CONTEXTS, context.T, strict=True)),
        table=np.array([spot.claim.table for spot in spots], np.int64),
        series=series,
        line=line,
        model=model,
        series_values=Bags.of(sorted(filter(is_telling, found)) for found in series_prints),
        cell_values=Bags.of([fingerprint] for fingerprint in prints),
        series_places=_places(spots, series),
    )


def _places(spots: Sequence[Spot], series: Indices) -> Bags:
    members = [spots[first] for first in np.unique(series, return_index=True)[1]]
    beside = defaultdict[tuple[object, ...], dict[tuple[int, int], str]](dict)
    for spot in members:
        header = whole_term(spot.across[-1] if spot.across else "")
        beside[spot.claim.table, spot.across[:-1]][spot.series_position, spot.cell.part] = header
    places = []
    for spot in members:
        group, own = (
            beside[spot.claim.table, spot.across[:-1]],
            (spot.series_position, spot.cell.part),
        )
        before = [group[place] for place in sorted(group) if place < own]
        alike, after = before.count(group[own]), len(group) - len(before) - 1
        places.append(
            [
                f"place:{group[own]}:{alike}",
                f"place:{group[own]}:-{after}",
                f"place:{''.join(before[-1:])}{group[own]}",
            ]
        )
    return Bags.of(places)


def numbered(keys: Iterable[Hashable]) -> Indices:
    """The same number for the same key, counting from 0 in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def is_telling(fingerprint: str) -> bool:
    """Whether two papers that print these digits have likely copied the same result."""
    return len(fingerprint) >= 3


def metric_term(name: str) -> str:
    return "metric:" + canonical_metric(name)


@lru_cache(maxsize=20_000)
def measure_number(metric: str) -> int:
    """The same for `F1` and `Macro-F1`, another for `BLEU`, and 0 if no measure is recognised."""
    measure = main_measure(metric)
    return crc32(measure.name.encode()) if measure else 0


def is_accuracy(metric: str) -> bool:
    """Whether the metric and an error rate add up to the whole."""
    return not _ACCURACY.isdisjoint(tokens(metric)) and not is_error_rate(metric)


def _contexts(spot: Spot) -> list[tuple[str, ...]]:
    table, claim = spot.table, spot.claim
    dataset = (claim.dataset, claim.part_of, claim.split, claim.task)
    return [
        spot.across,
        spot.along,
        (table.caption,),
        (table.section, *table.mentions[:4]),
        tuple(filter(None, dataset)),
        (claim.metric,) if claim.metric else (),
        spot.cell.row_heads,
        (claim.model_label,),
    ]


def _label_terms(labels: tuple[str, ...]) -> list[str]:
    short = [label for label in labels if 0 < len(label) < 40]
    return [*terms(" ".join(labels)), *map(whole_term, short), *map(metric_term, short)]


def _zones(document: Document, spots: Sequence[Spot]) -> dict[str, Counter[str]]:
    headers = {(spot.claim.table, label) for spot in spots for label in spot.across + spot.along}
    claimed = {
        (spot.claim.table, name)
        for spot in spots
        if spot.claim.is_score
        for name in (spot.claim.dataset, spot.claim.metric, spot.claim.task)
        if name
    }
    texts = (
        [document.paper.title or ""],
        [document.abstract],
        [*(table.caption for table in document.tables), *document.lone_captions],
        [label for _, label in sorted(headers)],
        [section.heading for section in document.sections],
        [name for _, name in sorted(claimed)],
        [section.text for section in document.sections],
    )
    zones = {zone: Counter[str]() for zone in ZONES}
    for zone, parts in zip(ZONES, texts, strict=True):
        for part in parts:
            zones[zone].update(_label_terms((part,)))
    return zones


def _topic(zones: dict[str, Counter[str]]) -> Bags:
    """What papers are compared by: the terms of all but the body, the title counting double."""
    counts = zones["title"] + zones["title"]
    for zone in ("abstract", "captions", "headers", "headings", "claims"):
        counts.update(zones[zone])
    return Bags.weighted([counts])


def _summary(document: Document, spots: Sequence[Spot]) -> Features:
    scores = [spot.claim for spot in spots if spot.claim.is_score]
    return Features.of(
        1,
        paper_tables=len({claim.table for claim in scores}),
        paper_scores=len(scores),
        paper_own_scores=sum(claim.role == "own" for claim in scores),
        paper_datasets=len({claim.dataset for claim in scores}),
    )
