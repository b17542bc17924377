"""Finds a paper's tables on the pages that have a caption."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kg.extract.readers.pdf.captions import Caption, find_captions
from kg.extract.readers.pdf.continuation import follow_on, join_continued
from kg.extract.readers.pdf.drawing import Drawing
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.grids import build_grid
from kg.extract.readers.pdf.layout import Layout, lay_out
from kg.extract.readers.pdf.limits import LimitError
from kg.extract.readers.pdf.markup import marked_text
from kg.extract.readers.pdf.parts import Part, split_region
from kg.extract.readers.pdf.regions import (
    ABOVE,
    BELOW,
    SUBCAPTION,
    Region,
    candidate_regions,
    choose_regions,
)
from kg.extract.readers.tables.grid import Grid

_MIN_TURNED_GLYPHS = 40


@dataclass(slots=True)
class Findings:
    grids: list[Grid] = field(default_factory=list)
    occupied: dict[int, list[Rect]] = field(default_factory=dict)
    """By page, where tables and their captions stand, which is not running text."""
    warnings: list[str] = field(default_factory=list)

    @contextmanager
    def guard(self, what: str) -> Iterator[None]:
        """One broken page or table costs only itself."""
        try:
            yield
        except LimitError as error:
            self.warnings.append(f"{what} was left out: {error}")
        except Exception as error:  # A damaged PDF can make pdfminer.six raise anything.
            self.warnings.append(f"{what} could not be read ({type(error).__name__}: {error})")

    def occupy(self, layout: Layout, rect: Rect) -> None:
        self.occupied.setdefault(layout.number, []).append(rect.turned(-layout.angle))


@dataclass(slots=True)
class _Sheet:
    layout: Layout
    captions: list[Caption]
    candidates: list[list[Region]]


def find_tables(read: Callable[[int], Drawing], pages: Iterable[int], page_count: int) -> Findings:
    findings = Findings()
    sheets: list[_Sheet] = []
    for number in pages:
        with findings.guard(f"page {number}"):
            sheets += _sheets(read(number), number)
    usual_side = _usual_side(sheets)
    missed: list[tuple[Caption, int]] = []
    for sheet in sheets:
        with findings.guard(f"page {sheet.layout.number}"):
            regions = choose_regions(sheet.layout, sheet.candidates, usual_side)
            by_caption = {region.caption: region for region in regions}
            for caption in sheet.captions:
                if not caption.label:
                    continue
                with findings.guard(f"{caption.label} on page {sheet.layout.number}"):
                    grids = _read_region(by_caption.get(caption), sheet.layout, findings)
                    findings.grids += grids
                    if grids or caption.certain:
                        findings.occupy(sheet.layout, caption)
                    if not grids and caption.certain:
                        missed.append((caption, sheet.layout.number))
                    if grids and by_caption[caption].side == BELOW:
                        _read_on(read, sheet.layout, page_count, findings)
    labels = {grid.label.partition("(")[0] for grid in findings.grids}
    findings.warnings += [
        f"{caption.label} on page {page} has a caption, but no table was recovered; "
        "it may be a picture"
        for caption, page in missed
        if caption.label not in labels or ":" in caption.lines[0].text[:12]
    ]
    findings.grids = join_continued(findings.grids)
    return findings


def _sheets(drawing: Drawing, number: int) -> Iterator[_Sheet]:
    angles = Counter(glyph.angle for glyph in drawing.glyphs)
    for angle in (0, 90, 270, 180):
        if angles[angle] < (_MIN_TURNED_GLYPHS if angle else 1):
            continue
        if angle and not _mentions_table(drawing, angle):
            continue
        layout = lay_out(drawing, number, angle)
        captions = find_captions(layout)
        yield _Sheet(layout, captions, candidate_regions(layout, captions))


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


def _read_region(region: Region | None, layout: Layout, findings: Findings) -> list[Grid]:
    if region is None:
        return []
    grids = []
    for part in split_region(region, layout):
        grids.append(build_grid(part, layout, *_name(part, region.caption)))
        findings.occupy(layout, enclose([part.box, *part.title, *part.notes]))
    return grids


def _name(part: Part, caption: Caption) -> tuple[str, str]:
    """A lettered part is named by its letter, and its title comes before the common caption."""
    title = marked_text(part.title)[0]
    letter = SUBCAPTION.match(title)
    if not letter:
        return caption.label, caption.text
    text = f"{title[letter.end() :]} {caption.text}".strip()
    return f"{caption.label}({letter[1] or letter[2]})", text


def _read_on(
    read: Callable[[int], Drawing], layout: Layout, page_count: int, findings: Findings
) -> None:
    """Follow the latest table over the following pages, where it has no caption."""
    for grid, on_layout, box in follow_on(findings.grids[-1], layout, read, page_count):
        findings.grids.append(grid)
        findings.occupy(on_layout, box)
