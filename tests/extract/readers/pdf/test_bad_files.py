"""A file that cannot be read says why, and never passes as a paper without results."""

import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from kg.extract.readers.pdf import limits, read_pdf
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.pdf.printing import HEIGHT, SCORES, WIDTH, Printer, expected, numbers


def _scan(paper):
    paper.canvas.drawImage(ImageReader(Image.new("L", (20, 20), 200)), 0, 0, WIDTH, HEIGHT)
    paper.new_page()


def _with_table(paper):
    paper.prose()
    paper.captioned(SCORES)
    return paper


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"plain words", "not a PDF$"),
        (b"<!DOCTYPE html><title>Access denied</title>", "a web page"),
        (b"%PDF-1.5\nnothing\n%%EOF", "damaged"),
    ],
)
def test_files_that_are_no_pdf(paper, content, cause):
    paper.path.write_bytes(content)
    with pytest.raises(UnreadablePaperError, match=cause):
        read_pdf(paper.path)


def test_a_broken_download(paper):
    content = _with_table(paper).save().read_bytes()
    paper.path.write_bytes(content[: len(content) // 2])
    with pytest.raises(UnreadablePaperError, match="cut short"):
        read_pdf(paper.path)


def test_bytes_before_the_header_and_a_wrong_index_do_no_harm(paper):
    content = _with_table(paper).save().read_bytes()
    paper.path.write_bytes(
        b"\xef\xbb\xbf\r\n" + content.replace(b"1 0 obj", b"\n" * 9 + b"1 0 obj", 1)
    )
    assert numbers(read_pdf(paper.path).tables[0]) == expected(SCORES)


def test_a_password_is_named_as_the_cause(tmp_path):
    paper = _with_table(Printer(tmp_path / "locked.pdf", encrypt=StandardEncryption("secret")))
    with pytest.raises(UnreadablePaperError, match="needs a password"):
        paper.read()


def test_encryption_that_needs_no_password_is_read(tmp_path):
    paper = _with_table(Printer(tmp_path / "open.pdf", encrypt=StandardEncryption("", "owner")))
    assert numbers(paper.read().tables[0]) == expected(SCORES)


def test_a_scan_suggests_ocr(paper):
    _scan(paper)
    with pytest.raises(UnreadablePaperError, match=r"scan without text.*--ocr"):
        paper.read()


def test_one_scanned_page_gives_a_warning(paper):
    _with_table(paper).new_page()
    _scan(paper)
    assert paper.read().warnings == ("only a picture is on page 2; --ocr may recover text",)


def test_garbled_text_suggests_ocr(paper):
    for _ in range(12):
        paper.line("#$&@ ^`~!Ç¾ $#Ð@& ~^!¿Ñ #&$@ Þ!^~ ¼$#& @@Ø^ !~#¶ $&Æ@")
    with pytest.raises(UnreadablePaperError, match=r"garbled.*--ocr"):
        paper.read()


@pytest.mark.parametrize(("limit", "cause"), [("MAX_BYTES", "larger than"), ("MAX_PAGES", "pages")])
def test_a_file_past_a_limit_is_refused(paper, monkeypatch, limit, cause):
    _with_table(paper).new_page()
    paper.prose()
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(UnreadablePaperError, match=cause):
        paper.read()


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("grids.MAX_CELLS", 20),
        ("limits.MAX_PAGE_GLYPHS", 400),
        ("limits.MAX_PAGE_INSTRUCTION_BYTES", 4_000),
    ],
)
def test_a_page_or_table_past_a_limit_costs_only_itself(paper, monkeypatch, limit, value):
    _with_table(paper).new_page()
    paper.captioned([SCORES[0], *SCORES[1:] * 20], "Table 2: Too long.")
    monkeypatch.setattr(f"kg.extract.readers.pdf.{limit}", value)
    document = paper.read()
    assert [table.label for table in document.tables] == ["Table 1"]
    assert len(document.warnings) == 1 and "page 2 was left out" in document.warnings[0]


def test_a_figure_that_draws_itself_ends(paper):
    paper.canvas.beginForm("loop")
    paper.canvas.doForm("loop")
    paper.canvas.endForm()
    paper.canvas.doForm("loop")
    assert numbers(_with_table(paper).read().tables[0]) == expected(SCORES)
