"""A page, turned so that its tables read from left to right, as lines and rules."""

import re
from bisect import bisect, bisect_left
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from kg.extract.readers.pdf.drawing import Drawing
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.words import Line, read_lines

_MIN_RULE_WIDTH = 25.0
_RULE_DRIFT = 0.6
_RULE_BREAK = 1.3
"""Pieces of a rule that are closer than this many points are one rule."""
_DASH_LENGTH, _DASH_BREAK = 7.0, 4.5
_HEAD_WITHIN = 0.12
"""The share of a page's height in which its running head stands."""
_HEAD_CLEARANCE = 7.5
_PROSE_WORDS = 6
_PROSE_WIDTH = 11.0
"""In ems."""
_PLAIN_WORD = re.compile(r"[(“\"]?[a-z][a-z\-’']*[.,;:)”\"]*$")
_IDEOGRAPH = re.compile(r"[\u3040-\u9fff]")


@dataclass(slots=True)
class Layout:
    number: int
    angle: int
    frame: Rect
    lines: list[Line]
    horizontals: list[Rect]
    verticals: list[Rect]
    shades: list[Rect]
    pictures: list[Rect]
    figures: list[Rect]
    prose: set[Line]
    """The lines that read as running text. Wordy cells are among them."""
    text_size: float
    """Of the running text."""
    within_text: set[Rect]
    """The horizontals that underline words, or are too short to be a table's."""

    def is_running_head(self, line: Line) -> bool:
        """A page number and a title, far apart at the top of the page."""
        phrases = line.phrases(2)
        is_high = line.top < self.frame.top + 1.5 * _HEAD_WITHIN * self.frame.height
        return is_high and len(phrases) == 2 and any(p.text == str(self.number) for p in phrases)


def lay_out(drawing: Drawing, number: int, angle: int) -> Layout:
    frame = Rect(0, 0, drawing.width, drawing.height).turned(angle)
    lines = [line for line in read_lines(drawing.glyphs, angle) if frame.holds(line)]
    rules = [rule.turned(angle) for rule in drawing.rules]
    uprights = [_mirrored(rule) for rule in rules if rule.height > rule.width]
    horizontals = _joined([rule for rule in rules if rule.width >= rule.height])
    if head := _running_head(lines, horizontals, frame):
        lines = [line for line in lines if line.top > head.top]
        horizontals.remove(head)
    prose = _prose(lines)
    return Layout(
        number,
        angle,
        frame,
        lines,
        horizontals,
        [_mirrored(rule) for rule in _joined(uprights)],
        [shade.turned(angle) for shade in drawing.shades],
        [picture.turned(angle) for picture in drawing.pictures],
        [figure.turned(angle) for figure in drawing.figures],
        prose,
        median(line.size for line in prose) if prose else 10.0,
        _within_text(horizontals, lines),
    )


def _within_text(horizontals: list[Rect], lines: list[Line]) -> set[Rect]:
    ordered = sorted(lines, key=lambda line: line.baseline)
    baselines = [line.baseline for line in ordered]
    return {
        rule
        for rule in horizontals
        if rule.width < _MIN_RULE_WIDTH
        or any(
            phrase.left - 1.2 < rule.left and rule.right < phrase.right + 1.2
            for line in ordered[
                bisect_left(baselines, rule.top - 3) : bisect(baselines, rule.top + 4)
            ]
            for phrase in line.phrases()
        )
    }


def _running_head(lines: list[Line], horizontals: list[Rect], frame: Rect) -> Rect | None:
    """The rule under a page's running head, which is no rule of the table at the page's top."""
    wide = [rule for rule in horizontals if rule.width > 0.5 * frame.width]
    if not wide or wide[0].top > frame.top + _HEAD_WITHIN * frame.height:
        return None
    rule = wide[0]
    above = [line for line in lines if line.top <= rule.top]
    below = [item for item in (*lines, *horizontals) if item.top > rule.bottom]
    nearest = min(below, key=lambda item: item.top, default=frame)
    if nearest.top - rule.bottom < (3.5 if above and nearest in horizontals else _HEAD_CLEARANCE):
        return None
    is_one_line = not above or enclose(above).height < 1.5 * above[0].size
    is_caption = any(line.text.lower().startswith("tab") for line in above)
    is_header = sum(len(line.phrases(0.9)) for line in above) > 3
    return rule if is_one_line and not is_caption and not is_header else None


def _mirrored(rect: Rect) -> Rect:
    return Rect(rect.top, rect.left, rect.bottom, rect.right)


def _joined(pieces: list[Rect]) -> list[Rect]:
    """Horizontal rules, out of the pieces and dashes in which they are drawn."""
    levels: list[list[Rect]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if levels and piece.middle - levels[-1][0].middle < _RULE_DRIFT:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    rules: list[Rect] = []
    for level in levels:
        level.sort(key=lambda piece: piece.left)
        rules.append(level[0])
        for before, piece in pairwise(level):
            dashed = max(before.width, piece.width) < _DASH_LENGTH
            if piece.left - rules[-1].right < (_DASH_BREAK if dashed else _RULE_BREAK):
                rules[-1] = enclose([rules[-1], piece])
            else:
                rules.append(piece)
    return rules


def is_evenly_spaced(line: Line) -> bool:
    """Justified text stretches all its spaces alike, and a table's row does not."""
    gaps = sorted(b.left - a.right for a, b in pairwise(line.words))
    if not gaps or gaps[-1] < 0.75 * line.size:
        return True
    usual = gaps[len(gaps) // 2]
    if len(gaps) >= 5 and gaps[-1] < 1.25 * line.size and gaps[-2] < 0.6 * line.size:
        return True  # The wider space after a heading that starts a paragraph.
    return usual < 1.1 * line.size and gaps[-1] < 2.2 * usual and _plain_share(line) > 0.3


def _plain_share(line: Line) -> float:
    return sum(bool(_PLAIN_WORD.match(word.text)) for word in line.words) / len(line.words)


def _prose(lines: list[Line]) -> set[Line]:
    even = [line for line in lines if not line.angle and is_evenly_spaced(line)]
    prose = {
        line
        for line in even
        if line.width > _PROSE_WIDTH * line.size
        and (
            (len(line.words) >= _PROSE_WORDS and _plain_share(line) >= 0.4)
            or len(_IDEOGRAPH.findall(line.text)) > 2 * _PROSE_WORDS
        )
    }
    pairs = list(pairwise(even))
    for above, below in pairs:
        if above in prose and _same_paragraph(above, below):
            prose.add(below)
    for above, below in reversed(pairs):
        if below in prose and _same_paragraph(above, below) and abs(above.right - below.right) < 3:
            prose.add(above)
    return prose


def _same_paragraph(above: Line, below: Line) -> bool:
    return (
        0 < below.baseline - above.baseline < 1.5 * above.size
        and abs(above.size - below.size) < 0.1 * above.size
        and -1 < above.left - below.left < 2 * above.size
        and below.right < above.right + 3
    )
