"""Records from the triples of a paper's graph: the inverse of `to_rdf`."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

from rdflib import URIRef

from kg.ontology.rdf.iris import Iris
from kg.ontology.rdf.namespaces import DCTERMS, FABIO, KG, PRISM, PROV, RDFS
from kg.ontology.rdf.parts import Part, entry_order
from kg.ontology.rdf.terms import Nodes, split_items
from kg.ontology.rdf.to_rdf import LINES, NAMES, PARTS, PATH
from kg.ontology.records import (
    Box,
    CatalogEntry,
    Evidence,
    Leaderboard,
    Link,
    Listing,
    Paper,
    PaperRecord,
    Result,
    Run,
)
from kg.ontology.records.serialization import read_tables, restore
from kg.ontology.support.errors import KgError

EntryReader = Callable[[list[URIRef]], list[CatalogEntry]]


class BrokenPaperError(KgError):
    pass


def read_paper(nodes: Nodes, node: URIRef) -> Paper:
    return Paper(
        title=nodes.value(node, DCTERMS.title),
        authors=split_items(nodes.value(node, KG.authorList), NAMES),
        date=nodes.value(node, KG.date),
        arxiv_id=nodes.value(node, FABIO.hasArXivId),
        arxiv_version=nodes.value(node, KG.arxivVersion),
        doi=nodes.value(node, PRISM.doi),
        venue=nodes.value(node, KG.venue),
        url=nodes.value(node, KG.url),
        code_urls=split_items(nodes.value(node, KG.codeList), LINES),
        sha256=nodes.value(node, KG.sha256),
    )


def read_parts(nodes: Nodes, paper: URIRef, entries: EntryReader, iris: Iris) -> list[Part]:
    """The records of one paper, the extracted one first."""
    try:
        return [_part(nodes, node, paper, entries, iris) for node in nodes.having(KG.about, paper)]
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise BrokenPaperError(
            f"the triples of <{paper}> are not a whole record; `kg validate` says what is missing"
        ) from error


def _part(nodes: Nodes, node: URIRef, paper: URIRef, entries: EntryReader, iris: Iris) -> Part:
    catalog = sorted(entries(nodes.all(node, KG.usesEntry)), key=entry_order)
    names = {iris.leaderboard(e.leaderboard): e.leaderboard._asdict() for e in reversed(catalog)}

    def in_order(predicate: URIRef) -> list[URIRef]:
        return sorted(nodes.all(node, predicate), key=lambda item: nodes.value(item, KG.position))

    run = nodes.term(node, PROV.wasGeneratedBy)
    stored = PaperRecord(
        source=_required(nodes, node, KG.source),
        warnings=split_items(nodes.value(node, KG.warnings), LINES),
        paper=read_paper(nodes, paper),
        leaderboards=tuple(
            Leaderboard(
                **names[nodes.term(board, KG.participatesIn)],
                known=_required(nodes, board, KG.known),
                confidence=_optional(float, nodes.value(board, KG.confidence)),
                listed_as=_optional(read_listing, nodes.value(board, KG.listedAs)),
            )
            for board in in_order(KG.hasParticipation)
        ),
        results=tuple(
            _result(nodes, score, names[nodes.term(score, KG.leaderboard)])
            for score in in_order(KG.hasScore)
        ),
        catalog=tuple(catalog),
        links=tuple(
            Link(
                kind=_required(nodes, link, KG.linkKind),
                name=_required(nodes, link, KG.linkName),
                iri=_required(nodes, link, KG.url),
            )
            for link in in_order(KG.hasLink)
        ),
        run=run
        and Run(software=nodes.value(run, KG.software), model=nodes.value(run, KG.modelDigest)),
        tables=read_tables(nodes.value(node, KG.tableReadings)),
    )
    time = _optional(datetime.fromisoformat, nodes.value(run, PROV.endedAtTime))
    changes = nodes.value(node, KG.asReceived)
    return Part(restore(stored, changes), stored, time, changes)


def _required(nodes: Nodes, node: URIRef, predicate: URIRef) -> Any:
    if (value := nodes.value(node, predicate)) is None:
        raise LookupError(predicate)
    return value


def _optional(convert: Callable[[Any], Any], value: object) -> Any:
    return None if value is None else convert(value)


def _result(nodes: Nodes, node: URIRef, name: dict[str, Any]) -> Result:
    conditions = (
        (nodes.value(condition, KG.conditionName), nodes.value(condition, KG.conditionValue))
        for condition in nodes.all(node, KG.condition)
    )
    evidence = nodes.term(node, KG.evidence)
    return Result(
        **name,
        known=_required(nodes, node, KG.known),
        printed=_required(nodes, node, KG.printed),
        value=Decimal(_required(nodes, node, KG.value)),
        spread=_optional(Decimal, nodes.value(node, KG.spread)),
        model=nodes.value(node, KG.modelName),
        role=_required(nodes, node, KG.role),
        split=nodes.value(node, KG.split),
        unit=nodes.value(node, KG.unit),
        kind=_required(nodes, node, KG.kind),
        conditions=dict(sorted(conditions)),
        citation=nodes.value(node, KG.citation),
        confidence=_optional(float, nodes.value(node, KG.confidence)),
        evidence=_evidence(nodes, evidence) if evidence else None,
        imported_from=nodes.value(node, KG.importedFrom),
        reviewed=bool(nodes.value(node, KG.reviewed)),
        reasons=split_items(nodes.value(node, KG.reasons), LINES),
        listed_as=_optional(read_listing, nodes.value(node, KG.listedAs)),
    )


def read_listing(text: str) -> Listing:
    task, dataset, metric = split_items(text, PARTS)
    return Listing(task=task, dataset=dataset, metric=metric)


def _evidence(nodes: Nodes, node: URIRef) -> Evidence:
    table = nodes.term(node, KG.table)
    return Evidence(
        page=nodes.value(node, KG.page),
        table=nodes.value(table, RDFS.label),
        row=split_items(nodes.value(node, KG.row), PATH),
        column=split_items(nodes.value(node, KG.column), PATH),
        box=_optional(_box, nodes.value(node, KG.box)),
        bold=bool(nodes.value(node, KG.bold)),
        ocr=bool(nodes.value(node, KG.ocr)),
        caption=nodes.value(table, KG.caption),
        table_box=_optional(_box, nodes.value(table, KG.box)),
        notes=split_items(nodes.value(node, KG.notes), LINES),
        sentence=nodes.value(node, KG.sentence),
    )


def _box(text: str) -> Box:
    left, top, right, bottom = map(float, text.split())
    return left, top, right, bottom
