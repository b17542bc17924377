"""Libraries that only an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from kg.ontology.support.errors import UsageError


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Around the imports of an extra, whose absence then gives a hint of one line."""
    try:
        yield
    except ModuleNotFoundError:
        raise UsageError(f"{feature} needs: pip install 'leaderboard-kg[{extra}]'") from None
