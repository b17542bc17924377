"""In Chromium, against `kg serve` as a process of its own."""

import csv
import io
import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.kg.reviewing import LANTERN, ranked
from tests.kg.web.browsing import HOSTILE, TOKEN, drop, kg, server


def test_upload_check_correct_build_again_and_export(page, tmp_path):
    with server(tmp_path, [], "--reviewer", "ann") as url:
        page.goto(url)
        expect(page.get_by_role("heading", name="No papers yet")).to_be_visible()
        drop(page, "cut-short.pdf", LANTERN.read_bytes()[:2000])
        drop(page, "lantern.pdf", LANTERN.read_bytes())
        expect(page.locator("#uploads progress").first).to_be_visible()
        expect(page.locator("#uploads")).to_contain_text("1 of 2 papers added", timeout=300_000)
        expect(page.locator("#uploads")).to_contain_text("cut short")
        assert [path.name for path in (tmp_path / "store/papers").glob("*/*")] == ["lantern.pdf"]

        page.get_by_role("link", name=re.compile(r"^SQuAD1\.1 · F1")).click()
        with page.expect_response("**/api/paper/picture*") as picture:
            page.get_by_role("link", name="90.8").click()
        assert picture.value.headers["content-type"] == "image/png"
        expect(page.locator("#drawer .mark")).to_be_in_viewport()
        expect(page.locator("#drawer")).to_contain_text("Why linked")

        page.keyboard.press("c")
        page.keyboard.type("ninety\n")
        expect(page.get_by_role("alert")).to_contain_text("must be one number")
        page.get_by_label("Score", exact=True).fill("91.7")
        page.keyboard.press("Enter")
        expect(page.locator(".ranking")).to_contain_text(re.compile(r"91\.7.*reviewed", re.S))

        renamed = shutil.copy(LANTERN, tmp_path / "renamed.pdf")
        kg(tmp_path, "build", str(renamed), "--force")
        page.reload()
        expect(page.locator(".ranking .score").first).to_have_text("91.7")
        ranking = kg(tmp_path, "leaderboard", "SQuAD1.1", "--metric", "F1", "--format", "json")
        assert json.loads(ranking)[0]["value"] == 91.7
        exported = json.loads(kg(tmp_path, "export", "--format", "jsonl"))
        assert exported["source"] == str(renamed)
        reviewed = [(r["printed"], r["value"]) for r in exported["results"] if r["reviewed"]]
        assert reviewed == [("90.8", 91.7)]
        page.goto(f"{url}review/history")
        expect(page.locator(".history")).to_contain_text(re.compile("90.8 → 91.7.*ann", re.S))


def test_the_queue_is_worked_from_the_keyboard(page, url, site):
    def shown(text):
        expect(page.locator("main [data-panel][aria-busy=false] h2")).to_contain_text(text)

    def perplexities():
        return ranked(site[1], "Penn Treebank", "Perplexity")

    page.goto(f"{url}review?leaderboard=leaderboard/language-modelling/penn-treebank/perplexity")
    shown("9.8")
    page.keyboard.press("r")
    shown("54.4")
    page.keyboard.press("a")
    shown("101.2")
    expect(page.locator("#toast")).to_contain_text("Accepted 54.4")
    expect(page.locator("[data-left]")).to_have_text("1")
    assert perplexities() == [("Medium", 54.4), ("Small", 101.2)]

    page.keyboard.type("uu")
    expect(page.locator("#toast")).to_contain_text("Undone: rejected 9.8")
    shown("9.8")
    page.keyboard.press("j")
    shown("54.4")
    page.keyboard.press("c")
    page.keyboard.press("Tab")
    page.keyboard.type("A rare model\n")
    shown("101.2")
    assert perplexities() == [("Large", 9.8), ("A rare model", 54.4), ("Small", 101.2)]


def test_a_click_on_a_cell_adds_a_missed_result(page, url, site):
    page.goto(f"{url}paper/arxiv/2001.00009")
    page.get_by_role("link", name="Add a missed result").click()
    page.get_by_label("Add 84.6").click()
    expect(page.get_by_label("Dataset")).to_have_value("SQuAD1.1")
    page.get_by_role("button", name="Add the result").click()
    expect(page.get_by_label("84.6, a result")).to_be_visible()
    assert ranked(site[1], metric="EM")[0] == ("Lantern", 84.6)


