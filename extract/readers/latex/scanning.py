"""Reading arguments and environments out of LaTeX source, whose braces may not balance."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

# An argument that has not closed within this many characters never will.
MAX_ARGUMENT_LENGTH = 200_000
MAX_OPTION_LENGTH = 1_000
MAX_BRACE_DEPTH = 100

_FLAT_GROUP = re.compile(r"\{[^{}\\]*+(?:\\.[^{}\\]*+)*+\}", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SPACE = re.compile(r"\s*")
_TOKEN = re.compile(r"\\[a-zA-Z@]+|\\.|[^}&]|", re.DOTALL)
_OPTION = re.compile(
    rf"\s*\[((?:[^\[\]{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*+\}}|\[[^\[\]]*\]){{0,{MAX_OPTION_LENGTH}}}+)\]"
)
_PARENTHESES = re.compile(r"\s*\([^()]{0,40}\)")
_UNCLOSED_END = re.compile(r"\\label\b|\\begin\b|\\end\b|\n\s*\n|$")


def group_end(text: str, start: int) -> int | None:
    """The position after the brace that closes the one at `start`."""
    if flat := _FLAT_GROUP.match(text, start):
        return flat.end()
    depth = 0
    for brace in _BRACE.finditer(text, start, start + MAX_ARGUMENT_LENGTH):
        if brace[0] == "{":
            depth += 1
            if depth > MAX_BRACE_DEPTH:
                break
        elif brace[0] == "}":
            depth -= 1
            if depth == 0:
                return brace.end()
    return None


def skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def read_argument(text: str, position: int) -> tuple[str, int]:
    """A group's content or a single token, and the position after it."""
    position = skip_space(text, position)
    if not text.startswith("{", position):
        token = _TOKEN.match(text, position)
        return (token[0], token.end()) if token else ("", position)
    if (end := group_end(text, position)) is not None:
        return text[position + 1 : end - 1], end
    limit = _UNCLOSED_END.search(text, position, position + MAX_OPTION_LENGTH)
    end = limit.start() if limit else len(text)
    return text[position + 1 : end], end


def read_option(text: str, position: int) -> tuple[str | None, int]:
    option = _OPTION.match(text, position)
    return (option[1], option.end()) if option else (None, position)


def read_arguments(text: str, position: int, signature: str) -> tuple[list[str], int]:
    """The mandatory arguments of a command whose signature is such as `om`.

    `m` is a mandatory argument, `o` an optional one in brackets, `p` one in parentheses, and
    `g` one in braces.
    """
    arguments = []
    for kind in signature:
        if kind == "m":
            argument, position = read_argument(text, position)
            arguments.append(argument)
        elif kind == "o":
            _, position = read_option(text, position)
        elif kind == "g":
            if text.startswith("{", skip_space(text, position)):
                _, position = read_argument(text, position)
        elif parentheses := _PARENTHESES.match(text, position):
            position = parentheses.end()
    return arguments, position


def command_arguments(text: str, names: str) -> Iterator[str]:
    """The first mandatory argument of each use of the commands that the pattern `names` matches."""
    position = 0
    command = re.compile(rf"\\(?:{names})(?![a-zA-Z])\*?")
    while use := command.search(text, position):
        arguments, position = read_arguments(text, use.end(), "om")
        yield arguments[0]


@dataclass(frozen=True, slots=True)
class Environment:
    name: str
    start: int
    content_start: int
    content_end: int
    end: int


@lru_cache(maxsize=32)
def _delimiters(names: str) -> re.Pattern[str]:
    return re.compile(rf"\\(begin|end)\s*\{{({names})\}}")


def environments(text: str, names: str) -> list[Environment]:
    """The outermost environments whose name matches the pattern `names`, in order."""
    found: list[Environment] = []
    opened: list[re.Match[str]] = []
    for delimiter in _delimiters(names).finditer(text):
        if delimiter[1] == "begin":
            opened.append(delimiter)
            continue
        for depth in reversed(range(max(0, len(opened) - MAX_BRACE_DEPTH), len(opened))):
            begin = opened[depth]
            if begin[2].rstrip("*") == delimiter[2].rstrip("*"):
                del opened[depth:]
                while found and found[-1].start > begin.start():
                    found.pop()
                found.append(Environment(begin[2], *begin.span(), *delimiter.span()))
                break
    return found


def without_environments(text: str, names: str, filler: str = " ") -> str:
    pieces, position = [], 0
    for environment in environments(text, names):
        pieces.append(text[position : environment.start])
        position = environment.end
    return filler.join([*pieces, text[position:]])
