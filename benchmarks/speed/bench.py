"""Runs `kg` and its peers, each from a cold start, and prints figures beside their targets."""

import itertools
import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from benchmarks.speed.processes import Cost, measure

SAMPLES = Path(__file__).parents[2] / "samples" / "papers"
WARM_UP = SAMPLES / "lantern-reader.pdf"

Cores = Collection[int]


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.cores = sorted(os.sched_getaffinity(0))[:2]
        self._numbers = itertools.count()

    def folder(self) -> Path:
        folder = self.scratch / str(next(self._numbers))
        folder.mkdir()
        return folder

    def kg(self, cores: Cores, *arguments: object) -> Cost:
        return measure([sys.executable, "-m", "kg", *arguments], cores)

    def build(
        self, cores: Cores, papers: Sequence[Path], jobs: int = 1, home: Path | None = None
    ) -> Cost:
        """With an empty store and an empty cache, unless `home` has been built in before."""
        home = home or self.folder()
        places = ("--store", home / "store", "--cache", home / "cache")
        return self.kg(cores, "build", *papers, "--jobs", jobs, *places)

    def peer(self, cores: Cores, *arguments: object) -> Cost:
        return measure([sys.executable, "-m", "benchmarks.speed.peers", *arguments], cores)

    def side_by_side(self, tasks: Mapping[str, Callable[[Cores], Cost]]) -> dict[str, Cost]:
        """Each on a core of its own. Only their CPU times mean something."""
        free: SimpleQueue[int] = SimpleQueue()
        for core in self.cores:
            free.put(core)

        def run(task: Callable[[Cores], Cost]) -> Cost:
            core = free.get()
            try:
                return task([core])
            finally:
                free.put(core)

        with ThreadPoolExecutor(len(self.cores)) as threads:
            return dict(zip(tasks, threads.map(run, tasks.values()), strict=True))


def show(
    name: str, value: float, basis: str, *, most: float | None = None, least: float | None = None
) -> None:
    target = ""
    if most is not None:
        target = f"at most {most:,g}: {'met' if value <= most else 'MISSED'}"
    if least is not None:
        target = f"at least {least:,g}: {'met' if value >= least else 'MISSED'}"
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
    print(f"| {name} | {figure} | {target} | {basis} |", flush=True)
