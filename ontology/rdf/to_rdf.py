"""Records as the triples of a paper's graph. `from_rdf` is the inverse."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from rdflib import Literal

from kg.ontology.rdf import namespaces
from kg.ontology.rdf.iris import Iris, slug
from kg.ontology.rdf.namespaces import KINDS, ROLES, SPLITS, XSD, Node
from kg.ontology.rdf.parts import Part
from kg.ontology.rdf.terms import Line, digest, is_iri, join_items, lines_about, node, value_text
from kg.ontology.records import Box, Evidence, LeaderboardName, Listing, Paper, PaperRecord, Result
from kg.ontology.records.conditions import conditions_text
from kg.ontology.records.identity import import_source, match_keys, shared_citation
from kg.ontology.records.serialization import tables_text

PATH, LINES, NAMES, PARTS = " > ", "\n", "; ", " | "
"""The separators of header paths, of sentences, of short items and of a leaderboard's names."""

DCTERMS, FABIO, KG, OA, PRISM, PROV, RDF, RDFS = (
    getattr(namespaces, name).written
    for name in ("DCTERMS", "FABIO", "KG", "OA", "PRISM", "PROV", "RDF", "RDFS")
)
_PDF_FRAGMENTS = node("http://tools.ietf.org/rfc/rfc3778")
_WORDS = {word: node(term) for terms in (ROLES, KINDS, SPLITS) for word, term in terms.items()}


