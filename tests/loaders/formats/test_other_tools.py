import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.api.imports import read_file
from kg.loaders.formats.dates import parse_date
from kg.ontology.records.typed_scores import parse_score
from kg.ontology.support.errors import KgError
from tests.made_up import QUICK, library, quads, record, result, store_of

CSV = """task,dataset,metric,model,score,paper,url,date
Question Answering,SQuAD 1.1,F1,Alpha,91.25,A Made-up Reader,https://arxiv.org/abs/2101.00001,2021-01-04
Question Answering,SQuAD 1.1,F1,Bêta,70.5,Another Made-up Reader,,2021
"""
MARKDOWN = """# Language modeling

| Word | Tag |
|---|---|
| an | example |

## Word Level Models

### Toy Corpus

♦ trained on more data.

| Model | Test perplexity | Number of params | Paper / Source | Code |
|---|:-:|:-:|---|---|
| Big (Author et al., 2019)♦ | **20.5** | 0.8B | [A Made-up Model](http://arxiv.org/abs/1901.00001v2) | [Official](https://example.org/big) |
| Small | 31.0<sup>2</sup> | 24M | [Author (2018)](https://www.aclweb.org/anthology/P18-9999.pdf) |
| Tiny | 40/41 | 12M | Unpublished |
| Shifted | 1.0 | [A Made-up Title Here](https://example.org/x) | |

## Tagging

### Toy Bank

**Gold tokens:**

| Model | Accuracy | Paper / Source |
|---|---|---|
| Tagger | 97.1 | [Made-up Tagging Paper](https://doi.org/10.1234/tag) |

**Raw text:**

| Model | Accuracy | Paper / Source |
|---|---|---|
| Tagger | 95.0 ± 0.2 | [Made-up Tagging Paper](https://doi.org/10.1234/tag) |
"""  # noqa: E501


def table(*rows):
    return {"metrics": ["F1"], "rows": list(rows)}


PWC = [
    {
        "task": "Understanding",
        "subtasks": [
            {
                "task": "Question Answering",
                "datasets": [
                    {
                        "dataset": "SQuAD1.1",
                        "sota": table(
                            {
                                "model_name": "Alpha",
                                "metrics": {"F1": "90.0 ± 0.5", "EM": "-"},
                                "paper_title": "Made-up Paper 1",
                                "paper_url": "https://arxiv.org/abs/2001.00001v3",
                                "paper_date": "2020-01-02",
                                "code_links": [{"title": "x", "url": "https://example.org/a"}],
                                "uses_additional_data": True,
                            },
                            {"model_name": "Anonymous", "metrics": {"F1": 0.871}},
                            {"model_name": "Two", "metrics": {"F1": "93.0/90.7"}},
                            {"model_name": "Plain", "metrics": {"F1": "76.5%"}, "paper_url": ""},
                        ),
                        "subdatasets": [
                            {
                                "subdataset": "Hard",
                                "sota": table({"model_name": "Alpha", "metrics": {"F1": 60}}),
                            }
                        ],
                    }
                ],
            }
        ],
    }
]


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def results(path):
    return [r for arrival in read_file(path).arrivals for r in arrival.record.results]


def test_papers_with_code_ranks_beside_extracted_results(file):
    graph = store_of(record(1, result("Reader", "81.5")))
    report = graph.import_file(file("evaluation-tables.json", json.dumps(PWC)))
    ranking = graph.leaderboard("SQuAD1.1")
    assert [(row.model, str(row.value), row.imported_from) for row in ranking] == [
        ("Alpha", "90", "evaluation-tables.json"),
        ("Anonymous", "87.1", "evaluation-tables.json"),
        ("Reader", "81.5", None),
        ("Plain", "76.5", "evaluation-tables.json"),
    ]
    assert ranking[0].paper_iri == ranking[2].paper_iri
    assert (ranking[0].spread, ranking[0].conditions) == (Decimal("0.5"), {"extra data": "yes"})
    assert ranking.siblings == ("SQuAD1.1 (Hard)",)
    assert [w for w in report.warnings if "93.0/90.7" in w] == list(report.warnings) != []
    assert graph.validate() == []


