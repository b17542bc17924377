from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.evaluation.corpus import label_score, read_corpus
from kg.ontology.support.errors import KgError

PAPERS = "paper\tsplit\tfile\ttitle\na\ttrain\ta.tex\tÉtude\nb\tdev\tb.tex\tB\n"
LABELS = "paper\ttask\tdataset\tmetric\tscore\tprinted\na\tReading\tTidepool\tF1\t88.5%\t1\n"


def corpus(folder, papers=PAPERS, labels=LABELS, encoding="utf-8"):
    (folder / "papers.tsv").write_bytes(papers.encode(encoding))
    (folder / "labels.tsv").write_bytes(labels.encode(encoding))
    return folder


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("88.86%", "88.86"),
        ("15.00 ± 3.29", "15"),
        ("24M", "24"),
        ("-1,234.5", "1234.5"),
        ("-", None),
    ],
)
def test_a_score_is_the_first_number_without_commas_or_sign(text, score):
    assert label_score(text) == (score and Decimal(score))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("0123456789.,-% e", max_size=10), st.booleans())
def test_any_score_text_gives_a_number_exactly_if_it_has_a_digit(text, decimal_comma):
    found = label_score(text, decimal_comma=decimal_comma)
    assert (found is not None) == any(map(str.isdigit, text))


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (lambda text: text.replace("\t", ";").replace("88.5", "88,5"), "cp1252"),
        (
            lambda text: "My corpus\n" + text.replace("paper", "Paper").replace("dev", "Dev"),
            "utf-16",
        ),
    ],
)
def test_a_corpus_reads_the_same_as_people_save_it(tmp_path, change, encoding):
    clean = read_corpus(corpus(tmp_path))
    assert read_corpus(corpus(tmp_path, change(PAPERS), change(LABELS), encoding)) == clean
    assert [len(paper.labels) for paper in clean] == [1, 0]


@pytest.mark.parametrize(
    ("papers", "labels", "message"),
    [
        (PAPERS + "a\tdev\tc.tex\tC\n", LABELS, "papers.tsv, line 4: a is already on line 2"),
        (PAPERS.replace("dev", "val"), LABELS, "papers.tsv, line 3: the split is 'val'"),
        (PAPERS, LABELS + "z\tT\tD\tM\t1\t1\n", "labels.tsv, line 3: z is not in papers.tsv"),
        (PAPERS, LABELS + "a\tT\t\tM\t1\t1\n", "labels.tsv, line 3: the dataset is empty"),
        (PAPERS, LABELS + "a\tT\tD\tM\t1\t7\n", "labels.tsv, line 3: printed is '7'"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, papers, labels, message):
    with pytest.raises(KgError, match=message):
        read_corpus(corpus(tmp_path, papers, labels))


def test_a_missing_document_is_a_fault_only_in_a_needed_split(tmp_path):
    (corpus(tmp_path) / "a.tex").touch()
    assert len(read_corpus(tmp_path, needed=["train"])) == 2
    with pytest.raises(KgError, match=r"line 3: there is no file .*b\.tex"):
        read_corpus(tmp_path, needed=["dev"])
