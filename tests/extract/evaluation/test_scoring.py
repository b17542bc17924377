from decimal import Decimal

import pytest

from kg.extract.evaluation.corpus import Label
from kg.extract.evaluation.scoring import Prediction, measure, same_score
from kg.ontology.records import Leaderboard, LeaderboardName, Listing, PaperRecord, Result

F1 = LeaderboardName("Reading", "Tidepool", "F1")
EM = LeaderboardName("Reading", "Tidepool", "EM")


def label(name, score, printed=True):
    return Label(name, score and Decimal(score), printed)


def predicted(*scores):
    found = frozenset((name.folded(), Decimal(value)) for name, value in scores)
    return Prediction(frozenset(name for name, _ in found), found)


def tallies(prediction, labels):
    return {found.name: tuple(found.micro) for found in measure([(prediction, labels)])}


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("85.3", "85.30", True),
        ("0.853", "85.3", True),
        ("85.3", "0.853", True),
        ("85.3", "8.53", False),
        ("77.3", "77.323", False),
    ],
)
def test_scores_match_as_they_are_or_scaled_by_100(first, second, same):
    assert same_score(Decimal(first), Decimal(second)) is same


def test_names_are_compared_without_case_or_runs_of_space():
    shouted = LeaderboardName("READING", " Tidepool ", "f1")
    assert tallies(predicted((F1, "80")), [label(shouted, "80")])["TDMS"] == (1, 1, 1)


def test_a_label_is_matched_at_most_once():
    assert tallies(predicted((F1, "80"), (F1, "0.8")), [label(F1, "80")])["TDMS"] == (1, 2, 1)


def test_unprinted_leaderboards_count_only_outside_tdms_printed():
    found = tallies(
        predicted((F1, "80"), (EM, "70")), [label(F1, "80"), label(EM, "71", printed=False)]
    )
    assert found == {"TDM": (2, 2, 2), "TDMS": (1, 2, 2), "TDMS-printed": (1, 1, 1)}


def test_a_label_without_a_number_counts_only_for_tdm():
    found = tallies(predicted(), [label(F1, None, printed=False)])
    assert found == {"TDM": (0, 0, 1), "TDMS": (0, 0, 0), "TDMS-printed": (0, 0, 0)}


def test_micro_pools_the_papers_and_macro_averages_them():
    papers = [
        (predicted((F1, "1")), [label(F1, "1")]),
        (predicted(), [label(F1, "1"), label(F1, "2"), label(F1, "3")]),
    ]
    tdms = measure(papers)[1]
    assert (tdms.micro.f1, tdms.macro_f1) == (0.4, 0.5)


def test_only_listed_own_results_are_predictions():
    def result(value, **fields):
        names = {"task": "Reading", "dataset": "Tide Pool", "metric": "F1"}
        return Result(**names, printed=value, value=Decimal(value), **{"listed_as": f1} | fields)

    f1 = Listing(**F1._asdict())
    record = PaperRecord(
        source="made-up.pdf",
        leaderboards=(Leaderboard(**F1._asdict(), listed_as=f1), Leaderboard(**EM._asdict())),
        results=(result("1"), result("2", role="baseline"), result("3", listed_as=None)),
    )
    assert Prediction.of(record) == predicted((F1, "1"))
