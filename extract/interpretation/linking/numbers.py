"""The numbers in names. They alone tell `AP50` from `AP75`, and `1-shot` from `5-shot`."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from kg.extract.interpretation.linking.board_index import Names
from kg.extract.interpretation.linking.view import PaperView
from kg.extract.models.terms import Floats, Indices, floats, tokens

_IMPLIED = frozenset({"1"})
"""`Top-1 Accuracy` is `Accuracy`."""


def number_signals(
    view: PaperView, context: dict[str, Indices], boards: Indices, names: Names
) -> dict[str, Floats]:
    """Cells by leaderboards: how many numbers of the one the other lacks."""
    in_metric = [_numbers(names.entries[board].metric) for board in boards]
    in_dataset = [_numbers(names.entries[board].dataset) for board in boards]
    in_name = [metric | dataset for metric, dataset in zip(in_metric, in_dataset, strict=True)]
    rows, spread = np.unique(
        np.stack([context[place] for place in ("metric", "across", "along", "caption")], axis=1),
        axis=0,
        return_inverse=True,
    )
    metric, across, along, caption = (
        [_numbers(" ".join(view.labels[text])) for text in texts] for texts in rows.T
    )
    measure = list(map(frozenset.union, metric, across))
    headers = list(map(frozenset.union, measure, along))
    found = {
        "cutoff_extra": _lacking((numbers - _IMPLIED for numbers in metric), in_name),
        "across_extra": _lacking(across, in_name),
        "along_extra": _lacking(along, in_name),
        "cutoff_absent": _lacking(in_metric, headers).T,
        "variant_absent": _lacking(in_dataset, headers).T,
        "variant_nowhere": _lacking(in_dataset, map(frozenset.union, headers, caption)).T,
    }
    found["cutoff_conflict"] = np.minimum(found["across_extra"], found["cutoff_absent"])
    found["variant_conflict"] = np.minimum(found["across_extra"], found["variant_absent"])
    return {f"number_{name}": values[spread.ravel()] for name, values in found.items()}


@lru_cache(maxsize=20_000)
def _numbers(text: str) -> frozenset[str]:
    """`0.5` and `50` are one threshold, and `2017` and `17` one year."""
    found = (token for token in tokens(text) if token[0].isdigit())
    return frozenset(
        token[2:].ljust(2, "0") if token.startswith("0.") else _short_year(token) for token in found
    )


def _short_year(token: str) -> str:
    return token[2:] if len(token) == len("2000") and token.startswith("20") else token


def _lacking(wanted: Iterable[frozenset[str]], given: Iterable[frozenset[str]]) -> Floats:
    """For each of the first sets and each of the second, how many numbers only the first has."""
    first, second = list(wanted), list(given)
    vocabulary = sorted(frozenset[str]().union(*first))

    def flags(sets: list[frozenset[str]]) -> Floats:
        distinct = {numbers: [x in numbers for x in vocabulary] for numbers in set(sets)}
        return floats([distinct[numbers] for numbers in sets]).reshape(len(sets), len(vocabulary))

    return floats(flags(first) @ (1 - flags(second)).T)
