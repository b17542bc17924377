from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.loaders.orkg.model_labels import model_label, with_model
from kg.loaders.orkg.projection import Selection, project
from kg.loaders.orkg.vocabulary import clean_label
from kg.ontology.records import Evidence
from tests.loaders.orkg.support import NEW, record, result
from tests.made_up import QUICK

MIXED = record(
    NEW,
    result("1", "Own"),
    result("2", "Evaluated", role="evaluated", split="test"),
    result("3", "Unsure", confidence=0.5),
    result("4", "Reviewed", confidence=0.1, reviewed=True),
    result("5", "Ablation", role="ablation"),
    result("6", "Baseline", role="baseline"),
    result("7", "Own", split="dev"),
    result("8", "On dev", dataset="Corpus A dev", split="dev"),
    result("9", "Gain", kind="difference"),
    result("10", "Pulled", imported_from="elsewhere", confidence=None, reviewed=True),
)
DEFAULT = {"Own", "Evaluated", "Reviewed", "On dev"}


def chosen(paper, **selection):
    contributions = project(paper, Selection(**selection)).contributions
    return {(c.model, score.value) for c in contributions for score in c.scores}


@pytest.mark.parametrize(
    ("selection", "models"),
    [
        ({}, DEFAULT),
        ({"min_confidence": 0.5}, DEFAULT | {"Unsure"}),
        ({"reviewed_only": True}, {"Reviewed"}),
        ({"extras": ("ablation", "dev")}, DEFAULT | {"Ablation", "Own [split: dev]"}),
        ({"extras": ("baseline",)}, DEFAULT | {"Baseline"}),
    ],
)
def test_what_is_chosen(selection, models):
    assert {model for model, _ in chosen(MIXED, **selection)} == models


def test_all_that_is_left_out_is_counted():
    assert project(MIXED, Selection()).left_out == {
        "below confidence 0.8": 1,
        "not in a default ranking": 4,
        "imported": 1,
    }


def test_a_model_has_one_score_on_a_leaderboard_for_each_set_of_conditions():
    paper = record(
        NEW,
        *(result(value, metric="Perplexity") for value in ("54.4", "9.8", "101.2")),
        *(result(value, conditions={"shots": "3"}) for value in ("70", "80")),
        result("90", "Checked"),
        result("60", "Checked", reviewed=True),
    )
    assert chosen(paper) == {("Net", "9.8"), ("Net [shots: 3]", "80"), ("Checked", "60")}


def test_ours_is_not_one_model_for_all_papers():
    assert chosen(record(NEW, result("1", "Ours"))) == {("Ours [paper: 2101.00001]", "1")}


def test_the_papers_code_is_not_that_of_its_baselines():
    contributions = project(MIXED, Selection(extras=("baseline",))).contributions
    assert [c.model for c in contributions if not c.code_urls] == ["Baseline"]


def test_a_score_from_a_sentence_says_so():
    stated = result("1", evidence=Evidence(page=2, sentence="It reaches 1."))
    [contribution] = project(record(NEW, stated), Selection()).contributions
    assert contribution.scores[0].place == "page 2, in the text"


WORDS = st.text("abc XY-/=:.(),3é", min_size=1).map(clean_label).filter(bool)


@QUICK
@given(
    st.none() | WORDS | st.just("Ours"),
    st.dictionaries(st.text("abc_", min_size=1), WORDS, max_size=3),
    st.sampled_from([None, "dev"]),
)
def test_a_models_label_gives_back_its_name_conditions_and_split(model, conditions, split):
    sent = result("1", model, conditions=conditions, split=split)
    bare = replace(sent, model=None, conditions={}, split=None)
    assert with_model(bare, model_label(sent, NEW)) == sent


@QUICK
@given(st.text(), st.dictionaries(st.text(), st.text(), max_size=3))
def test_any_name_gives_a_label_that_an_exact_search_finds(model, conditions):
    label = model_label(result("1", model, conditions=conditions), NEW)
    assert label is None or label == clean_label(label) != ""
