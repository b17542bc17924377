"""Keeps what was pulled and what was extracted apart in the local store."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kg.loaders.orkg.model_labels import model_label
from kg.loaders.orkg.projection import leaderboard_names
from kg.loaders.orkg.pull import Pulled
from kg.loaders.orkg.vocabulary import Name, label_key
from kg.ontology.rdf.parts import Part
from kg.ontology.records import Link, Paper, PaperRecord, Result
from kg.ontology.records.identity import import_source, match_keys, merge_papers, same_paper


def records_to_sync(
    papers: Iterable[Sequence[Part]],
) -> tuple[list[PaperRecord], dict[Paper, Paper]]:
    """The corrected records, and `Request.as_read` for them.

    They lack the code links that the store took over from imports.
    """
    records, as_read = [], {}
    for parts in papers:
        for part in parts:
            read = part.received.paper
            others = {url for p in parts if p is not part for url in p.received.paper.code_urls}
            others -= set(read.code_urls)
            own = tuple(url for url in part.stored.paper.code_urls if url not in others)
            paper = replace(part.stored.paper, code_urls=own)
            records.append(replace(part.stored, paper=paper))
            is_changed = _details(paper) != _details(
                merge_papers([p.received.paper for p in parts])
            )
            if is_changed and import_source(part.received) is None:
                as_read[paper] = read
    return records, as_read


def _details(paper: Paper) -> object:
    return paper.title, paper.date, paper.authors


@dataclass
class StoreUpdate:
    add: list[PaperRecord] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    """The IRIs of papers whose pulled record goes."""
    results: int = 0
    """Of those that were pulled, how many the store will hold as imported."""
    already_extracted: int = 0
    """How many it has as extracted results, which a sync most likely sent."""


@dataclass
class _Slot:
    """One paper, as the store has it and as ORKG has it, there perhaps more than once."""

    paper: Paper
    iri: str | None = None
    earlier: PaperRecord | None = None
    extracted: set[object] = field(default_factory=set)
    arriving: list[PaperRecord] = field(default_factory=list)


def store_update(pulled: Pulled, stored: Mapping[str, Sequence[Part]]) -> StoreUpdate:
    """What makes the store mirror ORKG within the pull's scope. `stored` goes by paper IRI."""
    slots = [_slot(iri, parts, pulled.source) for iri, parts in stored.items() if parts]
    _assign(pulled.records, slots)
    update = StoreUpdate()
    for slot in slots:
        arriving = {_row(r, slot.paper): r for record in slot.arriving for r in record.results}
        new = [result for row, result in arriving.items() if row not in slot.extracted]
        update.results += len(new)
        update.already_extracted += len(arriving) - len(new)
        earlier = slot.earlier.results if slot.earlier else ()
        kept = [
            result
            for result in earlier
            if not pulled.covers(result) and _row(result, slot.paper) not in arriving
        ]
        if slot.earlier and slot.iri and not kept and not new:
            update.remove.append(slot.iri)
        elif new or len(kept) < len(earlier):
            update.add.append(_merged(slot, kept, new, pulled.source))
    return update


def _slot(iri: str, parts: Sequence[Part], source: str) -> _Slot:
    slot = _Slot(parts[0].stored.paper, iri)
    for part in parts:
        if import_source(part.received) == source:
            slot.earlier = part.received
        elif import_source(part.received) is None:
            slot.extracted = {_row(result, slot.paper) for result in part.stored.results}
    return slot


def _assign(records: list[PaperRecord], slots: list[_Slot]) -> None:
    by_key: dict[str, list[_Slot]] = defaultdict(list)

    def index(slot: _Slot) -> None:
        for key in match_keys(slot.paper):
            by_key[key].append(slot)

    for known in slots:
        index(known)
    for record in records:
        near = (slot for key in match_keys(record.paper) for slot in by_key[key])
        slot = next((slot for slot in near if same_paper(record.paper, slot.paper)), None)
        if slot is None:
            slots.append(slot := _Slot(record.paper))
            index(slot)
        slot.arriving.append(record)


def _row(result: Result, paper: Paper) -> object:
    return result.leaderboard.folded(), label_key(model_label(result, paper) or ""), result.value


def _merged(slot: _Slot, kept: list[Result], new: list[Result], source: str) -> PaperRecord:
    records = slot.arriving + ([slot.earlier] if slot.earlier and kept else [])
    results = sorted(kept + new, key=lambda r: (r.leaderboard, r.model or "", r.value, r.printed))
    paper = merge_papers([record.paper for record in records])
    named = {name.key for result in results for name in leaderboard_names(result)}
    named |= {Name("model", model_label(result, paper) or "").key for result in results}
    links: set[Link] = {
        link
        for record in records
        for link in record.links
        if link.kind == "paper" or Name(link.kind, link.name).key in named
    }
    return PaperRecord(
        source=source,
        paper=paper,
        results=tuple(results),
        links=tuple(sorted(links, key=lambda link: (link.kind, link.name, link.iri))),
    )
