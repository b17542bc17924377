"""Where tables stand on a page, and which caption is theirs."""

import pytest

from kg.extract.readers.pdf import read_pdf
from tests.extract.readers.pdf.printing import BOLD, HEIGHT, SCORES, SENTENCE, expected, numbers

OTHER = [["System", "BLEU"], ["Small", "27.3"], ["Large", "28.4"]]


def _tables(paper):
    return {table.label: numbers(table) for table in paper.read().tables}


@pytest.mark.parametrize(
    ("caption", "label"),
    [
        ("Table 3: Main results.", "Table 3"),
        ("Table 3. Main results.", "Table 3"),
        ("Table 3 | Main results.", "Table 3"),
        ("Tab. 3: Main results.", "Table 3"),
        ("TABLE III Main results.", "Table III"),
        ("Table A.2: Main results.", "Table A.2"),
    ],
)
def test_labels(paper, caption, label):
    paper.captioned(SCORES, caption)
    (table,) = paper.read().tables
    assert (table.label, table.caption, table.page) == (label, "Main results.", 1)


def test_a_sentence_that_starts_with_a_label_is_a_mention_and_no_caption(paper):
    paper.prose()
    paper.line("Table 1 shows that the larger of the two models is also the better one.", after=30)
    paper.captioned(SCORES)
    document = paper.read()
    assert [table.caption for table in document.tables] == ["Results."]
    assert document.tables[0].mentions[0].startswith("Table 1 shows")
    assert not document.warnings


@pytest.mark.parametrize("below", [False, True])
def test_stacked_tables_with_a_sentence_between_them_stay_two(paper, below):
    paper.captioned(SCORES, below=below)
    paper.line(SENTENCE, after=10)
    paper.captioned(OTHER, "Table 2: Translation.", below=below)
    assert _tables(paper) == {"Table 1": expected(SCORES), "Table 2": expected(OTHER)}


def test_tables_side_by_side(paper):
    paper.captioned(SCORES)
    paper.y = 100
    paper.captioned(OTHER, "Table 2: Translation.", x=220)
    assert _tables(paper) == {"Table 1": expected(SCORES), "Table 2": expected(OTHER)}


def test_a_short_caption_at_the_margin_finds_its_centred_table(paper):
    paper.prose()
    paper.line("Table 1 Names", after=6)
    paper.table([["Model", "Size"], ["Quill", "small"], ["Lantern", "large"]], x=265)
    paper.prose()
    (table,) = paper.read().tables
    assert (table.label, len(table.cells)) == ("Table 1", 6)


def test_a_table_across_the_page_ends_above_those_of_the_columns(paper):
    paper.line("Table 1: Results on reading, across both of the columns.", 190, after=6)
    paper.table(SCORES, x=110, gap=108)
    paper.y += 14
    top = paper.y
    paper.captioned(OTHER, "Table 2: Translation.", below=True, gap=50)
    paper.y = top + 10
    paper.captioned(SCORES, "Table 3: Reading again.", x=330, gap=30)
    read = [(table.label, numbers(table)) for table in paper.read().tables]
    assert read == [
        ("Table 1", expected(SCORES)), ("Table 2", expected(OTHER)), ("Table 3", expected(SCORES))
    ]  # fmt: skip


def test_lettered_parts_get_the_common_caption_and_then_their_own(paper):
    paper.line("Table 1: Results on reading and on translation.", after=14)
    top = paper.y
    for x, title, rows in [(72, "(a) Reading", SCORES), (220, "(b) Translation", OTHER)]:
        paper.y = top
        paper.captioned(rows, title, x=x)
    reading, translation = paper.read().tables
    assert (reading.label, numbers(reading)) == ("Table 1(a)", expected(SCORES))
    assert (translation.label, numbers(translation)) == ("Table 1(b)", expected(OTHER))
    assert translation.caption == "Results on reading and on translation. Translation"


def test_two_tables_in_one_frame_keep_their_own_columns(paper):
    wide = [
        ["Model", "P", "R", "F1"],
        ["Quill", "91.0", "92.0", "91.5"],
        ["T5", "1.5", "2.5", "3.5"],
    ]
    paper.captioned(SCORES, gap=20)
    paper.y -= 7
    paper.table(wide, gap=11)
    assert [numbers(table) for table in paper.read().tables] == [expected(SCORES), expected(wide)]


def test_text_that_wraps_around_a_table_stays_out_of_it(paper):
    for _ in range(9):
        paper.line("we train all of the models on one set of data")
    paper.y = 100
    paper.captioned(SCORES, x=280)
    assert _tables(paper) == {"Table 1": expected(SCORES)}


