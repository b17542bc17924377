"""Finds a paper's tables on the pages that may have one."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kg.extract.readers.pdf.captions import SUBCAPTION, Caption, find_captions
from kg.extract.readers.pdf.continuation import UNNUMBERED, follow_on, join_continued
from kg.extract.readers.pdf.drawing import Drawing
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.grids import build_grid
from kg.extract.readers.pdf.layout import Layout, lay_out
from kg.extract.readers.pdf.limits import LimitError
from kg.extract.readers.pdf.markup import marked_text
from kg.extract.readers.pdf.parts import Part, split_region
from kg.extract.readers.pdf.regions import candidate_regions, choose_regions
from kg.extract.readers.pdf.strays import nearest_caption, stray_tables
from kg.extract.readers.pdf.walk import ABOVE, BELOW, Region
from kg.extract.readers.tables.grid import Grid

_MIN_TURNED_GLYPHS = 40
_STRAY_CAPTION_GAP, _FIGURE_CAPTION_GAP = 120.0, 45.0
_OVERLEAF = 0.6
"""How much of a page's height lies between the end of one page and the start of the next."""


@dataclass(slots=True)
class Findings:
    grids: list[Grid] = field(default_factory=list)
    occupied: dict[int, list[Rect]] = field(default_factory=dict)
    """By page, where tables and their captions stand, which is not running text."""
    warnings: list[str] = field(default_factory=list)
    lost: dict[int, list[Rect]] = field(default_factory=dict)
    """By page, the captions whose tables were not found."""

    @contextmanager
    def guard(self, what: str) -> Iterator[None]:
        """One broken page or table costs only itself."""
        try:
            yield
        except LimitError as error:
            self.warnings.append(f"{what} was left out: {error}")
        except Exception as error:  # A damaged PDF can make pdfminer.six raise anything.
            self.warnings.append(f"{what} could not be read ({type(error).__name__}: {error})")

    def add(self, part: Part, layout: Layout, caption: Caption | None) -> None:
        self.occupy(layout, enclose([part.box, *part.title, *part.notes]))
        self.grids.append(build_grid(part, layout, *_name(part, caption)))

    def occupy(self, layout: Layout, rect: Rect) -> None:
        self.occupied.setdefault(layout.number, []).append(rect.turned(-layout.angle))


@dataclass(slots=True)
class _Sheet:
    layout: Layout
    captions: list[Caption]
    candidates: list[list[Region]]
    unmatched: list[Caption]
    """The captions of tables that have not been found."""


def find_tables(read: Callable[[int], Drawing], pages: Iterable[int], page_count: int) -> Findings:
    findings = Findings()
    sheets: list[_Sheet] = []
    for number in pages:
        with findings.guard(f"page {number}"):
            sheets += _sheets(read(number), number)
    usual_side = _usual_side(sheets)
    for sheet in sheets:
        with findings.guard(f"page {sheet.layout.number}"):
            regions = choose_regions(sheet.layout, sheet.candidates, usual_side)
            for region in regions:
                if _read_region(region, sheet, findings) and region.side == BELOW:
                    _read_on(read, sheet.layout, page_count, findings)
    for index, sheet in enumerate(sheets):
        with findings.guard(f"page {sheet.layout.number}"):
            _read_strays(sheet, sheets[max(index - 1, 0) : index + 2], findings)
    _warn_of_lost_tables(sheets, findings)
    findings.grids = join_continued(sorted(findings.grids, key=_reading_order))
    return findings


def _reading_order(grid: Grid) -> tuple[int, bool, list[int]]:
    """By page, and there by number. Roman numbers stay in the order of drawing."""
    numbers = [int(number) for number in re.findall(r"\d+", grid.label)]
    return grid.page or 0, not grid.label.startswith("Table"), numbers


def _sheets(drawing: Drawing, number: int) -> Iterator[_Sheet]:
    angles = Counter(glyph.angle for glyph in drawing.glyphs)
    for angle in (0, 90, 270, 180):
        if angles[angle] < (_MIN_TURNED_GLYPHS if angle else 1):
            continue
        if angle and not _mentions_table(drawing, angle):
            continue
        layout = lay_out(drawing, number, angle)
        captions = find_captions(layout)
        of_tables = [caption for caption in captions if caption.is_of_table]
        yield _Sheet(layout, captions, candidate_regions(layout, captions), of_tables)


