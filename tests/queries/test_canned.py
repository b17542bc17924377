import re

import pytest
import requests
from rdflib.plugins.sparql import prepareQuery

from kg.api.graph import open_store
from kg.ontology.support.errors import UsageError
from kg.queries.canned import canned_queries
from tests import servers
from tests.made_up import library, record, result, store_of

VALUES = {
    "task": "question answering",
    "dataset": "squad 1.1",
    "metric": "F1",
    "model": "oldnet",
    "paper": "2001.00001",
    "below": 0.6,
}
EXPECTED = {
    "awaiting-review": ("model confidence", ["Ours 0.55"]),
    "best-results": (
        "dataset metric value",
        ["SQuAD1.1 EM 73", "SQuAD1.1 F1 88", "SQuAD1.1 F1 88", "SQuAD1.1 dev F1 89.5"],
    ),
    "dataset-metrics": ("metric direction papers", ["F1 higher 3", "EM higher 1", "F1 higher 1"]),
    "disagreements": ("model value otherValue", ["OldNet 77.3 77.8"]),
    "evidence": ("page table row column printed", ["3 Table 1 Reader SQuAD1.1 > EM 73.0"]),
    "leaderboard": ("value", ["88", "88", "85.2", "83.1", "60.1"]),
    "leaderboards": ("metric papers", ["F1 4", "EM 1"]),
    "model-results": ("value role", ["77.3 baseline", "77.8 baseline"]),
    "paper-results": ("value", ["73", "81.5", "83.1", "84.4", "79.9", "77.3", "4.2"]),
    "results-with-code": ("value", ["73", "83.1", "81.5"]),
    "state-of-the-art": ("date value", ["2019-03-04 83.1", "2019-11-30 85.2", "2020-06 88"]),
    "statistics": ("count", ["3", "6", "4", "10", "5", "17", "1", "1", "16", "3"]),
    "task-datasets": ("dataset papers", ["SQuAD1.1 3", "SQuAD1.1 dev 1"]),
}


@pytest.fixture(scope="module")
def graph():
    return store_of(*library())


@pytest.fixture(scope="module", params=servers.KINDS)
def remote(request, graph):
    with pytest.MonkeyPatch.context() as monkeypatch:
        url = servers.empty(request.param, monkeypatch)
        graph.push(url)
    with open_store(url) as opened:
        yield opened


def values(graph, name, *, optional):
    score = graph.query("paper-results", paper="2001.00001").rows[0]["score"]
    wanted = [p.name for p in canned_queries()[name].parameters if p.required or optional]
    return {key: {**VALUES, "score": score}[key] for key in wanted}


@pytest.mark.parametrize("name", canned_queries())
def test_the_answer(graph, name):
    columns, expected = EXPECTED[name]
    rows = graph.query(name, **values(graph, name, optional=True)).rows
    assert [" ".join(str(row[column]) for column in columns.split()) for row in rows] == expected


@pytest.mark.parametrize("name", canned_queries())
def test_a_server_gives_the_same_answer(graph, remote, name):
    for optional in (False, True):
        given = values(graph, name, optional=optional)
        assert remote.query(name, **given).rows == graph.query(name, **given).rows


@pytest.mark.parametrize("name", canned_queries())
def test_the_file_runs_when_pasted_into_a_console(graph, remote, name):
    text, accept = canned_queries()[name].text, {"Accept": "application/sparql-results+json"}
    reply = requests.post(remote.store.endpoints.query, {"query": text}, headers=accept)
    assert len(reply.json()["results"]["bindings"]) == len(graph.query(text).rows)


@pytest.mark.parametrize("name", canned_queries())
def test_the_file_is_standard_sparql(name):
    assert prepareQuery(canned_queries()[name].text).algebra.name == "SelectQuery"


def test_a_server_gives_the_same_ranking(graph, remote):
    assert remote.leaderboard("squad", baselines=True) == graph.leaderboard("squad", baselines=True)
    assert remote.leaderboard() == graph.leaderboard()


def test_lower_is_better_in_every_query(graph):
    rows = graph.query("leaderboard", dataset="Penn Treebank", metric="Perplexity").rows
    assert [row["model"] for row in rows] == ["Large", "Medium", "Small"]
    [best] = graph.query("best-results", task="Language Modelling").rows
    [first] = graph.query("state-of-the-art", dataset="Penn Treebank", metric="Perplexity").rows
    assert best["model"] == first["model"] == "Large"


def test_parameters_stay_terms():
    name = 'x")) } } # \\u0022 "SQuAD1.1"\n'
    graph = store_of(record(1, result(name, "1"), result("other", "2")))
    assert [row["model"] for row in graph.query("model-results", model=name).rows] == [name]


@pytest.mark.parametrize(
    ("query", "parameters", "message"),
    [
        ("nothing", {}, "there is no canned query"),
        ("leaderboard", {"dataset": "SQuAD1.1"}, "needs metric"),
        ("statistics", {"task": "x"}, "no parameter task"),
        ("evidence", {"score": "a> b"}, "must be an IRI"),
        ("awaiting-review", {"below": "NaN"}, "must be a number"),
        ("DROP ALL", {}, "is an update"),
        ("SELECT * WHERE { ?s ?p }", {}, "not valid SPARQL"),
        ("ASK " + "{" * 5000, {}, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_wrong_calls(graph, query, parameters, message):
    with pytest.raises(UsageError, match=message):
        graph.query(query, **parameters)


@pytest.mark.parametrize("name", canned_queries())
def test_each_optional_holds_one_triple(name):
    """Oxigraph answers a longer one by scanning the whole store."""
    for pattern in re.findall(
        r"OPTIONAL \{ ?(?:GRAPH \S+ \{)?([^}]*)", canned_queries()[name].text
    ):
        assert len(pattern.split()) == 3
