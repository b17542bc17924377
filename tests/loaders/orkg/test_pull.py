from decimal import Decimal

import pytest

from kg.api.graph import open_store
from kg.loaders.orkg import client as client_module
from kg.loaders.orkg.pull import resource_iri
from tests.loaders.orkg.standin.server import Fault
from tests.loaders.orkg.support import (
    NEW,
    OTHER,
    SHARED,
    THEIR_ROW,
    record,
    result,
    row,
    stored_rows,
)
from tests.made_up import library, quads


def test_a_sync_and_a_pull_into_an_empty_store_give_the_same_results(kg, orkg, store, tmp_path):
    store.add_all([*library(), record(NEW, result("24", None, metric="Params", unit="M"))])
    assert kg("orkg", "sync", "--apply").status == 0
    assert kg("orkg", "pull", "--store", tmp_path / "empty").status == 0
    with open_store(tmp_path / "empty") as pulled:
        assert len(orkg.rows()) > 10
        assert stored_rows(pulled) - {THEIR_ROW} == orkg.rows() < stored_rows(store)
        for record_ in pulled.records():
            if record_.paper.title != SHARED.title:
                [own] = store.records(record_.paper.title)
                assert pulled.find_paper(own.paper.title) == store.find_paper(own.paper.title)
                for field in ("title", "authors", "date", "arxiv_id", "doi", "code_urls"):
                    there, here = (getattr(r.paper, field) for r in (record_, own))
                    assert there == (here[:7] if field == "date" else here)
        ours, theirs = (
            g.leaderboard("Penn Treebank", metric="Perplexity") for g in (store, pulled)
        )
        assert [(r.rank, r.model, r.value) for r in theirs] == [
            (r.rank, r.model, r.value) for r in ours
        ]


def test_a_pulled_result_has_its_source_and_links(kg, orkg, store):
    kg("orkg", "pull")
    [pulled] = store.records()
    classes = ("Paper", "Problem", "BENCHMARK_DATASET", "C20041", "Model")
    paper, *names = (f"{orkg.server.url}/resource/{orkg.ids(name)[0]}" for name in classes)
    assert (pulled.source, pulled.results[0].imported_from) == (f"ORKG {orkg.server.url}", paper)
    links = store.query("SELECT ?link WHERE { ?thing rdfs:seeAlso ?link }").rows
    assert {found["link"] for found in links} == {paper, *names}


def test_the_real_hosts_resources_have_the_iris_of_its_dump():
    assert resource_iri("https://orkg.org", "R1") == "http://orkg.org/orkg/resource/R1"


def test_what_was_pulled_is_never_pushed_back(kg, orkg, store):
    theirs = orkg.enter_result(*row(SHARED, "50", "Gone"))
    orkg.graph.add_statement(
        theirs, "P4077", orkg.graph.add_literal("https://example.org/x", "xsd:anyURI", OTHER), OTHER
    )
    kg("orkg", "pull")
    orkg.graph.remove_resource(theirs)
    kg("orkg", "sync", "--apply", "--min-confidence", "0")
    assert orkg.server.writes == []
    store.add(record(SHARED, result("1")))
    kg("orkg", "sync", "--apply", "--min-confidence", "0")
    assert orkg.rows() == {row(SHARED, "1")}
    assert orkg.graph.objects(orkg.ours("Contribution")[0].id, "P4077") == []


def test_a_store_of_pulled_results_withdraws_nothing(kg, orkg):
    orkg.sync(record(NEW, result("1")))
    kg("orkg", "pull")
    assert "only imported results" in kg("orkg", "sync", "--apply", "--prune").out
    assert orkg.rows() == {row(NEW, "1")}


def test_our_own_results_do_not_come_back_as_copies(kg, orkg, store):
    store.add(record(SHARED, result("1", conditions={"shots": "3"})))
    kg("orkg", "sync", "--apply")
    assert "Passed over 1 result" in kg("orkg", "pull").err
    assert [[r.model for r in part.results] for part in store.records()] == [
        ["Net"],
        ["Their Model"],
    ]
    orkg.server.calls.clear()
    kg("orkg", "sync", "--apply")
    assert orkg.server.writes == []


