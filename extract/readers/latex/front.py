"""A LaTeX paper's title, authors and abstract."""

import re

from kg.extract.readers.latex.scanning import command_arguments, environments, read_arguments
from kg.extract.readers.latex.text import one_line, running_text, styled_text
from kg.extract.readers.tables.markup import SCRIPT, clean_label
from kg.ontology.records import Paper

MAX_NAME_WORDS = 5

_AUTHOR_BREAK = re.compile(r"\\(?:and|And|AND)(?![a-zA-Z])")
_LINE_BREAK = re.compile(r"\\\\(?:\[[^\]]*\])?|\\newline\b")
_NAME_BREAK = re.compile(
    r"\\q?quad\b|\\hspace\*?\{[^{}]*\}|\\hfill\b|\\enspace\b|~{2,}|(?:\\[ ,;]\s*){2,}|\\name\b"
)
_AFFILIATION_COMMAND = re.compile(
    r"\\(?:IEEEauthorblockA|IEEEmembership|affaddr|IEEEcompsocitemizethanks)\b"
)
_AFFILIATIONS_FOLLOW = re.compile(r"\\(?:affiliations|addr|emails)\b.*", re.DOTALL)
_NAME_LIST = re.compile(r",|;|\band\b|&|·")
_NO_NAME = re.compile(
    r"[@\d:/]|Universit|Institut|College|School|Department|Dept|Research|\bLab|Cent(?:er|re)\b|\bInc\b"
    r"|Google|Facebook|Microsoft|Amazon|DeepMind|Academy|Technolog|Science|\bAI\b|Corporation|Group"
    r"|Anonymous|Member|IEEE|Engineering|Comput",
)
_PARTICLES = frozenset(
    {"van", "von", "der", "den", "de", "del", "di", "da", "la", "le", "dos", "bin"}
)


def read_paper(source: str) -> Paper:
    titles = (
        _title(title) for title in command_arguments(source, "(?:icml|mlsys|sysml)?title|Title")
    )
    return Paper(title=next(filter(None, titles), None), authors=_authors(source))


def read_abstract(source: str) -> str:
    for abstract in environments(source, r"abstract\*?"):
        return running_text(source[abstract.content_start : abstract.content_end])
    return running_text(next(command_arguments(source, "[aA]bstract"), ""))


def _title(source: str) -> str:
    return clean_label(styled_text(source, {}).text)[0] if "$" in source else one_line(source)


def _authors(source: str) -> tuple[str, ...]:
    names: list[str] = []
    for block in command_arguments(source, "author|(?:icml|mlsys)author|name"):
        while command := _AFFILIATION_COMMAND.search(block):
            _, end = read_arguments(block, command.end(), "m")
            block = f"{block[: command.start()]},{block[end:]}"
        for author in _AUTHOR_BREAK.split(_AFFILIATIONS_FOLLOW.sub("", block)):
            names += _leading_names(author)
    return tuple(dict.fromkeys(names))


def _leading_names(block: str) -> list[str]:
    """The names in the lines that come before the first affiliation."""
    lines = styled_text(_LINE_BREAK.sub("¦", _NAME_BREAK.sub(",", block)), {}).text.split("¦")
    names: list[str] = []
    for line in lines:
        if names and line.lstrip().startswith("^{"):
            break
        listed = [clean_label(name)[0] for name in _NAME_LIST.split(SCRIPT.sub(",", line))]
        listed = [name for name in listed if any(map(str.isalpha, name))]
        found = [name for name in listed if _is_name(name)]
        if names and len(found) < len(listed):
            break
        names += found
        if len(found) == 1 and not line.rstrip().endswith(","):
            break
    return names


def _is_name(text: str) -> bool:
    words = text.split()
    is_capitalized = all(word[0].isupper() or word in _PARTICLES for word in words)
    return 2 <= len(words) <= MAX_NAME_WORDS and is_capitalized and not _NO_NAME.search(text)
