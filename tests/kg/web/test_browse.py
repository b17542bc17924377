import hashlib
import io

import pytest
from PIL import Image, ImageChops
from pyoxigraph import RdfFormat, parse

from kg.api.graph import open_store
from tests.kg.reviewing import LANTERN, score_of
from tests.made_up import record, result

BOARD = "leaderboard/question-answering/squad1.1/f1"
PAPER = "paper/arxiv/2001.00009"


def names(client, **query):
    found = client.get("/api/search", params=query).json()
    return found["kind"], [" ".join(filter(None, (h["name"], h["metric"]))) for h in found["hits"]]


def test_search_finds_each_kind_of_thing_as_people_type_it(client):
    for typed in ("squad 1.1", "SQuAD1.1", "Stanford QA"):
        assert names(client, q=typed)[1][:2] == ["SQuAD1.1 F1", "SQuAD1.1 EM"]
    assert names(client, q="penn perp") == ("leaderboard", ["Penn Treebank Perplexity"])
    assert names(client, q="language", kind="task") == ("task", ["Language Modelling"])
    assert names(client, q="oldnet") == ("model", ["OldNet"])
    assert names(client, q="2001.00002") == ("paper", ["Made-up Paper 2"])
    assert names(client, q="unicode 中文")[1][0].startswith("=Quotes")
    assert names(client, q="ours", kind="model") == ("model", [])
    assert client.get("/api/search?q=treebnak").json()["suggestion"] == "treebank"


def test_facets_narrow_the_hits_and_count_the_other_choices(client):
    assert names(client, kind="paper", code=True)[1] == ["Made-up Paper 1"]
    assert names(client, kind="paper", task="Language Modelling")[1] == ["Made-up Paper 4"]
    assert names(client, reviewed=True)[1] == ["SQuAD1.1 F1"]
    found = client.get("/api/search?kind=paper&year=2020").json()
    assert (found["total"], found["facets"]["year"]) == (2, {"2019": 3, "2020": 2, "2021": 1})


def test_a_bare_year_and_an_unspecified_task_come_last(serve):
    unplaced = [result("Net", "50.0", task="Unspecified", dataset=name) for name in ("A", "B")]
    client = serve(
        [
            record(1, result("Net", "80.0"), *unplaced, date="2018"),
            record(2, result("Net", "81.0"), date="2018-12"),
        ]
    )
    assert names(client, kind="paper")[1] == ["Made-up Paper 2", "Made-up Paper 1"]
    assert client.get("/api/search?kind=model").json()["hits"][0]["about"] == "Question Answering"
    page = client.get("/").text
    assert page.index("<span>Question Answering") < page.index("<span>Unspecified")


def test_what_another_program_writes_shows_at_once(client, tmp_path):
    assert names(client, q="newcomer")[1] == []
    with open_store(tmp_path / "store") as other:
        other.add(record(7, result("Newcomer", "99.0")))
    assert names(client, q="newcomer") == ("model", ["Newcomer"])
    assert "Newcomer" in client.get(BOARD).text


def test_a_ranking_is_filtered_sorted_and_downloaded(client):
    def models(**query):
        rows = client.get("/api/leaderboard", params={"id": BOARD, **query}).json()["rows"]
        return [(row["model"], row["value"]) for row in rows]

    assert models(until="2019", condition="ensemble=no")[1:] == [
        ("Outsider", 85.2),
        ("Reader", 81.5),
    ]
    assert models(split="dev") == [("Ours", 89.5), ("Reader", 84.4)]
    table = client.get(f"{BOARD}?sort=model&descending=1&since=").text.partition("<tbody>")[2]
    assert table.index("Slowpoke") < table.index("Outsider") < table.index("Lantern")
    saved = client.get("/api/leaderboard/download?dataset=squad&metric=f1&reviewed=1")
    assert saved.headers["content-disposition"] == 'attachment; filename="squad1-1-f1.csv"'
    assert len(saved.text.splitlines()) == 2


