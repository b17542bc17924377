import io
import re
from dataclasses import replace

import pytest
from pyoxigraph import BlankNode, RdfFormat, Store

from kg.loaders.formats.rdf_files import RDF_FORMATS
from kg.loaders.orkg.rdf import write_orkg
from kg.ontology.records import Link
from tests.loaders.orkg.support import NEW, PREFIXES, THEIR_ROW, exported_rows, record, result
from tests.made_up import library

BASE = "https://example.org/graph/"


def exported(*records, format="turtle"):
    write_orkg(records, BASE, output := io.BytesIO(), format)
    return output.getvalue()


def loaded(data):
    store = Store()
    store.load(data, RdfFormat.TURTLE)
    return store


def test_the_export_has_the_rows_that_a_sync_puts_on_orkg(kg, orkg, store):
    store.add_all(library()[:4])
    kg("orkg", "sync", "--apply", "--min-confidence", "0")
    assert len(orkg.rows()) > 10
    assert exported_rows(kg("export", "--vocabulary", "orkg").out) == orkg.rows()
    kg("orkg", "pull")
    assert exported_rows(kg("export", "--vocabulary", "orkg").out) == orkg.rows() | {THEIR_ROW}


@pytest.mark.parametrize("format", RDF_FORMATS)
def test_every_format_has_the_same_rows(format):
    expected = exported_rows(exported(*library()))
    assert len(expected) > 10
    assert exported_rows(exported(*library(), format=format), RDF_FORMATS[format]) == expected


def test_a_format_without_triples_is_refused(kg):
    status, out, err = kg("export", "--vocabulary", "orkg", "--format", "csv")
    assert (status, out) == (2, "") and "RDF" in err


def test_a_query_for_papers_by_field_runs_on_it():
    [found] = loaded(exported(record(NEW, result("1")))).query(
        PREFIXES
        + """SELECT ?field ?title ?doi ?year ?month ?author ?code WHERE {
          ?paper a orkgc:Paper, orkgc:Resource ; rdfs:label ?title ; orkgp:P30/rdfs:label ?field ;
            orkgp:P26 ?doi ; orkgp:P29 ?year ; orkgp:P28 ?month ;
            orkgp:hasAuthors/rdf:_2 ?author ; orkgp:P31/orkgp:P4077 ?code .
          FILTER (?year > 2020) }"""
    )
    assert [term.value for term in found] == [
        *("Machine Learning", NEW.title, "10.48550/arXiv.2101.00001", "2021", "1"),
        *("Second Author", "https://example.org/code"),
    ]


def test_no_resource_id_is_invented_and_no_node_is_blank():
    data = exported(*library(), format="ntriples")
    assert set(re.findall(rb"orkg.org/orkg/resource/(\w+)", data)) == {b"R112125"}
    assert len(set(data.splitlines())) == len(data.splitlines())
    assert not any(isinstance(term, BlankNode) for quad in loaded(data) for term in quad)


def test_a_thing_has_the_iri_that_a_pull_found_for_it_and_no_other_graphs():
    link = Link(kind="dataset", name="corpus a", iri="http://orkg.org/orkg/resource/R7")
    own = record(NEW, result("1"))
    other = replace(own, results=(result("2", "Theirs", imported_from="x"),), links=(link,))

    def dataset(source):
        query = PREFIXES + "SELECT DISTINCT ?dataset WHERE { ?benchmark orkgp:P2005 ?dataset }"
        [found] = loaded(exported(own, replace(other, source=source))).query(query)
        return found["dataset"].value

    assert dataset("ORKG https://orkg.org") == link.iri
    assert dataset("other-site.json").startswith(BASE)
