"""The table editor, and two curators in two tabs, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from kg.review.reviewer import Reviewer
from tests.kg.reviewing import LANTERN, lantern, misread_lantern, score_of
from tests.kg.web.browsing import TOKEN, drop
from tests.made_up import record, result

PAPER = "paper/arxiv/2001.00009"
EDITOR = f"review/table?paper={PAPER}&table=1"
TIDE = {"task": "Unspecified", "dataset": "TideQA"}


@pytest.fixture
def graph(site):
    """With the misread sample and a paper of its own, and afterwards as it was."""
    graph = site[1]
    tides = (
        result(f"Ebb{n}", f"6{n}.5", **TIDE, metric=m) for n, m in enumerate(("F1", "F1", "EM"))
    )
    graph.add_all([misread_lantern(), record(70, *tides)])
    yield graph
    for correction in reversed(graph.papers.corrections()):
        Reviewer(graph).undo(correction.id)
    graph.add(lantern())
    graph.papers.remove(graph.papers.matching(["arxiv:2001.00070"]))


@pytest.fixture
def other(page):
    tab = page.context.new_page()
    tab.add_init_script(f"localStorage.setItem('token', '{TOKEN}')")
    return tab


def press(page, *keys, saves=None):
    for key in keys:
        page.keyboard.press(key)
    if saves:
        expect(page.locator("#toast")).to_contain_text(saves)
        expect(page.locator("[data-sheet][aria-busy=true]")).to_have_count(0)


def shown(page, text):
    expect(page.locator("[data-panel][aria-busy=false] h2")).to_contain_text(text)


def results(graph, paper="2001.00009"):
    return next(graph.records(paper)).results


def test_a_table_is_mended_from_the_keyboard(page, url, graph):
    page.goto(f"{url}review/tables?paper={PAPER}")
    page.get_by_role("link", name="Table 1").press("Enter")
    expect(page.locator("th.doubtful")).to_have_count(2)
    expect(page.locator("[data-spot]")).to_have_count(16)
    press(page, *["ArrowDown"] * 4, "o", saves="role baseline → own")
    press(page, *["ArrowUp"] * 4, *["ArrowRight"] * 4, "1", saves="metric Recall → F1")
    press(page, "ArrowLeft", "ArrowLeft", "Shift+ArrowLeft", "i", saves="brought in (8 results)")

    press(page, " ", "ArrowRight", "ArrowRight", " ", "m")
    page.keyboard.type("exact ma")
    expect(page.locator("#names-metric option").first).to_have_attribute("value", "Exact Match")
    page.keyboard.type("tch")
    press(page, "Enter", saves="→ exact match")
    press(page, "u", saves="Undone")
    expect(page.locator("[data-sheet]")).not_to_contain_text("exact match")

    press(page, "ArrowDown", "Enter")
    page.keyboard.type("many\n")
    expect(page.locator("[data-inspector] .problem")).to_contain_text("must be one number")
    page.get_by_label("Value").fill("70.25")
    press(page, "Enter", saves="value → 70.25")
    press(page, "ArrowDown", "x", saves="rejected (0 results)")
    expect(page.locator("td.rejected")).to_have_count(1)
    press(page, "a", saves="accepted (15 results)")
    expect(page.locator("[data-checked]")).to_have_text("✓ checked")
    own = [(r.split, r.metric) for r in results(graph) if r.role == "own" and r.reviewed]
    assert sorted(own) == [("dev", "EM"), ("dev", "F1"), ("test", "EM"), ("test", "F1")]

    for key, said in (("A", "ablation"), ("M", "main"), ("T", "turned"), ("N", "none")):
        press(page, key, saves=said if key == "T" else f"kind → {said}")
    assert results(graph) == ()
    press(page, "]")
    expect(page).to_have_url(f"{url}review/tables")
    page.goto(url + PAPER)
    expect(page.get_by_label("Tables")).to_contain_text(re.compile("0 of 16.*✓ checked", re.S))


def test_a_column_is_not_moved_over_what_another_tab_accepted(page, other, url, graph):
    page.goto(url + EDITOR)
    other.goto(url + PAPER)
    other.get_by_text("results of baselines").click()
    other.get_by_role("link", name="90.8").click()
    shown(other, "90.8")
    press(other, "c")
    other.get_by_label("Metric", exact=True).fill("F1")
    other.get_by_label("Move the table's").check()
    mate = next(r for r in results(graph) if r.metric == "Recall")
    Reviewer(graph, "bo").accept(score_of(graph, mate.printed, "2001.00009"))

    other.get_by_role("button", name="Save the correction").click()
    expect(other.locator("#drawer .problem")).to_contain_text("has changed")
    press(page, *["ArrowRight"] * 4, "1")
    expect(page.locator("[data-trouble]")).to_contain_text("Not saved: Table 1 has changed")
    expect(page.locator("td.reviewed")).to_have_count(1)
    assert sum(r.metric == "Recall" for r in results(graph)) == 4


def test_the_log_says_what_each_result_got(page, url, graph):
    page.goto(f"{url}paper/arxiv/2001.00070")
    page.get_by_role("link", name="60.5").click()
    shown(page, "60.5")
    press(page, "c")
    page.get_by_label("Model", exact=True).fill("Flood")
    page.get_by_label("Metric", exact=True).fill("Recall")
    page.get_by_label("Move the table's").check()
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator("main .history")).to_contain_text(
        re.compile(r"model Ebb0 → Flood; and 1 more in its table: metric F1 → Recall(?!,)")
    )


def test_the_queue_keeps_what_was_not_saved_and_shows_rejections(page, other, url, graph):
    for tab in (page, other):
        tab.goto(f"{url}review?paper=2001.00070")
        expect(tab.locator("[data-panel][aria-busy=false] h2")).to_be_visible()
    rows = page.locator("[data-queue] a")
    press(other, "r", saves="Rejected")
    press(page, "a")
    expect(rows.nth(0)).to_contain_text(re.compile(r"Not saved \(accept\).*rejected 6"))
    expect(page.locator("[data-panel][aria-busy=false] [data-verdict=accept]")).to_be_enabled()
    page.route("**/api/corrections", lambda route: route.abort())
    press(page, "r")
    expect(rows.nth(1)).to_contain_text("Not saved (reject): the server cannot be reached")
    expect(rows.nth(0)).to_contain_text("Not saved")

    press(other, "k")
    shown(other, "Rejected")
    other.locator("[data-panel]").get_by_role("button", name="Undo").click()
    expect(other.locator("[data-verdict=accept]")).to_be_enabled()
    assert len(results(graph, "2001.00070")) == 3


def test_each_tab_signs_with_its_name_and_undoes_its_own(page, other, url, graph):
    for tab, name in ((page, "ann"), (other, "bo")):
        tab.goto(url + EDITOR)
        tab.get_by_label("Reviewing as").fill(name)
        press(tab, "Enter")
    press(page, "ArrowDown", "o", saves="baseline → own")
    press(page, "ArrowDown", "v", saves="baseline → ablation")
    expect(page.get_by_label("Reviewing as")).to_have_value("ann")
    assert [c.by for c in graph.papers.corrections()[-2:]] == ["ann", "ann"]
    other.reload()
    other.get_by_role("button", name="Undo").first.click()
    expect(other.locator("#toast")).to_contain_text("Undone")
    press(page, "u", saves="Undone: Table 1, row SpanNet")
    assert {r.role for r in results(graph)} == {"baseline"}


def test_a_rejected_cell_is_marked_among_the_tables(page, url, graph):
    Reviewer(graph).reject(score_of(graph, "90.8", "2001.00009"))
    page.goto(f"{url}tables/{PAPER}")
    page.get_by_label("90.8, rejected").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("90.8, a result")).to_be_visible()

    page.get_by_role("link", name="Add a number that is not shown").click()
    typed = {"Page": "999", "Score, as printed": "5", "Task": "T", "Dataset": "D", "Metric": "M"}
    for label, text in typed.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Add the result").click()
    expect(page.get_by_role("alert")).to_contain_text("no page 999")


def test_a_papers_details_conflict_a_date_is_cleared_and_the_paper_removed(page, other, url, graph):
    for tab, authors in ((page, "Ann Author"), (other, "Bo Author")):
        tab.goto(f"{url}paper/arxiv/2001.00070")
        tab.get_by_role("button", name="Edit details").click()
        tab.get_by_label("Authors").fill(authors)
    page.get_by_label("Date").fill("")
    press(page, "Enter", saves="date → none")
    press(other, "Enter")
    expect(other.get_by_role("alert")).to_contain_text("has changed")
    described = next(graph.records("2001.00070")).paper
    assert (described.authors, described.date) == (("Ann Author",), None)

    page.get_by_role("button", name="Remove…").click()
    page.get_by_role("button", name="Remove the paper").click()
    expect(page).to_have_url(url)
    assert not graph.papers.matching(["arxiv:2001.00070"])


def test_a_task_takes_one_control_and_a_direction_is_undone_after_a_merge(page, url, graph):
    page.goto(f"{url}leaderboard/unspecified/tideqa/f1")
    page.get_by_text("Edit", exact=True).click()
    page.get_by_role("button", name="Set the dataset's task…").click()
    page.keyboard.type("Question Answering\n")
    expect(page).to_have_url(f"{url}dataset/tideqa")
    assert {r.task for r in results(graph, "2001.00070")} == {"Question Answering"}

    board = "Question Answering / TideQA / F1"
    Reviewer(graph).set_direction("lower", board=board)
    Reviewer(graph).merge(board, {"dataset": "EbbQA"}, create=True)
    page.goto(f"{url}review/history")
    page.locator("li", has_text="Lower is better for Question").get_by_role("button").click()
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert graph.leaderboard("EbbQA").direction == "higher"


def test_a_stored_pdf_under_another_name_changes_nothing(page, url, graph):
    page.goto(f"{url}upload")
    drop(page, "again.pdf", LANTERN.read_bytes())
    expect(page.locator("#uploads")).to_contain_text("Already in the store")
    expect(page.locator("#uploads")).to_contain_text("0 of 1 paper added")
    assert next(graph.records("2001.00009")).source == str(LANTERN)
