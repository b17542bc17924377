import pytest

from kg.api.graph import open_store
from kg.review.reviewer import Reviewer
from tests.made_up import library


@pytest.fixture
def graph():
    with open_store(":memory:") as opened:
        opened.add_all(library())
        yield opened


@pytest.fixture
def reviewer(graph):
    return Reviewer(graph, "tester")
