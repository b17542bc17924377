"""How a leaderboard and an export grow from 10,000 to 100,000 results in the embedded store.

    python -m benchmarks.graph [--keep FOLDER]

The results are made up. Times are CPU times, and each export is a process of its own.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from kg.graph import open_store
from kg.ontology.records import CatalogEntry, Evidence, Paper, PaperRecord, Result, Run

SIZES = (10_000, 100_000)
RESULTS_PER_PAPER = 20
ROWS_PER_LEADERBOARD = 100
REPEATS = 15


def records(size: int) -> Iterator[PaperRecord]:
    """Each leaderboard has 100 papers, so a larger store has more leaderboards, not longer ones."""
    numbers = random.Random(0)
    for paper in range(size // RESULTS_PER_PAPER):
        group = paper // ROWS_PER_LEADERBOARD
        entries = [
            CatalogEntry(
                task=f"Task {group}",
                dataset=f"Set {group}-{column // 2}",
                metric=("Accuracy", "F1")[column % 2],
                direction="higher",
            )
            for column in range(RESULTS_PER_PAPER)
        ]
        yield PaperRecord(
            source=f"{paper}.pdf",
            paper=Paper(
                title=f"Made-up paper {paper}",
                authors=("First Author",),
                date=f"{2015 + paper % 10}-{1 + paper % 12:02}",
                arxiv_id=f"2001.{paper:05}",
            ),
            results=tuple(_result(entry, f"Net-{paper}", numbers) for entry in entries),
            catalog=tuple(sorted(entries, key=lambda entry: entry.leaderboard)),
            run=Run(software="benchmark", model="none"),
        )


def _result(entry: CatalogEntry, model: str, numbers: random.Random) -> Result:
    printed = f"{numbers.uniform(50, 99):.2f}"
    cell = Evidence(
        page=5,
        table="Table 2",
        row=(model,),
        column=(entry.dataset, entry.metric),
        box=(100.0, 200.0, 130.0, 210.0),
    )
    return Result(
        **entry.leaderboard._asdict(),
        printed=printed,
        value=Decimal(printed),
        model=model,
        split="test",
        confidence=round(numbers.uniform(0.5, 1), 2),
        evidence=cell,
    )


def build(folder: Path, size: int) -> None:
    """Goes on where an earlier run stopped."""
    with open_store(folder) as graph:
        held = len(graph.papers.all())
        graph.add_all(record for number, record in enumerate(records(size)) if number >= held)


def leaderboard_seconds(folder: Path) -> float:
    times = []
    with open_store(folder, create=False) as graph:
        for repeat in range(REPEATS):
            start = time.process_time()
            ranking = graph.leaderboard(f"Set 0-{repeat % 10}", metric="F1")
            times.append(time.process_time() - start)
            assert len(ranking) == ROWS_PER_LEADERBOARD
    return sorted(times)[REPEATS // 2]


def export_cost(folder: Path) -> tuple[float, float]:
    """Peak megabytes and CPU seconds of `kg export --format nquads`."""
    # A fresh parent, because on Linux a child's peak starts from its parent's size.
    command = [sys.executable, "-m", "kg", "export", "--format", "nquads", "--store", str(folder)]
    measure = (
        "import resource, subprocess, sys;"
        f"subprocess.run(sys.argv[1:], stdout=open({os.devnull!r}, 'wb'), check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_maxrss, used.ru_utime + used.ru_stime)"
    )
    peak, seconds = subprocess.check_output([sys.executable, "-c", measure, *command]).split()
    return int(peak) / (1 << 20 if sys.platform == "darwin" else 1 << 10), float(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="build the stores here, and reuse them")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch:
        folders = [(kept or Path(scratch)) / str(size) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            build(folder, size)
        rows = [(leaderboard_seconds(folder), *export_cost(folder)) for folder in folders]
    print(f"{'results':>9} {'leaderboard s':>14} {'export MB':>10} {'export s':>9}")
    ratios = tuple(large / small for small, large in zip(*rows, strict=True))
    for name, row in zip((*SIZES, "ratio"), (*rows, ratios), strict=True):
        print(f"{name:>9} {row[0]:14.3f} {row[1]:10.2f} {row[2]:9.2f}")


if __name__ == "__main__":
    main()
