"""The figures of docs/speed.md. They need a quiet Linux machine with two cores."""

import argparse
import csv
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

import pypdfium2

from benchmarks.speed.bench import SAMPLES, WARM_UP, Bench, Cores, show
from benchmarks.speed.processes import Cost
from kg.api.graph import open_store
from kg.extract.models.encoder import REVISIONS
from kg.extract.models.folder import DEFAULT_MODEL, read_manifest

PARTS = ("start", "cost", "scale", "growth")
LEADERBOARDS_OF_KABONGO_ET_AL = 1_806
STARTS = 3
LARGE_RUN = 450
THESIS_PAGES = 500
MAX_WORKER_MEGABYTES = 1_500


def start_up(bench: Bench, papers: Sequence[Path]) -> None:
    """On one core, so that `kg` gains nothing from being two processes."""
    encoder, core = read_manifest(DEFAULT_MODEL).encoder, bench.cores[:1]
    ours, theirs = [], []
    for paper, _ in zip(cycle(papers), range(STARTS)):
        ours.append(bench.kg(core, "extract", paper, "--cache", bench.folder()).wall)
        theirs.append(bench.peer(core, "load", encoder, REVISIONS[encoder]).wall)
    basis = f"{median(ours):.1f} s against {median(theirs):.1f} s, medians of {STARTS}"
    ratio = median(ours) / median(theirs)
    show("`kg extract` of one paper / loading the encoder", ratio, basis, most=1.5)


def cost_a_paper(bench: Bench, sets: Mapping[str, tuple[list[Path], float]], thesis: Path) -> None:
    tasks: dict[str, Callable[[Cores], Cost]] = {}
    for name, (papers, _) in sorted(sets.items(), key=lambda item: -len(item[1][0])):
        tasks[f"peer {name}"] = lambda cores, pdfs=papers: bench.peer(cores, "pdfminer", *pdfs)
        tasks[name] = partial(bench.build, papers=[WARM_UP, *papers])
    tasks["thesis"] = partial(bench.build, papers=[thesis])
    tasks["bert"] = lambda cores: bench.peer(cores, "bert")
    tasks["start"] = partial(bench.build, papers=[WARM_UP])
    costs = bench.side_by_side(tasks)
    start, pair = costs["start"], float(costs["bert"].output)
    for name, (papers, most) in sets.items():
        ours = (costs[name].cpu - start.cpu) / len(papers)
        storing = (costs[name].main_cpu - start.main_cpu) / len(papers)
        theirs = float(costs[f"peer {name}"].output) / len(papers)
        basis = f"{ours:.2f} s ({storing:.2f} s in the main process) against {theirs:.2f} s"
        show(f"CPU a paper / pdfminer.six, {len(papers)} {name}", ours / theirs, basis, most=most)
        every = pair * LEADERBOARDS_OF_KABONGO_ET_AL
        basis = f"{pair:.2f} s a pair, so {every:,.0f} s a paper"
        show(
            f"BERT-base on 1,806 leaderboards / CPU a paper, {name}", every / ours, basis, least=500
        )
    long = costs["thesis"]
    basis = f"{long.cpu - start.cpu:.0f} s of CPU"
    show(
        f"Worker on {thesis.stem} pages, MB",
        long.worker_megabytes,
        basis,
        most=MAX_WORKER_MEGABYTES,
    )


def scaling(bench: Bench, papers: Sequence[Path]) -> None:
    """Times leave out start-up: that of a run on one short paper for each job."""
    few, one, both = papers[::10], bench.cores[:1], bench.cores
    start = bench.build(one, [WARM_UP]).wall
    start_of_two = bench.build(both, sorted(SAMPLES.glob("*.pdf"))[:2], jobs=2).wall
    some = papers[::5]
    alone, helped = bench.build(one, some), bench.build(both, some)
    two = bench.build(both, some, jobs=2)
    for name, slow, least in (
        ("on one core", alone, 1.7),
        ("free to store on a second", helped, None),
    ):
        basis = f"{len(some)} papers: {slow.wall:.1f} s and {two.wall:.1f} s with start-up"
        ratio = (slow.wall - start) / (two.wall - start_of_two)
        show(f"Throughput of two jobs / one job {name}", ratio, basis, least=least)

    home = bench.folder()
    small = bench.build(both, few, jobs=2, home=(first := bench.folder()))
    large = bench.build(both, papers, jobs=2, home=home)
    sizes = f"{len(papers)} / {len(few)} papers"
    each = [(c.wall - start_of_two) / len(p) for c, p in ((large, papers), (small, few))]
    results = _results(home) / len(papers), _results(first) / len(few)
    basis = f"{each[0]:.2f} s and {each[1]:.2f} s, at {results[0]:.0f} and {results[1]:.0f} results"
    show(f"Time a paper, {sizes}", each[0] / each[1], basis)
    basis = (
        f"{large.total_megabytes:,.0f} and {small.total_megabytes:,.0f} MB, of which "
        f"{large.main_megabytes:.0f} and {small.main_megabytes:.0f} MB in the main process"
    )
    show(f"Peak memory, {sizes}", large.total_megabytes / small.total_megabytes, basis, most=1.2)
    basis = f"{small.worker_megabytes:,.0f} MB on {len(few)} papers"
    show("Largest worker, MB", large.worker_megabytes, basis, most=MAX_WORKER_MEGABYTES)
    again = bench.build(both, papers, jobs=2, home=home)
    basis = f"{again.wall:.1f} s against {large.wall:.0f} s for {len(papers)} papers"
    show("Building again, % of the first run", 100 * again.wall / large.wall, basis, most=5)
    store, cache = (_megabytes(home / name) / len(papers) for name in ("store", "cache"))
    show("Store, MB a paper", store, f"and {cache:.3f} MB of cache")