def _mentions_table(drawing: Drawing, angle: int) -> bool:
    text = "".join(glyph.text for glyph in drawing.glyphs if glyph.angle == angle).lower()
    return "tab" in text or "表" in text


def _usual_side(sheets: list[_Sheet]) -> int:
    """Whether this paper's tables stand above or below their captions, where that is plain."""
    votes = 0
    for sheet in sheets:
        for regions in sheet.candidates:
            if len(regions) == 1:
                votes += regions[0].side
    return BELOW if votes > 0 else ABOVE if votes < 0 else 0


def _read_region(region: Region, sheet: _Sheet, findings: Findings) -> bool:
    caption, count = region.caption, len(findings.grids)
    with findings.guard(f"{caption.label} on page {sheet.layout.number}"):
        parts = split_region(region, sheet.layout)
        if parts:
            sheet.unmatched.remove(caption)
            findings.occupy(sheet.layout, caption)
        for part in sorted(parts, key=lambda part: _name(part, caption)[0]):
            findings.add(part, sheet.layout, caption)
    return len(findings.grids) > count


def _read_strays(sheet: _Sheet, neighbours: list[_Sheet], findings: Findings) -> None:
    layout = sheet.layout
    taken = [area.turned(layout.angle) for area in findings.occupied.get(layout.number, ())]
    waiting = [caption for caption in sheet.unmatched if caption.certain]
    figures = [caption for caption in sheet.captions if caption.label.startswith("Figure")]
    for part in stray_tables(layout, sheet.captions, [*taken, *sheet.captions]):
        owner, caption = sheet, nearest_caption(part, waiting, _STRAY_CAPTION_GAP)
        caption = caption or nearest_caption(part, figures, _FIGURE_CAPTION_GAP)
        if caption is None:
            owner, caption = _caption_overleaf(part, layout, neighbours) or (sheet, None)
        if caption:
            findings.occupy(owner.layout, caption)
            owner.unmatched = [other for other in owner.unmatched if other is not caption]
        findings.add(part, layout, caption)


def _caption_overleaf(
    part: Part, layout: Layout, neighbours: list[_Sheet]
) -> tuple[_Sheet, Caption] | None:
    """A page break may part a table from its caption."""
    for sheet in neighbours:
        step = sheet.layout.number - layout.number
        for caption in sheet.unmatched if abs(step) == 1 else ():
            ends = (part.box.bottom, caption.top) if step > 0 else (caption.bottom, part.box.top)
            if caption.certain and ends[0] - ends[1] > _OVERLEAF * layout.frame.height:
                return sheet, caption
    return None


def _warn_of_lost_tables(sheets: list[_Sheet], findings: Findings) -> None:
    labels = {grid.label.partition("(")[0] for grid in findings.grids}
    for sheet in sheets:
        for caption in sheet.unmatched:
            # With a full stop after its number, it may be the end of a sentence.
            doubtful = caption.label in labels and ":" not in caption.lines[0].text[:12]
            if caption.certain and not doubtful:
                findings.occupy(sheet.layout, caption)
                place = caption.turned(-sheet.layout.angle)
                findings.lost.setdefault(sheet.layout.number, []).append(place)
                findings.warnings.append(
                    f"{caption.label} on page {sheet.layout.number} has a caption, but no table "
                    "was recovered; it may be a picture, which needs --ocr"
                )


def _name(part: Part, caption: Caption | None) -> tuple[str, str]:
    """A lettered part is named by its letter, and its title follows the common caption."""
    title = marked_text(part.title)[0]
    letter = SUBCAPTION.match(title)
    if caption is None:
        return UNNUMBERED, title
    if not letter:
        return caption.label, caption.text
    text = f"{caption.text} {title[letter.end() :]}".strip()
    return f"{caption.label}({letter[1] or letter[2]})", text


def _read_on(
    read: Callable[[int], Drawing], layout: Layout, page_count: int, findings: Findings
) -> None:
    """Follow the latest table over the following pages, where it has no caption."""
    for grid, on_layout, box in follow_on(findings.grids[-1], layout, read, page_count):
        findings.grids.append(grid)
        findings.occupy(on_layout, box)
