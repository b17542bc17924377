import io
import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from itertools import permutations

import pyoxigraph
import pytest

from kg.api.graph import open_store
from kg.loaders.stores import embedded, snapshots
from kg.loaders.stores.embedded import EmbeddedStore
from kg.ontology.rdf.namespaces import KG, RDF
from kg.ontology.rdf.store import Replace
from kg.ontology.rdf.terms import to_term
from kg.ontology.records import LeaderboardName
from kg.ontology.support.errors import KgError, UsageError
from tests.made_up import QA, entry, imported, library, quads, record, result, store_of


def count(graph, what):
    return {row["what"]: row["count"] for row in graph.query("statistics").rows}[what]


def test_loading_again_or_renamed_changes_no_count():
    graph = store_of(*library())
    before = graph.query("statistics").rows
    graph.add_all([*library(), replace(library()[0], source="renamed.pdf")])
    assert graph.query("statistics").rows == before


def test_the_graph_does_not_depend_on_the_order_of_loading():
    twins = [
        record(n, result("A", "1", **name), catalog=[entry(name, origin=origin)])
        for n, name, origin in [
            (1, {**QA, "task": "Unspecified", "dataset": "SQuAD 1.1"}, "discovered"),
            (2, {**QA, "task": "Reading", "metric": "F1 score"}, "discovered"),
            (3, QA, "model"),
        ]
    ]
    expected = quads(store_of(*twins))
    for order in permutations(twins):
        graph = store_of()
        for each in order:
            graph.add(each)
        assert quads(graph) == expected
    graph.remove("2001.00003")
    assert quads(graph) == quads(store_of(*twins[:2]))


@pytest.mark.parametrize("seed", range(25))
def test_entries_that_disagree_give_one_catalogue_whether_added_singly_or_together(seed):
    choose = random.Random(seed).choice

    def paper(number):
        name = {
            "task": choose(["Parsing", "parsing"]),
            "dataset": choose(["Tide", "TIDE", "Tide (easy)"]),
            "metric": choose(["Fit", "FIT"]),
        }
        stated = entry(
            name,
            direction=choose([None, None, "higher", "lower"]),
            metric_kind=choose(["quality", "quality", "speed"]),
            aliases=choose([(), ("Tide",), ("TD",)]),
            metric_aliases=choose([(), ("FIT",), ("F",)]),
            part_of=choose([None, "Tide", "Sea", "SEA"]),
            ranked_with=choose([None, None, LeaderboardName("PARSING", "sea", "fit")]),
            papers=choose([0, 2]),
            origin=choose(["discovered", "model", "user"]),
        )
        return record(number, result("A", "1", **name), catalog=[stated])

    papers, graph = [paper(number) for number in range(1, 7)], store_of()
    for known, each in enumerate(papers, 1):
        graph.add(each)
        assert quads(graph) == quads(store_of(*papers[:known]))


@pytest.mark.parametrize("number", range(5))
def test_removing_a_paper_leaves_no_trace(number):
    graph, rest = store_of(*library()), library()
    graph.remove(rest.pop(number).paper.title)
    assert quads(graph) == quads(store_of(*rest))


def test_a_paper_keeps_its_iri_when_a_better_id_turns_up():
    graph = store_of()
    first = graph.add(record(1, result("A", "1"), arxiv_id=None))
    assert graph.add(record(1, result("A", "1"), sha256="f" * 64)) == first
    assert str(graph.find_paper("https://arxiv.org/abs/2001.00001v2")) == first


def test_an_older_version_and_a_failed_record_replace_nothing():
    graph = store_of(record(1, result("A", "2"), arxiv_version=2))
    before = quads(graph)
    assert graph.add(record(1, result("A", "1"), arxiv_version=1)) is None
    assert graph.add(replace(record(1), error="cut short")) is None
    assert quads(graph) == before


