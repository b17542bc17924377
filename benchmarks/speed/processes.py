"""What a command costs, with all the processes that it starts. Linux only."""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.25
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    main_cpu: float = 0
    """Without the workers'."""
    main_megabytes: float = 0
    worker_megabytes: float = 0
    """The peak of the largest."""
    total_megabytes: float = 0
    """The peak of all processes together."""
    output: str = ""


def measure(command: Sequence[object], cores: Collection[int]) -> Cost:
    cost, finished = Cost(), threading.Event()
    pinned = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]
    environment = {**os.environ, **_ONE_THREAD, "CUDA_VISIBLE_DEVICES": ""}
    # pip compiles what it installs. A checkout needs leave to do so in its first run.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.monotonic()
        process = subprocess.Popen(pinned, stdout=output, stderr=messages, env=environment)
        sampler = threading.Thread(target=_sample, args=(process.pid, cost, finished))
        sampler.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            finished.set()
        cost.wall, cost.cpu = time.monotonic() - start, usage.ru_utime + usage.ru_stime
        sampler.join()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        # A paper that failed would make the run look cheap.
        if process.returncode:
            raise SystemExit(f"{' '.join(pinned[3:9])} ... failed:\n{messages.read()[-2000:]}")
        cost.output = output.read()
    return cost


def _sample(pid: int, cost: Cost, finished: threading.Event) -> None:
    main = psutil.Process(pid)
    while not finished.wait(SAMPLE_SECONDS):
        with suppress(psutil.Error, OSError):
            workers = main.children()
            cost.main_cpu = sum(main.cpu_times()[:2])
            cost.main_megabytes = max(cost.main_megabytes, _peak(main))
            cost.worker_megabytes = max([cost.worker_megabytes, *map(_peak, workers)])
            total = sum(process.memory_info().rss for process in (main, *workers))
            cost.total_megabytes = max(cost.total_megabytes, total / 1e6)


def _peak(process: psutil.Process) -> float:
    """The kernel's own high-water mark, which misses no spike between two samples."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0
