"""Records as the triples of a paper's graph. `from_rdf` is the inverse."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache
from typing import Any

from rdflib import Literal, URIRef

from kg.ontology.conditions import conditions_text
from kg.ontology.identity import import_source, match_keys, shared_citation
from kg.ontology.iris import Iris, slug
from kg.ontology.namespaces import (
    DCTERMS,
    FABIO,
    KG,
    KINDS,
    OA,
    PRISM,
    PROV,
    RDF,
    RDFS,
    ROLES,
    SPLITS,
    XSD,
)
from kg.ontology.record_json import difference
from kg.ontology.records import (
    Box,
    CatalogEntry,
    Evidence,
    LeaderboardName,
    Origin,
    Paper,
    PaperRecord,
    Result,
)
from kg.ontology.registry.metrics import metric_direction, metric_kind
from kg.ontology.terms import Triple, describe, digest, is_iri, join_items, triple_text, writable

PDF_FRAGMENTS = URIRef("http://tools.ietf.org/rfc/rfc3778")
PATH, LINES, NAMES = " > ", "\n", "; "
"""The separators of header paths, of sentences and of short items."""


@dataclass(frozen=True)
class Part:
    """One of a paper's records: the extracted one, or that of one imported source."""

    received: PaperRecord
    stored: PaperRecord
    """With the corrections applied, and the metadata that all of the paper's records give."""
    time: datetime | None = None


def tidy(record: PaperRecord) -> PaperRecord:
    """With a sorted catalogue that has each leaderboard named, and one spelling of each name."""
    record = writable(record)
    entries = sorted(set(record.catalog), key=entry_order)
    spellings = {entry.leaderboard.folded(): entry.leaderboard for entry in reversed(entries)}
    for item in (*record.leaderboards, *record.results):
        if item.leaderboard.folded() not in spellings:
            spellings[item.leaderboard.folded()] = item.leaderboard
            entries.append(entry_for(item.leaderboard, "discovered"))

    def respelled(item: Any) -> Any:
        name = spellings[item.leaderboard.folded()]
        return item if name == item.leaderboard else replace(item, **name._asdict())

    return replace(
        record,
        leaderboards=tuple(map(respelled, record.leaderboards)),
        results=tuple(map(respelled, record.results)),
        catalog=tuple(sorted(entries, key=entry_order)),
    )


def entry_order(entry: CatalogEntry) -> tuple[object, ...]:
    return entry.leaderboard, repr(entry)


def entry_for(name: LeaderboardName, origin: Origin) -> CatalogEntry:
    """An entry with what the name of its metric tells."""
    return CatalogEntry(
        **name._asdict(),
        direction=metric_direction(name.metric),
        metric_kind=metric_kind(name.metric),
        origin=origin,
    )


def paper_triples(paper: URIRef, parts: Sequence[Part], iris: Iris) -> list[Triple]:
    """The whole graph of a paper. Its digest comes last, and so marks it as complete."""
    triples = list(_paper(paper, parts[0].stored.paper))
    for part in parts:
        triples += _record(paper, part, iris)
    lines = {triple_text(triple): triple for triple in triples}
    timeless = sorted(line for line, triple in lines.items() if triple[1] is not PROV.endedAtTime)
    return [*lines.values(), (paper, KG.digest, Literal(digest(*timeless, length=32)))]


def model_triples(record: PaperRecord, iris: Iris) -> Iterator[Triple]:
    """The models that other papers may name too, which stand in the catalogue graph."""
    for name, citation in {(r.model, r.citation) for r in record.results}:
        if name and (shared := shared_citation(name, citation)):
            yield from describe(
                iris.shared_model(name, shared), {RDFS.label: name, RDF.type: KG.Model}
            )


def score_iris(paper: str, record: PaperRecord) -> list[URIRef]:
    """One for each result. It depends on the cell, so a corrected score keeps its IRI."""
    seen: Counter[str] = Counter()
    found = []
    for result in record.results:
        if cell := result.evidence:
            place: object = (cell.page, cell.table, cell.row, cell.column, cell.sentence)
        else:
            conditions = sorted(result.conditions.items())
            place = (tuple(result.leaderboard.folded()), result.model, result.split, conditions)
        key = digest(import_source(record), ascii(place))
        seen[key] += 1
        found.append(URIRef(f"{paper}/score/{key}" + (f"-{seen[key]}" if seen[key] > 1 else "")))
    return found


