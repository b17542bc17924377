"""A page prints each digit many times in one shape, so the engine's slips can be outvoted.

It takes a `7` for a `1` now and then, a `5` for an `S`, and a short number for letters.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.ocr.ink import Ink, Mark, window
from kg.extract.readers.pdf.ocr.phrases import Phrase
from kg.extract.readers.pdf.ocr.pieces import letters_of

_SHAPE = (12, 16)
_ALIKE = 0.93
"""The correlation of two pictures of one character."""
_VOTERS, _MIN_VOTES = 7, 3
_SLIPS = ("O0", "o0", "l1", "|1", "S5", ",.")
"""What is read, and what stands there."""
_ONE = re.compile(r"(?<=[F@-])[l|](?![a-z])")
"""An `l` and a `1` may have one shape, so `F1` and `Top-1` are told by their spelling."""
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LONGEST_WORD = 14


@dataclass(eq=False)
class Word:
    text: str
    marks: list[Mark]
    piece: Phrase


def outvote(words: Sequence[Word], ink: Ink) -> None:
    """Mends the words that are numbers, or names with capitals or digits in them."""
    doubtful = [word for word in words if _may_have_digits(word)]
    boxes = {word: list(map(enclose, letters_of(word.marks))) for word in doubtful}
    tall = [(word, box) for word in doubtful for box in boxes[word] if not _is_low(box, word)]
    if not tall:
        return
    said = {
        box: character
        for word in doubtful
        if len(word.text) == len(boxes[word])
        for box, character in zip(boxes[word], word.text, strict=True)
    }
    shapes = np.array([_shape(box, word, ink) for word, box in tall])
    voters = [place for place, (word, box) in enumerate(tall) if box in said and _is_plain(word)]
    known, votes = shapes[voters].T, {}
    for place, (_, box) in enumerate(tall):
        likeness = shapes[place] @ known
        nearest = np.argsort(-likeness)[: _VOTERS + 1]
        alike = [voters[n] for n in nearest if likeness[n] > _ALIKE and voters[n] != place]
        for character, count in Counter(said[tall[n][1]] for n in alike).most_common(1):
            if count >= max(_MIN_VOTES, 0.7 * len(alike)):
                votes[box] = character
    for word in doubtful:
        word.text = _ONE.sub("1", _mended(word, boxes[word], votes)).replace("loU", "IoU")


def _may_have_digits(word: Word) -> bool:
    is_prose = word.text[1:].islower() and len(word.piece.marks) > 2 * _LONGEST_WORD
    return len(word.marks) <= _LONGEST_WORD and not is_prose


def _is_plain(word: Word) -> bool:
    """A number, or a word of letters alone that is too long for a misread one."""
    return bool(_NUMBER.fullmatch(word.text)) or (word.text.isalpha() and len(word.text) > 4)


def _is_low(box: Rect, word: Word) -> bool:
    return word.piece.baseline - box.top < 0.4 * word.piece.rise


def _shape(box: Rect, word: Word, ink: Ink) -> NDArray[np.float32]:
    """In a frame as high as a capital, so that a small `o` is no `0`."""
    height = max(box.height, word.piece.rise)
    width = max(box.width, 0.75 * height)
    frame = Image.new("L", (round(width), round(height)), 255)
    cut = Image.fromarray(ink.grey[window(box)])
    frame.paste(cut, (round((width - box.width) / 2), round(height - box.height)))
    shape = np.asarray(frame.resize(_SHAPE, Image.Resampling.BILINEAR), np.float32).ravel()
    shape -= shape.mean()
    return shape / np.float32(np.linalg.norm(shape) or 1)


def _mended(word: Word, boxes: list[Rect], votes: dict[Rect, str]) -> str:
    shown = "".join(
        votes.get(box, "?") if not _is_low(box, word) else "." if _is_point(box, word) else "?"
        for box in boxes
    )
    if _NUMBER.fullmatch(shown) and ("." in shown or not word.text.isalpha()):
        return shown
    if len(word.text) != len(boxes):
        return _with_its_point(word.text, boxes, word)
    text = list(word.text)
    for place, (read, voted) in enumerate(zip(word.text, shown, strict=True)):
        among_digits = any(map(str.isdigit, word.text[max(place - 1, 0) : place + 2]))
        if among_digits and (read + voted in _SLIPS or (read + voted).isdigit()):
            text[place] = voted
    return "".join(text)


def _is_point(box: Rect, word: Word) -> bool:
    """And no comma, which hangs below the line."""
    is_round = 0.6 < box.width / box.height < 1.6
    return is_round and abs(box.bottom - word.piece.baseline) < 0.1 * word.piece.rise


def _with_its_point(text: str, boxes: list[Rect], word: Word) -> str:
    """The engine drops a small decimal point, or doubles it."""
    digits = re.sub(r"[.,]", "", text)
    points = [n for n, box in enumerate(boxes) if _is_low(box, word) and _is_point(box, word)]
    is_one_each = all(box.width < 0.9 * word.piece.rise for box in boxes)
    if digits.isdigit() and len(points) == 1 and len(boxes) == len(digits) + 1 and is_one_each:
        return f"{digits[: points[0]]}.{digits[points[0] :]}"
    # Better no number than one that has lost a digit.
    widest = (0.86 * len(digits) + 0.45 * (len(text) - len(digits))) * word.piece.rise
    has_lost = len(boxes) > len(text) and enclose(boxes).width > widest
    return f"{text}?" if digits.isdigit() and has_lost else text
