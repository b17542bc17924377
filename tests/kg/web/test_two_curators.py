"""Through the API, on a remote store, with the token, and under a proxy's name and path."""

from tests import servers
from tests.kg.reviewing import misread_lantern

PROXY = "https://example.org"


def test_the_second_of_two_edits_of_one_table_is_refused(serve, monkeypatch, tmp_path):
    client = serve(
        [misread_lantern()],
        store=servers.empty("oxigraph", monkeypatch),
        base_iri=f"{PROXY}/results/",
        allowed_hosts=("example.org",),
        token="made-up-token",
        uploads=tmp_path,
    )
    client.headers.update({"Host": "example.org", "Origin": PROXY})
    place = {"paper": "2001.00009", "table": "1"}

    def seen():
        return client.get("/results/api/paper/table?id=2001.00009&table=1").json()

    def edit(by, version, **asked):
        decision = {"action": "table", "by": by, "version": version, **place, **asked}
        return client.post("/results/api/corrections", json=decision).status_code

    first = seen()["version"]
    assert edit("ann", first, accept=True) == 401
    assert client.delete("/results/api/paper?id=2001.00009").status_code == 401
    client.headers["Authorization"] = "Bearer made-up-token"
    assert edit("ann", first, rows=[4], fields={"role": "own"}) == 201
    assert edit("bo", first, columns=[4], fields={"metric": "F1"}) == 409
    assert edit("bo", seen()["version"], columns=[4], fields={"metric": "F1"}) == 201
    assert [c["by"] for c in client.get("/results/api/corrections").json()] == ["ann", "bo"]
    assert seen()["columns"][3]["fields"]["metric"] == "F1"
    page = client.get("/results/review/table", params=place).text
    assert 'href="/results/static/sheet.css"' in page and 'href="/review' not in page
