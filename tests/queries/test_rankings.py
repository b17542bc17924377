"""Results meet in a ranking, or stay apart, by whichever way they come in."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.api.graph import KnowledgeGraph, open_store
from kg.api.search import SearchQuery, search
from kg.ontology.records import Listing
from kg.queries.boards import boards_where
from kg.queries.leaderboard import Selection, ranking_of
from kg.queries.listed import Listed
from kg.review.queue import review_queue
from kg.review.reviewer import Reviewer
from tests import servers
from tests.kg.reviewing import score_of
from tests.made_up import QUICK, entry, quads, record, result, store_of

ROWS = """\
ImageNet,Top-1,,80.1
ImageNet-1k val,Acc@1,dev,81.2
ILSVRC 2012,top-1 error,test,17.5
ImageNet (zero-shot),Top-1,,60.1
CIFAR-10,Accuracy,,96.1
CIFAR-10.1,Accuracy,,90.1
HumanEval,pass@1,,70.1
HumanEval+,pass@1,,65.1
WMT2014 English-German,BLEU,,29.1
WMT14 De-En,BLEU,,33.1
COCO,box AP,,50.1
COCO,mask AP,,44.1
SQuAD1.1,F1,test,91.1
SQuAD1.1,F1,dev,92.1
SQuAD1.1 dev,F1,,93.1"""
EXPECTED = {
    ("IN-1K", "Top-1"): "82.5 81.2 80.1",
    ("ImageNet", "Top-1 Error"): "17.5 18.8 19.9",
    ("ImageNet (zero shot)", "Accuracy"): "60.1",
    ("CIFAR10", "Acc"): "96.1",
    ("CIFAR-10.1", "Acc"): "90.1",
    ("HumanEval", "Pass@1"): "70.1",
    ("HumanEval+", "Pass@1"): "65.1",
    ("WMT14 En-De", "BLEU"): "29.1",
    ("WMT14 De-En", "BLEU"): "33.1",
    ("MS COCO", "box AP"): "50.1",
    ("MS COCO", "mask AP"): "44.1",
    ("SQuAD v1.1", "F1"): "91.1",
    ("SQuAD v1.1 dev", "F1"): "93.1 92.1",
}


def values(rows):
    return " ".join(str(row["value"] if isinstance(row, dict) else row.value) for row in rows)


def on(number, dataset, metric, printed, **fields):
    return record(number, result("Net", printed, dataset=dataset, metric=metric, **fields))


def imported_csv(folder, text):
    (folder / "results.csv").write_text(text, encoding="utf-8")
    graph = open_store(":memory:")
    graph.import_file(folder / "results.csv")
    return graph


@pytest.fixture(scope="module")
def papers():
    rows = enumerate((line.split(",") for line in ROWS.splitlines()), 1)
    return store_of(*(on(n, d, m, value, split=split or None) for n, (d, m, split, value) in rows))


@pytest.fixture(scope="module")
def imports(tmp_path_factory):
    lines = (f"{line},Paper {number}" for number, line in enumerate(ROWS.splitlines()))
    text = "\n".join(["dataset,metric,split,value,paper", *lines])
    return imported_csv(tmp_path_factory.mktemp("import"), text)


@pytest.mark.parametrize("way", ["papers", "imports"])
def test_spellings_meet_or_stay_apart_in_rankings_and_canned_queries(request, way):
    graph = request.getfixturevalue(way)
    for (dataset, metric), expected in EXPECTED.items():
        assert values(graph.leaderboard(dataset, metric=metric)) == expected
        assert values(graph.query("leaderboard", dataset=dataset, metric=metric).rows) == expected
    assert len(graph.query("leaderboards").rows) == len(EXPECTED) - 1


def test_the_canned_queries_give_the_rows_of_every_ranking(papers):
    for board in boards_where(papers.index):
        ranking = ranking_of(papers.index, board)
        assert values(papers.query("leaderboard", **board.name._asdict()).rows) == values(ranking)
        assert values(papers.query("state-of-the-art", **board.name._asdict()).rows) == values(
            ranking[:1]
        )
    best = papers.query("best-results", task="Question Answering").rows
    assert sorted(values(best).split()) == sorted(each.split()[0] for each in EXPECTED.values())


@pytest.mark.parametrize("server", ["oxigraph", "virtuoso"])
def test_a_server_ranks_errors_and_other_splits_alike(papers, server, monkeypatch):
    papers.push(url := servers.empty(server, monkeypatch))
    with open_store(url) as remote:
        for dataset, metric in [*list(EXPECTED)[:2], ("SQuAD v1.1 dev", "F1")]:
            rows = remote.query("leaderboard", dataset=dataset, metric=metric).rows
            ranking = remote.leaderboard(dataset, metric=metric)
            assert values(rows) == values(ranking) == EXPECTED[dataset, metric]


def test_results_have_the_id_of_their_ranking(papers):
    ids = {r.printed: r.ranking for each in papers.records() for r in each.results}
    for dataset, metric in EXPECTED:
        ranking = papers.leaderboard(dataset, metric=metric)
        assert {ids[row.printed] for row in ranking} == {ranking.id}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("MS COCO", "COCO"),
        ("SQuAD v1.1", "SQuAD1.1"),
        ("IN-1K", "ImageNet"),
        ("WMT14 En-De", "WMT2014 English-German"),
    ],
)
def test_search_knows_the_registrys_names(papers, typed, found):
    assert search(papers.index, SearchQuery(q=typed)).hits[0].name == found


def test_the_registry_is_in_the_graph(papers):
    def ask(pattern):
        return papers.query(f"ASK {{ GRAPH ?g {{ {pattern} }} }}").boolean

    assert ask('?r kg:benchmark/rdfs:label "ImageNet" ; kg:protocol/rdfs:label "zero-shot"')
    assert ask('?d rdfs:label "HumanEval+" ; kg:versionOf/kg:outsideId ?id')
    assert papers.validate() == []


def test_near_names_give_four_rankings(tmp_path):
    graph = imported_csv(
        tmp_path,
        "task,dataset,metric,model,value,paper\n"
        "Code,Reef-C#,Acc,B,50,P two\nCode,Reef-C,Acc,C,40,P two\n"
        "MT,Dune en→de,BLEU,A,30,P one\nMT,Dune en←de,BLEU,B,35,P two\n",
    )
    names = ("Reef-C#", "Reef-C", "Dune en→de", "Dune en←de")
    assert [values(graph.leaderboard(name)) for name in names] == ["50", "40", "30", "35"]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"8.31": "10", "70.4": "100"}, "83.1 70.4"),
        ({"8.31": "10", "70.4": "100", "7.5": None}, "8.31 7.5 7.04"),
        ({"8.31": "10", "7.5": None}, "8.31 7.5"),
    ],
)
def test_stated_scales_become_one(scores, expected):
    papers = (
        on(number, "QuillBench", "Score", printed, conditions={"scale": top} if top else {})
        for number, (printed, top) in enumerate(scores.items())
    )
    assert values(store_of(*papers).leaderboard("QuillBench", direction="higher")) == expected


@pytest.mark.parametrize(
    ("accuracy", "error", "expected"),
    [
        ("99.1", "0.3", "99.7 99.1"),
        ("75", "0.2", "80 75"),
        ("0.75", "20", "80 75"),
        ("0.75", "0.2", "0.8 0.75"),
    ],
)
def test_an_error_is_taken_from_the_whole_on_its_own_scale(accuracy, error, expected):
    graph = store_of(on(1, "MNIST", "Accuracy", accuracy), on(2, "MNIST", "Error", error))
    assert values(graph.leaderboard("MNIST", metric="Accuracy")) == expected


def test_a_name_without_a_split_still_leads_to_results_on_the_test_split():
    graph = store_of(on(1, "CoLA", "MCC", "60", split="test"))
    assert (graph.leaderboard("CoLA").split, values(graph.leaderboard("CoLA test"))) == (
        "test",
        "60",
    )


def test_a_merge_takes_later_spellings_along_until_it_is_undone():
    graph = store_of(on(1, "Trivia Quiz", "F1", "70"), on(2, "TriviaQA", "F1", "71"))
    Reviewer(graph).merge("Question Answering / Trivia Quiz / F1", {"dataset": "Trivia QA"})
    graph.add(on(3, "trivia-quiz", "F-score", "72"))
    assert values(graph.leaderboard("TriviaQA")) == "72 71 70"
    Reviewer(graph).undo()
    assert values(graph.leaderboard("Trivia Quiz")) == "72 70"


def test_a_correction_may_use_any_spelling():
    graph = store_of(
        on(1, "COCO", "box AP", "50", split=None), on(2, "Elsewhere", "AP", "51", split=None)
    )
    Reviewer(graph).correct(score_of(graph, "51"), {"dataset": "MS COCO"})
    assert values(graph.leaderboard("COCO")) == "51 50"


def test_a_ranking_lends_its_listing_but_not_to_an_error():
    listing = Listing(task="Image Classification", dataset="ImageNet", metric="Top 1 Accuracy")
    graph = store_of(
        on(1, "ImageNet", "Accuracy", "80", listed_as=listing),
        on(2, "IN-1K", "Acc@1", "81"),
        on(3, "IN-1K", "Top-1 Error", "18"),
    )
    metrics = [each.results[0].metric for each in map(Listed(graph.index), graph.records())]
    assert metrics == ["Top 1 Accuracy", "Top 1 Accuracy", "Top-1 Error"]


@st.composite
def small_papers(draw):
    def paper(number):
        name = {
            "task": draw(
                st.sampled_from(["Parsing", "Unspecified", "Few-Shot Image Classification"])
            ),
            "dataset": draw(
                st.sampled_from(["Tide", "TIDE dev", "TD", "TD easy", "Tide (easy)", "IN-1K"])
            ),
            "metric": draw(st.sampled_from(["Top-1", "top-1 error", "Fit", "F"])),
        }
        stated = entry(
            name,
            direction=draw(st.sampled_from([None, "higher", "lower"])),
            aliases=draw(st.sampled_from([(), ("TD",)])),
            metric_aliases=draw(st.sampled_from([(), ("F",)])),
            origin=draw(st.sampled_from(["discovered", "user"])),
        )
        split = draw(st.sampled_from([None, "dev"]))
        return record(number, result("Net", f"4{number}", **name, split=split), catalog=[stated])

    return [paper(number) for number in range(5)]


def answers(graph):
    index = graph.index
    rankings = [ranking_of(index, board, Selection()) for board in boards_where(index)]
    found = [
        search(index, SearchQuery(kind=kind, q=q))
        for kind in ("leaderboard", "dataset")
        for q in ("", "td")
    ]
    return quads(graph), rankings, found, review_queue(index, unranked=True), list(graph.records())


@settings(QUICK, max_examples=25)
@given(small_papers(), st.permutations(range(5)), st.sets(st.integers(0, 4), max_size=3))
def test_nothing_depends_on_the_order_of_papers_or_on_those_removed(papers, order, removed):
    graph = store_of()
    for number in order:
        graph.add(papers[number])
    for number in removed:
        graph.remove(papers[number].paper.title)
    expected = answers(store_of(*(p for number, p in enumerate(papers) if number not in removed)))
    assert answers(graph) == expected == answers(KnowledgeGraph(graph.store, graph.iris))