def test_a_new_leaderboard_is_given_a_direction_and_merged_with_the_token(page, site):
    url, graph = site
    page.goto(f"{url}review/leaderboards")
    row = page.locator("li", has_text="Stanford Questions")
    row.get_by_role("button", name="Lower is better").click()
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(row.get_by_role("button", name="Lower is better")).to_have_count(0)
    assert graph.leaderboard("Stanford Questions").direction == "lower"

    row.get_by_role("button", name="Merge…").click()
    page.keyboard.type("squad1.1 f1")
    expect(row.get_by_role("option").first).to_contain_text("SQuAD1.1 · F1")
    page.keyboard.press("Enter")
    row.get_by_role("button", name="Merge", exact=True).click()
    expect(row).to_have_count(0)
    assert ranked(graph)[0] == ("Stray", 95.0)


def test_filters_and_sorting_change_the_ranking_in_place(page, url):
    page.goto(f"{url}leaderboard/question-answering/squad1.1/f1")
    expect(page.locator(".chart circle.record").first).to_be_visible()
    page.get_by_label("Baselines").check()
    expect(page.locator(".ranking")).to_contain_text("OldNet")
    page.get_by_role("link", name="Score", exact=True).click()
    expect(page.locator(".ranking .model").first).to_have_text("Slowpoke")
    assert page.url.endswith("?baselines=1&sort=score")


def test_a_papers_text_stays_text_on_every_page_and_no_page_is_too_wide(page, url, site):
    graph = site[1]
    ranking = graph.leaderboard(HOSTILE)
    note = {"action": "correct", "score": ranking[0].score_iri, "fields": {"citation": HOSTILE}}
    headers = {"Authorization": f"Bearer {TOKEN}"}
    assert page.request.post(
        f"{url}api/corrections", data={**note, "by": HOSTILE}, headers=headers
    ).ok
    things = (graph.iris.task, graph.iris.dataset, graph.iris.metric)
    iris = [ranking.iri, ranking[0].paper_iri, ranking[0].score_iri, *(t(HOSTILE) for t in things)]
    paths = [iri.removeprefix(graph.iris.base) for iri in iris]
    paths += [f"?q={HOSTILE}", "?kind=paper", f"models?name={HOSTILE}", f"models?name=no {HOSTILE}"]
    paths += ["review?paper=2001.00011", "review/leaderboards", "review/history"]
    paths += ["review/tables"]
    paths += [f"compare?dataset={HOSTILE}", f"compare?dataset=no {HOSTILE}"]
    paths += ["tables/paper/arxiv/2001.00010", "query?query=SELECT ?t { ?p dcterms:title ?t }"]
    page.set_viewport_size({"width": 360, "height": 740})
    for path in paths:
        page.goto(url + path.replace("+", "%2B"))
        if path.startswith("query"):
            page.get_by_role("button", name="Run").click()
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main script, main img, [href^=javascript]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_a_papers_text_stays_text_in_every_download(page, url, site):
    page.goto(url + site[1].leaderboard(HOSTILE).iri.removeprefix(site[1].iris.base))
    links = page.locator("a[href*=download]").evaluate_all("all => all.map((a) => a.href)")
    files = {link.rpartition("=")[2]: page.request.get(link).body() for link in links}
    for format, separator in (("csv", ","), ("tsv", "\t")):
        row = next(csv.DictReader(io.StringIO(files[format].decode()), delimiter=separator))
        assert row["paper"] == row["model"] == f"'{HOSTILE}"
    assert json.loads(files["json"])[0]["paper"] == HOSTILE
    assert rb"\textless{}script" in files["latex"]
    assert not re.search(rb"(?<!\\)<script", files["markdown"])
    chart = ElementTree.fromstring(files["svg"])
    assert "<script>" in "".join(chart.itertext())
    assert not [node for node in chart.iter() if node.tag.endswith("script")]
    assert files["png"].startswith(b"\x89PNG")

    answer = page.request.get(f"{url}sparql?format=csv&query=SELECT ?t {{ ?p dcterms:title ?t }}")
    assert HOSTILE in [row["t"] for row in csv.DictReader(io.StringIO(answer.text()))]
    page.goto(f"{url}query?query=SELECT ?t {{ ?p dcterms:title ?t }}")
    page.get_by_role("button", name="Run").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV").click()
    with saved.value.path().open() as file:
        assert f"'{HOSTILE}" in [row["t"] for row in csv.DictReader(file)]


IMAGENET = "leaderboard/image-classification/imagenet/accuracy"


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("ImageNet", "ImageNet Accuracy"),
        ("COCO", "COCO box AP"),
        ("MS COCO", "COCO box AP"),
        ("SQuAD v1.1", "SQuAD1.1"),
        ("WMT14 En-De", "WMT2014 English-German BLEU"),
        ("arXiv:2001.00031v2", "Made-up Paper 31"),
    ],
)
def test_search_finds_the_fullest_ranking_first_by_any_spelling(page, url, words, first):
    page.goto(f"{url}?q={words}")
    expect(page.locator(".hits a").first).to_contain_text(first)


