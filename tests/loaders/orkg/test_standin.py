"""The stand-in is as strict as ORKG, and as permissive. Asked without the client under test."""

import pytest
import requests

from tests.loaders.orkg.standin.routing import CONTRIBUTION, JSON, PAPER
from tests.loaders.orkg.standin.server import PASSWORD, USER
from tests.loaders.orkg.support import ME, OTHER, SHARED, row

BODY = {
    "title": "Another Title",
    "research_fields": ["R133"],
    "authors": [],
    "observatories": [],
    "organizations": [],
}


@pytest.fixture
def ask(orkg):
    form = {"grant_type": "password", "client_id": "orkg-client", "username": USER}
    grant = requests.post(orkg.server.token_url, form | {"password": PASSWORD}, timeout=10).json()

    def ask(method, path, body=None, media=JSON, token=grant["access_token"], **query):
        headers = {"Accept": media, "Content-Type": media}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        url = f"{orkg.server.url}/api/{path}"
        return requests.request(method, url, json=body, params=query, headers=headers, timeout=10)

    return ask


def new_id(reply):
    assert (reply.status_code, reply.content) == (201, b"")
    assert reply.headers["Location"].startswith("http://127.0.0.1:")
    return reply.headers["Location"].rpartition("/")[2]


def test_writes_need_a_token_that_has_not_expired(orkg, ask):
    assert ask("POST", "resources", {"label": "A"}, token=None).status_code == 401
    assert ask("GET", "resources", token=None).status_code == 200
    id = new_id(ask("POST", "resources", {"label": "A"}))
    assert ask("GET", f"resources/{id}").json()["created_by"] == ME
    orkg.server.accounts.now += 9 * 3600
    assert ask("GET", "resources").status_code == 401


def test_what_breaks_a_rule_is_refused_as_problem_json(orkg, ask):
    contributions = f"papers/{orkg.ids('Paper')[0]}/contributions"

    def about(statements, **definitions):
        return {"contribution": {"label": "C", "statements": statements}, **definitions}

    misspelt = {"literals": {"#1": {"label": "1", "datatype": "xsd:decimal"}}}
    before = orkg.graph.fingerprint()
    for status, path, body, media in [
        (406, "papers", BODY, JSON),
        (400, "papers", {"title": "A"}, PAPER),
        (400, "papers", BODY | {"arxiv": "1"}, PAPER),
        (400, "papers", BODY | {"title": SHARED.title.upper()}, PAPER),
        (400, "papers", BODY | {"identifiers": {"doi": [SHARED.doi]}}, PAPER),
        (404, "papers", BODY | {"research_fields": ["R0"]}, PAPER),
        (400, "resources", {"label": "Two\nlines"}, JSON),
        (400, "resources", {"label": "A", "classes": ["C0"]}, JSON),
        (400, "literals", {"label": "91.2%", "datatype": "xsd:decimal"}, JSON),
        (400, "literals", {"label": "1e-3", "datatype": "xsd:decimal"}, JSON),
        (400, contributions, about({"P32": [{"id": "#1"}]}), CONTRIBUTION),
        (400, contributions, about({"P32": [{"id": "R133", "statements": {}}]}), CONTRIBUTION),
        (400, contributions, about({"P32": [{"id": "#1"}]}, **misspelt), CONTRIBUTION),
        (404, contributions, about({"HAS_BENCHMARK": [{"id": "R133"}]}), CONTRIBUTION),
    ]:
        reply = ask("POST", path, body, media)
        assert (reply.status_code, reply.json()["status"]) == (status, status), body
        assert reply.headers["Content-Type"] == "application/problem+json"
    assert orkg.graph.fingerprint() == before


def test_pages_hold_20_by_default_and_2500_at_most(orkg, ask):
    for _ in range(21):
        orkg.graph.add_resource("Twin", [], OTHER)
    page = ask("GET", "resources", q=" TWIN ", exact="true").json()
    assert page["page"] == {"size": 20, "number": 0, "total_elements": 21, "total_pages": 2}
    assert ask("GET", "resources", size=9999).json()["page"]["size"] == 2500


def test_a_doi_in_mixed_case_is_missed_by_get_and_found_by_head(ask):
    assert ask("GET", "papers", media=PAPER, doi=SHARED.doi).json()["content"] == []
    assert ask("GET", "papers", media=PAPER, doi=SHARED.doi.lower()).json()["content"]
    assert ask("HEAD", "papers", media=PAPER, doi=SHARED.doi).status_code == 200


def test_only_statements_are_reused_and_a_literal_goes_with_its_last(ask):
    for kind in ("resources", "literals"):
        first, second = (new_id(ask("POST", kind, {"label": "A"})) for _ in range(2))
        assert first != second
    triple = {"subject_id": "R133", "predicate_id": "description", "object_id": first}
    [statement] = {new_id(ask("POST", "statements", triple)) for _ in range(2)}
    ask("DELETE", f"statements/{statement}")
    assert ask("GET", f"literals/{first}").status_code == 404


def test_other_peoples_resources_can_be_edited_but_not_deleted(orkg, ask):
    theirs, ours = (orkg.graph.add_resource("A", [], user) for user in (OTHER, ME))
    orkg.graph.add_statement(theirs, "description", ours, OTHER)
    assert ask("PUT", f"resources/{theirs}", {"label": "B"}).status_code == 204
    assert ask("DELETE", f"resources/{theirs}").json()["type"].endswith("neither_owner_nor_curator")
    assert ask("DELETE", f"resources/{ours}").json()["type"].endswith("resource_in_use")
    assert len(orkg.server.harm) == 2
    orkg.server.harm.clear()


def test_a_leaderboard_merges_rows_pairs_all_models_and_checks_classes(orkg):
    contribution, _ = (orkg.enter_result(*row(SHARED, "1")) for _ in range(2))
    orkg.graph.add_statement(contribution, "P1004", orkg.named("Model", "Second"), OTHER)
    orkg.enter_result(*row(SHARED, "2"))
    orkg.graph.of_class("C23008")[-1].classes = ()
    assert orkg.rows() == {row(SHARED, "1"), row(SHARED, "1", "Second")}
