from dataclasses import replace

import pytest

from kg.loaders.orkg import client as client_module
from kg.loaders.orkg.mapping import Choice
from kg.loaders.orkg.projection import Scope, Selection
from kg.ontology.records import Evidence, Paper
from kg.ontology.support.errors import KgError, UsageError
from tests.loaders.orkg.standin.graph import Graph
from tests.loaders.orkg.support import ME, NEW, OTHER, SHARED, record, result, row

TRUST = ", confidence 0.90, not reviewed"


def actions(plan, verb):
    found = [action for paper in plan.papers for action in paper.actions if action.verb == verb]
    return [(action.kind, action.subject, action.detail) for action in found]


def test_the_leaderboards_show_what_was_chosen_and_a_second_sync_writes_nothing(orkg):
    records = [
        record(
            SHARED, result("91.20"), result("88", metric="Recall"), result("1", role="baseline")
        ),
        record(NEW, result("80.1", "Tree", task="Parsing"), result("60", dataset="Corpus B")),
    ]
    assert orkg.sync(*records) == []
    assert orkg.rows() == {
        row(SHARED, "91.2"),
        row(SHARED, "88", metric="Recall"),
        row(NEW, "80.1", "Tree", task="Parsing"),
        row(NEW, "60", dataset="Corpus B"),
    }
    assert orkg.writes_of_sync(*records) == []


def test_planning_writes_nothing_and_tells_what_is_created_and_reused(orkg):
    plan = orkg.plan(record(SHARED, result("91.2")))
    assert orkg.server.writes == []
    assert [kind for kind, *_ in actions(plan, "reuse")] == ["paper", "task", "dataset", "metric"]
    assert actions(plan, "create") == [
        ("model", "Net", ""),
        ("contribution", "Tagging / Net", ""),
        ("score", "Tagging / Net / Corpus A / F1", "91.2 (page 7, Table 5)" + TRUST),
    ]


def test_a_contribution_is_marked_automatic_and_has_code_page_and_table(orkg):
    orkg.sync(record(NEW, result("1"), result("2", dataset="Corpus B")), research_field="R145261")
    [paper], [contribution] = orkg.ours("Paper"), orkg.ours("Contribution")
    assert [code.label for code in orkg.graph.objects(contribution.id, "P4077")] == [*NEW.code_urls]
    assert {e.label for e in orkg.ours("C23007")} == {"F1 (page 7, Table 5) [leaderboard-kg]"}
    ours = [t for t in orkg.graph.things.values() if t.created_by == ME and t.kind == "resource"]
    assert {thing.extraction_method for thing in ours} == {"AUTOMATIC"}
    assert [field.object for field in orkg.graph.outgoing(paper.id, "P30")] == ["R145261"]
    assert paper.metadata == {
        "authors": [{"name": "First Author"}, {"name": "Second Author"}],
        "identifiers": {"doi": ["10.48550/arXiv.2101.00001"]},
        "publication_info": {
            "published_year": 2021,
            "published_month": 1,
            "url": "https://arxiv.org/abs/2101.00001",
        },
    }


@pytest.mark.parametrize(
    "paper",
    [replace(SHARED, title="A Garbled Title"), Paper(title=f" {SHARED.title.upper()}\n")],
    ids=["by a DOI in mixed case", "by title"],
)
def test_papers_and_names_are_reused(orkg, paper):
    orkg.sync(record(paper, result("5", "their  model", "CORPUS A", "f1", "tagging")))
    assert orkg.rows() == {row(SHARED, "5", "Their Model")}
    shared = ("Paper", "Problem", "BENCHMARK_DATASET", "C20041", "Model")
    assert [thing for of_class in shared for thing in orkg.ours(of_class)] == []


def test_a_resource_of_another_class_is_not_reused(orkg):
    orkg.named("Problem", "Net")
    orkg.sync(record(NEW, result("5")))
    assert orkg.rows() == {row(NEW, "5")}


def test_a_frozen_version_of_the_paper_is_passed_over(orkg):
    orkg.enter_paper(SHARED.title, SHARED.doi, published=True)
    assert orkg.sync(record(SHARED, result("5"))) == []
    assert orkg.rows() == {row(SHARED, "5")}


