"""Runs peers on the pages listed on standard input, and appends their grids to a file.

    echo '[["paper.pdf", 7, ["camelot stream,2"]]]' | python peer_grids.py grids.jsonl

It imports nothing of this project, so that the peers can live in an environment of their own.
"""

import json
import re
import sys
import warnings
from bisect import bisect
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path

_BOLD_FONT = re.compile(
    r"bold|black|heavy|demi|medi(?!um)|cmbx|cmb\d|cmmib|sfbx|TB$", re.IGNORECASE
)
MIN_RULE_WIDTH = 60


@dataclass
class Cell:
    column: int
    text: str
    box: tuple
    columns: int = 1
    rows: int = 1


def ruled_areas(page):
    """The boxes between horizontal rules of equal ends, parted where a caption comes between."""
    captions = [word for word in page.extract_words() if word["text"].lower() == "table"]
    rules = sorted(
        (round(edge["x0"]), round(edge["x1"]), edge["top"])
        for edge in page.horizontal_edges
        if edge["width"] >= MIN_RULE_WIDTH
    )
    areas = []
    for (left, right), same in groupby(rules, lambda rule: rule[:2]):
        runs = [[]]
        for _, _, top in same:
            if runs[-1] and any(
                runs[-1][-1] < word["top"] < top and left - 150 < word["x0"] < right
                for word in captions
            ):
                runs.append([])
            runs[-1].append(top)
        areas += [(left - 1, r[0] - 1, right + 1, r[-1] + 1) for r in runs if r[-1] - r[0] > 15]
    areas = [a for a in areas if not any(a != b and _holds(b, a) for b in areas)]
    width, height = page.bbox[2:]
    return [(max(a[0], 0), max(a[1], 0), min(a[2], width), min(a[3], height)) for a in areas]


def _holds(outer, inner):
    return all(outer[i] <= inner[i] + 2 and outer[i + 2] >= inner[i + 2] - 2 for i in (0, 1))


def _with_spans(texts, boxes):
    """Rows of text, box and column span, where a missing box continues the cell to its left."""
    rows = []
    for row_texts, row_boxes in zip(texts, boxes, strict=False):
        rows.append([])
        for column, (text, box) in enumerate(zip(row_texts, row_boxes, strict=False)):
            if box:
                rows[-1].append(Cell(column, text or "", tuple(box)))
            elif rows[-1]:
                rows[-1][-1].columns += 1
    return rows


def _strategies(setting):
    vertical, horizontal, words = setting.split(",")
    return {
        "vertical_strategy": vertical,
        "horizontal_strategy": horizontal,
        "min_words_vertical": int(words),
    }


def pdfplumber_tables(path, page, setting, areas):
    options = _strategies(setting) | {"text_x_tolerance": 5 if "text" in setting else 2}
    for area in areas:
        for table in (page.crop(area) if area else page).find_tables(options):
            yield _with_spans(table.extract(x_tolerance=1.5), [row.cells for row in table.rows])


def pymupdf_tables(path, page, setting, areas):
    import pymupdf

    if setting.startswith("layout"):
        options = dict.fromkeys(setting.split(",")[1:], True)
    else:
        options = _strategies(setting) | {"use_layout": False}
    with pymupdf.open(path) as document:
        for area in areas:
            for table in document[page.page_number - 1].find_tables(clip=area, **options).tables:
                if table.placements:
                    yield _placed(table.placements)
                else:
                    yield _with_spans(table.extract(), [row.cells for row in table.rows])


def _placed(placements):
    """PyMuPDF lists a row's cells as HTML does, without those that reach down into it."""
    rows, taken = [], set()
    for r, placed in enumerate(placements):
        rows.append([])
        column = 0
        for cell in placed:
            while (r, column) in taken:
                column += 1
            taken.update(product(range(r, r + cell.rowspan), range(column, column + cell.colspan)))
            if cell.bbox:
                rows[-1].append(Cell(column, cell.text, cell.bbox, cell.colspan, cell.rowspan))
    return rows


def camelot_tables(path, page, setting, areas):
    import camelot

    flavor, _, row_tolerance = setting.removesuffix(",split").partition(",")
    height = float(page.height)
    options = {"row_tol": int(row_tolerance)} if row_tolerance else {}
    options["split_text"] = setting.endswith(",split")
    if areas != [None]:
        options["table_areas"] = [f"{a[0]},{height - a[1]},{a[2]},{height - a[3]}" for a in areas]
    for table in camelot.read_pdf(path, pages=str(page.page_number), flavor=flavor, **options):
        boxes = [[(c.x1, height - c.y2, c.x2, height - c.y1) for c in row] for row in table.cells]
        yield _with_spans(table.data, boxes)


PEERS = {"pdfplumber": pdfplumber_tables, "pymupdf": pymupdf_tables, "camelot": camelot_tables}


def _is_bold(cell, digits):
    """Whether a cell's first digit is set in a bold font."""
    left, top, right, bottom = cell.box
    inside = (bold for x, y, bold in digits if left <= x <= right and top <= y <= bottom)
    return next(inside, None) is not None


def _rules(rows, edges):
    """The page's horizontal rules, each by the row beneath it and its first and last column."""
    middles = [min((cell.box[1] + cell.box[3]) / 2 for cell in row) for row in rows]
    rules = set()
    for edge in edges:
        row = bisect(middles, edge["top"])
        if 0 < row < len(rows):
            covered = [
                cell.column
                for cell in max(rows, key=len)
                if edge["x0"] <= (cell.box[0] + cell.box[2]) / 2 <= edge["x1"]
            ]
            rules.update([(row, covered[0], covered[-1])] if covered else [])
    return sorted(rules)


def page_grids(reader, path, page):
    peer, setting = reader.split()
    areas = (setting.startswith("areas:") and ruled_areas(page)) or [None]
    digits = [
        ((c["x0"] + c["x1"]) / 2, (c["top"] + c["bottom"]) / 2, _BOLD_FONT.search(c["fontname"]))
        for c in page.chars
        if c["text"].isdigit()
    ]
    for rows in PEERS[peer](path, page, setting.removeprefix("areas:"), areas):
        rows = [row for row in rows if any(cell.text.strip() for cell in row)]
        cells = [
            (r, c.column, c.rows, c.columns, " ".join(c.text.split()), _is_bold(c, digits))
            for r, row in enumerate(rows)
            for c in row
            if c.text.strip()
        ]
        yield {"cells": cells, "rules": _rules(rows, page.horizontal_edges)}


def main():
    import pdfplumber

    warnings.simplefilter("ignore")
    with Path(sys.argv[1]).open("a", encoding="utf-8") as output:
        for path, number, readers in json.load(sys.stdin):
            with pdfplumber.open(path, pages=[number]) as pdf:
                for reader in readers:
                    try:
                        grids = list(page_grids(reader, path, pdf.pages[0]))
                    except Exception as error:  # A page on which a peer fails has no tables.
                        print(f"{reader}, {path} p{number}: {error!r}", file=sys.stderr)
                        grids = []
                    print(json.dumps([reader, path, number, grids]), file=output, flush=True)


if __name__ == "__main__":
    main()
