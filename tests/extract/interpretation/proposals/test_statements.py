from dataclasses import replace

import pytest

from kg.extract.document import Section
from kg.extract.interpretation.proposals import stated_scores
from kg.extract.interpretation.proposals.paper import PaperContext
from tests.extract.interpretation.proposals.papers import ABSTRACT, VOCABULARY, paper


def stated(sentence):
    abstract = f"{ABSTRACT} {sentence}".replace("%", r"\%")
    return stated_scores(PaperContext(paper(abstract=abstract), VOCABULARY))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It achieves 91.2% accuracy on CIFAR-10.", [("91.2", "CIFAR-10", "Accuracy")]),
        (
            "On SQuAD, we obtain an EM of 70.1 and an F1 of 80.2.",
            [("70.1", "SQuAD1.1", "Exact Match"), ("80.2", "SQuAD1.1", "F1")],
        ),
        (
            "WrenNet reaches 60.5 and 70.5 F1 on HotpotQA and SQuAD, respectively.",
            [("60.5", "HotpotQA", "F1"), ("70.5", "SQuAD1.1", "F1")],
        ),
        (
            "We improve the F1 on SQuAD from 70.1 to 80.2.",
            [("80.2", "SQuAD1.1", "F1")],
        ),
        (
            "We achieve 80.2 F1 on SQuAD, outperforming the previous best of 78.1.",
            [("80.2", "SQuAD1.1", "F1")],
        ),
        (
            "We achieve an accuracy of 76.1% on ImageNet, slightly below the 77.5% of Egret.",
            [("76.1", "ImageNet", "Accuracy")],
        ),
    ],
)
def test_own_scores_are_read(sentence, expected):
    assert [(str(s.value), s.dataset, s.metric) for s in stated(sentence)] == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "We improve accuracy on CIFAR-10 by 2.1%.",
        "We achieve a 4% (absolute) improvement in F1 on SQuAD, and a 9% gain on HotpotQA.",
        "We obtain a 2.1% lift in AUC, 5.7% in F1 and 5.9% in recall on SQuAD.",
        "GPT-4 achieves an F1 of 18.2 on SQuAD.",
        "We note that the model of Moss and Reed (2015) achieves an F1 of 70.1 on SQuAD.",
        "We achieve good accuracy on CIFAR-10 with 10% of the labels.",
    ],
)
def test_gains_and_other_peoples_scores_are_left_out(sentence):
    assert stated(sentence) == []


def test_a_score_keeps_its_sentence_model_split_and_unit():
    sentence = "It achieves 91.2% accuracy on the CIFAR-10 test set."
    (score,) = stated(sentence)
    assert (score.sentence, score.model, score.split) == (sentence, "WrenNet", "test")
    assert (score.printed, score.unit, score.task) == ("91.2%", "%", "Image Classification")


def test_a_sentence_has_its_own_page_and_not_that_of_its_heading():
    first = "WrenNet achieves 91.2% accuracy on CIFAR-10. "
    text = first + "On SQuAD, we obtain an F1 of 80.2."
    section = Section(heading="Results", text=text, page=3, page_turns=((len(first), 4),))
    found = stated_scores(PaperContext(replace(paper(), sections=(section,)), VOCABULARY))
    assert [(score.printed[:4], score.page) for score in found] == [("91.2", 3), ("80.2", 4)]
