import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from kg.api.graph import open_store
from kg.batch import Batch, Status
from kg.extract.settings import Settings
from kg.ontology.support.errors import KgError
from tests.kg.batch.stand_in import SAMPLES, latex, paper
from tests.kg.batch.test_interruptions import wait_for
from tests.made_up import quads

distributed = pytest.importorskip("distributed", reason="needs Dask")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, in a folder from which the papers' paths lead nowhere."""
    home = tmp_path / ".cluster"
    home.mkdir()
    with ExitStack() as stack:

        def start(module, *options):
            call = [sys.executable, "-m", f"distributed.cli.{module}", *options]
            process = subprocess.Popen(
                [*call, "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"],
                cwd=home,
                env={**os.environ, "KG_CACHE": str(home), "TMPDIR": str(home)},
                stderr=subprocess.DEVNULL,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        file = home / "scheduler.json"
        scheduler = start("dask_scheduler", "--port=0", f"--scheduler-file={file}")
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [start("dask_worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, scheduler, workers


def test_a_cluster_that_loses_a_worker_gives_the_same_graph(cluster, model, events):
    address, scheduler, workers = cluster
    for number in range(10):
        paper(Path(f"in/dawdles {number}.tex"), score=f"7{number}.0")
    paper(Path("in/crashes.tex"))
    Path("in/main.tex").write_text(latex("A whole project", score="\\input{parts/score}"))
    Path("in/parts").mkdir()
    Path("in/parts/score.tex").write_text("12.5")
    Path("mine.tsv").write_text("task\tdataset\tmetric\nSorting\tSocks\tAccuracy\n")
    inputs = ["in", SAMPLES / "lantern-reader.pdf"]
    settings = Settings(Path(model.name), catalog=Path("mine.tsv"))
    killed = []

    def kill_midway(outcome):
        busy, source = events("extract")[-1]
        if not killed and "dawdles" in outcome.source and source != outcome.source:
            killed.append(psutil.Process(busy).ppid())
            next(worker for worker in workers if worker.pid == killed[0]).kill()

    with open_store(":memory:") as remote, open_store(":memory:") as local:
        with Batch(settings, scheduler=address, cache=False) as batch:
            summary = batch.build(inputs, remote, each=kill_midway)
            assert killed
            assert summary.papers == {Status.EXTRACTED: 12, Status.FAILED: 1}
            assert summary.failures == [("in/crashes.tex", "its worker crashed (SIGSEGV)")]
            assert len(events("load")) == 2 + 1  # Once a worker, and once after the crash.
            with pytest.raises(KgError, match="the scheduler is gone"):
                for _ in batch.extract("in"):
                    scheduler.kill()
        with Batch(settings, jobs=2) as batch:
            batch.build(inputs, local)
        assert quads(remote) == quads(local)


def test_a_wrong_address_is_explained(model):
    with pytest.raises(KgError, match="no Dask scheduler answers"):
        Batch(Settings(model), scheduler="pigeon://loft")