def test_a_blank_line_under_a_rule_does_not_end_the_table(paper):
    rest = [["", "", ""], ["Ensemble", "86.0", "92.1"], ["Human", "82.3", "91.2"]]
    paper.captioned(SCORES + rest, ruled=(1, 3))
    paper.prose()
    assert _tables(paper) == {"Table 1": expected(SCORES + rest)}


def test_a_plot_under_a_table_is_no_part_of_it(paper):
    paper.captioned(SCORES)
    paper.canvas.beginForm("plot", 60, HEIGHT - 260, 300, HEIGHT - 150)
    for step in range(4):
        paper.rule(90, 280, 160 + 14 * step)
        paper.text(f"0.{9 - step}", 74, 163 + 14 * step, size=8)
        paper.text("loss", 120, 169 + 14 * step, size=8)
    paper.canvas.endForm()
    paper.canvas.doForm("plot")
    assert _tables(paper) == {"Table 1": expected(SCORES)}


@pytest.mark.parametrize("angle", [90, 270])
def test_a_turned_table_is_read_and_its_boxes_lie_on_the_page(paper, angle):
    paper.prose()
    paper.canvas.translate(*((HEIGHT, 200) if angle == 90 else (-200, 500)))
    paper.canvas.rotate(angle)
    paper.y = 300
    paper.captioned(SCORES)
    (table,) = paper.read().tables
    assert numbers(table) == expected(SCORES)
    left, top, right, bottom = next(cell.box for cell in table.cells if cell.text == "90.8")
    assert 0 < left < right < 612 and 0 < top < bottom < HEIGHT
    assert bottom - top > right - left


@pytest.mark.parametrize("caption", ["Table 1 (continued)", None])
def test_a_table_that_runs_over_to_the_next_page_is_one(paper, caption):
    rest = [SCORES[0], ["Ensemble", "86.0", "92.1"], ["Human", "82.3", "91.2"]]
    paper.prose()
    paper.y = 660
    paper.captioned(SCORES)
    paper.new_page()
    if caption:
        paper.line(caption, after=6)
    paper.table(rest)
    paper.prose()
    (table,) = paper.read().tables
    assert numbers(table) == expected(SCORES + rest[1:])
    assert {cell.text: cell.page for cell in table.cells if cell.column == ("F1",)} == {
        "79.4": 1, "90.8": 1, "92.1": 2, "91.2": 2,
    }  # fmt: skip


def test_a_running_head_is_no_header(paper):
    paper.text("Reading by Lantern Light", y=60, font=BOLD)
    paper.rule(72, 540, 64)
    paper.y = 86
    paper.captioned(SCORES, below=True)
    assert _tables(paper) == {"Table 1": expected(SCORES)}


def test_a_table_of_numbers_without_a_caption_is_kept(paper):
    rows = [*SCORES, ["Human", "82.3", "91.2"]]
    paper.prose()
    paper.table(rows)
    paper.prose()
    assert _tables(paper) == {"Unnumbered table": expected(rows)}


def test_a_caption_without_a_table_gives_a_warning(paper):
    paper.prose()
    paper.canvas.circle(150, HEIGHT - 220, 40)
    paper.y = 290
    paper.line("Table 4: Results as a picture.")
    paper.prose()
    document = read_pdf(paper.save())
    assert not document.tables
    assert document.warnings == (
        "Table 4 on page 1 has a caption, but no table was recovered; it may be a picture, "
        "which needs --ocr",
    )


@pytest.mark.parametrize(
    "head", [["NewsQA EM", "NewsQA F1"], ["2019", "2020"], ["News", "Trivia", "Search"]]
)
def test_further_columns_overleaf_keep_their_own_header(paper, head):
    first = [
        ["Model", "SQuAD EM", "SQuAD F1"],
        ["Heron", "71.2", "80.1"],
        ["Egret", "73.4", "82.0"],
    ]
    second = [["Model", *head]] + [
        [row[0], *(f"5{n}.{column}" for column in range(len(head)))]
        for n, row in enumerate(first[1:])
    ]
    paper.prose(45)
    paper.captioned(first)
    paper.new_page()
    paper.table(second)
    paper.prose(40)
    tables = paper.read().tables
    assert [(table.label, table.caption) for table in tables] == [("Table 1", "Results.")] * 2
    assert list(map(numbers, tables)) == [expected(first), expected(second)]
