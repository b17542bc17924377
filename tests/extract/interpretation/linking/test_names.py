from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.interpretation.linking.names import NameIndex
from kg.extract.models.terms import Bags, digits, terms, tokens

NAMES = ["CIFAR-10", "CIFAR-100", "Mini-ImageNet 5-way (1-shot)", "Word Error Rate", "Perplexity"]


def coverage(text, name, loosely=False):
    index = NameIndex(NAMES, [["C10"], [], [], [], []], {"perplexity": ["ppl"]})
    bags = Bags.of([terms(text)])
    shares = index.loose_mentions(bags) if loosely else index.mentions(bags)[0]
    return shares[0, NAMES.index(name)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("cifar10", "CIFAR-10"),
        ("CIFAR 10", "CIFAR-10"),
        ("C10", "CIFAR-10"),
        ("miniImageNet, 5-way 1-shot", "Mini-ImageNet 5-way (1-shot)"),
    ],
)
def test_a_name_is_found_however_it_is_spaced(text, name):
    assert coverage(text, name) == pytest.approx(1)


def test_a_sibling_dataset_is_only_partly_found():
    assert 0 < coverage("CIFAR-10", "CIFAR-100") < 0.8


@pytest.mark.parametrize(("text", "name"), [("WER", "Word Error Rate"), ("PPL", "Perplexity")])
def test_abbreviations_count_only_loosely(text, name):
    assert coverage(text, name) == 0
    assert coverage(text, name, loosely=True) == pytest.approx(1)


def test_a_fraction_and_its_percentage_share_their_digits():
    assert {digits(Decimal(text)) for text in ("85.30", "85.3", "0.853")} == {"853"}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=30).filter(str.strip))
def test_any_name_can_be_indexed_and_finds_itself(name):
    index = NameIndex([name], [[]], {})
    found = index.mentions(Bags.of([terms(name)]))[0][0, 0]
    assert found == pytest.approx(1 if tokens(name) else 0)
