import csv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kg.ontology.records import CatalogEntry
from kg.ontology.registry.catalog import overlay, read_catalog, search
from kg.ontology.support.errors import KgError

CLEAN = (
    "task\tdataset\tmetric\tdirection\taliases\n"
    "Reading\tTidepool Café\tF1\thigher\tTP|Tide\n"
    "Reading\tDriftwood\tWobble\tlower\t\n"
)


def read(folder, text, encoding="utf-8"):
    (folder / "mine.tsv").write_bytes(text.encode(encoding))
    return read_catalog(folder / "mine.tsv")


def test_a_file_gives_entries_of_the_user(tmp_path):
    first, second = read(tmp_path, CLEAN)
    assert (first.dataset, first.aliases, first.origin) == ("Tidepool Café", ("TP", "Tide"), "user")
    assert (second.direction, second.aliases) == ("lower", ())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\t", ","), "utf-8-sig"),
        (CLEAN.replace("\t", ";").replace("\n", "\r\n"), "cp1252"),
        ("Our benchmarks\n\n" + CLEAN.replace("task", "Task") + "\t\t\t\t\n", "utf-16"),
        (CLEAN.replace("higher", "Higher is better").replace("lower", "↓"), "utf-8"),
    ],
)
def test_a_file_reads_the_same_as_people_save_it(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("lower", "sideways"), "mine.tsv, line 3: the direction is 'sideways'"),
        (CLEAN.replace("Wobble", ""), "mine.tsv, line 3: the metric is empty"),
        (CLEAN + "reading\tDriftwood\tWobble\thigher\t\n", "line 4: an earlier line gives"),
        (CLEAN.splitlines()[0], "mine.tsv: a header, but no leaderboards"),
        (CLEAN.replace("metric", "colour"), "mine.tsv.*metric"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(KgError, match=message):
        read(tmp_path, text)


names = st.text('ab é,;|"+(1', max_size=8).map(lambda text: " ".join(f"x{text}".split()))


@settings(
    derandomize=True,
    max_examples=60,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(st.tuples(names, names, names), min_size=1, max_size=4, unique=True),
    st.sampled_from(",;\t"),
)
def test_names_survive_any_separator(tmp_path, rows, separator):
    with (tmp_path / "mine.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("task", "dataset", "metric"), *rows])
    assert [entry.leaderboard for entry in read_catalog(tmp_path / "mine.csv")] == rows


def test_the_users_file_overrides_the_model_and_keeps_its_order(tmp_path):
    known = CatalogEntry(
        task="reading", dataset="driftwood", metric="wobble", direction="higher", papers=3
    )
    first, second = overlay([known], read(tmp_path, CLEAN))
    assert (first.dataset, first.direction, first.papers) == ("driftwood", "lower", 3)
    assert second.dataset == "Tidepool Café"


def test_search_ignores_spacing_and_finds_aliases(tmp_path):
    entries = read(tmp_path, CLEAN)
    assert search(entries, ["drift-wood"]) == [entries[1]]
    assert search(entries, ["tp f1"]) == [entries[0]]
    assert search(entries, ["tp", "wobble"]) == []
