"""The default model on the sample papers, whose results are made up."""

import json
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

import kg
from kg.extract.models.folder import DEFAULT_MODEL, read_model_catalog

SAMPLES = Path(__file__).parents[2] / "samples" / "papers"


@cache
def sample(name):
    return kg.extract_paper(SAMPLES / f"{name}.pdf")


def own(record):
    return {(r.dataset, r.metric, str(r.value)) for r in record.results if r.role == "own"}


def paper(folder, body, abstract="We propose Heron, a new model."):
    path = folder / "heron.tex"
    path.write_text(
        r"\documentclass{article}\title{Heron: made-up results}\begin{document}"
        rf"\begin{{abstract}}{abstract}\end{{abstract}}\section{{Experiments}}{body}\end{{document}}"
    )
    return path


def table(caption, header, *rows):
    lines = r" \\ ".join(rows)
    return (
        rf"\begin{{table}}\caption{{{caption}}}\begin{{tabular}}{{lcc}}"
        rf"{header} \\ \hline {lines}\end{{tabular}}\end{{table}}"
    )


def test_a_paper_with_several_tasks_gives_each_result_on_its_leaderboard():
    assert own(sample("quill-encoder")) >= {
        ("SQuAD1.1", "Exact Match", "87.2"),
        ("SQuAD1.1", "F1", "93.1"),
        ("CoNLL 2003", "F1", "92.9"),
        ("Penn Treebank", "Perplexity", "48.7"),
        ("Penn Treebank dev", "Perplexity", "50.3"),
    }


def test_dev_and_test_columns_go_to_their_own_leaderboards():
    found = own(sample("lantern-reader"))
    assert {("SQuAD1.1", "F1", "90.8"), ("SQuAD1.1 dev", "F1", "90.3")} <= found
    assert not {("SQuAD1.1", "F1", "90.3"), ("SQuAD1.1 dev", "F1", "90.8")} & found


def test_a_score_leads_back_to_its_cell_and_says_why():
    result = next(r for r in sample("quill-encoder").results if r.printed.startswith("92.9"))
    assert (result.model, result.spread) == ("Quill", Decimal("0.1"))
    left, top, right, bottom = result.evidence.box
    outer = result.evidence.table_box
    assert outer[0] <= left < right <= outer[2] and outer[1] <= top < bottom <= outer[3]
    assert any(
        reason.startswith("metric from") and "second: " in reason for reason in result.reasons
    )


def test_other_peoples_rows_are_kept_as_baselines_with_their_citation():
    results = [r for r in sample("quill-encoder").results if r.model == "MaskNet"]
    assert results and all(r.role == "baseline" and r.citation for r in results)


def test_a_paper_without_results_yields_none():
    record = sample("reporting-checklist")
    assert (record.error, record.results, record.leaderboards) == (None, (), ())


def test_a_benchmark_in_no_catalogue_becomes_a_new_leaderboard():
    result = next(r for r in sample("compass-distillation").results if r.printed == "71.6")
    assert (result.dataset, result.metric, result.known) == ("TideQA", "Accuracy", False)


def test_a_users_leaderboard_is_found_by_its_alias(tmp_path):
    catalog = tmp_path / "mine.csv"
    catalog.write_text(
        "task,dataset,metric,aliases\nShore Reading,Tide Questions,Accuracy,TideQA\n"
    )
    record = kg.extract_paper(SAMPLES / "compass-distillation.pdf", catalog=catalog)
    result = next(r for r in record.results if r.printed == "71.6")
    assert (result.task, result.dataset, result.known) == ("Shore Reading", "Tide Questions", True)
    assert record.run != sample("compass-distillation").run


def test_a_fraction_comes_to_the_leaderboards_scale_and_keeps_its_printed_form(tmp_path):
    rows = (r"Gull \cite{gull} & 0.771 & 0.846", r"Heron (ours) & \textbf{0.823} & \textbf{0.891}")
    body = table("Question answering on the SQuAD 1.1 test set.", "Model & EM & F1", *rows)
    abstract = "We propose Heron, a reading comprehension model for question answering on SQuAD."
    results = kg.extract_paper(paper(tmp_path, body, abstract)).results
    result = next(r for r in results if r.printed == "0.891")
    assert (result.dataset, result.metric, result.value) == ("SQuAD1.1", "F1", Decimal("89.1"))


