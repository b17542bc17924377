"""The same made-up table, as each package and as authors' own environments write it."""

import pytest

from kg.extract.readers import find_papers, read_document
from kg.extract.readers.latex import sources
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.sketches import (
    latex_document,
    latex_float,
    latex_source,
    latex_table,
    paths,
)

PARTS = {
    "HEAD": r"Model & EM & F1",
    "ROWS": r"Ant & 70.1 & 71.2 \\ Bee & 72.3 & 73.4 \\",
    "CAPTION": r"Test results.\label{t}",
}
BODY = r"HEAD \\ \hline ROWS"
OPENING = r"\begin{table}\caption{#1}\begin{tabular}{lcc}"
CLOSING = r"\end{tabular}\end{table}"
OWN = rf"\begin{{scores}}{{CAPTION}} {BODY} \end{{scores}}"


def filled(source):
    for name, text in PARTS.items():
        source = source.replace(name, text)
    return source


@pytest.mark.parametrize(
    "source",
    [
        r"\tablecaption{CAPTION}\tablehead{\hline HEAD \\ \hline}\tabletail{\hline a & b \\}"
        r"\begin{supertabular}{lcc} ROWS \end{supertabular}",
        r"\begin{center}\topcaption{CAPTION}\tablefirsthead{HEAD \\}\tablehead{Continued \\}"
        r"\begin{xtabular*}{\linewidth}{lcc} ROWS \end{xtabular*}\end{center}",
        rf"\begin{{longtable}}{{lcc}}\caption{{CAPTION}}\\ {BODY} \end{{longtable}}",
        rf"\begin{{longtabu}} to 5cm {{XXX}}\caption{{CAPTION}}\\ {BODY} \end{{longtabu}}",
        r"\begin{longtblr}[caption={Test results.}, label=t]{colspec={lcc}, rowhead=1}"
        rf"{BODY} \end{{longtblr}}",
        r"\begin{table}\begin{talltblr}[label={t}, caption=Test results.]{lcc}"
        rf"{BODY} \end{{talltblr}}\end{{table}}",
        r"\ctable[caption={Test results.}, label=t]{lcc}{}{\FL HEAD \ML ROWS \LL}",
        r"\begin{deluxetable*}{lcc}\tablecaption{CAPTION}\tablehead{\colhead{Model} & "
        r"\colhead{EM} & \colhead{F1}}\startdata ROWS \enddata\end{deluxetable*}",
        rf"\newenvironment{{scores}}[1]{{{OPENING}}}{{{CLOSING}}} {OWN}",
        r"\newenvironment{scores}[1]{\begin{table}\@setsize\caption{#1}\tabularx{5cm}{lXX}}"
        rf"{{\endtabularx\end{{table}}}} {OWN}",
        r"\NewDocumentEnvironment{scores}{O{t} m}{\begin{table}[#1]\begin{tabular}{lcc}}"
        rf"{{\end{{tabular}}\caption{{#2}}\end{{table}}}} {OWN}",
        rf"\NewDocumentEnvironment{{scores}}{{m +b}}{{{OPENING}#2{CLOSING}}}{{}} {OWN}",
        rf"\NewEnviron{{scores}}[1]{{{OPENING}\BODY{CLOSING}}} {OWN}",
        r"\NewTblrEnviron{grid}\begin{table}\caption{CAPTION}"
        rf"\begin{{grid}}{{lcc}} {BODY} \end{{grid}}\end{{table}}",
    ],
    ids=lambda source: source[:28],
)
def test_every_package_gives_the_same_table(source):
    document = latex_document(filled(rf"\section{{Results}} Table~\ref{{t}} has them. {source}"))
    (table,) = document.tables
    assert (table.label, table.caption) == ("Table 1", "Test results.")
    assert paths(table) == paths(latex_table(filled(BODY)))
    assert table.mentions == ("Table 1 has them.",)
    assert [section.text for section in document.sections] == ["Table 1 has them."]
    assert document.warnings == ()


@pytest.mark.parametrize(
    ("source", "column", "value", "spread"),
    [
        (r"\num{91.2(3)}", "c", "91.2", "0.3"),
        (r"\num{91.25(12)}", "c", "91.25", "0.12"),
        (r"\num{91.2(13)}", "c", "91.2", "1.3"),
        (r"\num{91.2(1.3)}", "c", "91.2", "1.3"),
        (r"\num{91.2 +- 0.3}", "c", "91.2", "0.3"),
        (r"\num{1.25(3)e-2}", "c", "0.0125", "0.0003"),
        (r"\qty[mode=text]{91.2(3)}{\percent}", "c", "91.2", "0.3"),
        (r"\SI{91.2 \pm 0.3}{\percent}", "c", "91.2", "0.3"),
        (r"\bfseries 91.2(3)", "S[table-format=2.1(1)]", "91.2", "0.3"),
        (r"91.2 +- 0.3", "S", "91.2", "0.3"),
        (r"91.2 (3)", "c", "91.2", "None"),
    ],
)
def test_siunitx(source, column, value, spread):
    table = latex_table(rf"Model & {{F1}} \\ \hline Ant & {source} \\", f"l{column}")
    assert [(str(c.value), str(c.spread)) for c in table.cells if c.value] == [(value, spread)]


@pytest.mark.parametrize(
    "preamble", [r"\def\a{1\a}", r"\def\a{1\b}\def\b{2\a}", r"\def\b{1}\def\a{\b\a\b}"]
)
def test_nothing_of_an_endless_macro_stays_in_a_cell(preamble):
    document = latex_document(latex_float(r"Model & F1 \\ A & \a 91.2 \\ B & 88.1"), preamble)
    assert list(paths(document.tables[0])) == ["91.2", "88.1"]
    assert document.warnings == ("The macro \\a never stops expanding, and was left out.",)


def test_fifty_digits_are_no_score():
    assert list(paths(latex_table(rf"Model & F1 \\ A & {'1' * 50}.2 \\ B & 88.1"))) == ["88.1"]


@pytest.mark.parametrize(
    ("rows", "columns", "scores", "warning"),
    [
        (2, 199, 398, None),
        (2, 250, 398, "Table 1 was cut: only its first 200 columns are read."),
        (250, 99, 0, "Table 1 was left out: it has over 20,000 cells."),
    ],
)
def test_a_table_past_a_limit_gives_a_warning(rows, columns, scores, warning):
    head = "Model" + "".join(f" & Set{column}" for column in range(columns))
    document = latex_document(latex_float(head + (r"\\ Net" + " & 1.5" * columns) * rows))
    assert sum(c.value is not None for table in document.tables for c in table.cells) == scores
    assert document.warnings == ((warning,) if warning else ())


def test_a_project_with_too_many_inputs_is_one_error(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_INPUTS", 5)
    for number in range(9):
        (tmp_path / f"{number}.tex").write_text("Words.")
    main = tmp_path / "main.tex"
    main.write_text(latex_source("".join(rf"\input{{{number}}}" for number in range(9))))
    assert find_papers([tmp_path]) == [main]
    with pytest.raises(UnreadablePaperError, match="inputs more than 5 files"):
        read_document(main)
