"""How the pages of `kg serve` grow with the store, and how they bear an upload.

    python -m benchmarks.web [--full] [--keep FOLDER]

The results are those of `benchmarks.graph`. Two servers run at once and are asked in turn, so that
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
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import requests

from benchmarks.graph.records import FULL, Sizes
from benchmarks.graph.writing import show, store_of
from kg.api.graph import open_store
from kg.ontology.rdf.iris import Iris
from kg.ontology.records import LeaderboardName

REPEATS = 21
STARTS = 3
PAUSE_SECONDS = 0.1
"""Between the requests during an upload."""
SAMPLE = Path(__file__).parent.parent / "samples" / "papers" / "lantern-reader.pdf"


def _leaderboard(n: int) -> str:
    name = LeaderboardName("Task 0", f"Set 0-{n % 12}", "F1")
    return Iris().leaderboard(name).removeprefix(Iris().base)


# The size differs, so that no search is answered from the server's memory.
PAGES: dict[str, Callable[[int], str]] = {
    "A search for one dataset": lambda n: f"?q=set+0-{n % 12}+f1&size={30 + n}",
    "A search that all papers fit": lambda n: (
        f"?q=made-up+paper&year={2015 + n % 10}&size={30 + n}"
    ),
    "A ranking's page": _leaderboard,
}


@contextmanager
def server(store: Path, scratch: str) -> Iterator[tuple[str, float]]:
    """Its address, and the seconds until its first leaderboard page."""
    command = [sys.executable, "-m", "kg", "serve", "--port", "0", "--store", str(store)]
    environment = {**os.environ, "KG_CACHE": f"{scratch}/cache"}
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "--uploads", scratch], stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            for line in process.stderr or ():
                if found := re.search(r"Serving .* at (\S+)", line):
                    seconds_for(requests.Session(), found[1] + _leaderboard(0))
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


def pages_during_an_upload(url: str) -> tuple[list[float], list[float], dict[str, str]]:
    """The times of one ranking's page during an upload, and of as many requests at rest."""
    page, during = url + _leaderboard(0), []
    with requests.Session() as session:
        upload = session.post(f"{url}api/uploads", SAMPLE.read_bytes(), timeout=120).json()
        while upload["state"] not in ("done", "failed"):
            during.append(seconds_for(session, page))
            time.sleep(PAUSE_SECONDS)
            upload = session.get(f"{url}api/uploads/{upload['id']}", timeout=120).json()
        during.append(seconds_for(session, page))
        return during, [seconds_for(session, page) for _ in during], upload


def start_seconds(folder: Path, scratch: str) -> float:
    with server(folder, scratch) as (_, seconds):
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="a million results")
    parser.add_argument("--keep", type=Path, help="build the stores here, and reuse them")
    options = parser.parse_args()
    sizes = FULL if options.full else Sizes()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        large, small, tiny = (
            store_of(options.keep or Path(scratch), results // sizes.results_per_paper, sizes)
            for results in (sizes.results, 10_000, 1_000)
        )
        rounds = [
            [start_seconds(folder, scratch) for folder in (large, tiny)] for _ in range(STARTS)
        ]
        starts = map(median, zip(*rounds, strict=True))
        show(f"To the first page, {sizes.results:,} results against 1,000", *starts, "s")
        urls = [servers.enter_context(server(folder, scratch))[0] for folder in (large, small)]
        for name, path in PAGES.items():
            show(f"{name}, {sizes.results:,} against 10,000", *page_seconds(urls, path), "s")
        during, at_rest, upload = pages_during_an_upload(urls[0])
        if upload["state"] == "failed":
            raise SystemExit(f"the upload failed: {upload['error']}")
        with open_store(large) as graph:
            graph.remove(upload["paper_iri"])
    slowest = f"The slowest of {len(during)} pages during an upload"
    show(f"{slowest}, against the median at rest", max(during), median(at_rest), "s")
    show(f"{slowest}, against the slowest at rest", max(during), max(at_rest), "s")


if __name__ == "__main__":
    main()
