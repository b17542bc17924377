"""Made-up results, in the layouts that other tools really publish."""

import io
import json
import sys
from datetime import datetime

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from kg.api.imports import read_file, read_files
from kg.cli.main import main
from kg.loaders.formats import listing, results_csv
from kg.loaders.formats.markdown_tables import read_page
from kg.loaders.formats.names import detect_format
from kg.loaders.formats.nlp_progress import write_nlp_progress
from kg.ontology.records import Paper, PaperRecord
from kg.ontology.support.errors import KgError
from tests.made_up import QUICK, result

LINK = "[A Made-up Paper](https://example.org/a)"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def records(path):
    return [arrival.record for arrival in read_file(path).arrivals]


def table(*headers, above=None):
    rows = [["Model", *(above or headers), "Paper / Source"], ["---"] * (len(headers) + 2)]
    rows += [["", *headers, ""]] if above else []
    rows += [["Ant", *(f"7{n}.5" for n in range(len(headers))), LINK]]
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"


@pytest.mark.parametrize(
    ("others", "date"),
    [
        (["14/03/2021"], "2020-05-06"),
        (["03/14/2021"], "2020-06-05"),
        ([], None),
        (["14/03/2021", "03/14/2021"], None),
    ],
)
def test_a_columns_other_dates_settle_the_order(file, others, date):
    rows = [f"Reef,F1,{n},Paper {n},{day}" for n, day in enumerate(["06/05/2020", *others])]
    path = file("r.csv", "\n".join(["dataset,metric,value,paper,date", *rows]))
    if date:
        assert records(path)[0].paper.date == date
    else:
        with pytest.raises(KgError, match=r"line 2: .* day or month"):
            records(path)


@pytest.mark.parametrize(
    ("cell", "title"),
    [
        ("[Paper B with a\nlong title](https://example.org/b)", "Paper B with a long title"),
        ("\n[Paper B](https://example.org/b)", "Paper B"),
        ("[Either | Or](https://example.org/b)", "Either | Or"),
    ],
)
def test_a_broken_row_keeps_its_title_and_link(file, cell, title):
    page = f"# Tagging\n### Reef\n{table('F1').rstrip()}\n| Bee | 92.4 | {cell} |\n| Cat | x | |"
    contents = read_file(file("page.md", page))
    paper = contents.arrivals[1].record.paper
    assert (paper.title, paper.url) == (title, "https://example.org/b")
    assert f"line {page.count(chr(10)) + 1}: " in contents.warnings[0]


@pytest.mark.parametrize("url", [None, "https://example.org/a"])
@pytest.mark.parametrize("title", ["-1 Is All You Need", "Pre- and post-", "Lantern"])
def test_a_title_comes_back_from_markdown(file, title, url):
    page = io.StringIO()
    paper = Paper(title=title, url=url)
    write_nlp_progress([PaperRecord(source="a", paper=paper, results=(result("Ant", "1"),))], page)
    assert records(file("page.md", page.getvalue()))[0].paper.title == title


@pytest.mark.parametrize(
    ("page", "boards"),
    [
        ("## Evaluation\n### Experimental Results (Reef18)" + table("MRR"), ["Reef18: MRR"]),
        ("### Experimental Results\n#### Reef18" + table("MRR"), ["Reef18: MRR"]),
        ("### Results on the Reef test set:" + table("F1"), ["Reef: F1"]),
        ("### Reef" + table("F1") + table("EM"), ["Reef: F1", "Reef: EM"]),
        (
            f"### Reef\n#### Open Models{table('F1')}#### Closed Models{table('F1')}",
            ["Reef (Open): F1", "Reef (Closed): F1"],
        ),
        (
            f"## Text to SQL\n### Smaller Datasets\nKelp - 12 questions.\n\nExample:\n\n"
            f"| a | b |\n|---|---|\n{table('F1')}Coral - 7 questions.\n{table('F1')}",
            ["Kelp: F1", "Coral: F1"],
        ),
        (
            "### Reef" + table("EM", "F1", "EM", "F1", above=["Easy", "", "Hard", ""]),
            ["Reef (Easy): EM", "Reef (Easy): F1", "Reef (Hard): EM", "Reef (Hard): F1"],
        ),
        (
            "### Reef" + table("Easy", "Hard", above=["Accuracy", ""]),
            ["Reef (Easy): Accuracy", "Reef (Hard): Accuracy"],
        ),
        (
            "### Reef\nThe evaluation metric is accuracy.\n" + table("North", "South"),
            ["Reef (North): Accuracy", "Reef (South): Accuracy"],
        ),
        (
            "The main evaluation measure is F1.\n### Results" + table("SST-2", "MRPC"),
            ["SST-2: F1", "MRPC: F1"],
        ),
        ("### Reef\nWe also report F1.\n" + table("Zeal"), ["Reef: Zeal"]),
        ("### Reef\nWe report F1.\n" + table("Zeal", "F1"), ["Reef: Zeal", "Reef: F1"]),
    ],
)
def test_the_dataset_and_metric_of_each_column(file, page, boards):
    (record,) = records(file("page.md", f"# Tagging\n{page}"))
    assert [f"{r.dataset}: {r.metric}" for r in record.results] == boards
    assert str(record.results[0].value) == "70.5"


