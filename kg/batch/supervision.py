"""Runs work in a process of its own, so that a crash, a hang or runaway memory ends only that.

The process is a plain subprocess. Unlike `multiprocessing`, that never runs the caller's main
module again, and works inside Dask's daemonic workers.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, Generic, TypeVar

import psutil

from kg.batch.limits import Limits
from kg.ontology.support.errors import KgError

Task = TypeVar("Task")
Reply = TypeVar("Reply")
Untimed = Callable[[], AbstractContextManager[None]]
"""Marks one-off preparation, which does not count towards a task's time."""

WATCH_SECONDS = 0.05
MAX_GROWTH_BYTES = 500_000_000
"""A process that keeps this much more than it needed once prepared is replaced."""

_FEW_KERNELS = dict.fromkeys(("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"), "16")
"""In bfloat16, torch keeps a kernel for each shape of input, and each paper has new ones."""
_ONE_THREAD = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "TOKENIZERS_PARALLELISM": "false",
}


class CutOffError(Exception):
    """The task crashed its process or went past a limit."""


class _EndedError(CutOffError):
    """Something other than the task may be to blame."""


class Supervised(Generic[Task, Reply]):
    """Calls a copy of `handler` in a process, which starts at need and lasts from task to task."""

    def __init__(self, handler: Callable[[Task, Untimed], Reply], limits: Limits) -> None:
        self._handler, self._limits = handler, limits
        self._process: _Process | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: Task) -> Reply:
        """Raises CutOffError, or KgError where the handler could not work on any task."""
        is_fresh = self._process is None
        try:
            return self._attempt(task)
        except _EndedError:
            if is_fresh:
                raise
        # What earlier tasks left behind must not cost this one.
        return self._attempt(task)

    def close(self) -> None:
        """May be called while another thread is in `run`."""
        self._closed = True
        self._stop()

    def _attempt(self, task: Task) -> Reply:
        with self._lock:
            if self._closed:
                raise KgError("the run has been stopped")
            process = self._process = self._process or _Process(self._handler, self._limits)
        try:
            reply: Reply = process.answer(task)
        except BaseException:
            self._stop()
            raise
        if process.has_grown():
            self._stop()
        return reply

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()


class _Process:
    def __init__(self, handler: object, limits: Limits) -> None:
        self._limits = limits
        path = os.pathsep.join(entry or os.curdir for entry in sys.path)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "kg.batch.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, **_FEW_KERNELS, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C is for the supervisor.
        )
        self._watched = psutil.Process(self._child.pid)
        self._settled_bytes = 0
        self._messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        threading.Thread(target=self._listen, args=[self._child.stdout], daemon=True).start()
        self._send((handler, limits.seconds))

    def answer(self, task: object) -> Any:
        self._send(task)
        left, is_timed = self._limits.seconds, False
        while True:
            before = time.monotonic()
            try:
                kind, content = self._messages.get(timeout=WATCH_SECONDS)
            except Empty:
                kind, content = "", None
            # A long gap means that this process was suspended, which is not the task's fault.
            left -= is_timed * min(time.monotonic() - before, 1)
            if kind == "reply":
                return content
            if kind == "refusal":
                raise content
            if kind == "ended":
                raise self._ending(is_timed)
            if kind == "timed":
                is_timed = content
            if kind == "prepared":
                is_timed, self._settled_bytes = True, self._bytes()
            if left < 0:
                raise CutOffError(
                    f"it took longer than the limit of {self._limits.seconds:g} s (--time-limit)"
                )
            if self._bytes() > self._limits.megabytes * 1_000_000:
                cause = f"more than the limit of {self._limits.megabytes:,} MB (--memory-limit)"
                if is_timed:
                    raise _EndedError(f"it needed {cause}")
                raise KgError(f"a worker with its model needs {cause}")

    def has_grown(self) -> bool:
        return self._bytes() > self._settled_bytes + MAX_GROWTH_BYTES

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()
        assert self._child.stdin
        with suppress(OSError):
            self._child.stdin.close()

    def _ending(self, was_working: bool) -> Exception:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self.kill()
        status = self._child.returncode
        names = {-number: number.name for number in signal.Signals}
        cause = names.get(status, f"exit status {status}")
        if cause == "SIGKILL":
            cause += ", perhaps for lack of memory"
        return _EndedError(f"its worker crashed{'' if was_working else ' on starting'} ({cause})")

    def _bytes(self) -> int:
        try:
            return self._watched.memory_info().rss
        except psutil.Error:
            return 0

    def _send(self, message: object) -> None:
        assert self._child.stdin
        # The listener reports a process that has ended.
        with suppress(OSError, ValueError):
            self._child.stdin.write(pickle.dumps(message))
            self._child.stdin.flush()

    def _listen(self, pipe: IO[bytes]) -> None:
        try:
            with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self._messages.put(pickle.load(pipe))
        finally:
            self._messages.put(("ended", None))
