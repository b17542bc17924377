"""The files of a LaTeX paper, from a folder or an archive, joined into one source."""

import posixpath
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from kg.ontology.support.decoding import decoded
from kg.ontology.support.errors import UnreadablePaperError

MAX_SOURCE_BYTES = 50_000_000
MAX_INPUT_DEPTH = 20
MAX_INPUTS = 5_000
TEX_SUFFIXES = (".tex", ".ltx", ".latex")

_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\n]*\}|\\[\\%])|%[^\n]*(?:\n[ \t]*+(?!\n))?")
_UNREAD = re.compile(
    r"\\(begin|end)\{(comment|verbatim\*?|Verbatim|lstlisting|minted|filecontents\*?)\}"
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_INPUT = re.compile(
    r"\\(?:(?P<command>input|include|subfile|usepackage|bibliography)\s*(?:\[[^\[\]]*\]\s*)?"
    r"\{(?P<name>[^{}]*)\}|input\s+(?P<bare>[\w./-]+)"
    r"|(?:sub)?import\*?\s*\{(?P<folder>[^{}]*)\}\s*\{(?P<imported>[^{}]*)\})"
)
_DOCUMENT = re.compile(r"\\begin\s*\{document\}(.*?)(?:\\end\s*\{document\}|\Z)", re.DOTALL)
_MAIN = re.compile(r"\\document(?:class|style)\s*(?:\[[^\[\]]*\]\s*)?\{(?!standalone|subfiles)")
_DEFINITION = re.compile(
    r"^[ \t]*\\(?:(?:re)?newcommand|def|DeclareRobustCommand)\b.*$", re.MULTILINE
)


class Files(Protocol):
    def read(self, name: str) -> bytes | None:
        """The file at a normalized relative path, or None if there is none inside."""


class FolderFiles:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def read(self, name: str) -> bytes | None:
        try:
            path = (self._root / name).resolve()
            if not path.is_relative_to(self._root) or not path.is_file():
                return None
        except (OSError, RuntimeError, ValueError):
            return None
        return read_source_file(path)


class MemoryFiles:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def read(self, name: str) -> bytes | None:
        return self._files.get(name)


def read_source_file(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_SOURCE_BYTES + 1)
    if len(data) > MAX_SOURCE_BYTES:
        raise UnreadablePaperError(f"{path.name} is larger than {MAX_SOURCE_BYTES:,} bytes")
    return data


def decode(data: bytes) -> str:
    """The text of a source file, without comments and verbatim blocks."""
    text = unicodedata.normalize("NFC", decoded(data))
    text = _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    return _without_verbatim(_COMMENT.sub(_comment_filler, text) if "%" in text else text)


def _comment_filler(match: re.Match[str]) -> str:
    follows_letter = match.string[match.start() - 1 : match.start()].isalpha()
    return match[1] or " " * follows_letter


def _without_verbatim(text: str) -> str:
    pieces, position = [], 0
    begin: re.Match[str] | None = None
    for delimiter in _UNREAD.finditer(text):
        if begin is None and delimiter[1] == "begin":
            begin = delimiter
        elif begin is not None and delimiter[1] == "end" and delimiter[2] == begin[2]:
            pieces.append(text[position : begin.start()])
            position, begin = delimiter.end(), None
    return " ".join([*pieces, text[position:]])


def is_main_file(text: str) -> bool:
    """Whether decoded text starts a paper of its own, and is no part of one."""
    return _MAIN.search(text) is not None or (
        "\\documentclass" not in text and "\\begin{document}" in text
    )


class Joiner:
    """Replaces each `\\input` and its relatives by the file that it names."""

    def __init__(self, files: Files, main: str, data: bytes) -> None:
        self.warnings: list[str] = []
        self.used: dict[str, bytes] = {}
        self._files, self._main, self._data = files, main, data
        self._size = self._inputs = 0

    def join(self) -> str:
        return self._text(self._main, self._data, ())

    def _text(self, name: str, data: bytes, parents: tuple[str, ...]) -> str:
        self.used[name] = data
        self._size += len(data)
        self._inputs += 1
        if self._size > MAX_SOURCE_BYTES or self._inputs > MAX_INPUTS:
            raise UnreadablePaperError(
                f"it inputs more than {MAX_INPUTS:,} files or {MAX_SOURCE_BYTES:,} bytes"
            )
        text = decode(data)
        if parents:
            text = text.partition("\n\\endinput")[0]
            if "\\documentclass" in text and (document := _DOCUMENT.search(text)):
                text = document[1]
        return _INPUT.sub(lambda command: self._replace(command, (*parents, name)), text)

    def _replace(self, command: re.Match[str], parents: tuple[str, ...]) -> str:
        if command["command"] == "usepackage":
            return "\n".join(self._package(name.strip()) for name in command["name"].split(","))
        if command["command"] == "bibliography":
            found = self._find(posixpath.splitext(self._main)[0] + ".bbl", ("",), ("",))
            return self._text(*found, parents) if found and found[0] not in parents else ""
        name = (
            command["name"]
            or command["bare"]
            or posixpath.join(command["folder"] or "", command["imported"] or "")
        )
        name = name.strip().strip('"')
        folders = (posixpath.dirname(self._main), posixpath.dirname(parents[-1]), "")
        found = self._find(name, folders, (".tex", "", ".TEX"))
        if found is None:
            if "#" not in name and not name.endswith(
                (".pdf_tex", ".pgf", ".tikz", "glyphtounicode")
            ):
                self.warnings.append(f"The input {name} is not among the paper's files.")
        elif found[0] in parents or len(parents) > MAX_INPUT_DEPTH:
            self.warnings.append(f"The input {name} includes itself or lies too deep.")
        else:
            return self._text(*found, parents) + "\n"
        return ""

    def _package(self, name: str) -> str:
        """The one-line definitions of a package that comes with the paper."""
        found = self._find(name, (posixpath.dirname(self._main),), (".sty",))
        if found is None or found[0] in self.used:
            return ""
        self.used[found[0]] = found[1]
        lines = _DEFINITION.findall(decode(found[1]))
        return "\n".join(x for x in lines if x.count("{") == x.count("}") > 0 and "@" not in x)

    def _find(
        self, name: str, folders: tuple[str, ...], suffixes: tuple[str, ...]
    ) -> tuple[str, bytes] | None:
        for folder in dict.fromkeys(folders):
            for suffix in suffixes:
                path = posixpath.normpath(posixpath.join(folder, name + suffix))
                if (
                    not path.startswith(("/", "../"))
                    and (data := self._files.read(path)) is not None
                ):
                    return path, data
        return None