def test_browse_groups_the_rankings_that_have_papers(page, url):
    page.goto(url)
    shown = page.locator(".hits h2, .hits div > a").all_inner_texts()
    start = shown.index("ImageNet")
    assert shown[start : start + 3] == ["ImageNet", "ImageNet Accuracy", "ImageNet FID"]
    assert "ImageNet Top-5 Accuracy" not in shown


def test_a_ranking_stands_at_the_top_and_leads_to_its_models(page, url):
    page.goto(url + IMAGENET)
    expect(page.locator(".ranking tbody tr").nth(4)).to_be_in_viewport(ratio=1)
    expect(page.locator("#to-be-checked")).to_contain_text(re.compile("Odd.*low confidence", re.S))
    page.locator(".ranking").get_by_role("link", name="Eye13").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Eye13")
    expect(page.locator("main table")).to_contain_text(re.compile("extra data.*COCO", re.S))


def test_what_is_typed_while_a_condition_loads_is_kept(page, url):
    page.goto(url + IMAGENET)
    held = []
    page.route("**/*condition=*", lambda route: held.append(route), times=1)
    with page.expect_request("**/*condition=*"):
        page.get_by_label("Condition").select_option("extra data=no")
    page.get_by_label("From").press_sequentially("20")
    held[0].continue_()
    expect(page.get_by_label("Extra data: Not stated")).to_be_checked()
    page.keyboard.type("19\n")
    expect(page.locator(".ranking .model")).to_have_text(["Eye12", "Eye10"])


def test_a_download_has_the_rows_of_the_page_in_their_order(page, url):
    page.goto(f"{url}{IMAGENET}?since=2021&condition=extra data=yes")
    page.get_by_role("link", name="Score", exact=True).click()
    expect(page.locator(".ranking .model")).to_have_text(["Eye11", "Eye13"])
    page.get_by_text("Download").click()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Markdown").click()
    text = saved.value.path().read_text()
    assert re.findall(r"Eye\d+", text) == ["Eye11", "Eye13"]
    assert "extra data: yes, from 2021" in text.partition("\n")[0]


def test_back_returns_to_the_view_before(page, url):
    models, drawer = page.locator(".ranking .model"), page.locator("#drawer")
    page.goto(url + IMAGENET)
    page.get_by_label("From").press_sequentially("2022\n")
    expect(models).to_have_count(2)
    page.get_by_role("link", name="82.0", exact=True).click()
    drawer.get_by_role("link", name="Made-up Paper 42").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Made-up Paper 42")
    page.go_back()
    expect(drawer).to_contain_text("Eye12")
    page.go_back()
    expect(drawer).to_be_hidden()
    expect(models).to_have_count(2)
    page.go_back()
    expect(models).to_have_count(14)
    expect(page.get_by_label("From")).to_have_value("")


def test_no_key_judges_a_result_outside_the_review(page, url):
    posted = []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    page.goto(url + IMAGENET)
    page.get_by_role("link", name="83.0", exact=True).click()
    expect(page.locator("#drawer")).to_contain_text("Eye13")
    page.keyboard.type("raj")
    expect(page.locator("#drawer")).to_contain_text("Eye12")
    assert posted == []


def test_a_syntax_error_is_placed_as_it_was_typed(page, url):
    page.goto(f"{url}query?query=SELECT * {{ ?s kg:value ?v ; rdfs:label }}")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"at 1:(39|40|41)\b"))


def test_a_comparison_leads_to_its_evidence_and_a_model_is_merged(page, url):
    page.goto(f"{url}compare?dataset=HellaSwag&baselines=1")
    page.get_by_label("Add a dataset").press_sequentially("piqa\n")
    expect(page.locator(".comparison .best")).to_have_text(["79.1", "70.2", "62.4"])
    page.get_by_role("link", name="62.4").click()
    expect(page.locator("#drawer")).to_contain_text("Made-up Paper 22")
    bibtex = page.locator("a[href*=bibtex]").evaluate("(link) => link.href")
    assert "@misc{muller2023shears," in page.request.get(bibtex).text()
    answer = page.request.get(f"{url}api/compare?paper=2001.00021&paper=2001.00023").json()
    assert [column["dataset"] for column in answer["columns"]] == ["HellaSwag"]

    page.goto(f"{url}models?name=llama2 7b")
    expect(page.locator("main")).to_contain_text(re.compile("In 2 papers.*Disagreement", re.S))
    page.goto(f"{url}models?name=Tongue")
    page.get_by_role("button", name="Merge…").click()
    page.get_by_label("The other model").press_sequentially("Eye1\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Eye1")
    expect(page.locator("main table")).to_contain_text("BLEU")
