"""The table benchmark. Run it as `python -m benchmarks.tables CORPORA --cache DIR`."""

import argparse
import csv
import sys
from pathlib import Path

from benchmarks.tables import records
from benchmarks.tables.readers import BEST_SETTINGS, PEER_SETTINGS, read_ours, read_peers
from benchmarks.tables.records import Papers
from benchmarks.tables.scoring import MEASURES, describe_errors, score
from benchmarks.tables.truth import truth_of
from benchmarks.tables.typeset import typeset

TYPESET_DOCUMENTS = {"train": 24, "dev": 24, "test": 48}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds pwc-pdf and pwc-latex")
    parser.add_argument("--cache", type=Path, required=True, help="for typeset PDFs and results")
    parser.add_argument("--split", choices=TYPESET_DOCUMENTS, default="dev")
    parser.add_argument(
        "--sets", nargs="+", choices=["papers", "typeset"], default=["papers", "typeset"]
    )
    parser.add_argument("--readers", nargs="+", choices=["kg", *PEER_SETTINGS], default=["kg"])
    parser.add_argument(
        "--peer-python", default=sys.executable, help="where the peers are installed"
    )
    parser.add_argument("--all-settings", action="store_true", help="try each peer's settings")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth document")
    parser.add_argument("--errors", action="store_true", help="list the tables read wrongly")
    parser.add_argument("--keep-truth", action="store_true", help="reuse the last run's truth")
    return parser.parse_args()


def _files(corpus: Path, split: str) -> dict[str, Path]:
    with (corpus / "papers.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {r["paper"]: (corpus / r["file"]).resolve() for r in rows if r["split"] == split}


def _pairs(name: str, options: argparse.Namespace, folder: Path) -> list[tuple[Path, Path]]:
    latex = _files(options.corpora / "pwc-latex", options.split)
    pdfs = _files(options.corpora / "pwc-pdf", options.split)
    if name == "papers":
        return [(latex[paper], pdf) for paper, pdf in pdfs.items() if paper in latex]
    listing = folder / "typeset.txt"
    if not listing.exists():
        sources = [source for paper, source in latex.items() if paper not in pdfs]
        made = typeset(sources, TYPESET_DOCUMENTS[options.split], folder)
        listing.write_text("\n".join(source.stem for source, _ in made))
    return [(folder / f"{n}.tex", folder / f"{n}.pdf") for n in listing.read_text().split()]


def _truth(name: str, options: argparse.Namespace, folder: Path) -> Papers:
    path = folder / "truth.json"
    if not (options.keep_truth and path.exists()):
        found = {str(pdf): truth_of(latex, pdf) for latex, pdf in _pairs(name, options, folder)}
        total = sum(count for _, count in found.values())
        print(f"{name}: {len(found)} documents with {total} tables in their LaTeX")
        records.save({pdf: tables for pdf, (tables, _) in found.items() if tables}, path)
    return dict(list(records.load(path).items())[:: options.every])


def _readings(truth: Papers, options: argparse.Namespace, folder: Path) -> dict[str, Papers]:
    peers = [
        f"{peer} {setting}"
        for peer in options.readers
        if peer != "kg"
        for setting in (PEER_SETTINGS[peer] if options.all_settings else [BEST_SETTINGS[peer]])
    ]
    ours = {"kg": read_ours(truth)} if "kg" in options.readers else {}
    return ours | read_peers(peers, truth, options.peer_python, folder / "peers.jsonl")


def main() -> None:
    options = _arguments()
    for name in options.sets:
        folder = options.cache.resolve() / f"{options.split}-{name}"
        truth = _truth(name, options, folder)
        tables = [table for tables in truth.values() for table in tables]
        values = sum(len(table.values) for table in tables)
        print(f"{name}: scoring {len(truth)} documents, {len(tables)} tables, {values} values")
        print(f"{'macro P / R / F1 (micro F1)':30}" + "".join(f"{m:>27}" for m in MEASURES))
        for reader, predicted in _readings(truth, options, folder).items():
            figures = (
                "{:.1f}/{:.1f}/{:.1f} ({:.1f})".format(*measure.values())
                for measure in score(truth, predicted).values()
            )
            print(f"{reader:30}" + "".join(f"{figure:>27}" for figure in figures), flush=True)
            if options.errors:
                print(*describe_errors(truth, predicted), sep="\n")


if __name__ == "__main__":
    main()
