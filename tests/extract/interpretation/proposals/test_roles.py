import pytest

from tests.extract.interpretation.proposals.papers import claims, table

STUDY = {
    "title": "TideBench: A Benchmark for Reasoning about Tides",
    "abstract": "We introduce TideBench, a benchmark of 900 questions. We evaluate 12 models.",
}
NAMELESS = {"title": "On Learning in Small Steps", "abstract": "Small steps help."}


def comparison(*labels):
    rows = "\n".join(f"{label} | 8{number}.1" for number, label in enumerate(labels, start=3))
    return table(
        "Comparison with the state of the art on CIFAR-10.",
        "Method | Accuracy\n-\n"
        "HeronNet (Moss et al., 2021) | 80.1\nEgret (Reed and Fern, 2022) | 81.1\n"
        f"Stork (Ivy, 2023) | 82.1\n-\n{rows}",
    )


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Ours", "WrenNet"),
        ("This work", "WrenNet"),
        ("Proposed method", "WrenNet"),
        ("WrenNet (ours)", "WrenNet"),
        ("Ours (WrenNet)", "WrenNet"),
        ("Ours (large)", "WrenNet (large)"),
        ("Ours-7B", "WrenNet-7B"),
        ("Our B/16", "WrenNet B/16"),
        ("WrenNet-XL", "WrenNet-XL"),
        ("WrenNetLite", "WrenNetLite"),
        ("Linear (ours)", "WrenNet (Linear)"),
        ("Stork + WrenNet", "Stork + WrenNet"),
    ],
)
def test_an_own_row_gets_the_name_that_a_reader_would_give(label, name):
    claim = claims(comparison(label))["83.1"]
    assert (claim.role, claim.model, claim.citation) == ("own", name, None)
    assert claim.confidence >= 0.8


def test_baselines_keep_first_author_and_year():
    found = claims(comparison("Ours"))
    assert [(found[v].model, found[v].role, found[v].citation) for v in ("80.1", "81.1")] == [
        ("HeronNet", "baseline", "Moss 2021"),
        ("Egret", "baseline", "Reed 2022"),
    ]


def test_a_citation_in_the_text_is_found_for_a_bare_name():
    found = claims("We compare with CraneNet (Oak et al., 2020).", comparison("CraneNet", "Ours"))
    assert (found["83.1"].role, found["83.1"].citation) == ("baseline", "Oak 2020")


def test_a_method_without_a_name_goes_by_its_authors():
    found = claims(comparison("Ours", "Ours-small"), **NAMELESS)
    assert [found[v].model for v in ("83.1", "84.1")] == ["Lark et al.", "Lark et al. (small)"]


def test_rows_that_continue_the_own_model_add_to_it_or_cut_it_down():
    found = claims(comparison("WrenNet", "+ distillation", "w/o gating"))
    assert (found["84.1"].model, found["84.1"].role) == ("WrenNet + distillation", "own")
    assert (found["85.1"].model, found["85.1"].role) == ("WrenNet w/o gating", "ablation")


@pytest.mark.parametrize("label", ["Stork (our implementation)", "Human", "Oracle"])
def test_reruns_and_points_of_reference_are_not_own(label):
    assert claims(comparison(label, "Ours"))["83.1"].role == "baseline"


def test_an_uncited_last_row_is_own_with_less_confidence():
    guessed = claims(comparison("Deep stack"), **NAMELESS)["83.1"]
    assert guessed.role == "own"
    assert 0.5 <= guessed.confidence < 0.8


def test_a_famous_model_is_not_taken_for_the_papers_own():
    assert claims(comparison("GPT-4o"), **NAMELESS)["83.1"].role == "baseline"


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("Plover 2 Technical Report", "Plover 2 32B"),
        ("Qwen9 Technical Report", "Qwen9-32B"),
        ("Plover-70B: Scaling Up", "Plover-7B"),
        ("Deep Utterance Stacking for Dialogue", "DUS"),
    ],
)
def test_the_title_names_the_own_model(title, label):
    found = claims(comparison(label, "ResNet-50"), title=title, abstract="It is strong.")
    assert found["83.1"].role == "own"
    assert found["83.1"].confidence >= 0.75
    assert found["84.1"].role == "baseline"


def test_an_ablation_table_holds_variants_and_the_full_model():
    ablation = table("Ablation on CIFAR-10.", "Variant | Acc.\n-\nShallow | 70.2\nDeep | 83.1")
    found = claims(comparison("Ours"), ablation)
    assert (found["70.2"].model, found["70.2"].role) == ("WrenNet (Shallow)", "ablation")
    assert found["83.1"].role == "own"


