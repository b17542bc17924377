"""`--llm` against a stand-in server. The papers' results are made up."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import kg.api.extraction
from kg.batch.cache import Cache
from kg.extract import pipeline
from kg.extract.interpretation.language_model import client, consulting
from kg.extract.settings import Settings
from kg.ontology.support.errors import UsageError
from tests.extract.interpretation.language_model.stand_in import STALL, StandIn
from tests.extract.interpretation.proposals.papers import paper, table

KEY = "made-up-key-31415"
SQUAD = Path(__file__).parents[1] / "squad-plain.tex"
TEXT = "We also use QuillBench, MMLU and CIFAR-100, and see a drop in accuracy."
ROWS = "Model | EM | F1\n-\nGull \\cite{gull} | 71.2 | 80.1\nWrenNet (ours) | 76.5 | 85.9"
FIRST = table("Results on SQuAD.", ROWS)
PAPER = paper(TEXT, FIRST)
TWO_TABLES = paper(TEXT, FIRST, table("More results on SQuAD.", ROWS.replace(".", ".3")))


def series(benchmark, metric, **more):
    unsaid = dict.fromkeys(("subset", "split", "task", "protocol"))
    return {"holds": "scores", "benchmark": benchmark, "metric": metric, **unsaid, **more}


def answer(kind="main", models_in="row", **lines):
    lines = {
        "C1": series("squad", "EM"),
        "C2": series("squad", "F1"),
        "R1": {"model": "Gull", "role": "baseline"},
        "R2": {"model": "WrenNet", "role": "own"},
    } | lines
    reading = {
        "models_in": models_in,
        "series": {name: x for name, x in lines.items() if x and "holds" in x},
        "entrants": {name: x for name, x in lines.items() if x and "role" in x},
    }
    return {"kind": kind, "reading": reading}


@pytest.fixture(scope="module")
def server():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KG_LLM_KEY", KEY)
        patch.setattr(client, "RETRY", client.RETRY.new(backoff_factor=0))
        yield (server := StandIn())
        server.close()


@pytest.fixture(scope="module")
def settings(server):
    return Settings(llm=server.url, llm_model="finch-1")


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    return tmp_path_factory.mktemp("answers")


@pytest.fixture(scope="module")
def extractor(settings, answers):
    return pipeline.Extractor(settings, answers)


@pytest.fixture(scope="module")
def analyses(extractor):
    return {each: extractor.analyse(each, extractor.reader) for each in (PAPER, TWO_TABLES)}


@pytest.fixture
def extract(server, extractor, analyses, answers):
    shutil.rmtree(answers, ignore_errors=True)

    def run(*replies, document=PAPER):
        server.will_give(*replies)
        return extractor.conclude(analyses[document], "paper")

    return run


@pytest.fixture
def shipped(extract, extractor, server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(extractor, "_language_model", Settings().endpoint)
        results = extract().results
    assert results and not server.requests
    return results


def cells(record):
    return {x.printed: (x.model, x.role, x.benchmark, x.metric) for x in record.results}


def test_the_answer_gives_names_and_roles_and_the_cells_give_the_values(extract, settings):
    given = answer(
        C1=series("QuillBench", "acc", subset="hard", task="question answering"),
        R1={"model": " Gull\nXL", "role": "evaluated"},
    )
    record = extract(given)
    assert cells(record) == {
        "71.2": ("Gull XL", "evaluated", "QuillBench", "Accuracy"),
        "76.5": ("WrenNet", "own", "QuillBench", "Accuracy"),
        "80.1": ("Gull XL", "evaluated", "SQuAD1.1", "F1"),
        "85.9": ("WrenNet", "own", "SQuAD1.1", "F1"),
    }
    assert (record.results[0].task, record.results[0].subset) == ("Question Answering", "hard")
    assert all(str(x.value) == x.printed and "finch-1@" in x.reasons[0] for x in record.results)
    assert record.run == settings.run() and "+llm:finch-1@" in record.run.model
    assert not record.warnings


def test_overruling_a_sure_trained_model_costs_confidence_and_agreeing_does_not(extract, shipped):
    before = {x.printed: x.confidence for x in shipped}
    record = extract(answer(C1=series("MMLU", "Accuracy")))
    after = {x.printed: x.confidence for x in record.results}
    assert after["76.5"] <= 0.75 and after["85.9"] >= before["85.9"]
    assert cells(record)["76.5"][2:] == ("MMLU", "Accuracy")


@pytest.mark.parametrize("role", ["ablation", "evaluated", "baseline"])
def test_the_ranker_does_not_overrule_a_role(extract, role):
    record = extract(answer(R2={"model": "WrenNet", "role": role}))
    assert cells(record)["85.9"][1] == role


def test_the_table_may_run_the_other_way(extract):
    turned = answer(
        models_in="column",
        R1=series("MMLU", "Accuracy"),
        R2=series("CIFAR-100", "top-1 error"),
        C1={"model": "Em", "role": "baseline"},
        C2={"model": "Fone", "role": "own"},
    )
    assert cells(extract(turned)) == {
        "71.2": ("Em", "baseline", "MMLU", "Accuracy"),
        "80.1": ("Fone", "own", "MMLU", "Accuracy"),
        "76.5": ("Em", "baseline", "CIFAR-100", "Top-1 Error"),
        "85.9": ("Fone", "own", "CIFAR-100", "Top-1 Error"),
    }


def test_a_series_without_scores_gives_no_results(extract):
    assert set(cells(extract(answer(C2=series(None, None, holds="other"))))) == {"71.2", "76.5"}


def test_a_table_without_scores_gives_no_results(extract):
    assert not extract(answer(kind="none")).results


def test_the_request_holds_the_table_the_schema_and_the_key(extract, server, answers):
    record = extract(answer())
    [request] = server.requests
    assert request.path == "/v1/chat/completions" and request.body["model"] == "finch-1"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    material = json.loads(request.body["messages"][1]["content"])
    assert material["columns"] == {"C1": "EM", "C2": "F1"}
    assert material["rows"]["R2"] == {"heading": "WrenNet (ours)", "C1": "76.5", "C2": "85.9"}
    schema = request.body["response_format"]["json_schema"]["schema"]
    assert schema["$defs"]["entrants_in_rows"]["required"] == ["R1", "R2"]
    [kept] = answers.rglob("*.json")
    assert KEY not in kept.read_text() + record.to_json()


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        ("Certainly! The table shows", "Invalid JSON", 1),
        (answer(R2=None), "entrants R2: Field required", 1),
        (answer(R3={"model": "Tern", "role": "own"}), "not asked for", 1),
        (answer(C1=series("SQuAD", "EM", value=99.9)), "not asked for", 1),
        (answer(models_in="column"), "series R1: Field required", 1),
        (answer(R2={"model": "W" * 101, "role": "own"}), "at most 100 characters", 1),
        (answer(R2={"model": "\x1b[2J", "role": "own"}), "control characters", 1),
        (answer(R2={"model": "WrenNet", "role": "best"}), "R2 role", 1),
        (answer(C1=series("DROP", "F1")), "not name the dataset “DROP”", 1),
        (answer(C1=series("CIFAR-10", "F1")), "not name the dataset “CIFAR-10”", 1),
        (answer(C1=series("MMLU", "F1", subset="Pro")), "not name the dataset “MMLU-Pro”", 1),
        (answer(C1=series("OwlBench", "F1")), "not name the dataset “OwlBench”", 1),
        (answer(C1=series("()", "F1")), "not name the dataset", 1),
        ("x" * 2_000_001, "longer than", 1),
        ((200, {}, {"choices": []}), "no chat completion", 1),
        ((400, {}, {"error": {"message": f"too long for {KEY}"}}), "too long for KG_LLM_KEY", 1),
        ((401, {}, {"error": f"wrong key {KEY[:9]}"}), "check the key", 1),
        ((307, {"Location": "/elsewhere"}, {}), "redirects are not followed", 1),
        ((429, {}, {}), "rate limit", 3),
        ((429, {"Retry-After": "3600"}, {}), "rate limit", 1),
        ((503, {}, {}), "status 503", 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_shipped_interpretation_stands(extract, shipped, server, answers, reply, cause, tries):
    record = extract(reply)
    assert record.results == shipped
    [warning] = record.warnings
    assert warning.startswith("Table 1: interpreted without") and cause in warning
    assert KEY[:9] not in record.to_json()
    assert len(server.requests) == tries and not answers.exists()


def test_a_busy_server_is_asked_again(extract):
    assert not extract((429, {}, {}), answer()).warnings


def test_a_server_that_stalls_costs_the_time_of_one_paper(extract, extractor, server, monkeypatch):
    hurried = replace(extractor._language_model, seconds=0.5)
    monkeypatch.setattr(extractor, "_language_model", hurried)
    record = extract(STALL, document=TWO_TABLES)
    assert record.results and len(server.requests) <= 1
    assert record.warnings == (
        "Table 1, Table 2: interpreted without the language model "
        "(the time for this paper ran out)",
    )


def test_a_table_past_the_limit_is_not_sent(extract, server, settings, monkeypatch):
    monkeypatch.setattr(consulting, "MAX_LINES", 3)
    record = extract()
    assert not server.requests and "more than 3 rows" in record.warnings[0]
    assert record.run == settings.run()


def test_a_fallback_is_not_final_and_only_what_is_missing_is_asked_again(
    extract, server, settings, tmp_path
):
    cache = Cache.open(tmp_path, settings.run())
    partial = extract("no form", answer(), document=TWO_TABLES)
    cache.keep_record(partial)
    assert partial.run != settings.run() and cache.record(partial.paper.sha256) is None
    whole = extract(answer(), document=TWO_TABLES)
    cache.keep_record(whole)
    assert len(server.requests) == 1 and cache.record(whole.paper.sha256).run == settings.run()
    assert extract(document=TWO_TABLES) == whole and not server.requests


@pytest.mark.parametrize("damage", [lambda x: x[:20], lambda x: x.replace('n":1', 'n":2')])
def test_a_damaged_or_later_entry_is_asked_again(extract, server, answers, damage):
    record = extract(answer())
    [kept] = answers.rglob("*.json")
    kept.write_text(damage(kept.read_text()))
    assert extract(answer()) == record and len(server.requests) == 1


def test_extract_paper_takes_the_keywords(server, settings, extractor, monkeypatch):
    monkeypatch.setattr(
        kg.api.extraction, "_extractor", lambda given, run: {settings: extractor}[given]
    )
    server.will_give(answer(R3={"model": "Avocet", "role": "own"}))
    record = kg.extract_paper(SQUAD, llm=server.url, llm_model="finch-1")
    assert cells(record)["85.9"][0] == "Avocet"


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_a_url_may_be_typed_in_several_ways(server, settings, tail):
    typed = replace(settings, llm=server.url.removesuffix("/v1") + tail)
    assert typed.endpoint == settings.endpoint


def test_the_run_depends_on_url_and_model_and_not_on_the_key(settings, monkeypatch):
    others = replace(settings, llm_model="finch-2"), replace(settings, llm=f"{settings.llm}/b")
    run = settings.run()
    assert len({run, Settings().run(), *(other.run() for other in others)}) == 4
    monkeypatch.setenv("KG_LLM_KEY", "another")
    assert replace(settings, llm=f"{settings.llm}?key=secret").run() == run


def test_a_wrong_call_is_refused_at_once(server, monkeypatch):
    for wrong, cause in [
        ({"llm": "finch"}, "the server's URL"),
        ({"llm": server.url.replace("//", "//me:secret@")}, "not in the URL"),
        ({"llm_model": "finch-1"}, "goes with --llm"),
    ]:
        with pytest.raises(UsageError, match=cause):
            Settings(**wrong)
    monkeypatch.setenv("KG_LLM_KEY", "two\nlines")
    with pytest.raises(UsageError, match="KG_LLM_KEY holds"):
        Settings(llm=server.url)
