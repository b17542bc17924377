"""Complete labels are found in a table by their numbers."""

from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.evaluation.complete_labels import (
    CompleteLabels,
    LabelledColumn,
    LabelledRow,
    LabelledTable,
)
from kg.extract.interpretation.choosing.memory import Memory
from kg.extract.training.interpreting.truth import find_truth
from tests.extract.interpretation.proposals.papers import paper, table

MODELS = ("Gull", "Tern", "WrenNet")
DATASETS = ("TideQA", "MarshQA", "DuneQA")
# Few values, so that most of them stand in several cells.
GRIDS = st.lists(
    st.lists(st.sampled_from(["1.5", "2.5", "3.5"]), min_size=3, max_size=3), min_size=3, max_size=3
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(GRIDS, st.booleans())
def test_a_labelled_row_is_found_among_equal_numbers_whichever_way_the_table_runs(grid, is_turned):
    grid[2] = ["4.5", *grid[2][1:]]
    lines = [["Model", *DATASETS], *([m, *row] for m, row in zip(MODELS, grid, strict=True))]
    lines = list(zip(*lines, strict=True)) if is_turned else lines
    document = paper(
        table("Results.", "\n".join([" | ".join(lines[0]), "-", *map(" | ".join, lines[1:])]))
    )
    columns = tuple(LabelledColumn(task=("QA",), dataset=(x,), metric=("F1",)) for x in DATASETS)
    row = LabelledRow(model=("WrenNet",), role="own", values=tuple(grid[2]))
    labelled = LabelledTable(table="1", kind="main", columns=columns, rows=(row,))
    truth = find_truth(document, CompleteLabels(paper="p", tables=(labelled,)))
    assert len(truth.cells) == 3
    for (_, index), (_, column) in truth.cells.items():
        cell = document.tables[0].cells[index]
        assert {*cell.row, *cell.column} == {"WrenNet", column.dataset[0]}


def test_a_training_paper_does_not_remember_its_own_answers():
    own, other = {("metric on tideqa", "F1")}, {("metric on tideqa", "Accuracy")}
    memory = Memory.of([own, other, other])
    assert memory.answers("metric on tideqa", 2) == ["Accuracy", "F1"]
    assert memory.without(own).answers("metric on tideqa", 2) == ["Accuracy"]
    assert memory.without(own).share("metric on tideqa", "Accuracy") == 2 / 3
