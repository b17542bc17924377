"""python -m benchmarks.graph [PART...] [--full] [--records FILE] [--papers DIR] [--keep FOLDER]"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.graph import writing
from benchmarks.graph.kills import kills
from benchmarks.graph.records import FULL, Sizes

# Growth is first, as it reads this process's peak memory.
PARTS = ("growth", "export", "bulk", "share", "import", "verdict", "kills")
SAMPLES = Path(__file__).parents[2] / "samples" / "papers"


def export_megabytes(folder: Path) -> float:
    # A fresh parent, because on Linux a child's peak starts from its parent's size.
    command = [sys.executable, "-m", "kg", "export", "--format", "nquads", "--store", str(folder)]
    measure = (
        "import resource, subprocess, sys;"
        f"subprocess.run(sys.argv[1:], stdout=open({os.devnull!r}, 'wb'), check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = subprocess.check_output([sys.executable, "-c", measure, *command])
    return writing.peak_megabytes(int(peak))


def export(kept: Path, sizes: Sizes) -> None:
    peaks = (export_megabytes(writing.store_of(kept, n, sizes)) for n in (sizes.papers, 400))
    writing.show(f"An export's peak memory, {sizes.papers:,} papers against 400", *peaks, "MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--full", action="store_true", help="a million results")
    parser.add_argument("--records", type=Path, help="real ones, from kg extract --format jsonl")
    parser.add_argument("--papers", type=Path, default=SAMPLES, help="a folder of PDFs to build")
    parser.add_argument("--released", metavar="PYTHON", help="one that has release 437e2f0")
    parser.add_argument("--keep", type=Path, help="build the stores here, and reuse them")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    sizes = FULL if options.full else Sizes()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        kept = options.keep or scratch

        def growth() -> None:
            folder = writing.store_path(kept, sizes.papers, sizes)
            shutil.rmtree(folder, ignore_errors=True)
            writing.growth(folder, sizes)

        parts = {
            "growth": growth,
            "export": lambda: export(kept, sizes),
            "bulk": lambda: writing.against_bulk_load(
                scratch, options.records, sizes, options.released
            ),
            "share": lambda: writing.share_of_a_build(scratch, options.papers),
            "import": lambda: writing.imports(scratch, sizes),
            "verdict": lambda: writing.verdicts(scratch, options.records),
            "kills": lambda: kills(scratch),
        }
        for part in options.parts or PARTS:
            parts[part]()


if __name__ == "__main__":
    main()
