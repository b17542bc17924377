"""What a font's codes mean, how wide they are, and whether it is bold. Built on pdfminer.six."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from statistics import median
from typing import Any

from pdfminer.pdffont import PDFFont, PDFType3Font, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdftypes import list_value, resolve1
from pdfminer.psparser import LIT, literal_name

from kg.extract.readers.pdf.encodings import glyph_names, text_of_name, unicode_map

_BOLD_NAME = re.compile(
    r"(?i:bold|black|heavy|demi|ultra)|-Medi(?:Ital)?(?![a-z])|[-,_.](?:Bd|BD|Bol|B|BI|SB|Sb)(?![a-z])"
    r"|(?i:^(?:cm|sf|ec|tc|lm|gr)(?:ss)?(?:bx|b\d|mib|bsy|sx|so|bi|bl|xc|rb|dc))"
    r"|^Lin(?:Libertine|Biolinum)[TO]?[BZ]|^(?i:r?n?[tp]x(?:b|.*bmi)|t1xb|ptmb|phvb|pplb|msbx)"
    r"|^NewTXB|^Adv.*[.+-]BI?(?:\+\w+)?$"
)
_FORCE_BOLD_FLAG = 1 << 18
_BOLD_WEIGHT = 600
_LOWER_CASE_WIDTH = 0.5
"""The usual width of a small letter, as a share of the font's size."""

# TeX's fonts often come without a map to Unicode, but their codes are fixed.
_TEX_SYMBOLS = {
    0: "−", 1: "·", 2: "×", 3: "∗", 5: "⋄", 6: "±", 14: "◦", 15: "•", 20: "≤", 21: "≥", 24: "∼",
    25: "≈", 33: "→", 34: "↑", 35: "↓", 48: "′", 106: "|", 112: "√", 120: "§", 121: "†", 122: "‡",
}  # fmt: skip
_TEX_ITALICS = {58: ".", 59: ",", 60: "<", 61: "/", 62: ">", 63: "⋆"}
TEX_TEXT = {
    11: "ff",
    12: "fi",
    13: "fl",
    14: "ffi",
    15: "ffl",
    21: "–",
    27: "ff",
    28: "fi",
    29: "fl",
}
_TEX_QUOTES_AND_DASHES = {34: "”", 92: "“", 123: "–", 124: "—"}
_DINGBATS = {51: "✓", 52: "✔", 53: "✕", 54: "✖", 55: "✗", 56: "✘"}
_FIXED_CODES = (
    (re.compile(r"(?i)^(?:cmb?sy|txsy|LMMathSymbols)"), _TEX_SYMBOLS),
    (re.compile(r"(?i)^(?:cmmi|LMMathItalic)"), _TEX_ITALICS),
    (re.compile(r"(?i)dingbats"), _DINGBATS),
    (re.compile(r"(?i)^msam"), {88: "✓"}),
    (re.compile(r"(?i)^bbding"), {33: "✓", 34: "✔", 35: "✕", 36: "✖", 37: "✗"}),
    (re.compile(r"(?i)wingdings"), {251: "✗", 252: "✓"}),
)
_SYMBOL_FONT_PRIVATE_USE = {0xF0B1: "±", 0xF02D: "−", 0xF0B4: "×", 0xF0FC: "✓", 0xF0FB: "✗"}
_VARIANT_LETTER = re.compile(r"[\ufb00-\ufb06\u2126\u210e\U0001d400-\U0001d7ff]")
"""Ligatures, the ohm sign, and the letters and digits of mathematical alphabets."""
UNKNOWN = "\ufffd"


def is_bold_name(name: str) -> bool:
    return bool(_BOLD_NAME.search(_without_subset(name)))


def _without_subset(name: str) -> str:
    return re.sub(r"^[A-Z]{6}\+", "", name)


