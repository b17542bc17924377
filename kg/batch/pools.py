"""Supervised workers on this machine."""

import math
import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue
from typing import Protocol

import psutil

from kg.batch.limits import Limits
from kg.batch.supervision import CutOffError, Supervised
from kg.batch.work import Done, Task, Work

BYTES_A_WORKER = 1_000_000_000


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many papers it works on at once."""

    def submit(self, task: Task) -> Future[Done]: ...

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, work: Work, limits: Limits, size: int) -> None:
        self.size = size
        self._workers = [Supervised(work, limits) for _ in range(size)]
        # Last in, first out: a worker that has its model goes before one that has yet to start.
        self._idle: LifoQueue[Supervised[Task, Done]] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size)

    def submit(self, task: Task) -> Future[Done]:
        return self._threads.submit(self._run, task)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def _run(self, task: Task) -> Done:
        worker = self._idle.get()
        try:
            return worker.run(task)
        except CutOffError as error:
            return Done.failed(task, str(error))
        finally:
            self._idle.put(worker)


def default_jobs() -> int:
    """One for each core that this process may use, as far as the memory goes."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    bounds = [cores or 1, psutil.virtual_memory().available // BYTES_A_WORKER]
    # In a container, the figures above are the host's.
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        bounds.append(math.ceil(int(quota) / int(period)))
    with suppress(OSError, ValueError):
        bounds.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) // BYTES_A_WORKER)
    return max(1, min(bounds))
