"""A corpus of made-up papers with made-up results, and an encoder small enough to train."""

import json
import random
import string

DATASETS = ("Tidepool", "Driftwood", "Saltmarsh", "Kelpforest", "Sandbar", "Rockpool")
TASK = "Shore Reading"

_PAPER = r"""\documentclass{article}
\title{%(name)s: made-up results in shore reading}
\begin{document}
\begin{abstract}We propose %(name)s, a model for shore reading.\end{abstract}
\section{Experiments}
We evaluate %(name)s on %(dataset)s.
\begin{table}\caption{Results on %(dataset)s.}
\begin{tabular}{lcc}
Model & Accuracy & F1 \\ \hline
%(rows)s
\end{tabular}\end{table}
\end{document}
"""


def write_corpus(folder, train=48, dev=20, test=10):
    """Each paper has two baselines and its own model, which alone is labelled."""
    folder.mkdir()
    chance = random.Random(0)
    papers, labels = ["paper\tsplit\tfile"], ["paper\ttask\tdataset\tmetric\tscore\tprinted"]
    for number, split in enumerate(["train"] * train + ["dev"] * dev + ["test"] * test):
        dataset, name = DATASETS[number % len(DATASETS)], f"Shore{number}Net"
        models = (r"Gull \cite{gull}", r"Tern \cite{tern}", f"{name} (ours)")
        # Papers differ in level, so that a value alone does not tell whose it is.
        lowest = chance.choice([40, 50, 60])
        levels = (lowest, lowest + 10, lowest + 20)
        scores = [[f"{chance.uniform(x, x + 9):.2f}" for _ in range(2)] for x in levels]
        rows = [rf"{model} & {' & '.join(x)} \\" for model, x in zip(models, scores, strict=True)]
        text = _PAPER % {"name": name, "dataset": dataset, "rows": "\n".join(rows)}
        (folder / f"{number}.tex").write_text(text)
        papers.append(f"p{number}\t{split}\t{number}.tex")
        for metric, score in zip(("Accuracy", "F1"), scores[-1], strict=True):
            labels.append(f"p{number}\t{TASK}\t{dataset}\t{metric}\t{score}\t1")
    (folder / "papers.tsv").write_text("\n".join(papers) + "\n")
    (folder / "labels.tsv").write_text("\n".join(labels) + "\n")
    return folder


def write_complete_corpus(folder, train=24, test=3):
    """The same papers with complete labels, and with headers that only those labels explain."""
    write_corpus(folder, train, 0, test)
    (folder / "labels").mkdir()
    rows = [line.split("\t") for line in (folder / "labels.tsv").read_text().splitlines()[1:]]
    for first, second in zip(rows[::2], rows[1::2], strict=True):
        paper, task, dataset = first[:3]
        names = {"task": [task], "dataset": [dataset]}
        columns = [names | {"metric": [metric]} for metric in ("Soak Rate", "Drain Rate")]
        own = {"model": [f"Shore{paper[1:]}Net"], "role": "own", "values": [first[4], second[4]]}
        table = {"table": "1", "kind": "main", "columns": columns, "rows": [own]}
        (folder / "labels" / f"{paper}.json").write_text(json.dumps({"tables": [table]}))
    for path in folder.glob("*.tex"):
        path.write_text(path.read_text().replace("Accuracy & F1", "Wet & Dry"))
    (folder / "labels.tsv").unlink()
    return folder


def write_encoder(folder, seed=0):
    """A real BERT with random weights, which reads letter by letter."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    BertModel(config).save_pretrained(folder)
    return folder
