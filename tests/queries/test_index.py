"""The index follows the graph, whatever happens to either."""

import threading
from dataclasses import replace

import pyoxigraph
import pytest

from kg.api.graph import open_store
from kg.api.search import SearchQuery, search
from kg.api.storage.papers import Arrival
from kg.api.storage.prepared import prepare
from kg.loaders.stores import embedded
from kg.loaders.stores.embedded import INDEX_FILE, EmbeddedStore
from kg.ontology.rdf.namespaces import KG
from kg.ontology.support.errors import KgError
from kg.queries.index import Index
from kg.review.queue import review_queue
from kg.review.reviewer import Reviewer
from tests import servers
from tests.kg.reviewing import score_of
from tests.made_up import library, quads, record, result, store_of


def answers(graph):
    def found(index):
        return search(index, SearchQuery(q="squad")), review_queue(index, unranked=True)

    return graph.leaderboard("SQuAD1.1", baselines=True), graph.read(found), list(graph.records())


@pytest.fixture
def folder(tmp_path):
    store_of(*library(), location=tmp_path / "store").close()
    return tmp_path / "store"


def overwritten(start):
    def damage(path):
        data = path.read_bytes()
        path.write_bytes(data[:start] + b"\xff" * (len(data) - start))

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        overwritten(0),
        overwritten(20_000),
    ],
    ids=["missing", "empty", "no database", "behind its first pages"],
)
def test_a_damaged_index_is_built_anew_with_progress(folder, damage):
    damage(folder / INDEX_FILE)
    read = []
    with open_store(folder, progress=lambda papers: read.extend(papers) or papers) as graph:
        assert answers(graph) == answers(store_of(*library()))
    assert len(read) == len(library())


def test_a_sound_index_is_read_without_opening_the_graph(folder, monkeypatch):
    expected = answers(store_of(*library()))
    monkeypatch.delattr(pyoxigraph, "Store")
    with open_store(folder) as graph:
        assert answers(graph) == expected


def test_another_programs_change_is_noticed_and_its_own_triples_stay(folder):
    with open_store(folder) as graph:
        assert graph.leaderboard("SQuAD1.1")[0].printed == "88.0"
        pyoxigraph.Store(str(folder / "db")).update(
            f"DELETE {{ GRAPH ?g {{ ?s <{KG.value}> 60.1 }} }} "
            f"INSERT {{ GRAPH ?g {{ ?s <{KG.value}> 99 }} }} "
            f"WHERE {{ GRAPH ?g {{ ?s <{KG.value}> 60.1 }} }} ; "
            f"INSERT DATA {{ GRAPH <{graph.iris.catalog_graph}> "
            f"{{ <{graph.iris.dataset('SQuAD1.1')}> <urn:note> 1 }} }}"
        )
        assert graph.leaderboard("SQuAD1.1")[0].value == 99
        assert graph.query("ASK { ?s <urn:note> 1 }").boolean


def test_a_paper_that_another_program_broke_says_so_and_can_be_replaced(folder):
    pyoxigraph.Store(str(folder / "db")).update(
        f'DELETE WHERE {{ GRAPH ?g {{ ?s <{KG.printed}> "60.1" }} }}'
    )
    with open_store(folder) as graph:
        assert "Slowpoke" not in [row.model for row in graph.leaderboard("SQuAD1.1")]
        with pytest.raises(KgError, match="kg validate"):
            list(graph.records())
        graph.add_all(library())
        assert quads(graph) == quads(store_of(*library()))


@pytest.mark.parametrize("changes_made", range(1, 5))
def test_a_write_that_broke_off_leaves_the_paper_whole_or_absent(folder, monkeypatch, changes_made):
    new, write = record(7, result("New", "99", dataset="Elsewhere")), EmbeddedStore.write

    def break_off(store, changes):
        write(store, changes[:changes_made])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, open_store(folder) as graph:
        patch.setattr(EmbeddedStore, "write", break_off)
        with pytest.raises(KeyboardInterrupt):
            graph.add(new)
    expected = store_of(*library(), *[new] * (changes_made > 1))
    with open_store(folder) as graph:
        assert (answers(graph), quads(graph)) == (answers(expected), quads(expected))


def test_readers_do_not_wait_for_a_writer(folder, monkeypatch):
    expected, write = answers(store_of(*library())), EmbeddedStore.write
    has_begun, may_end = threading.Event(), threading.Event()

    def slowly(store, changes):
        write(store, changes)
        has_begun.set()
        assert may_end.wait(20)

    monkeypatch.setattr(EmbeddedStore, "write", slowly)
    with open_store(folder) as writer:
        thread = threading.Thread(target=writer.add, args=[record(7, result("New", "99"))])
        thread.start()
        assert has_begun.wait(20)
        with open_store(folder) as other:
            assert answers(other) == answers(writer) == expected
            assert thread.is_alive()
            may_end.set()
            thread.join()
            assert other.leaderboard("SQuAD1.1")[0].model == "New"


def test_prepared_papers_in_bulk_give_the_same_graph_and_still_get_corrections(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(embedded, "MIN_BULK_TRIPLES", 1)
    expected = store_of(*library())
    with open_store(tmp_path) as graph:
        arrivals = [Arrival(each, prepared=prepare(each, graph.iris)) for each in library()]
        graph.papers.add(arrivals)
        assert (answers(graph), quads(graph)) == (answers(expected), quads(expected))
        Reviewer(graph).reject(score_of(graph, "83.1"))
        graph.remove("2001.00001")
        graph.papers.add(arrivals)
        assert "83.1" not in [row.printed for row in graph.leaderboard("SQuAD1.1")]


def test_a_correction_writes_only_what_it_changes(monkeypatch):
    graph = store_of(record(1, *(result(f"Net {n}", f"{n}.5") for n in range(50))))
    written, write = [], graph.store.write
    monkeypatch.setattr(
        graph.store, "write", lambda changes: written.extend(changes) or write(changes)
    )
    Reviewer(graph).accept(score_of(graph, "7.5"))
    [patch] = [change for change in written if graph.iris.is_paper_graph(change.graph)]
    changed = {line.split()[1].strip("<>") for line in (*patch.remove, *patch.add)}
    assert changed == set(map(str, (KG.reviewed, KG.asReceived, KG.digest)))
    assert len(patch.add) == 3


def test_adding_a_paper_takes_no_more_steps_in_a_larger_index(monkeypatch):
    def steps(size):
        papers = [
            record(n, result(f"Net {n}", "1"), result("A", "2", dataset=f"Tide {n}"))
            for n in range(size)
        ]
        graph, counted, take = store_of(*papers), [], Index._take

        def counting(index):
            connection, file = take(index)
            connection.set_progress_handler(lambda: counted.append(1), 1)
            return connection, file

        with monkeypatch.context() as patch:
            patch.setattr(Index, "_take", counting)
            graph.add(record(999, result("New", "1"), result("A", "2", dataset="Elsewhere")))
        return len(counted)

    assert steps(200) < 1.2 * steps(5)


def test_the_index_of_a_server_follows_a_push_and_takes_writes(monkeypatch):
    url, graph = servers.empty("oxigraph", monkeypatch), store_of(*library())
    graph.push(url)
    with open_store(url) as remote:
        assert answers(remote) == answers(graph)
        Reviewer(graph).reject(score_of(graph, "83.1"))
        graph.remove("2001.00002")
        graph.push(url)
        assert answers(remote) == answers(graph)
        for store in (graph, remote):
            store.add(replace(library()[1], source="again.pdf"))
        assert quads(remote) == quads(graph)
