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
_SPLIT = r"(?:dev(?:elopment)?|val(?:id(?:ation)?)?|test|train)"
_BRACKETED_PAIR = re.compile(
    rf"\b(?P<first>(?P<stem>[a-z]+[-@ ]?)\d+|{_SPLIT}) \((?P<second>(?P=stem)\d+|{_SPLIT})\)", re.I
)
_SHARED_START = re.compile(rf"{_SPLIT} |.*-(?=[a-z]{{1,2}}$)", re.I)
_SHARED_END = re.compile(rf"(?:{_SPLIT}|top-?\d|\d+)( .+)|[^@]+(@\S+)", re.I)
_SLASHED_WORDS = re.compile(r"(?<![\w@.+-])[\w@.+-]+(?: ?/ ?[\w@.+-]+)+")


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


def split_bracketed(
    entry: Entry, path: Path, caption: str
) -> tuple[tuple[Part, Part], list[Path]] | None:
    """The parts of `76.5 (93.1)` under `Top-1 (Top-5)`, with their paths."""
    cell = _BRACKETED_SECOND.fullmatch(entry.cell.text)
    if not cell:
        return None
    head = _BRACKETED_SECOND.fullmatch(path[-1]) if path else None
    if head and (head[2] in ("F1", "EM", "+") or not _UNIT_OR_SPREAD.search(head[2])):
        stem = re.fullmatch(rf"(.+ ){_SPLIT} \({_SPLIT}\)", path[-1], re.IGNORECASE)
        shared = stem[1] if stem else head[1] if head[2] == "+" else ""  # `HumanEval (+)`
        paths = [(*path[:-1], head[1]), (*path[:-1], shared + head[2])]
    elif pair := _BRACKETED_PAIR.search(caption):
        paths = [(*path, pair["first"]), (*path, pair["second"])]
    else:
        return None
    first, second = parse_number(cell[1]), parse_number(cell[2])
    whole = entry.number
    if not first or not second or not whole or whole.change is not None or whole.spread is not None:
        return None
    parts = Part(0, cell[1], first), Part(cell.start(2), cell[2], second)
    return parts, paths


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
    """Gives each name what is printed once: `R@1/5/10`, `MNLI-m/mm`, `R/mR@20`, `Dev/Test F1`."""
    first, *others = names
    stem, start = _STEM.fullmatch(first), _SHARED_START.match(first)
    if stem and all(len(name) == 1 or name[0].isdigit() for name in others):
        names = [first, *(stem[1] + name for name in others)]
    elif start and all(_is_ending(name, start[0]) for name in others):
        return [first, *(start[0] + name for name in others)]
    end = _SHARED_END.fullmatch(others[-1])
    shared = (end[1] or end[2]) if end else ""
    if shared and not any(shared[0] in name for name in names[:-1]):
        return [*(name + shared for name in names[:-1]), names[-1]]
    return names


def _is_ending(name: str, start: str) -> bool:
    if start.endswith("-"):
        return len(name) <= 2 and name.islower()
    return " " not in name and not re.match(_SPLIT, name, re.IGNORECASE)
