"""Complete labels and their five measures, on made-up results."""

import json
from decimal import Decimal

import pytest

from kg.extract.evaluation.complete_labels import read_complete_labels
from kg.extract.evaluation.complete_scoring import complete_measures
from kg.extract.evaluation.corpus import read_corpus
from kg.ontology.records import Evidence, PaperRecord, Result
from kg.ontology.support.errors import KgError

COLUMN = {"task": ["Shore Reading"], "dataset": ["TideQA", "Tide"], "metric": ["Accuracy", "Acc."]}


def labels(*values, column=COLUMN, role="own"):
    rows = [{"model": ["Wren-7B", "Wren"], "role": role, "values": [value]} for value in values]
    main = {"table": "1", "page": 2, "kind": "main", "columns": [column], "rows": rows}
    return {"last_page": 8, "tables": [main, {"table": "2", "page": 3, "kind": "skip"}]}


def result(printed, page=2, table="Table 1", **fields):
    names = {"task": "Shore Reading", "dataset": "TideQA", "metric": "Accuracy", "model": "Wren"}
    usual = names | {"ranking": "tideqa", "confidence": 0.9}
    evidence = Evidence(page=page, table=table)
    return Result(printed=printed, value=Decimal(printed), evidence=evidence, **usual | fields)


@pytest.fixture
def measured(tmp_path):
    def measure(*papers):
        for number, (content, _) in enumerate(papers):
            (tmp_path / f"p{number}.json").write_text(json.dumps(content))
        read = read_complete_labels([tmp_path]).values()
        records = (PaperRecord(source="", results=tuple(results)) for _, results in papers)
        return {
            x.name: tuple(x.micro) for x in complete_measures(list(zip(read, records, strict=True)))
        }

    return measure


def test_each_measure_asks_more_than_the_last(measured):
    results = [
        result("71.0"),
        result("72.0", model="Gull"),
        result("73.0", metric="F1"),
        result("74.0", confidence=0.5),
        result("75.0", page=3),
        result("60.0"),
    ]
    tallies = measured((labels("71.0", "72.0", "73.0", "74.0", "75.0"), results))
    assert tallies["found"] == (4, 5, 5)
    assert tallies["placed"] == (3, 5, 5)
    assert tallies["whole"] == (2, 5, 5)
    assert tallies["confident"] == (2, 4, 5)


def test_what_the_labels_do_not_cover_is_no_prediction(measured):
    results = [
        result("1", page=9),
        result("2", table="Table 2"),
        result("3", role="baseline"),
        result("4", ranking=None),
        result("71.0"),
    ]
    assert measured((labels("71.0", role="unsure"), results))["found"] == (0, 0, 0)


@pytest.mark.parametrize(
    ("fields", "is_placed"),
    [
        ({"benchmark": "Tide", "subset": "Neap"}, True),
        ({"benchmark": "TideQA-Neap"}, True),
        ({"benchmark": "TideQA", "subset": "Neap, 5-shot"}, True),
        ({"benchmark": "TideQA", "subset": "Neap, 8-shot"}, False),
        ({"benchmark": "TideQA"}, False),
        ({"benchmark": "TideQA", "subset": "Neap", "split": "test"}, False),
    ],
)
def test_a_subset_is_needed_and_only_its_setting_may_follow(measured, fields, is_placed):
    column = COLUMN | {"subset": ["Neap"], "setting": "5-shot", "split": "dev"}
    tallies = measured((labels("71.0", column=column), [result("71.0", **fields)]))
    assert tallies["placed"][0] == is_placed


def test_together_counts_pairs_of_papers(measured):
    other = COLUMN | {"protocol": "federated"}
    tallies = measured(
        (labels("71.0"), [result("71.0")]),
        (labels("72.0"), [result("72.0")]),
        (labels("73.0"), [result("73.0", ranking="tide")]),
        (labels("74.0", column=other), [result("74.0")]),
    )
    assert tallies["together"] == (1, 3, 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not a JSON object"),
        ("[1]", "not a JSON object"),
        ('{"tables": [{"table": "1", "kind": "best"}]}', "tables.0.kind"),
        (json.dumps(labels("1", column={"dataset": ["TideQA"]})), "needs a task"),
        (json.dumps(labels("1")).replace('["1"]', '["1", "2"]'), "a value or null for each column"),
        ('{"format_version": 2, "tables": []}', "upgrade"),
    ],
)
def test_faulty_labels_are_named_with_their_line(tmp_path, content, cause):
    (tmp_path / "all.jsonl").write_text(f"{json.dumps(labels('1'))}\n\n{content}\n")
    with pytest.raises(KgError, match=f"all.jsonl, line 3: .*{cause}"):
        read_complete_labels([tmp_path])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labels_are_read_as_windows_saves_them(tmp_path, encoding):
    text = json.dumps(labels("1") | {"paper": "müller"}, ensure_ascii=False)
    (tmp_path / "all.jsonl").write_bytes(f"{text}\r\n".encode(encoding))
    assert list(read_complete_labels([tmp_path])) == ["müller"]


def test_a_corpus_may_be_folders_of_papers_with_complete_labels(tmp_path):
    for name in ("train/a.pdf", "test/b.pdf", "labels/b.json"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(json.dumps(labels("1")))
    found = [(x.id, x.split, bool(x.complete), x.is_listed) for x in read_corpus(tmp_path)]
    assert found == [("a", "train", False, False), ("b", "test", True, False)]


def test_the_labels_of_the_default_model_are_well_formed(pytestconfig):
    shipped = read_complete_labels([pytestconfig.rootpath / "labels"])
    assert len(shipped) > 600
    assert all(table.rows for x in shipped.values() for table in x.tables if table.kind == "main")
