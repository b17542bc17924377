"""Title, authors, identifiers, sections, links and references."""

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.extract.readers.pdf.printing import BOLD, SCORES, SENTENCE


def _first_page(paper, *under_title, foot=(), stamp=None):
    if stamp:
        paper.canvas.saveState()
        paper.canvas.rotate(90)
        paper.canvas.setFont("Times-Roman", 20)
        paper.canvas.drawString(250, -35, stamp)
        paper.canvas.restoreState()
    paper.line("Reading by Lantern Light:", font=BOLD, size=16)
    paper.line("A Small Reader", font=BOLD, size=16, after=12)
    for line in under_title:
        paper.line(line, size=11, after=8)
    paper.line("Abstract", font=BOLD, size=12)
    paper.line("We present a small reader.", after=12)
    paper.line("1 Introduction", font=BOLD, size=12)
    paper.prose()
    for index, line in enumerate(foot):
        paper.text(line, y=720 + 10 * index, size=8)


def test_title_and_arxiv_stamp(paper):
    _first_page(paper, stamp="arXiv:2403.01234v2  [cs.CL]  7 May 2024")
    found = paper.read().paper
    assert found.title == "Reading by Lantern Light: A Small Reader"
    assert (found.arxiv_id, found.arxiv_version, found.date) == ("2403.01234", 2, "2024-03")


@pytest.mark.parametrize(
    "masthead",
    [{40: "Reef Letters 190 (2025) 107634"}, {80: "journal homepage: www.example.org/reef"}],
)
def test_a_journals_name_is_no_title(paper, masthead):
    paper.text("Reef Letters", y=64, size=18)
    for y, line in masthead.items():
        paper.text(line, y=y, size=7)
    paper.y = 130
    _first_page(paper)
    assert paper.read().paper.title == "Reading by Lantern Light: A Small Reader"


def test_a_note_drawn_onto_the_page_is_no_title(paper):
    _first_page(paper, "Ada Quill")
    paper.text("Read the last page first, says a reader", y=45, font=BOLD, size=19)
    found = paper.read().paper
    assert (found.title, found.authors) == (
        "Reading by Lantern Light: A Small Reader",
        ("Ada Quill",),
    )


def test_a_title_may_be_drawn_last(paper):
    paper.line("Ada Quill and Cy Lamp", size=12)
    paper.prose()
    paper.text("A Small Reader", y=70, font=BOLD, size=16)
    assert paper.read().paper.title == "A Small Reader"


def test_the_links_of_a_checklist_are_not_the_papers(paper):
    _first_page(paper)
    paper.line("Our code is available at https://github.com/example/lantern for all.")
    paper.line("See the code guidelines (https://nips.cc/public/guides/CodeSubmissionPolicy).")
    assert [url for url, _ in paper.read().links] == ["https://github.com/example/lantern"]


def test_a_title_in_small_capitals_gets_its_case_back(paper):
    title, x = "LoRAx: Adapters for RL", 72
    for letter in title:
        size = 13.6 if letter.islower() else 17
        paper.text(letter.upper(), x, font=BOLD, size=size)
        x += stringWidth(letter.upper(), BOLD, size)
    paper.y += 30
    paper.prose()
    assert paper.read().paper.title == title


@pytest.mark.parametrize(
    ("lines", "authors"),
    [
        (["Ada Quill, Ben van Tide and Cy Lamp", "Example University"], 3),
        (["Ada Quill  Ben van Tide  Cy Lamp"], 3),
        (["A PREPRINT", "Ada Quill†, Ben van Tide*", "ada@example.org"], 2),
        (["Anonymous Submission"], 0),
    ],
)
def test_authors(paper, lines, authors):
    _first_page(paper, *lines)
    assert paper.read().paper.authors == ("Ada Quill", "Ben van Tide", "Cy Lamp")[:authors]


def test_a_team_is_an_author(paper):
    _first_page(paper, "Lantern Team")
    assert paper.read().paper.authors == ("Lantern Team",)


@pytest.mark.parametrize(
    ("foot", "doi"),
    [
        (["https://doi.org/10.5555/777.778"], "10.5555/777.778"),
        (["© 2021 Example. https://doi.org/10.5555/777.", "778"], "10.5555/777.778"),
        (["https://doi.org/10.1145/nnnnnnn.nnnnnnn"], None),
        (["1 Our data is available at https://doi.org/10.5555/999"], None),
    ],
)
def test_only_the_papers_own_doi_is_taken(paper, foot, doi):
    _first_page(paper, foot=foot)
    assert paper.read().paper.doi == doi


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("March 5, 2021", "2021-03-05"),
        ("Proceedings of the Example Workshop, pages 1-9, 2019", "2019"),
        ("Reefs & Tides 9(1) (2018) 1-49 doi: 10.5555/rt.101", "2018"),
        ("Number 13 (2016), pp. 61-99", "2016"),
        ("This follows the method of Quill et al. (2015), arXiv:1501.00001", None),
    ],
)
def test_date_without_a_stamp(paper, line, date):
    _first_page(paper, foot=[line])
    found = paper.read().paper
    assert (found.date, found.arxiv_id) == (date, None)


def test_sections_hold_running_text_only(paper):
    _first_page(paper, "Ada Quill", "1 LANTERN LABS")
    paper.line("2 Results", font=BOLD, size=12)
    paper.line("Our code is at https://github.com/example/")
    paper.line("lantern_reader for all who want to run it.", after=20)
    paper.captioned(SCORES)
    paper.prose(1)
    document = paper.read()
    assert document.abstract == "We present a small reader."
    assert [section.heading for section in document.sections] == ["Introduction", "Results"]
    assert document.sections[1].text.endswith(f"to run it. {SENTENCE}")
    assert [url for url, _ in document.links] == ["https://github.com/example/lantern_reader"]


@pytest.mark.parametrize(
    ("keys", "indent", "space", "read"),
    [
        (["[1] ", "[2] "], 14, 0, ["1", "2"]),
        (["", ""], 10, 0, ["Quill 2019", "Tide 2020"]),
        (["", ""], 0, 3, ["Quill 2019", "Tide 2020"]),
    ],
)
def test_references(paper, keys, indent, space, read):
    _first_page(paper)
    paper.line("References", font=BOLD, size=12)
    for key, start in zip(keys, ["Ada Quill, Cy Lamp. 2019.", "Ben Tide. 2020."], strict=True):
        paper.line(f"{key}{start} A made-up title that goes on")
        paper.line("for a second line.", x=72 + indent, after=space)
    references = paper.read().references
    assert [key for key, _ in references] == read
    assert references[1][1] == "Ben Tide. 2020. A made-up title that goes on for a second line."
