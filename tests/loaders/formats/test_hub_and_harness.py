import json
import sys
from decimal import Decimal

import pytest
import yaml
from huggingface_hub import ModelCard, parse_eval_result_entries
from hypothesis import given
from hypothesis import strategies as st

from kg.api.graph import open_store
from kg.api.imports import read_file
from kg.loaders.formats.benchmarks import find_benchmark
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.placement import RANKED_ROLES
from kg.ontology.support.errors import KgError, UsageError
from tests.made_up import QUICK, library, record, result, store_of

GSM8K = {"task": "Mathematical Reasoning", "dataset": "GSM8K", "metric": "Accuracy"}
HELLASWAG = {"task": "Commonsense Reasoning", "dataset": "HellaSwag", "metric": "Accuracy"}
SOLVER = record(
    9,
    result("Solver", "71.25", **GSM8K, conditions={"shots": "8"}),
    result("Solver", "0.5%", **HELLASWAG, unit="%", split=None),
    result("Solver", "12.5", **{**GSM8K, "metric": "Latency"}),
)
CARD = """---
license: mit
model-index:
- name: tiny
  results:
  - task: {type: text-generation, name: Text Generation}
    dataset:
      name: AI2 Reasoning Challenge (25-Shot)
      type: ai2_arc
      config: ARC-Challenge
      split: test
      args: {num_few_shot: 25}
    metrics:
    - {type: acc_norm, value: 41.5, name: normalized accuracy}
    source: {url: "https://example.org/board", name: Open LLM Leaderboard}
  - task: {type: automatic-speech-recognition}
    dataset: {name: Common Voice 11.0, type: mozilla-foundation/common_voice_11_0, config: hi}
    metrics:
    - {type: wer, value: "20.0 ± 1.2"}
    - {type: cer, value: n/a}
  - task: {type: text-classification}
    metrics: [{type: accuracy, value: 0.9}]
---
| Model | Paper |
|---|---|
"""
RUN = {
    "results": {
        "hellaswag": {
            "alias": "hellaswag",
            "sample_len": 10042,
            "acc,none": 0.5712009559848635,
            "acc_stderr,none": 0.004938,
            "acc_norm,none": 0.76,
            "acc_norm_stderr,none": "N/A",
        },
        "gsm8k_cot": {"exact_match,strict-match": 0.008},
        "mmlu": {"acc,none": 0.45},
        "mmlu_anatomy": {"acc,none": 0.5},
        "truthfulqa_mc2": {"acc,none": 0.39},
        "wikitext": {"bits_per_byte,none": 0.61},
        "piqa": {"acc,none": 1.0},
    },
    "group_subtasks": {"mmlu": ["mmlu_anatomy"], "hellaswag": []},
    "configs": {
        "hellaswag": {"dataset_path": "Rowan/hellaswag", "validation_split": "validation"},
        "mmlu_anatomy": {"dataset_path": "cais/mmlu", "dataset_name": "anatomy"},
        "wikitext": {
            "dataset_path": "EleutherAI/wikitext_document_level",
            "dataset_name": "wikitext-2-raw-v1",
        },
    },
    "n-shot": {"hellaswag": 10, "mmlu_anatomy": 5},
    "n-samples": {"piqa": {"original": 1838, "effective": 10}},
    "config": {"model": "hf", "model_args": "pretrained=me/tiny,dtype=float16"},
    "date": 1718000000.5,
}


@pytest.fixture(scope="module")
def graph():
    with store_of(*library(), SOLVER) as opened:
        yield opened


def read(path):
    contents = read_file(path)
    return [r for a in contents.arrivals for r in a.record.results], contents


def essence(results):
    ranking_of = shipped_registry().ranking_of
    return {
        (
            ranking_of(r.leaderboard).on_split(r.split).id,
            r.model,
            r.value,
            r.spread,
            repr(r.conditions),
        )
        for r in results
    }


def results_of(graph):
    return [result for stored in graph.records() for result in stored.results]


@pytest.mark.parametrize("name", ["all.parquet", "all.yaml", "cards"])
def test_an_export_comes_back_with_equal_values(graph, tmp_path, name):
    graph.export(tmp_path / name, "hub" if name == "cards" else None)
    expected = results_of(graph)
    if name != "all.parquet":
        expected = [r for r in expected if r.role in RANKED_ROLES and r.kind != "difference"]
    with open_store(":memory:") as other:
        assert other.import_file(tmp_path / name).warnings == ()
        assert essence(results_of(other)) == essence(expected)
        assert other.find_paper("2001.00009")


def test_the_hubs_own_parsers_read_the_export(graph, tmp_path):
    graph.export(tmp_path / "cards", "hub")
    (folder,) = (tmp_path / "cards/2001.00009").iterdir()
    card = ModelCard.load(folder / "README.md").data
    assert (card.model_name, card.eval_results[0].dataset_type) == ("Solver", "openai/gsm8k")
    file = folder / ".eval_results/gsm8k.yaml"
    (entry,) = parse_eval_result_entries(yaml.safe_load(file.read_text()))
    assert (entry.value, entry.source_url) == (71.25, "https://arxiv.org/abs/2001.00009")
    (back,), _ = read(file)
    assert (back.model, back.value, back.conditions) == ("Solver", 71.25, {"shots": "8"})
    assert back.leaderboard._asdict() == GSM8K
    with pytest.raises(UsageError, match="not empty"):
        graph.export(folder, "hub")


