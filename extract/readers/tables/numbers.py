"""Numbers as tables print them, with their spreads, units, changes and marks."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from kg.extract.readers.tables.markup import MARK_SYMBOLS, SCRIPT, normalize, symbol_marks

MAX_NUMBER_LENGTH = 120
# A second number without ± is a spread only if it is this much smaller than the first.
MAX_UNMARKED_SPREAD = Decimal("0.25")

_DIGITS = (
    r"(?:[1-9]\d{0,2}(?:(?:, ?\d{3})+|(?: \d{3})+)(?![\d,])(?:\.\d+)?"
    r"|[1-9]\d{0,2}(?:\.\d{3})+,\d+|\d+,\d+|\d+ ?\.\d+|\d+\.?|\.\d+)"
)
_UNIT = (
    r"(?:%|‰|°|×|(?:[kKMBGTm]|[KMGT]i?B|[kMG]b|[mµμn]?s|secs?|mins?|h|hrs?|hours?|d|days?|x|X|dB"
    r"|fps|FPS|k?Hz|[mck]m|px|pp|pts?|[MGT]?(?:FL)?OP[sS]?|[MG]MACs?|bits?|bpc|bpd|[Mm]il(?:lion)?"
    r"|[Bb]illion|W|m?J)(?:/[a-z]{1,6})?(?![A-Za-z\d]))"
)
_HEAD = re.compile(
    rf"(?P<bound>[~∼≈<>≤≥]\s*)?(?P<sign>[-+↑↓]\s*)?\$?(?P<digits>{_DIGITS})"
    r"(?:\s?[eE](?P<e>[-+]?\d{1,2})(?!\d)"
    r"|\s*[×x·⋅*]\s*10\^(?P<times>[-+]?\d{1,2})(?!\d)|(?<=10)\^(?P<power>[-+]?\d{1,2})(?!\d))?"
    rf"\s*(?P<unit>{_UNIT})?"
)
_SECOND = rf"(?P<digits>{_DIGITS})(?:[eE](?P<e>[-+]?\d{{1,2}}))?\s*(?P<unit>{_UNIT})?"
_SPREAD = re.compile(rf"\s*[(\[]?\s*±\s*{_SECOND}\s*[)\]]?")
_CHANGE = re.compile(
    rf"\s*(?P<bracket>[(\[])?\s*(?P<sign>[↑↓▲▼]\s*[-+]?|[-+])\s*{_SECOND}\s*[↑↓]?"
    r"(?(bracket)\s*(?:[)\]]|$))"
)
_LEADING_REMARK = re.compile(r"(\(\s*[-+↑↓][^()]*\)|\[[^\[\]]*\])\s*(\d*\.\d.*)")
_ARROW_LAST = re.compile(rf"\s*\(?\s*{_SECOND}\s*(?P<sign>[↑↓])\s*\)?")
_UNMARKED = re.compile(rf"\s*(?P<bracket>\()?\s*{_SECOND}\s*(?(bracket)\))")
_REMARK = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\]|[↑↓,;]|\.$|±$)")
_PLAIN = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,20})?")
_HAS_DIGIT = re.compile(r"[0-9]")
_ENDLESS = re.compile(r"(?<![\d.])\d{21}")
_MARKS = re.compile(rf"\(\s*[{MARK_SYMBOLS}]+\s*\)|^[{MARK_SYMBOLS} ]+|[{MARK_SYMBOLS}]+(?!\s*\d)")
_SCRIPTED_NUMBER = re.compile(r"[(\[]?\s*(?:[±+↑↓-]\s*[\d.]|\d*\.\d|\d+[↑↓]).*|[↑↓%]")
_SAME_SIGN = str.maketrans("−–—‐‑⇑⇓∓％", "-----↑↓±%")
_PLUS_MINUS = re.compile(r"\+\s?/\s?-|\+-")
_LOST_PLUS_MINUS = re.compile(r"^(\d{1,3}\.)(\d{2,})\.(\d+)(?![\d.])")
_POWER_OF_TEN = re.compile(r"(?<![\d.])10\s*\^\{\s*([-+]?\s*\d{1,2})\s*\}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[, ]+\d{3})+(?:\.\d+)?")


@dataclass(frozen=True, kw_only=True, slots=True)
class Number:
    text: str
    """As printed, without markup and marks."""
    value: Decimal
    spread: Decimal | None = None
    unit: str | None = None
    change: Decimal | None = None
    signed: bool = False
    marks: tuple[str, ...] = ()


@lru_cache(maxsize=16384)
def parse_number(text: str, decimal_comma: bool = False) -> Number | None:
    """The number that the whole of `text` is, or None if it is a name, a range or a list.

    `1,234` is a thousand and more, unless `decimal_comma` says that its table prints `91,2`.
    """
    text = text.strip()
    if _PLAIN.fullmatch(text):
        return Number(text=text, value=Decimal(text))
    if len(text) > MAX_NUMBER_LENGTH or not _HAS_DIGIT.search(text) or _ENDLESS.search(text):
        return None
    if text.startswith("— "):
        return None  # An empty cell fused with the next.
    printed, marks = _without_marks(text)
    bare = _PLUS_MINUS.sub("±", printed.translate(_SAME_SIGN))
    bare = _LOST_PLUS_MINUS.sub(_restore_plus_minus, bare)
    if bare[:1] + bare[-1:] == "()" and bare.count("(") == 1:
        bare = bare[1:-1].strip()
    if leading := _LEADING_REMARK.fullmatch(bare):
        bare = f"{leading[2]} {leading[1]}"
    head = _HEAD.match(bare)
    if head is None:
        return None
    value = _head_value(head, decimal_comma)
    tail = None if value is None else _read_tail(bare, head.end(), value, decimal_comma)
    if value is None or tail is None:
        return None
    sign, bound = (head["sign"] or "").strip(), (head["bound"] or "").strip()
    if bound and bound in "<>≤≥":
        marks.append(bound)
    unit = head["unit"] or tail.unit
    return Number(
        text=printed,
        value=-value if sign in ("-", "↓") else value,
        spread=tail.spread,
        unit="×" if unit in ("x", "X") else unit,
        change=tail.change,
        signed=sign in ("+", "↑", "↓"),
        marks=tuple(dict.fromkeys(marks)),
    )


def _restore_plus_minus(match: re.Match[str]) -> str:
    """`94.740.25` is a mean and a spread whose ± had no text."""
    whole, middle, last = match.groups()
    mean, spread = whole + middle[:-1], f"{middle[-1]}.{last}"
    is_small = Decimal(spread) <= Decimal(mean) * MAX_UNMARKED_SPREAD
    # Wherever the ± stood beside a zero, the mean is the same.
    is_certain = middle.endswith("0") and len(last) <= len(middle)
    is_likely = is_small and len(middle) == len(last) + 1
    return f"{mean}±{spread}" if is_certain or is_likely else match[0]


def _without_marks(text: str) -> tuple[str, list[str]]:
    """Brings scripts that hold a spread, change or exponent down to the line; others are marks."""
    marks: list[str] = []

    def resolve(script: re.Match[str]) -> str:
        content = script[2].strip()
        if content in ("∘", "°"):
            return "°"
        if _SCRIPTED_NUMBER.fullmatch(content.translate(_SAME_SIGN)):
            return content if content[0] in "±%" else f" {content}"
        if script[1] == "_" and content and not symbol_marks(content):
            return f" {content}" if content[0] in "([" else f" ({content})"
        if content in ("st", "nd", "rd", "th") or script.string[script.end() :][:1].isalpha():
            return content
        marks.extend(symbol_marks(content) or content.replace(",", " ").split())
        return " "

    text = normalize(text)
    if "{" in text:
        text = _POWER_OF_TEN.sub(r"10^\1", text.replace("^{−", "^{-"))
        text = SCRIPT.sub(resolve, SCRIPT.sub(resolve, text))
    marks += symbol_marks(" ".join(_MARKS.findall(text)))
    return " ".join(_MARKS.sub(" ", text).split()), marks


def _decimal(digits: str, decimal_comma: bool) -> Decimal:
    one_comma = digits.count(",") == 1 and "." not in digits
    if _THOUSANDS.fullmatch(digits) and not (decimal_comma and one_comma):
        digits = digits.replace(",", "")
    elif "," in digits:
        digits = digits.replace(".", "").replace(",", ".")
    return Decimal(digits.replace(" ", "").rstrip("."))


def _head_value(head: re.Match[str], decimal_comma: bool) -> Decimal | None:
    value = _decimal(head["digits"], decimal_comma)
    if head["power"]:
        return _scaled(Decimal(1), head["power"]) if value == 10 else None
    return _scaled(value, head["e"] or head["times"])


def _scaled(value: Decimal, exponent: str | None) -> Decimal:
    return Decimal(f"{value.scaleb(int(exponent)):f}") if exponent else value


@dataclass(slots=True)
class _Tail:
    spread: Decimal | None = None
    change: Decimal | None = None
    unit: str | None = None


def _read_tail(text: str, position: int, value: Decimal, decimal_comma: bool) -> _Tail | None:
    """What follows the number, or None if it shows that the text is no single number."""

    def amount(match: re.Match[str]) -> Decimal:
        return _scaled(_decimal(match["digits"], decimal_comma), match["e"])

    tail = _Tail()
    while position < len(text):
        if match := _SPREAD.match(text, position):
            tail.spread, tail.unit = amount(match), match["unit"]
        elif match := _CHANGE.match(text, position) or _ARROW_LAST.match(text, position):
            if _is_range(match, value, amount(match)):
                return None
            is_drop = any(symbol in match["sign"] for symbol in "-↓▼")
            tail.change = -amount(match) if is_drop else amount(match)
        elif match := _UNMARKED.match(text, position):
            is_small = amount(match) <= value * MAX_UNMARKED_SPREAD
            is_apart = match["bracket"] or {" ", "%"} & set(text[position - 1 : position + 1])
            is_fraction = "." in match["digits"] and match["unit"] in (None, "%")
            if is_small and is_apart and is_fraction and tail.spread is None:
                tail.spread = amount(match)
            elif not match["bracket"]:
                return None
        elif not (match := _REMARK.match(text, position)) or _is_list(match):
            return None
        position = match.end()
    return tail


def _is_range(change: re.Match[str], value: Decimal, amount: Decimal) -> bool:
    """`10-20` and `16+16` are no numbers with a change, as `45.1 +2.3` and `45.1 (-2)` are."""
    if change["sign"] not in "+-" or change[0].lstrip()[0] in "([":
        return False
    return "." not in change["digits"] or amount >= value


def _is_list(remark: re.Match[str]) -> bool:
    return remark[0].strip() in ",;" and remark.end() < len(remark.string)
