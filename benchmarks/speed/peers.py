"""What `kg` is compared with. Each runs as `python -m benchmarks.speed.peers NAME ARGUMENT...`."""

import sys
import time

BERT = "google-bert/bert-base-uncased"
BERT_TOKENS = 512
BERT_BATCH = 4
BERT_BATCHES = 3


def pdfminer(*paths: str) -> None:
    """Prints the CPU seconds of the text of these papers, without the import."""
    from pdfminer.high_level import extract_text

    start = time.process_time()
    for path in paths:
        extract_text(path)
    print(time.process_time() - start)


def bert() -> None:
    """Prints the CPU seconds of one pair, as long as the published method's. Its words are moot."""
    import torch
    from transformers import AutoModelForSequenceClassification

    model = AutoModelForSequenceClassification.from_pretrained(BERT).eval()
    tokens = torch.randint(1_000, 20_000, (BERT_BATCH, BERT_TOKENS))
    with torch.inference_mode():
        model(tokens[:1])
        start = time.process_time()
        for _ in range(BERT_BATCHES):
            model(tokens)
    print((time.process_time() - start) / (BERT_BATCH * BERT_BATCHES))


def load(encoder: str, revision: str) -> None:
    """Only loads the base encoder, from the cache, which holds the revision that `kg` fetched."""
    from transformers import AutoModel, AutoTokenizer

    AutoTokenizer.from_pretrained(encoder, revision=revision, local_files_only=True)
    AutoModel.from_pretrained(encoder, revision=revision, local_files_only=True)


if __name__ == "__main__":
    {"pdfminer": pdfminer, "bert": bert, "load": load}[sys.argv[1]](*sys.argv[2:])
