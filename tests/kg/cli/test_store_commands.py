import csv
import io
import json
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version

import pytest

from kg.cli.main import main
from tests import servers
from tests.made_up import QA, entry, library, record, result, store_of


@pytest.fixture
def kg(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KG_STORE", raising=False)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        output = capfd.readouterr()
        assert stop.value.code == status, output.err
        return output

    return run


@pytest.fixture
def filled(kg):
    store_of(*library(), location="kg-store").close()


def test_a_ranking_in_each_format(kg, filled):
    shown = kg("leaderboard", "squad 1.1")
    assert "Question Answering on SQuAD1.1: F1 (higher is better)" in shown.out
    assert "83.1 ± 0.2" in shown.out
    assert "of baselines (--baselines)" in shown.err
    rows = list(csv.DictReader(io.StringIO(kg("leaderboard", "SQuAD1.1", "-f", "csv").out)))
    assert [rows[3][key] for key in ("model", "value", "date")] == ["Reader", "83.1", "2019-03-04"]
    assert rows[1]["paper"].startswith("'=Quotes")
    assert json.loads(kg("leaderboard", "SQuAD1.1", "-f", "json").out)[3]["value"] == 83.1
    assert r"\<script\>" in kg("leaderboard", "SQuAD1.1", "-f", "markdown").out
    assert r"\textbackslash{}u0022 \&" in kg("leaderboard", "SQuAD1.1", "-f", "latex").out


def test_without_a_dataset_there_is_a_ranking_or_a_plain_word(kg):
    with store_of(record(1, result("OldNet", "70", role="baseline")), location="kg-store"):
        pass
    assert "No leaderboard yet" in kg("leaderboard").err
    assert kg("leaderboard", "-f", "json").out == "[]\n"
    store_of(*library(), location="kg-store").close()
    assert "on SQuAD1.1: F1" in kg("leaderboard").out


def test_the_version_is_that_of_the_package(kg):
    assert kg("--version").out == f"kg {version('leaderboard-kg')}\n"


def test_queries(kg, filled, tmp_path):
    assert "state-of-the-art" in kg("query").out
    spellings = (["dataset=squad 1.1", "metric=EM"], ["--metric", "EM", "--dataset", "SQuAD1.1"])
    for words in (*spellings, ["SQuAD1.1", "EM"]):
        assert json.loads(kg("query", "leaderboard", *words, "-f", "json").out)[0]["value"] == 73
    (tmp_path / "q.rq").write_text(kg("query", "model-results", "old", "--show").out)
    assert len(json.loads(kg("sparql", "q.rq", "-f", "json").out)) == 2
    assert "true" in kg("sparql", "ASK { ?s a kg:Paper }").out
    assert kg("sparql", "CONSTRUCT WHERE { ?s a kg:Paper }", "-f", "nt").out.count("\n") == 5
    assert "is an update" in kg("sparql", "DELETE WHERE { ?s ?p ?o }", status=2).err


@pytest.mark.parametrize(
    "command",
    [
        "leaderboard x",
        "query statistics",
        "sparql ASK{}",
        "export",
        "validate",
        "remove x",
        "diff x",
    ],
)
def test_a_read_command_creates_no_store(kg, tmp_path, command):
    assert "there is no store" in kg(*command.split(), status=1).err
    assert list(tmp_path.iterdir()) == []


def test_one_faulty_file_stops_the_whole_import(kg, tmp_path):
    (tmp_path / "good.csv").write_text("dataset,metric,value\nA,F1,1\n")
    (tmp_path / "bad.csv").write_text("dataset,metric,value\nA,F1,one\n")
    assert "bad.csv, line 2" in kg("import", "good.csv", "bad.csv", status=1).err
    assert "would import 1" in kg("import", "good.csv", "--dry-run").err
    assert not (tmp_path / "kg-store").exists()
    kg("import", "good.csv", "--source", "https://example.org/board")
    assert "https://example.org/board" in kg("leaderboard", "A").out
    kg("remove", "--source", "https://example.org/board")
    kg("leaderboard", "A", status=1)


def test_one_unknown_paper_stops_the_whole_removal(kg, filled):
    assert "Made-up Paper 2" in kg("remove", "2001.00001", "Made-up Papr 2", status=1).err
    assert "2001.00001" in kg("remove", "1.pdf").err


def test_validate(kg, filled, tmp_path):
    assert "5 papers and the catalogue conform" in kg("validate").err
    text = kg("export").out.replace("kg:confidence 0.55", "kg:confidence 5.5")
    (tmp_path / "graph.ttl").write_text(text, "utf-8")
    [violation] = json.loads(kg("validate", "graph.ttl", "-f", "json", status=1).out)
    assert violation["path"] == "kg:confidence"


@pytest.mark.parametrize("name", ["2024-01.nq.gz", "2024-01.jsonl"])
def test_diff(kg, filled, name):
    kg("export", "-o", name)
    assert kg("diff", name).err == "No change.\n"
    fourth, second = library()[3], library()[1]
    changed = replace(second.results[0], value=87, role="ablation", confidence=0.1)
    lower = entry({**QA, "metric": "EM"}, direction="lower", origin="user")
    with store_of(location="kg-store") as graph:
        graph.add(replace(second, results=(changed, *second.results[1:])))
        graph.add(replace(fourth, results=fourth.results[1:]))
        graph.add(record(9, result("New", "5", metric="EM"), catalog=[lower]))
        graph.remove("2001.00005")
    rows = json.loads(kg("diff", name, "-f", "json").out)
    assert [
        tuple(row[key] for key in ("change", "what", "old", "new", "details")) for row in rows
    ] == [
        ("changed", "result", 88, 87, "role: own -> ablation"),
        ("removed", "paper", None, None, None),
        ("removed", "result", 85.2, None, None),
        ("removed", "result", 101.2, None, None),
        ("added", "paper", None, None, None),
        ("added", "result", None, 5, None),
        ("changed", "leaderboard", None, None, "direction: higher -> lower"),
    ]


def test_push_and_then_query_the_server(kg, filled, monkeypatch):
    url = servers.empty("oxigraph", monkeypatch)
    assert "2001.00001" in kg("push", url, "--dry-run").out
    assert "5 new papers" in kg("push", url).err
    for command in (
        ["leaderboard", "SQuAD1.1"],
        ["export", "-f", "nquads"],
        ["export", "-f", "void"],
    ):
        assert kg(*command, "--store", url).out == kg(*command).out
    assert kg("diff", url).err == "No change.\n"


def test_a_query_does_not_import_torch(filled):
    script = (
        "import sys, kg; kg.open_store().leaderboard('SQuAD1.1'); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
