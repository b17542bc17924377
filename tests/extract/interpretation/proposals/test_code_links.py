import pytest

from kg.extract.document import Document
from kg.extract.interpretation.proposals import code_urls
from kg.ontology.records import Paper

TITLE = "WrenNet: Small Steps for Large Gains"
URL = "https://github.com/example/steps"


def found(context, url=URL):
    return code_urls(Document(paper=Paper(title=TITLE), links=((url, context.format(url)),)))


@pytest.mark.parametrize(
    "context",
    [
        "Our code is available at {}.",
        "Code: {}",
        "We release our models and implementation at {}.",
        "We use three datasets. 1Code is available at {} 2https://example.org/data",
        TITLE + " Ada Lark Bo Finch {}",
    ],
)
def test_the_papers_own_code_is_found(context):
    assert found(context) == (URL,)


@pytest.mark.parametrize(
    "context",
    [
        "We use the implementation available at {}.",
        "Their code is available at {}.",
        "Our tokenizer is based on {}.",
        "1Our code is available at https://example.org/ours 2{}",
    ],
)
def test_borrowed_code_is_left_out(context):
    assert found(context) == ()


def test_a_repository_named_like_the_paper_is_its_own():
    assert found("{}", "github.com/example/wrennet") == ("https://github.com/example/wrennet",)


def test_only_web_addresses_are_given():
    assert found("Our code is available at {}.", "file:///home/code") == ()
