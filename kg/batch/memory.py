"""Memory management, tuned for a process that does nothing but batch work."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_LARGE_BLOCK = 256 * 1024


def collect_seldom() -> None:
    """By default Python spends a fifth of a run on rescanning glyphs, triples and modules."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 5, 5)


@contextmanager
def kept_for_good() -> Iterator[None]:
    """What is made meanwhile, such as a model, is not scanned then or later."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()


def keep_heap_small() -> None:
    """For the process that holds the store, whose threads and write buffers otherwise leave
    glibc with hundreds of megabytes that it neither uses nor returns."""
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        glibc.mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """So that a worker does not stay as large as its largest paper made it."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
