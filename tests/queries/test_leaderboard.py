from dataclasses import replace
from decimal import Decimal

import pytest

from kg.ontology.records import LeaderboardName
from kg.ontology.support.errors import UsageError
from kg.queries.names import UnknownNameError
from tests.made_up import QA, entry, imported, library, record, result, store_of


@pytest.fixture(scope="module")
def graph():
    return store_of(*library())


def printed(ranking):
    return [row.printed for row in ranking]


def test_the_default_ranking(graph):
    ranking = graph.leaderboard("squad 1.1", metric="f-score")
    assert [(row.rank, row.model, row.printed) for row in ranking] == [
        (1, "Ours", "88.0"),
        (1, "Ours", "88.0"),
        (3, "Outsider", "85.2"),
        (4, "Reader", "83.1"),
        (5, "Slowpoke", "60.1"),
    ]
    assert (ranking[0].page, ranking[0].table, ranking[0].split) == (3, "Table 1", None)
    assert ranking[2].imported_from == "other-site.json"
    assert ranking.siblings == ("SQuAD1.1 dev",)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"all_rows": True}, "88.0 88.0 85.2 83.1 81.50 79.9 60.1"),
        ({"baselines": True}, "88.0 88.0 85.2 83.1 77.8 60.1"),
        ({"split": "dev"}, "89.5 84.4"),
        ({"conditions": {"Shots": "5"}}, "60.1"),
        ({"conditions": {"ensemble": "no"}}, "88.0 88.0 85.2 81.50 60.1"),
        ({"until": "2019"}, "85.2 83.1"),
        ({"since": "2019-04", "until": "2020-06"}, "88.0 85.2"),
        ({"min_confidence": 0.95}, "88.0 85.2"),
        ({"reviewed_only": True}, "88.0"),
        ({"direction": "lower", "limit": 2}, "60.1 81.50"),
    ],
)
def test_flags(graph, selection, expected):
    assert printed(graph.leaderboard("SQuAD1.1", metric="F1", **selection)) == expected.split()


@pytest.mark.parametrize(
    "selection", [{"until": "March"}, {"split": "Val"}, {"direction": "up"}, {"limit": -1}]
)
def test_a_wrong_selection_is_refused(graph, selection):
    with pytest.raises(UsageError):
        graph.leaderboard("SQuAD1.1", **selection)


def test_lower_is_better_by_number_not_by_text(graph):
    assert printed(graph.leaderboard("penn treebank", metric="ppl")) == ["9.8", "54.4", "101.2"]


def test_an_unknown_direction_gives_no_ranks(graph):
    [row] = graph.leaderboard("Penn Treebank", metric="Oddness")
    assert (row.rank, row.value) == (None, Decimal("0.123456789"))


def test_a_split_in_the_name_is_the_leaderboards(graph):
    assert printed(graph.leaderboard("SQuAD1.1 dev")) == ["89.5", "84.4"]


def test_without_a_metric_the_most_reported_is_taken_and_the_rest_named(graph):
    ranking = graph.leaderboard("Stanford QA")
    assert (ranking.metric, [name.metric for name in ranking.alternatives]) == ("F1", ["EM"])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({}, ("SQuAD1.1", "F1")),
        ({"metric": "em"}, ("SQuAD1.1", "EM")),
        ({"task": "language modelling"}, ("Penn Treebank", "Perplexity")),
    ],
)
def test_without_a_dataset_the_ranking_with_the_most_papers_is_taken(graph, names, expected):
    ranking = graph.leaderboard(**names)
    assert (ranking.dataset, ranking.metric) == expected


def test_papers_that_a_ranking_leaves_out_do_not_make_it_the_most_reported():
    on_dev = [record(n, result("A", "70", metric="EM", split="dev")) for n in (1, 2)]
    graph = store_of(*on_dev, record(3, result("B", "80")))
    assert graph.leaderboard().metric == graph.leaderboard("SQuAD1.1").metric == "F1"


