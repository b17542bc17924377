import pytest

from kg.extract.readers import read_document
from kg.extract.recipes.ablation import NOTHING, SIGNALS, Ablation
from kg.extract.settings import Settings


@pytest.fixture(scope="module")
def ablation():
    return Ablation(Settings(min_confidence=0))


@pytest.fixture(scope="module")
def document(pytestconfig):
    return read_document(pytestconfig.rootpath / "samples" / "sources" / "compass-distillation.tex")


@pytest.fixture(scope="module")
def records(ablation, document):
    return dict(ablation.without_each(document, "paper"))


def test_with_nothing_knocked_out_it_is_the_default_pipeline(ablation, document, records):
    assert tuple(records) == SIGNALS
    assert records[NOTHING] == ablation.extract(document, "paper")


def test_each_knock_out_reaches_the_results(records):
    # Whether a classifier is asked, or a made-up score was seen before, is up to the model.
    optional = {NOTHING, "DocTAET-TDM", "SC-DM", "both classifiers", "copied scores"}
    assert {signal for signal in SIGNALS if records[signal] == records[NOTHING]} <= optional
    assert any(result.evidence.bold for result in records[NOTHING].results)
    assert not any(result.evidence.bold for result in records["bold"].results)


def test_the_command_has_a_row_for_each_signal(measured, solar):
    rows = measured(solar, "--ablation", "--unseen", "--sample", 1)
    assert tuple(rows) == SIGNALS
    assert set(rows[NOTHING]) == {"without", "TDM", "TDMS", "TDMS-printed"}