def test_nlp_progress(file):
    contents = read_file(file("page.md", MARKDOWN))
    found = [(a.record.paper, r) for a in contents.arrivals for r in a.record.results]
    assert [(*r.leaderboard, r.model, str(r.value)) for _, r in found] == [
        ("Language modeling", "Toy Corpus", "Test perplexity", "Big♦", "20.5"),
        ("Language modeling", "Toy Corpus", "Number of params", "Big♦", "800"),
        ("Language modeling", "Toy Corpus", "Test perplexity", "Small", "31.0"),
        ("Language modeling", "Toy Corpus", "Number of params", "Small", "24"),
        ("Language modeling", "Toy Corpus", "Number of params", "Tiny", "12"),
        ("Tagging", "Toy Bank (Gold tokens)", "Accuracy", "Tagger", "97.1"),
        ("Tagging", "Toy Bank (Raw text)", "Accuracy", "Tagger", "95.0"),
    ]
    paper, first = found[0]
    assert (paper.arxiv_id, paper.date) == ("1901.00001", "2019-01")
    assert (first.citation, paper.code_urls) == (
        "Author et al., 2019",
        ("https://example.org/big",),
    )
    assert (found[2][0].title, found[2][0].url) == (None, "https://aclanthology.org/P18-9999")
    assert found[-1][0].doi == "10.1234/tag"
    assert [w.partition(", ")[2][:7] for w in contents.warnings] == ["line 17", "line 18"]


