from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.ontology.rdf.catalog_graph import outside_url
from kg.ontology.records import LeaderboardName
from kg.ontology.registry import Merger, name_key, shipped_registry
from kg.ontology.registry.files import read_rows
from kg.ontology.registry.metrics import metric_key, metric_words
from kg.ontology.registry.placement import placed
from tests.made_up import QUICK, entry, result

REGISTRY = shipped_registry()
FILES = ("datasets", "tasks", "protocols", "metrics", "listings")


def name(text):
    """From "Dataset / Metric" or "Task / Dataset / Metric"."""
    return LeaderboardName(*["Unspecified", *text.split(" / ")][-3:])


def ranking(text, registry=REGISTRY):
    return registry.ranking_of(name(text))


@pytest.mark.parametrize(
    "spellings",
    [
        "ImageNet / Top-1; ImageNet-1k val / Acc@1; ILSVRC 2012 / top-1 error; IN-1K / Acc. (%)",
        "ImageNet / Top-5 Accuracy; ImageNet test / top-5 err.; the ImageNet dataset / Acc@5",
        "MS COCO / box AP; COCO val2017 / mAP; COCO minival / AP^b; Object Detection / COCO / AP",
        "COCO / mask AP; Instance Segmentation / MSCOCO / AP",
        "SQuAD v1.1 / F1; Squad1.1 / F1 score; SQuAD1.1 test / F-score",
        "SQuAD1.1 dev / EM; SQuAD 1.1 (val) / Exact Match; SQuAD1.1 / Dev EM",
        "WMT14 En-De / BLEU; WMT2014 English-German / BLEU score; WMT'14 en→de / BLEU",
        "Dune de→en / BLEU; Dune en←de / BLEU",
        "ImageNet (zero-shot) / Top-1; Zero-Shot Image Classification / ImageNet / Accuracy",
        "RACE (high) / Acc; RACE-high / Accuracy",
        "Tide-500 / Acc.; TIDE 500 / accuracy; Tide500 dataset / Accuracy (%)",
    ],
)
def test_spellings_that_meet(spellings):
    assert len({ranking(text).id for text in spellings.split("; ")}) == 1


@pytest.mark.parametrize(
    "names",
    [
        "CIFAR-10 / Acc; CIFAR-10.1 / Acc; CIFAR-100 / Acc; CIFAR-101 / Acc",
        "HumanEval / pass@1; HumanEval+ / pass@1; HumanEval / pass@10",
        "WMT14 En-De / BLEU; WMT14 De-En / BLEU",
        "Dune en→de / BLEU; Dune en←de / BLEU; Dune en↔de / BLEU",
        "Reef-C / Acc; Reef-C# / Acc; Reef-C++ / Acc",
        "COCO / box AP; COCO / mask AP; COCO / AP50; COCO test-dev / box AP",
        "SQuAD1.1 / F1; SQuAD1.1 dev / F1; SQuAD2.0 / F1; SQuAD1.1 train / F1",
        "ImageNet / Top-1; ImageNet (zero-shot) / Top-1; ImageNet / Top-5; ImageNet train / Top-1",
        "Dune / chrF; Dune / chrF++; Dune / chrF+",
        "Tide / 5-way 1-shot; Tide / 5-way 5-shot; Tide / 5-way shot",
        "Tide / AP 50 75; Tide / AP 50",
        "Tide / Error; Tide / Accuracy",
        "Tide 1-2 / F1; Tide 12 / F1; Tide 1.2 / F1",
    ],
)
def test_names_that_stay_apart(names):
    assert max(Counter(ranking(text).id for text in names.split("; ")).values()) == 1


def test_only_an_error_whose_ranking_is_of_accuracies_is_a_complement():
    texts = ("ImageNet / Top-1 Error", "CIFAR-10 / Percentage error", "ImageNet / Top-1", "X / WER")
    assert [REGISTRY.is_complement(name(text)) for text in texts] == [True, True, False, False]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "squad1.1/test/f1"),
        ({"split": "dev"}, "squad1.1/dev/f1"),
        ({"split": None, "dataset": "SQuAD1.1 dev"}, "squad1.1/dev/f1"),
        ({"split": "test", "dataset": "ImageNet", "metric": "Top-1"}, "imagenet/dev/accuracy"),
        ({"split": "train", "dataset": "ImageNet"}, None),
        ({"kind": "difference"}, None),
        ({"dataset": "Unspecified"}, None),
    ],
)
def test_a_result_is_placed_by_its_names_and_its_own_split(fields, expected):
    assert placed(result("A", "1", **fields), REGISTRY).ranking == expected


def test_a_placed_result_has_the_parts_of_its_name():
    found = placed(result("A", "1", dataset="UCF-101 (Novel, zero-shot)"), REGISTRY)
    assert (found.benchmark, found.subset, found.protocol) == ("UCF101", "Novel", "zero-shot")


