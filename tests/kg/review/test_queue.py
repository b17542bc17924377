from kg.api.graph import KnowledgeGraph, open_store
from kg.review.queue import review_queue, undecided_boards
from tests.kg.reviewing import score_of
from tests.made_up import record, result


def queued(*results, **options):
    with open_store(":memory:") as graph:
        graph.add_all(record(number, found) for number, found in enumerate(results))
        return review_queue(graph.index, **options).results


def test_doubtful_results_that_decide_a_ranking_come_first():
    results = [
        result("Sure and second", "89", confidence=0.99),
        result("Doubtful and last", "86", confidence=0.6),
        result("Doubtful leader", "90", confidence=0.6),
        result("Doubtful and alone", "50", confidence=0.6, dataset="Elsewhere"),
        result("Doubtful baseline", "95", confidence=0.1, role="baseline"),
        result("Reviewed", "88", confidence=0.1, reviewed=True),
    ]
    order = ["Doubtful leader", "Doubtful and last", "Doubtful and alone", "Sure and second"]
    assert [item.model for item in queued(*results)] == order
    assert [item.model for item in queued(*results, unranked=True)] == [*order, "Doubtful baseline"]


def test_a_confident_score_far_from_the_others_is_doubted():
    usual = [result(f"Net {n}", f"4{n}", confidence=0.8) for n in range(4)]
    first = queued(*usual, result("Stray", "4.3", confidence=0.99))[:2]
    assert [(item.model, "far from" in item.why) for item in first] == [
        ("Stray", True),
        ("Net 3", False),
    ]


def test_the_queue_follows_every_change_as_a_fresh_one_would(graph, reviewer):
    changes = [
        lambda: reviewer.accept(score_of(graph, "83.1")),
        lambda: graph.add(record(7, result("New", "99.0", dataset="Elsewhere"))),
        lambda: reviewer.merge("Question Answering / Elsewhere / F1", {"dataset": "SQuAD1.1"}),
        lambda: reviewer.set_direction("lower", metric="F1"),
        lambda: graph.remove("2001.00002"),
    ]
    for change in changes:
        before = review_queue(graph.index, unranked=True)
        change()
        fresh = KnowledgeGraph(graph.store, graph.iris).index
        assert (
            before != review_queue(graph.index, unranked=True) == review_queue(fresh, unranked=True)
        )


def test_a_leaderboard_without_a_direction_waits_for_a_decision(graph, reviewer):
    assert [s.name.metric for s in undecided_boards(graph.index)] == ["Oddness"]
    reviewer.set_direction("lower", metric="Oddness")
    assert list(undecided_boards(graph.index)) == []