class PaperGraph:
    """The graph of a paper. Two versions are compared without writing out what they share."""

    def __init__(self, paper: str, parts: Sequence[Part], whole: str, iris: Iris) -> None:
        """`whole` is the paper's digest."""
        self.paper, self.parts, self.whole, self._iris = str(paper), parts, whole, iris
        self.scores = [score_iris(paper, part.stored) for part in parts]
        self._node = node(paper)

    def lines(self) -> Iterator[Line]:
        """The digest comes last, and so marks the graph as complete."""
        yield from self._frame()
        for score, result in self._results().items():
            yield from self._score(score, result)
        yield self._mark()

    def changes_since(self, old: "PaperGraph") -> tuple[list[Line], list[Line]]:
        """The lines to remove, and those to add."""
        before, after = {*old._frame(), old._mark()}, {*self._frame(), self._mark()}
        were, are = old._results(), self._results()
        for score in were.keys() | are.keys():
            if (was := were.get(score)) != (now := are.get(score)):
                before.update(old._score(score, was) if was else ())
                after.update(self._score(score, now) if now else ())
        return list(before - after), list(after - before)

    def _mark(self) -> Line:
        return f"{self._node} {KG.digest} {value_text(self.whole)}"

    def _results(self) -> dict[str, Result]:
        return {
            score: result
            for scores, part in zip(self.scores, self.parts, strict=True)
            for score, result in zip(scores, part.stored.results, strict=True)
        }

    def _frame(self) -> list[Line]:
        """All but what each score says of itself."""
        lines = _paper(self._node, self.parts[0].stored.paper)
        for part, scores in zip(self.parts, self.scores, strict=True):
            lines += self._record(part, scores)
        lines += self._shared([result for part in self.parts for result in part.stored.results])
        return list(dict.fromkeys(lines))

    def _record(self, part: Part, scores: Sequence[str]) -> Iterator[Line]:
        record, source = part.stored, import_source(part.received)
        iri = f"{self.paper}/record/" + ("extracted" if source is None else f"from/{slug(source)}")
        this, run = node(iri), node(f"{iri}/run")
        properties: dict[str, Any] = {
            RDF.type: KG.Record,
            KG.about: self._node,
            KG.source: record.source,
            KG.warnings: join_items(record.warnings, LINES),
            KG.usesEntry: [node(self._iris.entry(entry)) for entry in record.catalog],
            KG.asReceived: part.changes,
            KG.tableReadings: tables_text(record.tables),
            PROV.wasGeneratedBy: record.run and run,
        }
        yield from lines_about(this, properties)
        if record.run:
            yield from lines_about(run, {RDF.type: KG.Run, KG.software: record.run.software})
            yield from lines_about(run, {KG.modelDigest: record.run.model, PROV.used: self._node})
            yield from lines_about(run, {PROV.endedAtTime: part.time})
        for position, board in enumerate(record.leaderboards):
            entry, leaderboard = (
                f"<{iri}/board/{position}>",
                _board(self._iris, board.leaderboard)[0],
            )
            yield f"{self._node} {KG.competesOn} {leaderboard}"
            yield f"{this} {KG.hasParticipation} {entry}"
            properties = {
                RDF.type: KG.Participation,
                KG.participatesIn: leaderboard,
                KG.known: board.known,
                KG.confidence: board.confidence,
                KG.listedAs: listing_text(board.listed_as),
                KG.position: position,
            }
            yield from lines_about(entry, properties)
        yield from self._links_elsewhere(iri, record)
        for position, score in enumerate(scores):
            yield f"{this} {KG.hasScore} <{score}>"
            yield f"<{score}> {KG.position} {value_text(position)}"

    def _links_elsewhere(self, iri: str, record: PaperRecord) -> Iterator[Line]:
        for position, link in enumerate(record.links):
            this = f"<{iri}/link/{position}>"
            yield f"<{iri}> {KG.hasLink} {this}"
            yield from lines_about(this, {RDF.type: KG.Link, KG.position: position})
            yield from lines_about(
                this, {KG.linkKind: link.kind, KG.linkName: link.name, KG.url: link.iri}
            )
            if link.kind == "model":
                citations = [r.citation for r in record.results if r.model == link.name]
                things = [self._iris.model(self.paper, link.name, cited) for cited in citations]
            elif link.kind == "paper":
                things = [self._iris.under(self.paper.removeprefix(self._iris.base))]
            else:
                things = [getattr(self._iris, link.kind)(link.name)]
            for thing in things:
                yield from lines_about(node(thing), {RDFS.seeAlso: _links(link.iri)})

    def _shared(self, results: Sequence[Result]) -> Iterator[Line]:
        """The paper's own models, its conditions and its tables."""
        for name, citation in dict.fromkeys((r.model, r.citation) for r in results):
            if name and not shared_citation(name, citation):
                model = _model(self._iris, self.paper, name, citation)
                yield from lines_about(model, {RDF.type: KG.Model, RDFS.label: name})
        for name, value in dict.fromkeys(pair for r in results for pair in r.conditions.items()):
            said = {RDF.type: KG.Condition, KG.conditionName: name, KG.conditionValue: value}
            yield from lines_about(_condition(self.paper, name, value), said)
        cells = (result.evidence for result in results if result.evidence)
        for label, caption, box in dict.fromkeys((c.table, c.caption, c.table_box) for c in cells):
            if table := _table(self.paper, label, caption, box):
                yield from lines_about(table, {RDF.type: KG.Table, DCTERMS.isPartOf: self._node})
                yield from lines_about(
                    table, {RDFS.label: label, KG.caption: caption, KG.box: _box(box)}
                )

    def _score(self, score: str, result: Result) -> list[Line]:
        leaderboard, metric = _board(self._iris, result.leaderboard)
        model = result.model and _model(self._iris, self.paper, result.model, result.citation)
        properties: dict[str, Any] = {
            RDF.type: KG.Score,
            KG.paper: self._node,
            KG.leaderboard: leaderboard,
            KG.measuredBy: metric,
            KG.value: result.value,
            KG.printed: result.printed,
            KG.spread: result.spread,
            KG.unit: result.unit,
            KG.model: model or None,
            KG.modelName: result.model,
            KG.citation: result.citation,
            KG.role: _WORDS[result.role],
            KG.kind: _WORDS[result.kind],
            KG.split: result.split and _WORDS[result.split],
            KG.condition: [_condition(self.paper, *pair) for pair in result.conditions.items()],
            KG.conditions: conditions_text(result.conditions),
            KG.known: result.known,
            KG.listedAs: listing_text(result.listed_as),
            KG.confidence: result.confidence,
            KG.reviewed: result.reviewed,
            KG.reasons: join_items(result.reasons, LINES),
            KG.importedFrom: result.imported_from,
            PROV.hadPrimarySource: _links(result.imported_from),
            KG.evidence: result.evidence and Node(f"<{score}/evidence>"),
        }
        lines = lines_about(f"<{score}>", properties)
        if result.evidence:
            lines += self._evidence(f"{score}/evidence", result.evidence)
            lines += _selectors(f"{score}/evidence", result.evidence, result.printed)
        return lines

    def _evidence(self, iri: str, cell: Evidence) -> list[Line]:
        properties: dict[str, Any] = {
            RDF.type: KG.Evidence,
            OA.hasSource: self._node,
            KG.page: cell.page,
            KG.table: _table(self.paper, cell.table, cell.caption, cell.table_box),
            KG.row: join_items(cell.row, PATH),
            KG.column: join_items(cell.column, PATH),
            KG.box: _box(cell.box),
            KG.bold: cell.bold,
            KG.notes: join_items(cell.notes, LINES),
            KG.sentence: cell.sentence,
            KG.ocr: cell.ocr or None,
        }
        return lines_about(f"<{iri}>", properties)