def test_a_benchmark_paper_evaluates_other_peoples_models():
    results = table(
        "Accuracy of all models.",
        """Model | Neap | Spring | Overall
        -
        Human | 95.1 | 96.1 | 95.6
        -
        Closed-source models*4
        GPT-4o | 60.1 | 62.1 | 61.1
        Claude 3.5 Sonnet | 63.3 | 65.3 | 64.3
        -
        Open-source models*4
        Llama-3.1-70B | 50.5 | 52.5 | 51.5""",
    )
    found = claims(results, **STUDY)
    overall, part = found["61.1"], found["50.5"]
    assert (overall.model, overall.role, overall.kind) == ("GPT-4o", "evaluated", "aggregate")
    assert (overall.dataset, overall.metric, overall.conditions) == ("TideBench", "Accuracy", {})
    assert (part.dataset, part.part_of) == ("TideBench (Neap)", "TideBench")
    assert part.confidence >= 0.7
    assert found["95.1"].role == "baseline"


def test_a_table_without_models_is_about_the_one_in_its_caption():
    main = table("Results.", "Model | Accuracy\n-\nGPT-4o | 61.1\nGemini 2.5 Pro | 64.3")
    detail = table("Gemini 2.5 Pro by language.", "Language | Accuracy\n-\nEN | 70.4\nDE | 58.2")
    claim = claims(main, detail, **STUDY)["58.2"]
    assert (claim.model, claim.role) == ("Gemini 2.5 Pro", "evaluated")
    assert claim.dataset == "TideBench (DE)"


def test_models_as_columns_become_no_metrics():
    results = table(
        "Main results.",
        """Benchmark (Metric) | GPT-4o | Qwen2.5-72B | WrenNet
        -
        MMLU (EM) | 70.1 | 71.1 | 72.1
        DROP (3-shot F1) | 60.2 | 61.2 | 62.2""",
    )
    found = claims(results)
    assert {claim.metric for claim in found.values()} == {"Exact Match", "F1"}
    claim = found["62.2"]
    assert (claim.model, claim.role, claim.dataset) == ("WrenNet", "own", "DROP")
    assert claim.conditions == {"shots": "3"}


def test_a_method_added_to_several_base_models_keeps_them_apart():
    results = table(
        "Pass@1 on mathematical benchmarks.",
        """Method | AIME24 | MATH500
        -
        Qwen2.5-7B | 10.1 | 50.1
        + GRPO | 15.2 | 55.2
        + WrenNet (ours) | 20.3 | 60.3
        -
        Llama-3.1-8B | 5.4 | 30.4
        + GRPO | 7.5 | 35.5
        + Ours | 9.6 | 40.6""",
    )
    found = claims(results)
    assert [(found[v].model, found[v].role) for v in ("15.2", "20.3", "9.6")] == [
        ("Qwen2.5-7B + GRPO", "baseline"),
        ("Qwen2.5-7B + WrenNet", "own"),
        ("Llama-3.1-8B + WrenNet", "own"),
    ]


def test_a_base_model_in_a_group_row_is_a_condition():
    results = table(
        "Accuracy on two benchmarks.",
        """Method | GSM8K | SVAMP
        -
        Qwen2.5-7B-Instruct*3
        CoT | 70.1 | 71.1
        WrenNet | 75.2 | 76.2
        -
        Llama-3.1-8B-Instruct*3
        CoT | 60.3 | 61.3
        WrenNet | 65.4 | 66.4""",
    )
    claim = claims(results)["65.4"]
    assert (claim.model, claim.conditions) == ("WrenNet", {"backbone": "Llama-3.1-8B-Instruct"})
    assert claim.confidence >= 0.8


def test_a_tick_under_the_method_makes_a_row_own():
    results = table(
        "Accuracy on CIFAR-10.",
        r"""Model | WrenNet | Accuracy
        -
        ResNet-50 | $\times$ | 80.1
        ResNet-50 | \checkmark | 83.2""",
    )
    found = claims(results)
    assert (found["83.2"].model, found["83.2"].role) == ("ResNet-50 + WrenNet", "own")
    assert found["80.1"].role == "baseline"


def test_a_size_column_tells_models_of_one_name_apart():
    results = table("Results.", "Model | Size | MMLU\n-\nWrenNet | 7B | 60.1\nWrenNet | 70B | 75.2")
    found = claims(results)
    assert [found[v].model for v in ("60.1", "75.2")] == ["WrenNet 7B", "WrenNet 70B"]
    assert (found["7B"].metric_kind, found["75.2"].metric_kind) == ("size", "quality")
