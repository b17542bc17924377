"""Chooses one of several candidates for each series, first alone and then beside the others."""

from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from kg.extract.interpretation.choosing.lines import SeriesLine
from kg.extract.interpretation.choosing.stages import (
    Asking,
    Signals,
    Stage,
    among,
    as_features,
    chances_of,
)
from kg.extract.interpretation.linking.view import numbered
from kg.extract.interpretation.proposals.levels import is_setting
from kg.extract.interpretation.proposals.lines import Header, Level
from kg.extract.models.features import Features, Groups
from kg.extract.models.terms import Floats
from kg.ontology.registry import name_key

_MOST_OPTIONS = 40
_LONGEST_NAME = 70


@dataclass(eq=False)
class Option:
    series: SeriesLine
    name: str
    """Empty for `none`."""
    key: str
    signs: Signals = field(default_factory=dict)
    source: str = ""
    """The first that proposed it."""
    header: Header | None = None
    beside: str = ""
    """What has been chosen for the series already."""

    @property
    def level(self) -> Level | None:
        return self.header.level if self.header else None


class Options:
    """The candidates for one field of a series. Those with one key are one."""

    def __init__(self, series: SeriesLine, key: Callable[[str], str]) -> None:
        self._series, self._key = series, key
        self.by_key: dict[str, Option] = {}

    def add(
        self, name: str | None, source: str, strength: float = 1, header: Header | None = None
    ) -> None:
        if name is None or len(name) > _LONGEST_NAME:
            return
        key = self._key(name) if name else ""
        if key not in self.by_key:
            if len(self.by_key) >= _MOST_OPTIONS or (name and not key):
                return
            self.by_key[key] = Option(self._series, name, key, source=source)
        option, sign = self.by_key[key], "from_" + source.replace(" ", "_").replace("'", "")
        option.signs[sign] = max(strength, option.signs.get(sign, 0))
        if header and not option.header:
            option.header = header
            option.signs |= _header_signs(header, self._series)


@dataclass(frozen=True)
class Choice:
    option: Option
    chance: float
    second: Option | None = None
    second_chance: float = 0.0

    @property
    def name(self) -> str:
        return self.option.name


def _header_signs(header: Header, series: SeriesLine) -> Signals:
    label, level = header
    return {
        "header_depth": 1 + series.headers.index(header),
        f"header_holds_{level.holds.name.lower()}": 1,
        "header_is_along": header in series.along,
        "header_has_dataset": bool(label.dataset),
        "header_has_metric": bool(label.metric),
        "header_has_rest": bool(label.rest),
        "header_has_arrow": bool(label.arrow),
        "header_is_average": label.is_average,
        "header_is_cited": label.is_cited,
        "level_labels": len(level.labels),
        "level_repeats": level.lines / len(level.labels),
        "header_is_capitals": label.text.isupper(),
        "header_length": len(label.text),
        "header_is_setting": is_setting(label.text),
        "level_has_heading": bool(level.heading),
        "level_has_average": level.has_average,
        "level_datasets": level.dataset_share,
        "level_metrics": len(level.quality_metrics) / len(level.labels),
        "level_is_words": level.is_mostly_words,
    }


def listed_share(level: Level | None, subsets: Container[str]) -> float:
    """Of the level's labels, among the keys of a dataset's subsets."""
    labels = level.labels.values() if level else ()
    return sum(name_key(label.text) in subsets for label in labels) / max(len(labels), 1)


def choose_among(
    name: str,
    candidates: Sequence[Sequence[Option]],
    context: Features,
    kin: Sequence[Hashable],
) -> Asking[list[Choice]]:
    """`context` has a row for each series. Series of one `kin` tend to have the same answer."""
    options = [option for some in candidates for option in some]
    series = np.repeat(np.arange(len(candidates)), [len(some) for some in candidates])
    features = Features.beside(as_features([x.signs for x in options]), context.rows(series))
    share = yield from chances_of(Stage(name, features, options, series))
    rivals = Groups(series)
    table = numbered(option.series.table for option in options)
    keys = [option.key for option in options]
    whole = Features.beside(
        Features.of(
            len(options),
            first=share,
            first_rank=rivals.rank(share),
            best_rival=rivals.max_of_others(share, np.arange(len(options))),
            of_twins=_of_twins(options, share),
        ),
        among("table", share, zip(table, keys, strict=True), series),
        among("level", share, map(_place, options), series),
        among("kin", share, zip((kin[n] for n in series.tolist()), keys, strict=True), series),
        among("paper", share, keys, table),
        among("heading", share, ((x.series.heading, x.key) for x in options), table),
    )
    second = Stage(f"{name} in paper", Features.beside(features, whole), options, series)
    return _best(candidates, (yield from chances_of(second)))


def _place(option: Option) -> Hashable:
    """Sibling headers are of one kind, so the options that they give in one way stand together."""
    return option.series.table, option.level, option.source if option.level else option.key


def _of_twins(options: Sequence[Option], shares: Floats) -> list[float]:
    """How the same answer fared in the series that share the most numbers with this one."""
    said = {(x.series, x.key): share for x, share in zip(options, shares.tolist(), strict=True)}
    closest = {series: series.twins.most_common(2) for series in {x.series for x in options}}
    return [
        max((said.get((twin, x.key), 0) * min(n, 3) for twin, n in closest[x.series]), default=-1)
        for x in options
    ]


def _best(candidates: Sequence[Sequence[Option]], chances: Floats) -> list[Choice]:
    choices, start = [], 0
    for options in candidates:
        own = chances[start : start + len(options)]
        start += len(options)
        best, *others = np.argsort(-own, kind="stable")[:2].tolist()
        second = (options[others[0]], float(own[others[0]])) if others else (None, 0.0)
        choices.append(Choice(options[best], float(own[best]), *second))
    return choices
