import base64
import json
import subprocess
import sys
import urllib.request
from dataclasses import replace

import pytest
import requests
from rdflib import Literal, URIRef

from kg.api.graph import open_store
from kg.loaders.stores.about import stored_bases
from kg.loaders.stores.remote import Server, connect
from kg.loaders.stores.remote.endpoints import endpoints_of
from kg.ontology.rdf.namespaces import KG, RDF
from kg.ontology.rdf.store import Patch, Replace
from kg.ontology.support.errors import KgError, UsageError
from tests import servers
from tests.made_up import library, quads, record, result, store_of


@pytest.fixture(params=servers.KINDS)
def url(request, monkeypatch):
    return servers.empty(request.param, monkeypatch)


@pytest.fixture
def oxigraph(monkeypatch):
    return servers.empty("oxigraph", monkeypatch)


def held(url):
    with open_store(url) as remote:
        return quads(remote)


def test_changes_and_removals_are_carried_over_and_other_graphs_stay(url):
    other = URIRef("https://example.org/theirs")
    theirs = [(other, RDF.type, KG.Paper)]
    remote = connect(url)
    remote.write([Replace(other, theirs)])
    graph = store_of(*library())
    assert len(graph.push(url).new) == 5
    again = graph.push(url)
    assert (len(again.unchanged), again.changed, again.patches) == (5, [], [])

    graph.add(record(2, result("Newer", "90.0", dataset="Another set")))
    graph.remove("Made-up Paper 4")
    plan = graph.push(url)
    assert [len(part) for part in (plan.new, plan.changed, plan.removed)] == [0, 1, 1]
    assert held(url) == quads(graph)
    assert remote.triples(other) == theirs


def test_a_server_works_as_the_store_itself(url):
    with store_of(*library(), location=url) as remote, store_of(*library()) as local:
        for graph in (remote, local):
            graph.add(record(1, result("Reader", "82.0")))
            graph.remove("2001.00003")
        assert quads(remote) == quads(local)
        assert list(remote.records()) == list(local.records())


def test_a_second_push_and_a_dry_run_write_nothing(oxigraph):
    graph = store_of(*library())
    with servers.gate() as gate:
        assert len(graph.push(gate.url, dry_run=True).new) == 5
        assert gate.writes == []
        graph.push(gate.url)
        assert gate.writes.count("PUT /store") == 5
        gate.writes.clear()
        store_of(*library()).push(gate.url)
        assert gate.writes == []


def test_a_killed_push_is_finished_by_the_next(oxigraph, tmp_path):
    def kill_at_the_third_paper(request):
        if request.server.writes.count("PUT /store") == 3 and request.is_write:
            process.kill()

    store_of(*library(), location=tmp_path).close()
    with servers.gate(kill_at_the_third_paper) as gate:
        command = [sys.executable, "-m", "kg", "push", gate.url, "--store", tmp_path]
        process = subprocess.Popen(command)
        assert process.wait() < 0
    with open_store(tmp_path) as graph:
        assert len(graph.push(oxigraph).new) == 2
        assert held(oxigraph) == quads(graph)


@pytest.mark.parametrize("writes", range(1, 7))
def test_a_push_by_updates_may_break_at_any_write(oxigraph, writes):
    graph = store_of(record(1, result("A", "1")), record(2, result("B", "2", dataset="Other")))
    graph.push(oxigraph)
    graph.remove("2001.00002")
    graph.add_all([record(1, result("A", "3")), record(3, result("C", "4", dataset="Third"))])

    def refuse(request):
        return (500, {}, b"") if request.is_write and len(request.server.writes) > writes else None

    with servers.gate(refuse) as gate, pytest.raises(KgError, match="answered 500"):
        graph.push(gate.url, graph_store_url="none")
    graph.push(oxigraph)
    assert held(oxigraph) == quads(graph)


def test_a_damaged_graph_is_sent_again(url):
    graph = store_of(*library()[:2])
    name = graph.push(url).new[0]
    lost = [triple for triple in graph.store.triples(name) if triple[1] == KG.printed][:1]
    connect(url).write([Patch(name, remove=lost)])
    assert graph.push(url).changed == [name]
    assert held(url) == quads(graph)


def test_a_server_that_drops_what_it_accepted_is_found_out(oxigraph):
    with (
        servers.gate(lambda request: (204, {}, b"") if request.command == "PUT" else None) as gate,
        pytest.raises(KgError, match=r"holds 0 of the \d+ triples"),
    ):
        store_of(*library()).push(gate.url)


