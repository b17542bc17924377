"""Tells a scan, or text in a garbled encoding, from a paper that merely has no results."""

import re
from collections.abc import Container

from kg.extract.readers.pdf.text import TextLine
from kg.ontology.support.errors import UnreadablePaperError

_OCR_ADVICE = "read it with --ocr"
_MIN_PAGE_CHARACTERS = 200
"""A scan often carries a line or two of real text, such as a library's stamp."""
_MIN_JUDGED_CHARACTERS = 300
_MIN_WORDY_SHARE = 0.2
_FIGURE = re.compile(r"(?i)\bfig(?:ure|\.) ?\w")
_WORD = re.compile(
    r"(?<![^\s(\-/])(?=[a-zA-Z]*[aeiouyAEIOUY])(?:[A-Z]?[a-zß-ɏ]{2,}|[A-Z]{3,})(?![^\s.,;:)\-/])"
    r"|[\u0370-\u1fff\u3040-\ud7a3]{2,}"
    r"|(?<!\S)\d+\.\d+(?!\S)"
)


def check_legible(
    pages: list[list[TextLine]], pictured: set[int], recognized: Container[int] = ()
) -> list[str]:
    """Raises if most pages are illegible, and returns a warning if some are.

    `pictured` holds the numbers of the pages that show a picture and next to no text.
    """
    texts = [" ".join(line.text for line in lines) for lines in pages]
    garbled = [
        number
        for number, text in enumerate(texts, 1)
        if number not in recognized and _is_garbled(text)
    ]
    legible = sum(len(text) >= _MIN_PAGE_CHARACTERS for text in texts) - len(garbled)
    if len(garbled) > 2 * legible:
        raise UnreadablePaperError(
            f"the text is garbled, since the PDF's fonts do not say which letters they show; "
            f"{_OCR_ADVICE}"
        )
    if len(pictured) > 4 * legible:
        raise UnreadablePaperError(f"the PDF is a scan without text; {_OCR_ADVICE}")
    if not any(texts):
        advice = (
            " that OCR could find" if recognized else f"; if its pages show some, {_OCR_ADVICE}"
        )
        raise UnreadablePaperError(f"the PDF holds no text{advice}")
    warnings = []
    if garbled:
        warnings.append(f"the text of {_pages(garbled)} is garbled; --ocr may recover it")
    scanned = [number for number in sorted(pictured) if not _FIGURE.search(texts[number - 1])]
    if scanned:
        warnings.append(f"only a picture is on {_pages(scanned)}; --ocr may recover text")
    return warnings


def illegible_pages(pages: list[list[TextLine]], pictured: set[int]) -> list[int]:
    """Those that OCR may read better. A page without text may have its letters as curves."""
    texts = [" ".join(line.text for line in lines) for lines in pages]
    return [
        number
        for number, text in enumerate(texts, 1)
        if not text or _is_garbled(text) or (number in pictured and not _FIGURE.search(text))
    ]


def ocr_warning(pages: list[int]) -> str:
    return f"OCR was used on {_pages(pages)}, so check the digits of the results from there"


def has_little_text(lines: list[TextLine]) -> bool:
    return sum(len(line.text) for line in lines) < _MIN_PAGE_CHARACTERS


def _is_garbled(text: str) -> bool:
    if len(text) < _MIN_JUDGED_CHARACTERS:
        return False
    sample = text[:1500]
    if sum(map(len, _WORD.findall(sample))) >= _MIN_WORDY_SHARE * len(sample):
        return False
    # Formulas, plots and tables of counts have few words too, but hardly any strange codes.
    strange = sum(not c.isprintable() or "\x7f" < c < "\u0370" or c in "!#$&@^`~" for c in text)
    wordy = sum(map(len, _WORD.findall(text))) >= _MIN_WORDY_SHARE * len(text)
    return not wordy and strange > 0.06 * len(text)


def _pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:8])) + (" and others" if len(numbers) > 8 else "")
    return f"page {listed}" if len(numbers) == 1 else f"pages {listed}"
