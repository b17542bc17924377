"""The part of a page that shows a score in its table."""

from collections.abc import Iterable
from typing import NamedTuple

from kg.api.paper_files import PaperFiles
from kg.api.scores import NotFoundError
from kg.extract.document import Table
from kg.ontology.records import Box, Evidence, PaperRecord

MARGIN = 3.0
AROUND_A_LONE_BOX = (260.0, 70.0)
"""Sideways and upwards, in points, where the table's own box is not known."""
PIXELS_PER_POINT = 3.0


class Cutting(NamedTuple):
    page: int
    box: Box


def cutting_around(page: int, boxes: Iterable[Box]) -> Cutting:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    left, top = max(min(lefts) - MARGIN, 0), max(min(tops) - MARGIN, 0)
    edges = [round(edge, 1) for edge in (left, top, max(rights) + MARGIN, max(bottoms) + MARGIN)]
    return Cutting(page, (edges[0], edges[1], edges[2], edges[3]))


def table_cuttings(table: Table) -> list[Cutting]:
    """One for each page that the table is on. None for a table from LaTeX."""
    cuttings = []
    for page in sorted({c.page or table.page or 0 for c in table.cells if c.box} - {0}):
        boxes = [c.box for c in table.cells if c.box and (c.page or table.page) == page]
        boxes += [table.box] if table.box and table.page == page else []
        cuttings.append(cutting_around(page, boxes))
    return cuttings


def cutting_of(evidence: Evidence | None) -> Cutting | None:
    if evidence is None or evidence.page is None or evidence.box is None:
        return None
    (left, top, right, bottom), table = evidence.box, evidence.table_box
    # A table that runs over pages has the box of its first.
    if table and table[0] <= right and left <= table[2] and table[1] <= bottom and top <= table[3]:
        return cutting_around(evidence.page, [evidence.box, table])
    across, up = AROUND_A_LONE_BOX
    return cutting_around(evidence.page, [(left - across, top - up, right + across, bottom + up)])


def picture(
    files: PaperFiles, record: PaperRecord, page: int, box: Box | None, marks: Iterable[Box] = ()
) -> bytes:
    from kg.extract.readers.pdf import render_region

    if (path := files.pdf(record)) is None:
        raise NotFoundError(
            f"{record.source} is no PDF, or has moved or changed; name its folder with --papers"
        )
    return render_region(path, page, box, highlights=marks, margin=0, scale=PIXELS_PER_POINT)


def evidence_picture(files: PaperFiles, record: PaperRecord, evidence: Evidence | None) -> bytes:
    if (cutting := cutting_of(evidence)) is None or evidence is None or evidence.box is None:
        raise NotFoundError("this result has no place on a page of a PDF")
    return picture(files, record, *cutting, [evidence.box])
