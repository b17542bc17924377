"""With the real Tesseract, on papers that are printed here and then turned into pictures."""

import shutil
from decimal import Decimal

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from kg.extract.interpretation.results.ocr import mark_ocr
from kg.extract.readers.pdf import read_pdf
from kg.extract.settings import Settings
from kg.ontology.records import Evidence
from kg.ontology.support.errors import UnreadablePaperError, UsageError
from tests.extract.readers.pdf.printing import HEIGHT, SCORES, WIDTH, Printer, expected, numbers
from tests.made_up import record, result

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")

ROWS = [
    ["Model", "Top-1", "F1", "Error"],
    ["Baseline", "77.4", "0.71", "13±2"],
    ["Older", "55.4", "0.55", "17±1"],
    ["Lantern", "*84.6", "*0.98", "11±4"],
]


def picture_of(path, scale=200 / 72):
    return pypdfium2.PdfDocument(path)[0].render(scale=scale).to_pil().convert("L")


@pytest.mark.parametrize(("rules", "skew"), [("booktabs", 0), ("grid", 1.3)])
def test_a_scan_reads_like_its_original(paper, tmp_path, rules, skew):
    paper.line("Reading by Lantern Light", size=17, after=10)
    paper.prose(2)
    paper.captioned(ROWS, "Table 2: Made-up results.", rules=rules)
    (original,) = paper.read().tables
    scan = picture_of(paper.path).rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
    scan.point(lambda grey: 30 + 0.8 * grey).save(tmp_path / "scan.pdf", resolution=200)
    document = read_pdf(tmp_path / "scan.pdf", ocr=True)
    (table,) = document.tables
    assert document.paper.title == "Reading by Lantern Light"
    assert "compare them under one protocol" in document.sections[0].text
    assert (table.label, table.caption) == ("Table 2", "Made-up results.")

    def scores(table):
        return [(c.row, c.column, c.value, c.spread, c.bold) for c in table.cells if c.value]

    assert scores(table) == scores(original)
    assert document.warnings[0].startswith("OCR was used on page 1")
    # The box is where the cell is on the skewed page.
    box = next(cell.box for cell in table.cells if cell.value == Decimal("84.6"))
    true = next(cell.box for cell in original.cells if cell.value == Decimal("84.6"))
    shift = (WIDTH / 2 - true[0]) * skew / 57.3
    assert box[1] - true[1] == pytest.approx(shift, abs=1.5)


def test_a_table_that_is_a_picture_is_named_or_read_and_marked(paper, tmp_path):
    drawn = Printer(tmp_path / "drawn.pdf")
    drawn.table(SCORES)
    cutting = picture_of(drawn.save(), 3).crop((3 * 66, 3 * 86, 3 * 216, 3 * 136))
    paper.prose()
    paper.captioned(ROWS[:3], "Table 1: In type.")
    paper.prose()
    paper.line("Table 2: As a picture.")
    paper.canvas.drawImage(ImageReader(cutting), 72, HEIGHT - paper.y - 48, 150, 50)
    paper.y += 60
    paper.prose()
    (warning,) = paper.read().warnings
    assert warning.startswith("Table 2 on page 1")
    assert "--ocr" in warning
    document = read_pdf(paper.path, ocr=True)
    assert numbers(document.tables[1]) == expected(SCORES)
    cells = [Evidence(page=1, box=table.cells[-1].box) for table in document.tables]
    found = record(1, *(result("A", "1", evidence=cell) for cell in cells))
    results = mark_ocr(found, document, 0.5).results
    assert [(r.evidence.ocr, r.confidence) for r in results] == [(False, 0.9), (True, 0.675)]
    assert len(mark_ocr(found, document, 0.8).results) == 1


def test_a_paper_in_type_is_left_alone(paper):
    paper.prose()
    paper.captioned(SCORES)
    assert paper.read() == read_pdf(paper.path, ocr=True)


def test_a_blank_scan_says_so(tmp_path):
    Image.new("L", (200, 300), 240).save(tmp_path / "blank.pdf")
    with pytest.raises(UnreadablePaperError, match="holds no text"):
        read_pdf(tmp_path / "blank.pdf", ocr=True)


def test_without_tesseract_there_is_a_hint(monkeypatch):
    assert Settings(ocr=True).run() != Settings().run()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UsageError, match="apt install tesseract-ocr"):
        Settings(ocr=True)
