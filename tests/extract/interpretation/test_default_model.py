"""How the default model reads small papers, whose results are made up."""

from pathlib import Path

import pytest

import kg
from kg.extract.pipeline import Extractor
from kg.extract.settings import Settings
from tests.extract.interpretation.proposals.papers import paper, table

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def extractor():
    return Extractor(Settings())


@pytest.fixture(scope="module")
def read(extractor):
    """The own results of a paper with these parts, by their printed numbers."""

    def own(*parts, **front):
        record = extractor.extract(paper(*parts, **front), "paper")
        return {result.printed: result for result in record.results if result.role == "own"}

    return own


def own_in(name):
    return [r for r in kg.extract_paper(HERE / f"{name}.tex").results if r.role == "own"]


def compared(caption, header, *values):
    rows = zip((r"Gull \cite{gull}", r"Tern \cite{tern}", "WrenNet (ours)"), values, strict=True)
    return table(caption, "\n".join([f"Model | {header}", "-", *(f"{x} | {y}" for x, y in rows)]))


def test_the_plainest_table_is_on_the_dataset_that_it_names():
    record = kg.extract_paper(HERE / "squad-plain.tex")
    assert {(r.benchmark, r.metric, r.printed) for r in record.results if r.role == "own"} == {
        ("SQuAD1.1", "Exact Match", "76.5"),
        ("SQuAD1.1", "F1", "85.9"),
    }
    assert {board.dataset for board in record.leaderboards} == {"SQuAD1.1"}


def test_a_caption_gives_each_dataset_its_shots():
    shots = {result.benchmark: result.conditions for result in own_in("shots-caption")}
    assert shots == {"MMLU": {"shots": "5"}, "GSM8K": {"shots": "8"}}


def test_a_caption_gives_the_split_whatever_the_models_were_trained_on():
    assert [result.split for result in own_in("split-in-caption")] == ["test", "test"]


def test_stated_scales_meet_in_one_ranking():
    with kg.open_store(":memory:") as store:
        store.add_all(kg.extract_paper(HERE / f"scale-{top}.tex") for top in ("hundred", "ten"))
        assert [row.printed for row in store.leaderboard("QuillBench")] == ["8.31", "70.4"]


def test_spellings_of_one_benchmark_meet(read):
    tables = (
        compared("Results on ImageNet.", "Top-1", "76.1", "77.3", "79.5"),
        compared("Results on ImageNet-1k val.", "Acc@1", "76.1", "77.3", "79.5"),
        compared("Results on ILSVRC 2012.", "top-1 error", "23.9", "22.7", "20.5"),
    )
    results = [result for each in tables for result in read(each).values()]
    assert [result.ranking for result in results] == ["imagenet/dev/accuracy"] * 3
    assert "Unspecified" not in {result.task for result in results}


@pytest.mark.parametrize(
    ("caption", "header"),
    [
        ("Accuracy on two test sets.", "CIFAR-10 | CIFAR-10.1"),
        ("Pass@1 of code generation.", "HumanEval | HumanEval+"),
        ("BLEU on WMT14.", "En-De | De-En"),
        ("Results on WMT16.", "En→Ro | Ro→En"),
        ("Results on COCO.", "box AP | mask AP"),
        ("F1 on SQuAD.", "Dev | Test"),
        ("Top-1 accuracy on ImageNet.", "Zero-shot | Fine-tuned"),
    ],
)
def test_near_things_stay_apart(read, caption, header):
    results = read(compared(caption, header, "36.1 | 31.2", "37.3 | 33.4", "39.5 | 35.6"))
    assert len({results[printed].ranking for printed in ("39.5", "35.6")} - {None}) == 2


def test_abbreviated_headers_are_the_datasets_of_the_text_and_an_own_row_has_no_holes(read):
    text = "We evaluate on HellaSwag, PIQA, Winogrande and BoolQ."
    values = ("37.0 | 68.9 | 54.8 | 60.0", "38.5 | 70.0 | 53.9 | 59.1", "42.9 | 71.5 | 59.3 | 61.5")
    results = read(text, compared("Zero-shot accuracy.", "HS | PQ | WGe | BQ", *values))
    assert [r.benchmark for r in results.values()] == ["HellaSwag", "PIQA", "WinoGrande", "BoolQ"]
    assert {(r.metric, r.protocol, r.model) for r in results.values()} == {
        ("Accuracy", None, "WrenNet")
    }


def test_a_method_in_the_columns_is_own_on_each_base_model(read):
    rows = """Model | FP16 | GPTQ | WrenNet
    -
    LLaMA-7B | 73.5 | 71.2 | 72.8
    LLaMA-13B | 76.1 | 74.9 | 75.7
    OPT-13B | 68.6 | 66.3 | 67.9"""
    results = read(table("Accuracy of quantised models on LAMBADA.", rows))
    assert {x: r.conditions for x, r in results.items() if "WrenNet" in r.model} == {
        "72.8": {"backbone": "LLaMA-7B"},
        "75.7": {"backbone": "LLaMA-13B"},
        "67.9": {"backbone": "OPT-13B"},
    }


def test_a_speed_is_no_score_of_quality(read):
    values = ("41.2 | 30.5", "43.0 | 52.4", "46.5 | 78.1")
    results = read(compared("Object detection on COCO.", "mAP | FPS", *values))
    assert results["46.5"].ranking == "coco/dev/box-ap"
    assert "78.1" not in results or results["78.1"].metric == "FPS"


def test_a_table_that_gave_few_results_is_reported():
    record = kg.extract_paper(HERE / "squad-plain.tex", min_confidence=1)
    assert record.warnings == ("Table 1: 0 of 6 numbers became results",)


def test_conditions_come_from_the_caption_and_from_columns_that_hold_no_scores(read):
    header = "Ratio | HellaSwag (10) | PIQA (0)"
    values = ("27.0% | 56.4 | 71.2", "26.4% | 50.2 | 66.2", "27.1% | 58.0 | 72.4")
    caption = "Accuracy of pruned LLaMA-2 7B in int4, with the number of shots in brackets."
    assert read(compared(caption, header, *values))["58.0"].conditions == {
        "backbone": "LLaMA-2 7B",
        "precision": "int4",
        "ratio": "27.1%",
        "shots": "10",
    }


def test_a_word_above_datasets_is_no_condition(read):
    rows = r"""Model | Reasoning*2 | Code
     | PIQA | HellaSwag | MBPP
    -
    Gull \cite{gull} | 71.2 | 56.4 | 20.1
    WrenNet (ours) | 72.4 | 58.0 | 24.3"""
    assert [result.conditions for result in read(table("Results.", rows)).values()] == [{}] * 3
