import pytest

from kg.extract.interpretation.proposals import Vocabulary
from kg.ontology.records import CatalogEntry
from tests.extract.interpretation.proposals.papers import claims, table


def own_row(caption, *header_lines, before=(), **options):
    """The claims of the paper's own row under some headers, from left to right."""
    width = len(header_lines[-1].split("|"))
    heads = [f" | {line}" for line in header_lines[:-1]] + [f"Method | {header_lines[-1]}"]
    rival, own = ([f"{tens}{n}.5" for n in range(width)] for tens in (4, 5))
    rows = [" | ".join(["Egret (Reed, 2022)", *rival]), " | ".join(["WrenNet", *own])]
    found = claims(*before, table(caption, "\n".join([*heads, "-", *rows])), **options)
    return [found[value] for value in own]


def boards(found):
    return [(claim.dataset, claim.metric) for claim in found]


def test_datasets_above_metrics():
    found = own_row("Main results.", "SQuAD*2 | HotpotQA*2", "EM | F1 | EM | F1")
    assert boards(found) == [
        ("SQuAD1.1", "Exact Match"),
        ("SQuAD1.1", "F1"),
        ("HotpotQA", "Exact Match"),
        ("HotpotQA", "F1"),
    ]
    assert {claim.task for claim in found} == {"Question Answering"}
    assert min(claim.confidence for claim in found) >= 0.9


def test_dev_and_test_columns_differ_in_split():
    found = own_row("F1 on SQuAD.", "Dev | Test")
    assert [(c.dataset, c.metric, c.split) for c in found] == [
        ("SQuAD1.1", "F1", "dev"),
        ("SQuAD1.1", "F1", "test"),
    ]


@pytest.mark.parametrize(
    ("caption", "split"),
    [
        ("Results on the COCO validation set.", "dev"),
        ("Results on COCO test-dev.", "test"),
        ("Results on COCO with multi-scale test.", None),
        ("Test-time adaptation on COCO.", None),
        ("Results of 5-fold cross-validation on COCO.", None),
    ],
)
def test_the_caption_gives_the_split(caption, split):
    (claim,) = own_row(caption, "mAP")
    assert (claim.dataset, claim.split) == ("COCO", split)


@pytest.mark.parametrize(
    ("header", "metric"),
    [
        ("R-L", "ROUGE-L"),
        ("Top-1 Acc. (%)", "Top-1 Accuracy"),
        ("Test Accuracy", "Accuracy"),
        ("R@5", "Recall@5"),
        ("pass@1", "Pass@1"),
        ("mR@100", "mR@100"),
        ("B@4", "BLEU-4"),
        ("mIoU (ms)", "mIoU (ms)"),
        (r"F1 $\pm$ std", "F1"),
    ],
)
def test_spellings_of_a_metric_become_one(header, metric):
    assert boards(own_row("Results on ImageNet.", f"{header} | PSNR"))[0] == ("ImageNet", metric)


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        (["AIME24", "AIME 2024", "AIME'24"], "AIME 2024"),
        (["GPQA-D", "GPQA-Diamond"], "GPQA Diamond"),
        (["CIFAR10", "Cifar-10"], "CIFAR-10"),
    ],
)
def test_papers_that_spell_a_benchmark_differently_land_on_one_leaderboard(spellings, name):
    found = [own_row("Accuracy.", f"{spelling} | MMLU")[0] for spelling in spellings]
    assert set(boards(found)) == {(name, "Accuracy")}
    assert len({claim.task for claim in found}) == 1


@pytest.mark.parametrize(
    "caption",
    ["Results on TideQA.", "Results on the TideQA Dataset.", "Results on the TideQA test set."],
)
def test_a_dataset_that_no_catalogue_has_is_named_as_the_paper_names_it(caption):
    (claim,) = own_row(caption, "F1")
    assert (claim.task, claim.dataset, claim.metric) == (None, "TideQA", "F1")
    assert claim.confidence >= 0.7


def test_a_users_alias_leads_to_their_dataset():
    entry = CatalogEntry(
        task="Forecasting", dataset="Harbour Levels", metric="MAE", aliases=("HL",), origin="user"
    )
    (claim,) = own_row("Errors.", "HL", "MAE", vocabulary=Vocabulary([entry]))
    assert (claim.task, claim.dataset, claim.direction) == (
        "Forecasting",
        "Harbour Levels",
        "lower",
    )


