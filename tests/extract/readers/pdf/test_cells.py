"""Spans, emphasis and scripts inside a table."""

from decimal import Decimal

import pytest
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdftypes import PDFStream
from pdfminer.psparser import LIT
from reportlab.pdfbase.pdfmetrics import stringWidth

from kg.extract.readers.pdf.fonts import Font, is_bold_name
from tests.extract.readers.pdf.printing import HEIGHT, ROMAN, SCORES, Span, expected, numbers


def _table(paper, rows, **style):
    paper.captioned(rows, **style)
    (table,) = paper.read().tables
    return table


def test_a_cell_under_an_empty_one_stays_in_its_row(paper):
    rows = [["Model", "F1", "Gain"], ["Full", "67.7", ""], ["Smaller", "66.7", "-1.0"]]
    assert numbers(_table(paper, rows)) == expected(rows)


def test_a_label_beside_several_rows_names_each(paper):
    rows = [
        ["Data", "Model", "F1"],
        [Span("SQuAD", rows=2), "Quill", "93.1"],
        ["", "Lantern", "90.8"],
        [Span("TideQA", rows=2), "Quill", "70.2"],
        ["", "Lantern", "71.9"],
    ]
    assert numbers(_table(paper, rows, ruled=(1, 3))) == {
        ("SQuAD > Quill", "F1"): "93.1", ("SQuAD > Lantern", "F1"): "90.8",
        ("TideQA > Quill", "F1"): "70.2", ("TideQA > Lantern", "F1"): "71.9",
    }  # fmt: skip


def test_a_turned_label_names_the_rows_along_it(paper):
    kinds = ["Fog", "Snow", "Frost", "Blur"]
    rows = [["", "Noise", "Accuracy"]]
    rows += [["", kind, f"6{index}.5"] for index, kind in enumerate(kinds)]
    rows[1][0] = Span("CIFAR-C", rows=4, turned=True)
    assert [row for row, _ in numbers(_table(paper, rows))] == [f"CIFAR-C > {k}" for k in kinds]


def test_a_group_row_names_the_rows_beneath(paper):
    rows = [SCORES[0], ["Earlier work", "", ""], SCORES[1], ["This paper", "", ""], SCORES[2]]
    found = numbers(_table(paper, rows, ruled=(1, 3)))
    assert found["Earlier work > Baseline", "EM"] == "70.1"
    assert found["This paper > Lantern", "F1"] == "90.8"


def test_a_row_across_the_table_does_not_join_the_cell_above_it(paper):
    across = [Span("Models that were trained on further data", 3), "", ""]
    rows = [["Model and its size", "EM score", "F1"], SCORES[1], across, SCORES[2]]
    assert list(numbers(_table(paper, rows)).values()) == ["70.1", "79.4", "84.6", "90.8"]


def test_the_wide_spaces_of_a_justified_cell_part_no_columns(paper):
    paper.line("Table 1: Results.", after=8)
    paper.text("Model", size=9)
    paper.text("F1", 180, size=9)
    for y, last, score in [(136, "data", "79.4"), (160, "text", "90.8")]:
        paper.text("Reader", y=y, size=9)
        paper.text("with", 130, y, size=9)
        paper.text(f"more {last}", y=y + 11, size=9)
        paper.text(score, 180, y, size=9)
    for y in (110, 125, 176):
        paper.rule(70, 200, y)
    assert numbers(paper.read().tables[0]) == {
        ("Reader with more data", "F1"): "79.4",
        ("Reader with more text", "F1"): "90.8",
    }


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("Lan-", "tern", "Lantern"),
        ("Lantern-4-", "Large", "Lantern-4-Large"),
        ("Lantern-large-", "tuned", "Lantern-large-tuned"),
    ],
)
def test_a_name_broken_at_a_hyphen(paper, first, second, name):
    paper.line("Table 1: Results.", after=8)
    for text, x, y in [
        ("Model", 72, 120), ("F1", 180, 120), ("Quill", 72, 136), ("79.4", 180, 136),
        (first, 72, 150), (second, 72, 161), ("90.8", 180, 150),
    ]:  # fmt: skip
        paper.text(text, x, y, size=9)
    for y in (110, 125, 166):
        paper.rule(70, 200, y)
    assert numbers(paper.read().tables[0])[name, "F1"] == "90.8"


def test_a_header_of_three_levels_with_cells_between_them(paper):
    rows = [
        [Span("Defence", rows=2), Span("BERT", 3, underscored=True), "", ""],
        ["", Span("Clean", rows=2), Span("Attacked", 2, underscored=True), ""],
        ["", "", "TF", "TB"],
        ["None", "91.5", "16.5", "28.0"],
        ["Flooding", "92.6", "18.7", "34.2"],
    ]
    columns = [column for _, column in numbers(_table(paper, rows, ruled=(3,)))]
    assert columns[:3] == ["BERT > Clean", "BERT > Attacked > TF", "BERT > Attacked > TB"]


