"""What a release stored opens whole in every later one.

`v1/` must never be made anew. Commit f0130c2 wrote all quads of a store with two sample papers and
two corrections, its records, and a model trained on the toy corpus. Release 437e2f0 wrote
`store.tar.gz`, a folder with the same papers, an import of made-up results, a merge and five other
corrections, and ran `script.py` on it.
"""

import gzip
import json
import os
import runpy
import shutil
import sys
import tarfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pyoxigraph
import pytest

import kg
from kg.loaders.stores.about import stored_bases
from kg.loaders.stores.embedded import EmbeddedStore
from kg.loaders.stores.push import carry_out, plan_push
from kg.loaders.stores.remote import connect
from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import KG
from kg.review.reviewer import Reviewer
from tests import servers
from tests.extract.training.toy import write_corpus
from tests.made_up import quads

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


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(V1 / "store.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "store"


def raw_quads(folder):
    return {tuple(map(str, quad)) for quad in pyoxigraph.Store.read_only(str(folder / "db"))}


def assert_the_script_runs_unchanged(location, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["script.py", str(location)])
    runpy.run_path(V1 / "script.py")
    then = json.loads(gzip.decompress((V1 / "script.json.gz").read_bytes()))
    now = json.loads(capsys.readouterr().out)
    assert [key for key in then if not holds(now[key], then[key])] == []


def test_the_migration_keeps_every_iri_and_all_of_papers_and_corrections(
    folder, monkeypatch, capsys
):
    before = raw_quads(folder)
    assert_the_script_runs_unchanged(folder, monkeypatch, capsys)
    after = raw_quads(folder)
    assert {quad[0] for quad in before} <= {quad[0] for quad in after}
    assert {quad[3].rpartition("/")[2] for quad in before - after} == {"catalog>", "about>"}
    assert [quad[2][:3] for quad in after if quad[1] == f"<{KG.formatVersion}>"] == ['"2"']


def test_old_names_lead_to_the_rankings_that_the_migration_joins_or_parts(folder):
    with kg.open_store(folder) as graph:
        for name in ("ImageNet", "ILSVRC 2012", "ImageNet-1k val"):
            rows = graph.leaderboard(name, metric="Top 1 Accuracy")
            assert [str(row.value) for row in rows] == ["82.5", "81.2", "79"]
        errors = graph.leaderboard("ILSVRC 2012", task="Object Recognition", metric="Top-1 Error")
        assert [str(row.value) for row in errors] == ["17.5", "18.8", "21"]
        assert [len(graph.leaderboard(name)) for name in ("Reef-C", "Reef-C#")] == [1, 1]


def test_a_migrated_store_changes_as_a_new_one_would(folder, tmp_path):
    def without_digests(graph):
        return {quad for quad in quads(graph) if quad[2] not in (KG.digest, KG.change)}

    with kg.open_store(folder) as graph, kg.open_store(":memory:") as fresh:
        for correction in graph.papers.corrections()[:4]:
            Reviewer(graph).undo(correction.id)
        graph.papers.rewrite(graph.papers.all())
        graph.export(tmp_path / "all.nq")
        fresh.import_file(tmp_path / "all.nq")
        assert without_digests(graph) == without_digests(fresh)


@pytest.mark.parametrize("changes_made", range(3))
def test_a_migration_that_broke_off_is_finished(folder, tmp_path, monkeypatch, changes_made):
    shutil.copytree(folder, tmp_path / "whole")
    kg.open_store(tmp_path / "whole").close()
    write = EmbeddedStore.write

    def break_off(store, changes):
        write(store, changes[:changes_made])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(EmbeddedStore, "write", break_off)
        kg.open_store(folder)
    kg.open_store(folder).close()
    assert raw_quads(folder) == raw_quads(tmp_path / "whole")


def test_a_read_only_folder_is_read_and_left_as_it_is(folder, monkeypatch, capsys):
    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = files()
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path) != folder)  # Also as root.
    assert_the_script_runs_unchanged(folder, monkeypatch, capsys)
    with kg.open_store(folder) as graph, pytest.raises(kg.KgError, match="read-only"):
        graph.remove("quill-encoder.pdf")
    assert files() == before


@pytest.mark.parametrize("takes_writes", [True, False])
def test_a_server_is_migrated_or_else_read_as_it_is(folder, monkeypatch, capsys, takes_writes):
    def refuse(store, changes):
        raise kg.KgError("403 Forbidden")

    url = servers.empty("oxigraph", monkeypatch)
    with closing(EmbeddedStore(folder)) as source, closing(connect(url)) as target:
        carry_out(plan_push(source, target, Iris()), source, target)
        if not takes_writes:
            monkeypatch.setattr(type(target), "write", refuse)
        assert_the_script_runs_unchanged(url, monkeypatch, capsys)
        assert list(stored_bases(target).values()) == [2 if takes_writes else 1]


def test_a_model_still_links_the_papers_of_its_field(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", train=1, dev=0, test=0)
    record = kg.extract_paper(corpus / "0.tex", model=V1 / "model", encoder=str(V1 / "encoder"))
    assert {board.leaderboard for board in record.leaderboards if board.known} == {
        ("Shore Reading", "Tidepool", "Accuracy"),
        ("Shore Reading", "Tidepool", "F1"),
    }