def test_parquet_has_types(graph, tmp_path):
    from pyarrow import parquet

    graph.export(tmp_path / "all.parquet")
    row = parquet.read_table(tmp_path / "all.parquet").to_pylist()[0]
    assert (row["value"], row["page"], row["authors"][0]) == (81.5, 3, "First Author")


def test_parquet_without_its_extra(graph, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "kg.loaders.formats.results_parquet", raising=False)
    with pytest.raises(UsageError, match=r"pip install 'leaderboard-kg\[parquet\]'"):
        graph.export(tmp_path / "all.parquet")
    assert not any(tmp_path.iterdir())


def test_a_model_card(tmp_path):
    (tmp_path / "README.md").write_text(CARD, "utf-8", newline="\r\n")
    (arc, speech), contents = read(tmp_path / "README.md")
    assert (arc.dataset, arc.metric, arc.value) == ("ARC-Challenge", "Accuracy", Decimal("41.5"))
    assert arc.conditions == {"normalized": "yes", "shots": "25"}
    assert (speech.dataset, speech.metric) == ("Common Voice 11.0 (hi)", "WER")
    assert speech.spread == Decimal("1.2")
    assert contents.arrivals[0].record.paper.title == "Model card of tiny"
    assert [warning.endswith("without 'dataset'") for warning in contents.warnings] == [True]


def test_eval_results_take_their_model_from_the_folder(tmp_path):
    text = "- {dataset: {id: Idavidrein/gpqa, task_id: diamond}, value: 41.2, notes: no tools}"
    file = tmp_path / "models--me--tiny/snapshots/abc/.eval_results/gpqa.yaml"
    file.parent.mkdir(parents=True)
    for path in (file, tmp_path / "gpqa.yaml"):
        path.write_text(text)
    (found,), _ = read(file)
    assert (found.model, found.dataset, found.metric) == ("me/tiny", "GPQA Diamond", "Accuracy")
    with pytest.raises(KgError, match="names no model"):
        read(tmp_path / "gpqa.yaml")


def test_aliases_cannot_blow_a_card_up(tmp_path):
    text = f"m: &m [&a {{}}{', *a' * 999}]\nr: &r [&b {{metrics: *m}}{', *b' * 999}]\n"
    (tmp_path / "a.yaml").write_text(text + "model-index: [{name: a, results: *r}]")
    with pytest.raises(KgError, match="more than the limit"):
        read(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("mmlu_pro_math",), "MMLU-Pro (math)"),
        (("gpqa_diamond_cot_zeroshot",), "GPQA Diamond"),
        (
            ("prompted_algebra", "DigitalLearningGmbH/MATH-lighteval", "algebra"),
            "MATH (algebra)",
        ),
        (("GLUE", "nyu-mll/glue", "sst2"), "SST-2"),
        (("winogrande", "allenai/winogrande", "winogrande_xl"), "WinoGrande"),
        (("my_own_task", "json"), "my_own_task"),
    ],
)
def test_names_of_harnesses(names, expected):
    assert find_benchmark(*names).name == expected


def test_a_run_of_the_harness_stands_among_the_published(tmp_path):
    (path := tmp_path / "results_2024.json").write_text(json.dumps(RUN, indent=2))
    results, contents = read(path)
    assert [(r.dataset, r.metric, str(r.value), r.conditions) for r in results] == [
        ("HellaSwag", "Accuracy", "57.1201", {"shots": "10"}),
        ("HellaSwag", "Accuracy", "76.0", {"normalized": "yes", "shots": "10"}),
        ("GSM8K", "Accuracy", "0.8", {"variant": "cot", "filter": "strict-match"}),
        ("MMLU", "Accuracy", "45.0", {"shots": "5"}),
        ("MMLU (anatomy)", "Accuracy", "50.0", {"shots": "5"}),
        ("TruthfulQA", "MC2", "39.0", {}),
        ("WikiText-2", "BPB", "0.61", {}),
    ]
    assert results[0].spread == Decimal("0.4938")
    assert ["left out piqa" in warning for warning in contents.warnings] == [True]
    published = [result(m, v, **HELLASWAG, split=None) for m, v in (("Big", "85.3"), ("Old", "70"))]
    with store_of(record(1, *published)) as graph:
        graph.import_file(path)
        assert [row.model for row in graph.leaderboard("HellaSwag")] == ["Big", "me/tiny", "Old"]


@QUICK
@given(st.data())
def test_damage_gives_results_or_a_message(tmp_path, data):
    for name, text in (("README.md", CARD), ("results.json", json.dumps(RUN))):
        start = data.draw(st.integers(20, len(text)))
        noise = data.draw(st.sampled_from(["", "[]", "{}", "null", "1e999", '""', "\n", "-"]))
        (tmp_path / name).write_text(text[:start] + noise + text[start + 2 :], "utf-8")
        try:
            assert len(read(tmp_path / name)[0]) <= 10
        except KgError as error:
            assert name in str(error)
