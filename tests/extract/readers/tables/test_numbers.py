from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.readers.tables.numbers import parse_number

seeded = settings(derandomize=True, deadline=None, database=None)
scores = st.decimals(min_value=0, max_value=999, places=2)


@pytest.mark.parametrize(
    ("text", "value", "others"),
    [
        ("93.50", "93.50", {}),
        ("91.2±0.3", "91.2", {"spread": "0.3"}),
        ("23.3 ± 6.7", "23.3", {"spread": "6.7"}),
        ("91.2 +/- .3", "91.2", {"spread": "0.3"}),
        ("91.2_{±0.3}", "91.2", {"spread": "0.3"}),
        ("91.2_{0.3}", "91.2", {"spread": "0.3"}),
        ("91.2 (0.3)", "91.2", {"spread": "0.3"}),
        ("94.740.25", "94.74", {"spread": "0.25"}),
        ("0.4050.157", "0.405", {"spread": "0.157"}),
        ("21.85%0.38%", "21.85", {"spread": "0.38", "unit": "%"}),
        ("76.5%", "76.5", {"unit": "%"}),
        ("76.5 ± 0.2%", "76.5", {"spread": "0.2", "unit": "%"}),
        (".853", "0.853", {}),
        ("1,234", "1234", {}),
        ("1 234 567", "1234567", {}),
        ("91,2", "91.2", {}),
        ("1.234,5", "1234.5", {}),
        ("24M", "24", {"unit": "M"}),
        ("3.1x", "3.1", {"unit": "×"}),
        ("1e-3", "0.001", {}),
        ("2.5×10^{−2}", "0.025", {}),
        ("10^{-3}", "0.001", {}),
        ("45.1 (+2.3)", "45.1", {"change": "2.3"}),
        ("45.1^{↓0.4}", "45.1", {"change": "-0.4"}),
        ("(+3.4) 50.9", "50.9", {"change": "3.4"}),
        ("28.1M (+3.8M, 15%)", "28.1", {"unit": "M"}),
        ("−0.7", "-0.7", {}),
        ("88.1 [12]", "88.1", {}),
        ("74.6 (90.6)", "74.6", {}),
    ],
)
def test_printed_forms(text, value, others):
    number = parse_number(text)
    assert str(number.value) == value
    found = {name: getattr(number, name) for name in ("spread", "change", "unit")}
    assert {name: str(part) for name, part in found.items() if part is not None} == others


@pytest.mark.parametrize(
    ("text", "mark"),
    [("93.5†", "†"), ("93.5^{2}", "2"), ("93.5²", "2"), ("*93.5", "*"), ("93.5^{∗∗}", "**")],
)
def test_a_mark_never_joins_the_number(text, mark):
    number = parse_number(text)
    assert (number.text, number.value, number.marks) == ("93.5", Decimal("93.5"), (mark,))


@pytest.mark.parametrize(
    "text",
    ["", "-", "ResNet-50", "3D", "10-20", "0.2-0.8", "224×224", "1, 2, 3", "1st", "10.10.2020"],
)
def test_names_ranges_and_lists_are_no_numbers(text):
    assert parse_number(text) is None


def test_gains_are_signed_and_negative_numbers_are_not():
    assert [parse_number(text).signed for text in ("+1.2", "↓1.2", "-1.2")] == [True, True, False]


@seeded
@given(scores, scores, st.sampled_from(["±", " ± ", " +- "]), st.sampled_from(["", "†", "^{a}"]))
def test_mean_and_spread_come_back_as_printed(mean, spread, sign, mark):
    number = parse_number(f"{mean}{sign}{spread}{mark}")
    assert (str(number.value), str(number.spread)) == (str(mean), str(spread))


@seeded
@given(st.integers(0, 10**12))
def test_thousands(whole):
    assert parse_number(f"{whole:,}").value == whole


@settings(seeded, max_examples=400)
@given(st.text("0123456789.,±+-−%()[]^_{}e×† Mk/", max_size=20), st.booleans())
def test_any_text_gives_a_finite_number_or_none(text, decimal_comma):
    number = parse_number(text, decimal_comma)
    assert number is None or number.value.is_finite()
