"""What people entered, or added to what we sent, is never changed."""

from dataclasses import replace

import pytest

from tests.loaders.orkg.support import ME, NEW, OTHER, SHARED, record, result, row


def skipped(orkg, *records):
    actions = [action for paper in orkg.plan(*records).papers for action in paper.actions]
    return [action.detail for action in actions if action.verb == "skip"]


def number_of(orkg):
    [value] = orkg.ours("C23008")
    return orkg.graph.objects(value.id, "P45075")[0]


@pytest.mark.parametrize("model", ["Net", "Net (large)"])
@pytest.mark.parametrize("typed", ["91.2", "91.20%", "0.912", "91.2 ± 0.3"])
def test_a_result_that_someone_has_entered_is_not_sent_again(orkg, model, typed):
    theirs = orkg.enter_result(*row(SHARED, typed, model))
    paper = record(SHARED, result("91.2"))
    assert skipped(orkg, paper) == [f"{theirs} has it already, as {typed}"]
    assert orkg.writes_of_sync(paper) == []


def test_a_tie_with_another_of_the_papers_models_is_no_duplicate(orkg):
    orkg.sync(record(SHARED, result("70.5"), result("70.5", "Their Model")))
    assert orkg.rows() == {row(SHARED, "70.5")}
    assert len(orkg.ours("Contribution")) == 1


def test_a_different_value_goes_into_a_contribution_of_our_own(orkg):
    orkg.sync(record(SHARED, result("71", "Their Model")))
    assert orkg.rows() == {row(SHARED, "71", "Their Model")}


def test_a_correction_to_what_someone_has_entered_removes_our_copy(orkg):
    orkg.sync(record(SHARED, result("75.0", "Their Model")))
    orkg.sync(record(SHARED, result("70.5", "Their Model")))
    assert orkg.ours("Contribution") == []


def test_what_our_own_account_entered_by_hand_stays(orkg):
    orkg.enter_result(*row(SHARED, "33"), user=ME)
    orkg.graph.add_resource("A draft", ["C23007"], ME)
    by_hand = orkg.graph.entered_by(ME)
    orkg.sync(record(SHARED, result("44")))
    orkg.sync(prune=True)
    assert orkg.graph.entered_by(ME) == by_hand


def test_what_another_account_has_synced_stays(orkg):
    orkg.sync(record(NEW, result("1")))
    for item in [*orkg.graph.things.values(), *orkg.graph.statements.values()]:
        item.created_by = OTHER if item.created_by == ME else item.created_by
    assert orkg.writes_of_sync(record(NEW), prune=True) == []


def edit_the_number(orkg):
    number_of(orkg).label = "91.3"


def annotate_the_score(orkg, user=OTHER):
    note = orkg.graph.add_literal("Checked.", "xsd:string", user)
    orkg.graph.add_statement(orkg.ours("C23007")[0].id, "description", note, user)


def annotate_it_from_our_account(orkg):
    annotate_the_score(orkg, ME)


def refer_to_the_score(orkg):
    orkg.graph.add_statement("R133", "description", orkg.ours("C23007")[0].id, OTHER)


@pytest.mark.parametrize(
    "touch", [edit_the_number, annotate_the_score, annotate_it_from_our_account, refer_to_the_score]
)
@pytest.mark.parametrize("later", [[result("50")], []], ids=["corrected", "removed"])
def test_a_score_that_someone_has_touched_is_left_alone_and_reported(orkg, touch, later):
    orkg.sync(record(NEW, result("91.2")))
    touch(orkg)
    [reason] = skipped(orkg, record(NEW, *later))
    assert "left alone" in reason
    assert orkg.writes_of_sync(record(NEW, *later)) == []


def test_a_literal_that_someone_else_uses_is_not_changed(orkg):
    orkg.sync(record(NEW, result("91.2")))
    literal = number_of(orkg)
    orkg.graph.add_statement("R133", "description", literal.id, OTHER)
    assert orkg.sync(record(NEW, result("50"))) == []
    assert (literal.label, orkg.rows()) == ("91.2", {row(NEW, "50")})


def test_their_score_in_our_contribution_keeps_its_task_model_and_dataset(orkg):
    orkg.sync(record(NEW, result("1"), result("2", dataset="Corpus B")))
    orkg.enter_score(orkg.ours("C14022")[0].id, "Recall", "3")
    orkg.sync()
    assert orkg.rows() == {row(NEW, "3", metric="Recall")}
    assert orkg.writes_of_sync() == []


def test_a_contribution_that_someone_refers_to_loses_only_its_scores(orkg):
    orkg.sync(record(NEW, result("1")))
    [contribution] = orkg.ours("Contribution")
    orkg.graph.add_statement("R133", "description", contribution.id, OTHER)
    assert orkg.sync() == []
    assert orkg.rows() == set()
    assert len(orkg.graph.incoming(contribution.id)) == 2
    assert orkg.writes_of_sync() == []


def test_a_contribution_whose_model_someone_has_replaced_is_theirs(orkg):
    paper = record(NEW, result("1"))
    orkg.sync(paper)
    [contribution] = orkg.ours("Contribution")
    orkg.graph.remove_statement(orkg.graph.outgoing(contribution.id, "P1004")[0].id)
    orkg.graph.add_statement(contribution.id, "P1004", orkg.named("Model", "Network"), OTHER)
    assert orkg.writes_of_sync(paper) == []
    assert orkg.writes_of_sync() == []
    assert orkg.rows() == {row(NEW, "1", "Network")}


@pytest.mark.parametrize(
    ("ours", "typed", "is_sent"),
    [
        ("77.3", "77.323", False),
        ("77.3", "77.36", True),
        ("77", "77.3", True),
        ("0.9", "0.93", True),
    ],
)
def test_a_score_that_the_paper_rounds_is_the_same_score(orkg, ours, typed, is_sent):
    orkg.enter_result(*row(SHARED, typed))
    assert bool(orkg.writes_of_sync(record(SHARED, result(ours)))) == is_sent


def test_our_correction_of_a_title_leaves_their_paper_as_it_is(orkg):
    right = replace(SHARED, title="A Better Title")
    assert orkg.sync(record(right, result("1")), as_read={right: SHARED}) == []
    assert orkg.rows() == {row(SHARED, "1")}


def test_details_that_someone_has_edited_on_our_paper_stay(orkg):
    orkg.sync(record(NEW, result("1")))
    [paper] = orkg.ours("Paper")
    paper.label = "Their Spelling"
    paper.metadata["authors"][0]["id"] = "R133"
    paper.metadata["publication_info"]["published_in"] = {"id": "R133", "label": "A Venue"}
    right = replace(NEW, title="Our Spelling", date="2022-02", authors=("Third Author",))
    [planned] = orkg.plan(record(right, result("1")), as_read={right: NEW}).papers
    assert [(action.verb, action.kind) for action in planned.actions] == [
        ("skip", "title"),
        ("skip", "date"),
        ("skip", "author list"),
    ]
    assert orkg.writes_of_sync(record(right, result("1")), as_read={right: NEW}) == []
