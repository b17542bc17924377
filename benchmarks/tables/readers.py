"""The tables that each reader finds in the benchmark's PDFs."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

from benchmarks.tables.records import Captioned, Papers, captioned, group_by_caption
from benchmarks.tables.scoring import shared_numbers
from kg.extract.readers import read_document
from kg.extract.readers.tables.grid import Grid, GridCell, Rule
from kg.extract.readers.tables.structure import build_table
from kg.ontology.support.errors import UnreadablePaperError

# `areas:` hands the peer the boxes between a page's horizontal rules. The rest are the vertical
# and horizontal strategy and `min_words_vertical`, Camelot's flavor, `row_tol` and `split_text`,
# or the switches of PyMuPDF's neural layout model.
PEER_SETTINGS = {
    "pdfplumber": ("lines,lines,3", "text,text,3", "areas:text,text,3", "areas:text,text,2"),
    "pymupdf": ("layout", "layout,union", "layout,union,refine", "areas:text,text,3"),
    "camelot": (
        "stream,2",
        "network",
        "areas:network",
        *(f"areas:stream,{rest}" for rest in ("2", "5", "7", "9", "2,split", "7,split")),
    ),
}
BEST_SETTINGS = {
    "pdfplumber": "areas:text,text,2",
    "pymupdf": "layout,union,refine",
    "camelot": "areas:stream,7",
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


def read_peers(readers: list[str], truth: Papers, python: str, cache: Path) -> dict[str, Papers]:
    """For each `peer setting`, its grids with our header paths and with the true captions."""
    pages = {pdf: sorted({table.page for table in tables}) for pdf, tables in truth.items()}
    grids = _cached_grids(cache)
    missing = [
        (pdf, page, lacking)
        for pdf, numbers in pages.items()
        for page in numbers
        if (lacking := [reader for reader in readers if (reader, pdf, page) not in grids])
    ]
    if missing:
        script = Path(__file__).with_name("peer_grids.py")
        command = [python, "-I", script, cache]
        subprocess.run(command, input=json.dumps(missing), text=True, check=True)
        grids = _cached_grids(cache)

    def tables(reader: str, pdf: str) -> list[Captioned]:
        found = [_structured(grid, n) for n in pages[pdf] for grid in grids[reader, pdf, n]]
        return _with_true_captions(found, truth[pdf])

    return {reader: {pdf: tables(reader, pdf) for pdf in truth} for reader in readers}


def _cached_grids(cache: Path) -> dict[tuple[str, str, int], list[dict]]:
    lines = cache.read_text(encoding="utf-8").splitlines() if cache.exists() else []
    return {(reader, pdf, page): grids for reader, pdf, page, grids in map(json.loads, lines)}


def _structured(grid: dict, page: int) -> Captioned:
    cells = tuple(
        GridCell(
            text=text,
            row=row,
            column=column,
            row_span=rows,
            column_span=columns,
            bold=((0, len(text)),) if bold else (),
        )
        for row, column, rows, columns, text, bold in grid["cells"]
    )
    rules = tuple(Rule(*rule) for rule in grid["rules"])
    return captioned([build_table(Grid(label="Table", caption="", cells=cells, rules=rules))], page)


def _with_true_captions(found: list[Captioned], truth: list[Captioned]) -> list[Captioned]:
    """Gives each grid to the true table that shares most numbers with it, and drops the others."""
    tables: dict[int, Captioned] = {}
    for grid in found:
        shared = [shared_numbers(true, grid) * (true.page == grid.page) for true in truth]
        if max(shared):
            best = shared.index(max(shared))
            tables.setdefault(best, replace(truth[best], values=[])).values += grid.values
    return list(tables.values())