def test_pretraining_data_is_not_the_dataset():
    (claim,) = own_row("Models pre-trained on ImageNet and fine-tuned on CIFAR-10.", "Accuracy")
    assert claim.dataset == "CIFAR-10"


@pytest.mark.parametrize("caption", ["Results on BEV segmentation.", "Results on Multiple Seeds."])
def test_ordinary_words_are_no_datasets(caption):
    assert own_row(caption, "mIoU")[0].dataset is None


def test_benchmarks_without_a_stated_metric_get_their_usual_one():
    found = own_row("Main results.", "MMLU | GSM8K | HumanEval | TideBench | Avg.")
    assert boards(found) == [
        ("MMLU", "Accuracy"),
        ("GSM8K", "Accuracy"),
        ("HumanEval", "Pass@1"),
        ("TideBench", "Score"),
        (None, "Average Score"),
    ]
    assert found[0].confidence > found[3].confidence >= 0.5


def test_a_caption_pairs_metrics_with_datasets():
    caption = "We report avg@32 for AIME24 and AMC23, and pass@1 for the other benchmarks."
    assert boards(own_row(caption, "AIME24 | AMC23 | MATH500")) == [
        ("AIME 2024", "Avg@32"),
        ("AMC 2023", "Avg@32"),
        ("MATH-500", "Pass@1"),
    ]


def test_a_category_above_benchmarks_is_no_subset():
    found = own_row("Accuracy (%).", "Knowledge*2 | Math*2", "MMLU | GPQA | GSM8K | SVAMP")
    assert [claim.dataset for claim in found] == ["MMLU", "GPQA", "GSM8K", "SVAMP"]


def test_classes_are_subsets_beside_their_mean():
    found = own_row("Per-class results (mIoU) on Cityscapes.", "road | sky | car | bus | mIoU")
    assert boards(found)[::4] == [("Cityscapes (road)", "IoU"), ("Cityscapes", "mIoU")]
    assert found[0].part_of == "Cityscapes"


def test_initials_beside_an_average_are_subsets_and_no_metrics():
    found = own_row("Accuracy on MMBench.", "FP | AR | CP | Overall")
    assert boards(found)[1::2] == [("MMBench (AR)", "Accuracy"), ("MMBench", "Accuracy")]
    assert [claim.kind for claim in found[2:]] == ["measured", "aggregate"]


def test_corruptions_belong_to_the_corrupted_dataset():
    found = own_row("Accuracy on CIFAR-10 and CIFAR-10-C.", "Gaussian noise | Snow")
    assert [c.dataset for c in found] == ["CIFAR-10-C (Gaussian noise)", "CIFAR-10-C (Snow)"]


def test_the_direction_of_retrieval_is_part_of_the_metric():
    found = own_row("Results on MSR-VTT.", "Text-to-Video*2", "R@1 | R@5")
    assert boards(found)[0] == ("MSR-VTT", "Text-to-Video Recall@1")


def test_an_abbreviation_in_the_caption_is_resolved():
    found = own_row("F1 scores. HQA: HotpotQA.", "HQA | SQuAD")
    assert boards(found) == [("HotpotQA", "F1"), ("SQuAD1.1", "F1")]


def test_shots_and_named_settings_are_conditions():
    (shots, _) = own_row("Accuracy on ImageNet.", "5-way 1-shot | 5-way 5-shot")
    (noise, _) = own_row("PSNR on ImageNet.", "Noise level*2", "low=15 | high=25")
    assert shots.conditions == {"shots": "1", "ways": "5"}
    assert (noise.dataset, noise.conditions) == ("ImageNet", {"noise level": "low=15"})


def test_an_arrow_gives_a_new_metric_its_direction():
    found = own_row("Results on COCO.", r"FID | Wobble $\downarrow$ | Lat. (ms)")
    assert (found[1].metric, found[1].direction) == ("Wobble", "lower")
    assert found[2].unit == "ms"


def test_a_gain_is_told_from_a_score():
    score, gain = own_row("Accuracy on CIFAR-10.", r"Accuracy | $\Delta$")
    assert (score.kind, gain.kind) == ("measured", "difference")
    assert gain.confidence < score.confidence


def test_bolding_shows_that_top_1_is_an_error():
    text = "Model | Top-1\n-\nEgret | 30.1\nStork | 28.2\nWrenNet | \\textbf{24.3}"
    assert claims(table("Results on ImageNet.", text))["24.3"].metric == "Top-1 Error"


