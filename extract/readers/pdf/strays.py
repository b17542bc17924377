"""Tables of numbers that no caption above or below them claims.

Their caption stands beside them or on another page, or calls them a figure, or they have none.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from kg.extract.readers.pdf.captions import Caption
from kg.extract.readers.pdf.geometry import Rect
from kg.extract.readers.pdf.layout import Layout
from kg.extract.readers.pdf.parts import Part, split_region
from kg.extract.readers.pdf.walk import ABOVE, BELOW, Region, grow, row_widths
from kg.extract.readers.pdf.words import Line

_ROW = re.compile(r"[^\W\d].*(?: \d[\d,]*\.\d+\S* [\d\-–±(]\S*| [\d\-–]\S* \d[\d,]*\.\d+\S*)$")
_MIN_ROWS = 2
_MAX_SEEDS = 12
_MAX_PICTURES = 3


def may_hold_table(texts: list[str]) -> bool:
    """Whether a page's plain lines hold neighbours that start with a word and end in numbers."""
    rows = [index for index, text in enumerate(texts) if text[-1:] < "A" and _ROW.match(text)]
    return any(later - first <= 4 for first, later in zip(rows, rows[2:], strict=False))


def stray_tables(layout: Layout, captions: list[Caption], taken: list[Rect]) -> Iterator[Part]:
    """Those outside the `taken` areas."""
    free = [line for line in layout.lines if not any(area.holds(line, 1) for area in taken)]
    seeds = [line for line in free if _is_row_of_numbers(line) and line not in layout.prose]
    rest = replace(
        layout,
        lines=free,
        horizontals=[r for r in layout.horizontals if not any(a.holds(r, 1) for a in taken)],
    )
    for _ in range(_MAX_SEEDS):
        if not seeds:
            return
        region = _around(seeds[0], rest, captions)
        seeds = [seed for seed in seeds[1:] if seed not in region.lines]
        for part in split_region(region, rest):
            if _is_table_of_numbers(part, layout):
                yield part
                rest.lines = [line for line in rest.lines if line not in part.lines]


def _is_row_of_numbers(line: Line) -> bool:
    phrases = line.phrases()
    return len(phrases) > 1 and any(phrase.is_numeric for phrase in phrases[1:])


def _around(seed: Line, layout: Layout, captions: list[Caption]) -> Region:
    above = grow(layout, captions, Caption.at(seed, seed.bottom + 1, seed), ABOVE)
    top = above.box if above.lines else seed
    return grow(layout, captions, Caption.at(top, top.top - 1, seed), BELOW)


def _is_table_of_numbers(part: Part, layout: Layout) -> bool:
    """Plots have rules and numbers too, but few rows of them, and curves."""
    box = part.box
    rows = sum(map(_is_row_of_numbers, part.lines))
    pictures = sum(box.holds(picture) and picture.height > 3 for picture in layout.pictures)
    return (
        bool(part.rules)
        and rows >= max(_MIN_ROWS, 0.45 * len(row_widths(part.lines)))
        and pictures <= _MAX_PICTURES
        and any(line.text[0].isalpha() and len(line.phrases()) > 1 for line in part.lines)
    )


def nearest_caption(part: Part, captions: list[Caption], within: float) -> Caption | None:
    box = part.box

    def distance(caption: Caption) -> float:
        return max(-caption.shared_width(box), 0) + max(-caption.shared_height(box), 0)

    return min((c for c in captions if distance(c) < within), key=distance, default=None)
