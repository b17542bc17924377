import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from kg.api.graph import open_store
from kg.ontology.rdf.parts import unplaced
from tests.kg.batch.stand_in import command, paper
from tests.made_up import quads

KILLS = 20


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def unbroken(batch):
    """The graph and the records that a run over the folder `in` ends with."""
    for number in range(12):
        paper(Path(f"in/{number}.tex"), rows=4)
    paper(Path("in/z.tex"), "A study of 3", score="99.0")
    with open_store(":memory:") as graph:
        whole = list(batch.extract("in"))
        batch.build("in", graph)
        return quads(graph), whole


def resumes(batch, store, unbroken):
    """Checks a store that a run left behind, finishes the run, and says how far it had come."""
    expected, whole = unbroken
    with open_store(store) as graph:
        held = list(graph.records(corrected=False))
        assert len(held) == len(graph.papers.all())
        assert all(unplaced(record) in map(unplaced, whole) for record in held)
        batch.build("in", graph)
        assert quads(graph) == expected
    return len(held)


def test_a_run_killed_at_any_moment_resumes(model, batch, unbroken):
    moments, reached = random.Random(0), set()
    for attempt in range(KILLS):
        store, report = Path(f"store-{attempt}"), Path(f"report-{attempt}")
        options = ["--no-cache", "--jobs", 1] if attempt % 5 == 4 else []
        call = command("build", "in", "--model", model, "--store", store, "--report", report)
        # By progress rather than by the clock, so that a slow machine is killed midway too.
        papers = moments.randrange(-3, 12)
        with subprocess.Popen([*call, *map(str, options)], stderr=subprocess.DEVNULL) as process:
            wait_for(store.exists)
            wait_for(lambda n=papers, r=report: n < 0 or (r.exists() and len(_lines(r)) >= n))
            time.sleep(moments.uniform(0, 0.015))
            process.kill()
        reached.add(resumes(batch, store, unbroken))
    assert len(reached) > 3


def _lines(path):
    return path.read_text().splitlines()


def test_a_full_disk_is_explained_and_loses_nothing(model, batch, unbroken):
    with open_store("kg-store") as graph:
        batch.build("in/0.tex", graph)
    ended = subprocess.run(
        command("build", "in", "--model", model),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000)),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1
    assert ended.stderr.splitlines()[-1].startswith("error: kg-store: ")
    assert "Traceback" not in ended.stderr
    assert 1 <= resumes(batch, "kg-store", unbroken) < 12


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_run(model, events, how):
    paper(Path("in/a.tex")), paper(Path("in/hangs.tex"))
    call = command("build", "in", "--model", model, "--jobs", 1, "--report", "report")
    with subprocess.Popen(
        call,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(lambda: len(events("extract")) == 2 and _lines(Path("report")))
        process.send_signal(how)
        wait_for(lambda: not is_running(events("load")[0][0]), 20)
        if how == signal.SIGINT:
            assert process.wait() == 130
            assert "again to resume" in process.stderr.read()
    with open_store("kg-store") as graph:
        assert [record.source for record in graph.records()] == ["in/a.tex"]
