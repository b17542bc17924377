import os
import signal
from pathlib import Path

import psutil
import pytest

from kg.api.cache_folder import last_place
from kg.api.graph import open_store
from kg.batch import Batch, Limits, Status, cache, supervision
from kg.batch.content import content_digest
from kg.extract.readers import read_document
from kg.extract.settings import Settings
from kg.ontology.support.errors import KgError
from tests.kg.batch.stand_in import SAMPLES, model_folder, paper
from tests.made_up import library, quads


@pytest.fixture
def graph():
    with open_store(":memory:") as opened:
        yield opened


def scores(graph):
    return sorted(
        r.printed for record in graph.records() for r in record.results if r.role == "own"
    )


def test_a_bad_paper_costs_only_itself(model):
    kinds = ["works", "crashes", "hangs", "hoards", "raises", "dawdles"]
    paths = [paper(Path(f"{kind}.tex")) for kind in kinds]
    with Batch(Settings(model), jobs=1, limits=Limits(seconds=4, megabytes=200)) as batch:
        errors = {Path(record.source).stem: record.error for record in batch.extract(paths)}
    assert errors.pop("raises").endswith("(IndexError: no such row)")
    assert errors == {
        "works": None,
        "crashes": "its worker crashed (SIGSEGV)",
        "hangs": "it took longer than the limit of 4 s (--time-limit)",
        "hoards": "it needed more than the limit of 200 MB (--memory-limit)",
        "dawdles": None,
    }


def test_loading_the_model_is_not_timed(model):
    with Batch(Settings(model, device="slow"), limits=Limits(seconds=1.4), cache=False) as batch:
        assert next(batch.extract(paper(Path("a.tex")))).error is None


def test_a_model_that_cannot_load_stops_the_run(model):
    with Batch(Settings(model, device="missing")) as batch, pytest.raises(KgError, match="device"):
        list(batch.extract(paper(Path("a.tex"))))


def test_a_worker_lasts_and_is_replaced_at_need(batch, events, monkeypatch):
    def extract(name):
        (record,) = batch.extract_file(paper(Path(f"{name}.tex")), name)
        assert (record.source, record.error) == (name, None)
        return events("extract")[-1][0]

    first = extract("a")
    assert extract("b") == first
    os.kill(first, signal.SIGKILL)
    second = extract("c")
    monkeypatch.setattr(supervision, "MAX_GROWTH_BYTES", -(10**9))
    assert extract("d") == second != first
    assert not psutil.pid_exists(second)


def test_the_output_does_not_depend_on_jobs_or_cache(model, events):
    paths = [paper(Path("dawdles.tex")), *(paper(Path(f"{n}.tex")) for n in range(6))]
    paths.append(SAMPLES / "lantern-reader.pdf")
    outputs = []
    for jobs, cached in ((1, False), (3, True), (1, True)):
        with Batch(Settings(model), jobs=jobs, cache=cached) as batch:
            outputs.append([record.to_json() for record in batch.extract(paths)])
    assert outputs[0] == outputs[1] == outputs[2]
    assert len(events("extract")) == 2 * len(paths)
    assert len(events("load")) == 1 + 3


def test_only_what_changed_is_extracted_again(model, graph, events):
    paper(Path("in/a.tex")), paper(Path("in/b.tex"))
    with Batch(Settings(model), jobs=1, cache=False) as batch:
        batch.build("in", graph)
        before = quads(graph)
        assert batch.build("in", graph).papers == {Status.UNCHANGED: 2}
        assert quads(graph) == before
        paper(Path("in/b.tex"), score="90.0")
        assert batch.build("in", graph).papers == {Status.UNCHANGED: 1, Status.EXTRACTED: 1}
        assert scores(graph) == ["81.5", "90.0"]
        assert len(events("extract")) == 3
        assert batch.build("in", graph, force=True).papers == {Status.EXTRACTED: 2}


def test_a_new_model_extracts_again_but_does_not_read_again(model, batch, graph):
    path = paper(Path("a.tex"))
    batch.build(path, graph)
    (entry,) = Path(".cache").glob("v1/documents/*/*/*")
    written = entry.stat().st_ino
    with Batch(Settings(model_folder(model, version="2"))) as other:
        assert other.build(path, graph).papers == {Status.EXTRACTED: 1}
    assert entry.stat().st_ino == written


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_files_of_one_paper_the_later_stays(batch, graph, order):
    paths = [paper(Path(f"draft-v{n}.tex"), "One and the same", score=f"{n}.5") for n in (9, 10)]
    for _ in range(3):
        batch.build(paths[::order], graph)
        assert scores(graph) == ["10.5"]
    batch.build(paths[0], graph)
    assert scores(graph) == ["9.5"]


def test_a_copy_adds_nothing(batch, graph):
    paper(Path("in/a.tex"), "One and the same"), paper(Path("in/b.tex"), "One and the same")
    assert batch.build("in", graph).papers == {Status.EXTRACTED: 1, Status.SUPERSEDED: 1}
    assert batch.build("in", graph).papers == {Status.UNCHANGED: 1, Status.SUPERSEDED: 1}
    assert [record.source for record in graph.records()] == ["in/a.tex"]


def test_a_file_that_broke_leaves_its_paper_in_the_store(batch, graph):
    batch.build(paper(Path("a.tex")), graph)
    Path("a.tex").write_bytes(b"")
    assert batch.build("a.tex", graph).failures == [("a.tex", "the file is empty")]
    assert scores(graph) == ["81.5"]


def test_the_cache_gives_back_what_it_took():
    kept = cache.Cache(Path("documents"), Path("records"))
    document = read_document(SAMPLES / "lantern-reader.pdf")
    kept.keep_document(document)
    assert repr(kept.document(document.paper.sha256)) == repr(document)
    for record in library()[:4]:
        kept.keep_record(record)
        assert repr(kept.record(record.paper.sha256)) == repr(record)


def test_a_damaged_or_unwritable_cache_only_costs_time(model, batch):
    (expected,) = batch.extract(paper(Path("a.tex")))
    entries = list(Path(".cache").rglob("*.gz"))
    assert len(entries) == 2
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:40])
    assert list(batch.extract("a.tex")) == [expected]
    with Batch(Settings(model), cache="a.tex") as other:
        assert list(other.extract("a.tex")) == [expected]


def test_long_unused_entries_are_swept(model):
    old, recent = (Path(".cache/v1/records", digit * 16) for digit in "01")
    old.mkdir(parents=True), recent.mkdir()
    os.utime(old, (0, 0))
    Batch(Settings(model)).close()
    assert (old.exists(), recent.exists()) == (False, True)


def test_a_papers_file_can_be_found_again(batch, graph):
    path = paper(Path("a.tex"))
    batch.build(path, graph)
    assert last_place(content_digest(path)) == path.absolute()
    assert last_place("../a.tex") is None