def test_an_import_and_an_extraction_share_a_paper_and_leave_each_other_alone():
    graph = store_of(imported(1, result("B", "2"), arxiv_id=None), record(1, result("A", "1")))
    assert (count(graph, "papers"), count(graph, "results")) == (1, 2)
    assert graph.remove_source("other-site.json") == 1
    assert [r.model for each in graph.records() for r in each.results] == ["A"]


def test_names_that_differ_stay_apart_and_ours_is_never_shared():
    cited = {"role": "baseline", "citation": "Author et al. (2018)"}
    models = [result(name, "1", **cited) for name in ("BERT", "BERT+", "BERT++", "Ours")]
    assert count(store_of(record(1, *models), record(2, *models)), "models") == 3 + 2


def test_reading_never_creates_a_store(tmp_path):
    with pytest.raises(KgError, match="there is no store"):
        open_store(tmp_path / "none", create=False)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_of_other_files_is_not_taken(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(UsageError, match="holds other files"):
        open_store(tmp_path)


def test_a_store_remembers_its_base(tmp_path):
    store_of(*library()[:1], location=tmp_path, base_iri="https://example.org/kg").close()
    with open_store(tmp_path) as graph:
        assert graph.iris.base == "https://example.org/kg/"
    with pytest.raises(UsageError, match="has the base IRI"):
        open_store(tmp_path, base_iri="https://example.org/other/")


def test_a_newer_store_is_refused_with_both_versions(tmp_path):
    with open_store(tmp_path) as graph:
        about = [(graph.iris.under(""), KG.formatVersion, to_term(99))]
        graph.store.write([Replace(graph.iris.about_graph, about)])
    with pytest.raises(KgError, match=r"format 99.*up to 2"):
        open_store(tmp_path)


def test_a_locked_store_is_explained(tmp_path):
    with open_store(tmp_path) as graph, graph.store.hold(write=True):
        other = EmbeddedStore(tmp_path, patience=0.1)
        with pytest.raises(KgError, match="locked by another process"):
            other.write([Replace(graph.iris.about_graph, ())])


def test_another_process_gets_its_turn_while_the_store_is_open(tmp_path):
    with store_of(*library(), location=tmp_path) as graph:
        before = graph.store.state()
        command = [sys.executable, "-m", "kg", "remove", "2001.00001", "--store", tmp_path]
        subprocess.run(command, check=True)
        assert count(graph, "papers") == 4
        assert graph.store.state() != before


def exported(graph, format):
    graph.export(output := io.BytesIO(), format)
    return output.getvalue()


@pytest.mark.parametrize("format", ["nquads", "jsonl"])
def test_an_export_keeps_no_writer_waiting_and_shows_one_moment(tmp_path, monkeypatch, format):
    class Output(io.BytesIO):
        def write(self, data):
            while papers:
                writer.remove(papers.pop())
            return super().write(data)

    monkeypatch.setattr(snapshots, "DUMPED_BYTES_PER_OPENING", 1)
    long = [record(n, *(result(f"Net {k}", "1") for k in range(20))) for n in range(6, 9)]
    store_of(*long, location=tmp_path).close()
    with open_store(tmp_path) as reader, open_store(tmp_path) as writer:
        expected, papers = exported(reader, format), reader.papers.all()
        reader.export(output := Output(), format)
        assert output.getvalue() == expected
        assert b"Net 1" not in exported(reader, format)
    assert not list(tmp_path.glob(f"{snapshots.PREFIX}*"))


def test_queries_beside_a_busy_writer_see_whole_papers(tmp_path):
    """It loads in bulk, through the log and with flushes, so that files come and go."""
    script = """import sys, kg
from kg.loaders.stores import embedded
from tests.made_up import record, result
with kg.open_store(sys.argv[1]) as graph, graph.store.hold(write=True):
    for n in range(2, 26):
        embedded.MIN_BULK_TRIPLES = 1 if n % 3 == 0 else 1 << 30
        embedded.MAX_UNFLUSHED_CHARACTERS = 1 if n % 2 else 1 << 30
        graph.add(record(n, *(result(f"Net {k}", "1") for k in range(9))))
        if n == 12:
            input()
"""
    store_of(record(1, *(result(f"Net {k}", "1") for k in range(9))), location=tmp_path).close()
    sizes, seen = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s a kg:Score } } GROUP BY ?g", [0]
    command = [sys.executable, "-c", script, tmp_path]
    with open_store(tmp_path) as graph, subprocess.Popen(command, stdin=subprocess.PIPE) as writer:
        while seen[-1] < 25:
            has_ended, rows = writer.poll() is not None, graph.query(sizes).rows
            assert {row["n"] for row in rows} == {9}
            assert len(rows) == 25 or not has_ended
            if len(rows) == 12 and 12 not in seen:
                os.write(writer.stdin.fileno(), b"\n")
            seen.append(len(rows))
            time.sleep(0.01)
    assert seen == sorted(seen)