def test_without_a_graph_store_updates_are_used(oxigraph):
    graph = store_of(*library())
    with servers.gate(lambda request: (405, {}, b"") if request.command == "PUT" else None) as gate:
        graph.push(gate.url)
    assert gate.writes.count("PUT /store") == 1
    assert held(oxigraph) == quads(graph)


def test_a_server_that_rewrites_numbers_keeps_its_format_version(monkeypatch):
    url, graph = servers.empty("like-qlever", monkeypatch), store_of(*library())
    graph.push(url, preset="qlever")
    assert graph.push(url, preset="qlever").patches == []
    with open_store(url) as remote:
        assert stored_bases(remote.store) == stored_bases(graph.store) != {}
        assert remote.leaderboard("SQuAD1.1").rows == graph.leaderboard("SQuAD1.1").rows


@pytest.mark.parametrize("name", ["sparql", "query"])
def test_a_fuseki_dataset_is_probed_and_not_fetched(oxigraph, name):
    paths = {f"/ds/{name}": "/query", "/ds/update": "/update", "/ds/data": "/store"}
    asked = []

    def like_fuseki(request):
        asked.append(request.path)
        path = request.path.partition("?")[0]
        if path not in paths:
            return 404, {"Fuseki-Request-Id": "1"}, b""
        request.path = request.path.replace(path, paths[path], 1)
        return None

    graph = store_of(*library()[:1])
    with servers.gate(like_fuseki) as gate:
        graph.push(f"{gate.url}/ds")
    assert not {"/ds", "/ds/data"} & set(asked)
    assert held(oxigraph) == quads(graph)


def test_oxigraphs_server_gives_the_union_only_to_those_who_ask(oxigraph):
    store_of(*library()[:1]).push(oxigraph)
    query = f"ASK {{ ?paper a <{KG.Paper}> }}"
    assert requests.post(f"{oxigraph}/query", {"query": query}).json()["boolean"] is False
    assert connect(oxigraph).query(query).boolean is True


def test_separate_query_and_update_urls(oxigraph):
    graph = store_of(*library())
    with servers.gate() as reads, servers.gate() as writes:
        graph.push(f"{reads.url}/query", update_url=f"{writes.url}/update")
    assert (reads.writes, set(writes.writes)) == ([], {"POST /update"})
    assert held(oxigraph) == quads(graph)


def test_another_stores_papers_are_not_removed_unasked(oxigraph):
    store_of(*library()).push(oxigraph)
    before, small = held(oxigraph), store_of(record(9, result("A", "1")))
    with pytest.raises(KgError, match="--force"):
        small.push(oxigraph)
    assert held(oxigraph) == before
    small.push(oxigraph, force=True)
    assert held(oxigraph) == quads(small)


def test_two_bases_share_a_server(oxigraph):
    first = store_of(*library(), base_iri="https://example.org/one/")
    first.push(oxigraph)
    store_of(record(9, result("A", "1")), base_iri="https://example.org/two/").push(oxigraph)
    with pytest.raises(UsageError, match="several bases"):
        open_store(oxigraph)
    with open_store(oxigraph, base_iri="https://example.org/one/") as remote:
        assert remote.leaderboard("SQuAD1.1").rows == first.leaderboard("SQuAD1.1").rows


BASIC = "Basic " + base64.b64encode(f"{servers.USER}:{servers.PASSWORD}".encode()).decode()


@pytest.mark.parametrize(
    ("variable", "right", "header"),
    [("PASSWORD", servers.PASSWORD, BASIC), ("TOKEN", "made-up-token", "Bearer made-up-token")],
)
def test_basic_and_bearer_logins(oxigraph, monkeypatch, variable, right, header):
    def ask_for_login(request):
        if request.headers.get("Authorization") != header:
            return 401, {"WWW-Authenticate": header.split()[0]}, b""
        return None

    graph = store_of(*library()[:1])
    with servers.gate(ask_for_login) as gate:
        monkeypatch.setenv(f"KG_STORE_{variable}", "wrong-secret")
        with pytest.raises(KgError, match=f"refused .*KG_STORE_{variable}") as refusal:
            graph.push(gate.url)
        assert "wrong-secret" not in str(refusal.value)
        assert held(oxigraph) == set()
        monkeypatch.setenv(f"KG_STORE_{variable}", right)
        graph.push(gate.url)
    assert held(oxigraph) == quads(graph)


