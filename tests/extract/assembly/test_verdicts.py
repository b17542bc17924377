from dataclasses import replace
from decimal import Decimal

import pytest

from kg.extract.assembly.verdicts import DISPUTED, in_linked_series, in_new_series, leading
from kg.extract.interpretation import Claim


def claim(model, role):
    return Claim(
        table=0, cell=0, is_score=True, model=model, role=role, confidence=0.9, role_confidence=0.9
    )


def confidences(*rows, lower_is_better=False):
    claims = [claim(model, role) for model, role, _ in rows]
    values = [Decimal(value) for _, _, value in rows]
    leads = leading(claims, values, lower_is_better=lower_is_better)
    return [in_new_series(c, leads=x).confidence for c, x in zip(claims, leads, strict=True)]


@pytest.mark.parametrize(
    ("lower_is_better", "expected"), [(False, [0.9, DISPUTED, 0.9]), (True, [0.9, 0.9, DISPUTED])]
)
def test_only_the_best_own_model_of_a_new_series_is_sure(lower_is_better, expected):
    rows = ("Wren", "baseline", 9), ("Heron-lite", "own", 5), ("Heron", "own", 7)
    assert confidences(*rows, lower_is_better=lower_is_better) == expected


def test_the_best_own_model_is_sure_under_each_condition():
    rows = ("Wren", "baseline", 3), ("Heron", "own", 5), ("Heron", "own", 7)
    assert confidences(*rows) == [0.9, 0.9, 0.9]


def test_an_own_model_compared_only_with_its_ablations_is_not_sure():
    assert confidences(("Heron", "own", 7), ("no gate", "ablation", 5)) == [DISPUTED, 0.9]


def test_a_cell_on_which_ranker_and_rules_disagree_is_not_sure():
    uncited = replace(claim("Wren", "baseline"), role_confidence=0.85)
    verdict = in_linked_series(uncited, own=0.95, series=0.95)
    assert (verdict.role, verdict.confidence) == ("own", DISPUTED)


def test_a_sure_baseline_stays_one_whatever_the_ranker_says():
    assert in_linked_series(claim("Human", "baseline"), own=0.95, series=0.95).role == "baseline"
