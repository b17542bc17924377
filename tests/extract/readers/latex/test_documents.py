import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.readers.latex.reader import parse_latex
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.sketches import latex_document, latex_float, latex_source, paths

ROWS = r"Model & P & R \\ \hline Ant & 70.1 & 71.2 \\ Bee & 72.3 & 73.4"
TABULAR = rf"\begin{{tabular}}{{lcc}}{ROWS}\end{{tabular}}"


def captions(body, preamble=""):
    return [(table.label, table.caption) for table in latex_document(body, preamble).tables]


def test_front_matter_sections_links_and_references():
    document = latex_document(
        r"""\maketitle\begin{abstract}We count ants.\end{abstract}
        \section{Results}Ant wins (Table~\ref{main}). % Not this.
        Our code is public.\footnote{\url{https://example.org/ant_net}}
        \begin{table}\caption{Main.}\label{main}"""
        + TABULAR
        + r"""\end{table}
        \begin{thebibliography}{9}
        \bibitem[A(2020)]{ant} A. Ant. Ants. 2020.\end{thebibliography}""",
        r"""\title{Counting Ants\\ Quickly\thanks{Funded.}}
        \author{Ada Ant$^1$ \\ Reef University \and Bo van Bee \\ \texttt{bo@example.org}}""",
    )
    assert document.paper.title == "Counting Ants Quickly"
    assert document.paper.authors == ("Ada Ant", "Bo van Bee")
    assert document.abstract == "We count ants."
    assert [(s.heading, s.text) for s in document.sections] == [
        ("Results", "Ant wins (Table 1). Our code is public.")
    ]
    assert document.tables[0].mentions == ("Ant wins (Table 1).",)
    assert [url for url, _ in document.links] == ["https://example.org/ant_net"]
    assert document.references == (("ant", "A. Ant. Ants. 2020."),)


@pytest.mark.parametrize(
    "body",
    [
        rf"\begin{{table}}\caption{{A}}{TABULAR}\caption{{B}}{TABULAR}\end{{table}}",
        rf"\begin{{table*}}{TABULAR}\caption{{A}}{TABULAR}\caption{{B}}\end{{table*}}",
        rf"\begin{{table}}{TABULAR}\caption{{A}}\end{{table*}}"
        rf"\begin{{wraptable}}{{r}}{{5cm}}\caption[Short]{{B}}{TABULAR}\end{{wraptable}}",
        rf"\begin{{figure}}\begin{{minipage}}{{5cm}}{TABULAR}\captionof{{table}}{{A}}\end{{minipage}}"
        rf"\begin{{minipage}}{{5cm}}\captionof{{table}}{{B}}{TABULAR}\end{{minipage}}\end{{figure}}",
        r"\begin{minipage}{5cm}\includegraphics{a}\caption{A picture}\end{minipage}"
        + latex_float(ROWS, caption="A")
        + rf"\begin{{longtable}}{{lcc}}\caption{{B}}\\ {ROWS}\end{{longtable}}",
    ],
)
def test_each_table_gets_its_own_caption_and_number(body):
    assert captions(body) == [("Table 1", "A"), ("Table 2", "B")]


@pytest.mark.parametrize(
    "part",
    [r"\subfloat[NAME]{BODY}", r"\begin{subtable}{5cm}BODY\caption{NAME}\end{subtable}"],
)
def test_lettered_parts(part):
    parts = "".join(part.replace("NAME", name).replace("BODY", TABULAR) for name in ("Dev", "Test"))
    assert captions(rf"\begin{{table}}{parts}\caption{{Both.}}\end{{table}}") == [
        ("Table 1(a)", "Both. Dev"),
        ("Table 1(b)", "Both. Test"),
    ]


def test_numbering_follows_the_class_and_the_counter():
    restart = r"\setcounter{table}{0}\renewcommand{\thetable}{S\arabic{table}}"
    source = latex_source(latex_float(ROWS) * 2 + restart + latex_float(ROWS))
    tables = parse_latex(source.replace("{article}", "{IEEEtran}")).tables
    assert [table.label for table in tables] == ["Table I", "Table II", "Table S1"]


def test_table_notes():
    notes = r"\begin{tablenotes}\item[a] Our own run.\end{tablenotes}"
    tabular = TABULAR.replace("70.1", r"70.1\tnote{a}")
    (table,) = latex_document(rf"\begin{{table}}\caption{{A}}{tabular}{notes}\end{{table}}").tables
    assert table.notes == (("a", "Our own run."),)
    assert "70.1" in paths(table)


@pytest.mark.parametrize(
    "hidden", [r"\iffalse BODY\fi", r"\begin{comment}BODY\end{comment}", "% BODY\n"]
)
def test_what_does_not_print_is_not_read(hidden):
    assert captions(hidden.replace("BODY", latex_float(ROWS).replace("\n", " "))) == []


def test_a_table_that_is_a_picture_gives_a_warning():
    document = latex_document(r"\begin{table}\caption{A}\includegraphics{scores}\end{table}")
    assert document.warnings == ("Table 1 has a caption, but no cells were found.",)


def test_a_source_cut_short_gives_a_warning():
    document = parse_latex(latex_source(latex_float(ROWS)).removesuffix(r"\end{document}"))
    assert len(document.tables) == 1
    assert "cut short" in document.warnings[0]


def test_a_float_of_countless_parts_is_refused():
    with pytest.raises(UnreadablePaperError, match="more than 500 parts"):
        latex_document(rf"\begin{{table}}{TABULAR * 501}\end{{table}}")


PIECES = r"""{ } [ ] $ ^ _ & \\ # #1 \ 70.1 Ant \hline \textbf \multicolumn \multirow{-2} \cite \ref
\caption \label \subfloat \begin{tabular} \end{tabular} \begin{table} \end{table} \begin \end \def\a
\newcommand \let \a \iffalse \else \fi \verb \section \author \title \cmidrule \item \url \frac
\NewDocumentCommand \iftoggle \captionof{figure} \subcaption \begin{minipage} \end{minipage}"""


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=30), st.booleans())
def test_broken_markup_leaves_the_table_before_it_whole(pieces, in_table):
    broken = " ".join(pieces)
    document = latex_document(latex_float(ROWS) + (latex_float(broken) if in_table else broken))
    assert paths(document.tables[0])["73.4"] == (("Bee",), ("R",))