class Font(dict[int, tuple[str, float]]):
    """For each code, its text and its width at size 1. Codes are looked up when first used."""

    def __init__(self, spec: Mapping[str, Any], resources: PDFResourceManager) -> None:
        super().__init__()
        self._mapped: dict[int, str] = {}
        self._names: dict[int, str] = {}
        if "DescendantFonts" not in spec:
            self._mapped, self._names = unicode_map(spec), glyph_names(spec)
            spec = _without_maps(spec)
        self._font: PDFFont = resources.get_font(None, spec)
        self._widths = _widths(spec)
        name = _without_subset(str(getattr(self._font, "basefont", None) or self._font.fontname))
        self._is_bitmap = isinstance(self._font, PDFType3Font)
        self._fixed = next((codes for names, codes in _FIXED_CODES if names.search(name)), {})
        # Of TeX's unnamed bitmap fonts, only the mathematical italics have these without digits.
        used = {code for code, width in self._widths.items() if width}
        if self._is_bitmap and used & {58, 59} and used.isdisjoint(range(44, 58)):
            self._fixed = _TEX_ITALICS
        self.multibyte = self._font.is_multibyte()
        self.bold = is_bold_name(name) or _described_as_bold(self._font)
        self.scale = self._bitmap_scale() if self._is_bitmap else 1.0
        """The true size at a nominal size of 1."""

    def decode(self, string: bytes) -> Iterable[int]:
        return self._font.decode(string)

    def __missing__(self, code: int) -> tuple[str, float]:
        width = self._widths.get(code)
        width = self._standard_width(code) if width is None else width * self._font.hscale
        self[code] = found = (self._text(code), width)
        return found

    def _standard_width(self, code: int) -> float:
        by_letter = self._font.widths.get(self._declared(code)) if code in self._names else None
        return by_letter * self._font.hscale if by_letter else self._font.char_width(code)

    def _text(self, code: int) -> str:
        text = self._declared(code)
        if not text or not (text.isprintable() or text == " " or text == "\xa0"):
            return self._guess(code, text)
        if _VARIANT_LETTER.match(text):
            return unicodedata.normalize("NFKC", text)
        return " " if text.isspace() else text.replace("\u2206", "Δ")

    def _declared(self, code: int) -> str:
        if code in self._fixed and not self.multibyte:
            named = text_of_name(self._names.get(code, ""))
            mapped = self._mapped.get(code, "")
            # A subset may have moved its codes, but then it says so.
            return named or (mapped if mapped not in ("", chr(code)) else self._fixed[code])
        if self._mapped.get(code, UNKNOWN) != UNKNOWN:
            return self._mapped[code]
        if code in self._names and (named := text_of_name(self._names[code])):
            return named
        if self._is_bitmap and code in _TEX_QUOTES_AND_DASHES:
            return _TEX_QUOTES_AND_DASHES[code]
        try:
            return self._font.to_unichr(code)
        except PDFUnicodeNotDefined:
            return ""

    def _guess(self, code: int, text: str) -> str:
        if text == "\xad":
            return "-"
        if text.isspace():
            return " "
        if text and ord(text[0]) in _SYMBOL_FONT_PRIVATE_USE:
            return _SYMBOL_FONT_PRIVATE_USE[ord(text[0])]
        if self.multibyte:
            return UNKNOWN
        if self._is_bitmap and 32 < code < 127:
            return chr(code)
        return (self._fixed or TEX_TEXT).get(code, UNKNOWN)

    def _bitmap_scale(self) -> float:
        """A Type 3 font may be drawn at any scale, which only its widths give away."""
        widths = {
            code: abs(self._font.char_width(code))
            for code, width in self._font.widths.items()
            if width and isinstance(code, int)
        }
        usual = [width for code, width in widths.items() if 48 <= code <= 57]
        usual = usual or [width for code, width in widths.items() if 97 <= code <= 122]
        if usual:
            scale = median(usual) / _LOWER_CASE_WIDTH
        else:
            scale = median(widths.values()) / 0.65 if widths else 1.0
        return 1.0 if 0.6 < scale < 1.6 else scale


def _without_maps(spec: Mapping[str, Any]) -> dict[str, Any]:
    """The font with its base encoding only, so that pdfminer.six does not parse its maps."""
    encoding = resolve1(spec.get("Encoding"))
    if isinstance(encoding, dict):
        encoding = encoding.get("BaseEncoding")
    is_true_type = literal_name(resolve1(spec.get("Subtype"))) == "TrueType"
    default = LIT("WinAnsiEncoding" if is_true_type else "StandardEncoding")
    return {key: spec[key] for key in spec if key != "ToUnicode"} | {
        "Encoding": encoding or default
    }


def _widths(spec: Mapping[str, Any]) -> dict[int, float]:
    """By code. For the standard fonts, pdfminer.six would look them up by letter."""
    if "Widths" not in spec:
        return {}
    widths = (float(resolve1(width)) for width in list_value(spec["Widths"]))
    return dict(enumerate(widths, int(resolve1(spec.get("FirstChar", 0)))))


def _described_as_bold(font: PDFFont) -> bool:
    weight = resolve1(font.descriptor.get("FontWeight"))
    return (
        bool(font.flags & _FORCE_BOLD_FLAG)
        or (isinstance(weight, int | float) and weight >= _BOLD_WEIGHT)
        or is_bold_name(str(font.fontname))
    )
