"""Papers check each other, and a doubtful result never leads."""

import pytest

from kg.queries.leaderboard import to_be_checked
from kg.review.queue import review_queue
from kg.review.reviewer import Reviewer
from tests.made_up import PERPLEXITY, record, result, store_of


def quoted(model, printed, **fields):
    return result(model, printed, role="baseline", **fields)


def test_a_quoted_number_is_one_row_credited_to_the_original():
    names = ("WrenNet 7B", "wrennet-7b", "WrenNet (7B)", "WrenNet")
    quotes = (record(n, quoted(name, "81.3"), date="2019") for n, name in enumerate(names, 1))
    with store_of(*quotes, record(5, result("WrenNet-7B", "81.27"))) as graph:
        [row] = graph.leaderboard("SQuAD1.1", baselines=True)
        assert (row.paper, row.printed, row.disagreements) == ("Made-up Paper 5", "81.27", ())
        assert [source.role for source in row.sources] == ["own", *["baseline"] * 4]
        assert len(graph.leaderboard("SQuAD1.1", baselines=True, all_rows=True)) == 5
        assert graph.query("disagreements").rows == []


def test_other_numbers_under_equal_conditions_are_a_disagreement():
    with store_of(
        record(1, result("LLaMA-2 7B", "77.2"), quoted("Baseline", "60.0")),
        record(2, quoted("Llama2-7b", "75.9"), quoted("Baseline", "61.0")),
        record(3, quoted("LLaMA 2 (7B)", "79.0", conditions={"shots": "5"})),
        record(4, quoted("LLaMA-7B", "76.1"), quoted("Baseline", "60.0")),
    ) as graph:
        ranking = graph.leaderboard("SQuAD1.1", baselines=True)
        found = {
            r.printed: [d.printed for d in r.disagreements] for r in ranking if r.disagreements
        }
        assert found == {"77.2": ["75.9"], "75.9": ["77.2"]}
        assert len(ranking) == 7
        [pair] = graph.query("disagreements").rows
        assert (str(pair["value"]), str(pair["otherValue"])) == ("75.9", "77.2")


def usual():
    return [record(n, result(f"Net{n}", f"6{n}.0"), date=f"201{n}") for n in range(1, 5)]


@pytest.mark.parametrize(
    ("printed", "confidence", "doubt"),
    [
        ("70.0", 0.3, "confidence"),
        ("70.0", 0.55, "confidence"),
        ("1333", 0.9, "range"),
        ("95.0", 0.9, "outlier"),
    ],
)
def test_a_doubtful_result_leads_nowhere_until_it_is_accepted(printed, confidence, doubt):
    def leaders():
        board = {"dataset": "SQuAD1.1", "metric": "F1"}
        return {
            graph.leaderboard("SQuAD1.1")[0].model,
            graph.query("leaderboard", **board).rows[0]["model"],
            graph.query("state-of-the-art", **board).rows[-1]["model"],
            graph.query("best-results", task="Question Answering").rows[0]["model"],
        }

    with store_of(*usual(), record(9, result("Odd", printed, confidence=confidence))) as graph:
        ranking = graph.leaderboard("SQuAD1.1")
        [row] = ranking.to_be_checked
        assert (row.doubt, row.rank, ranking.left_out) == (doubt, None, {"doubtful": 1})
        assert [each["rank"] for each in ranking.to_dicts()] == [1, 2, 3, 4, None]
        assert leaders() == {"Net4"}
        assert graph.read(lambda i: to_be_checked(i, row.paper_iri)) == {row.score_iri: doubt}
        assert graph.read(review_queue).results[0].score_iri == row.score_iri
        Reviewer(graph).accept(row.score_iri)
        assert leaders() == {"Odd"}


@pytest.mark.parametrize(("printed", "confidence"), [("70.0", 0.4), ("95.0", 0.9)])
def test_agreement_raises_trust(printed, confidence):
    own = record(8, result("Odd", printed, confidence=confidence))
    with store_of(*usual(), own, record(9, quoted("ODD", printed, confidence=0.4))) as graph:
        assert graph.leaderboard("SQuAD1.1")[0].model == "Odd"
        assert graph.query("leaderboard", dataset="SQuAD1.1", metric="F1").rows[0]["model"] == "Odd"


def test_a_lead_is_judged_by_its_factor_where_lower_is_better():
    values = ("60", "55", "52", "40")
    records = [record(n, result(f"Net{n}", v, **PERPLEXITY)) for n, v in enumerate(values, 1)]
    with store_of(*records, record(9, result("Odd", "1.2", **PERPLEXITY))) as graph:
        ranking = graph.leaderboard("Penn Treebank")
        assert (ranking[0].printed, ranking.to_be_checked[0].model) == ("40", "Odd")


def test_a_curator_merges_and_splits_models():
    def sources():
        ranking = graph.leaderboard("SQuAD1.1", baselines=True)
        return sorted((row.model, len(row.sources)) for row in ranking)

    with store_of(record(1, result("WrenNet", "81.3")), record(2, quoted("WNet", "81.3"))) as graph:
        reviewer = Reviewer(graph)
        merge = reviewer.merge_models("w-net", "WrenNet")
        graph.add(record(3, quoted("W-Net (5-shot)", "81.3")))
        assert sources() == [("WrenNet", 3)]
        assert next(graph.records("2001.00003")).results[0].conditions == {"shots": "5"}
        split = reviewer.split_model("WrenNet", str(graph.find_paper("2001.00002")), "WaveNet")
        assert sources() == [("WaveNet", 0), ("WrenNet", 2)]
        reviewer.undo(split.id)
        reviewer.undo(merge.id)
        assert sources() == [("WNet", 2), ("WrenNet", 0)]