def test_corrections_are_carried_over_in_place(orkg):
    orkg.sync(record(NEW, result("19.2"), result("3", metric="Recall")))
    nodes = orkg.ids("C23007")
    moved = result("3", metric="Recall", evidence=Evidence(page=2))
    corrected = record(NEW, result("91.2"), moved, code_urls=("https://example.org/other",))
    assert actions(orkg.plan(corrected), "change") == [
        ("score", "Tagging / Net / Corpus A / F1", "19.2 -> 91.2" + TRUST),
        ("place", "Tagging / Net / Corpus A / Recall", "page 2"),
    ]
    orkg.sync(corrected)
    assert orkg.ids("C23007") == nodes
    after_correction = orkg.graph.fingerprint()
    orkg.sync()
    orkg.sync(corrected)
    assert orkg.graph.fingerprint() == after_correction
    assert orkg.rows() == {row(NEW, "91.2"), row(NEW, "3", metric="Recall")}


def test_removing_all_results_leaves_no_node_or_literal_behind(orkg):
    theirs = {"model": "Their Model", "metric": "F1"}
    orkg.named("BENCHMARK_DATASET", "Corpus B")
    before = orkg.graph.fingerprint()
    both = [result("1", **theirs), result("2", dataset="Corpus B", **theirs)]
    orkg.sync(record(SHARED, *both, code_urls=NEW.code_urls))
    orkg.sync(record(SHARED, both[0]))
    assert orkg.rows() == {row(SHARED, "1", "Their Model")}
    orkg.sync(record(SHARED))
    assert orkg.graph.fingerprint() == before


def test_a_paper_that_left_the_store_is_withdrawn_but_its_node_stays(orkg):
    orkg.sync(record(NEW, result("1")), record(SHARED, result("2")))
    orkg.sync(record(SHARED, result("2")))
    assert orkg.rows() == {row(SHARED, "2")}
    assert orkg.ids("Paper", NEW.title)


def test_a_second_store_leaves_the_papers_of_the_first_unless_told_to_prune(orkg):
    orkg.sync(record(NEW, result("1")))
    orkg.sync(record(SHARED, result("2")), store="/second")
    assert orkg.rows() == {row(NEW, "1"), row(SHARED, "2")}
    assert orkg.writes_of_sync(record(NEW, result("1")), store="/moved") == []
    orkg.sync(record(SHARED, result("2")), store="/second", prune=True)
    assert orkg.rows() == {row(SHARED, "2")}


@pytest.mark.parametrize("name", ["arXiv:2101.00001v2", "parsing with invented scores"])
def test_a_paper_filter_touches_no_other_paper(orkg, name):
    orkg.sync(record(NEW, result("1")), record(SHARED, result("2")))
    orkg.sync(record(NEW, result("3")), papers=[name])
    assert orkg.rows() == {row(NEW, "3"), row(SHARED, "2")}
    orkg.sync(papers=[name])
    assert orkg.rows() == {row(SHARED, "2")}


def test_a_leaderboard_filter_touches_no_other_leaderboard(orkg):
    others = [result("2", dataset="Corpus B"), result("3", metric="Recall"), result("4", task="QA")]
    orkg.sync(record(NEW, result("1"), result("5", "Gone"), *others))
    scope = Scope(tasks=("tagging",), datasets=("corpus a",), metrics=("F1",))
    changed = record(NEW, result("6"), result("7", dataset="Corpus B"))
    orkg.sync(changed, selection=Selection(scope=scope))
    assert orkg.rows() == {
        row(NEW, "6"),
        row(NEW, "2", dataset="Corpus B"),
        row(NEW, "3", metric="Recall"),
        row(NEW, "4", task="QA"),
    }


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"papers": ["2101.99999"]}, "paper '2101.99999'"),
        ({"selection": Selection(scope=Scope(datasets=("Corpus Z",)))}, "dataset 'Corpus Z'"),
        ({"research_field": "Alchemy"}, "no research field 'Alchemy'"),
    ],
)
def test_a_name_that_meets_nothing_is_a_wrong_call(orkg, request_, message):
    with pytest.raises(UsageError, match=message):
        orkg.plan(record(NEW, result("1")), **request_)


