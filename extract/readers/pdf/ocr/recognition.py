"""From a picture to glyphs and rules, in points from its top left corner."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kg.extract.readers.pdf.drawing import Drawing, Glyph
from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.ocr.engine import ReadWord, read_strips
from kg.extract.readers.pdf.ocr.ink import POINT, Ink, find_ink
from kg.extract.readers.pdf.ocr.lookalikes import Word, outvote
from kg.extract.readers.pdf.ocr.order import Text, in_order
from kg.extract.readers.pdf.ocr.phrases import MARGIN, Phrase, find_phrases, strip_of, stroke_width
from kg.extract.readers.pdf.ocr.pieces import pieces_of

_STRIP_RISE = 26
"""The height of a capital, in pixels, at which the engine reads best."""
_CAPITAL, _SMALL_LETTER, _BEARING = 0.69, 0.46, 0.03
"""In ems."""
_TALL = re.compile(r"[A-Z\dbdfhkl±↑↓†]")
_BOLDER = 1.22
_THICKEST_DASH = 1.5 * POINT


def recognize(picture: Image.Image) -> Drawing:
    """`picture` is grey and upright, at `POINT` pixels to the point."""
    ink = find_ink(picture)
    phrases = find_phrases(ink)
    words = _read([phrase for phrase in phrases if phrase.height >= _THICKEST_DASH], ink)
    every = [word for found in words.values() for word in found]
    outvote(every, ink)
    sizes = _sizes(every)
    bold = _bold(every, sizes, ink)
    texts = [
        Text(*_in_points(phrase).to_box(), [_glyphs(w, sizes[w.piece], w in bold) for w in found])
        for phrase, found in words.items()
        if found
    ]
    texts += [_dash(phrase, texts) for phrase in phrases if phrase not in words]
    rules = list(map(_in_points, ink.rules))
    return Drawing(
        picture.width / POINT,
        picture.height / POINT,
        glyphs=[glyph for text in in_order(texts, rules) for word in text.words for glyph in word],
        rules=rules,
        pictures=list(map(_in_points, ink.drawings)),
    )


def _read(phrases: list[Phrase], ink: Ink) -> dict[Phrase, list[Word]]:
    pieces = {phrase: list(pieces_of(phrase, ink)) for phrase in phrases}
    unknown = [piece for found in pieces.values() for piece, text in found if text is None]
    strips = [strip_of(piece, ink, _scale(piece)) for piece in unknown]
    read = dict(zip(unknown, read_strips(strips), strict=True))
    return {
        phrase: [
            word
            for piece, text in found
            for word in ([Word(text, piece.marks, piece)] if text else _words(piece, read[piece]))
        ]
        for phrase, found in pieces.items()
    }


def _scale(piece: Phrase) -> float:
    return min(_STRIP_RISE / piece.rise, 2.5)


def _words(piece: Phrase, read: Sequence[ReadWord]) -> list[Word]:
    """The engine's boxes are rough, so words part at the widest gap near where it says.

    Where there is no space, it has only been misled by a narrow digit."""
    marks, cuts, texts = piece.marks, [0], [word.text for word in read[:1]]
    reached = list(accumulate((mark.right for mark in marks), max, initial=0.0))
    for before, after in pairwise(read):
        said = piece.left + ((before.right + after.left) / 2 - MARGIN) / _scale(piece)
        fits = {
            at: marks[at].left - reached[at] - 0.2 * abs((marks[at].left + reached[at]) / 2 - said)
            for at in range(cuts[-1] + 1, len(marks))
        }
        at = max(fits, key=fits.__getitem__, default=0)
        if at and marks[at].left - reached[at] > 0.2 * piece.rise:
            cuts.append(at)
            texts.append(after.text)
        else:
            texts[-1] += after.text
    spans = pairwise([*cuts, len(marks)])
    return [Word(text, marks[a:b], piece) for text, (a, b) in zip(texts, spans, strict=False)]


def _sizes(words: list[Word]) -> dict[Phrase, float]:
    """Of each piece's font, in pixels."""
    tall = {word.piece for word in words if _TALL.search(word.text)}
    return {w.piece: w.piece.rise / (_CAPITAL if w.piece in tall else _SMALL_LETTER) for w in words}


def _bold(words: list[Word], sizes: dict[Phrase, float], ink: Ink) -> set[Word]:
    """Small type blurs, so a word is weighed against those of about its size."""
    strokes = np.array([stroke_width(word.marks, ink) for word in words])
    size = np.array([sizes[word.piece] for word in words])
    weights = strokes / size**0.7
    return {
        word
        for place, word in enumerate(words)
        if weights[place] > _BOLDER * _usual(weights, abs(size / size[place] - 1) < 0.08)
    }


def _usual(weights: NDArray[np.float64], are_peers: NDArray[np.bool_]) -> float:
    return float(np.quantile(weights[are_peers] if are_peers.sum() >= 20 else weights, 0.4))


def _glyphs(word: Word, pixels: float, bold: bool) -> list[Glyph]:
    """With the side bearings, which ink does not show, and which tell a space from none."""
    size, baseline = pixels / POINT, word.piece.baseline / POINT
    box, bearing = _in_points(enclose(word.marks)), _BEARING * size
    left, step = box.left - bearing, (box.width + 2 * bearing) / len(word.text)
    return [
        Glyph(letter, left + place * step, baseline, step, size, bold, 0, False)
        for place, letter in enumerate(word.text)
    ]


def _dash(phrase: Phrase, texts: list[Text]) -> Text:
    """An empty cell's, on the baseline of its row."""
    box = _in_points(phrase)
    beside = (text for text in texts if text.top < box.middle < text.bottom)
    nearest = min(beside, key=lambda text: abs(text.centre - box.centre), default=None)
    baseline, size = (nearest.baseline, nearest.size) if nearest else (box.middle + 2, 9)
    return Text(*box.to_box(), [[Glyph("-", box.left, baseline, box.width, size, False, 0, False)]])


def _in_points(box: Rect) -> Rect:
    return Rect(box.left / POINT, box.top / POINT, box.right / POINT, box.bottom / POINT)