def test_the_picture_marks_the_cell_and_nothing_else(client):
    iri = score_of(client.site.graph, "90.8")
    cell = client.get("/api/score", params={"id": iri}).json()["result"]["evidence"]
    left, top, right, bottom = (
        e + d for e, d in zip(cell["table_box"], (-3, -3, 3, 3), strict=True)
    )
    box = ",".join(f"{edge:.1f}" for edge in (left, top, right, bottom))
    plain = client.get("/api/paper/picture", params={"id": PAPER, "page": cell["page"], "box": box})
    marked = client.get("/api/score/picture", params={"id": iri})

    changed = ImageChops.difference(*(Image.open(io.BytesIO(r.content)) for r in (plain, marked)))
    in_points = [p / 3 + o for p, o in zip(changed.getbbox(), (left, top) * 2, strict=True)]
    assert in_points == pytest.approx(cell["box"], abs=2.5)


def test_a_moved_pdf_leaves_the_stored_headers_and_is_found_again_by_content(serve, tmp_path):
    client = serve()
    page = score_of(client.site.graph, "90.8").removeprefix(client.site.graph.iris.base)
    assert "<image" in client.get(page).text
    (tmp_path / "away").mkdir()
    (tmp_path / "lantern.pdf").rename(tmp_path / "away" / "other-name.pdf")

    text = client.get(page).text
    assert "<image" not in text
    assert "has moved" in text
    assert "<th>F1</th>" in text
    assert "<image" in serve([], paper_folders=(tmp_path / "away",)).get(page).text


def test_no_file_is_served_but_the_papers_own(serve, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("private")
    digest = hashlib.sha256(b"private").hexdigest()
    client = serve([record(1, source=str(notes), sha256=digest), record(2, source=str(LANTERN))])
    for paper in ("2001.00001", "2001.00002", str(notes), "../notes.txt"):
        assert client.get("/api/paper/pdf", params={"id": paper}).status_code == 404
        assert client.get("/api/paper/picture", params={"id": paper, "page": 1}).status_code == 404
    assert client.get("/static/%2e%2e/app.py").status_code == 404


def test_every_iri_answers_as_a_page_and_as_rdf(client):
    graph = client.site.graph
    asked = graph.query("SELECT ?type (SAMPLE(?s) AS ?one) { ?s a ?type } GROUP BY ?type")
    assert len(asked.rows) > 12
    for iri in (row["one"] for row in asked.rows):
        path = iri.removeprefix("https://w3id.org")
        assert client.get(path, headers={"Accept": "text/html,*/*;q=0.8"}).text.startswith("<!doc")
        found = []
        for format in (RdfFormat.TURTLE, RdfFormat.JSON_LD):
            answer = client.get(path, headers={"Accept": format.media_type})
            assert answer.headers["content-type"].startswith(format.media_type), iri
            found.append(set(parse(answer.content, format)))
        assert found[0] == found[1]
        assert iri in {quad.subject.value for quad in found[0]}


def test_under_the_path_of_its_base_the_site_links_there(serve):
    client = serve(base_iri="https://example.org/results/")
    assert f'href="/results/{BOARD}"' in client.get("/results/").text
    assert client.get("/results/static/main.js").status_code == 200
    assert f'href="/{BOARD}"' in client.get("/").text


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/paper/arxiv/0", 404, "no such paper"),
        ("/a b", 404, "nothing called"),
        (f"/{BOARD}?since=soon", 400, "no date"),
        (f"/{BOARD}?sort=colour", 422, "Sort"),
        ("/api/leaderboard?dataset=squat1.1", 404, "SQuAD1.1"),
        (f"/api/paper/picture?id={PAPER}&page=99", 422, "no page 99"),
        (f"/api/paper/picture?id={PAPER}&page=1&box=nan,1,2,inf", 400, "four numbers"),
        ("/api/queries/leaderboard?colour=red", 400, "no parameter colour"),
    ],
)
def test_a_wrong_address_is_explained(shared_client, path, status, cause):
    answer = shared_client.get(path, headers={"Accept": "text/html"})
    assert (answer.status_code, cause in answer.text) == (status, True)


def test_every_page_opens_on_an_empty_store(serve):
    client = serve([])
    for path in ("", "review", "review/leaderboards", "review/history", "upload", "query", "api"):
        assert client.get(path).status_code == 200
    assert client.get("/api/search?q=a").json()["total"] == 0


def test_openapi_describes_the_routes(shared_client):
    described = shared_client.get("/openapi.json").json()
    assert {"/sparql", "/api/corrections", "/api/uploads"} <= described["paths"].keys()
    assert "rank" in described["components"]["schemas"]["RankedRow"]["properties"]
