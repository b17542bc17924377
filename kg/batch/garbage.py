"""Python's cycle collector, tuned for a process that does nothing but batch work."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def collect_seldom() -> None:
    """By default it spends a fifth of a run on rescanning glyphs, triples and loaded modules."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 5, 5)
