"""The tables that each reader finds in the benchmark's PDFs."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

from benchmarks.tables.records import Captioned, Papers, captioned, group_by_caption
from benchmarks.tables.scoring import shared_numbers
from kg.extract.readers import read_document
from kg.extract.readers.tables.grid import Grid, GridCell
from kg.extract.readers.tables.structure import build_table
from kg.ontology.errors import UnreadablePaperError

# `areas:` hands the peer the boxes between a page's horizontal rules. The rest are the vertical
# and horizontal strategy and `min_words_vertical`, or Camelot's flavor and `row_tol`.
_STRATEGIES = ("lines,lines,3", "text,text,3", "areas:text,text,3", "areas:text,text,2")
PEER_SETTINGS = {
    "pdfplumber": _STRATEGIES,
    "pymupdf": _STRATEGIES,
    "camelot": ("stream,2", "network", "areas:network", "areas:stream,2", "areas:stream,5"),
}
BEST_SETTINGS = {
    "pdfplumber": "areas:text,text,3",
    "pymupdf": "areas:text,text,3",
    "camelot": "areas:stream,2",
}


def read_ours(truth: Papers) -> Papers:
    papers: Papers = {}
    for pdf in truth:
        try:
            groups = group_by_caption(read_document(Path(pdf)).tables)
        except UnreadablePaperError:
            groups = []
        papers[pdf] = [captioned(tables, tables[0].page or 0) for tables in groups]
    return papers


def read_peer(peer: str, setting: str, truth: Papers, python: str, cache: Path) -> Papers:
    """A peer's grids, with our header paths, and with captions taken from the truth."""
    if not cache.exists():
        pages = cache.with_suffix(".pages")
        pages.write_text(json.dumps({pdf: sorted({t.page for t in truth[pdf]}) for pdf in truth}))
        script = Path(__file__).with_name("peer_grids.py")
        subprocess.run([python, "-I", script, peer, setting, pages, cache], check=True)
    grids = json.loads(cache.read_text())
    return {
        pdf: _with_true_captions([_structured(*grid) for grid in grids.get(pdf, [])], tables)
        for pdf, tables in truth.items()
    }


def _structured(page: int, cells: list[tuple[int, int, str, bool]]) -> Captioned:
    placed = tuple(
        GridCell(text=text, row=row, column=column, bold=((0, len(text)),) if bold else ())
        for row, column, text, bold in cells
    )
    return captioned([build_table(Grid(label="Table", caption="", cells=placed))], page)


def _with_true_captions(found: list[Captioned], truth: list[Captioned]) -> list[Captioned]:
    """Gives each grid to the true table that shares most numbers with it, and drops the others."""
    tables: dict[int, Captioned] = {}
    for grid in found:
        shared = [shared_numbers(true, grid) * (true.page == grid.page) for true in truth]
        if max(shared):
            best = shared.index(max(shared))
            tables.setdefault(best, replace(truth[best], values=[])).values += grid.values
    return list(tables.values())
