import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.readers.tei import parse_tei
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.sketches import paths
from tests.extract.readers.tei.made_up import ROWS, TABLES, figure, tei

READ = {
    "70.1": (("Ant",), ("EM",)),
    "71.2": (("Ant",), ("F1",)),
    "72.3": (("Bee",), ("EM",)),
    "73.4": (("Bee",), ("F1",)),
}


def read(*figures, **options):
    return parse_tei(tei("".join(figures) or None, **options).encode())


@pytest.mark.parametrize("version", ["0.5.3", "0.6.0", "0.9.1"])
def test_metadata_comes_from_the_header_alone(version):
    document = read(version=version)
    paper = document.paper
    assert (paper.title, paper.authors) == ("Counting Ants", ("Ada B Müller",))
    assert (paper.arxiv_id, paper.arxiv_version, paper.doi) == ("2101.00001", 2, "10.0000/ants")
    assert document.abstract == "We count ants."
    assert document.tables[0].mentions == ("Bee beats Ant [7] in Table 1.",)
    assert document.references == (("7", "Other. Ants. 10.0000/other. 2019"),)
    assert [url for url, _ in document.links] == ["https://example.org/bee"]


def test_encodings_and_decomposed_accents():
    assert parse_tei(tei().replace("ü", "u\u0308").encode("utf-8-sig")) == read()
    assert parse_tei(tei().replace("UTF-8", "UTF-16").encode("utf-16")) == read()


@pytest.mark.parametrize("shape", TABLES)
def test_tables_of_every_shape(shape):
    (table,) = read(figure(TABLES[shape])).tables
    assert (table.label, table.caption, paths(table)) == ("Table 1", "Test results.", READ)


def test_a_caption_inside_flat_text():
    content = f"Results on the made-up test set.\n\n{TABLES['flat']}"
    (table,) = read(figure(content, caption="")).tables
    assert (table.caption, paths(table)) == ("Results on the made-up test set.", READ)


def test_rows_that_ran_into_the_caption():
    (table,) = read(figure("", "Test results. Ant 70.1 71.2 71.9 Bee 72.3 73.4 74.5")).tables
    assert table.caption == "Test results."
    assert [row for row, _ in paths(table).values()] == [("Ant",)] * 3 + [("Bee",)] * 3


@pytest.mark.parametrize(
    "content",
    [
        "Model EM F1\nAnt 70.1 71.2\nBee -73.4",
        ROWS.replace("<cell>72.3</cell><cell>73.4", '<cell cols="2">-73.4'),
    ],
    ids=["flat", "structured"],
)
def test_an_empty_cell_s_dash_is_no_minus(content):
    assert paths(read(figure(content)).tables[0])["73.4"] == READ["73.4"]


def test_a_minus_in_a_full_row_stays():
    assert "-73.4" in paths(read(figure(ROWS.replace("73.4", "-73.4"))).tables[0])


def test_a_flat_row_with_a_value_missing_gets_no_column():
    (table,) = read(figure(TABLES["flat"] + "Cat 80.1")).tables
    assert paths(table)["80.1"] == (("Cat",), ())


def test_places_and_appendix_tables():
    document = read(figure(coords="3,72.0,100.5,200,50"), annex=figure(number=2))
    assert [(table.label, table.page, table.box) for table in document.tables] == [
        ("Table 1", 3, (72.0, 100.5, 272.0, 150.5)),
        ("Table 2", None, None),
    ]


def test_an_empty_table_gives_a_warning():
    document = read(figure(""), title="")
    assert (document.tables, document.paper.title) == ((), None)
    assert document.warnings == ("Table 1 has a caption, but GROBID found no cells for it.",)
    assert document.lone_captions == (read().tables[0].caption,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (tei()[:900], "damaged or cut short"),
        ("<project/>", "not TEI"),
        ("<TEI><text><body/></text></TEI>", "run OCR"),
        ('<!DOCTYPE TEI [<!ENTITY a "ant">]><TEI>&a;</TEI>', "declares entities"),
    ],
    ids=["cut", "other", "empty", "entities"],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(UnreadablePaperError, match=cause):
        parse_tei(text.encode())


words = st.lists(
    st.sampled_from(["Ant", "70.1", "-2.5", "-", "±", "/", "(", "5", "\n"]), max_size=8
)
texts = words.map(" ".join)
cells = st.builds('<cell cols="{}">{}</cell>'.format, st.sampled_from(["1", "3", "0", "x"]), texts)
rows = st.lists(st.lists(cells, max_size=3).map("".join).map("<row>{}</row>".format), max_size=4)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(rows.map("".join) | texts, texts)
def test_any_table_is_read_or_reported(content, caption):
    document = read(figure(content, caption))
    assert bool(document.tables) != bool(document.warnings)


@pytest.mark.parametrize(
    "link",
    [
        '<ref type="url" target="https://example.org/a-b">https://example. org/a- b</ref>.',
        '<ref type="url" target="https://example.org/a-b">this page</ref>.',
        '<ref type="url" target="example.org/a-b">example.org/ a-b.</ref>',
    ],
)
def test_a_link_is_its_target(link):
    document = parse_tei(tei().replace("https://example.org/bee.", link).encode())
    ((url, sentence),) = document.links
    assert url == "https://example.org/a-b"
    assert sentence.startswith("Our code is at") and sentence.endswith(f"{url}.")
