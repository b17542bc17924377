import json
from dataclasses import replace
from string import ascii_lowercase, digits

import numpy as np
import pytest
import torch
from transformers import AutoModel, BertConfig, BertTokenizer, XLNetConfig, XLNetTokenizer

from kg.extract.models.encoder import load_encoder
from kg.extract.models.entailment import Entailment
from kg.extract.models.question import Question
from kg.extract.recipes.contexts import Digest
from kg.extract.recipes.nli import Nli
from kg.extract.recipes.options import PUBLISHED_TUNING, Recipe
from kg.extract.recipes.protocols import Protocol
from kg.extract.recipes.training import RecipeTrainer, train_trials
from kg.extract.training import fine_tuning
from kg.extract.training.sources import Sources

WORDS = ["title", "abstract", "setup", "table", "unknown", "bleu", "wer", "fables", "sagas"]
QUICK = ("--least-papers", 2, "--learning-rate", 0.005, "--batch-size", 16)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """With its weights in the older format, as SciBERT has them."""
    folder = tmp_path_factory.mktemp("bert")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    config.initializer_range = 0.1
    config.save_pretrained(folder)
    torch.manual_seed(0)
    torch.save(AutoModel.from_config(config).state_dict(), folder / "pytorch_model.bin")
    return folder