def score_iris(paper: str, record: PaperRecord) -> list[str]:
    """One for each result. It depends on the cell, so a corrected score keeps its IRI."""
    seen: Counter[str] = Counter()
    source, found = import_source(record), []
    for result in record.results:
        if cell := result.evidence:
            key = _cell_key(
                source, (cell.page, cell.table, tuple(cell.row), tuple(cell.column), cell.sentence)
            )
        else:
            conditions = sorted(result.conditions.items())
            place = (tuple(result.leaderboard.folded()), result.model, result.split, conditions)
            key = digest(source, ascii(place))
        seen[key] += 1
        found.append(f"{paper}/score/{key}" + (f"-{seen[key]}" if seen[key] > 1 else ""))
    return found


@lru_cache(maxsize=1 << 13)
def _cell_key(source: str | None, place: tuple[object, ...]) -> str:
    return digest(source, ascii(place))


def paper_url(paper: Paper) -> str | None:
    if paper.arxiv_id:
        return f"https://arxiv.org/abs/{paper.arxiv_id}"
    return paper.url or (f"https://doi.org/{paper.doi}" if paper.doi else None)


def paper_label(paper: Paper) -> str:
    return paper.title or paper.arxiv_id or paper.doi or paper.url or "(no title)"


@lru_cache(maxsize=4096)
def is_web_link(url: str | None) -> bool:
    return bool(url and re.match("https?://", url) and is_iri(url))


def listing_text(listing: Listing | None) -> str | None:
    return join_items(listing.leaderboard, PARTS) if listing else None


def _links(*urls: str | None) -> list[Node]:
    return [node(url) for url in urls if url and is_web_link(url)]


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
    return " ".join([repr(float(edge)) for edge in box]) if box else None


def _paper(this: Node, paper: Paper) -> list[Line]:
    properties: dict[str, Any] = {
        RDF.type: KG.Paper,
        DCTERMS.title: paper.title,
        RDFS.label: paper_label(paper),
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
    return lines_about(this, properties)


@lru_cache(maxsize=4096)
def _board(iris: Iris, name: LeaderboardName) -> tuple[Node, Node]:
    return node(iris.leaderboard(name)), node(iris.metric(name.metric))


@lru_cache(maxsize=1024)
def _model(iris: Iris, paper: str, name: str, citation: str | None) -> Node:
    return node(iris.model(paper, name, citation))


@lru_cache(maxsize=1024)
def _condition(paper: str, name: str, value: str) -> Node:
    return Node(f"<{paper}/condition/{digest(ascii((name, value)))}>")


@lru_cache(maxsize=64)
def _table(paper: str, label: str | None, caption: str | None, box: Box | None) -> Node | None:
    if (about := (label, caption, _box(box))) == (None, None, None):
        return None
    return Node(f"<{paper}/table/{digest(ascii(about))}>")


def _selectors(evidence: str, cell: Evidence, printed: str) -> list[Line]:
    """The same place in the terms of Web Annotation: a page, refined by the quoted text."""
    quote, page = Node(f"<{evidence}/quote>"), Node(f"<{evidence}/page>")
    lines = lines_about(quote, {RDF.type: OA.TextQuoteSelector, OA.exact: printed})
    if cell.page is None:
        return [*lines, f"<{evidence}> {OA.hasSelector} {quote}"]
    properties = {
        RDF.type: OA.FragmentSelector,
        RDF.value: f"page={cell.page}",
        DCTERMS.conformsTo: _PDF_FRAGMENTS,
        OA.refinedBy: quote,
    }
    return [*lines, f"<{evidence}> {OA.hasSelector} {page}", *lines_about(page, properties)]
