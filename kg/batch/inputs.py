"""What people name as input: files, folders, lists, URLs, arXiv ids and venues."""

import csv
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from kg.batch.addresses import Collection, find_collection
from kg.batch.links import file_url, page_url
from kg.batch.references import READERS, read_references
from kg.batch.references.reference import Reference
from kg.extract.readers import find_papers
from kg.extract.readers.discovery import PAPER_SUFFIXES
from kg.ontology.records import Paper
from kg.ontology.records.identity import parse_arxiv_id
from kg.ontology.support.delimited import SEPARATORS, read_text
from kg.ontology.support.errors import UsageError

_TABLE_SUFFIXES = (".csv", ".tsv")
LIST_SUFFIXES = (".txt", ".list", ".lst", ".urls", *_TABLE_SUFFIXES)
STANDARD_INPUT = "-"

_URL = re.compile(r"https?://\S", re.IGNORECASE)
_ARXIV = re.compile(
    r"(?:https?://)?(?:[\w.]+\.)?(?:(?:arxiv|ar5iv|alphaxiv|doi)\.org|(?:huggingface|hf)\.co)/.*"
    r"|(?:doi:)?10\.48550/.*|[^/]*(?:/\d[^/]*)?",
    re.IGNORECASE,
)
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n])"(?:[^"]|"")*+"(?![^,;\t\n])')
_LONGEST_LINE = 10_000
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")


@dataclass(frozen=True)
class Input:
    """A file, something to download, or a name with the reason why it is neither."""

    source: str
    path: Path | None = None
    url: str | None = None
    arxiv: tuple[str, int | None] | None = None
    error: str | None = None
    collection: Collection | None = None
    """A volume or a venue, whose papers are listed when its turn comes."""
    description: Paper | None = None
    """What its list or service says of the paper."""
    revision: str = ""
    """Changes when the file behind the URL does."""


def arxiv_input(arxiv: tuple[str, int | None], description: Paper | None = None) -> Input:
    version = f"v{arxiv[1]}" if arxiv[1] else ""
    return Input(f"arXiv:{arxiv[0]}{version}", arxiv=arxiv, description=description)


def find_inputs(names: Iterable[str | os.PathLike[str] | Input]) -> list[Input]:
    """Each once, in the order given. Raises UsageError for a name that is nothing."""
    given = [name if isinstance(name, Input) else os.fspath(name) for name in names]
    found: dict[object, Input] = {}
    for name in given:
        for item in [name] if isinstance(name, Input) else listed_in(name):
            key = item.path.absolute() if item.path else item.arxiv or item.url or item.source
            if found.setdefault(key, item).description is None and item.description:
                found[key] = replace(found[key], description=item.description)
    if not found:
        raise UsageError(f"there are no papers in {', '.join(map(str, given)) or 'an empty list'}")
    return list(found.values())