@pytest.fixture(scope="module")
def xlnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xlnet")
    special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    pieces = [*special, "▁", *ascii_lowercase, *digits, *(f"▁{word}" for word in WORDS)]
    XLNetTokenizer([(piece, -1.0) for piece in pieces]).save_pretrained(folder)
    torch.manual_seed(0)
    config = XLNetConfig(vocab_size=len(pieces), d_model=16, n_layer=1, n_head=2, d_inner=32)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Each paper names its dataset, or none, and has a bold score for each of two metrics."""
    folder = tmp_path_factory.mktemp("corpus")
    papers, labels = ["paper\tsplit\tfile"], ["paper\ttask\tdataset\tmetric\tscore"]
    for n in range(15):
        dataset = ("Fables", "Sagas", "nothing")[n % 3]
        (folder / f"{n}.tex").write_text(
            rf"\documentclass{{article}}\title{{{dataset}}}\begin{{document}}Some text."
            r"\begin{table}\caption{Results}\begin{tabular}{lcc}Model & BLEU & WER\\ \hline "
            rf"Old & 1.5 & 99.5\\ New & \textbf{{2{n}.5}} & \textbf{{1{n}.25}}\\"
            r"\end{tabular}\end{table}\end{document}"
        )
        papers.append(f"{n}\t{'train' if n < 12 else 'test'}\t{n}.tex")
        if dataset != "nothing":
            labels += [f"{n}\tT\t{dataset}\tBLEU\t2{n}.5", f"{n}\tT\t{dataset}\tWER\t1{n}.25"]
    (folder / "papers.tsv").write_text("\n".join(papers))
    (folder / "labels.tsv").write_text("\n".join(labels))
    return folder


def tuning(encoder, **settings):
    return replace(PUBLISHED_TUNING[Recipe.TDMS_IE], encoder=str(encoder), **settings)


def premise(encoder, lengths, **settings):
    parts = (" ".join([word] * n) for word, n in zip(WORDS, lengths, strict=False))
    words = Nli.untrained(tuning(encoder, **settings), "cpu").premise(Digest(*parts, "", ()))
    return [words.split().count(word) for word in WORDS[:4]]


def test_a_long_doctaet_keeps_150_tokens_of_setup_and_of_tables(bert):
    assert premise(bert, (10, 200, 400, 400)) == [10, 200, 150, 150]
    assert premise(bert, (10, 100, 300, 20)) == [10, 100, 300, 20]
    assert premise(bert, (10, 200, 400, 400), max_tokens=256) == [10, 75, 75, 75]


@pytest.mark.parametrize(
    ("context", "kept"), [("none", [5, 5, 0, 0]), ("setup", [5, 5, 5, 0]), ("tables", [5, 5, 0, 5])]
)
def test_parts_of_doctaet_can_be_left_out(bert, context, kept):
    assert premise(bert, (5, 5, 5, 5), context=context) == kept


def test_xlnet_reads_the_full_length_whatever_else_is_in_its_batch(xlnet):
    assert premise(xlnet, (10, 200, 400, 400), max_tokens=None) == [10, 200, 400, 400]
    model = Entailment(load_encoder(str(xlnet), None), None)
    torch.nn.init.normal_(model.head.weight)
    short, long = Question("table", "sagas"), Question("setup " * 700, "fables")
    assert len(model.encode([long])[0]["input_ids"]) > 700
    assert model.logits([short, long])[0] == pytest.approx(model.logits([short])[0], abs=0.1)


def test_tdms_ie_learns_leaderboards_unknown_and_scores(kg, measured, corpus, bert, tmp_path):
    options = ("--recipe", "tdms-ie", "--encoder", bert, "--echoes", "--epochs", 40, *QUICK)
    assert kg("train", corpus, *options, "-o", tmp_path)[0] == 0
    rows = measured(corpus, "--model", tmp_path, "--recipe", "tdms-ie")
    assert (rows["TDM with Unknown"]["right"], rows["TDM with Unknown"]["predicted"]) == (5, 5)
    assert rows["TDMS"]["f1"] == 100
    assert "| epochs | 40 | 3 |" in (tmp_path / "README.md").read_text()
    status, _, messages = kg("train", corpus, *options, "-o", tmp_path)
    assert status == 1
    assert "training overwrites nothing" in messages


def test_orkg_tdm_trains_xlnet_on_two_folds(kg, measured, corpus, xlnet, tmp_path):
    options = ("--recipe", "orkg-tdm", "--encoder", xlnet, "--full-length", "--epochs", 1, *QUICK)
    assert kg("train", corpus, *options, "--protocol", "two-fold", "-o", tmp_path)[0] == 0
    stored = json.loads((tmp_path / "fold-2" / "recipe.json").read_text())
    assert (stored["training_papers"], stored["tuning"]["max_tokens"]) == (11, None)
    with np.load(tmp_path / "fold-2" / "doctaet-tdm.npz") as changes:
        assert changes["encoder.layer.0.rel_attn.q"].any()
    assert not (tmp_path / "fold-2" / "sc-dm.npz").exists()
    both, *folds = (
        measured(corpus, "--model", tmp_path / name)["TDM with Unknown"]
        for name in ("", "fold-1", "fold-2")
    )
    assert both["labelled"] == folds[0]["labelled"] + folds[1]["labelled"]
    assert both["f1"] == pytest.approx((folds[0]["f1"] + folds[1]["f1"]) / 2, abs=0.1)


def test_bert_refuses_the_full_length(kg, corpus, bert, tmp_path):
    options = ("--recipe", "orkg-tdm", "--encoder", bert, "--full-length", *QUICK)
    status, _, messages = kg("train", corpus, *options, "-o", tmp_path / "model")
    assert (status, (tmp_path / "model").exists()) == (2, False)
    assert "reads at most 512 tokens" in messages


def test_a_broken_run_resumes_and_ends_in_the_same_weights(corpus, bert, tmp_path, monkeypatch):
    monkeypatch.setattr(fine_tuning, "_BATCHES_A_CHECKPOINT", 2)

    def train(name, breaks_at=None):
        done = []

        def track(items, description):
            for item in items:
                if description == "Fine-tuning DocTAET-TDM":
                    if item == breaks_at:
                        raise KeyboardInterrupt
                    done.append(item)
                yield item

        trainer = RecipeTrainer(Recipe.TDMS_IE, tuning(bert), 0, "cpu", pytest.fail, track)
        sources = Sources.read([corpus], pytest.fail)
        train_trials(trainer, sources, Protocol.PUBLISHED, 2, 0, tmp_path / name)
        return done

    assert train("whole") == [0, 1, 2, 3, 4, 5]
    with pytest.raises(KeyboardInterrupt):
        train("broken", breaks_at=3)
    assert train("broken") == [2, 3, 4, 5]
    for file in ("doctaet-tdm.npz", "sc-dm.npz"):
        with np.load(tmp_path / "whole" / file) as a, np.load(tmp_path / "broken" / file) as b:
            assert all(np.array_equal(a[name], b[name]) for name in a)


def test_unknown_is_taught_as_false_however_few_negatives_are_sampled(
    bert, corpus, tmp_path, monkeypatch
):
    taught = []
    monkeypatch.setattr(Nli, "_tune", lambda self, model, pairs, *rest: taught.extend(pairs))
    trainer = RecipeTrainer(
        Recipe.ORKG_TDM, tuning(bert, negatives=1), 0, "cpu", pytest.fail, lambda items, _: items
    )
    train_trials(trainer, Sources.read([corpus], pytest.fail), Protocol.PUBLISHED, 2, 0, tmp_path)
    unknown = [x.entailed for x in taught if x.question.hypothesis == "Unknown"]
    assert (unknown.count(True), unknown.count(False)) == (4, 8)
