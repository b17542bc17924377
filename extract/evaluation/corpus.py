"""A labelled corpus: a folder of papers, with `labels.tsv` or complete labels, or both."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from kg.extract.evaluation.complete_labels import CompleteLabels, read_complete_labels
from kg.ontology.records import LeaderboardName
from kg.ontology.support.delimited import Row, read_delimited
from kg.ontology.support.errors import KgError

SPLITS = ("train", "dev", "test")
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?|\.\d+")
_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(\d{1,2}|\d{4,})")
_PRINTED = {"1": True, "true": True, "yes": True, "": True, "0": False, "false": False, "no": False}


@dataclass(frozen=True)
class Label:
    leaderboard: LeaderboardName
    score: Decimal | None
    printed: bool


@dataclass(frozen=True)
class LabelledPaper:
    id: str
    split: str
    path: Path
    labels: tuple[Label, ...]
    title: str = ""
    complete: CompleteLabels | None = None
    is_listed: bool = True
    """Whether its corpus has a `labels.tsv`, so that no label means no listed result."""


def label_score(text: str, *, decimal_comma: bool = False) -> Decimal | None:
    """The first number, without commas or sign."""
    match = _NUMBER.search(text)
    if match is None:
        return None
    if decimal_comma and _DECIMAL_COMMA.fullmatch(match.group()):
        return Decimal(match.group().replace(",", "."))
    return Decimal(match.group().replace(",", ""))


def read_corpus(
    folder: Path, needed: Collection[str] = (), complete: Mapping[str, CompleteLabels] | None = None
) -> list[LabelledPaper]:
    """All of it is checked here, so that a mistake shows before any long work starts.

    The documents of the `needed` splits must exist. `complete` adds to the folder `labels`."""
    own = [folder / "labels"] if (folder / "labels").is_dir() else []
    complete = read_complete_labels(own) | dict(complete or {})
    is_listed = (folder / "labels.tsv").is_file()
    if (folder / "papers.tsv").is_file():
        rows = _read_papers(folder, needed)
    elif not (rows := _papers_in_folders(folder)):
        raise KgError(f"{folder}: not a corpus, since it has no papers.tsv")
    if not is_listed and rows.keys().isdisjoint(complete):
        raise KgError(f"{folder}: not a corpus, since it has no labels.tsv and no complete labels")
    labels = _read_labels(folder / "labels.tsv", rows) if is_listed else {}
    return [
        LabelledPaper(
            paper,
            row.cells["split"].casefold(),
            _path(folder, row),
            tuple(labels.get(paper, ())),
            row.cells.get("title", ""),
            complete.get(paper),
            is_listed,
        )
        for paper, row in rows.items()
    ]


def _papers_in_folders(folder: Path) -> dict[str, Row]:
    """Without a list, the papers are the files of the folders `train`, `dev` and `test`."""
    return {
        file.stem: Row(line=0, cells={"split": split, "file": f"{split}/{file.name}"})
        for split in SPLITS
        for file in sorted((folder / split).glob("[!.]*.*"))
    }


def _read_papers(folder: Path, needed: Collection[str]) -> dict[str, Row]:
    papers_file, rows = folder / "papers.tsv", dict[str, Row]()
    for row in read_delimited(papers_file, ("paper", "split", "file")):
        _require(papers_file, row, "paper", "split", "file")
        paper, split = row.cells["paper"], row.cells["split"]
        if paper in rows:
            raise _fault(papers_file, row, f"{paper} is already on line {rows[paper].line}")
        if split.casefold() not in SPLITS:
            raise _fault(papers_file, row, f"the split is {split!r}, not train, dev or test")
        if split.casefold() in needed and not _path(folder, row).exists():
            raise _fault(papers_file, row, f"there is no file {_path(folder, row)}")
        rows[paper] = row
    return rows


def _path(folder: Path, row: Row) -> Path:
    return folder / row.cells["file"].replace("\\", "/")


def _read_labels(path: Path, papers: dict[str, Row]) -> defaultdict[str, list[Label]]:
    labels = defaultdict[str, list[Label]](list)
    rows = read_delimited(path, ("paper", "task", "dataset", "metric", "score"))
    # Beside scores with points, a comma is a typing slip or sets thousands apart.
    decimal_comma = not any(re.search(r"\d\.\d", row.cells["score"]) for row in rows)
    for row in rows:
        _require(path, row, "paper", "task", "dataset", "metric")
        cells = row.cells
        if cells["paper"] not in papers:
            raise _fault(path, row, f"{cells['paper']} is not in papers.tsv")
        printed = _PRINTED.get(cells.get("printed", "").casefold())
        if printed is None:
            raise _fault(path, row, f"printed is {cells['printed']!r}, not 0 or 1")
        name = LeaderboardName(cells["task"], cells["dataset"], cells["metric"])
        score = label_score(cells["score"], decimal_comma=decimal_comma)
        labels[cells["paper"]].append(Label(name, score, printed))
    return labels


def _require(path: Path, row: Row, *columns: str) -> None:
    for column in columns:
        if not row.cells[column]:
            raise _fault(path, row, f"the {column} is empty")


def _fault(path: Path, row: Row, cause: str) -> KgError:
    return KgError(f"{path}, line {row.line}: {cause}")
