import io
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.api.graph import open_store
from kg.api.scores import ConflictError, NotFoundError, find_score
from kg.loaders.orkg.local import records_to_sync
from kg.loaders.orkg.projection import Selection, project
from kg.ontology.corrections.graph import read_corrections
from kg.ontology.records import LeaderboardName, Run
from kg.ontology.support.errors import KgError, UsageError
from kg.queries.index.rows import short_id
from kg.review.cells import typed_cell
from kg.review.edits import FIELDS, edited, typed_fields
from kg.review.known_boards import KnownBoards
from kg.review.reviewer import Reviewer
from tests import servers
from tests.kg.reviewing import ranked, score_of
from tests.made_up import QA, QUICK, entry, library, quads, record, result

SQUAD = "Question Answering / SQuAD1.1 / F1"
PERPLEXITY = "Language Modelling / Penn Treebank / Perplexity"


def discovered(number, printed, **name):
    name = {"task": "Unspecified", "dataset": "Stanford Questions", "metric": "F1", **name}
    found = result(f"Net {number}", printed, known=False, **name)
    return record(number, found, catalog=[entry(name, origin="discovered")])


def test_a_correction_reaches_rankings_queries_and_exports(graph, reviewer):
    made = reviewer.correct(score_of(graph, "83.1"), {"value": "93,1", "model": "Reader XL"})

    assert ranked(graph)[0] == ("Reader XL", 93.1)
    asked = graph.query("SELECT ?p { ?s kg:value 93.1 ; kg:reviewed true ; kg:printed ?p }")
    assert asked.rows == [{"p": "83.1"}]
    for format in ("csv", "jsonl", "turtle"):
        graph.export(text := io.StringIO(), format)
        assert "93.1" in text.getvalue()
    who = graph.query("SELECT * { GRAPH ?g { ?c kg:reviewer ?by ; prov:generatedAtTime ?when } }")
    assert [(row["g"], row["by"]) for row in who.rows] == [
        (str(graph.iris.corrections_graph), "tester")
    ]
    assert read_corrections(graph.store, graph.iris) == [made]


ACTIONS = {
    "accept": lambda g, r: r.accept(score_of(g, "83.1")),
    "reject": lambda g, r: r.reject(score_of(g, "73.0")),
    "reject an import": lambda g, r: r.reject(score_of(g, "85.2")),
    "move": lambda g, r: r.correct(score_of(g, "83.1"), {"dataset": "Elsewhere"}),
    "add": lambda g, r: r.add(g.find_paper("2001.00001"), typed_cell("12.5", 4, None), QA),
    "describe": lambda g, r: r.describe(g.find_paper("2001.00001"), {"title": "A Better Title"}),
    "merge": lambda g, r: r.merge("Language Modelling / Penn Treebank / Oddness", QA),
    "direction": lambda g, r: r.set_direction("lower", board=SQUAD),
    "direction of a metric": lambda g, r: r.set_direction("lower", metric="f1"),
}


@pytest.mark.parametrize("action", ACTIONS.values(), ids=ACTIONS)
def test_each_action_survives_a_new_build_and_is_undone_without_a_trace(graph, reviewer, action):
    before = quads(graph)
    action(graph, reviewer)
    corrected = list(graph.records())
    assert {q for q in quads(graph) ^ before if q[0] != graph.iris.corrections_graph}

    graph.add_all(library())
    assert list(graph.records()) == corrected
    reviewer.undo()
    assert quads(graph) == before


def test_a_verdict_outlasts_another_model_and_a_renamed_file(graph, reviewer):
    graph.add(record(7, result("Wrong", "99.0"), result("Right", "91.0", metric="EM")))
    reviewer.correct(score_of(graph, "99.0"), {"value": "89.9"})
    reread = result("Other name", "99.0", dataset="Elsewhere")
    nudged = replace(reread.evidence, box=(101.0, 200.0, 131.0, 210.0), table="Table I")
    again = record(7, replace(reread, evidence=nudged), source="renamed.pdf")

    graph.add(replace(again, run=Run(software="later", model="other")))
    assert ranked(graph)[0] == ("Wrong", 89.9)
    assert [r.dataset for r in next(graph.records("2001.00007")).results] == ["SQuAD1.1"]


def test_an_accepted_result_stays_when_a_new_model_misses_it(graph, reviewer):
    graph.add(record(7, result("Kept", "99.0")))
    reviewer.accept(score_of(graph, "99.0"))
    graph.add(record(7))
    assert ranked(graph)[0] == ("Kept", 99.0)


