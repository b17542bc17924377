"""A run's temporary folder. One that a killed run left behind goes when the next run starts."""

import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import psutil


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # Machines and containers may share the folder, and each knows only its own processes.
    prefix = f"leaderboard-kg-{sha256(socket.gethostname().encode()).hexdigest()[:8]}-"
    for old in Path(tempfile.gettempdir()).glob(f"{prefix}*-*"):
        owner = old.name.removeprefix(prefix).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(
        prefix=f"{prefix}{os.getpid()}-", ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)
