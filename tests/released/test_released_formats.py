"""What a release stored opens whole in every later one.

`v1/` was written by commit f0130c2 and must never be made anew: all quads of a store with two
sample papers and two corrections, its records, and a model trained on the toy corpus.
"""

import gzip
import json
from decimal import Decimal
from pathlib import Path

import pyoxigraph
import pytest

import kg
from tests.extract.training.toy import write_corpus

V1 = Path(__file__).parent / "v1"


@pytest.fixture
def graph(tmp_path):
    with kg.open_store(tmp_path / "store", create=True) as opened:
        quads = gzip.decompress((V1 / "store.nq.gz").read_bytes())
        opened.store.load(pyoxigraph.parse(quads, pyoxigraph.RdfFormat.N_QUADS))
    with kg.open_store(tmp_path / "store") as opened:
        yield opened


def holds(now, then):
    """Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_a_store_gives_the_records_that_it_gave(graph):
    lines = gzip.decompress((V1 / "records.jsonl.gz").read_bytes()).splitlines()
    now = [json.loads(record.to_json()) for record in graph.records()]
    assert len(now) == 2 and holds(now, list(map(json.loads, lines)))


def test_its_corrections_apply_when_a_paper_is_written_again(graph):
    for record in list(graph.records(corrected=False)):
        graph.remove(record.paper.title)
        graph.add(record)
    values = {(r.printed, r.value) for record in graph.records() for r in record.results}
    assert ("89.0", Decimal("88.9")) in values
    assert "81.9" not in {printed for printed, _ in values}


def test_a_model_still_links_the_papers_of_its_field(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", train=1, dev=0, test=0)
    record = kg.extract_paper(corpus / "0.tex", model=V1 / "model", encoder=str(V1 / "encoder"))
    assert {board.leaderboard for board in record.leaderboards if board.known} == {
        ("Shore Reading", "Tidepool", "Accuracy"),
        ("Shore Reading", "Tidepool", "F1"),
    }