def test_a_score_in_the_abstract_alone_has_its_sentence_as_evidence(tmp_path):
    sentence = "Heron achieves an accuracy of 64.2\\% on the MarshQA benchmark."
    record = kg.extract_paper(paper(tmp_path, "None.", f"We propose Heron. {sentence}"))
    (result,) = record.results
    assert (result.dataset, result.value) == ("MarshQA", Decimal("64.2"))
    assert result.evidence.sentence == sentence.replace("\\", "")


def test_a_higher_least_confidence_only_leaves_results_out():
    everything = sample("lantern-reader").results
    middle = sorted(result.confidence for result in everything)[len(everything) // 2]
    surest = kg.extract_paper(SAMPLES / "lantern-reader.pdf", min_confidence=middle).results
    assert 0 < len(surest) < len(everything)
    assert list(surest) == [result for result in everything if result.confidence >= middle]


def test_a_result_says_how_papers_with_code_lists_it():
    result = next(r for r in sample("quill-encoder").results if r.printed == "48.7")
    assert (result.benchmark, result.ranking) == ("Penn Treebank", "penntreebank/test/perplexity")
    listed = ("Language Modelling", "Penn Treebank (Word Level)", "Test perplexity")
    assert result.listed_as.leaderboard == listed
    assert result.listed_as in {board.listed_as for board in sample("quill-encoder").leaderboards}


@pytest.mark.parametrize("content", [b"", b"%PDF-1.5\n1 0 obj", b"\x89PNG\r\n"])
def test_an_unreadable_file_gives_a_record_with_an_error(tmp_path, content):
    (tmp_path / "bad.pdf").write_bytes(content)
    record = json.loads(kg.extract_paper(tmp_path / "bad.pdf").to_json())
    assert record["error"] and record["results"] == []


def test_the_default_model_is_small_and_knows_ten_thousand_leaderboards():
    assert sum(path.stat().st_size for path in DEFAULT_MODEL.iterdir()) <= 30_000_000
    assert len(read_model_catalog(DEFAULT_MODEL)[0]) > 10_000


def test_a_test_column_stays_on_its_dataset_when_the_text_has_the_word_drop(tmp_path):
    rows = (
        r"SpanNet (Reed, 2016) & 70.0 & 70.3",
        r"Heron (ours) & \textbf{75.6} & \textbf{75.9}",
    )
    body = "We test question answering on SQuAD. Without attention, we see a drop in F1. " * 3
    body += table("Results on SQuAD.", "Model & Dev F1 & Test F1", *rows)
    record = kg.extract_paper(paper(tmp_path, body), min_confidence=0.01)
    assert not any("DROP" in board.dataset for board in record.leaderboards)
    assert {r.dataset[:5] for r in record.results} == {"SQuAD"}


def test_a_users_leaderboard_gets_its_scores_though_none_is_known_for_it():
    solar = SAMPLES.parent / "solar-cells"
    labels = [line.split("\t") for line in (solar / "labels.tsv").read_text("utf-8").splitlines()]
    expected = {(row[2], row[3], row[4]) for row in labels if row[0] == "juniper"}
    record = kg.extract_paper(solar / "papers" / "juniper.tex", catalog=solar / "catalog.tsv")
    assert expected and expected <= own(record)


def test_a_speed_on_no_dataset_is_ranked_within_its_paper(tmp_path):
    rows = r"Egret \cite{egret} & 41.5 & 1.92", "Heron (ours) & 23.5 & 1.85"
    body = table("Cost and fit.", "Model & Latency (ms) & Val. Loss", *rows)
    setup = "Own setup of “Heron: made-up results”"
    assert own(kg.extract_paper(paper(tmp_path, body))) == {
        (setup, "Latency", "23.5"),
        (f"{setup} dev", "Loss", "1.85"),
    }
