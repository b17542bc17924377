import shutil

import pytest

LINKING = ("--recipe", "entity-linking", "--least-papers", 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--epochs 2", "--epochs needs --recipe"),
        ("--least-papers 2", "--least-papers needs --protocol"),
        ("--recipe tdms-ie --from default", "--from is for the default pipeline"),
        ("--recipe multi-label --layers 2", "has no encoder"),
        ("--recipe orkg-tdm --full-length --max-tokens 99", "does not go with --full-length"),
        ("--recipe orkg-tdm --learning-rate nan", "between 0 and 1"),
    ],
)
def test_train_refuses_options_that_would_do_nothing(kg, solar, tmp_path, options, cause):
    status, _, messages = kg("train", solar, *options.split(), "-o", tmp_path)
    assert status == 2
    assert cause in messages


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--recipe tdms-ie", "a folder from `kg train --recipe tdms-ie`"),
        ("--protocol zero-shot", "a folder from `kg train --protocol zero-shot`"),
        ("--negatives 10", "--negatives needs a protocol"),
        ("--ablation --rankings", "does not go with --ablation"),
        ("--protocol published --least-papers 2 --unseen", "does not go with a protocol"),
    ],
)
def test_eval_refuses_options_that_would_do_nothing(kg, solar, options, cause):
    status, _, messages = kg("eval", solar, *options.split())
    assert status == 2
    assert cause in messages


def test_a_malformed_corpus_stops_a_recipe_before_it_starts(kg, solar, tmp_path):
    corpus = shutil.copytree(solar, tmp_path / "corpus")
    with (corpus / "labels.tsv").open("a") as file:
        file.write("nobody\tT\tD\tM\t1\n")
    status, _, messages = kg("train", corpus, *LINKING, "-o", tmp_path / "model")
    assert (status, (tmp_path / "model").exists()) == (1, False)
    assert "labels.tsv, line 32: nobody is not in papers.tsv" in messages


def test_a_test_paper_in_the_training_data_is_a_warning(kg, solar, tmp_path):
    corpus = shutil.copytree(solar, tmp_path / "corpus")
    with (corpus / "papers.tsv").open("a") as file:
        file.write("again\ttest\tpapers/amber.tex\n")
    status, _, messages = kg("train", corpus, *LINKING, "-o", tmp_path / "model")
    assert status == 0
    assert "also occur in the training data" in messages


def test_two_folds_resume_at_the_second_and_overwrite_nothing(kg, solar, tmp_path):
    call = ("train", solar, *LINKING, "--protocol", "two-fold", "-o", tmp_path)
    assert kg(*call)[0] == 0
    assert "overwrites nothing" in kg(*call)[2]
    shutil.rmtree(tmp_path / "fold-2")
    assert "a fold is unfinished" in kg("eval", solar, "--model", tmp_path)[2]
    assert kg(*call)[2].count("Reading train papers") == 1
    assert "mean of 2 splits" in kg("eval", solar, "--model", tmp_path)[1]
    assert kg("eval", solar, "--model", tmp_path, "--protocol", "published")[0] == 2


def test_saved_records_score_as_the_run_that_wrote_them(kg, measured, solar, tmp_path):
    model, records = tmp_path / "model", tmp_path / "records.jsonl"
    kg("train", solar, "--recipe", "multi-label", "--least-papers", 2, "-o", model)
    rows = measured(solar, "--model", model, "--records", records)
    assert rows["TDM"]["right"]
    moved = shutil.copytree(solar, tmp_path / "moved")
    protocol = ("--protocol", "published", "--least-papers", 2)
    assert measured(moved, "--from-records", records, *protocol) == rows
    assert measured(moved, "--from-records", records)["TDM"]["right"] == rows["TDM"]["right"]
    ranked = measured(moved, "--from-records", records, "--rankings")
    assert ranked["All"]["papers"] == rows["TDM"]["predicted"]

    records.write_text("\n".join(records.read_text().splitlines()[1:]))
    status, _, messages = kg("eval", solar, "--from-records", records)
    assert status == 1
    assert "heron.tex: has no record" in messages
    records.write_text("\n{")
    assert "line 2: not JSON" in kg("eval", solar, "--from-records", records)[2]


def test_the_default_pipeline_chooses_among_the_offered_leaderboards(kg, measured, solar, tmp_path):
    protocol = ("--protocol", "published", "--least-papers", 4)
    assert kg("train", solar, "--from", "default", *protocol, "-o", tmp_path)[0] == 0
    rows = measured(solar, "--model", tmp_path, "--negatives", 1)
    assert (rows["TDM"]["right"], rows["TDM"]["labelled"]) == (3, 3)
    assert rows["TDM with Unknown"]["labelled"] == 5
    assert rows["TDMS"]["right"] == 3, "eight papers teach the default model another field's cells"
