"""What each shortcut of the extraction saves in time, and costs in F1, on `pwc-pdf`.

python -m benchmarks.shortcuts CORPORA [--split dev] [--every N]
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import torch

from kg.batch.memory import collect_seldom
from kg.extract.document import Document
from kg.extract.evaluation.corpus import LabelledPaper, read_corpus
from kg.extract.evaluation.scoring import Prediction, measure
from kg.extract.interpretation.choosing import questions
from kg.extract.models import entailment
from kg.extract.pipeline import Extractor
from kg.extract.readers import read_document
from kg.extract.readers.pdf import reader
from kg.extract.settings import Settings


def float32():
    return patch.object(entailment, "_has_fast_bfloat16", lambda device: False)


def all_pages():
    return patch.object(reader, "_pages_with_tables", lambda pages: range(1, len(pages) + 1))


@contextmanager
def more_pairs() -> Iterator[None]:
    """Twice as many at most, and also those that the ranker holds for settled."""
    with ExitStack() as stack:
        more = {x: replace(y, most=2 * y.most) for x, y in questions.READINGS.items()}
        stack.enter_context(patch.dict(questions.READINGS, more))
        stack.enter_context(patch.object(questions, "_OPEN", (0.01, 0.999)))
        yield


@contextmanager
def int8(extractor: Extractor) -> Iterator[None]:
    with float32(), ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        for classifier in (ask.__self__ for ask in extractor.reader.classifiers.values()):
            small = torch.ao.quantization.quantize_dynamic(classifier.encoder, {torch.nn.Linear})
            stack.enter_context(patch.dict(classifier._modules, encoder=small))
        yield


def _timed(step: Callable[[], list]) -> tuple[list, float]:
    start = time.process_time()
    return step(), time.process_time() - start


def _read(papers: Sequence[LabelledPaper]) -> tuple[list[Document], float]:
    return _timed(lambda: [read_document(paper.path) for paper in papers])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds pwc-pdf")
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a trial on every Nth")
    options = parser.parse_args()
    torch.set_num_threads(1)
    collect_seldom()
    corpus = read_corpus(options.corpora / "pwc-pdf")
    papers = [paper for paper in corpus if paper.split == options.split][:: options.every]
    extractor = Extractor(Settings(device="cpu"))
    shipped = _read(papers)
    extractor.extract(shipped[0][0], "to warm up")
    with all_pages():
        thorough = _read(papers)
    variants = {
        "As shipped": (shipped, nullcontext()),
        "Every page read glyph by glyph": (thorough, nullcontext()),
        "NLI on settled pairs too": (shipped, more_pairs()),
        "NLI in float32": (shipped, float32()),
        "NLI in int8": (shipped, int8(extractor)),
    }
    print(f"| {len(papers)} papers | Reading, ms | Extraction, ms | TDM | TDMS | TDMS-printed |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, ((documents, reading), change) in variants.items():
        with change:
            records, seconds = _timed(
                lambda read=documents: [extractor.extract(d, "") for d in read]
            )
        pairs = [(Prediction.of(r), paper.labels) for r, paper in zip(records, papers, strict=True)]
        times = [f"{1000 * spent / len(papers):.0f}" for spent in (reading, seconds)]
        scores = [f"{100 * found.micro.f1:.1f}" for found in measure(pairs)]
        print(f"| {' | '.join([name, *times, *scores])} |", flush=True)


if __name__ == "__main__":
    main()
