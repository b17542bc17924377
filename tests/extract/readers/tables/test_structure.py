import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.readers.tables.grid import Grid, GridCell, Rule
from kg.extract.readers.tables.structure import build_table
from tests.extract.readers.sketches import cell, paths, sketch

seeded = settings(derandomize=True, deadline=None, database=None)


def test_headers_of_two_levels_and_labels_that_span_rows():
    table = sketch("""
        Size  | Model | Dev  | <    | Test | <
        ^     | ^     | EM   | F1   | EM   | F1
        ---
        Base  | Ant   | 70.1 | 71.2 | 72.3 | 73.4
        ^     | Bee   | 80.1 | 81.2 | 82.3 | 83.4
    """)
    assert paths(table)["71.2"] == (("Base", "Ant"), ("Dev", "F1"))
    assert paths(table)["82.3"] == (("Base", "Bee"), ("Test", "EM"))
    assert cell(table, "82.3").row_heads == ("Size", "Model")


@pytest.mark.parametrize(
    "header",
    [
        "| Dev | | Test |\n Model | EM | F1 | EM | F1",
        "| | Dev | | Test\n Model | EM | F1 | EM | F1",
        "| EM | Dev | Test | <\n Model | ^ | F1 | EM | F1",
    ],
)
def test_an_upper_header_covers_the_columns_that_repeat_beneath(header):
    found = paths(sketch(f"{header}\n---\n Ant | 70.1 | 71.2 | 72.3 | 73.4"))
    assert [column for _, column in found.values()] == [
        ("Dev", "EM"),
        ("Dev", "F1"),
        ("Test", "EM"),
        ("Test", "F1"),
    ]


def test_an_upper_header_covers_the_rule_beneath_it():
    table = sketch("| | Coral |\n--- 1-3\n Model | P | R | F\n---\n Ant | 70.1 | 71.2 | 72.3")
    assert paths(table)["72.3"][1] == ("Coral", "F")


def test_an_upper_header_stays_clear_of_the_tall_header_beside_it():
    table = sketch("""
        Model | Coral | <    | <    | Kelp  | <    | <
        ^     | Clean | Hit  | <    | Clean | Hit  | <
        ^     | ^     | TF   | TB   | ^     | TF   | TB
        ---
        Ant   | 70.1  | 71.2 | 72.3 | 73.4  | 74.5 | 75.6
    """)
    assert paths(table)["73.4"][1] == ("Kelp", "Clean")
    assert paths(table)["74.5"][1] == ("Kelp", "Hit", "TF")


def test_a_name_broken_over_two_header_rows_is_one():
    table = sketch("Task | Ant-3.5- | Imple-\n | Large | mented\n---\n Coral | 70.1 | 71.2")
    assert [column for _, column in paths(table).values()] == [("Ant-3.5-Large",), ("Implemented",)]


@pytest.mark.parametrize("spreads", ["±0.4 | ±0.5", "(0.4) | (0.5)"])
def test_a_row_of_spreads_belongs_to_the_scores_above_it(spreads):
    table = sketch(f"Model | EM | F1\n---\n Ant | 70.1 | 71.2\n | {spreads}\n Bee | 80.1 | 81.2")
    assert list(paths(table)) == ["70.1", "71.2", "80.1", "81.2"]
    assert (str(cell(table, "71.2").spread), paths(table)["81.2"][0]) == ("0.5", ("Bee",))


def test_labels_run_on_to_the_next_rule_where_every_row_has_one():
    table = sketch("""
        Model       | EM   | F1   | Trained on
        ---
        Ant with a  | 70.1 | 71.2 | Coral
        Long        |      |      | Reef
        Name        |      |      |
        ---
        Bee         | 80.1 | 81.2 | Kelp
        ---
        Cicada      | 90.1 | 91.2 | Kelp
        Large       |      |      |
    """)
    assert [paths(table)[value][0] for value in ("70.1", "80.1", "90.1")] == [
        ("Ant with a Long Name", "Coral Reef"),
        ("Bee", "Kelp"),
        ("Cicada Large", "Kelp"),
    ]


def test_a_row_of_second_scores_in_brackets_is_kept():
    table = sketch("Model | EM | F1\n---\n Ant | 70.1 | 71.2\n | (68.4) | (69.5)")
    assert list(paths(table)) == ["70.1", "71.2", "68.4", "69.5"]


def test_whole_numbers_with_their_mean_name_rows():
    table = sketch("""
        Data  | Steps | MSE  | MAE
        ---
        Coral | 96    | 0.31 | 0.41
        ^     | 192   | 0.33 | 0.43
        ^     | Avg   | 0.32 | 0.42
    """)
    assert paths(table)["0.33"] == (("Coral", "192"), ("MSE",))
    assert "96" not in paths(table)


