from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import BNode

from kg.api.graph import open_store
from kg.ontology import records as r
from kg.ontology.rdf.namespaces import KG, XSD
from kg.ontology.rdf.parts import unplaced
from kg.ontology.rdf.terms import join_items, split_items
from kg.ontology.records.serialization import record_from_json
from tests.made_up import QUICK, library, quads

texts = st.lists(
    st.sampled_from([*'aA +\\>;|="<\n\r\t\x00\x0c\ud800é中', " > ", "; ", " | ", "\\u0022"]),
    max_size=4,
).map("".join)
several = st.lists(texts, max_size=3).map(tuple)
maybe = st.none() | texts
shares = st.none() | st.floats(0, 1).map(lambda share: round(share, 12))
numbers = st.decimals(-(10**12), 10**12, places=9)
boxes = st.none() | st.tuples(*[st.floats(0, 1000)] * 4)
name = {"task": texts, "dataset": texts, "metric": texts}
evidence = st.builds(
    r.Evidence, page=st.none() | st.integers(1, 99), table=maybe, row=several, column=several,
    box=boxes, bold=..., caption=maybe, table_box=boxes, notes=several, sentence=maybe,
    ocr=...,
)  # fmt: skip
results = st.builds(
    r.Result, **name, known=..., printed=texts, value=numbers, spread=st.none() | numbers,
    model=maybe, role=..., split=..., unit=maybe, kind=..., confidence=shares, reviewed=...,
    conditions=st.dictionaries(texts, texts, max_size=2), citation=maybe | st.just("Author 2019"),
    evidence=st.none() | evidence, imported_from=maybe, reasons=several,
    listed_as=st.none() | st.builds(r.Listing, **name),
)  # fmt: skip
entries = st.builds(
    r.CatalogEntry, **name, direction=..., metric_kind=..., aliases=several, part_of=maybe,
    metric_aliases=several, papers=st.integers(0, 9), origin=...,
    ranked_with=st.none() | st.builds(r.LeaderboardName, texts, texts, texts),
)  # fmt: skip
papers = st.builds(
    r.Paper, title=maybe, authors=several, date=maybe, arxiv_id=maybe, doi=maybe, url=maybe,
    arxiv_version=st.none() | st.integers(1, 9), code_urls=several, sha256=maybe, venue=maybe,
)  # fmt: skip


def some(items):
    return st.lists(items, max_size=3).map(tuple)


named = st.dictionaries(texts, texts, max_size=2)
tables = st.builds(
    r.TableReading, label=texts, kind=..., checked=...,
    series=some(st.builds(r.SeriesReading, metric=maybe, runner_up=named)),
    entrants=some(st.builds(r.EntrantReading, model=maybe, confidence=st.floats(0, 1))),
)  # fmt: skip
records = st.builds(
    r.PaperRecord, source=texts, warnings=several, paper=papers, results=some(results),
    leaderboards=some(st.builds(r.Leaderboard, **name, known=..., confidence=shares)),
    catalog=some(entries), links=some(st.builds(r.Link, name=texts, iri=texts)),
    run=st.none() | st.builds(r.Run, software=texts, model=texts), tables=some(tables),
)  # fmt: skip


@QUICK
@given(records)
def test_any_record_comes_back_as_it_was_added(record):
    with open_store(":memory:") as graph:
        graph.add(record)
        assert list(map(unplaced, graph.records(corrected=False))) == [record]


def test_ordinary_records_are_held_by_their_triples_alone():
    with open_store(":memory:") as graph:
        graph.add_all(library())
        assert sorted(graph.records(), key=lambda record: record.source) == sorted(
            library(), key=lambda record: record.source
        )
        assert not [quad for quad in quads(graph) if quad[2] == KG.asReceived]


def test_the_graph_has_no_blank_nodes_doubles_or_typed_strings():
    with open_store(":memory:") as graph:
        graph.add_all(library())
        terms = {term for quad in quads(graph) for term in quad}
    assert not [term for term in terms if isinstance(term, BNode)]
    datatypes = {getattr(term, "datatype", None) for term in terms}
    assert datatypes == {None, XSD.decimal, XSD.integer, XSD.boolean, XSD.date}


@QUICK
@given(several, st.sampled_from([" > ", "; ", "\n", " | "]))
def test_a_joined_list_splits_into_its_items(items, separator):
    assert split_items(join_items(items, separator), separator) == items


@pytest.mark.parametrize("record", library())
def test_a_record_survives_json(record):
    assert record_from_json(record.to_json()) == record


def test_a_newer_record_is_refused_with_both_versions():
    with pytest.raises(Exception, match=r"format 99.*up to 1"):
        record_from_json(replace(library()[0], format_version=99).to_json())
