"""What the codes of a font with one byte a glyph stand for.

pdfminer.six parses these maps as PostScript, which costs more than reading a whole page.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pdfminer.encodingdb import name2unicode
from pdfminer.pdftypes import dict_value, list_value, resolve1, stream_value
from pdfminer.psparser import literal_name

_BLOCK = re.compile(rb"beginbf(char|range)(.*?)endbf", re.DOTALL)
_CHARACTER = re.compile(rb"<(\w+)>\s*<([\w\s]*)>")
_RANGE = re.compile(rb"<(\w+)>\s*<(\w+)>\s*(?:<([\w\s]+)>|\[([^\]]*)\])")
_HEX = re.compile(rb"<([\w\s]*)>")
_BUILT_IN = re.compile(rb"dup\s+(\d{1,3})\s*/([\w.]+)\s+put")
# TeX's glyph names that Adobe's list lacks.
_TEX_NAMES = {
    "check": "✓", "star": "⋆", "prime": "′", "epsilon1": "ϵ", "lscript": "ℓ", "diamondmath": "⋄",
    "triangle": "△", "radicalbig": "√", "Delta": "Δ", "Omega": "Ω", "mu": "μ", "bardbl": "‖",
    "angbracketleft": "⟨", "angbracketright": "⟩", "circledot": "⊙", "square": "□",
    "multicloseleft": "⋉", "lessmuch": "≪", "greatermuch": "≫", "similarequal": "≃",
}  # fmt: skip


def unicode_map(spec: Mapping[str, Any]) -> dict[int, str]:
    """From the font's `ToUnicode` stream."""
    texts: dict[int, str] = {}
    if "ToUnicode" not in spec:
        return texts
    for kind, block in _BLOCK.findall(stream_value(spec["ToUnicode"]).get_data()):
        with suppress(ValueError):
            if kind == b"char":
                texts |= {int(code, 16): _text(text) for code, text in _CHARACTER.findall(block)}
                continue
            for first, last, start, listed in _RANGE.findall(block):
                codes = range(int(first, 16), min(int(last, 16), 0xFF) + 1)
                if base := _text(start):
                    for step, code in enumerate(codes):
                        texts[code] = base[:-1] + chr(ord(base[-1]) + step)
                else:
                    texts.update(zip(codes, map(_text, _HEX.findall(listed)), strict=False))
    return texts


def _text(digits: bytes) -> str:
    units = bytes.fromhex(digits.decode())
    return units.rjust(2 * bool(units), b"\0").decode("utf-16-be", "ignore")


def glyph_names(spec: Mapping[str, Any]) -> dict[int, str]:
    """From the font's differences to its base encoding, or else from its embedded program."""
    encoding = resolve1(spec.get("Encoding"))
    names: dict[int, str] = {}
    if isinstance(encoding, dict):
        code = 0
        for entry in map(resolve1, list_value(encoding.get("Differences", []))):
            if isinstance(entry, int):
                code = entry
            else:
                names[code] = literal_name(entry)
                code += 1
    elif encoding is None and "FontFile" in (descriptor := dict_value(spec.get("FontDescriptor"))):
        header = stream_value(descriptor["FontFile"]).get_data().partition(b"eexec")[0]
        names = {int(code): name.decode() for code, name in _BUILT_IN.findall(header)}
    return names


def text_of_name(name: str) -> str:
    """Empty for a name that says nothing."""
    if name in _TEX_NAMES:
        return _TEX_NAMES[name]
    try:
        return name2unicode(re.sub(r"(?<=left)[bB]igg?$|(?<=right)[bB]igg?$", "", name))
    except (KeyError, ValueError):
        return ""
