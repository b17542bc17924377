"""Rectangles, in points from the top left of the page.

The most used functions avoid `min` and `max`, whose calls cost several times the comparison.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from kg.ontology.records import Box


@dataclass(slots=True, eq=False)
class Rect:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        """Halfway from left to right."""
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        """Halfway from top to bottom."""
        return (self.top + self.bottom) / 2

    def shared_width(self, other: "Rect") -> float:
        """Negative for a gap."""
        right = other.right if other.right < self.right else self.right
        return right - (other.left if other.left > self.left else self.left)

    def shared_height(self, other: "Rect") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def holds(self, other: "Rect", margin: float = 0.0) -> bool:
        """Whether the other's midpoint lies in here."""
        return (
            self.top - margin <= other.middle <= self.bottom + margin
            and self.left - margin <= other.centre <= self.right + margin
        )

    def turned(self, angle: float) -> "Rect":
        """As seen once the page is turned so that text running at `angle` reads left to right."""
        if angle % 360 == 0:
            return Rect(self.left, self.top, self.right, self.bottom)
        corners = [
            turn(x, y, angle) for x in (self.left, self.right) for y in (self.top, self.bottom)
        ]
        xs, ys = zip(*corners, strict=True)
        return Rect(min(xs), min(ys), max(xs), max(ys))

    def to_box(self) -> Box:
        return (
            round(self.left, 1),
            round(self.top, 1),
            round(self.right, 1),
            round(self.bottom, 1),
        )


def turn(x: float, y: float, angle: float) -> tuple[float, float]:
    """Angles are in degrees, counterclockwise as the page is displayed."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos - y * sin, x * sin + y * cos


def enclose(rects: Iterable[Rect]) -> Rect:
    first, *others = rects
    left, top, right, bottom = first.left, first.top, first.right, first.bottom
    for rect in others:
        left = rect.left if rect.left < left else left
        top = rect.top if rect.top < top else top
        right = rect.right if rect.right > right else right
        bottom = rect.bottom if rect.bottom > bottom else bottom
    return Rect(left, top, right, bottom)
