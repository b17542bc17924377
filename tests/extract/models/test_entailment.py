import numpy as np
import pytest

from kg.extract.models import encoder
from kg.extract.models.classifiers import torch_device
from kg.extract.models.entailment import Entailment
from kg.extract.models.question import Question
from kg.extract.training.fine_tuning import LabelledPair, fine_tune
from kg.extract.training.options import DEFAULT_ENCODER
from kg.extract.training.steps import Steps
from kg.ontology.support.errors import KgError, UsageError
from tests.extract.training.toy import write_encoder

YES, NO = Question("tide", "shore; f1"), Question("rock", "shore; f1")


def test_fine_tuning_is_learned_and_survives_being_stored(tmp_path):
    base = encoder.load_encoder(str(write_encoder(tmp_path / "encoder")), 1)
    tuned, loaded = Entailment(base, 32), Entailment(base, 32)
    pairs = [LabelledPair(YES, True), LabelledPair(NO, False)] * 1500
    fine_tune(tuned, pairs, 1e-2, Steps(tmp_path / "steps"), "toy")
    loaded.apply_changes(tuned.changes())
    yes, no, again = loaded.logits([YES, NO, YES])
    assert yes == again > 1 and no < -1
    assert np.allclose([yes, no], tuned.logits([YES, NO]), atol=0.3)


def test_offline_and_without_the_encoder_the_message_says_what_to_do(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(encoder, "snapshot_download", unreachable)
    with pytest.raises(KgError, match=r"hf download made-up/encoder .*--encoder encoder"):
        encoder.load_encoder("made-up/encoder", 1)


def test_a_folder_without_an_encoder_is_named(tmp_path):
    with pytest.raises(KgError, match=f"{tmp_path}: not a usable encoder"):
        encoder.load_encoder(str(tmp_path), 1)


def test_an_unknown_device_is_a_wrong_call():
    with pytest.raises(UsageError, match="no device 'abacus'"):
        torch_device("abacus")


def test_the_default_encoder_is_asked_for_at_one_revision(monkeypatch):
    asked = []

    def unreachable(name, revision, **_):
        asked.append(revision)
        raise OSError

    monkeypatch.setattr(encoder, "snapshot_download", unreachable)
    with pytest.raises(KgError, match=r"--revision [0-9a-f]{40} ") as refusal:
        encoder.load_encoder(DEFAULT_ENCODER, 1)
    assert asked and all(f"--revision {revision} " in str(refusal.value) for revision in asked)