def shown(path: Path | str) -> str:
    """A name that can be printed and stored, even if its bytes are no UTF-8."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def listed_in(name: str) -> list[Input]:
    """What one name stands for, which for a list or a folder may be nothing."""
    path = Path(name)
    if name == STANDARD_INPUT:
        text = os.fsdecode(sys.stdin.buffer.read()).lstrip("\ufeff")
        return list(_listed(text, "standard input", Path()))
    items = _named(name, Path())
    if items is None:
        hint = "; an arXiv id looks like arXiv:1603.01354" * name.lower().startswith("arxiv:")
        raise UsageError(f"{name}: there is no such file or folder{hint}")
    if os.path.isfile(name) and path.suffix.lower() in LIST_SUFFIXES:  # noqa: PTH113
        return list(_listed(read_text(path), name, path.parent))
    if os.path.isfile(name) and path.suffix.lower() in READERS:  # noqa: PTH113
        return [_referenced(reference, path) for reference in read_references(path)]
    return items


def _referenced(reference: Reference, list_path: Path) -> Input:
    """Its attached PDF, or else the first link that is known to lead to one, or else any link."""
    paper, place = reference.paper, f"{shown(list_path)}, {reference.place}"
    ids = list(filter(None, map(parse_arxiv_id, reference.links)))
    known = list(filter(None, map(file_url, reference.links)))
    page = page_url(known[0]) if known else None
    description = replace(paper, arxiv_id=ids[0][0] if ids else None, url=page)
    for file in filter(lambda name: name.lower().endswith(".pdf"), reference.files):
        for item in _named(file, list_path.parent) or ():
            if item.path:
                return replace(item, description=description)
    if ids:
        return arxiv_input(ids[0], description)
    urls = [link for link in reference.links if _URL.match(link) and "doi.org/" not in link]
    for url in known + sorted(urls, key=lambda url: "pdf" not in url.lower()):
        return Input(shown(_CREDENTIALS.sub("", url)), url=url, description=description)
    cause = reference.fault or "it has no PDF that is attached, on arXiv or behind a link"
    name = paper.title or next(filter(None, reference.links), None)
    return Input(name[:200], error=f"{cause} ({place})") if name else Input(place, error=cause)


def _named(name: str, folder: Path) -> list[Input] | None:
    """A file goes before an arXiv id of the same name."""
    if name.lower().startswith("file://"):
        name = url2pathname(urlsplit(name).path)
    for spelling in (name, name.replace("\\", "/")) if name else ():
        for path in (folder / spelling, Path(spelling), Path(os.path.expanduser(spelling))):  # noqa: PTH111
            if os.path.lexists(path):
                return [Input(shown(paper), paper) for paper in find_papers([path])]
    is_file_name = name.lower().endswith(".pdf") and "arxiv.org/" not in name.lower()
    if not is_file_name and _ARXIV.fullmatch(name) and (arxiv := parse_arxiv_id(name)):
        return [arxiv_input(arxiv)]
    if collection := find_collection(name):
        return [Input(str(collection), collection=collection)]
    if url := file_url(name):
        return [Input(url, url=url)]
    if _URL.match(name):
        return [Input(shown(_CREDENTIALS.sub("", name)), url=name)]
    return None


def _listed(text: str, name: str, folder: Path) -> Iterator[Input]:
    """One paper a line. Other columns, a title and a header may stand beside and above them."""
    is_table = name.lower().endswith(_TABLE_SUFFIXES)
    if is_table:
        text = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", "\r"), text)
    rows = text.split("\n")
    numbers = accumulate((1 + row.count("\r") * is_table for row in rows), initial=1)
    lines = zip(numbers, map(str.strip, rows), strict=False)
    found = [
        (number, line, _in_line(line, folder, is_table))
        for number, line in lines
        if line.strip(f'{SEPARATORS}" ') and not line.lstrip('"').startswith(("#", "```"))
    ]
    if all(items is None for _, _, items in found):
        raise UsageError(f"{name}: no line of this list is a file, a folder, a URL or an arXiv id")
    has_begun = False
    for number, line, items in found:
        looks_like_paper = any(suffix in line.lower() for suffix in PAPER_SUFFIXES)
        has_begun = has_begun or items is not None or looks_like_paper or line[-1].isdigit()
        if items is not None:
            yield from items
        elif has_begun:
            cause = "there is no such file or folder, and it is no URL or arXiv id"
            yield Input(shown(line[:200]), error=f"{cause} ({name}, line {number})")


def _in_line(line: str, folder: Path, is_table: bool) -> list[Input] | None:
    line = re.sub(r"^[-*] +|\s#.*", "", line[:_LONGEST_LINE].replace("\r", " ")).strip()
    rows = [next(csv.reader([line], delimiter=s, skipinitialspace=True), []) for s in SEPARATORS]
    cells = [cell.strip().strip("'") for row in rows if len(row) > 1 for cell in row]
    whole = [line.strip("'\"")]
    if _URL.match(whole[0]):
        # A URL may hold a comma or a semicolon, so it takes more to show that one ends it.
        end = r"[\t,;|\"]" if is_table else r'[,;|]?\s|"|(?<=\.pdf)[,;|]|(?<=\d\.\d{5})[,;|]'
        cells, whole = [], [re.split(end, whole[0])[0].strip()]
    elif first_word := re.match(r"(?i)(?:arxiv: ?)?\d{4}\.\d{4,5}(?:v\d+)?(?=\s)", line):
        cells.append(first_word[0])
    # A column of topics may happen to name a folder.
    cells.sort(key=lambda cell: os.path.isdir(folder / cell) or os.path.isdir(cell))  # noqa: PTH112
    for cell in whole + cells:
        # "." or "/" in another column would bring in everything.
        if "\0" not in cell and cell.strip("./\\~") and (items := _named(cell, folder)) is not None:
            return items
    return None
