import json

import pytest

from kg.cli.main import main
from kg.extract.models.folder import DEFAULT_MODEL, read_model_catalog
from kg.ontology.registry.catalog import read_catalog


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["catalog", *arguments])
    return stop.value.code, *capsys.readouterr()


def test_words_find_the_most_used_leaderboard_first(capsys):
    _, out, _ = run(capsys, "squad", "1.1", "f1", "--format", "json")
    found = json.loads(out)
    assert {(x["dataset"], x["metric"], x["direction"]) for x in found} == {
        ("SQuAD1.1", "F1", "higher"),
        ("SQuAD1.1 dev", "F1", "higher"),
    }
    assert found[0]["papers"] > found[1]["papers"]


def test_no_match_is_said_and_is_no_failure(capsys):
    status, out, err = run(capsys, "no-such-benchmark")
    assert (status, out) == (0, "") and "None of the" in err


def test_the_listing_reads_back_as_a_catalogue_file(capsys, tmp_path):
    (tmp_path / "all.csv").write_text(run(capsys, "--format", "csv")[1], "utf-8")

    def facts(entries):
        return {(entry.leaderboard, entry.direction) for entry in entries}

    assert facts(read_catalog(tmp_path / "all.csv")) == facts(read_model_catalog(DEFAULT_MODEL)[0])


def test_a_folder_that_is_no_model_is_named(capsys, tmp_path):
    status, _, err = run(capsys, "--model", str(tmp_path))
    assert status == 1 and f"{tmp_path}: not a model folder" in err