def test_statistics_and_hyperparameters_are_no_scores():
    statistics = table("Dataset statistics.", "Dataset | Train | Test\n-\nSQuAD | 8,000 | 900")
    results = table(
        "Results on SQuAD.", "Model | Epochs | F1\n-\nEgret | 20 | 70.1\nOurs | 30 | 75.2"
    )
    found = claims(statistics, results)
    assert [text for text, claim in found.items() if claim.is_score] == ["70.1", "75.2"]
    assert found["75.2"].conditions == {"epochs": "30"}


def test_a_table_that_repeats_a_score_is_on_the_same_leaderboard():
    main = table("Results.", "Model | SQuAD F1 | HotpotQA F1\n-\nOurs | 75.2 | 61.8")
    ablation = table("Ablation.", "Variant | F1\n-\nFull model | 61.8\nw/o gating | 55.4")
    assert claims(main, ablation)["55.4"].dataset == "HotpotQA"


def test_a_chance_repeat_does_not_overrule_a_header():
    main = table("Results.", "Model | SQuAD F1\n-\nOurs | 61.8\nEgret | 50.1")
    other = table("F1.", "Model | HotpotQA | tide logs\n-\nOurs | 70.3 | 61.80")
    assert claims(main, other)["61.80"].dataset == "tide logs"


def test_a_dataset_may_be_spelled_like_a_language_code():
    entry = CatalogEntry(task="Sentiment Analysis", dataset="MR", metric="Accuracy", papers=20)
    found = own_row("Accuracy.", "MR | SST-2", vocabulary=Vocabulary([entry]))
    assert (found[0].dataset, found[0].task) == ("MR", "Sentiment Analysis")
    assert found[0].confidence >= 0.8


def test_columns_that_read_the_same_lose_confidence():
    assert max(claim.confidence for claim in own_row("Results on SQuAD.", "F1 | F1")) < 0.5


def test_an_impossible_percentage_loses_confidence():
    found = claims(table("Accuracy on CIFAR-10.", "Model | Acc.\n-\nEgret | 70.1\nOurs | 752.4"))
    assert found["752.4"].confidence < 0.5 < found["70.1"].confidence


def test_single_and_ensemble_columns_are_conditions_and_no_subsets():
    found = own_row("Results on SQuAD.", "Single Model*2 | Ensemble*2", "EM | F1 | EM | F1")
    assert {claim.dataset for claim in found} == {"SQuAD1.1"}
    assert [claim.conditions for claim in found[1:3]] == [{}, {"ensemble": "yes"}]


def test_sub_and_superscripts_of_ap_give_its_region_and_cutoff():
    found = own_row("Results on COCO.", "AP bb | AP b75 | AP 50 mask | AP m50 | AP M")
    names = ["box AP", "box AP75", "mask AP50", "mask AP50", "APM"]
    assert [claim.metric for claim in found] == names


@pytest.mark.parametrize(
    ("aside", "dataset"), [("(AIME 2024)", "AIME 2024"), ("(Reed 2024)", None)]
)
def test_a_dataset_with_its_year_is_no_citation(aside, dataset):
    (claim,) = own_row(f"Evaluation on the test set {aside}.", "Accuracy")
    assert claim.dataset == dataset


def test_a_dataset_with_metrics_of_its_own_does_not_get_that_of_the_rest():
    caption = "For SQuAD, we report EM and F1. For all others, we report accuracy."
    squad, other = own_row(caption, "SQuAD | CIFAR-10")
    assert squad.metric in ("Exact Match", "F1") and other.metric == "Accuracy"


def test_dataset_in_the_corner_may_head_the_columns():
    text = "Dataset | CIFAR-10 | ImageNet \n - \n Egret | 41.5 | 42.5 \n Stork | 51.5 | 52.5"
    claim = claims(table("Accuracy.", text))["52.5"]
    assert (claim.model_label, claim.dataset) == ("Stork", "ImageNet")


def test_a_table_of_training_settings_has_no_scores():
    assert not own_row("ImageNet fine-tuning settings.", "Stage A | Stage B")[0].is_score


@pytest.mark.parametrize(
    ("caption", "header", "expected"),
    [
        ("Cost of inference.", "Latency (ms)", True),
        ("Scaling.", "Val. Loss", True),
        ("Cost of inference on ImageNet.", "Latency (ms)", False),
        ("Main results.", "Accuracy", False),
    ],
)
def test_a_speed_or_loss_without_a_dataset_is_of_the_papers_own_setup(caption, header, expected):
    assert own_row(caption, header)[0].is_own_setup == expected
