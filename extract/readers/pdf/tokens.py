"""The instructions of a content stream.

pdfminer.six's own tokenizer steps through the bytes in Python, and would take most of the time.
"""

import re
from collections.abc import Iterator
from typing import Any

_TOKEN = re.compile(
    rb"""[\s\[\]]*+(?:
      \(([^()\\]*+)\)\s*+([-+]?(?:\d+\.?\d*|\.\d+))  # Most of a page: a string and its kerning
    | ([-+]?(?:\d+\.?\d*|\.\d+))
    | \(((?:[^()\\]|\\.|\((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*+\))*+\))*+)\)
    | (BI\s.{0,2000}?\sID\s.*?(?:\sEI(?=\s|$)|>EI\s|$))
    | ([A-Za-z'"][A-Za-z*01]*+)
    | /([^\s/\[\]()<>%]*+)
    | <([0-9A-Fa-f\s]*+)>
    | %[^\r\n]*+ | << | \(+[^\r\n]*+ | . | $
    )""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN_STRING, _KERN, _NUMBER, _STRING, _INLINE_IMAGE, _OPERATOR, _NAME, _HEX_STRING = range(1, 9)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.DOTALL)
_ESCAPES = {
    b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f",
    b"\n": b"", b"\r": b"", b"\r\n": b"",
}  # fmt: skip
_NAME_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")


def instructions(stream: bytes) -> Iterator[tuple[bytes, list[Any]]]:
    """Each operator with its operands: floats, strings as bytes, names as str. Arrays are flat."""
    operands: list[Any] = []
    for token in _TOKEN.finditer(stream):
        kind = token.lastindex
        if kind == _KERN:
            operands += token[_PLAIN_STRING], float(token[_KERN])
        elif kind == _NUMBER:
            operands.append(float(token[_NUMBER]))
        elif kind == _STRING:
            string = token[_STRING]
            operands.append(_ESCAPE.sub(_unescape, string) if b"\\" in string else string)
        elif kind == _OPERATOR:
            yield token[_OPERATOR], operands
            operands = []
        elif kind == _NAME:
            name = token[_NAME]
            if b"#" in name:
                name = _NAME_ESCAPE.sub(lambda code: bytes([int(code[1], 16)]), name)
            operands.append(name.decode(errors="replace"))
        elif kind == _HEX_STRING:
            digits = b"".join(token[_HEX_STRING].split()).decode()
            operands.append(bytes.fromhex(digits + "0" * (len(digits) % 2)))
        elif kind == _INLINE_IMAGE:
            yield b"BI", []
            operands = []


def _unescape(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    if b"0" <= code[:1] <= b"7":
        return bytes([int(code, 8) & 0xFF])
    return _ESCAPES.get(code, code)
