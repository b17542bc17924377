"""Writes a small XLNet encoder, for trying `kg train --full-length` where none can be downloaded.

It has the tokenizer and the word vectors of BERT-tiny. Its layers are not pretrained."""

import argparse
from pathlib import Path

import torch
from transformers import AutoModel, XLNetConfig

from kg.extract.models.encoder import load_encoder

DONOR = "google/bert_uncased_L-2_H-128_A-2"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.small_xlnet", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists; name a new folder")
    donor = load_encoder(DONOR, None)
    words = donor.model.get_input_embeddings()
    width = words.embedding_dim
    config = XLNetConfig(
        vocab_size=words.num_embeddings, d_model=width, d_inner=4 * width, n_layer=2, n_head=2
    )
    torch.manual_seed(0)
    model = AutoModel.from_config(config)
    model.set_input_embeddings(words)
    model.save_pretrained(folder)
    donor.tokenizer.save_pretrained(folder)


if __name__ == "__main__":
    main()
