"""The process that `supervision` starts: tasks come on standard input, replies go to its output."""

import ctypes
import faulthandler
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import IO, Any

from kg.batch.memory import collect_seldom, kept_for_good, return_free_memory
from kg.ontology.support.errors import KgError

IDLE_SECONDS = 900
GRACE_SECONDS = 30
_PR_SET_PDEATHSIG = 1
"""Asks Linux for a signal when the supervisor dies."""
_LONGEST_TIMER = 1_000_000


def serve() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    collect_seldom()
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints is no reply.
    handler, seconds = pickle.load(sys.stdin.buffer)
    tasks: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive, args=(sys.stdin.buffer, tasks), daemon=True).start()
    nowhere = os.open(os.devnull, os.O_WRONLY)

    def send(kind: str, content: object = None) -> None:
        try:
            replies.write(pickle.dumps((kind, content)))
            replies.flush()
        except BrokenPipeError:
            os._exit(0)

    def start_clock(kind: str) -> None:
        # On any system, ends a hang that holds the GIL and has outlived its supervisor.
        patience = min(seconds + GRACE_SECONDS, _LONGEST_TIMER)
        faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)
        send(kind, True)

    @contextmanager
    def untimed() -> Iterator[None]:
        faulthandler.cancel_dump_traceback_later()
        send("timed", False)
        with kept_for_good():
            yield
        start_clock("prepared")

    while True:
        try:
            task = tasks.get(timeout=IDLE_SECONDS)
        except Empty:
            os._exit(0)
        start_clock("timed")
        try:
            send("reply", handler(task, untimed))
        except KgError as error:
            send("refusal", error)
        faulthandler.cancel_dump_traceback_later()
        return_free_memory()


def _receive(pipe: IO[bytes], tasks: SimpleQueue[Any]) -> None:
    try:
        while True:
            tasks.put(pickle.load(pipe))
    finally:
        os._exit(0)  # The supervisor has gone.


if __name__ == "__main__":
    serve()
