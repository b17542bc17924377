"""From a grid cell's text, with its `^{...}` and `_{...}`, to clean text and footnote marks."""

import re
from collections.abc import Container
from functools import lru_cache

MARK_SYMBOLS = "*†‡§¶‖⋆★☆♦◆◇◊⋄♢♠♣♥♡♯♮♭△▲▽▼□■○•"
SCRIPT = re.compile(r"([\^_])\{([^{}]*)\}")

_SAME_SYMBOL = str.maketrans("∗⁎＊\u00a0\u2009\u202f", "***   ")
_MARK = re.compile(rf"([{MARK_SYMBOLS}])\1*")
_ONLY_MARKS = re.compile(rf"[{MARK_SYMBOLS}#, ]+")
# A symbol between two letters or digits is part of a name or a product: `3*3`.
_LOOSE_MARKS = re.compile(
    rf"\(\s*[{MARK_SYMBOLS}]+\s*\)|^[{MARK_SYMBOLS}]+|[{MARK_SYMBOLS}]+(?![\w{MARK_SYMBOLS}])"
)
_JOINING_SCRIPT = re.compile(r"[\d.+′'±∘°®™-]+|st|nd|rd|th")
_LONG_WORD_END = re.compile(r"[^\W\d]{4}$|[)\]]\s*$")
_RAISED_DIGITS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]+")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_SPACE_INSIDE_BRACKETS = re.compile(r"(?<=[(\[]) | (?=[)\],])")


def normalize(text: str) -> str:
    """One spelling for the symbols that have several."""
    if text.isascii():
        return text
    text = text.translate(_SAME_SYMBOL)
    return _RAISED_DIGITS.sub(lambda raised: f"^{{{raised[0].translate(_LOWERED)}}}", text)


def symbol_marks(text: str) -> list[str]:
    return [mark[0] for mark in _MARK.finditer(text)]


def plain_text(text: str) -> str:
    """Running text without script markup. Its marks stay where they are."""
    if "{" in text:
        text = _resolve_scripts(text, None, ())
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def clean_label(text: str, noted: frozenset[str] = frozenset()) -> tuple[str, tuple[str, ...]]:
    """A header's or label's text and its marks. `noted` are the marks that have a footnote."""
    marks: list[str] = []
    text = normalize(text)
    if "{" in text:
        text = _resolve_scripts(text, marks, noted)
    bare = _LOOSE_MARKS.sub("", text)
    if bare != text and bare.strip():
        marks += symbol_marks(" ".join(_LOOSE_MARKS.findall(text)))
        text = bare
    return _SPACE_INSIDE_BRACKETS.sub("", " ".join(text.split())), tuple(dict.fromkeys(marks))


def _resolve_scripts(text: str, marks: list[str] | None, noted: Container[str]) -> str:
    def resolve(script: re.Match[str]) -> str:
        content = script[2].strip()
        before, after = script.string[: script.start()][-8:], script.string[script.end() :][:1]
        if _ONLY_MARKS.fullmatch(content):
            if marks is None:
                return content
            marks.extend(symbol_marks(content) or [content])
            return ""
        if script[1] == "^" and marks is not None and not after.isalnum():
            is_numbered = len(content) == 1 and content.isdigit() and _LONG_WORD_END.search(before)
            if content in noted or (is_numbered and after != "-"):
                marks.append(content)
                return ""
        if not _JOINING_SCRIPT.fullmatch(content):
            return f" {content} " if after.isalnum() else f" {content}"
        if before[-1:].isdigit() and content.lstrip("+-")[:1].isdigit():
            return f"^{content}" if script[1] == "^" else f" {content}"
        return content.replace("∘", "°")

    for _nesting in range(3):
        text, count = SCRIPT.subn(resolve, text)
        if not count:
            break
    return text
