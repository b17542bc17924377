"""Expands an author's macros and conditionals, within limits. Nothing is executed."""

import re
from collections import Counter
from dataclasses import dataclass

from kg.extract.readers.latex.scanning import read_argument, read_option, skip_space
from kg.ontology.support.errors import UnreadablePaperError

MAX_DEPTH = 50
MAX_EXPANSIONS = 500_000
MAX_EXPANDED_GROWTH = 20_000_000

_COMMAND = re.compile(r"\\(?:([a-zA-Z@]+)|.)", re.DOTALL)
_PARAMETER = re.compile(r"#(#|[1-9])")
_DEF_HEAD = re.compile(r"\s*\\([a-zA-Z@]+|.)([^{}]{0,60})(?=\{)")
_LET = re.compile(r"\s*\\([a-zA-Z@]+)\s*=?\s*(\\[a-zA-Z@]+|\\?.)")
_ENVIRONMENT_NAME = re.compile(r"\s*\{([^{}]*)\}")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")
_CONDITIONAL = re.compile(r"\\(if(?!thenelse|f\b)[a-zA-Z@]*(?![a-zA-Z@{])|else\b|fi\b)")
# Bodies that program TeX itself cannot be followed by substitution.
_PROGRAMMING = re.compile(r"\\[a-zA-Z]*@[a-zA-Z]|\\(?:csname|futurelet|pgfmath|FPeval|ifdim|ifnum)")
_EMPHASIS = re.compile(r"\\(?:textbf|mathbf|bfseries|bf|underline|cellcolor)\b")
_NEW_COMMANDS = frozenset(
    {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd"}
)
_DOCUMENT_COMMANDS = frozenset(f"{verb}DocumentCommand" for verb in ("New", "Renew", "Declare"))
_NEW_ENVIRONMENTS = frozenset(
    {"newenvironment", "renewenvironment", "NewEnviron", "RenewEnviron", "NewTblrEnviron"}
    | {f"{verb}DocumentEnvironment" for verb in ("New", "Renew", "Declare")}
)
_OPENS_TABLE = re.compile(r"\\(?:begin\s*\{)?(?:tabular|longtable|table\*?\})")
_ARGUMENT_TYPES = re.compile(r"\s*(?:O\{(?P<default>[^{}]*)\})?(?P<mandatory>[m+\s]*)")
_TOGGLE_COMMANDS = frozenset(
    name
    for kind in ("toggle", "bool")
    for name in (f"new{kind}", f"{kind}true", f"{kind}false", f"if{kind}")
)
# The reader knows what these mean, however a paper chooses to draw them.
_STRUCTURAL = re.compile(
    r"(?:sub)*(?:section|paragraph|caption)|(?:top|mid|bottom|cmid)rule|[hc]line|multi(?:column|row)"
    r"|cite[pt]?|(?:short|new)cite|(?:auto|[cC]|eq)?ref|label|(?:make)?title|author|and|And|AND"
    r"|begin|end|item|textbf|bf|url|href|footnote|thanks|bibitem|appendix|xspace|par|tabincell"
    r"|icml(?:title|author)|name|affiliations?|(?:end)?(?:abstract|table\*?|figure\*?|tabular)"
    r"|(?:end)?(?:thebibliography|document)|small|footnotesize|scriptsize|tiny|normalsize|[lL]arge"
)


@dataclass(frozen=True, slots=True)
class _Macro:
    body: str
    arguments: int = 0
    default: str | None = None
    """Of the first argument, if that is optional."""


@dataclass(slots=True)
class _Input:
    text: str
    position: int = 0
    lacks_fi: bool = False
    macro: str = ""
    """Whose body this is."""
    output_before: int = 0


def expand_macros(source: str) -> tuple[str, list[str]]:
    """The source without its definitions and with their uses replaced, and any warnings."""
    expander = _Expander(source)
    return expander.run(), expander.warnings


class _Expander:
    def __init__(self, source: str) -> None:
        self.warnings: list[str] = []
        self._inputs = [_Input(source)]
        self._output: list[str] = []
        self._macros: dict[str, _Macro] = {}
        self._environment_values: dict[str, list[str]] = {}
        """An environment's end may use its arguments too, as for a caption beneath."""
        self._acronyms: dict[str, str] = {}
        self._toggles: dict[str, bool] = {}
        self._switches = {"iffalse": False, "iftrue": True}
        self._open_conditionals: list[bool] = []
        """For each, whether its true branch is being read and its other must be skipped."""
        self._expansions = self._growth = 0

    def run(self) -> str:
        while self._inputs:
            current = self._inputs[-1]
            for command in _COMMAND.finditer(current.text, current.position):
                name = command[1]
                if name and (name in self._macros or name in _HANDLED or self._is_switch(name)):
                    self._emit(current.text[current.position : command.start()])
                    current.position = command.end()
                    self._handle(name, current)
                    break
            else:
                self._emit(current.text[current.position :])
                self._inputs.pop()
        return "".join(self._output)

    def _emit(self, text: str) -> None:
        last = self._output[-1] if self._output else ""
        if text:
            is_joined = text[0].isalpha() and _ends_in_command(last, len(last))
            self._output.append(f" {text}" if is_joined else text)

    def _is_switch(self, name: str) -> bool:
        return name.startswith("if") or (
            name.endswith(("true", "false")) and len(self._switches) > 2
        )

    def _handle(self, name: str, current: _Input) -> None:
        if name in self._macros:
            self._expand(name)
        elif name in _NEW_COMMANDS or name == "DeclareMathOperator":
            self._new_command(name, current)
        elif name in _DOCUMENT_COMMANDS:
            self._document_command()
        elif name in _TOGGLE_COMMANDS:
            self._toggle(name)
        elif name in ("def", "gdef", "edef", "xdef", "let"):
            self._primitive_definition(name, current)
        elif name in _NEW_ENVIRONMENTS:
            self._new_environment(name, current)
        elif name in ("begin", "end"):
            self._environment(name, current)
        elif name in _ACRONYM_COMMANDS:
            self._acronym(name)
        else:
            self._conditional(name, current)

    def _argument(self) -> str:
        """The next argument, which may follow the macro whose body has just ended."""
        current = next(
            (i for i in reversed(self._inputs) if skip_space(i.text, i.position) < len(i.text)),
            self._inputs[-1],
        )
        argument, current.position = read_argument(current.text, current.position)
        return argument

    def _option(self) -> str | None:
        current = self._inputs[-1]
        option, current.position = read_option(current.text, current.position)
        return option

    def _expand(self, name: str) -> None:
        macro = self._macros[name]
        values = []
        if macro.default is not None:
            option = self._option()
            values.append(macro.default if option is None else option)
        values += [self._argument() for _ in range(macro.arguments - len(values))]
        if len(self._inputs) > MAX_DEPTH:
            self._drop_loop(name)
            return
        if name.startswith("begin "):
            self._environment_values[name.removeprefix("begin ")] = values
        elif name.startswith("end "):
            values = self._environment_values.get(name.removeprefix("end "), [])
        self._spend(
            name, len(macro.body) + max(map(len, values), default=0) * macro.body.count("#")
        )
        self._inputs.append(
            _Input(_substitute(macro.body, values), macro=name, output_before=len(self._output))
        )

    def _drop_loop(self, latest: str) -> None:
        """Forgets the macro that keeps calling itself, and all that it has printed."""
        name = Counter([*(i.macro for i in self._inputs if i.macro), latest]).most_common(1)[0][0]
        if calls := [depth for depth, i in enumerate(self._inputs) if i.macro == name]:
            del self._output[self._inputs[calls[0]].output_before :], self._inputs[calls[0] :]
        self._macros.pop(name, None)
        self.warnings.append(f"The macro \\{name} never stops expanding, and was left out.")

    def _spend(self, name: str, characters: int) -> None:
        self._expansions += 1
        self._growth += characters
        if self._expansions > MAX_EXPANSIONS or self._growth > MAX_EXPANDED_GROWTH:
            raise UnreadablePaperError(
                f"its macros expand more than {MAX_EXPANSIONS:,} times or to more than "
                f"{MAX_EXPANDED_GROWTH:,} characters (the last was \\{name})"
            )

    def _define(self, name: str, macro: _Macro) -> None:
        if name == "thetable":
            self._emit(f"\\tablenumbering{{{macro.body}}}")
        elif _STRUCTURAL.fullmatch(name) and (name != "name" or macro.arguments):
            return
        elif not _PROGRAMMING.search(macro.body):
            self._macros[name] = macro
        elif macro.arguments and not _EMPHASIS.search(macro.body):
            self._macros[name] = _Macro("#1" * ("#1" in macro.body), macro.arguments, macro.default)

    def _signature(self, current: _Input) -> tuple[int, str | None]:
        count = (self._option() or "").strip()
        return (int(count), self._option()) if count in tuple("123456789") else (0, None)

    def _new_command(self, command: str, current: _Input) -> None:
        current.position += current.text.startswith("*", current.position)
        name = self._argument().strip().removeprefix("\\")
        arguments, default = self._signature(current)
        macro = _Macro(self._argument(), arguments, default)
        if command != "providecommand" or name not in self._macros:
            self._define(name, macro)

    def _document_command(self) -> None:
        name, types, body = (self._argument() for _ in range(3))
        if simple := _simple_signature(types):
            self._define(name.strip().removeprefix("\\"), _Macro(body, *simple))

    def _toggle(self, command: str) -> None:
        name = self._argument().strip()
        if command.startswith("if"):
            if_true, if_false = self._argument(), self._argument()
            self._spend(command, len(if_true) + len(if_false))
            self._inputs.append(_Input(if_true if self._toggles.get(name) else if_false))
        else:
            self._toggles[name] = command.endswith("true")

    def _primitive_definition(self, command: str, current: _Input) -> None:
        head = (_LET if command == "let" else _DEF_HEAD).match(current.text, current.position)
        if head is None:
            return
        current.position = head.end()
        if command != "let":
            body = self._argument()
            if re.fullmatch(r"(?:\s*#\d)*\s*", head[2]):
                self._define(head[1], _Macro(body, head[2].count("#")))
        elif head[2][1:] in self._macros:
            self._define(head[1], self._macros[head[2][1:]])
        elif head[2] not in ("\\relax", "\\undefined"):
            # Bound to the meaning of the moment, so that a later redefinition does not loop.
            self._define(head[1], _Macro(f"\\builtin{head[2]}"))

    def _new_environment(self, command: str, current: _Input) -> None:
        current.position += current.text.startswith("*", current.position)
        name = self._argument().strip()
        if command == "NewTblrEnviron":
            self._define_environment(name, _Macro("\\begin{tblr}"), "\\end{tblr}")
        elif command.endswith("Environ"):
            signature = self._signature(current)
            begin, _, end = self._argument().partition("\\BODY")
            self._define_environment(name, _Macro(begin, *signature), end)
        elif command.endswith("DocumentEnvironment"):
            types, begin, end = (self._argument() for _ in range(3))
            takes_body = types.rstrip().endswith("b")
            if simple := _simple_signature(types.rstrip().removesuffix("b")):
                if takes_body:
                    begin, _, after = begin.partition(f"#{simple[0] + 1}")
                    end = after + end
                self._define_environment(name, _Macro(begin, *simple), end)
        else:
            signature = self._signature(current)
            self._define_environment(name, _Macro(self._argument(), *signature), self._argument())

    def _define_environment(self, name: str, begin: _Macro, end: str) -> None:
        holds_table = _OPENS_TABLE.search(begin.body)
        if not _STRUCTURAL.fullmatch(name) and (
            holds_table or not _PROGRAMMING.search(begin.body + end)
        ):
            self._macros[f"begin {name}"] = begin
            self._macros[f"end {name}"] = _Macro(end)

    def _environment(self, delimiter: str, current: _Input) -> None:
        name = _ENVIRONMENT_NAME.match(current.text, current.position)
        if name and f"{delimiter} {name[1]}" in self._macros:
            current.position = name.end()
            self._expand(f"{delimiter} {name[1]}")
        else:
            self._emit(f"\\{delimiter}")

    def _acronym(self, command: str) -> None:
        self._option()
        key = self._argument()
        if command == "newacronym":
            self._acronyms[key] = self._argument()
            self._argument()
        elif command == "acrodef":
            self._acronyms[key] = self._option() or key
            self._argument()
        else:
            self._emit(self._acronyms.get(key, key) + "s" * command.endswith(("pl", "p")))

    def _conditional(self, name: str, current: _Input) -> None:
        switch = "if" + name.removesuffix("true").removesuffix("false")
        if name == "builtin":
            self._emit(self._argument())
        elif name == "newif":
            self._switches[self._argument().strip().removeprefix("\\")] = False
        elif name == "if" and current.text[current.position : current.position + 2].strip() == "0":
            _skip_branch(current)
        elif name in self._switches:
            if self._switches[name] or _skip_branch(current) == "else":
                self._open_conditionals.append(self._switches[name])
        elif switch in self._switches:
            self._switches[switch] = name.endswith("true")
        elif name in ("else", "fi"):
            if self._open_conditionals and (name == "fi" or self._open_conditionals[-1]):
                self._open_conditionals.pop()
                if name == "else":
                    _skip_branch(current)
        else:
            if _CONDITIONAL.match(current.text, current.position - len(name) - 1):
                self._open_conditionals.append(False)
            self._emit(f"\\{name}")


_ACRONYM_COMMANDS = frozenset(
    {"newacronym", "acrodef", "gls", "Gls", "glspl", "acrshort", "ac", "acs", "acp"}
)
_HANDLED = (
    _NEW_COMMANDS
    | _ACRONYM_COMMANDS
    | _DOCUMENT_COMMANDS
    | _TOGGLE_COMMANDS
    | {"DeclareMathOperator", "def", "gdef", "edef", "xdef", "let", "begin", "end", "builtin"}
    | _NEW_ENVIRONMENTS
    | {"newif", "else", "fi"}
)


def _simple_signature(types: str) -> tuple[int, str | None] | None:
    """The number of arguments, and the default of the first if that is optional."""
    if simple := _ARGUMENT_TYPES.fullmatch(types):
        return simple["mandatory"].count("m") + (simple["default"] is not None), simple["default"]
    return None


def _ends_in_command(text: str, end: int) -> bool:
    return _ENDS_IN_COMMAND.search(text, max(0, end - 40), end) is not None


def _substitute(body: str, values: list[str]) -> str:
    def value(parameter: re.Match[str]) -> str:
        if parameter[1] == "#":
            return "#"
        if body[parameter.start() - 1 : parameter.start()] == "\\":
            return parameter[0]
        text = values[int(parameter[1]) - 1] if int(parameter[1]) <= len(values) else ""
        joins_command = text[:1].isalpha() and _ends_in_command(body, parameter.start())
        return f" {text}" if joins_command else text

    return _PARAMETER.sub(value, body) if "#" in body else body


def _skip_branch(current: _Input) -> str | None:
    """Moves past the `\\else` or `\\fi` that ends this branch, and says which it was."""
    depth = 0
    if current.lacks_fi:
        return None
    for token in _CONDITIONAL.finditer(current.text, current.position):
        if token[1].startswith("if"):
            depth += 1
        elif depth == 0:
            current.position = token.end()
            return token[1]
        elif token[1] == "fi":
            depth -= 1
    current.lacks_fi = True
    return None
