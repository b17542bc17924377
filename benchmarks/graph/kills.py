"""Kills a writer, and a rebuild of the index, at random moments."""

import random
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.graph.records import made_up
from kg.api.graph import open_store
from kg.loaders.stores import embedded
from kg.loaders.stores.embedded import INDEX_FILE
from kg.ontology.rdf.namespaces import PROV
from kg.review.queue import review_queue

KILLS = 20
PAPERS = range(0, 8 * 20, 20)
RESULTS = 60


def work(folder: Path) -> None:
    """Stores the papers that are missing, after whatever repair is needed."""
    with open_store(folder) as graph:
        for number in PAPERS:
            # Every other one is loaded in bulk, as a large group of papers would be.
            embedded.MIN_BULK_TRIPLES = 1 if number % 40 else 1 << 30
            graph.add(made_up(number, RESULTS))


def content(folder: Path) -> tuple[object, ...]:
    with open_store(folder) as graph:
        answers = list(graph.records()), graph.leaderboard(), review_queue(graph.index)
        dumps = (graph.store.dump(name).split(b"\n") for name in graph.store.graphs(""))
        timed = str(PROV.endedAtTime).encode()
        return answers, {line for lines in dumps for line in lines if timed not in line}


def run(folder: Path, seconds: float | None) -> float:
    """Gives the time from the start of the work to its end, or to the kill."""
    command = [sys.executable, "-m", __name__, str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline()
        start = time.perf_counter()
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.kill()
    return time.perf_counter() - start


def kills(scratch: Path) -> None:
    moments, whole = random.Random(0), scratch / "whole"
    seconds, expected = run(whole, None), content(whole)
    same, partial, reached = 0, 0, set()
    for attempt in range(KILLS):
        run(folder := scratch / f"killed-{attempt}", moments.uniform(0, seconds))
        with open_store(folder) as graph:
            rows = graph.query(
                "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s a kg:Score } } GROUP BY ?g"
            ).rows
            partial += any(row["n"] != RESULTS for row in rows) or len(rows) != len(
                graph.papers.all()
            )
        reached.add(len(rows))
        work(folder)
        same += content(folder) == expected
    print(f"Kills of a writer: {same} of {KILLS} end the same, {partial} left part of a paper;")
    print(f"  they had stored {', '.join(map(str, sorted(reached)))} of {len(PAPERS)} papers")
    same = 0
    for attempt in range(KILLS + 1):
        for file in whole.glob(f"{INDEX_FILE}*"):
            file.unlink()
        if attempt == 0:
            seconds = run(whole, None)
        else:
            run(whole, moments.uniform(0, seconds))
            same += content(whole) == expected
    print(f"Kills of a rebuild of the index: {same} of {KILLS} end the same", flush=True)


if __name__ == "__main__":
    print("ready", flush=True)
    work(Path(sys.argv[1]))
