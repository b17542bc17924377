import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.tables.readers import read_ours
from benchmarks.tables.records import Captioned, Value
from benchmarks.tables.scoring import score
from benchmarks.tables.truth import truth_of
from benchmarks.tables.typeset import typeset
from tests.extract.readers.sketches import latex_float, latex_source

ONE, TWO = Value("70.1", True, ("Ant",), ("EM",)), Value("71.2", False, ("Ant",), ("F1",))
TABLE = Captioned("Table 1", "Results on the made-up test set.", 1, [ONE, TWO])


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (TABLE, [100, 100, 100, 100, 100]),
        (replace(TABLE, values=[replace(ONE, bold=False), TWO]), [100, 50, 100, 100, 50]),
        (replace(TABLE, values=[replace(ONE, row=("Bee",)), TWO]), [100, 100, 50, 100, 50]),
        (replace(TABLE, values=[replace(ONE, column=()), TWO]), [100, 100, 100, 50, 50]),
        (replace(TABLE, values=[ONE, TWO] * 3), [100, 50, 50, 50, 50]),
        (replace(TABLE, caption="Results."), [0, 0, 0, 0, 0]),
    ],
)
def test_each_fault_costs_the_measures_that_include_it(read, expected):
    scores = score({"a.pdf": [TABLE]}, {"a.pdf": [read]})
    assert [measure["F1"] for measure in scores.values()] == expected


def _can_typeset():
    """A basic TeX installation has pdflatex, but not the packages that tables use."""
    wanted = ["kpsewhich", "makecell.sty", "pzdr.tfm"]
    return shutil.which("pdflatex") and not subprocess.run(wanted, capture_output=True).returncode


@pytest.mark.skipif(not _can_typeset(), reason="needs pdflatex with texlive-latex-extra")
def test_truth_is_what_the_typeset_page_prints(tmp_path: Path):
    rows = r"Model & EM & F1 \\ \hline Ant \cite{a} & \bf 70.1 0.2 & 71.2 \\ Bee & 72.3 & 73.4"
    source = tmp_path / "paper.tex"
    source.write_text(latex_source(latex_float(rows, caption=TABLE.caption)))
    ((latex, pdf),) = typeset([source], 1, tmp_path / "set")
    (table,), _ = truth_of(latex, pdf)
    assert table.values[0] == replace(ONE, row=("Ant [1]",))
    truth = {str(pdf): [table]}
    assert score(truth, read_ours(truth))["all five"]["F1"] == 100

    latex.write_text(latex.read_text().replace("73.4", "73.5"))
    assert truth_of(latex, pdf) == ([], 1)
