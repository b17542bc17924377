"""Any text as ASCII that pdfLaTeX prints with no package, and how wide it will be.

pylatexenc's encoder will not do here: many of its commands need a package.
"""

import unicodedata
from functools import lru_cache

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATHS = {
    "±": "pm", "×": "times", "↑": "uparrow", "↓": "downarrow", "→": "rightarrow", "←": "leftarrow",
    "↔": "leftrightarrow", "≈": "approx", "≤": "leq", "≥": "geq", "≠": "neq", "∼": "sim",
    "∞": "infty", "·": "cdot", "⋅": "cdot", "•": "bullet", "◦": "circ", "⋆": "star", "★": "star",
    "†": "dagger", "‡": "ddagger", "∆": "Delta", "ℓ": "ell", "✓": "surd", "✔": "surd",
    "✗": "times", "✘": "times", "♦": "diamondsuit", "♣": "clubsuit", "♠": "spadesuit", "⊕": "oplus",
    **dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)),
}  # fmt: skip
_LETTERS = {"ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "æ": "ae", "Æ": "AE", "œ": "oe"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_SPELLED = {
    **{character: f"\\{character}" for character in "&%$#_"},
    **{character: f"$\\{name}$" for character, name in _MATHS.items()},
    **{character: f"{{\\{name}}}" for character, name in _LETTERS.items()},
    # BibTeX counts braces even after a backslash.
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "∗": "{*}",
    "−": "$-$", "–": "--", "—": "---", "‐": "-", "‘": "`", "’": "'", "“": "``", "”": "''",
    '"': "''", "°": r"$^\circ$", "§": r"\S{}", "ı": r"{\i}", "đ": "d", "Đ": "D", "⁄": "/",
}  # fmt: skip


def latex_text(text: str) -> str:
    """A character that the standard fonts lack, such as a Chinese one, becomes a question mark."""
    return "".join(map(_spelled, unicodedata.normalize("NFC", " ".join(text.split()))))


@lru_cache(maxsize=4096)
def _spelled(character: str) -> str:
    if character in _SPELLED:
        return _SPELLED[character]
    if character.isascii():
        return character if character.isprintable() else "?"
    parts = unicodedata.normalize("NFKD", character)
    letter, marks = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and marks and marks[0] in _ACCENTS:
        return f"{{\\{_ACCENTS[marks[0]]}{{{letter}}}}}"
    if parts != character:
        return "".join(map(_spelled, parts))
    return "" if unicodedata.combining(character) else "?"


def width(text: str) -> float:
    """In em, and never less than in Computer Modern."""
    return sum(map(_width, unicodedata.normalize("NFKC", text)))


def _width(character: str) -> float:
    if character in " .,:;'!il|[]":
        return 0.34
    if character in "()-fjrtI":
        return 0.42
    if character.isascii() and (character.isdigit() or character in "abcdeghknopqsuvxyz/*?"):
        return 0.56 if character in "bdhnpu" else 0.53
    return 0.8 if character.isascii() and character not in "MWm%" else 1.05
