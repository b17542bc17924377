"""A grey picture as rules, drawings and the marks of letters. All lengths are in pixels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops
from scipy import ndimage

from kg.extract.readers.pdf.geometry import Rect

POINT = 300 / 72
"""Pixels."""
MAX_SKEW_DEGREES = 3.0

_INK = 165
"""Lighter than this, on white, is paper."""
_WIDEST_STROKE = 5 * POINT
_MIN_HORIZONTAL, _MIN_VERTICAL = 13 * POINT, 18 * POINT
_THICKEST_RULE = 3.5 * POINT
_TALLEST_LETTER = 28 * POINT

Pixels = NDArray[np.uint8]


@dataclass(slots=True, eq=False)
class Mark(Rect):
    """Ink that hangs together: mostly a letter, or a part of one."""

    label: int


@dataclass
class Ink:
    grey: Pixels
    """On white, whatever the shading was, and without the rules."""
    labels: NDArray[np.signedinteger[Any]]
    marks: list[Mark]
    rules: list[Rect]
    drawings: list[Rect]


def in_grey(picture: Image.Image) -> Image.Image:
    """Darker than by its lightness alone, by which a green citation would fade."""
    red, green, blue = picture.convert("RGB").split()
    darkest = ImageChops.darker(red, ImageChops.darker(green, blue))
    return Image.blend(picture.convert("L"), darkest, 0.5)


def skew_of(picture: Image.Image) -> float:
    """By how many degrees to turn it counterclockwise, so that the ink lies in the fewest rows."""
    ys, xs = np.nonzero(np.asarray(picture)[::2, ::4] < 128)
    if not len(ys):
        return 0.0

    def sharpness(angle: float) -> float:
        rows = np.round(ys - 2 * xs * np.tan(np.radians(angle))).astype(int)
        return float(np.square(np.diff(np.bincount(rows - rows.min()), prepend=0)).sum())

    rough = max(np.arange(-MAX_SKEW_DEGREES, MAX_SKEW_DEGREES + 0.1, 0.2), key=sharpness)
    best = float(max(rough + np.arange(-0.16, 0.17, 0.02), key=sharpness))
    return best if sharpness(best) > 1.2 * sharpness(0) else 0.0


def find_ink(picture: Image.Image) -> Ink:
    grey = _on_white(np.asarray(picture))
    rules = _rules(grey, int(_MIN_HORIZONTAL), axis=1) + _rules(grey, int(_MIN_VERTICAL), axis=0)
    for rule in rules:
        grey[window(rule, 1)] = 255
    labels, _ = ndimage.label(grey < _INK, np.ones((3, 3), bool))
    ink = Ink(grey, labels, [], rules, [])
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        mark = Mark(columns.start, rows.start, columns.stop, rows.stop, label)
        if mark.height > _TALLEST_LETTER:
            ink.drawings.append(mark)
        elif _is_short_rule(mark, grey):
            ink.rules.append(mark)
        elif mark.width * mark.height > 3:
            ink.marks.append(mark)
    return ink


def window(box: Rect, margin: int = 0) -> tuple[slice, slice]:
    return (
        slice(max(int(box.top) - margin, 0), int(box.bottom) + margin),
        slice(max(int(box.left) - margin, 0), int(box.right) + margin),
    )


def _closed(grey: Pixels, size: tuple[int, int]) -> Pixels:
    """Without all that is dark and smaller than this."""
    lightened = ndimage.maximum_filter(grey, size)
    return np.asarray(ndimage.minimum_filter(lightened, size), np.uint8)


def _on_white(grey: Pixels) -> Pixels:
    ground = _closed(grey, (int(_WIDEST_STROKE) | 1,) * 2)
    return np.asarray(grey.astype(np.uint16) * 255 // np.maximum(ground, 1), np.uint8)


def _rules(grey: Pixels, least: int, axis: int) -> list[Rect]:
    """The long thin runs of ink in one direction."""
    labels, _ = ndimage.label(_closed(grey, (1, least | 1) if axis else (least | 1, 1)) < _INK + 40)
    rules = []
    for rows, columns in ndimage.find_objects(labels):
        rule = Rect(columns.start, rows.start, columns.stop, rows.stop)
        # The serifs of a word may run together too, but letters stand on them or hang from them.
        beside = grey[[max(rows.start - 3, 0), min(rows.stop + 2, len(grey) - 1)], columns]
        is_clear = not axis or rule.width > 4 * least or (beside < _INK).mean(axis=1).max() < 0.25
        if min(rule.width, rule.height) <= _THICKEST_RULE and is_clear:
            rules.append(rule)
    return rules


def _is_short_rule(mark: Mark, grey: Pixels) -> bool:
    """A vertical rule of one row, which unlike an `l` has no letter beside it."""
    if mark.height < 6.5 * POINT or mark.width > 0.13 * mark.height:
        return False
    reach, rows = int(1.7 * POINT), slice(int(mark.top), int(mark.bottom))
    left, right = int(mark.left), int(mark.right)
    beside = (grey[rows, max(left - reach, 0) : left], grey[rows, right : right + reach])
    return not any((side < _INK).any() for side in beside)
