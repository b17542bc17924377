"""The cost of writing. Times are CPU times, with those of the database's own threads."""

import gc
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

import pyoxigraph

from benchmarks.graph.records import Sizes, made_up, real
from kg.api.graph import open_store
from kg.api.scores import read_paper
from kg.api.storage.papers import Arrival, in_writes
from kg.api.storage.prepared import prepare
from kg.ontology.rdf.iris import Iris
from kg.ontology.records import PaperRecord
from kg.ontology.records.serialization import record_from_json
from kg.ontology.registry import shipped_registry
from kg.review.reviewer import Reviewer

VERDICTS = 7

_STORE_EACH = """import sys, kg
from kg.ontology.records.serialization import record_from_json
with kg.open_store(sys.argv[1]) as store:
    for line in sys.stdin:
        store.add(record_from_json(line))
"""


def show(what: str, ours: float, other: float, unit: str) -> None:
    print(f"{what:<66} {ours / other:6.2f}  {ours:10,.3f} {other:10,.3f} {unit}", flush=True)


def cpu_seconds() -> float:
    """Of this process, and of the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], object]) -> float:
    start = cpu_seconds()
    work()
    return cpu_seconds() - start


@contextmanager
def without_collection_of_input() -> Iterator[None]:
    gc.freeze()
    yield
    gc.unfreeze()


def prepared(records: Iterable[PaperRecord]) -> Iterator[Arrival]:
    return (Arrival(record, prepared=prepare(record, Iris())) for record in records)


def write(folder: Path, arrivals: Iterable[Arrival]) -> None:
    with open_store(folder) as graph:
        for batch in in_writes(arrivals):
            graph.papers.add(batch)


def store_path(kept: Path, papers: int, sizes: Sizes) -> Path:
    return kept / f"{papers}x{sizes.results_per_paper}"


def store_of(kept: Path, papers: int, sizes: Sizes) -> Path:
    """Of made-up papers. It goes on where an earlier run stopped."""
    with open_store(folder := store_path(kept, papers, sizes)) as graph:
        missing = range(len(graph.papers.all()), papers)
        graph.add_all(made_up(number, sizes.results_per_paper) for number in missing)
    return folder


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def against_bulk_load(scratch: Path, path: Path | None, sizes: Sizes, released: str | None) -> None:
    arrivals = list(prepared(real(path, sizes.real_results)))
    results = sum(len(arrival.record.results) for arrival in arrivals)
    with without_collection_of_input():
        ours = timed(lambda: write(scratch / "ours", arrivals))
    format = pyoxigraph.RdfFormat.N_QUADS
    quads = pyoxigraph.Store.read_only(str(scratch / "ours" / "db")).dump(format=format)
    peer = timed(lambda: pyoxigraph.Store(str(scratch / "peer")).bulk_load(quads, format))
    show(f"The writer against bulk_load, {results:,} results", ours, peer, "s")
    held = size(scratch / "ours") / results
    show("Bytes a result, against the bulk load", held, size(scratch / "peer") / results, "B")
    if released:
        lines = "".join(f"{arrival.record.to_json()}\n" for arrival in arrivals).encode()
        command = [released, "-P", "-c", _STORE_EACH, str(scratch / "released")]
        then = timed(lambda: subprocess.run(command, input=lines, check=True))
        show("Bytes a result, against the release", held, size(scratch / "released") / results, "B")
        show("The writer against that of the release", ours, then, "s")


def share_of_a_build(scratch: Path, papers: Path) -> None:
    from kg.batch import Batch

    start, own = cpu_seconds(), time.process_time()
    with Batch(jobs=1, cache=False) as batch, open_store(scratch / "built") as graph:
        summary = batch.build(papers, graph)
    own = time.process_time() - own
    show(f"The main process's share of a build ({summary})", own, cpu_seconds() - start, "s")


def growth(folder: Path, sizes: Sizes) -> None:
    """Leaves the store behind. Compaction comes in bursts, so a fifth of the run is averaged."""
    shipped_registry()
    papers = (made_up(number, sizes.results_per_paper) for number in range(sizes.papers))
    costs, peaks, start, stored = [], {}, cpu_seconds(), 0
    with open_store(folder) as graph:
        batches = in_writes(prepared(papers))
        while stored < sizes.papers:
            began = time.thread_time()
            batch = next(batches)
            start += time.thread_time() - began  # That is the workers' part.
            graph.papers.add(batch)
            spent, start, stored = cpu_seconds() - start, cpu_seconds(), stored + len(batch)
            costs.append(spent / (len(batch) * sizes.results_per_paper) * 1000)
            peaks[stored] = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    fifth = max(len(costs) // 5, 1)
    last = f"the last fifth of {sizes.papers:,} papers against the first"
    show(f"Time a result, {last}", mean(costs[-fifth:]), mean(costs[:fifth]), "ms")
    print("  for each write:", " ".join(f"{cost:.2f}" for cost in costs))
    early = min(count for count in peaks if count >= 400)
    show(f"Peak memory, {stored:,} papers against {early}", peaks[stored], peaks[early], "MB")
    print(f"  {size(folder) / sizes.results:,.0f} bytes for each of {sizes.results:,} results")


def peak_megabytes(maxrss: int) -> float:
    return maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def imports(scratch: Path, sizes: Sizes) -> None:
    def many(row: int) -> str:
        paper = row // 100
        return (
            f"Set {(paper * 7 + row % 100 * 20) % 2000},F1,{row % 97}.5,Net-{paper},Paper {paper}"
        )

    def one(row: int) -> str:
        return f"Set,F1,{row % 97}.5,Net-{row},"

    def milliseconds(line: Callable[[int], str], rows: int) -> float:
        name = scratch / f"{line.__name__}-{rows}"
        lines = ["dataset,metric,value,model,paper", *map(line, range(rows))]
        name.with_suffix(".csv").write_text("\n".join(lines))

        def load() -> None:
            with open_store(name) as graph:
                graph.import_file(name.with_suffix(".csv"))

        return timed(load) / rows * 1000

    milliseconds(one, 10)  # Loads the registry.
    for line, where in ((many, "many rankings"), (one, "one ranking")):
        small, large = milliseconds(line, 2_000), milliseconds(line, sizes.imported_rows)
        show(f"Time a row, {sizes.imported_rows:,} against 2,000 in {where}", large, small, "ms")


def verdicts(scratch: Path, path: Path | None) -> None:
    lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path else []
    records = list(map(record_from_json, lines)) or [made_up(0, 1400), made_up(40, 30)]
    chosen = [min(records, key=lambda r: abs(len(r.results) - wanted)) for wanted in (1400, 30)]
    del records
    with open_store(scratch / "judged") as graph:
        scores = [read_paper(graph, graph.add(record) or "").scores for record in chosen]
        accept = Reviewer(graph).accept
        within = [
            median(timed(lambda s=s: accept(s.iri)) for s in some[:VERDICTS]) for some in scores
        ]
    command = [sys.executable, "-m", "kg", "review", "accept", "--store", str(scratch / "judged")]
    whole = [
        median(
            timed(lambda s=s: subprocess.run([*command, s.iri], check=True, capture_output=True))
            for s in some[-3:]
        )
        for some in scores
    ]
    papers = f"{len(scores[0]):,} results against {len(scores[1])}"
    show(f"A verdict in a paper of {papers}, in a running process", *within, "s")
    show("The same by kg review accept", *whole, "s")
