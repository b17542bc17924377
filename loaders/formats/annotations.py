"""`resultsAnnotation.tsv`, the labels of Hou et al. (2019) and Kabongo et al. (2021).

A line holds a paper's file, a tab, and its `task#dataset#metric#score` items, joined by `$`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO

from kg.loaders.formats.listing import Listing, check_size, linked_paper, one_line
from kg.loaders.formats.tables import listed_text
from kg.ontology.rdf.iris import slug
from kg.ontology.records import LeaderboardName, Paper, PaperRecord
from kg.ontology.records.identity import import_source
from kg.ontology.registry.placement import in_default_ranking
from kg.ontology.support.delimited import read_text
from kg.ontology.support.errors import KgError

# The format cannot escape its separators, so names get their full-width twins.
_HIDE, _SHOW = str.maketrans("#$", "＃＄"), str.maketrans("＃＄", "#$")
_FILE, _ITEMS = r'"?(?P<file>[^\t#]+?)"?', r'"?(?P<items>.*?)"?'
_LINES = (
    re.compile(rf'\s*{_FILE}\s*\t[\s"]*{_ITEMS}[\s"]*'),
    re.compile(rf"\s*{_FILE}\s*[,;]\s*{_ITEMS}[\s,;]*"),
    re.compile(rf"\s*{_ITEMS}\s*\t\s*{_FILE}\s*"),
)
_FOOTNOTE = re.compile(r"<a href=[^$]*")


def read_annotations(path: Path, listing: Listing) -> None:
    text = read_text(path)
    check_size(path, text.count("#") // 3)
    for number, line in enumerate(text.split("\n"), 1):
        place = f"{path}, line {number}"
        if not line.strip() or line.startswith("#") or ("#" not in line and not listing.files):
            continue  # Nothing, a comment, or a title above the data.
        if not (match := next(filter(None, (form.fullmatch(line) for form in _LINES)), None)):
            raise KgError(f"{place}: expected a file name, a tab and task#dataset#metric#score")
        paper = linked_paper(None, match["file"])
        paper = paper if paper != Paper() else replace(paper, title=match["file"])
        listing.files[paper] = match["file"]
        for item in filter(None, map(str.strip, _FOOTNOTE.sub("", match["items"]).split("$"))):
            if item.casefold() not in ("unknown", "unknow"):
                _read_item(item, paper, place, listing)


def _read_item(item: str, paper: Paper, place: str, listing: Listing) -> None:
    parts = item.split("#")
    if len(parts) < 4:
        raise KgError(f'{place}: "{item[:80]}" is not of the form task#dataset#metric#score')
    task, dataset, metric = parts[0].replace("_", " "), parts[1], "#".join(parts[2:-1])
    name = LeaderboardName(*(part.translate(_SHOW) for part in (task, dataset, metric)))
    if score := listing.read_score(parts[-1], place):
        listing.add(place, name, paper, parts[-1], score)


def write_annotations(records: Iterable[PaperRecord], output: IO[str]) -> None:
    """A paper's own results that a ranking holds by default."""
    files: dict[Paper, str] = {}
    items: dict[Paper, dict[str, None]] = defaultdict(dict)
    for record in records:
        files.setdefault(record.paper, _file_name(record))
        for result in record.results:
            if result.role == "own" and in_default_ranking(result):
                parts = (*result.leaderboard, listed_text(result))
                items[record.paper]["#".join(one_line(p).translate(_HIDE) for p in parts)] = None
    output.writelines(sorted(f"{files[p]}\t{'$'.join(found)}\n" for p, found in items.items()))


def _file_name(record: PaperRecord) -> str:
    paper = record.paper
    if paper.arxiv_id:
        name = f"{paper.arxiv_id}.pdf"
    elif import_source(record) is None:
        name = PurePath(record.source).name
    elif paper.url and paper.url.startswith("https://aclanthology.org/"):
        name = f"{paper.url.rpartition('/')[2]}.pdf"
    else:
        name = paper.doi or paper.url or paper.title or slug(record.source)
    return one_line(name).translate(_HIDE)