def test_an_installation_without_the_benchmark_ids_is_refused_before_any_write(orkg):
    seeded, orkg.server.graph = orkg.graph, Graph(fresh_installation=True)
    with pytest.raises(KgError, match=r"classes/C14022.*predicates/P45075"):
        orkg.sync(record(NEW, result("1")))
    assert orkg.server.writes == []
    orkg.server.graph = seeded


def test_a_saved_plan_is_not_applied_where_an_id_that_it_needs_has_gone(orkg):
    with_code, without = (orkg.plan(record(paper, result("1"))) for paper in (NEW, SHARED))
    del orkg.graph.things["P4077"]
    with pytest.raises(KgError, match=r"need: predicates/P4077$"):
        orkg.apply(with_code)
    assert orkg.server.writes == []
    assert orkg.apply(without) == []


@pytest.mark.parametrize("visibility", ["UNLISTED", "DELETED"])
def test_what_is_not_listed_is_not_reused(orkg, visibility):
    hidden = orkg.graph.add_resource("Recall", ["C20041"], ME, visibility=visibility)
    paper = orkg.graph.add_resource(NEW.title, ["Paper"], ME, visibility=visibility)
    [error] = orkg.sync(record(SHARED, result("1", metric="Recall")), record(NEW, result("2")))
    assert "unlisted" in error
    assert orkg.rows() == {row(SHARED, "1", metric="Recall")}
    assert orkg.graph.incoming(hidden) == orkg.graph.outgoing(paper) == []


def test_every_write_of_a_resource_or_paper_says_that_it_is_automatic(orkg):
    writes = orkg.writes_of_sync(record(NEW, result("1")))
    writes = [*writes, *orkg.writes_of_sync(record(NEW, result("1"), result("2", metric="EM")))]
    with orkg.client() as client:
        client.update(f"/api/resources/{orkg.ours('C14022')[0].id}", {"label": "Renamed"})
    writes.append(orkg.server.writes[-1])
    marked = {(call.path.split("/")[2], b"AUTOMATIC" in call.body) for call in writes}
    assert marked == {
        ("papers", True),
        ("resources", True),
        ("literals", False),
        ("statements", False),
    }


def test_an_ambiguous_name_is_shown_and_only_its_scores_wait(orkg):
    [first], second = orkg.ids("C20041"), orkg.graph.add_resource("f1", ["C20041"], OTHER)
    paper = record(NEW, result("1"), result("2", metric="Recall"))
    [(kind, name, candidates)] = actions(orkg.plan(paper), "undecided")
    assert (kind, name) == ("metric", "F1")
    assert first in candidates and second in candidates
    orkg.sync(paper)
    assert orkg.rows() == {row(NEW, "2", metric="Recall")}
    orkg.sync(paper, mapping=[Choice("metric", "F1", second)])
    assert orkg.rows() == {row(NEW, "2", metric="Recall"), row(NEW, "1", metric="f1")}
    assert orkg.writes_of_sync(paper) == [], "the resource that it was sent with holds"


def test_a_mapping_can_ask_for_a_resource_of_our_own(orkg):
    paper, mapping = (
        record(NEW, result("1", "Their Model")),
        [Choice("model", "their model", "new")],
    )
    orkg.sync(paper, mapping=mapping)
    assert [model.label for model in orkg.ours("Model")] == ["Their Model"]
    assert orkg.writes_of_sync(paper, mapping=mapping) == []


def test_two_names_mapped_to_one_resource_make_one_contribution(orkg):
    target = orkg.named("Problem", "Tagging")
    paper = record(NEW, result("1", task="POS"), result("2", metric="Recall"), result("3"))
    mapping = [Choice("task", "POS", target)]
    orkg.sync(paper, mapping=mapping)
    assert orkg.rows() == {row(NEW, "1"), row(NEW, "2", metric="Recall")}
    assert len(orkg.ours("Contribution")) == 1
    assert orkg.writes_of_sync(paper, mapping=mapping) == []


def test_a_changed_mapping_moves_the_results(orkg):
    paper = record(NEW, result("1"))
    orkg.sync(paper)
    orkg.sync(paper, mapping=[Choice("model", "Net", orkg.named("Model", "Network"))])
    assert orkg.rows() == {row(NEW, "1", "Network")}


