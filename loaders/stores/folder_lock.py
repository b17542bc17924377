"""A lock that processes take in turns: many readers or one writer, and the holder sees a queue."""

import os
import sys
import time
from pathlib import Path

POLL_SECONDS = 0.02

if sys.platform == "win32":
    # There, the database's own lock refuses a second writer, and nobody waits.
    def _try_lock(descriptor: int, *, exclusive: bool) -> bool:
        return True

    def _unlock(descriptor: int) -> None:
        return None

else:
    import fcntl

    def _try_lock(descriptor: int, *, exclusive: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class FolderLock:
    """Whoever waits for `lock` holds `queue`, which also keeps the holder from jumping back in.

    The system frees both when a process dies, so a crash leaves no stale lock.
    """

    def __init__(self, folder: Path) -> None:
        self._lock = os.open(folder / "lock", os.O_RDONLY | os.O_CREAT, 0o666)
        self._queue = os.open(folder / "queue", os.O_RDONLY | os.O_CREAT, 0o666)

    def take(self, *, exclusive: bool, patience: float) -> bool:
        deadline = time.monotonic() + patience
        try:
            return _wait(self._queue, True, deadline) and _wait(self._lock, exclusive, deadline)
        finally:
            _unlock(self._queue)

    def give_up(self) -> None:
        _unlock(self._lock)

    def someone_waits(self) -> bool:
        free = _try_lock(self._queue, exclusive=False)
        _unlock(self._queue)
        return not free

    def close(self) -> None:
        self.give_up()
        os.close(self._lock)
        os.close(self._queue)


def has_writer(folder: Path) -> bool:
    descriptor = os.open(folder / "lock", os.O_RDONLY)
    try:
        return not _try_lock(descriptor, exclusive=False)
    finally:
        os.close(descriptor)


def _wait(descriptor: int, exclusive: bool, deadline: float) -> bool:
    while not _try_lock(descriptor, exclusive=exclusive):
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True
