import csv
import io
import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from kg import KgError
from kg.cli.main import main
from kg.views.files.latex_text import latex_text
from kg.views.tables.rows import write_rows
from tests.made_up import pruning_papers, record, result, store_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("compared")


@pytest.fixture(scope="module")
def graph(folder):
    with store_of(*pruning_papers(), location=folder / "store") as graph:
        yield graph


def shown(table):
    def text(row, cell):
        return (
            "*" * cell.is_best + cell.result.printed + table.text(row, cell).mark if cell else "-"
        )

    return {
        group.label: [" ".join([r.model, *(text(r, c) for c in r.cells)]) for r in group.rows]
        for group in table.groups
    }


def test_rows_compete_only_under_equal_settings(graph):
    table = graph.compare(["hellaswag", "PIQA", "ARC"])
    assert [c.dataset for c in table.columns] == ["HellaSwag", "PIQA", "ARC-Challenge", "ARC-Easy"]
    assert shown(table) == {
        "LLaMA-7B, ratio 25%": ["Clipper 58.8 68.1 - -"],
        "LLaMA-2 7B, ratio 25%": ["Shears 60.10 *70.2 35.5 61.0", "Clipper *62.4 69.0 *36.0 -"],
        "LLaMA-2 7B, ratio 50%": ["Shears 50.3 64.0 - -"],
        "LLaMA-2 7B, 5-shot, ratio 25%": ["Snip 66.6 - - -"],
    }
    assert table.left_out == {"baseline": 8, "further": 2}


def test_without_names_all_papers_are_compared_on_what_they_share(graph):
    table = graph.compare()
    assert {"HellaSwag", "PIQA"} <= {column.dataset for column in table.columns}
    assert "ARC-Easy" not in {column.dataset for column in table.columns}
    assert table.to_dict() == graph.compare(papers=list(table.papers)).to_dict()


def test_a_size_in_brackets_is_a_group_of_its_own():
    sizes = {"(8.3B)": "64.4", "(10.5B)": "73.7"}
    rows = (result("Shears", x, conditions={"setting": size}) for size, x in sizes.items())
    with store_of(record(1, *rows)) as graph:
        assert shown(graph.compare()) == {"8.3B": ["Shears 64.4"], "10.5B": ["Shears 73.7"]}


def test_a_quoted_number_is_credited_or_marked_with_its_source(graph):
    table = graph.compare(["HellaSwag", "PIQA"], baselines=True)
    assert shown(table)["LLaMA-2 7B, ratio 25%"] == [
        "OldCut 40.7b 55.5b",
        "Shears 60.10 *70.2",
        "Clipper *62.4 69.0",
    ]
    assert shown(table)["LLaMA-2 7B"] == ["LLaMA-2 7B 76.0a *79.1a†", "LLaMA-2 7B - 78.0b†"]
    assert table.legend()[:2] == [
        "a: as given by Müller et al., 2023.",
        "b: as given by Author et al., 2024.",
    ]


def test_papers_alone_are_compared_on_what_they_share(graph):
    table = graph.compare(papers=["2001.00021", "2001.00022"])
    assert [column.dataset for column in table.columns] == ["ARC-Challenge", "HellaSwag", "PIQA"]
    assert len(table.papers) == 2


def test_models_and_conditions_match_in_any_spelling(graph):
    def models(**request):
        return sorted(row.model for group in graph.compare(**request).groups for row in group.rows)

    assert models(models="clipper") == ["Clipper", "Clipper"]
    assert models(datasets="PIQA", models="llama 7b") == ["Clipper"]
    wanted = {"sparsity": "25%", "backbone": "llama2 7b", "shots": "no"}
    assert models(datasets="HellaSwag", conditions=wanted) == ["Clipper", "Shears"]
    for request in ({"models": "Cliper"}, {"datasets": "PIQA", "metrics": "BLEU"}):
        with pytest.raises(KgError):
            graph.compare(**request)


def test_what_is_doubtful_or_ambiguous_is_left_out_or_marked():
    twice = (result("Wren", "70.0"), result("Wren", "71.0"), result("Lark", "65.0"))
    with store_of(record(1, *twice), record(2, result("Odd", "80.0", confidence=0.2))) as graph:
        table = graph.compare("SQuAD1.1")
        assert (shown(table), table.left_out) == (
            {"": ["Lark 65.0"]},
            {"ambiguous": 2, "doubtful": 1},
        )
        assert shown(graph.compare("SQuAD1.1", all_rows=True)) == {
            "": ["Lark 65.0", "Wren 71.0?", "Odd 80.0?"]
        }


