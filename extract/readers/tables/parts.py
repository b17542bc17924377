"""Names for the parts of a cell that holds several numbers, such as `88.1/90.3` under `EM/F1`."""

import re
from functools import lru_cache

from kg.extract.readers.tables.entries import Entry, Part
from kg.extract.readers.tables.numbers import parse_number

Path = tuple[str, ...]

_SEPARATORS = tuple(map(re.compile, (r"(?<!\bw)/", r"\|", r";", r",", r"→", r"\\")))
_LISTED_IN_BRACKETS = re.compile(r"(.*?)[(\[]([^()\[\]]*[/|,][^()\[\]]*)[)\]](.*)")
_STEM = re.compile(r"(.*[^\d.])[\d.]+")
_BRACKETED_SECOND = re.compile(r"([^()]+?)\s*\(([^()]+)\)")
_UNIT_OR_SPREAD = re.compile(r"%|[↑↓±Δ∆]|\bst(?:d|dev)?\b|\bs\.?[de]\b|\bvar|^.{1,2}$", re.I)
_SLASHED_WORDS = re.compile(r"[\w@.+-]+(?: ?/ ?[\w@.+-]+)+")


def name_parts(path: Path, count: int) -> list[Path] | None:
    """A path for each part, if one of the path's labels lists as many names."""
    for level in reversed(range(len(path))):
        if names := _names(path[level], count):
            return [(*path[:level], name, *path[level + 1 :]) for name in names]
    return None


@lru_cache(maxsize=64)
def names_in_caption(caption: str, count: int) -> tuple[str, ...]:
    """The names of the parts, if the caption has exactly one list of as many: `in EM/F1`."""
    lists = {listed.rstrip(".") for listed in _SLASHED_WORDS.findall(caption)}
    fitting = [
        listed
        for listed in lists
        if listed.count("/") == count - 1 and not listed.startswith(("w/", "and/", "N/A", "n/a"))
    ]
    return _names(fitting[0], count) if len(fitting) == 1 else ()


def split_bracketed(entry: Entry, path: Path) -> tuple[tuple[Part, Part], list[Path]] | None:
    """The parts of `76.5 (93.1)` under `Top-1 (Top-5)`, with their paths."""
    cell = _BRACKETED_SECOND.fullmatch(entry.cell.text)
    head = _BRACKETED_SECOND.fullmatch(path[-1]) if cell and path else None
    if not cell or not head or (_UNIT_OR_SPREAD.search(head[2]) and head[2] not in ("F1", "EM")):
        return None
    first, second = parse_number(cell[1]), parse_number(cell[2])
    whole = entry.number
    if not first or not second or not whole or whole.change is not None or whole.spread is not None:
        return None
    parts = Part(0, cell[1], first), Part(cell.start(2), cell[2], second)
    return parts, [(*path[:-1], head[1]), (*path[:-1], head[2])]


@lru_cache(maxsize=1024)
def _names(label: str, count: int) -> tuple[str, ...]:
    before = after = ""
    if bracketed := _LISTED_IN_BRACKETS.fullmatch(label):
        before, label, after = bracketed.groups()
    for separator in _SEPARATORS:
        names = [name.strip() for name in separator.split(label)]
        if len(names) == count and all(names):
            return tuple(" ".join(f"{before} {name} {after}".split()) for name in _complete(names))
    return ()


def _complete(names: list[str]) -> list[str]:
    """`R@1/5/10` and `ROUGE-1/2/L` share their stem."""
    stem = _STEM.fullmatch(names[0])
    if stem and all(len(name) == 1 or name[0].isdigit() for name in names[1:]):
        return [names[0], *(stem[1] + name for name in names[1:])]
    return names
