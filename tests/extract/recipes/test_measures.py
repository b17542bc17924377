from decimal import Decimal

import pytest

from kg.extract.evaluation.corpus import Label
from kg.extract.recipes.measures import published_measures
from kg.extract.recipes.paper_lists import ranked_papers
from kg.ontology.records import Leaderboard, LeaderboardName, Listing, PaperRecord, Result

F1 = LeaderboardName("Answering", "Quiz", "F1")
EM = LeaderboardName("Answering", "Quiz", "EM")
BLEU = LeaderboardName("Translation", "News", "BLEU")


def listed(name):
    return {**name._asdict(), "listed_as": Listing(**name._asdict())}


def record(*names, scores=(), confidence=0.9):
    return PaperRecord(
        source="",
        leaderboards=tuple(Leaderboard(**listed(x), confidence=confidence) for x in names),
        results=tuple(
            Result(**listed(name), printed=text, value=Decimal(text), confidence=sure)
            for name, text, sure in scores
        ),
    )


def labels(*names, score="80"):
    return [Label(name, score and Decimal(score), True) for name in names]


def figures(*papers):
    return {measure.name: measure.figures() for measure in published_measures(papers)}


def counts(found):
    return found["right"], found["predicted"], found["labelled"]


def test_unknown_is_a_label_and_predicting_it_wrongly_always_counts():
    found = figures(
        (record(), []),
        (record(BLEU), []),
        (record(), labels(BLEU)),
        (record(F1), labels(F1, EM)),
    )
    assert counts(found["TDM with Unknown"]) == (2, 4, 5)
    assert counts(found["TDM"]) == (1, 2, 3)


def test_a_paper_that_failed_is_not_right_about_unknown():
    found = figures((PaperRecord(source="", error="damaged"), []))
    assert counts(found["TDM with Unknown"]) == (0, 0, 1)


def test_macro_averages_run_over_papers_and_over_leaderboards():
    found = figures(*[(record(F1), labels(F1))] * 3, (record(F1), labels(BLEU)))["TDM"]
    assert found["f1"] == found["macro_f1"] == 75
    assert found["class_macro_f1"] == pytest.approx(100 * (6 / 7 + 0) / 2)


def test_task_dataset_and_metric_are_judged_alone():
    found = figures((record(F1, BLEU), labels(EM)))
    assert [counts(found[part]) for part in ("TDM", "Task", "Dataset", "Metric")] == [
        (0, 2, 1),
        (1, 2, 1),
        (1, 2, 1),
        (0, 2, 1),
    ]


def test_scores_are_counted_all_or_one_a_leaderboard():
    scores = [(F1, "0.80", 0.6), (F1, "79", 0.9), (EM, "80", 0.7)]
    found = figures((record(F1, EM, scores=scores), labels(F1, EM) + labels(BLEU, score=None)))
    assert counts(found["TDMS"]) == (2, 3, 2)
    assert counts(found["TDMS, one score each"]) == (1, 2, 3)


def test_papers_are_ranked_by_confidence():
    (ranked,) = ranked_papers(
        [
            (record(F1, confidence=0.6), labels(BLEU)),
            (record(F1, confidence=0.7, scores=[(F1, "80", 1)]), labels(F1)),
            (record(F1, confidence=0.8), labels(EM)),
            (record(F1, confidence=0.9, scores=[(F1, "81", 1)]), labels(F1)),
            (record(), labels(F1)),
        ]
    )
    assert ranked.precisions == [1, 2 / 3, 2 / 5, 2 / 10]
    assert (ranked.predicted, ranked.right_scores, ranked.wrong_tasks) == (4, 1, 1)
