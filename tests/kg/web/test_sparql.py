import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results

from kg.api.sparql.worker import RefusedError, check
from kg.queries.canned import canned_queries
from kg.web.routes.queries import with_examples_from_the_store
from tests import servers
from tests.made_up import record, result

PAPERS = "SELECT (COUNT(DISTINCT ?p) AS ?n) { ?p a kg:Paper }"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


def count(answer):
    assert answer.status_code == 200, answer.text
    format = QueryResultsFormat.from_media_type(answer.headers["content-type"])
    return int(next(parse_query_results(answer.content, format))["n"].value)


def test_the_three_ways_of_the_protocol_in_every_format(shared_client):
    client, direct = shared_client, {"Content-Type": "application/sparql-query"}
    assert count(client.get("/sparql", params={"query": PAPERS})) == 6
    xml = {"Accept": "application/sparql-results+xml"}
    assert count(client.post("/sparql", data={"query": PAPERS}, headers=xml)) == 6
    assert count(client.post("/sparql?format=tsv", content=PAPERS, headers=direct)) == 6
    csv = client.get("/sparql", params={"query": PAPERS}, headers={"Accept": "text/csv"})
    assert csv.text == "n\r\n6\r\n"
    built = client.get("/sparql", params={"query": "CONSTRUCT WHERE { ?p a kg:Paper }"})
    assert len(list(parse(built.content, RdfFormat.TURTLE))) == 6
    assert "sd:SPARQL11Query" in client.get("/sparql").text


def test_a_dataset_is_named_by_from_or_by_the_protocol(shared_client):
    graph = f"{shared_client.site.graph.iris.graphs}paper/arxiv/2001.00001"
    named = {"query": PAPERS, "default-graph-uri": graph}
    assert count(shared_client.get("/sparql", params=named)) == 1
    query = PAPERS.replace("{", f"FROM <{graph}> {{")
    assert count(shared_client.get("/sparql", params={"query": query})) == 1


def test_updates_are_refused(shared_client):
    client, direct = shared_client, {"Content-Type": "application/sparql-update"}
    assert client.post("/sparql", data={"update": "DROP ALL"}).status_code == 403
    assert client.post("/sparql", content="DROP ALL", headers=direct).status_code == 403
    for query in ("DROP ALL", "LOAD <urn:example:file>", "ASK {}; DROP ALL"):
        assert client.post("/sparql", data={"query": query}).status_code == 400
    assert count(client.get("/sparql", params={"query": PAPERS})) == 6


def test_service_is_refused_however_it_is_spaced_and_nothing_is_called(shared_client):
    with socket.create_server(("127.0.0.1", 0)) as own:
        own.setblocking(False)
        url = f"http://127.0.0.1:{own.getsockname()[1]}/"
        answer = shared_client.post("/sparql", data={"query": f"ASK {{ SERVICE <{url}> {{}} }}"})
        assert (answer.status_code, "SERVICE is not allowed" in answer.text) == (400, True)
        for pattern in ("service silent :", "?s ?p 1SERVICE:", "\\u0053ERVICE :"):
            with pytest.raises(RefusedError):
                check(f"PREFIX : <{url}> ASK {{ {pattern} {{}} }}")
        with pytest.raises(BlockingIOError):
            own.accept()
    check('SELECT ?service { ?service <urn:service> "SERVICE <a> {}" } # service')


def test_a_slow_query_is_stopped_and_holds_nobody_up(serve):
    client = serve(query_seconds=1.5)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(client.get, "/sparql", params={"query": ENDLESS})
        client.site.graph.add(record(7, result("Meanwhile", "1")))
        assert client.get("/api/search?q=meanwhile").json()["total"] == 1
        answer = slow.result()
    assert (answer.status_code, "time limit of 1.5 s" in answer.text) == (503, True)
    assert list(client.site.graph.store.folder.glob(".tmp*")) == []


def test_the_examples_of_the_query_page_have_answers(shared_client):
    site = shared_client.site
    for name, query in canned_queries().items():
        assert site.graph.query(with_examples_from_the_store(site, query)).rows, name
    rows = shared_client.get("/api/queries/leaderboard?dataset=squad&metric=f1&format=csv")
    assert "Lantern,90.8" in rows.text


def test_the_site_works_on_a_remote_store(serve, monkeypatch, tmp_path):
    client = serve(store=servers.empty("oxigraph", monkeypatch), uploads=tmp_path)
    assert count(client.get("/sparql", params={"query": PAPERS})) == 6
    assert client.get("/sparql", params={"query": "ASK { ?p a kg:Paper }"}).json()["boolean"]
    built = client.get("/sparql", params={"query": "CONSTRUCT WHERE { ?p a kg:Paper }"})
    assert len(list(parse(built.content, RdfFormat.TURTLE))) == 6

    first = client.get("/api/queue").json()["results"][0]
    client.post("/api/corrections", json={"action": "reject", "score": first["id"]})
    assert client.get("/api/queue").json()["results"][0]["id"] != first["id"]
    assert "Rejected 90.8" in client.get("/paper/arxiv/2001.00009").text
