from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from kg.api.graph import open_store
from kg.cli.main import main
from kg.ontology.support.errors import UsageError
from kg.views.charts import plot_ranking
from kg.views.charts.timeline import timeline, value_ticks
from tests.made_up import PERPLEXITY, QUICK, record, result

HOSTILE = "<script>$x^$ &"


def ranking(*rows, **fields):
    with open_store(":memory:") as graph:
        for number, (model, printed, date, *role) in enumerate(rows):
            found = result(model, printed, role=role[0] if role else "own", **fields)
            graph.add(record(number, found, date=date))
        return graph.leaderboard(fields.get("dataset", "SQuAD1.1"), baselines=True)


def texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_the_state_of_the_art_follows_the_direction_and_ignores_baselines():
    rows = [("A", "80", "2018"), ("B", "60", "2019-05"), ("C", "70", "2020"), ("D", "50", None)]
    rows.append(("Quoted", "10", "2021", "baseline"))
    assert [p.label for p in timeline(ranking(*rows)) if p.is_record] == ["A"]
    assert [p.label for p in timeline(ranking(*rows, **PERPLEXITY)) if p.is_record] == ["A", "B"]


@pytest.mark.parametrize("date", ["2020", None])
def test_names_stay_text_with_or_without_dates(tmp_path, date):
    plot_ranking(ranking((HOSTILE, "80", date)), tmp_path / "chart.svg")
    assert HOSTILE in texts(tmp_path / "chart.svg")


def test_the_command_writes_a_png(tmp_path):
    with open_store(tmp_path / "store") as graph:
        graph.add(record(1, result("A", "80")))
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "leaderboard",
                "squad1.1",
                "--store",
                f"{tmp_path}/store",
                "--plot",
                f"{tmp_path}/a.png",
            ]
        )
    assert Image.open(tmp_path / "a.png").size == (1600, 900)


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"\.svg or \.png"):
        plot_ranking(ranking(("A", "80", "2020")), tmp_path / "chart.gif")


@QUICK
@given(st.lists(st.decimals(-(10**12), 10**12, places=6).map(float), min_size=1, max_size=5))
def test_a_few_ticks_enclose_any_values(values):
    ticks = value_ticks(values)
    assert ticks[0] <= min(values) <= max(values) <= ticks[-1]
    assert 2 <= len(ticks) <= 9
