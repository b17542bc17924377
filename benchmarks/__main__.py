"""Runs the benchmarks: all of them, or those named. docs/speed.md explains the figures."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PARTS = ("speed", "shortcuts", "graph", "web", "tables")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument(
        "--corpora",
        default=os.environ.get("CORPORA"),
        help="the folder that holds pwc-pdf, nlp-tdms-pdf and pwc-latex (or set CORPORA)",
    )
    parser.add_argument(
        "--papers",
        default=os.environ.get("PAPERS"),
        help="a folder of PDFs as published (or set PAPERS); by default the samples",
    )
    parser.add_argument("--full", action="store_true", help="stores of a million results")
    parser.add_argument("--records", help="real ones to store, from kg extract --format jsonl")
    parser.add_argument("--released", metavar="PYTHON", help="one that has release 437e2f0")
    parser.add_argument("--keep", type=Path, help="keep made-up stores and typeset tables here")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        kept = options.keep or Path(scratch)
        given = [(f"--{name}", getattr(options, name)) for name in ("corpora", "papers")]
        stores = ["--keep", kept / "stores", *["--full"] * options.full]
        stored = [
            (f"--{name}", getattr(options, name)) for name in ("papers", "records", "released")
        ]
        arguments = {
            "speed": [word for option in given if option[1] for word in option],
            "shortcuts": [options.corpora],
            "graph": [*stores, *(word for option in stored if option[1] for word in option)],
            "web": stores,
            "tables": [options.corpora, "--cache", kept / "tables", "--split", "test"],
        }
        for part in options.parts or PARTS:
            print(f"\n## {part}\n", flush=True)
            if None in arguments[part]:
                print("Not measured: it needs --corpora.")
            elif subprocess.call([sys.executable, "-m", f"benchmarks.{part}", *arguments[part]]):
                failed.append(part)
    sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
