"""Walks away from a caption, gathering lines and rules until the table ends."""

import re
from dataclasses import dataclass, field

from kg.extract.readers.pdf.captions import SUBCAPTION, Caption
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.layout import Layout
from kg.extract.readers.pdf.words import Line

ABOVE, BELOW = -1, 1

# Gaps in points.
_CAPTION_GAP = 50.0
_OPEN_GAP = 17.0
"""Between two items, where no further rule promises that the table goes on."""
_PART_GAP = 32.0
_FLOAT_GAP = 15.0
"""The least that LaTeX's classes leave between a wide float and the columns under it."""
_RULED_GAP = 130.0
_SAME_EDGE = 2.5
_MIN_FIGURE_HEIGHT = 40.0
_HEADING = re.compile(r"(?:[A-Z]|\d{1,2})(?:\.\d{1,2})*\.? [A-Z][A-Za-z]")


@dataclass(slots=True, eq=False)
class Region:
    caption: Caption
    side: int
    lines: list[Line] = field(default_factory=list)
    rules: list[Rect] = field(default_factory=list)
    ends_at_figure: bool = False

    @property
    def box(self) -> Rect:
        return enclose([*self.lines, *self.rules])

    @property
    def distance(self) -> float:
        return max(0.0, -self.box.shared_height(self.caption))


def row_widths(lines: list[Line]) -> list[int]:
    """How many phrases stand on each baseline."""
    widths: list[int] = []
    baseline = -1e9
    for line in sorted(lines, key=lambda line: line.baseline):
        if line.baseline - baseline > 0.65 * line.size:
            widths.append(0)
            baseline = line.baseline
        widths[-1] += len(line.phrases())
    return widths


def is_tabular(lines: list[Line], rules: list[Rect]) -> bool:
    rows = row_widths(lines)
    if len(rules) >= 2 and len(rows) >= 2:
        box = enclose(rules)
        if any(box.holds(line) for line in lines):
            return True
    return sum(width > 1 for width in rows) >= max(2, len(rows) / 3)


def grow(layout: Layout, captions: list[Caption], caption: Caption, side: int) -> Region:
    """Walk away from the caption, widening the path to all that it meets, until the table ends."""
    path = Rect(caption.left, 0, caption.right, 0)
    if abs(caption.centre - layout.frame.centre) < 12:
        path = Rect(min(path.left, caption.centre - 40), 0, max(path.right, caption.centre + 40), 0)
    region = _Walk(layout, captions, caption, side, path).run()
    if not region.lines and _is_short_and_flush_left(caption, layout):
        # A centred table may begin to the right of where such a caption ends.
        is_in_left_half = caption.centre < layout.frame.centre
        path.right = layout.frame.centre if is_in_left_half else layout.frame.right
        region = _Walk(layout, captions, caption, side, path).run()
    for _ in range(3):
        if not region.lines:
            break
        box = region.box
        if box.left > path.left - 1 and box.right < path.right + 1:
            break
        path = enclose([path, box])
        wider = _Walk(layout, captions, caption, side, path).run()
        if len(wider.lines) < len(region.lines):
            break
        region = wider
    return region


def _is_short_and_flush_left(caption: Caption, layout: Layout) -> bool:
    if not caption.label or len(caption.lines) > 1 or caption.width > 0.4 * layout.frame.width:
        return False
    upright = (line for line in layout.lines if not line.angle)
    return any(abs(line.left - caption.left) < 1 for line in layout.prose) or all(
        line.left > caption.left - 1 for line in upright
    )


