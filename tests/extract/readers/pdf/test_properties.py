"""Whatever table is printed, in whatever style, is read back cell for cell."""

from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.readers.pdf import read_pdf
from kg.extract.readers.pdf.tokens import instructions
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.pdf.printing import SCORES, Printer, Span, expected, numbers

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)

MODELS = ["BERT", "Quill large", "Lantern (ours)", "ResNet-50 [12]", "w/o memory", "T5", "Compass"]
METRICS = ["EM", "F1", "Top-1 Acc.", "BLEU", "mAP", "ROUGE-L", "Error rate", "R@10"]
DATASETS = ["SQuAD", "TideQA", "CoNLL 2003", "COCO", "WMT14"]

scores = st.builds(
    lambda bold, value, places, suffix: f"{bold}{Decimal(value).scaleb(-places)}{suffix}",
    st.sampled_from(["", "", "*"]),
    st.integers(101, 999),
    st.integers(1, 3),
    st.sampled_from(["", "", "", "%", " ± 0.3", " (+1.2)"]),
)
styles = st.fixed_dictionaries(
    {
        "rules": st.sampled_from(["booktabs", "grid", "none"]),
        "align": st.sampled_from(["centre", "left", "right"]),
        "size": st.sampled_from([6, 8, 9]),
        "gap": st.sampled_from([6, 12, 20]),
        "below": st.booleans(),
    }
)


def _distinct(names, least, most):
    return st.lists(st.sampled_from(names), min_size=least, max_size=most, unique=True)


@st.composite
def plain_tables(draw):
    heads = draw(_distinct(METRICS, 1, 5))
    further = st.one_of(scores, scores, scores, st.sampled_from(["", "-"]))
    return [["Model", *heads]] + [
        [model, draw(scores), *(draw(further) for _ in heads[1:])]
        for model in draw(_distinct(MODELS, 2, 7))
    ]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("printed") / "paper.pdf"


def _read_back(path, rows, style):
    paper = Printer(path)
    paper.prose()
    paper.captioned(rows, **style)
    paper.prose()
    document = paper.read()
    assert [(table.label, table.caption) for table in document.tables] == [("Table 1", "Results.")]
    assert not document.warnings
    return document.tables[0]


@seeded
@given(plain_tables(), styles)
def test_every_number_keeps_its_text_row_column_and_weight(path, rows, style):
    table = _read_back(path, rows, style)
    assert numbers(table) == expected(rows)
    assert sorted(cell.text for cell in table.cells if cell.bold) == sorted(
        text[1:] for row in rows for text in row if text.startswith("*")
    )


@seeded
@given(_distinct(DATASETS, 2, 3), _distinct(METRICS, 2, 3), st.booleans(), st.data())
def test_upper_headers_cover_their_columns(path, datasets, metrics, underscored, data):
    heads = [f"{dataset} > {metric}" for dataset in datasets for metric in metrics]
    body = [
        [model, *(f"{data.draw(st.integers(101, 999)) / 10}" for _ in heads)]
        for model in MODELS[:3]
    ]
    upper = [""]
    for dataset in datasets:
        upper += [Span(dataset, len(metrics), underscored=underscored), *[""] * (len(metrics) - 1)]
    rows = [upper, ["Model", *metrics * len(datasets)], *body]
    table = _read_back(path, rows, {"size": 8, "ruled": (2,)})
    assert numbers(table) == expected([["", *heads], *body])


@seeded
@given(_distinct(METRICS, 2, 6), st.sampled_from([2.3, 2.8, 4]), st.data())
def test_cells_that_stand_only_a_space_apart_are_told_apart(path, heads, gap, data):
    rows = [["Model", *heads]] + [
        [model, *(f"{data.draw(st.integers(101, 999)) / 10}" for _ in heads)]
        for model in MODELS[:5]
    ]
    assert numbers(_read_back(path, rows, {"gap": gap})) == expected(rows)


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    paper = Printer(tmp_path_factory.mktemp("intact") / "paper.pdf", pageCompression=0)
    paper.prose()
    paper.captioned(SCORES)
    return Path(paper.save()).read_bytes()


@seeded
@given(st.data())
def test_a_damaged_file_gives_a_document_or_a_message(path, intact, data):
    content = bytearray(intact)
    for _ in range(data.draw(st.integers(1, 6))):
        start = data.draw(st.integers(0, len(content) - 1))
        content[start : start + data.draw(st.integers(0, 20))] = data.draw(st.binary(max_size=20))
    path.write_bytes(content)
    try:
        document = read_pdf(path)
    except UnreadablePaperError as error:
        assert "PDF" in str(error)
    else:
        assert document.sections or document.tables or document.abstract or document.warnings


@seeded
@given(st.binary(max_size=40), st.sampled_from(["octal", "hex", "plain"]))
def test_a_string_is_read_back_however_it_is_escaped(text, way):
    plain = text.replace(b"\\", b"\\\\").replace(b"(", b"\\(").replace(b")", b"\\)")
    written = {
        "octal": b"(%s)" % b"".join(b"\\%03o" % byte for byte in text),
        "hex": b"<%s>" % text.hex().encode(),
        "plain": b"(%s)" % plain,
    }[way]
    assert list(instructions(b"[%s -20.5] TJ ET" % written)) == [
        (b"TJ", [text, -20.5]),
        (b"ET", []),
    ]
