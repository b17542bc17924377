"""Chooses a media type by a request's Accept header."""

import re
from collections.abc import Sequence


def best_type(accept: str | None, offered: Sequence[str]) -> str | None:
    """The most specific range sets a type's weight. Among equals, the one named, then the first."""
    weights = {}
    for item in (accept or "*/*").lower().split(","):
        weight = re.search(r";\s*q\s*=\s*([01](?:\.\d*)?|\.\d+)", item)
        weights[item.partition(";")[0].strip()] = float(weight[1]) if weight else 1.0

    def fit(media_type: str) -> tuple[float, int]:
        ranges = (media_type, f"{media_type.partition('/')[0]}/*", "*/*")
        return next(((weights[r], -n) for n, r in enumerate(ranges) if r in weights), (0.0, 0))

    best = max(offered, key=fit)
    return best if fit(best)[0] > 0 else None
