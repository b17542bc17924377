import pytest

from tests.extract.readers.sketches import cell, latex_document, latex_table, paths


def score(source, columns="lc", preamble=""):
    table = latex_table(rf"Model & F1 \\ \hline Ant & {source} \\", columns, preamble)
    (found,) = (cell for cell in table.cells if cell.value is not None)
    return found


@pytest.mark.parametrize(
    ("source", "value", "spread"),
    [
        (r"$91.2 \pm 0.3$", "91.2", "0.3"),
        (r"91.2{\scriptsize$\pm$0.3}", "91.2", "0.3"),
        (r"$91.2_{\pm .3}$", "91.2", "0.3"),
        (r"91.2\textsubscript{0.3}", "91.2", "0.3"),
        (r"\(91.2\,{\pm}\,0.3\)", "91.2", "0.3"),
        (r"$\mathbf{91.2}^{\dagger}$", "91.2", "None"),
        (r"$91.2^2$", "91.2", "None"),
        (r"91.2\footnotemark[3]", "91.2", "None"),
        (r"91.2\footnote{Of 5 runs.}", "91.2", "None"),
        (r"\phantom{0}9.1", "9.1", "None"),
        (r"$-$0.7", "-0.7", "None"),
        (r"$1{,}234$", "1234", "None"),
        (r"$2.5\times10^{-2}$", "0.025", "None"),
        (r"$2.5\mathrm{e}{-2}$", "0.025", "None"),
        (r"\cellcolor[rgb]{0.9,0.9,1}\textcolor{red!50}{76.5\%}", "76.5", "None"),
        (r"\makecell[r]{91.2\\($\pm$0.3)}", "91.2", "0.3"),
        (r"\SI{91.2}{\percent}", "91.2", "None"),
        (r"\num{91.2 \pm 0.3}", "91.2", "0.3"),
        (r"\raisebox{-1.5ex}[0pt]{91.2}\rule{0pt}{2.5ex}", "91.2", "None"),
    ],
)
def test_numbers(source, value, spread):
    found = score(source)
    assert (str(found.value), str(found.spread)) == (value, spread)


@pytest.mark.parametrize(
    ("source", "is_bold"),
    [
        (r"\textbf{91.2}", True),
        (r"{\bf 91.2}", True),
        (r"\bfseries 91.2", True),
        (r"$\bm{91.2}$", True),
        (r"\boldmath$91.2$", True),
        (r"\fontseries{b}\selectfont 91.2", True),
        (r"$\textbf{91.2}\pm 0.3$", True),
        (r"\textbf{$91.2$}", False),
        (r"91.2 \textbf{(+1.0)}", False),
        (r"\underline{91.2}", False),
    ],
)
def test_bold_is_what_prints_bold(source, is_bold):
    assert score(source).bold is is_bold


def test_bold_ends_with_its_cell_or_part():
    table = latex_table(r"Model & P & EM/F1 \\ \hline Ant & \bf 70.1 & 71.2/\textbf{72.3}")
    assert [str(c.value) for c in table.cells if c.bold] == ["70.1", "72.3"]


def test_underline_and_shading():
    table = latex_table(
        r"""Model & P & R \\ \hline Ant & \underline{70.1} & \cellcolor{gray}71.2 \\
        \rowcolor{blue!10} Bee & 72.3 & 73.4"""
    )
    assert [c.text for c in table.cells if c.underlined] == ["70.1"]
    assert [c.text for c in table.cells if c.shaded] == ["71.2", "Bee", "72.3", "73.4"]


def test_column_styles_and_hidden_columns():
    hidden = r"\newcolumntype{H}{>{\setbox0=\hbox\bgroup}c<{\egroup}@{}}"
    rows = r"Model & Old & F1 \\ \hline Ant & 11.1 & 70.1"
    table = latex_table(rows, r"@{}p{2cm}|H>{\bfseries}c", hidden)
    assert paths(table) == {"70.1": (("Ant",), ("F1",))}
    assert cell(table, "70.1").bold


@pytest.mark.parametrize(
    ("source", "label"),
    [
        (r"BERT$_{\text{large}}$~\citep[p.~3]{ant19,bee20}", "BERT large [ant19, bee20]"),
        (r"AP$_{50}$", "AP50"),
        (r"$\delta < 1.25^2$", "δ < 1.25^2"),
        (r"Q\&A (M\"uller)", "Q&A (Müller)"),
        (r"$\mathcal{L}_1$ + \textsc{Ant}", "L1 + Ant"),
        (r"\begin{tabular}[c]{@{}l@{}}Ant\\(ours)\end{tabular}", "Ant (ours)"),
        (r"\rotatebox[origin=c]{90}{Ant}", "Ant"),
        (r"st.\ dev.\ ", "st. dev."),
    ],
)
def test_labels(source, label):
    assert paths(latex_table(rf"Model & F1 \\ \hline {source} & 70.1"))["70.1"][0] == (label,)


def test_spans_in_both_directions():
    table = latex_table(
        r"""\toprule
        \multirow{2}{*}{Size} & \multirow{2}{*}{Model} & \multicolumn{2}{c}{Coral} \\
        \cmidrule(lr){3-4} & & EM & F1 \\ \midrule
        \multirow{2}{*}{Base} & Ant & 70.1 & 71.2 \\[2pt] & Bee & 72.3 & 73.4 \\
        & Cat & 80.1 & 81.2 \\ \multirow{-2}{*}{Large} & Dog & 82.3 & 83.4 \\ \bottomrule""",
        "llcc",
    )
    assert paths(table)["73.4"] == (("Base", "Bee"), ("Coral", "F1"))
    assert paths(table)["80.1"] == (("Large", "Cat"), ("Coral", "EM"))


def test_cells_with_as_many_lines_are_rows():
    table = latex_table(
        r"""Kind & Model & F1 \\ \hline
        Earlier & \makecell{Ant \\ Bee} & \makecell{70.1 \\ \textbf{71.2}} \\""",
        "llc",
    )
    assert paths(table)["71.2"] == (("Earlier", "Bee"), ("F1",))
    assert [c.text for c in table.cells if c.bold] == ["71.2"]


def test_a_number_aligned_over_two_columns_is_one():
    table = latex_table(
        r"""Model & \multicolumn{2}{c}{P} & \multicolumn{2}{c}{R} \\ \hline
        Ant & \bf 70&\bf 15 & 71.2 & 0.3 \\ Bee & \multicolumn{2}{c}{--} & 73.4 &""",
        r"lr@{.}lr@{$\,\pm\,$}l",
    )
    assert [(c.text, c.column, c.bold) for c in table.cells if c.value] == [
        ("70.15", ("P",), True),
        ("71.2±0.3", ("R",), False),
        ("73.4", ("R",), False),
    ]


def test_an_array_in_a_table_float():
    array = r"$\begin{array}{lc}\text{Model} & F_1 \\ \hline \text{Ant} & 70.1^2\end{array}$"
    (table,) = latex_document(rf"\begin{{table}}\caption{{A}}{array}\end{{table}}").tables
    assert paths(table) == {"70.1": (("Ant",), ("F1",))}


def test_an_unclosed_brace_costs_no_other_cell():
    table = latex_table(r"Model & P & R \\ \hline Ant & \textbf{70.1 & 71.2 \\ Bee & 72.3 & 73.4")
    assert list(paths(table)) == ["70.1", "71.2", "72.3", "73.4"]
