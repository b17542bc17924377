import json
import shutil
import sqlite3
from concurrent.futures import Future
from contextlib import closing, nullcontext, redirect_stdout
from functools import cache
from itertools import count, cycle
from pathlib import Path
from xml.etree import ElementTree

import pytest
from fastapi.testclient import TestClient
from typer.main import get_command

from kg.api.graph import open_store
from kg.batch import runs
from kg.batch.follow.journal import Journal
from kg.batch.follow.updates import only_update
from kg.cli import main
from kg.extract.settings import Settings
from kg.web.app import create_app
from kg.web.options import Options
from kg.web.site import Site
from tests.kg.batch.services import FAULTS, NAMES
from tests.kg.batch.stand_in import paper

ATOM = "{http://www.w3.org/2005/Atom}"


class InThisProcess:
    """In place of the workers, which take longer to start than these updates take."""

    size = 1

    def __init__(self, work, limits, jobs):
        self._work = work

    def submit(self, task):
        future = Future()
        with redirect_stdout(None):
            future.set_result(self._work(task, nullcontext))
        return future

    def close(self):
        pass


@cache
def _command(build=main.build_app):
    return get_command(build())


@pytest.fixture
def update(run, model, monkeypatch):
    """Gives the exit status, and the news."""
    monkeypatch.setattr(runs, "LocalPool", InThisProcess)
    monkeypatch.setattr(main, "build_app", _command)

    def call(*options):
        status, output, _ = run("update", "--model", model, "-j1", "-f", "jsonl", *options)
        return status, [json.loads(line) for line in output.splitlines()]

    return call


@pytest.fixture
def follow(run):
    def call(name):
        since = ["--since", "2024"] * name.startswith("arxiv")
        assert run("follow", "add", name, *since)[0] == 0

    return call


def first_wave(services):
    services.publish(1, "80.0")
    services.publish(2, "82.0")


def second_wave(services):
    services.publish(1, "81.0", "2024-02-01")
    services.publish(3, "85.5", "2024-02-01")
    services.publish(4, "70.0", "2024-01-05")  # Announced late.


def kinds(news):
    return [item["kind"] for item in news]


def stored():
    with open_store(create=False) as graph:
        return list(graph.records())


@pytest.mark.parametrize("service", NAMES)
def test_only_what_is_new_is_fetched_and_told(services, service, follow, update, run, model):
    first_wave(services)
    follow(NAMES[service])
    assert kinds(update()[1]) == ["ranking", "paper", "paper"]
    assert services.fetched() == [1, 2]
    second_wave(services)
    status, report, _ = run("update", "--model", model, "-j1", "--no-cache")
    assert (status, services.fetched()) == (0, [1, 3, 4])
    headline, evidence, before, *rest = report.splitlines()
    assert headline == "New first place on SQuAD1.1, F1: Reader with 85.5"
    assert '"Made-up paper 3 on Q & A"' in evidence
    assert 'Table 1, row "Reader"' in evidence
    assert before == '    Before: Reader with 82.0, in "Made-up paper 2 on Q & A"'
    assert rest[-2:] == [
        "New version: Made-up paper 1 on Q & A",
        "    Place 3 on SQuAD1.1, F1: Reader with 81.0",
    ]
    assert run("update", "--quiet") == (0, "", "")
    assert (services.fetched(), len(stored())) == ([], 4)


@pytest.mark.parametrize("service", NAMES)
def test_a_fault_at_every_request_in_turn_ends_in_the_same_store(
    services, service, follow, update, tmp_path
):
    first_wave(services)
    follow(NAMES[service])
    update()
    second_wave(services)
    shutil.copytree("kg-store", "start")
    services.fetched()
    update()
    requests, expected = services.requests[:], stored()
    assert len(requests) >= 4
    for request, fault in zip(requests, cycle(FAULTS)):
        shutil.rmtree(tmp_path / ".cache/v1/downloads")
        shutil.rmtree("kg-store")
        shutil.copytree("start", "kg-store")
        services.fault = {request: fault}.get
        status, news = update()
        services.fault = {}.get
        final_status, more = update()
        assert (status, final_status, stored()) == (1, 0, expected), (request, fault)
        assert sorted(kinds(news + more)) == ["first", "paper", "paper", "version"]


def test_an_update_that_is_killed_loses_no_news(services, follow, update, run, model, monkeypatch):
    first_wave(services)
    follow(NAMES["acl"])

    def stop(*arguments):
        raise KeyboardInterrupt

    for step in ("begin", "mark_built", "announce"):
        with monkeypatch.context() as patch:
            patch.setattr(Journal, step, stop)
            assert update() == (130, [])
    assert kinds(update()[1]) == ["ranking", "paper", "paper"]
    assert services.fetched() == [1, 2]


