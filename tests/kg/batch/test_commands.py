import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rdflib import Graph, Literal

from kg.api.graph import open_store
from tests.kg.batch.stand_in import SAMPLES, paper


def test_extract_in_each_kind_of_format(run, model):
    paper(Path("a.tex"), "On [bold]reading[/bold] well")
    status, table, messages = run("extract", "a.tex", "--model", model)
    assert status == 0
    assert table.startswith("On [bold]reading[/bold] well (a.tex)\n")
    assert "81.5" in table
    assert "61.0" not in table
    assert messages.startswith("1 paper: 1 extracted; 2 results (")
    assert "61.0" in run("extract", "a.tex", "--model", model, "--baselines")[1]
    assert "- It is a number." in run("extract", "a.tex", "--model", model, "--explain")[1]
    run("extract", "a.tex", "--model", model, "-o", "out.ttl")
    assert Literal("81.5") in set(Graph().parse("out.ttl").objects())
    rows = csv.DictReader(run("extract", "a.tex", "--model", model, "-f", "csv")[1].splitlines())
    assert [row["printed"] for row in rows] == ["61.0", "81.5"]


def test_bad_files_get_a_line_each_and_the_rest_go_on(run, model):
    paper(Path("in/good.tex"))
    Path("in/empty.pdf").touch()
    Path("in/cut.pdf").write_bytes((SAMPLES / "lantern-reader.pdf").read_bytes()[:900])
    Path("in/gone.pdf").symlink_to("nothing")
    status, output, messages = run("extract", "in", "--model", model, "-f", "jsonl", "-j", 1)
    errors = {r["source"]: r["error"] for r in map(json.loads, output.splitlines())}
    assert status == 1
    assert errors.pop("in/good.tex") is None
    assert messages.splitlines()[:-1] == [f"error: {s}: {cause}" for s, cause in errors.items()]
    assert len(errors) == 3

    status, _, messages = run("build", "in", "--model", model, "--report", "report.jsonl", "-j", 1)
    report = list(map(json.loads, Path("report.jsonl").read_text().splitlines()))
    assert status == 1
    assert "4 papers: 1 extracted, 3 failed" in messages
    assert {line["source"]: line["error"] for line in report if line["error"]} == errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["build", "nothing.pdf"], "nothing.pdf: there is no such file"),
        (["build", "empty"], "there are no papers in empty"),
        (["build", "a.tex", "--time-limit", "0"], "above zero"),
        (["build", "a.tex", "--report", "a.tex"], "overwrite an input"),
        (["extract", "a.tex", "-f", "jsonl", "-o", "a.tex"], "overwrite an input"),
        (["extract", "a.tex", "-f", "xls"], 'no format "xls"'),
        (["extract", "a.tex", "-f", "csv", "--explain"], "--explain goes with"),
    ],
)
def test_a_wrong_call_changes_nothing(run, model, arguments, cause):
    content = paper(Path("a.tex")).read_text()
    Path("empty").mkdir()
    status, _, messages = run(*arguments, "--model", model)
    assert status == 2
    assert cause in messages
    assert Path("a.tex").read_text() == content
    assert not Path("kg-store").exists()


def test_build_with_the_default_model(run):
    shutil.copytree(SAMPLES, "papers")
    assert run("build", "papers", "--jobs", 1)[0] == 0
    with open_store("kg-store") as graph:
        assert len(graph.papers.all()) == 4
        assert graph.leaderboard("SQuAD1.1", metric="F1")
    script = (
        "import atexit, sys; from kg.cli.main import main;"
        "atexit.register(lambda: print('torch' in sys.modules)); main(['build', 'papers'])"
    )
    again = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert again.stdout == "False\n"
    assert again.stderr.startswith("4 papers: 4 unchanged")
