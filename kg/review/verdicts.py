"""A decision about single results, as verdicts on all that their cells hold."""

from collections.abc import Sequence
from dataclasses import replace

from kg.api.scores import ConflictError, Score, StoredPaper
from kg.ontology.corrections import Slot, Verdict, Verdicts
from kg.ontology.corrections.same_cell import same_cell
from kg.ontology.rdf.parts import Part
from kg.ontology.records import CatalogEntry, Result
from kg.ontology.records.identity import import_source


def verdicts(
    paper: StoredPaper,
    changes: Sequence[tuple[Score, Result | None]],
    entries: Sequence[CatalogEntry] = (),
) -> Verdicts:
    """Each score becomes the result beside it, or with None is rejected."""
    new = {id(score.judged): result for score, result in changes}
    cells = []
    for score, _ in changes:
        held = (r for slot in _slots_of(score.slot.cell, score.slots) for r in slot.results)
        results = filter(None, (new.get(id(result), result) for result in held))
        cells.append(Verdict(replace(score.slot.cell, reasons=()), tuple(results)))
    return _on_paper(paper, changes[0][0].part, cells, entries)


def addition(
    paper: StoredPaper, part: Part, new: Result, entries: Sequence[CatalogEntry]
) -> Verdicts:
    slots = _slots_of(new, paper.slots(part))
    held = [result for slot in slots for result in slot.results]
    if new.leaderboard.folded() in {result.leaderboard.folded() for result in held}:
        raise ConflictError("the cell already has a result on this leaderboard; correct it")
    return _on_paper(paper, part, [Verdict(slots[0].cell if slots else new, (*held, new))], entries)


def _slots_of(cell: Result, slots: Sequence[Slot]) -> list[Slot]:
    return [slots[n] for n in same_cell(cell, [slot.cell for slot in slots], same_file=True)]


def _on_paper(
    paper: StoredPaper, part: Part, cells: Sequence[Verdict], entries: Sequence[CatalogEntry]
) -> Verdicts:
    """They carry their leaderboards' entries, which a later extraction may not bring."""
    boards = {result.leaderboard.folded() for cell in cells for result in cell.results}
    offered = (*part.stored.catalog, *part.received.catalog, *entries)
    by_name = {entry.leaderboard.folded(): entry for entry in offered}
    return Verdicts(
        cells=tuple(cells),
        entries=tuple(entry for name, entry in by_name.items() if name in boards),
        sha256=paper.paper.sha256,
        source=import_source(part.received),
    )