def test_in_a_new_version_a_verdict_follows_its_number_or_lapses_with_a_warning(graph, reviewer):
    graph.add(record(7, result("A", "99.0"), result("B", "98.0", evidence=cell_at(300))))
    reviewer.correct(score_of(graph, "99.0"), {"model": "Alpha"})
    reviewer.correct(score_of(graph, "98.0"), {"model": "Beta"})

    revised = result("B", "97.5", evidence=cell_at(300))
    graph.add(record(7, result("A", "99.0"), revised, sha256="f" * 64))
    assert ranked(graph)[:2] == [("Alpha", 99.0), ("B", 97.5)]
    (warning,) = next(graph.records("2001.00007")).warnings
    assert "model B → Beta" in warning


def cell_at(top):
    return replace(result("B", "1").evidence, box=(100.0, top, 130.0, top + 10.0))


def test_two_results_of_one_cell_are_judged_apart(graph, reviewer):
    first = result("Twice", "99.0")
    graph.add(record(7, first, replace(first, dataset="Elsewhere")))
    iri = graph.leaderboard("SQuAD1.1", metric="F1")[0].score_iri
    seen = find_score(graph, iri)[1].version

    reviewer.reject(iri, seen)
    assert ranked(graph, "Elsewhere") == [("Twice", 99.0)]
    assert ("Twice", 99.0) not in ranked(graph)
    with pytest.raises(ConflictError, match="changed since"):
        reviewer.reject(iri, seen)


def test_a_whole_column_moves_in_one_correction(graph, reviewer):
    column = [
        result("Own", "99.0"),
        result("Quoted", "98.0", role="baseline", evidence=cell_at(300)),
    ]
    graph.add(record(7, *column, result("Own", "97.0", metric="EM", evidence=cell_at(400))))
    before, fields = quads(graph), {"dataset": "Elsewhere dev", "model": "Renamed"}
    reviewer.correct(score_of(graph, "99.0"), fields, whole_table=True)

    assert [
        (r.model, r.dataset, r.split, r.reviewed) for r in next(graph.records("2001.00007")).results
    ] == [
        ("Renamed", "Elsewhere dev", "dev", True),
        ("Quoted", "Elsewhere dev", "dev", False),
        ("Own", "SQuAD1.1", "test", False),
    ]
    reviewer.undo()
    assert quads(graph) == before


@pytest.mark.parametrize(
    ("named", "meant"),
    [
        (("Reef", "Exact Match"), ("Reef 1.1", "EM")),
        (("CIFAR-10", "Acc"), None),
        (("Reef dev", "EM"), None),
        (("CIFAR-100 (Animals)", "Acc"), None),
    ],
)
def test_a_likely_match_has_the_same_dataset_measure_and_split(graph, named, meant):
    known = KnownBoards(graph)
    names = [
        {**QA, "dataset": "Reef 1.1", "metric": "EM"},
        {**QA, "dataset": "CIFAR-100", "metric": "Accuracy"},
    ]
    known.catalog = {entry(name).leaderboard.folded(): entry(name) for name in names}
    likely = known.likely(LeaderboardName("Unspecified", *named))
    assert (likely and likely[1:]) == meant


def test_a_merge_also_takes_later_papers_and_points_to_its_successor(graph, reviewer):
    graph.add(discovered(7, "95.0"))
    source = graph.leaderboard("Stanford Questions").iri
    reviewer.merge(source, {"task": "question answering", "dataset": "squad1.1"})
    graph.add(discovered(8, "96.0"))

    assert ranked(graph)[:2] == [("Net 8", 96.0), ("Net 7", 95.0)]
    successor = graph.query(f"SELECT ?to {{ <{source}> kg:mergedInto ?to }}").rows
    assert successor == [{"to": graph.leaderboard("SQuAD1.1", metric="F1").iri}]
    with pytest.raises(UsageError, match="already shares"):
        reviewer.merge(SQUAD, {"task": "Unspecified", "dataset": "Stanford Questions"})


def test_undoing_a_merge_brings_back_results_that_moved_on_and_were_corrected(graph, reviewer):
    graph.add(discovered(7, "95.0"))
    first = reviewer.merge("Unspecified / Stanford Questions / F1", QA)
    reviewer.correct(score_of(graph, "95.0"), {"value": "95.5"})
    reviewer.merge(SQUAD, {"dataset": "Renamed"}, create=True)
    assert ranked(graph, "Renamed")[0] == ("Net 7", 95.5)

    reviewer.undo(first.id)
    assert ranked(graph, "Stanford Questions") == [("Net 7", 95.5)]


