import json
import shutil
from decimal import Decimal

import pytest
from PIL import Image

from kg.api.graph import open_store
from kg.cli.main import main
from kg.extract.evaluation.corpus import read_corpus
from tests.kg.reviewing import LANTERN, lantern, misread_lantern
from tests.made_up import library

TRIVIA = ("task=Question Answering", "dataset=TriviaQA", "metric=F1")


@pytest.fixture
def kg(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KG_STORE", "store")
    shutil.copy(LANTERN, "paper.pdf")
    with open_store("store") as graph:
        graph.add_all([*library()[:2], lantern("paper.pdf")])

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


def rows(kg, *arguments):
    return json.loads(kg(*arguments, "--format", "json"))


def test_a_script_works_through_the_queue(kg):
    first, second, *_ = rows(kg, "review")
    assert (first["model"], first["why"]) == ("Lantern", "place 1 of 3")
    assert "a reason" in kg("review", "show", first["id"], "--picture", "cell.png")
    assert Image.open("cell.png").width > 300

    kg("review", "correct", first["id"], "value=70.1", "--reviewer", "ann", "--note", "a slip")
    kg("review", "reject", second["score_iri"], "--reviewer", "bo")
    assert [row["value"] for row in rows(kg, "leaderboard", "SQuAD1.1")] == [83.1, 70.1]
    log = rows(kg, "review", "log")
    assert [(c["action"], c["by"], c["note"]) for c in log] == [
        ("correct", "ann", "a slip"),
        ("reject", "bo", None),
    ]
    kg("review", "undo", "--reviewer", "ann")
    assert [row["value"] for row in rows(kg, "leaderboard", "SQuAD1.1")] == [90.8, 83.1]


def test_the_store_may_be_named_before_the_subcommand(kg, monkeypatch):
    monkeypatch.delenv("KG_STORE")
    assert (
        len(json.loads(kg("review", "--store", "store", "-f", "json", "queue", "--limit", "2")))
        == 2
    )


def test_one_unknown_id_stops_the_whole_call(kg):
    known = rows(kg, "review")[0]["id"]
    assert "0123456789" in kg("review", "accept", known, "0123456789", status=1)
    assert rows(kg, "review", "log") == []


def test_a_missed_result_is_added_by_its_cell(kg):
    assert "--cell" in kg("review", "add", "paper.pdf", *TRIVIA, "--row", "Lantern", status=2)
    kg("review", "add", "paper.pdf", *TRIVIA, "--printed", "71.9", "model=Lantern")
    (row,) = rows(kg, "leaderboard", "TriviaQA")
    assert (row["value"], row["reviewed"], bool(row["page"]), bool(row["table"])) == (
        71.9,
        *[True] * 3,
    )
    assert "already" in kg("review", "add", "paper.pdf", *TRIVIA, "--printed", "71.9", status=1)


def test_leaderboards_are_merged_and_turned(kg):
    kg(
        "review",
        "merge",
        "Question Answering / SQuAD1.1 / EM",
        "Question Answering / SQuAD1.1 / F1",
    )
    kg("review", "direction", "lower", "--leaderboard", "question answering/squad1.1/f1")
    assert rows(kg, "leaderboard", "SQuAD1.1")[0]["value"] == 73.0


def test_corrections_become_a_corpus_even_after_the_file_has_moved(kg, tmp_path):
    assert "no reviewed paper" in kg("export", "--format", "corpus", "-o", "corpus", status=1)
    kg("review", "correct", rows(kg, "review")[0]["id"], "metric=EM")
    (tmp_path / "moved").mkdir()
    shutil.move("paper.pdf", "moved/renamed.pdf")
    assert "--papers" in kg("export", "--format", "corpus", "-o", "corpus", status=1)

    kg("export", "--format", "corpus", "-o", "corpus", "--papers", "moved")
    (paper,) = read_corpus(tmp_path / "corpus")
    assert paper.path.read_bytes() == LANTERN.read_bytes()
    assert [(label.leaderboard.metric, label.score) for label in paper.labels] == [
        ("EM", Decimal("90.8"))
    ]


def test_a_table_is_shown_and_corrected_from_the_shell(kg):
    with open_store("store") as graph:
        graph.add(misread_lantern("paper.pdf"))
    assert ("Lantern", "Table 1") in [
        (t["paper"], t["table"]) for t in rows(kg, "review", "tables")
    ]
    table = ("review", "table", "paper.pdf", "1")
    assert "0.50; or metric=F1" in kg(*table)
    seen = rows(kg, *table)["version"]
    kg(*table, "--row", "Lantern", "role=own", "--version", seen)
    assert "has changed" in kg(*table, "--accept", "--version", seen, status=1)
    assert "Recall → F1" in kg(*table, "--column", "Test > F1", "metric=F1", "--accept")
    assert rows(kg, "leaderboard", "SQuAD1.1", "--metric", "F1")[0]["model"] == "Lantern"
    assert "#1  Table 1" in kg("review", "table", "paper.pdf", "9", status=1)


def test_a_teams_own_triples_stay_beside_the_results(kg, tmp_path):
    paper = rows(kg, "review")[0]["paper_iri"]
    (tmp_path / "links.ttl").write_text(f'<{paper}> <urn:team:read-by> [ <urn:team:name> "Ann" ] .')
    assert "--graph IRI" in kg("import", "links.ttl", status=1)
    assert "outside" in kg("import", "links.ttl", "--graph", paper, status=2)
    kg("import", "links.ttl", "--graph", "urn:team:notes")
    with open_store("store") as graph:
        graph.add(misread_lantern("paper.pdf"))
        found = graph.query(
            "SELECT * { ?p dcterms:title ?t ; <urn:team:read-by>/<urn:team:name> ?n }"
        )
    assert [(row["t"], row["n"]) for row in found.rows] == [("Lantern", "Ann")]
