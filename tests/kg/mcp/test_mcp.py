"""With the SDK's own client: over standard input and output once, and otherwise in this process."""

import base64
import json
import sys
from contextlib import closing

import anyio
import pytest
from mcp import Client, StdioServerParameters

from kg.api.browser import StoreBrowser
from kg.api.paper_files import PaperFiles
from kg.api.sparql.runner import QueryRunner
from kg.cli.main import main
from kg.mcp.answers import MAX_ANSWER_CHARACTERS
from kg.mcp.server import create_server
from tests.kg.reviewing import lantern
from tests.made_up import library, pruning_papers, quads, record, result, store_of


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    crowd = [result(f"Model {n} {'x' * 900}", f"{n}.5", dataset="Crowded") for n in range(40)]
    crowd.append(result("Misread", "1333", dataset="Crowded"))
    location = tmp_path_factory.mktemp("mcp") / "store"
    with store_of(
        *library(), lantern(), record(7, *crowd), *pruning_papers(), location=location
    ) as opened:
        yield opened


@pytest.fixture(scope="module")
def call(graph):
    """Gives a tool's answer, or the message of its error."""

    async def ask(tool, arguments):
        async with Client(server) as client:
            reply = await client.call_tool(tool, arguments)
        text = reply.content[0].text
        assert len(text) <= MAX_ANSWER_CHARACTERS
        return text if reply.is_error else json.loads(text)

    queries = QueryRunner(graph, graph.store.location, 30)
    with closing(StoreBrowser(graph, PaperFiles(graph), queries)) as site:
        server = create_server(site)
        yield lambda tool, **arguments: anyio.run(ask, tool, arguments)


def test_a_client_finds_the_best_model_and_its_cell_beside_a_writer(graph):
    async def converse():
        arguments = ["-m", "kg", "mcp", "--store", graph.store.location]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:

            async def ask(tool, **arguments):
                text, *pictures = (await client.call_tool(tool, arguments)).content
                return json.loads(text.text), pictures

            tools = (await client.list_tools()).tools
            assert {tool.annotations.read_only_hint for tool in tools} == {True}
            assert "kg:Score" in (await client.read_resource("kg://ontology")).contents[0].text
            hit = (await ask("search", words="squad f1", kind="leaderboard"))[0]["hits"][0]
            asked = {"dataset": hit["name"], "metric": hit["metric"]}
            best = (await ask("ranking", **asked))[0]["rows"][0]
            assert (best["model"], best["score"], best["confidence"]) == ("Lantern", "90.8", 0.6)
            assert best["citation"].startswith('"Lantern", 2019-03-12, https://arxiv.org/abs/')
            cell, (picture,) = await ask("evidence", id=best["id"])
            assert (cell["printed"], cell["column"][-1]) == ("90.8", "F1")
            assert base64.b64decode(picture.data).startswith(b"\x89PNG")
            graph.add(record(8, result("Latecomer", "95.0")))
            assert (await ask("ranking", **asked))[0]["rows"][0]["model"] == "Latecomer"
            graph.remove("2001.00008")

    anyio.run(converse)


def test_a_papers_results(call):
    found = call("paper_results", paper=call("search", words="made-up paper 4")["hits"][0]["id"])
    assert found["citation"].startswith('"Made-up Paper 4"')
    first = found["results"][0]
    assert (first["score"], first["page"], first["confidence"]) == ("101.2", 3, 0.9)
    assert "no PDF" in call("evidence", id=first["id"])["no_picture"]
    assert call("paper_results", paper="2001.00005")["results"][0]["confidence"] == "imported"


def test_a_comparison(call):
    rows = call("compare", datasets=["HellaSwag", "PIQA"], conditions={"ratio": "25%"})["rows"]
    best = next(row for row in rows if row["model"] == "Clipper" and "2" in row["setting"][:8])
    cell = best["scores"]["HellaSwag, Accuracy"]
    assert (cell["score"], cell["best"], cell["confidence"]) == ("62.4", True, 0.9)
    assert best["citations"]["1"].endswith("Table 1, p. 1")


def test_a_doubtful_result_stands_apart(call):
    found = call("ranking", dataset="Crowded", limit=1)
    assert [row["doubt"] for row in found["to_be_checked"]] == ["outside the metric's range"]
    assert found["rows"][0]["score"] == "39.5"


def test_a_long_answer_is_cut_and_says_so(call):
    found = call("ranking", dataset="Crowded", limit=200)
    assert found["cut"] == f"only {len(found['rows'])} of these 40 fit into an answer"
    assert call("ranking", dataset="Crowded", offset=39)["rows"][0]["rank"] == 40


def test_a_wrong_name_gets_the_nearest(call):
    assert "Penn Treebank" in call("ranking", dataset="Penn Trebnak")


def test_sparql_is_bounded(call):
    found = call("sparql", query="SELECT ?s { ?s a kg:Score }", limit=3)
    assert (len(found["rows"]), found["more"]) == (3, "there are more than 3 rows")
    assert call("sparql", query="ASK { ?s a kg:Nothing }") == {"answer": False}


def test_no_tool_can_write(call, graph):
    before = quads(graph)
    for query in ("DROP ALL", "INSERT DATA { <a:a> <a:b> <a:c> }", "ASK {} ; CLEAR ALL"):
        assert "Error executing tool" in call("sparql", query=query)
    assert quads(graph) == before


def test_a_missing_extra_gets_a_hint(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    monkeypatch.delitem(sys.modules, "kg.mcp.server")
    with pytest.raises(SystemExit):
        main(["mcp"])
    assert capsys.readouterr().err == "error: `kg mcp` needs: pip install 'leaderboard-kg[mcp]'\n"
