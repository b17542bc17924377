"""LaTeX to the text that it prints, with the ranges that are bold."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kg.extract.readers.latex.scanning import (
    read_argument,
    read_arguments,
    read_option,
    skip_space,
)
from kg.extract.readers.latex.siunitx import with_plain_spread
from kg.extract.readers.latex.symbols import (
    ACCENTS,
    DINGBATS,
    ENVIRONMENT_ARGUMENTS,
    SILENT_ARGUMENTS,
    SYMBOLS,
)
from kg.extract.readers.tables.markup import plain_text

MAX_NESTING = 40

_BOLD_ON, _BOLD_OFF = "\x01", "\x02"
_TOKEN = re.compile(r"\\([a-zA-Z@]+)\*?[ \t]*|\\(.?)|(\$\$?|[{}^_~&])", re.DOTALL)
_IS_MARKED_UP = re.compile(r"[\\{}$^_~&`'\n\t]|--|  ")
_DIMENSION = re.compile(
    r"\s*=?\s*[-+]?\s*[\d.]*\s*(?:pt|em|ex|mm|cm|in|mu|bp|pc|sp|fill?|\\[a-zA-Z]+)"
    r"(?:\s*(?:plus|minus)\s*[\d.]+\s*[a-z]{2,4})*|\s*=\s*-?\d+"
)
_TAKES_DIMENSION = re.compile(
    r"[hvm]skip|m?kern|tabcolsep|arraycolsep|looseness|parindent|parskip|baselineskip|itemsep"
    r"|arrayrulewidth|extrarowheight|fboxsep|raise|lower"
)
_RULE_SIZE = re.compile(r"(?:\s*(?:height|width|depth)\s*[-\d.]*\s*(?:[a-z]{2}|\\[a-zA-Z]+))*")
_DECIMAL_AHEAD = re.compile(r"(?:[{\s]|\\[a-z]+)*+\d+\.\d")
_CITATION = re.compile(r"(?!no)[a-zA-Z]*[cC]ite[a-zA-Z]*")
_REFERENCE = re.compile(r"[a-zA-Z]*[rR]ef")
_BOLD_COMMANDS = frozenset({"textbf", "mathbf", "bm", "boldsymbol", "pmb", "mathbfit", "bold"})
_TEXT_COMMANDS = frozenset({"text", "mbox", "hbox", "textrm", "textit", "textsc", "textsf"})
_UNDERLINES = frozenset({"underline", "uline", "ul", "uuline", "underbar", "dashuline", "uwave"})
_SHADINGS = frozenset({"cellcolor", "rowcolor", "columncolor", "colorbox", "hl"})
_BOLD_SWITCHES = {"bf": True, "bfseries": True} | dict.fromkeys(
    ("normalfont", "mdseries", "rm", "it", "sc", "tt", "sf", "sl"), False
)
_SCRIPTS = {"textsuperscript": "^", "tnote": "^", "textsubscript": "_"}
_LIGATURES = (("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘"))
_EMPTY_SCRIPT = re.compile(r"[\^_]\{[\s\x01\x02]*\}")
_SPACES = re.compile(r"\s+")
_SPACE_AFTER_SWITCH = re.compile(r"(?<= )([\x01\x02]+) |^([\x01\x02]*) ")
_SWITCH = re.compile(r"([\x01\x02])")
_PARAGRAPH = re.compile(r"\n\s*\n")


@dataclass(frozen=True, slots=True)
class StyledText:
    text: str
    """With scripts as `^{...}` and `_{...}`."""
    bold: tuple[tuple[int, int], ...] = ()
    underlined: bool = False
    shaded: bool = False


def styled_text(source: str, labels: Mapping[str, str]) -> StyledText:
    """One line of text. `labels` holds the number of the table that each `\\label` names."""
    source = source.strip()
    if not _IS_MARKED_UP.search(source):
        return StyledText(source)
    printer = _Printer(labels)
    text = _SPACES.sub(" ", printer.print(source))
    ranges: list[tuple[int, int]] = []
    if _BOLD_ON in text:
        pieces = _SWITCH.split(_SPACE_AFTER_SWITCH.sub(r"\1\2", text))
        text = pieces[0]
        for switch, piece in zip(pieces[1::2], pieces[2::2], strict=True):
            if switch == _BOLD_ON and piece.strip():
                ranges.append((len(text), len(text) + len(piece.rstrip())))
            text += piece
    indent = len(text) - len(text.lstrip())
    bold = tuple((max(0, start - indent), end - indent) for start, end in ranges)
    return StyledText(text.strip(), bold, printer.underlined, printer.shaded)


def running_text(source: str, labels: Mapping[str, str] | None = None) -> str:
    """Plain text, with an empty line between paragraphs."""
    text = _Printer(labels or {}).print(source).replace(_BOLD_ON, "").replace(_BOLD_OFF, "")
    return "\n\n".join(filter(None, map(plain_text, _PARAGRAPH.split(text))))


def one_line(source: str, labels: Mapping[str, str] | None = None) -> str:
    return " ".join(running_text(source, labels).split())


class _Style(NamedTuple):
    bold: bool = False
    math: bool = False
    bold_math: bool = False
    closer: str = ""
    """What to print when the group ends."""
    text_bold: bool = False
    """Whether the text around the mathematics is bold."""


class _Printer:
    def __init__(self, labels: Mapping[str, str]) -> None:
        self.underlined = self.shaded = False
        self._labels = labels
        self._output: list[str] = []
        self._style = _Style()
        self._outer: list[_Style] = []
        self._is_bold = False
        self._nesting = 0

    def print(self, source: str) -> str:
        self._run(source)
        while self._outer:
            self._close()
        text = "".join(self._output)
        for typed, printed in _LIGATURES:
            text = text.replace(typed, printed)
        return _EMPTY_SCRIPT.sub("", text) if "{" in text else text

    def _run(self, source: str) -> None:
        position = 0
        while token := _TOKEN.search(source, position):
            if token.start() > position:
                self._emit(source[position : token.start()])
            position = token.end()
            if token[3]:
                position = self._special(token[3], source, position)
            else:
                position = self._command(token[1] or token[2], source, token)
        self._emit(source[position:])

    def _emit(self, text: str) -> None:
        if self._style.bold != self._is_bold and text:
            self._is_bold = self._style.bold
            self._output.append(_BOLD_ON if self._is_bold else _BOLD_OFF)
        self._output.append(text)

    def _open(self, style: _Style) -> None:
        self._outer.append(self._style)
        self._style = style

    def _close(self) -> None:
        if self._outer:
            self._output.append(self._style.closer.strip("$"))
            self._style = self._outer.pop()

    def _inline(self, source: str, style: _Style) -> None:
        if self._nesting < MAX_NESTING:
            self._nesting += 1
            depth = len(self._outer)
            self._open(style)
            self._run(source)
            while len(self._outer) > depth:
                self._close()
            self._nesting -= 1

    def _styled_argument(self, source: str, position: int, style: _Style) -> int:
        position = skip_space(source, position)
        if source.startswith("{", position):
            self._open(style)
            return position + 1
        token, end = read_argument(source, position)
        if token.startswith("\\") and source.startswith("{", end):
            end = read_argument(source, end)[1]
        self._inline(source[position:end], style)
        return end

    def _changed(self, *, bold: bool | None = None, closer: str = "") -> _Style:
        now = self._style
        return _Style(
            now.bold if bold is None else bold, now.math, now.bold_math, closer, now.text_bold
        )

    def _math_style(self, closer: str = "") -> _Style:
        now = self._style
        # As in print: `\textbf{$1$}` is not bold.
        return (
            self._changed()
            if now.math
            else _Style(now.bold_math, True, now.bold_math, closer, now.bold)
        )

    def _special(self, character: str, source: str, position: int) -> int:
        if character == "{":
            self._keep_digits_apart(source, position)
            self._open(self._changed())
        elif character == "}":
            self._close()
        elif character[0] == "$":
            if self._style.math:
                self._close()
                if character == "$$" and source[position : position + 1].strip():
                    self._open(self._math_style())
            else:
                self._open(self._math_style())
        elif character in "~&":
            self._emit(" ")
        elif self._style.math or source.startswith("{", position):
            return self._script(character, source, position)
        else:
            self._emit(character)
        return position

    def _script(self, kind: str, source: str, position: int) -> int:
        self._emit(kind + "{")
        return self._styled_argument(source, position, self._changed(closer="}"))

    def _command(self, name: str, source: str, token: re.Match[str]) -> int:
        position = token.end()
        if name in SYMBOLS:
            # TeX drops the space after a command, but an author's `\etal` keeps it with \xspace.
            is_letter = len(SYMBOLS[name]) == 1 and SYMBOLS[name].isalpha()
            joins_word = is_letter and source[position : position + 1].isalpha()
            keeps_space = token[0][-1] == " " and not joins_word
            self._emit(SYMBOLS[name] + " " * keeps_space)
        elif name in _BOLD_COMMANDS:
            return self._styled_argument(source, position, self._changed(bold=True))
        elif name in _BOLD_SWITCHES:
            self._style = self._style._replace(bold=_BOLD_SWITCHES[name])
        elif name in _HANDLERS:
            return _HANDLERS[name](self, name, source, position)
        elif name in SILENT_ARGUMENTS:
            arguments, position = read_arguments(source, position, SILENT_ARGUMENTS[name])
            self.shaded |= name in _SHADINGS and arguments != ["white"]
            if name == "hspace":
                self._emit(" ")
        elif name in _UNDERLINES:
            self.underlined = True
        elif name in _SHADINGS:
            self.shaded = True
        elif _CITATION.fullmatch(name):
            return self._citation(source, position)
        elif _REFERENCE.fullmatch(name):
            return self._reference(name, source, position)
        elif _TAKES_DIMENSION.fullmatch(name) and (size := _DIMENSION.match(source, position)):
            return size.end()
        elif name.isalpha():
            self._keep_digits_apart(source, position)
        return position

    def _keep_digits_apart(self, source: str, position: int) -> None:
        """What an unknown command prints between two numbers is lost, but they stay two."""
        last = next((piece for piece in reversed(self._output[-4:]) if piece), "")
        if last[-1:].isdigit() and _DECIMAL_AHEAD.match(source, position):
            self._emit(" ")

    def _citation(self, source: str, position: int) -> int:
        (keys,), position = read_arguments(source, position, "oom")
        listed = ", ".join(key.strip() for key in keys.split(",") if key.strip())
        self._emit(f" [{listed}]" if listed else "")
        return position

    def _reference(self, name: str, source: str, position: int) -> int:
        keys, position = read_argument(source, position)
        numbers = [self._labels[k] for k in map(str.strip, keys.split(",")) if k in self._labels]
        if numbers and name != "pageref":
            word = "" if name in ("ref", "subref") else "Tables " if numbers[1:] else "Table "
            self._emit(word + ", ".join(numbers))
        return position

    def _environment(self, name: str, source: str, position: int) -> int:
        environment, position = read_argument(source, position)
        self._emit(" ")
        if name == "end":
            self._close()
            return position
        self._open(self._changed(bold=environment in ("bf", "bfseries") or None))
        return read_arguments(source, position, ENVIRONMENT_ARGUMENTS.get(environment, "o"))[1]

    def _line_break(self, name: str, source: str, position: int) -> int:
        self._emit(" ")
        option, end = read_option(source, position)
        return end if option is not None and _DIMENSION.fullmatch(option) else position

    def _item(self, name: str, source: str, position: int) -> int:
        label, position = read_option(source, position)
        self._emit("\n\n")
        if label:
            self._inline(f"\\textsuperscript{{{label}}}" if len(label) == 1 else label, _Style())
            self._emit(" ")
        return position

    def _accent(self, name: str, source: str, position: int) -> int:
        letter, end = read_argument(source, position)
        letter = letter.strip().lstrip("\\")
        if len(letter) == 1 and letter.isalpha():
            self._emit(unicodedata.normalize("NFC", letter + ACCENTS[name]))
            return end
        self._emit(name if name in "~^" else "")
        return position

    def _math_delimiter(self, name: str, source: str, position: int) -> int:
        if name == "ensuremath":
            return self._styled_argument(source, position, self._math_style())
        if name in "([":
            self._open(self._math_style())
        else:
            self._close()
        return position

    def _text_argument(self, name: str, source: str, position: int) -> int:
        now = self._style
        bold = name != "textnormal" and (now.text_bold if now.math else now.bold)
        return self._styled_argument(source, position, _Style(bold, False, now.bold_math))

    def _weight(self, name: str, source: str, position: int) -> int:
        if name == "fontseries":
            series, position = read_argument(source, position)
            self._style = self._style._replace(bold=series.startswith("b"))
        else:
            self._style = self._style._replace(bold_math=name == "boldmath")
        return position

    def _text_script(self, name: str, source: str, position: int) -> int:
        return self._script(_SCRIPTS[name], source, position)

    def _joined(self, name: str, source: str, position: int) -> int:
        signature, template = _TEMPLATES[name]
        arguments, position = read_arguments(source, position, signature)
        self._inline(template.format(*arguments), self._changed())
        return position

    def _quantity(self, name: str, source: str, position: int) -> int:
        signature, template = _SIUNITX[name]
        arguments, position = read_arguments(source, position, signature)
        self._inline(template.format(*map(with_plain_spread, arguments)), self._changed())
        return position

    def _verbatim(self, name: str, source: str, position: int) -> int:
        if name == "verb":
            end = source.find(source[position : position + 1], position + 1, position + 200)
            self._emit(source[position + 1 : max(end, position)])
            return max(end, position) + 1
        argument, position = read_argument(source, position)
        self._emit(
            DINGBATS.get(argument.strip(), "") if name == "ding" else argument.replace("\\", "")
        )
        return position

    def _rule(self, name: str, source: str, position: int) -> int:
        size = _RULE_SIZE.match(source, position)
        return size.end() if size else position

    def _xspace(self, name: str, source: str, position: int) -> int:
        following = source[position : position + 1]
        self._emit(" " if following.isalnum() or following in ("(", "\\", "+", "$") else "")
        return position


_TEMPLATES = dict.fromkeys(
    ("frac", "nicefrac", "sfrac", "tfrac", "dfrac"), ("mm", "{{{}}}/{{{}}}")
) | {
    "diagbox": ("omm", "{{{}}} / {{{}}}"),
    "backslashbox": ("omm", "{{{}}} / {{{}}}"),
    "texorpdfstring": ("mm", "{}"),
    "stackunder": ("omm", "{} {}"),
    "stackon": ("omm", "{} {}"),
}
_SIUNITX = {
    "num": ("om", "{}"),
    "tablenum": ("om", "{}"),
    "numprint": ("om", "{}"),
    "SI": ("omom", "{} {}"),
    "qty": ("omm", "{} {}"),
    "numrange": ("omm", "{}–{}"),
    "SIrange": ("ommm", "{}–{} {}"),
    "qtyrange": ("ommm", "{}–{} {}"),
}
_HANDLERS: dict[str, Callable[[_Printer, str, str, int], int]] = {
    name: handler
    for names, handler in (
        (("begin", "end"), _Printer._environment),
        (("\\", "tabularnewline"), _Printer._line_break),
        (("item",), _Printer._item),
        (ACCENTS, _Printer._accent),
        (("(", ")", "[", "]", "ensuremath"), _Printer._math_delimiter),
        ((*_TEXT_COMMANDS, "textnormal"), _Printer._text_argument),
        (("boldmath", "unboldmath", "fontseries"), _Printer._weight),
        (_SCRIPTS, _Printer._text_script),
        (_SIUNITX, _Printer._quantity),
        (_TEMPLATES, _Printer._joined),
        (("url", "path", "ding", "verb"), _Printer._verbatim),
        (("vrule", "hrule"), _Printer._rule),
        (("xspace",), _Printer._xspace),
    )
    for name in names
}
