"""The sample papers, which pdfTeX typeset, against their own LaTeX."""

from pathlib import Path

import pytest

from kg.extract.readers import read_document

SAMPLES = Path(__file__).parents[4] / "samples"


def _numbers(document):
    return [
        (table.label, cell.value, cell.spread, cell.bold, cell.column, len(cell.row))
        for table in document.tables
        for cell in table.cells
        if cell.value is not None
    ]


@pytest.mark.parametrize("name", ["lantern-reader", "quill-encoder", "compass-distillation"])
def test_a_pdf_reads_as_its_source_does(name):
    printed = read_document(SAMPLES / "papers" / f"{name}.pdf")
    source = read_document(SAMPLES / "sources" / f"{name}.tex")
    assert len(_numbers(source)) > 10
    assert _numbers(printed) == _numbers(source)
    assert printed.paper.title == source.paper.title
    assert not printed.warnings
