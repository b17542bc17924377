import pytest

from kg.extract.document import Section, Table
from kg.extract.readers.tables.mentions import attach_mentions


def mentioned(text, labels):
    tables = [Table(label=label, caption="", cells=()) for label in labels]
    return attach_mentions(tables, [Section(heading="Results", text=text)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See Table 1.", ["Table 1"]),
        ("See Tab. 12 here.", ["Table 12"]),
        ("Tables 1 and 3 agree.", ["Table 1", "Table 3"]),
        ("Tables 1–3 agree.", ["Table 1", "Table 2(a)", "Table 2(b)", "Table 3"]),
        ("See Table 2(b).", ["Table 2(b)"]),
        ("TABLE III shows it.", ["Table III"]),
        ("A stable 1 is no table.", []),
    ],
)
def test_references(text, expected):
    labels = ["Table 1", "Table 2(a)", "Table 2(b)", "Table 3", "Table 12", "Table III"]
    assert [table.label for table in mentioned(text, labels) if table.mentions] == expected


def test_a_mention_is_the_whole_sentence():
    sentence = "Unlike Ant et al. [3], we reach 91.2 (Tab. 1)."
    (table,) = mentioned(f"We train once. {sentence} It is fast.", ["Table 1"])
    assert (table.mentions, table.section) == ((sentence,), "Results")