def test_a_users_entry_adds_its_aliases_in_any_order():
    entries = [
        entry(
            name("Reading / Tidepool / Wobble")._asdict(), aliases=("TP",), metric_aliases=("W",)
        ),
        entry(name("Reading / Tidepool (hard) / F1")._asdict(), aliases=("Hardpool",)),
    ]
    for registry in (REGISTRY.with_entries(entries), REGISTRY.with_entries(entries[::-1])):
        assert ranking("TP dev / W", registry).id == "tidepool/dev/wobble"
        assert ranking("Hardpool / F1", registry).id != ranking("Tidepool / F1", registry).id
    assert ranking("TP / W").id == "tp/test/w"


def test_a_merge_holds_for_every_spelling_unless_it_is_of_format_1():
    for every_spelling in (True, False):
        merger = Merger((name("Trivia Quiz / F1"),), name("TriviaQA / F1"), every_spelling)
        registry = REGISTRY.with_mergers([merger])
        assert ranking("trivia quiz / f1", registry).benchmark == "TriviaQA"
        is_merged = ranking("Trivia-Quiz / F-score", registry).benchmark == "TriviaQA"
        assert is_merged == every_spelling


texts = st.lists(st.sampled_from([*"a1 ()/-.+←é,", "dev", "test", "train", "COCO"]), max_size=6)


@QUICK
@given(st.tuples(*[texts.map("".join)] * 3))
def test_any_name_has_a_ranking(parts):
    found = REGISTRY.ranking_of(LeaderboardName(*parts))
    assert found.id.split("/")[1] == found.split


def test_the_clean_name_of_every_known_ranking_leads_back_to_it():
    names = [name(f"{d.name} / {d.metrics[0][0]}") for d in REGISTRY.datasets if d.metrics]
    names += [
        LeaderboardName(row["task"], row["dataset"], row["metric"] or "F1")
        for row in read_rows("listings")
    ]
    rankings = {
        REGISTRY.ranking_of(each).on_split(s) for each in names for s in (None, "dev", "test")
    }
    strays = [r for r in rankings if ranking(f"{r.dataset} / {r.metric}").id != r.id]
    assert [(each.dataset, each.metric) for each in strays] == []


@pytest.mark.parametrize("kind", ["datasets", "tasks", "protocols"])
def test_no_key_belongs_to_two_entities(kind):
    owners = defaultdict(set)
    for place, entity in enumerate(getattr(REGISTRY, kind)):
        for spelling in (entity.name, *entity.aliases):
            owners[name_key(spelling)].add((place, entity.name))
    assert {key: names for key, names in owners.items() if len(names) > 1 or not key} == {}


def test_no_spelling_belongs_to_two_metrics_and_no_listing_stands_twice():
    owners = defaultdict(set)
    for row in read_rows("metrics"):
        for spelling in filter(None, (row["name"], *row["aliases"].split("|"))):
            owners[spelling.startswith("="), metric_words(spelling)].add(row["name"])
    for line, row in enumerate(read_rows("listings")):
        owners[LeaderboardName(row["task"], row["dataset"], row["metric"]).folded()].add(line)
    assert {key: names for key, names in owners.items() if len(names) > 1} == {}


def test_every_reference_resolves():
    datasets, tasks = REGISTRY.datasets, REGISTRY.tasks
    named = [other for d in datasets for other in (d.version_of, d.part_of) if other]
    assert [other for other in named if not REGISTRY.dataset(other)] == []
    named = [task for each in (*datasets, *REGISTRY.protocols) for task in each.tasks]
    named += [task.parent for task in tasks if task.parent]
    assert [task for task in named if not REGISTRY.task(task)] == []
    metrics = {metric_key(row["name"]) for row in read_rows("metrics")}
    assert {metric_key(r["complement"]) for r in read_rows("metrics") if r["complement"]} <= metrics
    assert [id for dataset in datasets for id in dataset.ids if not outside_url(id)] == []
    assert {row["split"] for row in read_rows("datasets")} <= {"", "dev", "dev only", "test only"}


def test_nothing_is_its_own_ancestor():
    def depth(names, parents, left=8):
        above = [parent for each in names for parent in parents(each) if parent]
        return bool(left) and (not above or depth(above, parents, left - 1))

    assert depth([task.name for task in REGISTRY.tasks], lambda n: [REGISTRY.task(n).parent])
    assert depth(
        [dataset.name for dataset in REGISTRY.datasets],
        lambda n: [REGISTRY.dataset(n).part_of, REGISTRY.dataset(n).version_of],
    )


@pytest.mark.parametrize("file", FILES)
def test_every_entry_has_a_source_and_no_stray_cell(file):
    assert [row for row in read_rows(file) if not row["source"] or None in row] == []
