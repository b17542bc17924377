"""What a page draws, sorted into glyphs, rules, shading and pictures."""

from dataclasses import dataclass, field

from kg.extract.readers.pdf.geometry import Rect

MAX_RULE_THICKNESS = 2.6
MIN_RULE_LENGTH = 1.5
WHITE = 0.985
"""The lightness from which a colour cannot be told from the paper."""
_DARK_ENOUGH_FOR_WHITE_TEXT = 0.85


@dataclass(slots=True, eq=False)
class Glyph:
    text: str
    x: float
    y: float
    """Of the baseline."""
    width: float
    size: float
    bold: bool
    angle: int
    white: bool


@dataclass(slots=True)
class Drawing:
    width: float
    height: float
    glyphs: list[Glyph] = field(default_factory=list)
    """In the order of drawing, which in a table is nearly always cell by cell."""
    rules: list[Rect] = field(default_factory=list)
    shades: list[Rect] = field(default_factory=list)
    pictures: list[Rect] = field(default_factory=list)
    """Images, curves and slanted lines."""
    figures: list[Rect] = field(default_factory=list)
    """The frames of embedded drawings, whose text and lines are listed with the page's own."""
    _dark: list[Rect] = field(default_factory=list)

    def add_filled(self, rect: Rect, lightness: float) -> None:
        if lightness >= WHITE:
            return
        if min(rect.width, rect.height) > MAX_RULE_THICKNESS:
            self.shades.append(rect)
            if lightness < _DARK_ENOUGH_FOR_WHITE_TEXT:
                self._dark.append(rect)
        elif max(rect.width, rect.height) >= MIN_RULE_LENGTH:
            self.rules.append(rect)

    def add_image(self, rect: Rect) -> None:
        # dvips draws rules as images of one pixel.
        if min(rect.width, rect.height) <= MAX_RULE_THICKNESS:
            self.add_filled(rect, 0.0)
        else:
            self.pictures.append(rect)

    def drop_invisible_glyphs(self) -> None:
        """Authors pad numbers with white digits, which must not join them."""
        grounds = self._dark + [picture for picture in self.pictures if picture.height > 5]
        self.glyphs = [
            glyph
            for glyph in self.glyphs
            if not glyph.white
            or any(g.left <= glyph.x <= g.right and g.top <= glyph.y <= g.bottom for g in grounds)
        ]