def test_annotations_find_papers_by_id_or_file(file):
    graph = store_of(record(1), record(2, source="folder/reader.pdf"))
    text = (
        "2001.00001v2.pdf\tquestion_answering#SQuAD1.1#F1#80.1$question_answering#SQuAD1.1#EM#-\n"
        "reader.pdf\tquestion_answering#SQuAD1.1#F1#82$question_answering#SQuAD1.1##Params#24M\n"
        "other.pdf\tunknown\n"
    )
    assert graph.import_file(file("labels.tsv", text)).results == 3
    ranking = graph.leaderboard("SQuAD1.1", metric="F1")
    assert [row.paper for row in ranking] == ["Made-up Paper 2", "Made-up Paper 1"]
    assert graph.leaderboard("SQuAD1.1", metric="#Params")[0].unit == "M"


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace(",", "\t").encode("utf-16"),
        CSV.replace(",", ";").replace("91.25", "91,25").replace("70.5", "70,5").encode("cp1252"),
        "My results\n\n"
        + CSV.replace("score", " Value ").replace("paper,", "Paper Title,")
        + ",,\n",
        CSV.replace("2021-01-04", "4 January 2021"),
    ],
    ids=["windows", "utf-16", "semicolons", "title", "date"],
)
def test_csv_as_people_save_it(file, content):
    def read(content):
        records = [arrival.record for arrival in read_file(file("r.csv", content)).arrivals]
        return [(each.paper, r.model, r.value) for each in records for r in each.results]

    assert read(content) == read(CSV)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV.replace("70.5", "high"), 'line 3: the value "high" is not one number'),
        ("a.csv", CSV.replace("70.5", "1e30"), "line 3: 1e30 is beyond"),
        ("a.csv", CSV.replace("2021-01-04", "01/04/2021"), "line 2: .* day or month"),
        ("a.csv", CSV.replace(",F1,B", ",,B"), "line 3: the metric is empty"),
        ("a.csv", "dataset;metric;value\nA;B;1,234\n", "line 2: .* thousands or decimals"),
        ("a.csv", "dataset,metric,value,arxiv\nA,B,1,2101.0001\n", "line 2: .* no arXiv id"),
        ("a.csv", "dataset,metric,value,split\nA,B,1,hard\n", "line 2: the split"),
        ("a.csv", "dataset,model\n", "missing: metric, value"),
        ("a.csv", "", "empty"),
        ("a.json", '[\n{"task": "A",\n]', "line 3: not JSON"),
        ("a.json", '[{"task": "A"},\n{"task": "B", "datasets": [\n{}]}]', "line 3: .*dataset"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", library()[0].to_json() + '\n{"source": 1}', "line 2: source"),
        ("a.jsonl", library()[0].to_json().replace("0.9,", "9,"), "line 1: the confidence"),
        ("a.jsonl", library()[0].to_json().replace("2019-03-04", "03/04/2019"), "day or month"),
        ("a.tsv", "a.pdf\tT#D#M#1\nb.pdf\tT#D#M\n", "line 2: .* not of the form"),
        ("a.md", "# Notes\n", "holds no results .* the columns Model and Paper"),
        ("a.nq.gz", b"\x1f\x8b\x08", "gzip data is damaged"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_faulty_file_is_explained_and_changes_nothing(file, name, content, message):
    graph = store_of()
    with pytest.raises(KgError, match=f"{name}.*{message}"):
        graph.import_file(file(name, content))
    assert graph.store.graphs("") == []


def test_importing_again_changes_nothing_and_loses_nothing_unless_asked(file):
    graph = store_of()
    graph.import_file(file("r.csv", CSV))
    before = quads(graph)
    assert graph.import_file(file("r.csv", CSV)).warnings == ()
    assert quads(graph) == before
    other = file("r.csv", "".join(CSV.splitlines(True)[:2]).replace("SQuAD 1.1", "Other"))
    assert "kept results of 2 papers" in graph.import_file(other).warnings[0]
    assert len(graph.leaderboard("SQuAD1.1")) == 2
    graph.import_file(other, replace=True)
    assert [r.dataset for each in graph.records() for r in each.results] == ["Other"]


def test_rows_that_name_one_paper_in_different_ways_all_stay(file):
    graph = store_of(record(1))
    text = "dataset,metric,value,model,paper\nA,F1,1,X,Made-up paper 1\nA,F1,2,Y,2001.00001\n"
    assert graph.import_file(file("r.csv", text)).papers == 1
    assert len(graph.leaderboard("A")) == 2


@pytest.mark.parametrize(
    "name",
    ["evaluation-tables.json", "page.md", "resultsAnnotation.tsv", "r.csv", "r.tsv", "r.jsonl"],
)
def test_an_export_imports_to_the_same_values(name, tmp_path):
    graph, copy = store_of(*library()), store_of()
    graph.export(tmp_path / name)
    assert copy.import_file(tmp_path / name).warnings == ()
    for dataset, metric in (("SQuAD1.1", "EM"), ("Penn Treebank", "Perplexity")):
        rankings = [g.leaderboard(dataset, metric=metric, all_rows=True) for g in (graph, copy)]
        assert [row.value for row in rankings[0]] == [row.value for row in rankings[1]]
    ranked = copy.leaderboard("SQuAD1.1", task="Question Answering", metric="F1")
    assert {"88.0", "85.2", "83.1"} <= {row.printed.split()[0] for row in ranked}
    assert not {"84.4", "77.3", "79.9", "+4.2"} & {row.printed for row in ranked}


@settings(QUICK, max_examples=15)
@given(text=st.text("a|*_[]<>#$\\`=,\"'é ", max_size=8).map(lambda text: f"x{text}x"))
def test_names_stay_text_in_every_format(tmp_path_factory, text):
    text, folder = " ".join(text.split()), tmp_path_factory.mktemp("names")
    graph = store_of(record(1, result(f"={text}", "1", dataset=text, metric=text), title=text))
    for name in ("evaluation-tables.json", "page.md", "resultsAnnotation.tsv", "r.csv"):
        graph.export(folder / name)
        [found] = results(folder / name)
        assert (found.dataset, found.metric) == (text, text)
        assert found.model == (None if name.endswith(".tsv") else f"={text}")


@QUICK
@given(data=st.data())
def test_a_damaged_file_never_crashes(tmp_path_factory, data):
    samples = [("a.csv", CSV), ("a.md", MARKDOWN), ("a.json", json.dumps(PWC))]
    name, text = data.draw(st.sampled_from(samples))
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text('|"[]{},\n#0e', max_size=3))
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_text(text[:start] + patch + text[start + data.draw(st.integers(0, 30)) :], "utf-8")
    try:
        assert results(path)
    except KgError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2020", "2020"),
        ("2020/3", "2020-03"),
        ("March 2020", "2020-03"),
        ("Mar 4, 2020", "2020-03-04"),
        ("04.03.2020", "2020-03-04"),
        ("3/14/2020", "2020-03-14"),
        ("14/3/2020", "2020-03-14"),
        ("2020-03-04T10:00:00Z", "2020-03-04"),
        ("n/a", None),
    ],
)
def test_dates(text, expected):
    assert parse_date(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("88.86%", ("88.86", None, "%")),
        ("23.3 ± 6.7", ("23.3", "6.7", None)),
        ("−0.5", ("-0.5", None, None)),
        ("８１．５％", ("81.5", None, "%")),
        ("1,234.5", ("1234.5", None, None)),
        ("~24M", ("24", None, "M")),
        ("63.7*", ("63.7", None, None)),
        ("70.1 (measured later)", ("70.1", None, None)),
        ("93.0/90.7", None),
        ("<5", None),
        ("1-2", None),
    ],
)
def test_typed_scores(text, expected):
    score = parse_score(text)
    assert (score and tuple(part and str(part) for part in score)) == expected
