"""OCR against the originals: the pages with labelled main tables become pictures of 200 dpi.

python -m benchmarks.ocr PAPERS OUT [LABELS]

Prints how many values are read exactly, and writes original.jsonl and ocr.jsonl to OUT for scoring.
"""

import hashlib
import io
import json
import re
import sys
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

import psutil
import pypdfium2

from kg.batch.cache import Cache
from kg.extract.pipeline import Extractor
from kg.extract.readers import read_document
from kg.extract.readers.pdf.geometry import Rect
from kg.extract.settings import Settings

DPI = 200
LABELS = Path(__file__).parents[1] / "labels" / "complete.jsonl"


def write_scan(paper, pages, path):
    original, scan = pypdfium2.PdfDocument(paper), pypdfium2.PdfDocument.new()
    for index, page in enumerate(original):
        if index + 1 in pages:
            picture = page.render(scale=DPI / 72).to_pil().convert("RGB")
            picture.save(pdf := io.BytesIO(), "PDF", resolution=DPI, quality=90)
            scan.import_pages(pypdfium2.PdfDocument(pdf.getvalue()))
        else:
            scan.import_pages(original, [index])
    scan.save(path)


def labelled(tables):
    values = ((t["page"], value) for t in tables for row in t["rows"] for value in row["values"])
    found = ((page, re.search(r"\d*\.\d+|\d+", (v or "").replace(",", ""))) for page, v in values)
    return Counter((page, Decimal(number[0])) for page, number in found if number)


def numbers(document, pages):
    cells = (cell for table in document.tables for cell in table.cells)
    return [cell for cell in cells if cell.page in pages and cell.value is not None and cell.box]


def compare(tables, original, scanned):
    """A labelled value counts only if it is read where the original has it."""
    pages, wanted = {table["page"] for table in tables}, labelled(tables)
    true, count, exact = numbers(original, pages), Counter(), Counter()
    for cell in numbers(scanned, pages):
        there = [
            other.value
            for other in true
            if other.page == cell.page and Rect(*other.box).holds(Rect(*cell.box), 1)
        ]
        count.update(numbers=bool(there), wrong=bool(there) and cell.value not in there)
        exact[cell.page, abs(cell.value)] += cell.value in there
    in_original = Counter((cell.page, abs(cell.value)) for cell in true)
    count.update(labelled=wanted.total(), exact=(wanted & exact).total(), pages=len(pages))
    count.update(in_original=(wanted & in_original).total())
    return count


def seconds():
    times = psutil.Process().cpu_times()
    return time.process_time() + times.children_user + times.children_system


def main(papers, out, labels=LABELS):
    out.mkdir(parents=True, exist_ok=True)
    by_paper = {label["paper"]: label for label in map(json.loads, labels.read_text().splitlines())}
    kept, count = Cache(documents=out / "documents"), Counter()
    extractor = Extractor(Settings())
    with (out / "original.jsonl").open("w") as plain, (out / "ocr.jsonl").open("w") as recognized:
        for paper in sorted(papers.glob("*.pdf")):
            tables = [table for table in by_paper[paper.stem]["tables"] if table["kind"] == "main"]
            if not (scan := out / paper.name).exists():
                write_scan(paper, {table["page"] for table in tables}, scan)
            started = seconds()
            original = read_document(paper)
            between = seconds()
            scanned = kept.document(hashlib.sha256(scan.read_bytes()).hexdigest())
            if scanned is None:
                kept.keep_document(scanned := read_document(scan, ocr=True))
                count["seconds"] += seconds() - between - (between - started)
            count += compare(tables, original, scanned)
            for document, file in ((original, plain), (scanned, recognized)):
                record = extractor.extract(document, paper.name)
                print(record.to_json(), file=file)
    print(json.dumps(count))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