@pytest.mark.parametrize(("first", "row"), [("<", ("Kelp", "Mean")), ("Rain", ("Mean",))])
def test_a_ruled_off_mean_belongs_to_a_table_s_only_group(first, row):
    table = sketch(f"""
        Data  | <       | Ant  | Bee
        ---
        Coral | {first} | 60.1 | 61.2
        ---
        Kelp  | Fog     | 70.1 | 71.2
        ^     | Snow    | 72.3 | 73.4
        ---
              | Mean    | 71.1 | 72.2
    """)
    assert paths(table)["72.2"][0] == row


def test_group_rows_label_the_rows_beneath():
    table = sketch("""
        Model        | EM   | F1
        ---
        Single model | <    | <
        Ant          | 70.1 | 71.2
        ---
        Ensembles    |      |
        Ant          | 80.1 | 81.2
        Bee          | 82.3 | 83.4
    """)
    assert paths(table)["70.1"][0] == ("Single model", "Ant")
    assert paths(table)["83.4"][0] == ("Ensembles", "Bee")


def test_models_as_columns():
    table = sketch("""
                 | Ant  | Bee (ours)
        ---
        Backbone | R-50 | R-101
        Accuracy | 70.1 | 71.2
        Recall   | 60.1 | 61.2
    """)
    assert paths(table)["71.2"] == (("Accuracy",), ("Bee (ours)",))


def test_numbers_in_a_header_are_no_results():
    table = sketch("""
        Model | Shots | <    | <
        ^     | 1     | 5    | 10
        ---
        Ant   | 70.1  | 71.2 | 72.3
    """)
    assert paths(table) == {
        "70.1": (("Ant",), ("Shots", "1")),
        "71.2": (("Ant",), ("Shots", "5")),
        "72.3": (("Ant",), ("Shots", "10")),
    }


def test_a_table_without_a_header_keeps_its_first_row():
    assert paths(sketch("Ant | 70.1\n Bee | 71.2"))["70.1"] == (("Ant",), ())


@pytest.mark.parametrize(
    ("repeated", "column"),
    [
        ("Model | Kelp | <\n | EM | F1", ("Kelp", "F1")),
        ("| Kelp | <\n | P | R", ("Kelp", "R")),
        ("Model | P | R", ("Coral", "R")),
    ],
)
def test_a_header_in_mid_table_replaces_the_levels_that_it_resembles(repeated, column):
    table = sketch(f"""
        Model | Coral | <
        ^     | EM    | F1
        ---
        Ant   | 70.1  | 71.2
        Bee   | 72.3  | 73.4
        ---
        {repeated}
        ---
        Ant   | 80.1  | 81.2
        Bee   | 82.3  | 83.4
    """)
    assert paths(table)["71.2"][1] == ("Coral", "F1")
    assert paths(table)["81.2"] == (("Ant",), column)


def test_the_corners_of_repeated_headers_name_their_blocks():
    table = sketch("""
        Coral | EM   | F1
        ---
        Ant   | 70.1 | 71.2
        ---
        Kelp  | EM   | F1
        ---
        Ant   | 80.1 | 81.2
    """)
    assert paths(table)["71.2"] == (("Coral", "Ant"), ("F1",))
    assert paths(table)["81.2"] == (("Kelp", "Ant"), ("F1",))


def test_a_word_among_the_settings_is_no_header():
    table = sketch("""
        Setting   | Coral | Kelp
        ---
        Training  | <     | <
        Optimizer | Adam  | <
        Dropout   | 0.15  | 0.25
    """)
    assert paths(table)["0.25"] == (("Training", "Dropout"), ("Kelp",))


def test_a_remark_in_place_of_scores_is_no_header():
    table = sketch("""
        Model | EM            | F1
        ---
        Ant   | 70.1          | 71.2
        ---
        Bee   | Out of memory | <
        Cat   | 80.1          | 81.2
    """)
    assert paths(table)["81.2"] == (("Cat",), ("F1",))


def test_a_table_set_in_two_halves():
    table = sketch(
        "Model | F1 | Model | F1\n---\n Ant | 70.1 | Cat | 72.3\n Bee | 71.2 | Dog | 73.4"
    )
    assert paths(table)["70.1"][0] == ("Ant",)
    assert paths(table)["73.4"][0] == ("Dog",)


def test_a_label_printed_once_reaches_over_its_ruled_block():
    table = sketch("""
        Data  | Model | F1
        ---
              | Ant   | 70.1
        Coral | Bee   | 71.2
              | Cat   | 72.3
        ---
        Kelp  | Ant   | 80.1
              | Bee   | 81.2
    """)
    assert [row[0] for row, _ in paths(table).values()] == ["Coral"] * 3 + ["Kelp"] * 2


def test_a_row_without_a_label_does_not_take_the_next_model_s():
    table = sketch("Model | F1\n---\n | 70.1\n Ant | 71.2\n Bee | 72.3\n Cat | 73.4")
    assert paths(table)["70.1"][0] == ()