def test_rows_that_were_not_told_apart_are_left_out_whole():
    scores = [("PIQA", "70.0"), ("PIQA", "71.0"), ("BoolQ", "60.0")]
    rows = (result("Wren", score, dataset=name, metric="Accuracy") for name, score in scores)
    with store_of(record(1, *rows)) as graph:
        assert graph.compare(["PIQA", "BoolQ"]).left_out == {"ambiguous": 3}


def test_the_command_writes_every_format(graph, folder, capfd):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["compare", "HellaSwag", "PIQA", "--store", str(folder / "store"), *arguments])
        assert stop.value.code == 0
        return capfd.readouterr().out

    assert re.search(r"Clipper +Author et al., 2024 +62.4\* +69.0", run())
    assert "| Shears | Müller et al., 2023 | 60.10 | **70.2** |" in run("-f", "markdown")
    cells = list(csv.DictReader(io.StringIO(run("-f", "csv"))))
    rows = [row for group in json.loads(run("-f", "json"))["groups"] for row in group["rows"]]
    assert [c["id"] for c in cells] == [c["id"] for row in rows for c in row["cells"] if c]
    assert graph.query("evidence", score=cells[0]["score_iri"]).rows[0]["page"] == 1
    latex = run("-f", "latex", "--bibtex", str(folder / "papers.bib"))
    entries = re.findall(r"@misc\{(.*),", (folder / "papers.bib").read_text())
    assert "muller2023shears" in entries
    assert set(re.findall(r"\\cite\{(.*?)\}", latex)) == set(entries)


def test_answers_are_tables_in_a_notebook(graph):
    table, ranking = graph.compare(["HellaSwag", "PIQA"]), graph.leaderboard("PIQA")
    answer = graph.query("SELECT ?title { ?paper dcterms:title ?title } ORDER BY ?title")
    frame = table.to_pandas().loc["LLaMA-2 7B, ratio 25%"]
    assert frame["PIQA: Accuracy"].tolist() == [70.2, 69.0]
    assert ranking.to_pandas()["value"].max() == 70.2
    assert answer.to_pandas()["title"][0] == "Made-up Paper 22"
    assert "<b>70.2</b>" in table._repr_html_()
    assert all("α &amp; Co" in each._repr_html_() for each in (ranking, answer))


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs pdflatex and bibtex")
def test_the_latex_and_bibtex_compile_and_fit_the_page(tmp_path):
    names = ["W" * 70, "a_b^c $ % # ~ \\ {{ 中文 ✓ β", "[x] Łódź†", *(f"Net{n}" for n in range(45))]
    datasets = [f"Multilingual Made-up Benchmark{n}" for n in range(11)]
    scores = [result(m, "88.88", dataset=d) for d in datasets for m in names]
    wide = record(1, *scores, title=names[1], authors=(names[1], "A, B, C, D", "X and Y"))
    unsigned = replace(record(2, result("Lone", "50.0", dataset="PIQA"), authors=()), source="2")
    with store_of(*pruning_papers(), wide, unsigned) as graph:
        table = graph.compare(["HellaSwag", "PIQA", "ARC", *datasets], baselines=True)
        rows = graph.leaderboard("HellaSwag", baselines=True).to_dicts()
    write_rows(
        rows,
        ["rank", "model", "value", "paper", "score_iri", "url"],
        "latex",
        ranking := io.StringIO(),
    )
    characters = latex_text(" ".join(map(chr, [*range(0x530), *range(0x1E00, 0x2800)])))
    (tmp_path / "papers.bib").write_text(table.to_bibtex(), "ascii")
    (tmp_path / "paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
        f"{table.to_latex()}\n{ranking.getvalue()}\n\\raggedright {characters}\n\n"
        "\\bibliographystyle{plain}\\bibliography{papers}\\end{document}\n",
        "ascii",
    )
    typeset = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "paper"]
    for command in (typeset, ["bibtex", "paper"], typeset, typeset):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, input="")
        assert done.returncode == 0, done.stdout[-2000:]
    assert table.to_latex().count("\\begin{table*}") > 4
    assert not re.findall(r"(?m)^.*(?:Overfull|too large|undefined).*$", done.stdout)