def growth(bench: Bench, papers: Sequence[Path]) -> None:
    """Papers differ too much in size to compare a sample with the whole, so these are the same."""
    few, full = papers[::10], bench.folder()
    bench.build(bench.cores, sorted(set(papers) - set(few)), jobs=2, home=full)
    late, early = [], []
    for _ in range(STARTS):
        shutil.copytree(full / "store", (home := bench.folder()) / "store")
        late.append(bench.build(bench.cores, few, jobs=2, home=home).wall)
        early.append(bench.build(bench.cores, few, jobs=2).wall)
    show(
        f"Time, {len(few)} papers after {len(papers) - len(few)} others / into an empty store",
        median(late) / median(early),
        f"{median(late):.1f} s and {median(early):.1f} s with start-up, medians of {STARTS}",
    )


def _results(home: Path) -> int:
    with open_store(home / "store") as graph:
        return graph.query("SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s a kg:Score } }").rows[0]["n"]


def _megabytes(folder: Path) -> float:
    return sum(file.lstat().st_size for file in folder.rglob("*")) / 1e6


def _bound_together(papers: Sequence[Path], pages: int, folder: Path) -> Path:
    book = pypdfium2.PdfDocument.new()
    for paper in cycle(papers):
        if len(book) == pages:
            break
        part = pypdfium2.PdfDocument(paper)
        book.import_pages(part, list(range(min(len(part), pages - len(book)))))
    book.save(folder / f"{pages}.pdf")
    return folder / f"{pages}.pdf"


def _corpus(folder: Path, split: str | None = None) -> list[Path]:
    with (folder / "papers.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(folder / row["file"]).resolve() for row in rows if split in (None, row["split"])]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--papers", type=Path, default=SAMPLES, help="PDFs as published")
    parser.add_argument("--corpora", type=Path, help="holds pwc-pdf and nlp-tdms-pdf")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a trial on every Nth")
    options = parser.parse_args()
    found = sorted(path for path in options.papers.rglob("*") if path.suffix.lower() == ".pdf")
    published = [path for path in found if not path.samefile(WARM_UP)][:: options.every]
    if not published:
        parser.error(f"there are no PDFs in {options.papers}")
    sets = {"samples" if options.papers == SAMPLES else "published PDFs": (published, 1.0)}
    many: list[Path] = []
    if corpora := options.corpora:
        sets["`pwc-pdf` test PDFs"] = (_corpus(corpora / "pwc-pdf", "test")[:: options.every], 2.0)
        both = [*_corpus(corpora / "pwc-pdf"), *_corpus(corpora / "nlp-tdms-pdf")]
        many = sorted(list(dict.fromkeys(both))[:LARGE_RUN])[:: options.every]
    print("| Figure | Value | Target | Basis |\n|---|---:|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        # Fetches the encoder if need be, and brings the libraries into the page cache.
        bench.build(bench.cores, [WARM_UP])
        if "start" in options.only:
            start_up(bench, published)
        if "cost" in options.only:
            pages = THESIS_PAGES // options.every
            cost_a_paper(bench, sets, _bound_together(published, pages, bench.scratch))
        if "growth" in options.only and many:
            growth(bench, many)
        if "scale" in options.only and many and len(bench.cores) == 2:
            scaling(bench, many)
        elif "scale" in options.only:
            print("\nScaling was not measured: it needs --corpora and two cores.")


if __name__ == "__main__":
    main()