def test_a_column_of_settings_names_rows():
    table = sketch("Model | Layers | F1\n---\n Ant | 6 | 70.1\n Ant | 12 | 71.2")
    assert paths(table) == {"70.1": (("Ant", "6"), ("F1",)), "71.2": (("Ant", "12"), ("F1",))}


@pytest.mark.parametrize(
    ("header", "text", "caption", "columns"),
    [
        ("EM/F1", "88.1/90.3", "", [("EM",), ("F1",)]),
        ("R@1/5", "88.1 / 90.3", "", [("R@1",), ("R@5",)]),
        ("R/mR@20", "88.1/90.3", "", [("R@20",), ("mR@20",)]),
        ("MNLI-m/mm", "88.1/90.3", "", [("MNLI-m",), ("MNLI-mm",)]),
        ("Dev/Test F1", "88.1/90.3", "", [("Dev F1",), ("Test F1",)]),
        ("Test EM/F1", "88.1/90.3", "", [("Test EM",), ("Test F1",)]),
        ("Abs Rel/RMSE", "88.1/90.3", "", [("Abs Rel",), ("RMSE",)]),
        ("Coral (EM/F1)", "88.1/90.3", "", [("Coral EM",), ("Coral F1",)]),
        ("Coral", "88.1/90.3", "Scores in EM/F1.", [("Coral", "EM"), ("Coral", "F1")]),
        ("NLL Test (Train)", "88.1 (90.3)", "", [("NLL Test",), ("NLL Train",)]),
        ("Top-1 (Top-5)", "88.1 (90.3)", "", [("Top-1",), ("Top-5",)]),
        ("CoralEval (+)", "88.1 (90.3)", "", [("CoralEval",), ("CoralEval+",)]),
        ("Coral", "88.1 (90.3)", "Top-1 (top-5) rate.", [("Coral", "Top-1"), ("Coral", "top-5")]),
    ],
)
def test_the_parts_of_a_cell_get_their_own_names(header, text, caption, columns):
    found = paths(sketch(f"Model | {header}\n---\n Ant | {text}", caption))
    assert [found["88.1"][1], found["90.3"][1]] == columns


def test_a_missing_part_keeps_the_other_in_its_place():
    assert paths(sketch("Model | EM/F1\n---\n Ant | -/90.3")) == {"90.3": (("Ant",), ("F1",))}


def test_a_table_with_decimal_commas_has_no_thousands():
    table = sketch("Model | P | R\n---\n Ant | 91,2 | 1,234\n Bee | 90,5 | 2,5")
    assert list(paths(table)) == ["91.2", "1.234", "90.5", "2.5"]


def test_marks_keep_their_notes_and_labels_their_citations():
    table = sketch(
        "Model | F1\n---\n Ant^{†} [12] | 70.1\n Bee | 71.2*",
        caption="Results. * uses extra data.",
        notes="^{†} Our own run.",
    )
    assert (cell(table, "70.1").row, cell(table, "70.1").marks) == (("Ant [12]",), ("†",))
    assert dict(table.notes) == {"†": "Our own run.", "*": "uses extra data."}


@seeded
@given(st.lists(st.lists(st.integers(1001, 9999), min_size=3, max_size=3), min_size=1, max_size=6))
def test_every_score_of_a_plain_table_gets_its_row_and_column(rows):
    names = ("P", "R", "F1")
    lines = [
        f"Model{r} | " + " | ".join(f"{n / 100:.2f}" for n in row) for r, row in enumerate(rows)
    ]
    table = sketch("\n".join(["Model | P | R | F1", "---", *lines]))
    assert [(c.row, c.column, c.value * 100) for c in table.cells if not c.is_header] == [
        ((f"Model{r}",), (name,), number)
        for r, row in enumerate(rows)
        for name, number in zip(names, row, strict=True)
    ]


TEXTS = ["Ant", "F1", "EM/F1", "70.1", "1/2.5", "5", "-", "✓", "(a)", '"', "†", "7.5 (8.5)", "k"]
places, spans = st.integers(0, 5), st.sampled_from([1, 1, 1, 2, 3])
cells = st.builds(
    GridCell,
    text=st.sampled_from(TEXTS),
    row=places,
    column=places,
    row_span=spans,
    column_span=spans,
)


@settings(seeded, max_examples=300)
@given(
    st.lists(cells, max_size=24, unique_by=lambda cell: (cell.row, cell.column)),
    st.lists(st.builds(Rule, places, places, places), max_size=4),
)
def test_no_grid_loses_a_cell(cells, rules):
    table = build_table(Grid(label="Table 1", caption="", cells=tuple(cells), rules=tuple(rules)))
    assert len([cell for cell in table.cells if cell.part == 0]) == len(cells)