def test_a_snapshot_that_a_kill_left_is_removed_but_not_one_in_use(tmp_path, monkeypatch):
    store_of(*library(), location=tmp_path).close()
    script = "import os, sys, kg; (g := kg.open_store(sys.argv[1])).query('ASK {}'); os._exit(0)"
    with open_store(tmp_path) as reader, reader.store.hold():
        used = set(tmp_path.glob(f"{snapshots.PREFIX}*"))
        subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
        assert set(tmp_path.glob(f"{snapshots.PREFIX}*")) > used
        monkeypatch.setattr(snapshots, "CLAIM_SECONDS", -1)
        reader.remove("2001.00001")
        assert set(tmp_path.glob(f"{snapshots.PREFIX}*")) == used


def test_a_closed_store_keeps_no_spent_log(tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "SHORT_LOG_BYTES", 1_000)
    store_of(*library(), location=tmp_path).close()
    assert snapshots.log_bytes(tmp_path / "db") < 1_000
    with open_store(tmp_path, progress=pytest.fail) as graph:
        assert len(graph.papers.all()) == len(library())


@pytest.mark.parametrize("state", ["memory", "writing", "reading"])
def test_a_snapshot_opens_by_itself(tmp_path, state):
    graph = store_of(*library(), location=":memory:" if state == "memory" else tmp_path / "store")
    if state == "reading":
        graph.close()
        graph = open_store(tmp_path / "store")
    with graph:
        graph.store.snapshot(tmp_path / "copy")
        graph.remove("2001.00001")
    copy = pyoxigraph.Store.read_only(str(tmp_path / "copy"))
    pattern = map(pyoxigraph.NamedNode, (RDF.type, KG.Paper))
    assert len(list(copy.quads_for_pattern(None, *pattern))) == 5


@pytest.mark.parametrize(
    ("pattern", "content"),
    [("*.sst", b"cut"), ("*.sst", None), ("MANIFEST-*", b"x"), ("CURRENT", None)],
)
def test_a_damaged_store_says_what_to_do(tmp_path, pattern, content):
    store_of(record(1, result("A", "1")), location=tmp_path).close()
    for file in (tmp_path / "db").glob(pattern):
        file.write_bytes(content) if content else file.unlink()
    with pytest.raises(KgError, match=r"is damaged \(db/.*backup"), open_store(tmp_path) as graph:
        graph.add(record(2, result("B", "2")))


def test_a_database_that_may_not_be_written_says_what_to_do(tmp_path, monkeypatch):
    def refuse(path):  # As Oxigraph does to all but root.
        raise OSError(f"IO error: While open a file for appending: {path}/LOG: Permission denied")

    store_of(record(1, result("A", "1")), location=tmp_path).close()
    refuse.read_only = pyoxigraph.Store.read_only
    with open_store(tmp_path) as graph:
        monkeypatch.setattr(pyoxigraph, "Store", refuse)
        with pytest.raises(KgError, match="read-only; get write access"):
            graph.add(record(2, result("B", "2")))