def paper_url(paper: Paper) -> str | None:
    if paper.arxiv_id:
        return f"https://arxiv.org/abs/{paper.arxiv_id}"
    return paper.url or (f"https://doi.org/{paper.doi}" if paper.doi else None)


def _links(*urls: str | None) -> list[URIRef]:
    return [URIRef(url) for url in urls if url and re.match("https?://", url) and is_iri(url)]


def _issued(text: str | None) -> Literal | None:
    """The first day that a date may mean, so that dates of any precision can be compared."""
    if not re.fullmatch(r"[12]\d{3}(-\d\d){0,2}", text or "", re.ASCII):
        return None
    try:
        day = date.fromisoformat(f"{text}-01-01"[:10])
    except ValueError:
        return None
    return Literal(day.isoformat(), datatype=XSD.date)


def _box(box: Box | None) -> str | None:
    return " ".join(repr(float(edge)) for edge in box) if box else None


def _paper(node: URIRef, paper: Paper) -> Iterator[Triple]:
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Paper,
        DCTERMS.title: paper.title,
        RDFS.label: paper.title or paper.arxiv_id or paper.doi or paper.url or "(no title)",
        KG.author: paper.authors,
        KG.authorList: join_items(paper.authors, NAMES),
        KG.date: paper.date,
        KG.earliestDay: _issued(paper.date),
        FABIO.hasArXivId: paper.arxiv_id,
        KG.arxivVersion: paper.arxiv_version,
        PRISM.doi: paper.doi,
        KG.venue: paper.venue,
        KG.url: paper.url,
        KG.webPage: _links(paper_url(paper)),
        KG.code: _links(*paper.code_urls),
        KG.codeList: join_items(paper.code_urls, LINES),
        KG.sha256: paper.sha256,
        KG.matchKey: match_keys(paper),
    }
    return describe(node, properties)


def _record(paper: URIRef, part: Part, iris: Iris) -> Iterator[Triple]:
    record, source = part.stored, import_source(part.received)
    node = URIRef(f"{paper}/record/" + ("extracted" if source is None else f"from/{slug(source)}"))
    run = URIRef(f"{node}/run") if record.run else None
    yield from describe(
        node,
        {
            RDF.type: KG.Record,
            KG.about: paper,
            KG.source: record.source,
            KG.warnings: join_items(record.warnings, LINES),
            KG.usesEntry: [iris.entry(entry) for entry in record.catalog],
            KG.asReceived: difference(part.received, record),
            PROV.wasGeneratedBy: run,
        },
    )
    if run and record.run:
        software, model = record.run.software, record.run.model
        yield from describe(run, {RDF.type: KG.Run, KG.software: software, KG.modelDigest: model})
        yield from describe(run, {PROV.used: paper, PROV.endedAtTime: part.time})
    for position, board in enumerate(record.leaderboards):
        entry, leaderboard = URIRef(f"{node}/board/{position}"), iris.leaderboard(board.leaderboard)
        yield from describe(paper, {KG.competesOn: leaderboard})
        yield node, KG.hasParticipation, entry
        yield from describe(entry, {RDF.type: KG.Participation, KG.participatesIn: leaderboard})
        yield from describe(
            entry, {KG.known: board.known, KG.confidence: board.confidence, KG.position: position}
        )
    yield from _links_elsewhere(node, paper, record, iris)
    scores = score_iris(paper, record)
    for position, (score, result) in enumerate(zip(scores, record.results, strict=True)):
        yield node, KG.hasScore, score
        yield from describe(score, {KG.paper: paper, KG.position: position})
        yield from _score(score, paper, result, iris)


def _links_elsewhere(
    record_node: URIRef, paper: URIRef, record: PaperRecord, iris: Iris
) -> Iterator[Triple]:
    for position, link in enumerate(record.links):
        node = URIRef(f"{record_node}/link/{position}")
        yield record_node, KG.hasLink, node
        yield from describe(node, {RDF.type: KG.Link, KG.position: position})
        yield from describe(
            node, {KG.linkKind: link.kind, KG.linkName: link.name, KG.url: link.iri}
        )
        if link.kind == "model":
            citations = [r.citation for r in record.results if r.model == link.name]
            things = [_model_iri(paper, link.name, citation, iris) for citation in citations]
        else:
            things = [paper if link.kind == "paper" else getattr(iris, link.kind)(link.name)]
        for thing in things:
            yield from describe(thing, {RDFS.seeAlso: _links(link.iri)})


