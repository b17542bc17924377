import json
import shutil
from dataclasses import replace

import pytest

import kg
from kg.cli.main import main
from kg.extract.bundle import Bundle
from kg.extract.models import folder as files
from kg.extract.training.options import TrainingOptions
from kg.extract.training.run import train
from kg.ontology.support.errors import KgError
from tests.extract.training.toy import write_complete_corpus, write_corpus, write_encoder


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("training")


@pytest.fixture(scope="module")
def corpus(place):
    return write_corpus(place / "corpus")


@pytest.fixture(scope="module")
def options(place):
    return TrainingOptions(encoder=str(write_encoder(place / "encoder")), layers=1)


@pytest.fixture(scope="module")
def model(place, corpus, options):
    train([corpus], place / "model", options, pytest.fail)
    return place / "model"


def measured(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main(["eval", *map(str, arguments), "--format", "json"])
    return {row["measure"]: row for row in json.loads(capsys.readouterr().out)}


def test_a_trained_model_finds_the_results_of_new_papers(corpus, model, capsys):
    rows = measured(capsys, corpus, "--model", model)
    assert rows["TDMS"]["labelled"] == 20
    assert rows["TDM"]["f1"] == rows["TDMS"]["f1"] == 100


def test_the_default_model_adapts_to_a_few_papers_of_another_field(tmp_path, capsys):
    few, warnings = write_corpus(tmp_path / "few", train=6, dev=0, test=6), []
    assert measured(capsys, few)["TDMS"]["right"] == 0
    train([few], tmp_path / "model", TrainingOptions(start=files.DEFAULT_MODEL), warnings.append)
    assert measured(capsys, few, "--model", tmp_path / "model")["TDMS"]["f1"] == 100
    assert warnings == ["with fewer than 20 dev papers, the thresholds are not tuned"]


def test_a_leaderboard_inherits_from_its_namesake_and_a_new_one_does_not(model, options, tmp_path):
    few = write_corpus(tmp_path / "few", train=6, dev=0, test=0)
    labels = (few / "labels.tsv").read_text().replace("Shore Reading", "shore_reading")
    labels = labels.replace("Tidepool", "TIDE-POOL").replace("Sandbar", "Mudflat")
    (few / "labels.tsv").write_text(labels)
    train([few], tmp_path / "model", replace(options, start=model), lambda warning: None)
    bundle = Bundle.load(tmp_path / "model")
    papers = bundle.statistics.aligned.tolist()
    known = {e.dataset: (e.aliases, n) for e, n in zip(bundle.entries, papers, strict=True)}
    assert known["TIDE-POOL"] == (("Tidepool",), 1 + 8)
    assert known["Mudflat"] == ((), 1)


def test_a_broken_run_resumes_and_ends_in_the_same_model(corpus, options, model, tmp_path):
    begun = []

    def breaking(items, description):
        if description == "Fitting table":
            raise KeyboardInterrupt
        return items

    def watching(items, description):
        begun.append(description)
        return items

    with pytest.raises(KeyboardInterrupt):
        train([corpus], tmp_path, options, pytest.fail, breaking)
    with pytest.raises(KgError, match="unfinished run with other corpora or options"):
        train([corpus], tmp_path, TrainingOptions(encoder=options.encoder, seed=1), pytest.fail)
    train([corpus], tmp_path, options, pytest.fail, watching)
    assert "Fitting table" in begun and "Fitting pairs" not in begun
    assert files.digest(tmp_path) == files.digest(model)


def test_training_overwrites_no_model(corpus, options, model):
    before = files.digest(model)
    with pytest.raises(KgError, match="not empty"):
        train([corpus], model, options, pytest.fail)
    assert files.digest(model) == before


def test_a_test_paper_among_the_training_papers_is_warned_of(corpus, options, model, tmp_path):
    leaky, warnings = shutil.copytree(corpus, tmp_path / "leaky"), []
    with (leaky / "papers.tsv").open("a") as papers:
        papers.write("again\ttest\t0.tex\n")
    with pytest.raises(KgError, match="not empty"):
        train([leaky], model, options, warnings.append)
    assert "1 test papers also occur in the training data" in warnings[0]


def test_the_card_names_the_corpus(model):
    assert "| corpus | 48 | 96 | 20 |" in (model / "README.md").read_text()


@pytest.mark.parametrize("name", [files.MANIFEST, files.CATALOG, files.STATISTICS, files.RANKERS])
def test_a_damaged_file_of_a_model_is_named(corpus, model, tmp_path, name):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / name).write_bytes((model / name).read_bytes()[:40])
    with pytest.raises(KgError, match=f"{name}: damaged"):
        kg.extract_paper(corpus / "0.tex", model=copy)


def test_a_model_of_a_later_format_asks_for_an_upgrade(corpus, model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / files.MANIFEST).write_text('{"format_version": 3}')
    with pytest.raises(KgError, match=r"format version 3.*upgrade"):
        kg.extract_paper(corpus / "0.tex", model=copy)


@pytest.fixture(scope="module")
def taught(place, options):
    corpus = write_complete_corpus(place / "complete")
    train([corpus], place / "taught", options, pytest.fail)
    return corpus, place / "taught"


def test_complete_labels_teach_what_the_default_model_gets_wrong(taught, capsys):
    corpus, model = taught
    assert measured(capsys, corpus)["placed"]["right"] == 0
    rows = measured(capsys, corpus, "--model", model)
    assert rows["placed"]["f1"] == 100 and "TDM" not in rows


@pytest.mark.parametrize("name", [files.CHOOSER, files.CELL_CLASSIFIER])
def test_a_damaged_file_of_a_chooser_is_named(taught, tmp_path, name):
    corpus, model = taught
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / name).write_bytes((model / name).read_bytes()[:40])
    with pytest.raises(KgError, match=f"{name}: damaged"):
        kg.extract_paper(corpus / "0.tex", model=copy)


def test_another_encoder_of_the_same_shape_is_refused(taught, tmp_path):
    corpus, model = taught
    other = write_encoder(tmp_path, seed=1)
    with pytest.raises(KgError, match="not the weights that the model was fine-tuned from"):
        kg.extract_paper(corpus / "0.tex", model=model, encoder=other)