@pytest.mark.parametrize(("id", "cause"), [("R404", "does not exist"), ("R133", "lacks the class")])
def test_a_wrong_mapping_fails_the_paper_and_removes_nothing(orkg, id, cause):
    paper = record(NEW, result("1"))
    orkg.sync(paper)
    [error] = orkg.sync(paper, mapping=[Choice("model", "Net", id)])
    assert cause in error
    assert orkg.rows() == {row(NEW, "1")}


def test_a_namesake_with_another_doi_waits_for_a_mapping(orkg):
    namesake = record(SHARED, result("1"), doi="10.1234/other")
    [error] = orkg.sync(namesake)
    assert "another DOI" in error
    mapping = [Choice("paper", "10.1234/OTHER", orkg.ids("Paper")[0])]
    assert orkg.sync(namesake, mapping=mapping) == []
    assert orkg.rows() == {row(SHARED, "1")}


def test_two_local_papers_that_are_one_on_orkg_do_not_take_turns(orkg):
    twins = record(NEW, result("1")), record(Paper(title=NEW.title), result("2"))
    assert "holds too" in orkg.sync(*twins)[0]
    orkg.server.calls.clear()
    assert "holds too" in orkg.sync(*twins)[0]
    assert orkg.server.writes == []
    assert orkg.rows() == {row(NEW, "1")}


def test_rejected_papers_are_reported_and_the_rest_go_on(orkg):
    locked = orkg.enter_paper("A Locked Paper")
    orkg.graph.things[locked].modifiable = False
    orkg.enter_paper("A Frozen Paper", published=True)
    papers = [Paper(), Paper(title="A Locked Paper"), Paper(title="A Frozen Paper"), NEW]
    papers.insert(1, Paper(title="Long Names", authors=("A" * 9000,)))
    errors = orkg.sync(*(record(paper, result("1")) for paper in papers))
    causes = ["no title", "#/authors: A label", "not modifiable", "its search does not find"]
    assert [cause in error for cause, error in zip(causes, errors, strict=True)] == [True] * 4
    assert orkg.rows() == {row(NEW, "1")}


def test_every_listing_is_paged_through(orkg, monkeypatch):
    monkeypatch.setattr(client_module, "PAGE_SIZE", 2)
    paper = record(NEW, *(result(str(n), f"Net {n % 3}", metric=f"M{n}") for n in range(7)))
    orkg.sync(paper)
    assert orkg.writes_of_sync(paper) == []
    orkg.sync()
    assert orkg.rows() == set()


def test_odd_text_stays_text_and_is_found_again(orkg):
    model = 'Net\n"β"  &x=1#?/\x00 \ud800[leaderboard-kg 00]'
    paper = record(NEW, result("1E-7", model), result("-0.0", None), title="A\tTitle: 100%")
    assert orkg.sync(paper) == []
    assert {found[4:] for found in orkg.rows()} == {
        ('Net "β" &x=1#?/ [leaderboard-kg 00]', "0.0000001"),
        (None, "0"),
    }
    assert orkg.writes_of_sync(paper) == []


def test_a_size_keeps_its_unit_and_can_be_corrected(orkg):
    def sized(value, unit):
        return record(NEW, result(value, metric="Params", unit=unit), result("30", unit="dB"))

    orkg.sync(sized("24", None))
    assert orkg.sync(sized("1.50", "B")) == []
    assert orkg.rows() == {row(NEW, "1.5 B", metric="Params"), row(NEW, "30")}
    assert orkg.writes_of_sync(sized("1.50", "B")) == []


@pytest.mark.parametrize("arxiv_id", [NEW.arxiv_id, None], ids=["by its DOI", "by its old title"])
def test_corrected_details_reach_the_paper_that_we_created(orkg, arxiv_id):
    right = replace(NEW, arxiv_id=arxiv_id)
    read = replace(right, title="Preprint. Under review", date="2012", authors=("Abstract",))
    orkg.sync(record(read, result("1")))
    assert orkg.sync(record(right, result("1")), as_read={right: read}) == []
    [paper] = orkg.ours("Paper")
    assert orkg.rows() == {row(NEW, "1")}
    assert [author["name"] for author in paper.metadata["authors"]] == [*NEW.authors]
    assert [year.label for year in orkg.graph.objects(paper.id, "P29")] == ["2021"]
    assert ("url" in paper.metadata["publication_info"]) == bool(arxiv_id)
    assert orkg.writes_of_sync(record(right, result("1")), as_read={right: read}) == []
