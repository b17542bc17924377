import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.ontology.registry.models import are_one, read_model
from tests.made_up import QUICK


@pytest.mark.parametrize(
    "spellings",
    [
        ("LLaMA-2 7B", "Llama2-7b", "LLaMA 2 (7B)", "Llama-2-7b-hf", "LLaMA2 7B† [12]"),
        ("LLaMA-7B", "LLaMA-1 7B", "LLaMA7B", "LLaMA-7B (5-shot)"),
        ("Llama-2 Chat 13B", "Llama2-13B-chat"),
        ("ResNet-50", "RN50", "Resnet 50"),
        ("ViT-B/16", "ViT-Base/16", "ViT-B-16"),
        ("Wren (LLaMA-7B)", "LLaMA-7B + Wren", "Wren-LLaMA-7B", "LLaMA 7B w/ Wren (ours)"),
        ("WrenNet-v2 1.3B", "WrenNet2 (1.3B)"),
    ],
)
def test_spellings_of_one_model_are_joined(spellings):
    assert all(are_one(spellings[0], None, other, None) for other in spellings)


def test_near_misses_stay_apart():
    names = [
        "LLaMA-7B", "LLaMA-2 7B", "LLaMA-2 70B", "LLaMA-27B", "LLaMA-2 7B Chat", "LLaMA-2",
        "LLaMA-Adapter", "Wren (LLaMA-7B)", "Wren (LLaMA-7B, 4-bit)", "Wren", "Wren+", "Wren++",
        "Wren - gate", "Wren + gate", "ViT-g/14", "ViT-G/14", "GPT-4", "GPT-4o", "Qwen2-1.5B",
        "Qwen2.1-5B",
    ]  # fmt: skip
    assert len({read_model(name).key for name in names}) == len(names)


@pytest.mark.parametrize(
    "name",
    ["Baseline", "Ours", "Full", "Full model", "Ours (LLaMA-7B)", "+ gate", "Li et al.", "7B"],
)
def test_a_name_that_means_something_only_in_its_paper_never_joins(name):
    assert not are_one(name, "Author 2020", name, "Author 2020")


def test_citations_tell_short_namesakes_apart():
    assert not are_one("DANet", "Xu 2021", "DANet", "Fu et al., 2019")
    assert are_one("DANet", "Fu 2018", "DANet", "Fu et al., 2019")
    assert are_one("DANet", None, "DANet", "Fu 2019")


def test_a_method_on_a_base_model_is_both():
    model = read_model("Wren (Llama2-7b, 25% sparsity, 4 bits)")
    assert (model.method, model.base.name, model.size) == ("Wren", "LLaMA-2 7B", "7B")
    assert (model.base.family, model.base.size) == ("LLaMA-2", "7B")
    assert model.settings == {"ratio": "25%", "precision": "4-bit"}
    assert read_model("Wren", backbone="LLaMA 2 (7B)").key == read_model("Llama2-7B + Wren").key
    unlisted = read_model("WrenNet b1.58 700M")
    assert (unlisted.family, unlisted.size, unlisted.base) == ("WrenNet b1.58", "700M", None)


PIECES = [
    "LLaMA",
    "ViT",
    "RN",
    "-",
    " ",
    "(",
    ")",
    "+",
    "7",
    "B",
    "x",
    ".",
    "/",
    "%",
    "†",
    "ſ",
    "İ",
]


@QUICK
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), min_size=1), max_size=20))
def test_any_name_has_a_key(names):
    for name in filter(None, map("".join, names)):
        assert read_model(name, name).key