def test_a_later_pull_mirrors_changes_within_its_filter(kg, orkg, store):
    orkg.sync(
        record(NEW, result("1"), result("2", dataset="Corpus B")), record(SHARED, result("3"))
    )
    kg("orkg", "pull")
    before = quads(store)
    kg("orkg", "pull")
    assert quads(store) == before
    orkg.sync(record(SHARED, result("4")))
    kg("orkg", "pull", "--dataset", "corpus a")
    assert stored_rows(store) == {THEIR_ROW, row(SHARED, "4"), row(NEW, "2", dataset="Corpus B")}
    kg("orkg", "pull")
    assert stored_rows(store) == {THEIR_ROW, row(SHARED, "4")}
    assert len(store.papers.all()) == 1


@pytest.mark.parametrize(
    "option", [("--task", "QA"), ("--metric", "em"), ("--research-field", "Machine Learning")]
)
def test_filters(kg, orkg, store, option):
    orkg.sync(record(NEW, result("1", task="QA", metric="EM")))
    kg("orkg", "pull", *option)
    assert stored_rows(store) == {row(NEW, "1", task="QA", metric="EM")}


def test_a_name_that_orkg_lacks_is_a_wrong_call(kg):
    status, _, err = kg("orkg", "pull", "--dataset", "Corpus Z")
    assert status == 2 and "no dataset 'Corpus Z'" in err


def test_scores_are_read_as_people_typed_them(kg, orkg, store):
    typed = {"88.86%": "88.86", "15.0 ± 3.2": "15.0", "91,2": "91.2", "1,234": "1234"}
    for text in (*typed, "93.0/90.7", "n/a"):
        orkg.enter_result(*row(SHARED, text, f"Net {text}"))
    err = kg("orkg", "pull").err
    [pulled] = store.records()
    values = {r.printed: r.value for r in pulled.results if r.model != "Their Model"}
    assert values == {text: Decimal(number) for text, number in typed.items()}
    assert "'93.0/90.7', which is not one number" in err and "'n/a'" in err


def test_a_leaderboard_that_counts_too_many_rows_is_read_whole(kg, orkg, store, monkeypatch):
    monkeypatch.setattr(client_module, "PAGE_SIZE", 2)
    for score in "111111234":
        orkg.enter_result(*row(SHARED, score))
    kg("orkg", "pull")
    assert stored_rows(store) == {THEIR_ROW, *(row(SHARED, score) for score in "1234")}


def test_a_leaderboard_that_fails_keeps_its_earlier_results(kg, orkg, store):
    kg("orkg", "pull")
    orkg.sync(record(SHARED, result("1", dataset="Corpus B")))
    broken = f"/{orkg.ids('BENCHMARK_DATASET', 'Corpus A')[0]}/problem/"
    orkg.server.fault_for = lambda call: Fault(status=403) if broken in call.path else None
    status, _, err = kg("orkg", "pull")
    assert status == 1 and "Tagging / Corpus A was not read" in err
    assert stored_rows(store) == {THEIR_ROW, row(SHARED, "1", dataset="Corpus B")}


def test_a_pull_that_breaks_off_leaves_the_store_as_it_was(kg, orkg, store):
    kg("orkg", "pull")
    before = quads(store)
    orkg.server.fault_for = lambda call: Fault(status=403) if "/papers/" in call.path else None
    assert kg("orkg", "pull").status == 1
    assert quads(store) == before


def test_an_unlisted_paper_is_not_pulled(kg, orkg, store):
    orkg.sync(record(NEW, result("1")))
    orkg.ours("Paper")[0].visibility = "UNLISTED"
    assert "unlisted" in kg("orkg", "pull").err
    assert stored_rows(store) == {THEIR_ROW}