def test_a_second_table_without_a_label_is_marked(file):
    contents = read_file(file("page.md", f"# Tagging\n### Reef{table('F1')}{table('F1')}"))
    found = [(r.dataset, r.conditions) for r in contents.arrivals[0].record.results]
    assert found == [("Reef", {}), ("Reef", {"table": "2"})]
    assert "nothing tells this table" in contents.warnings[0]


def test_a_folder_with_pages_that_have_no_table(file, tmp_path):
    prose = file("a.md", "# Only words\n")
    with pytest.raises(KgError, match="holds no results"):
        read_files([tmp_path])
    page = file("b.md", f"# Tagging\n### Reef{table('F1')}")
    file("notes.ipynb", "{}")
    read, skipped = read_files([tmp_path])
    assert [path for path, _ in read] == [page]
    assert [note.partition(":")[0] for note in skipped] == [str(prose)]


def task(name, metrics, day):
    row = {"metrics": metrics, "model_name": "Ant", "paper_date": day, "paper_title": name}
    datasets = [{"dataset": "Reef", "sota": {"rows": [row]}, "subdatasets": []}]
    subtasks = [{"datasets": datasets, "task": f"Fine {name}"}]
    return {"categories": [], "datasets": datasets, "subtasks": subtasks, "task": name}


def test_the_last_published_forms_of_papers_with_code(file, tmp_path):
    def tasks(day):
        return [task("Tagging", {"F1": "90.5"}, day), task("Parsing", {"LAS": "80%"}, None)]

    def read(path):
        return [(r.paper, [(*x.leaderboard, x.value) for x in r.results]) for r in records(path)]

    expected = read(file("tables.json", json.dumps(tasks("2020-01-02"))))
    assert [len(results) for _, results in expected] == [2, 2]
    shard = tmp_path / "train-00000-of-00004.parquet"
    parquet.write_table(pyarrow.Table.from_pylist(tasks(datetime(2020, 1, 2))), shard)
    assert read(shard) == expected
    padded = pyarrow.Table.from_pylist(tasks(1577923200000)).to_pylist()
    for name in ("tables.jsonl", "tables.json"):
        assert read(file(name, "\n".join(map(json.dumps, padded)))) == expected
    shard.write_bytes(shard.read_bytes()[:-20])
    with pytest.raises(KgError, match="damaged or cut short"):
        read(shard)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", "dataset,metric,value\n" + "Reef,F1,1\n\n" * 4),
        ("r.md", "### Reef" + table("EM", "F1", "P", "R")),
        ("r.tsv", "a.pdf\t" + "$".join(["tagging#Reef#F1#1"] * 4)),
        ("r.json", json.dumps([task("Tagging", {"F1": "1", "EM": "2"}, None)])),
    ],
    ids=["csv", "markdown", "annotations", "pwc"],
)
def test_a_file_past_the_limit_is_refused_before_a_score_is_read(file, monkeypatch, name, text):
    def limit(scores):
        for module in (listing, results_csv):
            monkeypatch.setattr(module, "MAX_LISTED_SCORES", scores)

    limit(4)
    assert records(file(name, text))
    limit(3)
    monkeypatch.delattr(listing.Listing, "add")
    with pytest.raises(KgError, match="more than the limit of 3"):
        records(file(name, text))


def test_rows_are_utf8_in_an_ascii_locale(file, monkeypatch):
    catalog = file("catalog.csv", "task,dataset,metric\nTagging,Fuë Vôfä,F1\n")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    with pytest.raises(SystemExit, match="0"):
        main(["catalog", "Vôfä", "--catalog", str(catalog), "-f", "csv"])
    assert "Tagging,Fuë Vôfä,F1" in sys.stdout.buffer.getvalue().decode()


LABELS = "a.pdf\ttagging#Reef#F1#70.5\n"
RECORD = PaperRecord(source="a", paper=Paper(title="A"), results=(result("Ant", "70.5"),)).to_json()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.md", "### Reef" + table("F1").replace("| --- |", "|", 1)),
        ("r.tsv", LABELS.replace("\t", ";")),
        ("r.tsv", "tagging#Reef#F1#70.5\ta.pdf"),
        ("r.tsv", f"```tsv\n{LABELS}```\n"),
        ("r.jsonl", f"[\n{RECORD}\n]"),
        ("r.json", f"```json\n[{RECORD}]\n```"),
    ],
    ids=["short rule", "semicolons", "file last", "fence", "list", "fenced list"],
)
def test_files_as_people_paste_them(file, name, text):
    assert [str(r.value) for r in records(file(name, text))[0].results] == ["70.5"]


def test_triples_with_fragments_are_no_annotations(file):
    assert detect_format(file("dump.txt", "<urn:a#b> <urn:a#c> <urn:a#d> .\n")) == "nquads"


@QUICK
@given(st.sets(st.integers(0, 5)))
def test_a_row_may_be_wrapped_at_any_spaces_of_its_title(breaks):
    words = ["Why", "a", "Made-up", "Title", "Is", "So", "Long"]
    title = "".join(word + ("\n" if n in breaks else " ") for n, word in enumerate(words)).strip()
    _, (found,) = read_page(table("F1").replace("A Made-up Paper", title))
    assert [cell.text for cell in found.rows[1][1]] == ["Ant", "70.5", " ".join(words)]