def test_a_new_version_is_first_only_if_the_top_changes(follow, update):
    paper(Path("papers/a.tex"), score="80.0")
    paper(Path("papers/b.tex"), score="82.0")
    follow("papers")
    update()
    tops = []
    for score, rows in zip(("82.0", "83.0", "79.0"), count(2)):
        paper(Path("papers/b.tex"), score=score, rows=rows)
        firsts = [item for item in update()[1] if item["kind"] == "first"]
        tops += [(item["places"][0]["value"], item["previous"]["value"]) for item in firsts]
    assert tops == [(83, 82), (80, 83)]
    assert [record.source for record in stored()] == ["papers/a.tex", "papers/b.tex"]


def test_a_doubtful_leader_is_no_first_place(follow, update):
    paper(Path("papers/a.tex"), score="80.0")
    follow("papers")
    update()
    paper(Path("papers/b.tex"), score="1333")
    doubt, *rest = update()[1]
    assert (doubt["places"][0]["doubt"], kinds(rest)) == ("outside the metric's range", ["paper"])
    paper(Path("papers/b.tex"), score="1333", rows=2)
    assert kinds(update()[1]) == ["version"]


@pytest.mark.parametrize("order", [("acl", "arxiv"), ("arxiv", "acl")])
def test_one_paper_from_two_sources_keeps_its_corrections(services, order, follow, update, run):
    services.publish(1, "80.0")
    follow(NAMES[order[0]])
    score = update()[1][0]["places"][0]["score_iri"]
    assert run("review", "correct", score, "model=Better Name")[0] == 0
    follow(NAMES[order[1]])
    update()
    services.publish(1, "80.0", "2024-02-01")
    update()
    (record,) = stored()
    assert (record.paper.arxiv_version, record.paper.venue) == (2, "MadeUp 2024")
    assert record.paper.doi == "10.18653/v1/2024.made-long.1"
    assert "Better Name" in [result.model for result in record.results]


def test_a_list_brings_new_entries_and_new_versions(services, follow, update):
    first_wave(services)
    Path("list.md").write_text("- arXiv:2401.00001\n- https://doi.org/10.1234/closed\n")
    follow("list.md")
    assert (update()[0], services.fetched()) == (1, [1])
    Path("list.md").write_text(Path("list.md").read_text() + "- arXiv:2401.00002\n")
    services.publish(1, "90.0")
    status, news = update()
    assert (status, services.fetched()) == (0, [1, 2])
    assert kinds(news) == ["first", "paper", "version"]


def test_a_paper_that_keeps_failing_is_left_alone_for_a_while(services, follow, update, run):
    services.publish(1, "80.0")
    follow(NAMES["acl"])
    services.fault = {"/2024.made-long.1.pdf": "empty"}.get
    assert [update()[0] for _ in range(4)] == [1, 1, 1, 0]
    assert "an empty file" in run("follow", "list", "--failed", "-f", "csv")[1]
    services.fault = {}.get
    assert kinds(update("--retry")[1]) == ["ranking", "paper"]


def test_the_commands(services, follow, run):
    first_wave(services)
    assert run("follow", "add", "nothing")[0] == 2
    assert not Path("kg-store").exists()
    follow("arxiv:cs.CL")
    assert run("update", "--dry-run") == (0, "arXiv:2401.00001v1\narXiv:2401.00002v1\n", "")
    (row,) = json.loads(run("follow", "list", "-f", "json")[1])
    assert (row["name"], row["since"], row["waiting"]) == ("arxiv:cat:cs.CL", "2024-01-01", 2)
    with open_store() as graph, only_update(graph):
        assert "another update is still running" in run("update")[2]
    assert run("follow", "remove", "https://arxiv.org/list/cs.CL/new")[0] == 0
    assert "follows nothing" in run("update")[2]
    with closing(sqlite3.connect("kg-store/follows.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "has format 2" in run("follow", "list")[2]


def test_the_page_and_the_feeds(services, follow, update):
    first_wave(services)
    follow(NAMES["acl"])
    update()
    second_wave(services)
    first = update()[1][0]["places"][0]
    with (
        open_store() as graph,
        closing(Site(graph, Options(), Settings(), "kg-store")) as site,
        TestClient(create_app(site), "http://localhost:8000") as client,
    ):
        ranking, html = first["ranking_iri"].removeprefix(graph.iris.base), {"accept": "text/html"}
        assert "news.atom?ranking=" in client.get(f"/{ranking}", headers=html).text
        assert "Made-up paper 3 on Q &amp; A" in client.get("/news", headers=html).text
        feed = client.get("/news.atom", params={"ranking": ranking})
        entries = ElementTree.fromstring(feed.content).findall(f"{ATOM}entry")
        assert len({entry.findtext(f"{ATOM}id") for entry in entries}) == 7
        assert entries[0].findtext(f"{ATOM}title").startswith("New first place on SQuAD1.1")
        assert "85.5" in client.get(entries[0].find(f"{ATOM}link").get("href"), headers=html).text
        assert client.get("/news.atom", params={"ranking": "leaderboard/no"}).status_code == 404
        graph.remove(first["paper_iri"])
        assert "first" not in kinds(client.get("/api/news").json())
