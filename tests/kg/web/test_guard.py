import pytest

from kg.web.negotiation import best_type
from kg.web.options import Options
from kg.web.uploads import file_name

TURN = {"action": "direction", "direction": "lower", "metric": "F1"}


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("127.0.0.1", 200), ("[::1]:8000", 200), ("other.example", 400)],
)
def test_only_the_servers_own_names_are_answered(shared_client, host, status):
    assert shared_client.get("/api/search", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:9", "null"])
def test_pages_of_another_origin_can_neither_write_nor_read(shared_client, origin):
    headers = {"Origin": origin}
    assert shared_client.post("/api/corrections", json=TURN, headers=headers).status_code == 403
    assert shared_client.get("/sparql?query=ASK{}", headers=headers).status_code == 403
    assert shared_client.get("/api/corrections").json() == []


def test_cors_opens_reading_only(serve):
    client, headers = serve(cors_origins=("*",)), {"Origin": "https://other.example"}
    assert client.get("/api/search", headers=headers).headers["access-control-allow-origin"] == "*"
    assert client.post("/api/corrections", json=TURN, headers=headers).status_code == 403


def test_with_a_token_only_its_holder_writes(serve):
    client = serve(token="made-up")
    assert client.post("/sparql", data={"query": "ASK {}"}).status_code == 200
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert client.post("/api/corrections", json=TURN, headers=headers).status_code == 401
        assert client.post("/api/uploads", content=b"%PDF-", headers=headers).status_code == 401
        assert client.delete("/api/corrections/0", headers=headers).status_code == 401
    right = {"Authorization": "Bearer made-up"}
    assert client.post("/api/corrections", json=TURN, headers=right).status_code == 201


def test_beyond_loopback_a_server_is_not_private():
    assert Options().is_private
    assert Options(host="::1").is_private
    assert not any(Options(host=host).is_private for host in ("0.0.0.0", "", "example.org"))
    assert not Options(allowed_hosts=("example.org",)).is_private


def test_a_read_only_server_offers_and_takes_no_change(serve):
    client = serve(read_only=True)
    assert client.post("/api/corrections", json=TURN).status_code == 403
    assert "data-correction" not in client.get("/paper/arxiv/2001.00009").text


def test_an_upload_that_is_too_large_or_no_pdf_leaves_nothing(serve):
    client, large = serve([], max_upload_megabytes=1), b"%PDF-" + bytes(10**6)
    assert client.post("/api/uploads", content=large).status_code == 413
    assert client.post("/api/uploads", content=iter([large])).status_code == 413
    assert "not a PDF" in client.post("/api/uploads", content=b"<html>").json()["detail"]
    assert "--data-binary" in client.post("/api/uploads", files={"f": b"%PDF-"}).json()["detail"]
    assert list(client.site.files.uploads.iterdir()) == []


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("../../a b.PDF", "a b.pdf"), ("C:\\x\\<ü>.pdf", "_ü_.pdf"), ("..", "paper.pdf")],
)
def test_an_uploads_name_is_only_a_name(typed, kept):
    assert file_name(typed) == kept


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        (None, "text/html"),
        ("text/turtle, */*", "text/turtle"),
        ("text/html;q=0.5, TEXT/*; q=0.9", "text/turtle"),
        ("text/html;q=0, */*", "text/turtle"),
        ("image/png", None),
    ],
)
def test_the_accept_header_chooses_a_type(accept, chosen):
    assert best_type(accept, ["text/html", "text/turtle"]) == chosen
