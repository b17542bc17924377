"""Draws `own` and `evaluated` results at random, to be checked against pictures of their pages.

python -m benchmarks.audit RECORDS.jsonl... --count 100 --seed 0 -o FOLDER

The folder gets one picture a table, with each drawn cell boxed and numbered, and `audit.tsv`,
whose columns `right` (1 if dataset, metric, value and role all are, else 0) and `cause` are left
to fill in. A record's `source` must still lead to its PDF.
"""

import argparse
import csv
import json
import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pypdfium2
from PIL import Image, ImageDraw, ImageFont

from kg.ontology.ranking import RANKED_ROLES

SCALE = 2.0  # pixels a point
SIDE, CAPTION = 80, 80  # points around a table; its caption may stand above or below


@dataclass(frozen=True)
class Draw:
    number: int
    corpus: str
    source: Path
    result: dict[str, Any]

    @property
    def evidence(self) -> dict[str, Any]:
        return self.result["evidence"] or {}


def draw_results(files: Sequence[Path], count: int, seed: int) -> list[Draw]:
    """`count` results of each file, each as likely as any other, in the order of the file."""
    draws: list[Draw] = []
    for file in files:
        with file.open(encoding="utf-8") as lines:
            pool = [
                (Path(record["source"]), result)
                for record in map(json.loads, lines)
                for result in record["results"]
                if result["role"] in RANKED_ROLES
            ]
        # A generator of its own, so that a file's sample does not depend on the other files.
        for index in sorted(random.Random(seed).sample(range(len(pool)), min(count, len(pool)))):
            draws.append(Draw(len(draws) + 1, file.stem, *pool[index]))
    return draws


def picture(draws: Sequence[Draw]) -> Image.Image:
    """The table that these draws share, or the whole page for a score stated in a sentence."""
    evidence = draws[0].evidence
    with pypdfium2.PdfDocument(draws[0].source) as pdf:
        image: Image.Image = pdf[evidence["page"] - 1].render(scale=SCALE).to_pil().convert("RGB")
    pen = ImageDraw.Draw(image)
    font = ImageFont.load_default(11)
    for draw in draws:
        if box := draw.evidence.get("box"):
            left, top, right, bottom = (SCALE * edge for edge in box)
            pen.rectangle((left - 3, top - 2, right + 3, bottom + 2), outline="red")
            pen.text((right + 5, top), str(draw.number), fill="red", font=font)
    if not evidence.get("table_box"):
        return image
    left, top, right, bottom = evidence["table_box"]
    return image.crop(
        (
            max(0, SCALE * (left - SIDE)),
            max(0, SCALE * (top - CAPTION)),
            min(image.width, SCALE * (right + SIDE)),
            min(image.height, SCALE * (bottom + CAPTION)),
        )
    )


def write_pictures(draws: Sequence[Draw], folder: Path) -> None:
    """Each picture is named after its first draw. Results without a page get none."""
    tables: dict[tuple[Path, int, str], list[Draw]] = defaultdict(list)
    for draw in draws:
        if page := draw.evidence.get("page"):
            tables[draw.source, page, str(draw.evidence.get("table_box"))].append(draw)
    for (source, page, _), group in tables.items():
        picture(group).save(folder / f"{group[0].number:03}-{source.stem}-p{page}.png")


def sheet_row(draw: Draw) -> dict[str, object]:
    result = draw.result
    return {
        "draw": draw.number,
        "corpus": draw.corpus,
        "paper": draw.source.stem,
        "page": draw.evidence.get("page"),
        "table": draw.evidence.get("table"),
        **{key: result[key] for key in ("model", "dataset", "metric", "split", "value", "role")},
        "known": int(result["known"]),
        "confidence": result["confidence"],
        "right": "",
        "cause": "",
    }


def write_sheet(draws: Sequence[Draw], path: Path) -> None:
    rows = [sheet_row(draw) for draw in draws]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    parser.add_argument("records", nargs="+", type=Path, help="from `kg extract --format jsonl`")
    parser.add_argument("--count", type=int, default=100, help="results to draw from each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    options = parser.parse_args()
    sheet = options.output / "audit.tsv"
    if options.count < 1:
        parser.error("--count must be at least 1")
    if sheet.exists():
        parser.error(f"{sheet} exists and may hold verdicts; choose another folder")
    try:
        draws = draw_results(options.records, options.count, options.seed)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"Cannot read records from {', '.join(map(str, options.records))}: {error}")
    if not draws:
        sys.exit("These records hold no own or evaluated result")
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        write_pictures(draws, options.output)
        write_sheet(draws, sheet)
    except (OSError, pypdfium2.PdfiumError) as error:
        sys.exit(f"Cannot make the pictures and the sheet: {error!r}")
    print(f"{len(draws)} results to judge in {sheet}", file=sys.stderr)


if __name__ == "__main__":
    main()
