"""The one key under which names are compared."""

import re
import unicodedata
from functools import lru_cache

_BACKWARDS = re.compile(r"(\w+) ?(?:←|⇐|<-) ?(\w+)")
_NOISE = re.compile(r"v(?=\d)|(?<=\d)\.0(?![\d.])")
_KEPT = re.compile(r"[^\W_]|[+↔]|(?<=\w)#|(?<=\d)\.(?=\d)|(?<=\d)[\W_]+(?=\d)")


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """Equal for `SQuAD v1.1` and `Squad1.1`, or `en←de` and `De-En`.

    It keeps `CIFAR-10.1` from `CIFAR-101`, `HumanEval+` from `HumanEval`, and `C#` from `C`."""
    text = _BACKWARDS.sub(r"\2 \1", name.casefold())
    text = _NOISE.sub("", unicodedata.normalize("NFKD", text))
    return "".join(
        piece if piece.isalnum() or piece in "+↔#." else "-" for piece in _KEPT.findall(text)
    )