def test_a_digest_login_is_explained_and_stays_out_of_the_process(monkeypatch):
    url, graph = servers.empty("virtuoso", monkeypatch), store_of(*library()[:1])
    opener = urllib.request._opener
    with open_store(f"{url}/sparql-auth") as remote:
        assert remote.query("ASK { VALUES ?x { 1 } }").boolean is True
        assert remote.query("ASK { <urn:no> ?p ?o }").boolean is False
    assert urllib.request._opener is opener
    monkeypatch.setenv("KG_STORE_PASSWORD", "wrong")
    with pytest.raises(KgError, match='refused the login of "loader"'):
        graph.push(url)
    monkeypatch.delenv("KG_STORE_USER")
    with pytest.raises(KgError, match="needs a login"):
        graph.push(url)
    assert held(url) == set()


def test_virtuoso_takes_20000_triples_and_gives_them_back_past_its_cap(monkeypatch):
    url, name = servers.empty("virtuoso", monkeypatch), URIRef("https://example.org/large")
    triples = [(URIRef(f"{name}/{n}"), RDF.type, KG.Score) for n in range(20_000)]
    remote = connect(Server.from_environment(url, graph_store_url="none"))
    remote.write([Replace(name, triples)])
    assert set(remote.triples(name)) == set(triples)
    built = remote.query(f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ GRAPH <{name}> {{ ?s ?p ?o }} }}")
    assert built.incomplete == f"the server stops at {servers.VIRTUOSO_ROW_CAP} rows"


def test_a_silent_cap_is_noticed(oxigraph):
    def cap(request):
        status, headers, content = request.forward()
        if "json" in (headers["Content-Type"] or ""):
            answer = json.loads(content)
            del answer["results"]["bindings"][50:]
            content = json.dumps(answer).encode()
        return status, headers, content

    numbers = " ".join(map(str, range(120)))
    with servers.gate(cap) as gate:
        answer = connect(gate.url).query(f"SELECT ?n {{ VALUES ?n {{ {numbers} }} }} ORDER BY ?n")
    assert [row["n"] for row in answer.rows] == list(range(120))


def test_text_stays_text_on_a_server(url):
    title = 'A " } ; DROP ALL ; # \\u0022 \\ \t 😀 \u2028 title'
    graph = store_of(record(1, result("<b>'\"\n", "0.123456789012"), title=title))
    graph.push(url, graph_store_url="none")
    assert held(url) == quads(graph)
    assert Literal(title) in {quad[3] for quad in quads(graph)}


def test_wrong_urls_are_explained_without_their_secrets():
    with pytest.raises(KgError, match=r"cannot reach http://127.0.0.1:\d+: connection refused"):
        open_store(f"http://me:secret@127.0.0.1:{servers.free_port()}")
    with pytest.raises(UsageError, match="no URL"):
        open_store("ftp://127.0.0.1/x")
    for reply, message in [
        ((200, {"Content-Type": "text/html"}, b"<p>"), "no SPARQL endpoint.*text/html"),
        ((404, {}, b""), "no SPARQL endpoint.*404"),
        ((301, {"Location": "/new"}, b""), "has moved to /new"),
    ]:
        with servers.gate(lambda _, r=reply: r) as gate, pytest.raises(KgError, match=message):
            open_store(gate.url)


@pytest.mark.parametrize(
    ("preset", "path", "expected"),
    [
        ("oxigraph", "/query", ("/query", "/update", "/store")),
        ("virtuoso", "/sparql", ("/sparql", "/sparql-auth", "/sparql-graph-crud-auth")),
        ("fuseki", "/ds", ("/ds/sparql", "/ds/update", "/ds/data")),
        ("fuseki", "/ds/query", ("/ds/query", "/ds/update", "/ds/data")),
        ("fuseki", "/ds/sparql", ("/ds/sparql", "/ds/update", "/ds/data")),
        ("fuseki", "/data", ("/data/sparql", "/data/update", "/data/data")),
        ("graphdb", "/r/x", ("/r/x", "/r/x/statements", "/r/x/rdf-graphs/service")),
        ("qlever", "", ("/", "/", "/")),
    ],
)
def test_presets(preset, path, expected):
    found = endpoints_of(Server(url=f"http://127.0.0.1{path}"), preset)
    paths = (found.query, found.update, found.graph_store)
    assert tuple(url.removeprefix("http://127.0.0.1") for url in paths) == expected


def test_settings_do_not_show_their_secrets():
    assert "secret" not in repr(replace(Server(url="x"), password="secret", token="secret"))
