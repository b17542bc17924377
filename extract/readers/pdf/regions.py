"""Gives each caption of a page the table above it or the one below it."""

from itertools import product

from kg.extract.readers.pdf.captions import Caption
from kg.extract.readers.pdf.geometry import Rect
from kg.extract.readers.pdf.layout import Layout
from kg.extract.readers.pdf.walk import ABOVE, BELOW, Region, grow, is_tabular, row_widths
from kg.extract.readers.pdf.words import Line

_MAX_CAPTIONS_WEIGHED_TOGETHER = 7


def candidate_regions(layout: Layout, captions: list[Caption]) -> list[list[Region]]:
    """For each caption of a table, what could be its table above it and below it."""
    found = []
    for caption in captions:
        if caption.is_of_table:
            sides = (grow(layout, captions, caption, side) for side in (ABOVE, BELOW))
            found.append([region for region in sides if is_tabular(region.lines, region.rules)])
    return found


def choose_regions(layout: Layout, candidates: list[list[Region]], usual_side: int) -> list[Region]:
    """One region for each caption, such that no two share a table."""
    options = [regions for regions in candidates if regions]
    merits = {region: _merit(region, layout, usual_side) for pair in options for region in pair}
    members = {region: set(region.lines) for region in merits}

    def worth(choice: tuple[Region, ...]) -> float:
        clashes = sum(
            not members[one].isdisjoint(members[other])
            for index, one in enumerate(choice)
            for other in choice[:index]
        )
        return sum(merits[region] for region in choice) - 6 * clashes

    chosen: list[Region] = []
    for start in range(0, len(options), _MAX_CAPTIONS_WEIGHED_TOGETHER):
        batch = options[start : start + _MAX_CAPTIONS_WEIGHED_TOGETHER]
        chosen = list(max((tuple(chosen) + choice for choice in product(*batch)), key=worth))
    for index, one in enumerate(chosen):
        for other in chosen[:index]:
            _share_out(one, other)
    return [region for region in chosen if is_tabular(region.lines, region.rules)]


def _merit(region: Region, layout: Layout, usual_side: int) -> float:
    box = region.box
    rows = row_widths(region.lines)
    pictures = sum(box.holds(picture) and picture.height > 3 for picture in layout.pictures)
    orders = [line.order for line in region.lines]
    if region.side == BELOW:
        skipped = min(orders) - region.caption.lines[-1].words[-1].order
    else:
        skipped = region.caption.lines[0].order - max(line.words[-1].order for line in region.lines)
    return (
        3 * sum(width > 1 for width in rows) / len(rows)
        + min(len(region.rules), 2)
        + (1.5 if region.side == usual_side else 0)
        + (1.0 if 0 <= skipped <= 2 else 0)
        - region.distance / 12
        - 2 * region.ends_at_figure
        - min(pictures, 10) / 4
    )


def _share_out(one: Region, other: Region) -> None:
    """Divide what two regions both claim."""
    shared = set(one.lines) & set(other.lines)
    if not shared:
        return
    if one.caption.shared_width(other.caption) < 0 and one.side == other.side:
        left, right = sorted((one, other), key=lambda region: region.caption.left)
        items = [item.turned(-90) for item in (*shared, *one.rules)]
        cut = -_widest_gap(items, -right.caption.centre, -left.caption.centre)
        _keep(left, Rect(-1e9, -1e9, cut, 1e9))
        _keep(right, Rect(cut, -1e9, 1e9, 1e9))
        return
    upper, lower = sorted((one, other), key=lambda region: region.caption.top)
    items = [*shared, *(set(one.rules) & set(other.rules))]
    cut = _widest_gap(items, upper.caption.bottom, lower.caption.top)
    if upper.side == BELOW and lower.side == ABOVE and _has_two_tables(shared, one.rules, cut):
        _keep(upper, Rect(-1e9, -1e9, 1e9, cut))
        _keep(lower, Rect(-1e9, cut, 1e9, 1e9))
    else:
        loser = max(one, other, key=lambda region: (not region.caption.certain, region.distance))
        loser.lines = [line for line in loser.lines if line not in shared]


def _has_two_tables(lines: set[Line], rules: list[Rect], cut: float) -> bool:
    above = [line for line in lines if line.middle < cut]
    below = [line for line in lines if line.middle >= cut]
    if not (is_tabular(above, []) and is_tabular(below, [])):
        return False
    return min(item.top for item in [*below, *rules] if item.middle >= cut) - cut > 3


def _widest_gap(items: list[Rect], start: float, end: float) -> float:
    """The height, from `start` to `end`, that is farthest from every item."""
    best, cut = 0.0, (start + end) / 2
    items = sorted(items, key=lambda item: item.top)
    reach = items[0].bottom
    for item in items:
        middle = (reach + item.top) / 2
        if item.top - reach > best and start < middle < end:
            best, cut = item.top - reach, middle
        reach = max(reach, item.bottom)
    return cut


def _keep(region: Region, area: Rect) -> None:
    region.lines = [line for line in region.lines if area.holds(line)]
    region.rules = [rule for rule in region.rules if area.holds(rule)]
