"""A region cut into the tables that it holds, each with its own title and notes."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from kg.extract.readers.pdf.captions import SUBCAPTION
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.layout import Layout, is_evenly_spaced
from kg.extract.readers.pdf.walk import Region, is_tabular, row_widths
from kg.extract.readers.pdf.words import Line, baselines, line_of

_STACK_GAP = 5.5
"""Two rules with only this much white between them end one table and start the next."""
_SCORE = re.compile(r"(?<![\w@.])\d+\.\d")
_NOTE_START = re.compile(r"(?i)[*∗†‡§¶⋆♦♢◦+#]|notes?\b|\^|abbreviations?\b|source:")


@dataclass(slots=True, eq=False)
class Part:
    lines: list[Line]
    rules: list[Rect]
    title: list[Line] = field(default_factory=list)
    notes: list[Line] = field(default_factory=list)

    @property
    def box(self) -> Rect:
        return enclose([*self.lines, *self.rules])


def split_region(region: Region, layout: Layout) -> list[Part]:
    titles, lines = _take_titles(region)
    parts = [
        _trimmed(part, layout)
        for part in _split(Part(lines, region.rules), [enclose(title) for title in titles])
    ]
    parts = [part for part in parts if part.lines and is_tabular(part.lines, part.rules)]
    if any(max(row_widths(part.lines)) > 1 for part in parts):
        parts = [part for part in parts if max(row_widths(part.lines)) > 1]
    if not parts:
        return []
    _give_titles(parts, titles)
    lowest = max(parts, key=lambda part: part.box.bottom)
    taken = {*region.caption.lines, *(line for title in titles for line in title)}
    lowest.notes = _notes_under(lowest, layout, taken)
    return parts


def _take_titles(region: Region) -> tuple[list[list[Line]], list[Line]]:
    """The paragraphs outside the tables that start with `(a)` or `(b)`, and all other lines."""
    titles: list[list[Line]] = []
    others: list[Line] = []
    last: Line | None = None
    for whole in sorted(region.lines, key=lambda line: line.order):
        pieces = _cut_at_letters(whole)
        if pieces and (not _is_between_rules(whole, region) or _heads_table(pieces[0], region)):
            titles += [[piece] for piece in pieces]
            last = pieces[-1]
        elif last and _goes_on(last, whole, region.rules):
            titles[-1].append(whole)
            last = whole
        else:
            others.append(whole)
            last = None
    return titles, others


def _cut_at_letters(line: Line) -> list[Line]:
    if line.angle or not SUBCAPTION.match(line.text):
        return []
    pieces: list[Line] = []
    for phrase in line.phrases(0.9):
        if pieces and not SUBCAPTION.match(phrase.text):
            pieces[-1] = line_of(pieces[-1].words + phrase.words)
        else:
            pieces.append(phrase)
    return pieces if all(len(piece.phrases(1.3)) == 1 for piece in pieces) else []


def _is_between_rules(line: Line, region: Region) -> bool:
    """Whether the line is a row, close under a rule or another row and close over one."""
    near = [
        item
        for item in (*region.lines, *region.rules)
        if item is not line and item.shared_width(line) > 0
    ]
    if any(type(item) is Rect and 0 < line.top - item.bottom < 4 for item in near) and any(
        0 < item.middle - line.bottom < line.size and (type(item) is Rect or len(near) > 3)
        for item in near
        if not (isinstance(item, Line) and is_evenly_spaced(item))
    ):
        return True
    return any(
        abs(other.baseline - line.baseline) < 1.3 * line.size
        and other.shared_width(line) > 0
        and not is_evenly_spaced(other)
        and not SUBCAPTION.match(other.text)
        for other in region.lines
    )


def _heads_table(title: Line, region: Region) -> bool:
    """Whether a lettered line is alone in its row, over a header of its own."""
    rules = [rule for rule in region.rules if rule.holds(title, 1.3 * title.size)]
    if not rules:
        return False
    frame = enclose(rules)
    near = [line for line in region.lines if line.shared_width(frame) > 0]
    beside = [line for line in near if line.shared_height(title) > 0.5 * title.size]
    under = [line for line in near if 0.6 < (line.baseline - title.baseline) / title.size < 3]
    header = baselines(under)[0] if under else []
    return (
        all(SUBCAPTION.match(line.text) for line in beside)
        and sum(len(line.phrases(0.4)) for line in header) > 1
        and not any(_SCORE.search(line.text) for line in header)
    )


def _goes_on(last: Line, line: Line, rules: list[Rect]) -> bool:
    if last.shared_height(line) > 0 and -1 < line.left - last.right < 0.6 * last.size:
        return True  # A formula broke the line.
    return (
        0 < line.baseline - last.baseline < 1.45 * last.size
        and line.shared_width(last) > 0
        and is_evenly_spaced(line)
        and not any(last.baseline < rule.middle < line.top + 1 for rule in rules if
                    rule.shared_width(line) > 0)
    )  # fmt: skip


def _split(part: Part, titles: list[Rect]) -> list[Part]:
    if not part.lines:
        return []
    halves = _side_by_side(part) or _stacked(part, titles) or _at_new_header(part)
    return [piece for half in halves for piece in _split(half, titles)] if halves else [part]


def _side_by_side(part: Part) -> list[Part]:
    """Two tables are drawn one after the other, and no rule or row joins them."""
    items = sorted([*part.lines, *part.rules], key=lambda item: item.left)
    reach = items[0].right
    for item in items:
        if item.left > reach + 1:
            left, right = _halves(part, Rect(-1e9, -1e9, item.left - 0.5, 1e9))
            if all(half.lines and is_tabular(half.lines, half.rules) for half in (left, right)):
                ruled = len(left.rules) >= 2 and len(right.rules) >= 2
                if ruled or _drawn_apart(left.lines, right.lines):
                    return [left, right]
        reach = max(reach, item.right)
    return []


def _drawn_apart(one: list[Line], other: list[Line]) -> bool:
    on_left = set(one)
    ordered = sorted([*one, *other], key=lambda line: line.order)
    return sum((a in on_left) != (b in on_left) for a, b in pairwise(ordered)) <= 3


def _stacked(part: Part, titles: list[Rect]) -> list[Part]:
    box = part.box
    items = sorted([*part.lines, *part.rules], key=lambda item: item.top)
    lowest = items[0]
    for item in items[1:]:
        gap = Rect(box.left, lowest.bottom, box.right, item.top)
        lower_is_rule, upper_is_rule = type(item) is Rect, type(lowest) is Rect
        if (
            (lower_is_rule and upper_is_rule and _are_of_two_tables(lowest, item))
            or (gap.height > 3 and any(gap.holds(title) for title in titles))
            or (gap.height > 14 and (lower_is_rule or upper_is_rule) and _ends_differ(part, gap))
        ):
            upper, lower = _halves(part, Rect(-1e9, -1e9, 1e9, gap.middle))
            goes_on = not titles and _lacks_header(lower) and not _ends_differ(part, gap)
            if upper.lines and lower.lines and len(row_widths(upper.lines)) > 1 and not goes_on:
                return [upper, lower]
        if item.bottom > lowest.bottom:
            lowest = item
    return []


def _are_of_two_tables(upper: Rect, lower: Rect) -> bool:
    shifted = abs(upper.left - lower.left) > 5 and abs(upper.right - lower.right) > 5
    return lower.top - upper.bottom > (1 if shifted else _STACK_GAP)


def _lacks_header(part: Part) -> bool:
    rows = baselines(part.lines)
    return bool(rows) and len(_scores(rows[0])) > 1


def _scores(row: list[Line]) -> list[Line]:
    cells = [cell for line in row for cell in line.phrases()]
    return [cell for cell in cells if cell.is_numeric and _SCORE.search(cell.text)]


def _at_new_header(part: Part) -> list[Part]:
    """One frame may hold several tables, each with a header and columns of its own."""
    rows = baselines(part.lines)
    scores = [_scores(row) for row in rows]
    data = [index for index, found in enumerate(scores) if found]
    if not data:
        return []
    corners = {_first_cell(row) for row in rows[: data[0]] if len(row[0].phrases()) > 1}
    for last, following in pairwise(data):
        between = rows[last + 1 : following]
        if not any(sum(len(line.phrases(0.4)) for line in row) > 1 for row in between):
            continue
        above = max((scores[index] for index in data if index <= last), key=len)
        below = max((scores[index] for index in data[data.index(following) :][:3]), key=len)
        if len(above) == len(below) and all(
            a.shared_width(b) > 0.5 * min(a.width, b.width)
            for a, b in zip(above, below, strict=True)
        ):
            continue
        top = min(line.top for line in between[0])
        rules = [rule for rule in part.rules if rows[last][0].bottom < rule.middle < top]
        # A header with many more columns may subdivide those of the first.
        is_framed = len(rules) > 1 and 1 < len(below) < 2 * len(above)
        if not is_framed and corners.isdisjoint(map(_first_cell, between)):
            continue
        upper, lower = _halves(part, Rect(-1e9, -1e9, 1e9, top))
        lower.rules += sorted(rules, key=lambda rule: rule.top)[-1:]
        return [upper, lower]
    return []


def _first_cell(row: list[Line]) -> str:
    return min(row, key=lambda line: line.left).phrases()[0].text


def _ends_differ(part: Part, gap: Rect) -> bool:
    above = [rule for rule in part.rules if rule.middle < gap.middle]
    below = [rule for rule in part.rules if rule.middle > gap.middle]
    return not above or not below or abs(enclose(above).width - enclose(below).width) > 3


def _halves(part: Part, first: Rect) -> tuple[Part, Part]:
    one, other = Part([], []), Part([], [])
    for line in part.lines:
        (one if first.holds(line) else other).lines.append(line)
    for rule in part.rules:
        (one if first.holds(rule) else other).rules.append(rule)
    return one, other


def _trimmed(part: Part, layout: Layout) -> Part:
    """Without the stray lines at either end: page numbers, running heads, notes, formulas."""
    lines = sorted(part.lines, key=lambda line: line.baseline)
    rules = sorted(part.rules, key=lambda rule: rule.top)
    ruled = enclose(rules) if rules else None

    def is_stray(line: Line, at_top: bool) -> bool:
        if ruled and len(rules) > 1 and ruled.top < line.middle < ruled.bottom:
            return False
        if at_top and layout.is_running_head(line):
            return True
        if len(line.phrases(0.8)) > 1 and line not in layout.prose:
            return False
        beside = [o for o in lines if o is not line and o.shared_height(line) > 0]
        if any(o.shared_width(line) < 0 and o not in layout.prose for o in beside):
            return False
        if not at_top and any(
            0 < other.order - line.order < 30 and other.left > line.right for other in lines
        ):
            return False  # The last line of a cell, after which its row goes on.
        if not at_top or line in layout.prose:
            return True
        under = min((item.top for item in (*lines, *rules) if item.middle > line.bottom), default=0)
        return under - line.bottom > 0.7 * line.size

    while lines and is_stray(lines[-1], at_top=False):
        lines.pop()
    while lines and is_stray(lines[0], at_top=True):
        lines.pop(0)
    if lines:
        box = enclose(lines)
        reach = 1.5 * lines[0].size
        rules = [rule for rule in rules if rule.shared_height(box) > -reach]
    return Part(lines, rules)


def _give_titles(parts: list[Part], titles: list[list[Line]]) -> None:
    if not titles:
        return
    highest = min(title[0].top for title in titles)
    above = highest < min(line.top for part in parts for line in part.lines)
    for part in parts:
        box = enclose(part.lines)
        near = [
            (abs(title[0].top - box.bottom if not above else box.top - title[-1].bottom), index)
            for index, title in enumerate(titles)
            if enclose(title).shared_width(box) > 0 and (title[0].middle < box.middle) == above
        ]
        if near:
            part.title = titles[min(near)[1]]


def _notes_under(part: Part, layout: Layout, taken: set[Line]) -> list[Line]:
    box = part.box
    size = max(line.size for line in part.lines)
    notes: list[Line] = []
    reach = box.bottom
    under = [line for line in layout.lines if line.middle > reach and line.shared_width(box) > 0]
    for line in sorted(under, key=lambda line: line.top):
        if line in taken or line.top - reach > (0.6 if notes else 1.0) * line.size:
            break
        first = line.words[0].glyphs[0]
        marked = bool(_NOTE_START.match(line.text)) or first.size < 0.85 * line.size
        if line.size > (notes[0].size + 0.2 if notes else 1.25 * size if marked else size - 0.4):
            break
        notes.append(line)
        reach = line.bottom
    return notes
