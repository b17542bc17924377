"""Marks as phrases: a line of prose, or a table's cell. All lengths are in pixels."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.ocr.ink import POINT, Ink, Mark, window

MARGIN = 12
_SMALLEST_LETTER = 2.2 * POINT
_GAP = 6.5 * POINT
"""Wider than a space, and narrower than the gap between the columns of a page."""
_COARSE = 2


@dataclass(slots=True, eq=False)
class Phrase(Rect):
    marks: list[Mark]
    baseline: float
    rise: float
    """Of its tall letters above the baseline."""

    @classmethod
    def of(cls, marks: list[Mark]) -> "Phrase":
        box = enclose(marks)
        letters = [mark for mark in marks if mark.height > 0.45 * box.height] or marks
        bottoms = sorted(mark.bottom for mark in letters)
        # Where all agree it does not matter, and otherwise descenders are the fewer.
        baseline = bottoms[(len(bottoms) - 1) * 2 // 5]
        standing = [mark for mark in letters if abs(mark.bottom - baseline) < 0.12 * box.height]
        tallest = max(mark.height for mark in standing)
        rise = median(mark.height for mark in standing if mark.height > 0.85 * tallest)
        marks = sorted(marks, key=lambda mark: mark.left)
        return cls(box.left, box.top, box.right, box.bottom, marks, baseline, rise)


def find_phrases(ink: Ink) -> list[Phrase]:
    """Letters join by their middles, so that a descender does not reach the next line."""
    letters = [mark for mark in ink.marks if not _is_punctuation(mark)]
    small = list(filter(_is_punctuation, ink.marks))
    canvas = np.zeros([length // _COARSE + 1 for length in ink.grey.shape], np.int32)
    for mark in letters:
        canvas[_cells(mark, _GAP / 2, -0.3 * mark.height)] = 1
    for rule in ink.rules:
        if rule.height > rule.width:
            canvas[_cells(rule, 0, 0)] = 0
    groups: dict[int, list[Mark]] = defaultdict(list)
    joined, _ = ndimage.label(canvas)
    for mark in letters:
        groups[joined[_cell(mark)] or -mark.label].append(mark)
    # A dot or a dash belongs to the phrase in which it lies, or else to one close by.
    canvas[:] = 0
    for across, up in ((4 * POINT, POINT), (0, 0)):
        for number, marks in groups.items():
            canvas[_cells(enclose(marks), across, up)] = number
    for mark in small:
        if number := canvas[_cell(mark)]:
            groups[number].append(mark)
        elif mark.width > 2 * mark.height and mark.width > POINT:
            groups[-mark.label].append(mark)
    return [Phrase.of(marks) for marks in groups.values()]


def _is_punctuation(mark: Mark) -> bool:
    is_comma = mark.height < 1.45 * _SMALLEST_LETTER and mark.width < 0.7 * mark.height
    return is_comma or mark.height < _SMALLEST_LETTER


def _cells(box: Rect, across: float, up: float) -> tuple[slice, slice]:
    spans = ((box.top - up, box.bottom + up), (box.left - across, box.right + across))
    rows, columns = (slice(int(max(a, 0)) // _COARSE, int(b) // _COARSE + 1) for a, b in spans)
    return rows, columns


def _cell(mark: Mark) -> tuple[int, int]:
    return int(mark.middle) // _COARSE, int(mark.centre) // _COARSE


def strip_of(phrase: Phrase, ink: Ink, scale: float) -> Image.Image:
    """Its picture, without what reaches in from its neighbours."""
    around = window(phrase, 2)
    own = np.isin(ink.labels[around], [mark.label for mark in phrase.marks])
    near = ndimage.maximum_filter(own, 5)
    strip = Image.fromarray(np.where(near, ink.grey[around], np.uint8(255)))
    size = [max(round(length * scale), 1) for length in strip.size]
    strip = ImageOps.autocontrast(strip.resize((size[0], size[1]), Image.Resampling.LANCZOS))
    return ImageOps.expand(strip, MARGIN, 255)


def stroke_width(marks: list[Mark], ink: Ink) -> float:
    """The ink's area over half its outline."""
    darkness = np.pad(255.0 - ink.grey[window(enclose(marks), 1)], 1)
    outline = np.hypot(np.diff(darkness, axis=0)[:, 1:], np.diff(darkness, axis=1)[1:]).sum()
    return float(2 * darkness.sum() / outline)