def test_unknown_and_ambiguous_names_list_near_matches():
    sets = ("CIFAR-10", "CIFAR-100", "WMT (En-De)", "WMT (En-Fr)")
    graph = store_of(record(1, *(result("A", "1", dataset=name) for name in sets)))
    assert graph.leaderboard("cifar10").dataset == "CIFAR-10"
    for name, matches in (("cifar", sets[:2]), ("WMT", sets[2:])):
        with pytest.raises(UnknownNameError) as error:
            graph.leaderboard(name)
        assert tuple(error.value.matches) == matches


def test_shares_are_ranked_among_percentages():
    scores = ("0.912", "88.0", "93.5")
    graph = store_of(*(record(n, result("A", text)) for n, text in enumerate(scores)))
    ranking = graph.leaderboard("SQuAD1.1")
    assert printed(ranking) == ["93.5", "0.912", "88.0"]
    assert (ranking[1].value, ranking[1].rescaled) == (Decimal("91.2"), True)


def test_a_small_error_rate_is_no_share():
    rows = [record(n, result("A", text, metric="Error")) for n, text in enumerate(("0.4", "21"))]
    assert [row.value for row in store_of(*rows).leaderboard("SQuAD1.1")] == [Decimal("0.4"), 21]


def test_billions_are_ranked_among_millions():
    sizes = [
        result(text, text, value=Decimal(text[:-1]), unit=text[-1], metric="Params")
        for text in ("0.8B", "257M", "24M")
    ]
    ranking = store_of(record(1, *sizes)).leaderboard("SQuAD1.1")
    assert [(row.value, row.unit) for row in ranking] == [(24, "M"), (257, "M"), (800, "M")]


def on(number, task, dataset, metric, origin):
    name = {"task": task, "dataset": dataset, "metric": metric}
    return record(number, result("A", f"5{number}", **name), catalog=[entry(name, origin=origin)])


def test_papers_that_name_a_new_leaderboard_differently_land_on_one():
    graph = store_of(
        on(1, "Unspecified", "MATH-500", "Acc.", "discovered"),
        on(2, "Math Reasoning", "MATH500", "Accuracy (%)", "discovered"),
        on(3, "Problem Solving", "math 500", "accuracy", "discovered"),
        on(4, "Unspecified", "MATH-500 (Level 5)", "Accuracy", "discovered"),
        on(5, "Unspecified", "MATH-5000", "Accuracy", "discovered"),
    )
    assert printed(graph.leaderboard("MATH-500", metric="accuracy")) == ["53", "52", "51"]
    rows = graph.query("leaderboard", dataset="MATH-500", metric="Accuracy").rows
    assert [row["value"] for row in rows] == [53, 52, 51]


def test_the_task_tells_box_from_mask_precision():
    graph = store_of(
        on(1, "Object Detection", "COCO", "AP", "model"),
        on(2, "Instance Segmentation", "COCO", "AP", "model"),
        on(3, "object-detection", "CoCo", "Average Precision", "imported"),
        on(4, "Unspecified", "COCO", "AP", "discovered"),
    )
    assert printed(graph.leaderboard("COCO", task="Object Detection")) == ["54", "53", "51"]
    assert printed(graph.leaderboard("COCO", task="Instance Segmentation")) == ["52"]


def test_a_cell_on_two_joined_leaderboards_is_shown_once():
    twin = {**QA, "task": "Reading Comprehension"}
    cell = result("A", "80")
    catalog = [entry(twin, ranked_with=LeaderboardName(**QA))]
    graph = store_of(record(1, cell, replace(cell, **twin), catalog=catalog))
    assert printed(graph.leaderboard("SQuAD1.1", all_rows=True)) == ["80"]
    for name in ("leaderboard", "state-of-the-art"):
        assert len(graph.query(name, dataset="SQuAD1.1", metric="F1").rows) == 1
    assert len(graph.query("best-results", task="Question Answering").rows) == 1
    assert len(graph.query("leaderboards").rows) == 1


def test_an_imported_copy_of_an_extracted_score_is_shown_once_with_its_page():
    graph = store_of(record(1, result("Ours", "80")), imported(1, result("Net", "80.0")))
    assert [row.page for row in graph.leaderboard("SQuAD1.1")] == [3]
