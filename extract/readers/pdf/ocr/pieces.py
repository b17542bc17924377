"""What the engine cannot read, and geometry can: ±, arrows, superscripts and subscripts.

Left to itself it takes `73±4` for 7344, and `85.3†` for 85.31.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.ocr.ink import Ink, Mark, window
from kg.extract.readers.pdf.ocr.phrases import Phrase

SIGNS = ("±", "↑", "↓", "†")
_SHORT_PHRASE = 24
"""Letters. Prose is read whole, since the engine gains from the context."""


def letters_of(marks: list[Mark]) -> list[list[Mark]]:
    """From the left, with marks that stand above each other together."""
    letters: list[list[Mark]] = []
    for mark in sorted(marks, key=lambda mark: mark.left):
        last = enclose(letters[-1]) if letters else None
        if last and last.shared_width(mark) > 0.5 * min(last.width, mark.width):
            letters[-1].append(mark)
        else:
            letters.append([mark])
    return letters


def pieces_of(phrase: Phrase, ink: Ink) -> Iterator[tuple[Phrase, str | None]]:
    """Each with its text, where that is known without the engine."""
    letters = letters_of(phrase.marks)
    kinds, main = list[str](), _main_piece(phrase, letters)
    for box in map(enclose, letters):
        if _is_plus_minus(box, ink):
            kinds.append("±")
        elif arrow := _arrow(box, main, ink):
            kinds.append(arrow)
        elif len(letters) > _SHORT_PHRASE:
            kinds.append("")
        else:
            kinds.append(_script(box, main, kinds[-1] if kinds else ""))
    for kind, run in groupby(zip(kinds, letters, strict=True), key=lambda pair: pair[0]):
        piece = Phrase.of([mark for _, letter in run for mark in letter])
        if kind in SIGNS:
            piece.baseline, piece.rise = main.baseline, main.rise
        yield piece, kind if kind in SIGNS else None


def _main_piece(phrase: Phrase, letters: list[list[Mark]]) -> Phrase:
    """Scripts come last, and may outnumber what they follow."""
    if not 2 < len(letters) <= _SHORT_PHRASE:
        return phrase
    start = Phrase.of([mark for letter in letters[:3] for mark in letter])
    return start if start.rise > 1.1 * phrase.rise else phrase


def _script(box: Rect, main: Phrase, before: str) -> str:
    above, below = (main.baseline - box.top) / main.rise, (box.bottom - main.baseline) / main.rise
    if box.height < 0.35 * main.rise:
        return before if before in ("^", "_") else ""
    if below < -0.25 and above > 1.08:
        return "^"
    return "_" if below > 0.1 and 0.26 < above < 0.58 else ""


def _is_plus_minus(box: Rect, ink: Ink) -> bool:
    """Two bars, one of them at the foot, and a stem in the middle."""
    if box.height < 9 or not 0.75 < box.width / box.height < 1.35:
        return False
    dark = ink.grey[window(box)] < 190
    cover, height = dark.mean(axis=1), len(dark)
    bars = np.flatnonzero(np.diff((cover > 0.8).astype(int), prepend=0) == 1) / height
    stem = dark[: height // 4].any(axis=0)
    is_centred = stem.mean() < 0.4 and abs(np.flatnonzero(stem).mean() / box.width - 0.5) < 0.14
    has_bars = len(bars) == 2 and 0.25 < bars[0] < 0.6 and bars[1] > 0.7
    return has_bars and bool(is_centred) and bool((cover < 0.4).mean() > 0.4)


def _arrow(box: Rect, main: Phrase, ink: Ink) -> str | None:
    """A stem that passes the capitals, with a head near one end. A dagger has a bar there."""
    if box.height < 1.12 * main.rise or not 0.28 < box.width / box.height < 0.7:
        return None
    dark = ink.grey[window(box)] < 200
    lefts, rights = dark.argmax(axis=1), dark.shape[1] - dark[:, ::-1].argmax(axis=1)
    spans, height = (rights - lefts) / box.width, len(dark)
    if np.quantile(abs((lefts + rights) / 2 / box.width - 0.5), 0.9) > 0.13:
        return None
    widest = int(spans.argmax())
    is_up = widest < height / 2
    from_tip = spans if is_up else spans[::-1]
    head = int(from_tip.argmax())
    if not (
        0.1 < head / height < 0.45 and from_tip[0] < 0.5 and from_tip[height // 2 :].max() < 0.42
    ):
        return None
    is_barbed = from_tip[max(head - round(0.08 * height), 0)] > 0.42
    return "↓" if not is_up else "↑" if is_barbed else "†"
