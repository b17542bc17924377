"""Runs a peer on given pages and writes its grids as JSON.

    python peer_grids.py PEER SETTING PAGES.json GRIDS.json

It imports nothing of this project, so that the peers can live in an environment of their own.
"""

import json
import re
import sys
import warnings
from itertools import groupby
from pathlib import Path

_BOLD_FONT = re.compile(
    r"bold|black|heavy|demi|medi(?!um)|cmbx|cmb\d|cmmib|sfbx|TB$", re.IGNORECASE
)
MIN_RULE_WIDTH = 60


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


def pdfplumber_tables(path, page, setting, areas):
    vertical, horizontal, words = setting.split(",")
    options = {
        "vertical_strategy": vertical,
        "horizontal_strategy": horizontal,
        "min_words_vertical": int(words),
        "text_x_tolerance": 2 if vertical == "lines" else 5,
    }
    for area in areas:
        for table in (page.crop(area) if area else page).find_tables(options):
            yield table.extract(x_tolerance=1.5), [row.cells for row in table.rows]


def pymupdf_tables(path, page, setting, areas):
    import pymupdf

    vertical, horizontal, words = setting.split(",")
    with pymupdf.open(path) as document:
        for area in areas:
            found = document[page.page_number - 1].find_tables(
                clip=area,
                vertical_strategy=vertical,
                horizontal_strategy=horizontal,
                min_words_vertical=int(words),
            )
            for table in found.tables:
                yield table.extract(), [row.cells for row in table.rows]


def camelot_tables(path, page, setting, areas):
    import camelot

    flavor, _, row_tolerance = setting.partition(",")
    height = float(page.height)
    options = {"row_tol": int(row_tolerance)} if row_tolerance else {}
    if areas != [None]:
        options["table_areas"] = [f"{a[0]},{height - a[1]},{a[2]},{height - a[3]}" for a in areas]
    for table in camelot.read_pdf(path, pages=str(page.page_number), flavor=flavor, **options):
        boxes = [[(c.x1, height - c.y2, c.x2, height - c.y1) for c in row] for row in table.cells]
        yield table.data, boxes


PEERS = {"pdfplumber": pdfplumber_tables, "pymupdf": pymupdf_tables, "camelot": camelot_tables}


def _is_bold(box, digits):
    inside = [
        bold for x, y, bold in digits if box and box[0] <= x <= box[2] and box[1] <= y <= box[3]
    ]
    return bool(inside) and inside[0]


def page_grids(peer, setting, path, page):
    """Each table's cells as row, column, text and whether its first digit is bold."""
    areas = (setting.startswith("areas:") and ruled_areas(page)) or [None]
    digits = [
        (
            (c["x0"] + c["x1"]) / 2,
            (c["top"] + c["bottom"]) / 2,
            bool(_BOLD_FONT.search(c["fontname"])),
        )
        for c in page.chars
        if c["text"].isdigit()
    ]
    for texts, boxes in PEERS[peer](path, page, setting.removeprefix("areas:"), areas):
        rows = [(row, box) for row, box in zip(texts, boxes, strict=False) if any(row)]
        yield [
            (r, c, " ".join(text.split()), _is_bold(box, digits))
            for r, row in enumerate(rows)
            for c, (text, box) in enumerate(zip(*row, strict=False))
            if text
        ]


def main(peer, setting, pages_file, grids_file):
    import pdfplumber

    warnings.simplefilter("ignore")
    grids = {}
    for path, numbers in json.loads(Path(pages_file).read_text()).items():
        with pdfplumber.open(path, pages=numbers) as pdf:
            for page in pdf.pages:
                try:
                    found = list(page_grids(peer, setting, path, page))
                except Exception as error:  # A page on which a peer fails has no tables.
                    print(f"{path} p{page.page_number}: {error!r}", file=sys.stderr)
                    found = []
                grids.setdefault(path, []).extend((page.page_number, grid) for grid in found)
    Path(grids_file).write_text(json.dumps(grids))


if __name__ == "__main__":
    main(*sys.argv[1:])
