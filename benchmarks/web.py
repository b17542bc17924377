"""How the pages of `kg serve` grow from 10,000 to 100,000 results, and how they bear an upload.

    python -m benchmarks.web [--keep FOLDER]

The results are those of `benchmarks.graph`. Both servers run at once and are asked in turn, so that
other work on the machine weighs on them alike. Times are medians, by the clock, over HTTP.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from threading import Event

import pyoxigraph
import requests

from benchmarks.graph import SIZES, records
from kg.graph import IN_MEMORY, open_store
from kg.loaders.embedded import EmbeddedStore
from kg.ontology.iris import Iris
from kg.ontology.records import LeaderboardName

REPEATS = 21
READERS = 20
PAUSE_SECONDS = 0.2
"""Between one reader's requests."""
SAMPLE = Path(__file__).parent.parent / "samples" / "papers" / "lantern-reader.pdf"


def _leaderboard(n: int) -> str:
    name = LeaderboardName(f"Task {n % 5}", f"Set {n % 5}-{n // 5 % 10}", "F1")
    return Iris().leaderboard(name).removeprefix(Iris().base)


PAGES: dict[str, Callable[[int], str]] = {
    "search, one dataset": lambda n: f"?q=set+{n % 5}-{n % 10}+f1",
    "search, all papers fit": lambda n: f"?q=made-up+paper&year={2015 + n % 10}",
    "leaderboard, 100 rows": _leaderboard,
}


def build(folder: Path, size: int) -> None:
    """In memory and then in bulk, which is quicker than a transaction for each batch."""
    if (folder / "lock").exists():
        return
    folder.mkdir(parents=True)
    with open_store(IN_MEMORY) as graph:
        graph.add_all(records(size))
        assert isinstance(graph.store, EmbeddedStore)
        graph.store.snapshot(folder / "db")
    # Or else the upload, as the first write, would start the compaction of all that was loaded.
    pyoxigraph.Store(str(folder / "db")).optimize()
    open_store(folder).close()


@contextmanager
def server(store: Path, scratch: str) -> Iterator[tuple[str, float]]:
    """Its address, and the seconds that it took to start."""
    command = [sys.executable, "-m", "kg", "serve", "--port", "0", "--store", str(store)]
    environment = {**os.environ, "KG_CACHE": f"{scratch}/cache"}
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "--uploads", scratch], stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            for line in process.stderr or ():
                if found := re.search(r"Serving .* at (\S+)", line):
                    yield found[1], time.perf_counter() - start
                    return
            raise SystemExit(f"kg serve did not start on {store}")
        finally:
            process.terminate()


def seconds_for(session: requests.Session, url: str) -> float:
    start = time.perf_counter()
    answer = session.get(url, timeout=120)
    answer.raise_for_status()
    if "Nothing fits" in answer.text:
        raise SystemExit(f"{url} found nothing")
    return time.perf_counter() - start


def page_seconds(urls: list[str], path: Callable[[int], str]) -> list[float]:
    with requests.Session() as session:
        rounds = [[seconds_for(session, url + path(n)) for url in urls] for n in range(REPEATS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def read_until(done: Event, url: str, first: int) -> list[float | None]:
    """None stands for an error."""
    times: list[float | None] = []
    paths = [*PAGES.values(), lambda n: f"paper/arxiv/2001.{n % 500:05}"]
    with requests.Session() as session:
        for n in count(first):
            try:
                times.append(seconds_for(session, url + paths[n % len(paths)](n)))
            except requests.RequestException:
                times.append(None)
            if done.wait(PAUSE_SECONDS):
                return times
    return times


def readers_during_an_upload(url: str) -> tuple[list[float | None], dict[str, str]]:
    done = Event()
    with ThreadPoolExecutor(READERS) as pool:
        readers = [pool.submit(read_until, done, url, first) for first in range(READERS)]
        try:
            upload = requests.post(f"{url}api/uploads", SAMPLE.read_bytes(), timeout=120).json()
            while upload["state"] not in ("done", "failed"):
                time.sleep(0.5)
                upload = requests.get(f"{url}api/uploads/{upload['id']}", timeout=120).json()
            seconds_for(requests.Session(), f"{url}?q=lantern")
        finally:
            done.set()
    return [seconds for reader in readers for seconds in reader.result()], upload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="build the stores here, and reuse them")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        folders = [(kept or Path(scratch)) / str(size) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            build(folder, size)
        started = [servers.enter_context(server(folder, scratch)) for folder in folders]
        urls = [url for url, _ in started]
        rows = {name: page_seconds(urls, path) for name, path in PAGES.items()}
        rows["start of the server"] = [seconds for _, seconds in started]
        print(f"{'seconds':<24} {SIZES[0]:>9,} {SIZES[1]:>9,} {'ratio':>6}")
        for name, (small, large) in rows.items():
            print(f"{name:<24} {small:9.3f} {large:9.3f} {large / small:6.2f}", flush=True)

        times, upload = readers_during_an_upload(urls[-1])
        if upload["state"] == "failed":
            raise SystemExit(f"the upload failed: {upload['error']}")
        with open_store(folders[-1]) as graph:
            graph.remove(upload["paper_iri"])
    good = [seconds for seconds in times if seconds is not None]
    print(
        f"{READERS} readers during an upload: {len(times):,} pages, {len(times) - len(good)} "
        f"errors, median {median(good):.2f} s, slowest {max(good):.2f} s"
    )


if __name__ == "__main__":
    main()
