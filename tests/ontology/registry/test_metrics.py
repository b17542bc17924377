import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.ontology.registry.metrics import (
    canonical_metric,
    is_error_rate,
    metric_direction,
    metric_kind,
)


@pytest.mark.parametrize(
    "spellings",
    [
        ["Acc.", "Accuracy (%)", "Percentage correct", "% Test Accuracy", "ACC ↑"],
        ["R-L", "ROUGE-L", "Rouge L"],
        ["R-1", "ROUGE-1", "rouge1"],
        ["R@1", "Recall@1", "Recall @ 1"],
        ["PPL", "Test perplexity", "Validation perplexity"],
        ["F_{1}", "F1-score", "F-measure"],
        ["Word Error Rate (WER)", "WER (%)"],
        ["Top-1", "Acc@1", "Top 1 Accuracy", "top-1 acc. (%)"],
        ["AP^{50}", "AP50", "AP@50"],
        ["#Params (M)", "Number of params"],
    ],
)
def test_spellings_of_a_metric_share_a_key(spellings):
    assert len({canonical_metric(name) for name in spellings}) == 1


def test_different_metrics_keep_different_keys():
    names = ["R@1", "R@10", "ROUGE-1", "Rank-1", "AP", "AP50", "mAP", "F1", "Macro F1", "F0.5"]
    names += ["Top-1 Accuracy", "Top-5 Accuracy", "Top-1 Error", "MPJPE", "PA-MPJPE", "Test"]
    assert len({canonical_metric(name) for name in names}) == len(names)


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        ("Test perplexity", "lower"),
        ("Top-1 Error Rate", "lower"),
        ("FID score", "lower"),
        ("text-to-video Median Rank", "lower"),
        ("BSQ-rate over PSNR", "lower"),
        ("Rank-1", "higher"),
        ("TAR @ FPR=1e-4", "higher"),
        ("Restaurant (Acc)", "higher"),
        ("Speed (FPS)", "higher"),
        ("Wobble ↓", "lower"),
        ("1 - LPIPS", None),
        ("MR", None),
        ("ASR", None),
        ("Overall", None),
        ("Accuracy / Error", None),
        ("What it is", None),
    ],
)
def test_direction_is_given_only_where_the_name_settles_it(name, direction):
    assert metric_direction(name) == direction


def test_sizes_and_speeds_are_not_quality():
    names = ["GFLOPs", "Params (M)", "FPS", "Inference Time (ms)", "Mean Speed Error", "BLEU"]
    kinds = ["size", "size", "speed", "speed", "quality", "quality"]
    assert [metric_kind(name) for name in names] == kinds


def test_only_the_complement_of_accuracy_is_an_error_rate():
    assert all(map(is_error_rate, ["Percentage error", "Top-5 err. (%)", "Test Error"]))
    assert not any(map(is_error_rate, ["WER", "Mean absolute error", "Error (mm)", "Accuracy"]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=40))
def test_any_name_is_answered(name):
    assert metric_direction(name) in ("higher", "lower", None)
    assert canonical_metric(name) == canonical_metric(f" {name} ")
