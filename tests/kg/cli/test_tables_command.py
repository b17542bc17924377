import base64
import csv
import io
import json
import re

import pytest
from PIL import Image

from kg.cli.main import main
from tests.extract.readers.pdf.printing import SCORES, Printer


@pytest.fixture
def pdf(tmp_path):
    paper = Printer(tmp_path / "paper.pdf")
    paper.prose()
    paper.captioned([*SCORES, ["=SUM(A1)", "1.5", "2.5"]], "Table 1: <b>Results</b> [red].")
    return paper.save()


@pytest.fixture
def kg(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["kg", "tables", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code or 0, *capsys.readouterr()

    return run


def test_the_terminal_shows_paths_and_marks_bold(kg, pdf):
    status, output, _ = kg(pdf)
    assert status == 0
    assert "Table 1, page 1: <b>Results</b> [red]." in output
    assert re.search(r"Lantern +84\.6 +\*90\.8\*", output)


def test_jsonl_has_one_object_a_table(kg, pdf):
    (table,) = map(json.loads, kg(pdf, "--format", "jsonl")[1].splitlines())
    assert (table["label"], table["page"]) == ("Table 1", 1)
    (cell,) = (cell for cell in table["cells"] if cell["bold"])
    assert (cell["value"], cell["row"], cell["column"]) == (90.8, ["Lantern"], ["F1"])
    assert len(cell["box"]) == 4


def test_csv_is_chosen_by_the_suffix_and_holds_no_formula(kg, pdf, tmp_path):
    assert kg(pdf, "-o", tmp_path / "cells.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "cells.csv").read_text("utf-8-sig").splitlines()))
    assert [row["value"] for row in rows] == ["70.1", "79.4", "84.6", "90.8", "1.5", "2.5"]
    assert rows[-1]["row"] == "'=SUM(A1)"


def test_html_shows_the_page_and_keeps_text_as_text(kg, pdf):
    page = kg(pdf, "--format", "html")[1]
    assert "&lt;b&gt;Results" in page and "<b>Results" not in page
    picture = Image.open(io.BytesIO(base64.b64decode(re.search(r"base64,([^\"]+)", page)[1])))
    assert picture.convert("L").getextrema()[0] < 100
    assert page.count("<rect") >= 12


def test_one_bad_file_costs_only_itself(kg, pdf):
    (pdf.parent / "bad.pdf").write_text("<html>Not found</html>")
    status, output, errors = kg(pdf.parent, "--format", "jsonl")
    assert (status, len(output.splitlines())) == (1, 1)
    assert "bad.pdf" in errors and "web page" in errors


def test_wrong_calls_lose_nothing(kg, pdf):
    before = pdf.read_bytes()
    assert kg(pdf, "-o", pdf)[0] == 2
    assert kg(pdf.parent / "missing.pdf")[0] == 2
    assert pdf.read_bytes() == before
