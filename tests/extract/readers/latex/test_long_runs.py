"""Inputs of the kinds that the fuzzer found to be slow. Quadratic work would take minutes."""

from kg.extract.interpretation.proposals.citations import take_citation
from kg.extract.readers.tables.parts import names_in_caption
from tests.extract.readers.sketches import cell, latex_table


def test_a_caption_with_one_endless_word_still_names_the_parts():
    assert names_in_caption(f"Results {'Made-Up' * 30_000} in EM/F1.", 2) == ("EM", "F1")


def test_a_label_with_one_endless_word_still_gives_its_citation():
    assert take_citation(f"{'A' * 100_000} Seo et al. (2017)", {})[2] == "Seo 2017"


def test_column_types_that_never_close_leave_the_table_readable():
    preamble = r"\newcolumntype{C}[1]{>" * 500
    table = latex_table(r"Model & P & R \\ \hline Ant & 70.1 & 71.2", preamble=preamble)
    assert cell(table, "71.2").column == ("R",)
