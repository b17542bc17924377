"""Small steps on names and sentences that the rest of the package shares."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

_SCRIPT = re.compile(r"\s?[\^_]\{([^{}]*)\}")
_MARKS = re.compile(r"[†‡§¶⋆★☆∗♠♣♡♢♦◇◆⋄✝✦↑↓⇑⇓$]|\*+(?![A-Za-z])|^\*+|-{3,}")
_EMPTY_BRACKETS = re.compile(r"[(\[][\s,;/]*[)\]]")
_SENTENCE_END = re.compile(r"(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bFig)[.!?]\s+(?=[A-Z])")
_DASHES = str.maketrans({"‐": "-", "‑": "-", "–": "-", "−": "-", "—": "-", "’": "'"})
_LOWER_WORD = re.compile(r"(?:^| )[a-z]{3,}(?: |$)")
_LONGEST_JOINED_SCRIPT = 2
_SPECIFIC_DIGITS = 3


def plain(text: str) -> str:
    """A header as one would type it: no footnote marks, arrows or script markup."""
    if "{" in text:
        text = _SCRIPT.sub(_flatten_script, text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    return tidy(_MARKS.sub("", text))


def _flatten_script(match: re.Match[str]) -> str:
    script = match[1].strip()
    is_word = script.isalpha() and len(script) > _LONGEST_JOINED_SCRIPT
    return f"-{script}" if is_word else script


def tidy(text: str) -> str:
    """Clears up after words were cut out."""
    text = " ".join(_EMPTY_BRACKETS.sub(" ", text).split())
    return text.replace("( ", "(").replace(" )", ")").strip(" ,;:")


@lru_cache(maxsize=1 << 16)
def is_coined(name: str) -> bool:
    """Whether some word cannot be an ordinary one: `ResNet`, `T5` or `BERT`, but not `Large`."""
    for word in name.replace("-", " ").split():
        if word[1:] != word[1:].lower() or (word[0].isalpha() and any(map(str.isdigit, word))):
            return True
    return False


def has_word(name: str) -> bool:
    """Whether an ordinary word in lower case shows a phrase to be no proper name."""
    return bool(_LOWER_WORD.search(name))


def is_specific(value: Decimal | None) -> bool:
    """Whether a number has so many digits that it seldom recurs by chance."""
    return bool(value and value != int(value) and len(value.as_tuple().digits) >= _SPECIFIC_DIGITS)


def sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(text)
    return [f"{part}." for part in parts[:-1]] + parts[-1:]
