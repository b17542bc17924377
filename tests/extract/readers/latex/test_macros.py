from itertools import pairwise

import pytest

from kg.extract.readers.latex.macros import expand_macros
from kg.extract.readers.latex.text import one_line
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.sketches import cell, latex_document, latex_table


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        (r"\newcommand{\ours}{Ant\xspace}\ours is \ours.", "Ant is Ant."),
        (r"\newcommand*\net[2][L]{#2-#1}\net{Ant} \net[S]{Bee}", "Ant-L Bee-S"),
        (r"\def\pair#1#2{#2/#1}\pair a{bc}", "bc/a"),
        (r"\def\a{Ant}\let\b\a\def\a{Bee}\b{} \a", "Ant Bee"),
        (r"\let\old\emph\renewcommand{\emph}[1]{\old{#1!}}\emph{Ant}", "Ant!"),
        (r"\newcommand{\a}{Ant}\providecommand{\a}{Bee}\a", "Ant"),
        (r"\NewDocumentCommand{\net}{O{L} m}{#2-#1}\net{Ant} \net[S]{Bee}", "Ant-L Bee-S"),
        (r"\newrobustcmd{\ours}{Ant}The \ours", "The Ant"),
        (r"\newenvironment{note}[1]{#1: }{.}\begin{note}{Ant}fast\end{note}", "Ant: fast."),
        (r"\iffalse Ant \ifx a b \fi \else Bee\fi", "Bee"),
        (r"\newif\iflong\longtrue\iflong Ant\else Bee\fi", "Ant"),
        (r"\newtoggle{long}\toggletrue{long}\iftoggle{long}{Ant}{Bee}", "Ant"),
        (r"\newacronym{ant}{ANT}{A New Thing}\gls{ant}", "ANT"),
    ],
)
def test_expansion(source, printed):
    assert one_line(expand_macros(source)[0]) == printed


def test_a_macro_may_hold_cells_and_emphasis():
    preamble = r"\newcommand{\best}[1]{\textbf{#1}}\newcommand{\row}[3]{#1 & #2 & \best{#3} \\}"
    table = latex_table(r"Model & P & R \\ \hline \row{Ant}{70.1}{71.2}", preamble=preamble)
    assert (cell(table, "70.1").bold, cell(table, "71.2").bold) == (False, True)


def test_a_macro_that_computes_a_colour_still_prints_its_number():
    preamble = r"\newcommand{\heat}[1]{\pgfmathsetmacro{\x}{#1*2}\cellcolor{red!\x}#1}"
    table = latex_table(r"Model & F1 \\ \hline Ant & \heat{70.1}", preamble=preamble)
    assert cell(table, "70.1").row == ("Ant",)


def test_an_endless_macro_is_left_out_with_a_warning():
    document = latex_document(r"\section{A}Before \loop after.", r"\def\loop{\loop}")
    assert document.sections[0].text == "Before after."
    assert document.warnings == (r"The macro \loop never stops expanding, and was left out.",)


def test_macros_that_multiply_are_refused():
    steps = [rf"\def\{new}{{" + rf"\{old}" * 10 + "}" for old, new in pairwise("abcdefghijkl")]
    with pytest.raises(UnreadablePaperError, match="macros expand"):
        expand_macros(rf"\def\a{{{'1' * 5000}}}" + "".join(steps) + r"\l")