@pytest.mark.parametrize(
    "name",
    ["CMBX10", "ABCDEF+NimbusRomNo9L-Medi", "NimbusRomNo9L-MediItal", "Arial-BoldMT", "SFBX1000",
     "LinLibertineTB", "CMMIB10", "LMRoman10-Bold"],
)  # fmt: skip
def test_bold_fonts(name):
    assert is_bold_name(name)


@pytest.mark.parametrize("name", ["CMR10", "NimbusRomNo9L-Regu", "CMTI10", "Roboto-Medium"])
def test_other_fonts(name):
    assert not is_bold_name(name)


def test_mathematical_letters_and_digits_are_plain_ones():
    mapping = PDFStream({}, b"beginbfchar <46> <D835DC39> <31> <D835DFCF> endbfchar")
    spec = {"Subtype": LIT("Type1"), "BaseFont": LIT("Times-Italic"), "ToUnicode": mapping}
    font = Font(spec, PDFResourceManager())
    assert [font[code][0] for code in b"F1"] == ["F", "1"]


def _with_last_cell(paper, draw):
    """The cell that `draw(x, y)` prints at the end of a table."""
    top = paper.y + 18 - 9
    edges = paper.captioned([["Model", "EM", "F1 score"], SCORES[1]])
    paper.y = top + 2 * 13.05 + 10
    paper.text("Lantern", edges[0] + 6, size=9)
    paper.text("84.6", edges[1] + 6, size=9)
    draw(edges[2] + 12, paper.y)
    paper.rule(edges[0], edges[-1], paper.y + 6)
    (table,) = paper.read().tables
    *others, last = [cell for cell in table.cells if not cell.is_header]
    assert (last.row, last.column) == (("Lantern",), ("F1 score",))
    assert not any(cell.bold or cell.underlined or cell.shaded for cell in others)
    return last


def test_stroked_text_is_bold(paper):
    def draw(x, y):
        paper.canvas.drawString(x, HEIGHT - y, "90.8", mode=2)

    assert _with_last_cell(paper, draw).bold


def test_overprinted_text_is_bold_and_read_once(paper):
    def draw(x, y):
        for shift in (0, 0.2, 0.4):
            paper.text("90.8", x + shift, y, size=9)

    cell = _with_last_cell(paper, draw)
    assert (cell.text, cell.bold) == ("90.8", True)


def test_underline_and_shade(paper):
    def draw(x, y):
        paper.canvas.setFillGray(0.9)
        paper.canvas.rect(x - 4, HEIGHT - y - 3, 24, 12, stroke=0, fill=1)
        paper.canvas.setFillGray(0)
        paper.text("90.8", x, y, size=9)
        paper.rule(x, x + stringWidth("90.8", ROMAN, 9), y + 1.5)

    cell = _with_last_cell(paper, draw)
    assert (cell.underlined, cell.shaded, cell.bold) == (True, True, False)


def test_a_superscript_never_joins_a_number(paper):
    def draw(x, y):
        paper.text("90.8", x, y, size=9)
        paper.text("1", x + stringWidth("90.8", ROMAN, 9), y - 3.3, size=6)

    assert _with_last_cell(paper, draw).value == Decimal("90.8")


def test_a_subscript_is_the_spread(paper):
    def draw(x, y):
        paper.text("90.8", x, y, size=9)
        paper.text("0.3", x + stringWidth("90.8", ROMAN, 9), y + 1.5, size=6)

    cell = _with_last_cell(paper, draw)
    assert (cell.value, cell.spread) == (Decimal("90.8"), Decimal("0.3"))


def test_digits_that_change_font_at_the_point_are_one_number(paper):
    def draw(x, y):
        for text, font in [("90", ROMAN), (".", "Times-Italic"), ("8", ROMAN)]:
            paper.text(text, x, y, font, 9)
            x += stringWidth(text, font, 9)

    assert _with_last_cell(paper, draw).value == Decimal("90.8")


def test_white_digits_that_pad_a_number_are_not_read(paper):
    def draw(x, y):
        paper.canvas.setFillGray(1)
        paper.text("1", x, y, size=9)
        paper.canvas.setFillGray(0)
        paper.text("9.8", x + 4.5, y, size=9)

    assert _with_last_cell(paper, draw).value == Decimal("9.8")


def test_a_mark_keeps_its_note(paper):
    paper.captioned([*SCORES, ["Ensemble", "86.0", "92.1†"]])
    paper.y -= 7
    paper.line("† Trained on extra data.", size=7)
    (table,) = paper.read().tables
    assert table.notes == (("†", "Trained on extra data."),)
    assert (table.cells[-1].value, table.cells[-1].marks) == (Decimal("92.1"), ("†",))