def test_a_mistyped_merge_is_refused_with_the_nearest_names(graph, reviewer):
    graph.add(discovered(7, "95.0"))
    with pytest.raises(KgError, match=SQUAD):
        reviewer.merge("Unspecified / Stanford Questions / F1", {**QA, "dataset": "SQuAT1.1"})


def test_a_direction_turns_the_ranking_and_beats_a_users_catalogue(graph, reviewer):
    reviewer.set_direction("lower", board=SQUAD)
    graph.add(record(7, result("Late", "50.0"), catalog=[entry(origin="user", direction="higher")]))
    assert ranked(graph)[0] == ("Late", 50.0)


def test_a_direction_keeps_discovered_twins_in_one_ranking(graph, reviewer):
    graph.add(discovered(7, "5.0", dataset="Odd-Set", metric="Oddity"))
    graph.add(discovered(8, "4.0", dataset="OddSet", metric="Oddity"))
    reviewer.set_direction("lower", metric="Oddity")
    assert ranked(graph, "OddSet", "Oddity") == [("Net 8", 4.0), ("Net 7", 5.0)]


def test_undo_goes_from_the_last_correction_of_a_cell_backwards(graph, reviewer):
    iri = score_of(graph, "83.1")
    first = reviewer.correct(short_id(iri), {"value": "1"})
    second = reviewer.correct(iri, {"model": "Other"})
    with pytest.raises(ConflictError, match=second.id):
        reviewer.undo(first.id)
    with pytest.raises(NotFoundError):
        Reviewer(graph, "somebody else").undo()
    assert [reviewer.undo(), reviewer.undo()] == [second, first]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"value": "high"}, "one number"),
        ({"value": "1,234"}, "comma"),
        ({"value": "1e99"}, "one number"),
        ({"value": "83.10"}, "nothing would change"),
        ({"dataset": " "}, "needs a dataset"),
        ({"role": "mine"}, "own, ablation"),
        ({"colour": "red"}, "no field colour"),
        ({"model": "x" * 3000}, "longer than"),
    ],
)
def test_a_wrong_field_is_explained_and_changes_nothing(graph, reviewer, fields, cause):
    with pytest.raises(UsageError, match=cause):
        reviewer.correct(score_of(graph, "83.1"), fields)
    assert read_corrections(graph.store, graph.iris) == []


def test_fields_are_read_as_people_type_them():
    typed = {"value": " 91.2 ± 0.3 ", "split": "Validation", "conditions": "shots=5; ensemble"}
    found = edited(result("A", "1"), typed)
    assert (found.value, found.spread, found.split) == (Decimal("91.2"), Decimal("0.3"), "dev")
    assert found.conditions == {"ensemble": "yes", "shots": "5"}


@QUICK
@given(
    st.sampled_from(FIELDS), st.text(max_size=12) | st.from_regex(r"-?\d+[.,]\d+", fullmatch=True)
)
def test_any_text_is_refused_or_reads_back_from_the_form(field, text):
    try:
        found = edited(result("A", "1"), {field: text})
    except UsageError:
        return
    assert edited(found, typed_fields(found)) == found


def test_corrections_are_pushed_and_can_be_made_on_a_server(graph, reviewer, monkeypatch):
    url = servers.empty("oxigraph", monkeypatch)
    made = reviewer.correct(score_of(graph, "83.1"), {"value": "93.1"})
    graph.push(url)
    with open_store(url) as remote:
        assert ranked(remote)[0] == ("Reader", 93.1)
        Reviewer(remote, "tester").set_direction("higher", board=PERPLEXITY)
        assert ranked(remote, "Penn Treebank", "Perplexity")[0] == ("Small", 101.2)
        Reviewer(remote, "tester").undo(made.id)
        assert ("Reader", 83.1) in ranked(remote)


def test_corrections_reach_the_orkg_projection(graph, reviewer):
    reviewer.correct(score_of(graph, "83.1"), {"value": "93.1"})
    records, _ = records_to_sync([graph.papers.parts(graph.find_paper("2001.00001"))])
    projected = project(next(iter(records)), Selection())
    values = [
        score.value for contribution in projected.contributions for score in contribution.scores
    ]
    assert "93.1" in values
    assert "83.1" not in values