def _score(node: URIRef, paper: URIRef, result: Result, iris: Iris) -> Iterator[Triple]:
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Score,
        KG.leaderboard: iris.leaderboard(result.leaderboard),
        KG.measuredBy: iris.metric(result.metric),
        KG.value: result.value,
        KG.printed: result.printed,
        KG.spread: result.spread,
        KG.unit: result.unit,
        KG.modelName: result.model,
        KG.citation: result.citation,
        KG.role: ROLES[result.role],
        KG.kind: KINDS[result.kind],
        KG.split: SPLITS[result.split] if result.split else None,
        KG.conditions: conditions_text(result.conditions),
        KG.known: result.known,
        KG.confidence: result.confidence,
        KG.reviewed: result.reviewed,
        KG.reasons: join_items(result.reasons, LINES),
        KG.importedFrom: result.imported_from,
        PROV.hadPrimarySource: _links(result.imported_from),
    }
    yield from describe(node, properties)
    if result.model:
        model = _model_iri(paper, result.model, result.citation, iris)
        yield node, KG.model, model
        if not shared_citation(result.model, result.citation):
            yield from describe(model, {RDF.type: KG.Model, RDFS.label: result.model})
    for name, value in result.conditions.items():
        condition = URIRef(f"{paper}/condition/{digest(ascii((name, value)))}")
        yield node, KG.condition, condition
        yield from describe(
            condition, {RDF.type: KG.Condition, KG.conditionName: name, KG.conditionValue: value}
        )
    if result.evidence:
        evidence = URIRef(f"{node}/evidence")
        yield node, KG.evidence, evidence
        yield from _evidence(evidence, paper, result.evidence)
        yield from _selectors(evidence, result.evidence, result.printed)


def _model_iri(paper: URIRef, name: str, citation: str | None, iris: Iris) -> URIRef:
    if shared := shared_citation(name, citation):
        return iris.shared_model(name, shared)
    return URIRef(f"{paper}/model/{slug(name)}" + (f"/{slug(citation)}" if citation else ""))


def _evidence(node: URIRef, paper: URIRef, cell: Evidence) -> Iterator[Triple]:
    properties: dict[URIRef, Any] = {
        RDF.type: KG.Evidence,
        OA.hasSource: paper,
        KG.page: cell.page,
        KG.row: join_items(cell.row, PATH),
        KG.column: join_items(cell.column, PATH),
        KG.box: _box(cell.box),
        KG.bold: cell.bold,
        KG.ocr: cell.ocr or None,
        KG.notes: join_items(cell.notes, LINES),
        KG.sentence: cell.sentence,
    }
    yield from describe(node, properties)
    if (cell.table, cell.caption, cell.table_box) != (None, None, None):
        table = _table(paper, cell.table, cell.caption, _box(cell.table_box))
        yield node, KG.table, table[0][0]
        yield from table


@lru_cache(maxsize=64)
def _table(paper: URIRef, *about: str | None) -> list[Triple]:
    properties: dict[URIRef, Any] = {RDF.type: KG.Table, DCTERMS.isPartOf: paper}
    properties.update(zip((RDFS.label, KG.caption, KG.box), about, strict=True))
    return list(describe(URIRef(f"{paper}/table/{digest(ascii(about))}"), properties))


def _selectors(evidence: URIRef, cell: Evidence, printed: str) -> Iterator[Triple]:
    """The same place in the terms of Web Annotation: a page, refined by the quoted text."""
    quote = URIRef(f"{evidence}/quote")
    yield from describe(quote, {RDF.type: OA.TextQuoteSelector, OA.exact: printed})
    if cell.page is None:
        yield evidence, OA.hasSelector, quote
        return
    page = URIRef(f"{evidence}/page")
    yield evidence, OA.hasSelector, page
    yield from describe(page, {RDF.type: OA.FragmentSelector, RDF.value: f"page={cell.page}"})
    yield from describe(page, {DCTERMS.conformsTo: PDF_FRAGMENTS, OA.refinedBy: quote})
