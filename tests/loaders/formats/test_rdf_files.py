import gzip
import io
from dataclasses import replace

import pytest
import rdflib
from hypothesis import given, settings

from kg.api.graph import open_store
from kg.loaders.formats.names import RDF_NAMES
from kg.ontology.rdf.namespaces import DCTERMS, KG, PROV, VOID
from kg.ontology.records import PaperRecord
from kg.ontology.support.errors import KgError
from kg.review.reviewer import Reviewer
from tests.made_up import QUICK, library, quads, record, result, store_of
from tests.ontology.rdf.test_round_trip import records

SUFFIXES = dict(zip(RDF_NAMES, ("ttl", "trig", "nt", "nq", "jsonld", "rdf"), strict=True))


@pytest.fixture(scope="module")
def graph():
    """With a paper whose IRI is from before its arXiv id was known, and awkward white space."""
    early = record(6, result(" a\r\nb\t ", "1"), result(" ", "2"), arxiv_id=None)
    late = replace(early, paper=replace(early.paper, arxiv_id="2001.00006"))
    return store_of(*library(), early, late, base_iri="https://example.org/kg/")


def exported(graph, format):
    data = io.BytesIO()
    graph.export(data, format)
    return data.getvalue()


@pytest.mark.parametrize("format", RDF_NAMES)
def test_a_round_trip_gives_the_same_bytes(graph, format, tmp_path):
    path = tmp_path / f"graph.{SUFFIXES[format]}.gz"
    graph.export(path)
    with open_store(":memory:") as copy:
        assert copy.import_file(path).warnings == ()
        assert quads(copy) == quads(graph)
        assert exported(copy, format) == gzip.decompress(path.read_bytes())
        assert copy.diff(path) == []


@pytest.mark.parametrize("format", RDF_NAMES)
@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
def test_another_parser_reads_the_same_triples(graph, format):
    names = {"ntriples": "nt", "jsonld": "json-ld", "rdfxml": "xml"}
    parsed = rdflib.Dataset(default_union=True)
    parsed.parse(data=exported(graph, format), format=names.get(format, format))
    ours = {t for name in graph.store.graphs("") for t in graph.store.triples(name)}

    def plain(triples):
        return {(s, p, o.toPython()) for s, p, o in triples}

    assert plain(parsed.triples((None, None, None))) == plain(ours)


@settings(QUICK, max_examples=12)
@given(record=records)
def test_any_record_survives_the_formats(tmp_path_factory, record):
    graph, path = store_of(record), tmp_path_factory.mktemp("rdf") / "graph"
    for format in ("turtle", "jsonld", "rdfxml"):
        graph.export(path, format)
        copy = store_of()
        copy.import_file(path, format)
        assert quads(copy) == quads(graph)


def test_importing_under_another_base(graph, tmp_path):
    graph.export(tmp_path / "graph.ttl")
    copy = store_of(base_iri="urn:other:")
    copy.import_file(tmp_path / "graph.ttl")
    assert all(str(quad[1]).startswith("urn:other:") for quad in quads(copy))
    assert copy.diff(tmp_path / "graph.ttl") == []


def test_corrections_travel_with_the_graph(tmp_path):
    graph = store_of(*library())
    reviewer = Reviewer(graph, "reviewer")
    reviewer.reject(graph.leaderboard("SQuAD1.1")[0].score_iri)
    graph.export(tmp_path / "graph.nt")
    copy = store_of()
    for _ in range(2):
        copy.import_file(tmp_path / "graph.nt")
        assert quads(copy) == quads(graph)


@pytest.mark.parametrize(
    ("format", "damage", "message"),
    [
        ("turtle", lambda text: text + "\n<a> oops .", r"line \d+: not valid Turtle"),
        ("rdfxml", lambda text: text[:-2000], r"line \d+: not valid RDF/XML"),
        ("jsonld", lambda text: text[:-2000], r"line \d+: not valid"),
        ("nquads", lambda text: "".join(text.splitlines(True)[:-40]), "cut short"),
        ("turtle", lambda text: text.replace("kg:Own", "kg:Mine"), "role"),
        ("turtle", lambda text: text.replace("kg:formatVersion 2", "kg:formatVersion 9"), "up to"),
        ("turtle", lambda text: "<urn:a> <urn:b> <urn:c> .", "no paper"),
    ],
)
def test_a_faulty_file_changes_nothing(graph, tmp_path, format, damage, message):
    path = tmp_path / f"graph.{SUFFIXES[format]}"
    path.write_text(damage(exported(graph, format).decode()), "utf-8")
    copy = store_of()
    with pytest.raises(KgError, match=f"graph.{SUFFIXES[format]}.*{message}"):
        copy.import_file(path)
    assert copy.store.graphs("") == []


def test_void_counts_the_store_and_gives_credit(graph):
    void = rdflib.Graph().parse(data=exported(graph, "void"))
    dataset = graph.iris.under("")
    assert int(void.value(dataset, VOID.triples)) == exported(graph, "nquads").count(b"\n")
    assert int(void.value(void.value(None, getattr(VOID, "class"), KG.Paper), VOID.entities)) == 6
    assert "by-sa" in void.value(dataset, DCTERMS.license)
    assert "Papers with Code" in void.value(dataset, DCTERMS.rights)
    assert rdflib.Literal("other-site.json") in set(void.objects(dataset, DCTERMS.source))


def test_a_store_and_a_record_give_rdflib_their_graphs():
    def held(dataset):
        return {
            (name, *triple) for *triple, name in dataset.quads() if triple[1] != PROV.endedAtTime
        }

    graph = store_of(library()[0])
    [record] = graph.records(corrected=False)
    assert record == PaperRecord(**vars(record))
    assert held(graph.to_rdflib()) == quads(graph)
    assert held(record.to_rdflib()) == {q for q in quads(graph) if q[0] != graph.iris.about_graph}
    assert len(record.to_rdflib().query("SELECT * { ?s a kg:Score }")) == len(record.results)
