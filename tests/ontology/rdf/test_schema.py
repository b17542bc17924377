import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import owlrl
import pytest
from rdflib import OWL, RDF, RDFS, SH, Graph, Literal, URIRef

from kg.ontology.corrections import Correction, Details
from kg.ontology.rdf.namespaces import KG
from kg.ontology.rdf.reference import reference_page
from kg.ontology.rdf.schema import schema_graph
from kg.ontology.rdf.store import Patch
from kg.ontology.rdf.terms import to_term
from kg.ontology.rdf.validation import check
from kg.ontology.records import Link
from tests.made_up import library, record, result, store_of

ROOT = Path(__file__).parents[3]
SHAPES, ONTOLOGY = schema_graph("shapes"), schema_graph("owl")
NODE_SHAPES = sorted(SHAPES.subjects(SH.targetClass, None))


@pytest.fixture(scope="module")
def graph():
    link = Link(kind="task", name="Question Answering", iri="https://example.org/qa")
    graph = store_of(replace(library()[0], links=(link,)), *library()[1:])
    graph.add(
        record(6, result("A", "60", dataset="ImageNet-R (Art, zero-shot)", metric="Top-1 Error"))
    )
    paper = graph.find_paper("2001.00001")
    correction = Correction(
        id="1", number=1, action="describe", by="reviewer", time=datetime.now(UTC),
        summary="Dated", paper=str(paper), change=Details(date="2019-03"),
    )  # fmt: skip
    graph.papers.rewrite([paper], [correction])
    return graph


@pytest.fixture(scope="module")
def triples(graph):
    return [t for name in graph.store.graphs("") for t in graph.store.triples(name)]


def test_the_graph_conforms(graph):
    assert graph.validate() == []


def test_a_fault_in_one_paper_is_reported_once():
    graph = store_of(*library()[:2])
    name = graph.iris.paper_graph(graph.find_paper("2001.00001"))
    lost = next(t for t in graph.store.triples(name) if t[1] == KG.value)
    graph.store.write([Patch(name, remove=[lost])])
    assert [(v.node, v.path) for v in graph.validate()] == [(str(lost[0]), "kg:value")]


def breaches(rule, right):
    """For each constraint of a property's shape, values that break it."""
    if SHAPES.value(rule, SH.minCount):
        yield "Less than", []
    if SHAPES.value(rule, SH.maxCount):
        yield "More than", [to_term("one"), to_term("two")]
    for constraint, message, value in [
        (SH.datatype, "datatype", URIRef("urn:wrong")),
        (SH["class"], "does not have class", URIRef("urn:wrong")),
        (SH.nodeKind, "Node Kind", Literal("wrong")),
        (SH["in"], "not in list", Literal("wrong")),
        (SH.pattern, "pattern", Literal("wrong")),
        (SH.minInclusive, "not >=", to_term(-1)),
        (SH.maxInclusive, "not <=", to_term(2)),
    ]:
        if SHAPES.value(rule, constraint) is not None:
            yield message, [*right, value]


@pytest.mark.parametrize("shape", NODE_SHAPES, ids=SHAPES.qname)
def test_each_shape_can_be_broken(triples, shape):
    kind = SHAPES.value(shape, SH.targetClass)
    node = next(s for s, p, o in triples if (p, o) == (RDF.type, kind))
    own = [(p, o) for s, p, o in triples if s == node]
    data, expected = [], []
    for rule in SHAPES.objects(shape, SH.property):
        path = SHAPES.value(rule, SH.path)
        for message, values in breaches(rule, [o for p, o in own if p == path]):
            copy = URIRef(f"urn:broken:{len(expected)}")
            data += [(copy, RDF.type, kind), *((copy, path, value) for value in values)]
            expected.append((str(copy), SHAPES.qname(path), message))
    if not expected:
        data = [(node, p, o) for p, o in own if p not in (KG.evidence, KG.importedFrom)]
        expected = [(str(node), "", "needs kg:evidence or kg:importedFrom")]
    found = [v for v in check(data) if v.shape == SHAPES.qname(shape)]
    for node, path, message in expected:
        assert any((v.node, v.path) == (node, path) and message in v.problem for v in found)


def test_every_term_in_use_is_defined_and_every_defined_term_is_in_use():
    folders = ("ontology", "loaders", "queries", "kg")
    files = [f for name in folders for f in (ROOT / name).rglob("*") if f.suffix in (".py", ".rq")]
    text = "\n".join(file.read_text("utf-8") for file in files)
    used = set(re.findall(r"(?<![\w/-])(?:KG\.|kg:)([A-Za-z]\w*)", text)) - {"namespace"}
    defined = {
        term.removeprefix(KG.namespace)
        for term in ONTOLOGY.subjects(RDFS.isDefinedBy, None)
        if ONTOLOGY.value(term, RDFS.label) and ONTOLOGY.value(term, RDFS.comment)
    }
    assert used - defined == set()
    assert defined - used == {"Direction", "Kind", "MetricKind", "Origin", "Role", "Split"}


def test_every_property_has_a_shape():
    kinds = (OWL.ObjectProperty, OWL.DatatypeProperty)
    ours = {p for kind in kinds for p in ONTOLOGY.subjects(RDF.type, kind) if KG.namespace in p}
    assert ours <= set(SHAPES.objects(None, SH.path))


def test_domains_and_ranges_give_no_node_a_second_class(triples):
    types = {s: o for s, p, o in triples if p == RDF.type} | dict(ONTOLOGY[: RDF.type :])
    for subject, predicate, value in triples:
        if domain := ONTOLOGY.value(predicate, RDFS.domain):
            assert types[subject] == domain
        if isinstance(value, URIRef) and (kind := ONTOLOGY.value(predicate, RDFS.range)):
            assert types[value] == kind or (value, RDF.type, kind) in ONTOLOGY


def test_a_reasoner_sees_a_score_as_ml_schema_has_it():
    score, data = URIRef("urn:score"), Graph()
    data += (t for t in ONTOLOGY if t[1] in (RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain))
    data.add((score, KG.value, Literal(1)))
    owlrl.DeductiveClosure(owlrl.RDFS_Semantics).expand(data)
    assert (score, RDF.type, URIRef("http://www.w3.org/ns/mls#ModelEvaluation")) in data
    assert (score, URIRef("http://www.w3.org/ns/mls#hasValue"), Literal(1)) in data


def test_the_reference_page_is_up_to_date():
    assert (ROOT / "docs/ontology.md").read_text("utf-8") == reference_page()
