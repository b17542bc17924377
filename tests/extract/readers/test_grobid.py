import threading
import time
from dataclasses import replace

import pytest
from reportlab.pdfgen.canvas import Canvas

from kg.extract.readers import read_document
from kg.extract.readers.grobid import Patience, improve_with_grobid
from kg.ontology.support.errors import UnreadablePaperError, UsageError
from tests.extract.readers.grobid_standin import Grobid
from tests.extract.readers.tei.made_up import TABLES

BRIEF = Patience(attempts=3, busy_wait_seconds=0.01, read_seconds=10)


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    path = tmp_path_factory.mktemp("grobid") / "paper.pdf"
    page = Canvas(str(path))
    page.setFont("Times-Bold", 17)
    page.drawString(72, 760, "A Made-Up Paper on Reefs")
    page.setFont("Times-Roman", 10)
    for line in range(8):
        page.drawString(
            72, 720 - 12 * line, "The results of this paper are made up for a test. " * 2
        )
    page.drawString(72, 590, "Table 1: Made-up results.")
    rows = [("Model", "P", "R"), ("Cat", "50.1", "51.2"), ("Dog", "52.3", "53.4")]
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            page.setFont("Times-Bold" if text == "53.4" else "Times-Roman", 10)
            page.drawString(76 + 60 * c, 568 - 14 * r, text)
    for y in (580, 564, 534):
        page.line(72, y, 230, y)
    page.save()
    return path


@pytest.fixture(scope="module")
def alone(pdf):
    return read_document(pdf)


@pytest.mark.parametrize("table", [*TABLES.values(), ""], ids=[*TABLES, "empty"])
def test_metadata_and_sections_are_the_server_s_and_cells_the_pdf_s(pdf, alone, table):
    with Grobid(table=table) as grobid:
        document = read_document(pdf, grobid.url)
    assert (document.paper.title, document.paper.doi) == ("Counting Ants", "10.0000/ants")
    assert [section.heading for section in document.sections] == ["Results"]
    assert document.tables[0].cells == alone.tables[0].cells
    assert [cell.text for cell in document.tables[0].cells if cell.bold] == ["53.4"]
    assert document.tables[0].mentions == ("Bee beats Ant [7] in Table 1.",)
    assert document.warnings == ()


def test_a_title_that_the_server_misses_is_the_pdf_s(pdf):
    with Grobid(title="") as grobid:
        assert read_document(pdf, grobid.url).paper.title == "A Made-Up Paper on Reefs"


@pytest.mark.parametrize("ending", ["", "/", "/api", "/api/processFulltextDocument"])
def test_the_request_asks_for_no_outside_look_ups(pdf, alone, ending):
    with Grobid() as grobid:
        improve_with_grobid(alone, pdf, grobid.url.removeprefix("http://") + ending)
    (form,) = grobid.received
    assert form["input"] == [pdf.read_bytes()]
    assert form["consolidateHeader"] == form["consolidateCitations"] == [b"0"]
    assert form["teiCoordinates"] == [b"figure", b"head"]


@pytest.mark.parametrize("faults", [[(503, ""), (503, "")], ["drop"], ["drop", (503, "")]], ids=str)
def test_the_whole_file_is_sent_again(pdf, alone, faults):
    with Grobid(faults=list(faults)) as grobid:
        assert improve_with_grobid(alone, pdf, grobid.url, BRIEF).paper.title == "Counting Ants"
    assert [form["input"] for form in grobid.received] == [[pdf.read_bytes()]] * (len(faults) + 1)


def test_a_busy_server_is_waited_for(pdf, alone):
    def finish_other_paper():
        while not grobid.refused and not grobid.stopped.is_set():
            time.sleep(0.01)
        grobid.engines.release()

    with Grobid(concurrency=1) as grobid:
        grobid.engines.acquire()
        threading.Thread(target=finish_other_paper).start()
        document = improve_with_grobid(alone, pdf, grobid.url, replace(BRIEF, attempts=1000))
    assert grobid.refused
    assert document.paper.title == "Counting Ants"


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([(204, "")], "extracted no text"),
        ([(500, "[NO_BLOCKS] PDF parsing resulted in empty content")], "NO_BLOCKS"),
        ([(500, "[BAD_INPUT_DATA] PDF to XML conversion failed")], "BAD_INPUT_DATA"),
        ([(503, "")] * 3, "still busy after 3 attempts"),
        ([(200, "<TEI><teiHeader>")], "damaged"),
        (["stall"], "no answer within"),
    ],
)
def test_a_failure_on_one_paper_leaves_the_pdf_s_reading(pdf, alone, faults, cause):
    patience = replace(BRIEF, read_seconds=0.5) if faults == ["stall"] else BRIEF
    with Grobid(faults=list(faults)) as grobid:
        document = improve_with_grobid(alone, pdf, grobid.url, patience)
    assert replace(document, warnings=()) == alone
    assert cause in document.warnings[0]
    assert len(grobid.received) == len(faults)


def test_a_server_that_is_no_grobid_or_never_answers_is_an_error(pdf, alone):
    with Grobid() as grobid, pytest.raises(UnreadablePaperError, match="status 404"):
        improve_with_grobid(alone, pdf, f"{grobid.url}/other", BRIEF)
    with (
        Grobid(faults=["drop"] * 3) as grobid,
        pytest.raises(UnreadablePaperError, match=r"no GROBID server answers at 127\.0\.0\.1"),
    ):
        improve_with_grobid(alone, pdf, grobid.url, BRIEF)


@pytest.mark.parametrize("url", ["", "http://", "http://[broken"])
def test_what_is_no_url_is_a_wrong_call(pdf, alone, url):
    with pytest.raises(UsageError, match="takes the server's URL"):
        improve_with_grobid(alone, pdf, url)
