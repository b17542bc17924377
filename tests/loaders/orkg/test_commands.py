"""`kg orkg sync`, as it is typed."""

import json

import pytest

from kg.ontology.records import Paper
from kg.review.reviewer import Reviewer
from tests.loaders.orkg.standin.server import TOKEN_PATH
from tests.loaders.orkg.support import NEW, OTHER, SHARED, record, result, row


def score_iri(store, model):
    [ranked] = [r for r in store.leaderboard("Corpus A") if r.model == model]
    return ranked.score_iri


def test_a_plan_is_printed_and_only_apply_writes(kg, orkg, store):
    store.add(record(SHARED, result("91.2"), result("1", "Unsure", confidence=0.2)))
    status, out, err = kg("orkg", "sync")
    assert (status, orkg.server.writes) == (0, [])
    assert "create    score        Tagging / Net / Corpus A / F1: 91.2 (page 7, Table 5)" in out
    assert "reuse:     1 paper, 1 task, 1 dataset, 1 metric" in out
    assert "1 result below confidence 0.8" in out
    assert "--apply" in err
    assert kg("orkg", "sync", "--apply").status == 0
    assert orkg.rows() == {row(SHARED, "91.2")}
    assert "unchanged: 1 score" in (out := kg("orkg", "sync").out) and "Nothing to write" in out


def test_what_is_unfit_is_held_back_with_the_command_that_mends_it(kg, orkg, store):
    unfit = [
        result("2", task="Unspecified", dataset="Corpus B"),
        result("3", dataset="Corpus A (I.F. = 1)"),
        result("1333", "Giant"),
    ]
    store.add(record(NEW, result("1"), *unfit))
    out = kg("orkg", "sync", "--apply").out
    assert orkg.rows() == {row(NEW, "1")}
    assert "F1: 1 (page 7, Table 5), confidence 0.90, not reviewed" in out
    assert 'a doubtful subset, "I.F. = 1"' in out and "outside the metric's range" in out
    assert "held back: 3 results" in out and "subset=NAME" in out
    assert "kg review task 'Corpus B' TASK" in out
    assert kg("review", "task", "Corpus B", "Tagging").status == 0
    assert "held back: 2 results" in kg("orkg", "sync").out
    kg("orkg", "sync", "--apply", "--unchecked")
    assert len(orkg.rows()) == 4


def test_a_saved_plan_is_applied_whatever_the_store_says_by_then(kg, orkg, store, tmp_path):
    store.add(record(NEW, result("1")))
    printed = kg("orkg", "sync", "-o", tmp_path / "plan.json", "--format", "json").out
    assert json.loads(printed) == json.loads((tmp_path / "plan.json").read_text())
    store.add(record(NEW, result("2")))
    assert kg("orkg", "sync", "--apply", tmp_path / "plan.json").status == 0
    assert orkg.rows() == {row(NEW, "1")}


def test_a_review_and_a_removal_reach_orkg(kg, orkg, store):
    paper = store.add(record(NEW, result("19.2"), result("2", "Wrong"), result("3", "Unseen")))
    kg("orkg", "sync", "--apply")
    reviewer = Reviewer(store, "tester")
    reviewer.correct(score_iri(store, "Net"), {"value": "91.2"})
    reviewer.reject(score_iri(store, "Wrong"))
    reviewer.describe(paper, {"title": "A Corrected Title"})
    corrected = Paper(title="A Corrected Title")
    assert kg("orkg", "sync", "--apply").status == 0
    assert orkg.rows() == {row(corrected, "91.2"), row(corrected, "3", "Unseen")}
    kg("orkg", "sync", "--apply", "--reviewed")
    assert orkg.rows() == {row(corrected, "91.2")}
    store.remove(paper)
    kg("orkg", "sync", "--apply")
    assert orkg.rows() == set()


def test_the_options_choose_the_results(kg, orkg, store):
    unsure = result("1", confidence=0.3, role="ablation")
    store.add(record(NEW, unsure, result("2", dataset="Corpus B"), result("3", metric="Recall")))
    store.add(record(SHARED, result("4")))
    filters = ["--paper", NEW.arxiv_id, "--task", "tagging", "--dataset", "corpus a"]
    choice = ["--metric", "F1", "--min-confidence", "0.3", "--include", "ablation"]
    field = ["--research-field", "natural language processing"]
    assert kg("orkg", "sync", "--apply", *filters, *choice, *field).status == 0
    assert orkg.rows() == {row(NEW, "1")}
    assert orkg.graph.outgoing(orkg.ours("Paper")[0].id, "P30")[0].object == "R145261"


def test_a_refused_login_stops_at_once(kg, orkg, store, monkeypatch):
    store.add(record(NEW, result("1")))
    monkeypatch.setenv("ORKG_PASSWORD", "not this one")
    status, out, err = kg("orkg", "sync", "--apply")
    assert (status, out) == (1, "")
    assert "refused the login" in err and "not this one" not in err
    assert [call.path for call in orkg.server.calls] == [TOKEN_PATH]


def test_without_a_login_there_is_a_plan_but_no_writing(kg, orkg, store, monkeypatch):
    store.add(record(NEW, result("1")))
    monkeypatch.delenv("ORKG_USERNAME")
    monkeypatch.delenv("ORKG_PASSWORD")
    assert (kg("orkg", "sync", "--apply").status, orkg.server.calls) == (2, [])
    status, out, err = kg("orkg", "sync")
    assert status == 0 and "create    paper" in out and "without a login" in err


def test_a_rejected_paper_is_named_and_sets_the_exit_status(kg, orkg, store):
    orkg.graph.things[orkg.enter_paper("A Locked Paper")].modifiable = False
    store.add_all([record(Paper(title="A Locked Paper"), result("1")), record(NEW, result("2"))])
    status, _, err = kg("orkg", "sync", "--apply")
    assert status == 1
    assert "error: A Locked Paper: ORKG refused" in err and "1 paper up to date; 1 failed" in err
    assert orkg.rows() == {row(NEW, "2")}


def test_an_undecided_name_is_settled_by_a_mapping_file(kg, orkg, store, tmp_path):
    second = orkg.graph.add_resource("f1", ["C20041"], OTHER)
    store.add(record(NEW, result("1")))
    status, out, err = kg("orkg", "sync", "--apply")
    assert (status, orkg.server.writes) == (1, [])
    assert second in out and "kind,name,id\nmetric,F1,\n" in err
    (tmp_path / "names.csv").write_text(f"kind,name,id\nmetric,F1,{second}\n")
    assert kg("orkg", "sync", "--apply", "--mapping", tmp_path / "names.csv").status == 0
    assert orkg.rows() == {row(NEW, "1", metric="f1")}


@pytest.mark.parametrize(
    "arguments",
    [
        ["--reviewed", "--min-confidence", "0.5"],
        ["--min-confidence", "80"],
        ["--rate", "0"],
        ["plan.json", "--reviewed"],
    ],
)
def test_a_wrong_call_makes_no_request(kg, orkg, arguments):
    assert (kg("orkg", "sync", *arguments).status, orkg.server.calls) == (2, [])


def test_a_mistyped_store_withdraws_nothing(kg, orkg, store, tmp_path):
    store.add(record(NEW, result("1")))
    kg("orkg", "sync", "--apply")
    assert kg("orkg", "sync", "--apply", "--prune", "--store", tmp_path / "typo").status != 0
    assert orkg.rows() == {row(NEW, "1")}