class _Walk:
    def __init__(
        self, layout: Layout, captions: list[Caption], caption: Caption, side: int, path: Rect
    ) -> None:
        self.layout, self.side, self.path = layout, side, path
        self.region = Region(caption, side)
        in_captions = {line for other in captions for line in other.lines}
        items: list[Rect] = [line for line in layout.lines if line not in in_captions]
        items += [rule for rule in layout.horizontals if rule not in layout.within_text]
        items += [other for other in captions if other is not caption]
        self.reach = self._far(caption)
        self.items = sorted(
            (
                item
                for item in items
                if item.shared_width(path) > 1 and side * item.middle > self.reach - 2
            ),
            key=lambda item: side * item.middle,
        )
        self.widest: Rect | None = None
        self.looked_ahead = -1, False
        """Up to which item the last search for the widest rule's twin went, and its outcome."""

    def _near(self, item: Rect) -> float:
        return item.top if self.side == BELOW else -item.bottom

    def _far(self, item: Rect) -> float:
        return item.bottom if self.side == BELOW else -item.top

    def run(self) -> Region:
        region = self.region
        for index, item in enumerate(self.items):
            if self._stands_aside(item):
                continue
            gap = self._near(item) - self.reach
            if isinstance(item, Caption):
                region.ends_at_figure = (
                    not item.is_of_table and gap < _PART_GAP and self.side == BELOW
                )
                break
            if not self._belongs(item, index, gap):
                break
            if isinstance(item, Line):
                region.lines.append(item)
            else:
                region.rules.append(item)
                if self.widest is None or item.width > self.widest.width:
                    self.widest, self.looked_ahead = item, (-1, False)
            self.reach = max(self.reach, self._far(item))
        return region

    def _stands_aside(self, item: Rect) -> bool:
        """Text that wraps around a table may reach under the ends of a wider caption."""
        rules = self.region.rules
        if not rules or not (item in self.layout.prose or isinstance(item, Caption)):
            return False
        return item.shared_width(enclose(rules)) < 0 and not self._is_subcaption(item)

    def _belongs(self, item: Rect, index: int, gap: float) -> bool:
        region = self.region
        if not region.lines and not region.rules:
            return gap < _CAPTION_GAP and (
                item not in self.layout.prose or self._is_aside(item, index, 3)
            )
        if self._enters_figure(item):
            return False
        if self._is_walled(item) or (gap < _PART_GAP and self._is_next_row(item)):
            return True
        if self._is_enclosed(item, index):
            return gap < _RULED_GAP
        if not isinstance(item, Line):
            if gap > _FLOAT_GAP and self._is_of_other_measure(item):
                return False
            return gap < _OPEN_GAP or (gap < _PART_GAP and self._starts_part(item, index))
        if self._is_subcaption(item):
            return gap < _PART_GAP
        if item in self.layout.prose:
            return gap < _OPEN_GAP and self._is_aside(item, index, 0)
        if self._is_heading(item) and gap > 0.5 * item.size:
            return False
        closed = region.rules and self._far(region.rules[-1]) >= self.reach - 0.5
        if closed and len(region.lines) > 1 and gap > 0.9 * item.size:
            return gap < _OPEN_GAP and self._rule_follows(index, 1)
        return gap < max(_OPEN_GAP, 1.8 * item.size)

    def _enters_figure(self, item: Rect) -> bool:
        lines = self.region.lines
        return len(lines) > 1 and any(
            frame.height > _MIN_FIGURE_HEIGHT
            and frame.holds(item)
            and not any(map(frame.holds, lines))
            and not _same_ends(frame, self.region.box)
            for frame in self.layout.figures
        )

    def _is_next_row(self, item: Rect) -> bool:
        """Whether a line has its cells where the latest row has, and was drawn next to it."""
        if not isinstance(item, Line) or not self.region.lines:
            return False
        last = self.region.lines[-1]
        first, second = (last, item) if self.side == BELOW else (item, last)
        cells, others = item.phrases(), last.phrases()
        return (
            len(cells) > 2
            and 0 < second.order - first.words[-1].order <= 3
            and abs(len(cells) - len(others)) <= 1
            and all(a.shared_width(b) > 0 for a, b in zip(cells[::-1], others[::-1], strict=False))
        )

    def _is_walled(self, item: Rect) -> bool:
        """Whether one of the table's vertical rules reaches on to the item."""
        rules = self.region.rules
        return bool(rules) and any(
            self._near(wall) < min(self.reach, self._far(rules[-1]) + 3)
            and self._far(wall) > self._far(item) - 2
            and rules[-1].left - 1 < wall.centre < rules[-1].right + 1
            and item.shared_width(rules[-1]) > 0.9 * item.width
            for wall in self.layout.verticals
        )

    def _is_enclosed(self, item: Rect, index: int) -> bool:
        """Whether the item lies between two rules of one table, or is the second of them."""
        rules, widest = self.region.rules, self.widest
        if widest is None:
            return False
        if item.left < widest.left - 6 or item.right > widest.right + 12:
            return False
        opened = self._far(rules[-1]) < self.reach - 0.5 or len(self.region.lines) < 2
        if not opened and self._near(item) - self.reach > 9:
            return False
        if index > self.looked_ahead[0]:
            self.looked_ahead = self._find_twin(widest, index)
        return self.looked_ahead[1]

    def _find_twin(self, rule: Rect, start: int) -> tuple[int, bool]:
        for index in range(start, len(self.items)):
            other = self.items[index]
            if other.shared_width(rule) < 0:
                continue
            if isinstance(other, Caption):
                return index, False
            if isinstance(other, Line):
                if self._is_running_text(other, rule):
                    return index, False
            elif _same_ends(other, rule):
                return index, True
        return len(self.items), False

    def _is_running_text(self, line: Line, rule: Rect) -> bool:
        if line not in self.layout.prose:
            return False
        if line.left < rule.left - 2 or line.right > rule.right + 6:
            return True
        flush = line.left < rule.left + 1 and line.right > rule.right - 1
        return flush and line.size > self.layout.text_size - 0.1 and len(line.phrases(0.9)) == 1

    def _is_of_other_measure(self, rule: Rect) -> bool:
        """Whether, past the closing rule, a column's table meets one as wide as the page."""
        if self.widest is None or self._far(self.region.rules[-1]) < self.reach - 0.5:
            return False
        narrow, wide = sorted((rule, self.widest), key=lambda one: one.width)
        middle = self.layout.frame.centre
        is_in_column = not narrow.left < middle < narrow.right
        is_across = abs(wide.centre - middle) < 12 and wide.width > 1.3 * narrow.width
        caption = self.region.caption
        is_own = caption.left < middle < caption.right
        return is_in_column and is_across and is_own == (wide is self.widest)

    def _starts_part(self, rule: Rect, index: int) -> bool:
        following = [item for item in self.items[index + 1 : index + 12] if isinstance(item, Line)]
        near = [line for line in following if self._near(line) - self._far(rule) < 40]
        return is_tabular([line for line in near if line not in self.layout.prose], [])

    def _is_subcaption(self, item: Rect) -> bool:
        """Whether this is a line of a paragraph that starts with `(a)`."""
        if not isinstance(item, Line):
            return False
        lines = self.layout.lines
        index = lines.index(item)
        for line, before in zip(lines[index::-1][:8], lines[max(index - 1, 0) :: -1], strict=False):
            if SUBCAPTION.match(line.text):
                return before not in self.layout.prose or not _just_under(line, before)
            if not _just_under(line, before) or before not in self.layout.prose:
                return bool(SUBCAPTION.match(before.text)) and _just_under(line, before)
        return False

    def _is_aside(self, item: Rect, index: int, lines: int) -> bool:
        """Whether prose is a note between table and caption, or a wordy cell of an open table."""
        region = self.region
        if not isinstance(item, Line):
            return False
        if self._is_subcaption(item):
            return True
        is_small = item.size < max(region.caption.lines[0].size, self.layout.text_size) - 0.3
        if not region.rules and self.side == ABOVE and is_small and self._rule_follows(index, 7):
            return True
        return any(
            other not in self.layout.prose
            and isinstance(other, Line)
            and abs(other.baseline - item.baseline) < 3 * item.size
            and other.shared_width(item) < 0
            and other.shared_width(self.path) > 0.9 * other.width
            and abs(other.order - item.order) < 60
            for other in [*region.lines[-4:], *self.items[index + 1 : index + 2 + lines]]
        )

    def _rule_follows(self, index: int, lines: int) -> bool:
        item = self.items[index]
        return any(
            type(other) is Rect and self._near(other) - self._far(item) < 12 * lines
            for other in self.items[index + 1 : index + 3 + lines]
        )

    def _is_heading(self, line: Line) -> bool:
        if len(line.phrases(1.6)) > 1:
            return False
        sizes = [other.size for other in self.region.lines]
        return bool(sizes) and (
            line.size > 1.15 * max(sizes)
            or (bool(_HEADING.match(line.text)) and not line.words[-1].text[0].isdigit())
        )


def _just_under(line: Line, before: Line) -> bool:
    return 0 < line.baseline - before.baseline < 1.45 * line.size and line.shared_width(before) > 0


def _same_ends(one: Rect, other: Rect) -> bool:
    return abs(one.left - other.left) < _SAME_EDGE and abs(one.right - other.right) < _SAME_EDGE
