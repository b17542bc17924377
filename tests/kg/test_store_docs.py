import re
from pathlib import Path

from kg.queries.canned import canned_queries
from tests.made_up import library, store_of

DOCS = Path(__file__).parents[2] / "docs"


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    store_of(*library(), location="kg-store").close()
    exec(re.search(r"```python\n(.*?)```", (DOCS / "graph.md").read_text("utf-8"), re.DOTALL)[1])
    assert "3 Outsider 85.2 Made-up Paper 5 None" in capsys.readouterr().out
    assert (tmp_path / "graph.nq.gz").exists()


def test_each_canned_query_is_listed_with_its_parameters():
    page = (DOCS / "queries.md").read_text("utf-8")
    for query in canned_queries().values():
        names = [p.name if p.required else f"[{p.name}]" for p in query.parameters]
        assert " ".join([f"| `{query.name}` |", *names, "|"]) in page
