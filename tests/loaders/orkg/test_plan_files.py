"""Saved plans and mapping files."""

import json
from dataclasses import replace

import pytest

from kg.loaders.orkg.apply import apply_plan
from kg.loaders.orkg.mapping import Choice, read_mapping
from kg.loaders.orkg.plan import read_plan
from kg.loaders.orkg.plan_text import mapping_template, plan_lines
from kg.ontology.support.errors import KgError, UsageError
from tests.loaders.orkg.standin.server import OTHER_USER
from tests.loaders.orkg.support import NEW, OTHER, SHARED, record, result, row

FORMAT_1 = {
    "format_version": 1,
    "account": None,
    "research_field": "R112125",
    "origin": "0123abcd",
    "scope": {"tasks": [], "datasets": [], "metrics": []},
    "papers": [
        {
            "wanted": {
                "paper": {"title": SHARED.title},
                "contributions": [
                    {
                        "task": "Tagging",
                        "model": "Net",
                        "scores": [{"dataset": "Corpus A", "metric": "F1", "value": "1.5"}],
                    }
                ],
            },
            "actions": [
                {"verb": "create", "kind": "contribution", "subject": "Tagging / Net"},
                {
                    "verb": "create",
                    "kind": "score",
                    "subject": "Tagging / Net / Corpus A / F1",
                    "detail": "1.5",
                },
            ],
        }
    ],
}


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return write


def test_a_saved_plan_is_the_plan_and_applying_it_twice_writes_once(orkg, file):
    plan = orkg.plan(record(NEW, result("1", "Nét")), record(SHARED, result("2")))
    assert read_plan(file(plan.to_json(), "utf-16")) == plan
    assert orkg.apply(plan) == []
    orkg.server.calls.clear()
    assert orkg.apply(plan) == []
    assert orkg.server.writes == []
    assert orkg.rows() == {row(NEW, "1", "Nét"), row(SHARED, "2")}


def test_a_plan_of_the_first_format_can_be_applied(orkg, file):
    assert orkg.apply(read_plan(file(json.dumps(FORMAT_1 | {"host": orkg.server.url})))) == []
    assert orkg.rows() == {row(SHARED, "1.5")}


def test_a_plan_does_nothing_that_it_did_not_show(orkg):
    stale = orkg.plan(record(NEW, result("1")))
    orkg.sync(record(NEW, result("2", "Later")))
    [error] = orkg.apply(stale)
    assert "out of date" in error
    assert orkg.rows() == {row(NEW, "2", "Later")}


def test_a_plan_keeps_to_the_resources_that_it_showed(orkg):
    plan = orkg.plan(record(NEW, result("1")))
    orkg.graph.add_resource("f1", ["C20041"], OTHER)
    assert orkg.apply(plan) == []
    assert orkg.rows() == {row(NEW, "1")}


def test_a_plan_made_without_a_login_can_be_applied(orkg):
    assert orkg.apply(orkg.plan(record(NEW, result("1")), user=None)) == []
    assert orkg.rows() == {row(NEW, "1")}


def test_a_plan_is_for_one_host_and_account(orkg):
    plan = orkg.plan(record(NEW, result("1")))
    with pytest.raises(UsageError, match="the plan is for"):
        orkg.apply(replace(plan, host=f"{orkg.server.url}/elsewhere"))
    with orkg.client(user=OTHER_USER) as client, pytest.raises(UsageError, match="another account"):
        list(apply_plan(client, plan))
    assert orkg.server.writes == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Plan for somewhere", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "not a plan"),
        ('{"format_version": 2}', "has format 2"),
        (json.dumps(FORMAT_1), "host: Field required"),
        (json.dumps(FORMAT_1 | {"host": ""}).replace('"1.5"', '"high"'), "scores.0.value"),
        (
            json.dumps(
                FORMAT_1 | {"host": "", "mapping": [{"kind": "task", "name": "a", "id": "../b"}]}
            ),
            "mapping.0.id",
        ),
    ],
    ids=["text", "nested", "list", "newer", "no host", "no number", "no id"],
)
def test_what_is_no_plan_is_explained(file, text, message):
    with pytest.raises(KgError, match=f"file: .*{message}"):
        read_plan(file(text))


@pytest.mark.parametrize(
    "text",
    [
        "kind,name,id\ntask,Tagging,R1\nmodel,Nét,new\nmetric,F1,\n",
        "Mine\r\n\r\nID;Type;Label;Note\r\n r1 ;Problem; Tagging ;\r\n;;;\r\nNEW;MODEL;Nét;x\r\n",
        "kind\tname\tid\ntask\tTagging\thttp://orkg.org/orkg/resource/R1\nmodel\tNét\tnew",
        "kind,name,id\ntask,Tagging,https://orkg.org/problems/R1/Tagging?tab=2\nmodel,Nét,new",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_mapping_as_people_save_it(file, text, encoding):
    expected = [Choice("task", "Tagging", "R1"), Choice("model", "Nét", "new")]
    assert read_mapping(file(text, encoding)) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("tsak,Tagging,R1", "line 2: the kind 'tsak'"),
        ("task,,R1", "line 2: the name is empty"),
        ("task,Tagging,R1 or R2", "line 2: 'R1 or R2' is not an ORKG id"),
        ("task,Tagging,R1\ntask,tagging,R2", "line 3: .* mapped to R1 already"),
        ("paper,A Title,new", "line 2: a paper needs an id"),
    ],
)
def test_a_wrong_mapping_names_its_line(file, rows, message):
    with pytest.raises(KgError, match=message):
        read_mapping(file(f"kind,name,id\n{rows}\n"))


def test_the_template_filled_in_decides_a_name(orkg, file):
    name = '=Net, "large"'
    _, second = (orkg.graph.add_resource(name, ["Model"], OTHER) for _ in range(2))
    paper = record(NEW, result("1", name))
    template = mapping_template(orkg.plan(paper))
    assert "\"'=Net" in template
    orkg.sync(paper, mapping=read_mapping(file(template.rstrip() + second)))
    assert len(orkg.graph.incoming(second)) == 1


def test_a_mapping_names_a_paper_in_any_form_and_a_row_that_meets_nothing_is_told(orkg, file):
    paper = orkg.enter_paper("The Journal Version")
    rows = f"paper,https://arxiv.org/abs/{NEW.arxiv_id}v2,{paper}\ntask,Taging,R1\n"
    plan = orkg.plan(record(NEW, result("1")), mapping=read_mapping(file(f"kind,name,id\n{rows}")))
    assert plan.papers[0].orkg_id == paper
    unused = [line for line in plan_lines(plan) if line.startswith("unused")]
    assert unused == ["unused:    the mapping of the task 'Taging'"]
