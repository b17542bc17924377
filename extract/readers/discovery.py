"""Which files and folders are papers."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kg.extract.readers.latex.sources import (
    TEX_SUFFIXES,
    FolderFiles,
    Joiner,
    decode,
    is_main_file,
    read_source_file,
)
from kg.ontology.errors import UnreadablePaperError

PAPER_SUFFIXES = (".pdf", ".tei", ".tar", ".tgz", ".gz", ".zip", *TEX_SUFFIXES)
SNIFFED_BYTES = 2048
ARXIV_NAME = re.compile(r"(?:arXiv-)?(\d\d(?:0[1-9]|1[0-2])\.\d{4,5})(?:v(\d{1,2}))?(?![\d])")

_GRAPHIC = re.compile(r"\\include(?:graphics|pdf)\*?\s*(?:\[[^\]]*\]\s*)?\{+([^{}]*)\}")
_NAMES_OTHER_FILES = re.compile(rb"\\(?:input|include|subfile|(?:sub)?import)")


def find_papers(paths: Iterable[Path]) -> list[Path]:
    """The papers at these paths, each once. A folder is searched, with its subfolders, in order.

    A LaTeX project counts as its main file: what that inputs or shows as a figure is no paper.
    A path that is no folder is returned as it is, so that reading it can say what is wrong.
    """
    found: dict[Path, Path] = {}
    for path in paths:
        for paper in _papers_in(path) if path.is_dir() else [path]:
            found.setdefault(paper.absolute(), paper)
    return list(found.values())


def _papers_in(folder: Path) -> list[Path]:
    files = [file for file in _walk(folder, set()) if _may_be_paper(file)]
    sources = [file for file in files if file.suffix.lower() in TEX_SUFFIXES]
    pdfs: dict[str, list[Path]] = {}
    for file in files:
        if file.suffix.lower() == ".pdf":
            pdfs.setdefault(file.stem, []).append(file)
    parts: set[Path] = set()
    mains: dict[Path, list[Path]] = {}
    fragments = []
    for source in sources:
        inputs, figures, is_main = _inspect(source, with_figures=bool(pdfs))
        if not is_main:
            fragments.append(source)
            continue
        parts |= inputs
        parts |= {p for stem in figures for p in pdfs.get(stem, ()) if source.parent in p.parents}
        mains.setdefault(source.parent, []).append(source)
    projects = {parent for parent, inside in mains.items() if _is_project(inside, parts)}
    for fragment in fragments:
        if not projects.isdisjoint(fragment.parents):
            parts.add(fragment)
    # A project's compiled PDF is the same paper again.
    parts |= {main.with_suffix(".pdf") for parent in projects for main in mains[parent]}
    return [file for file in files if file not in parts]


def _is_project(mains: list[Path], parts: set[Path]) -> bool:
    """Whether a folder is one paper's, so that its unused drafts are no papers."""
    folder = mains[0].parent
    return len(mains) <= 3 and any(folder in part.parents for part in parts)


def _inspect(source: Path, with_figures: bool) -> tuple[set[Path], set[str], bool]:
    """The files that a source inputs, the stems of its figures, and whether it is a main file."""
    try:
        data = read_source_file(source)
        if not is_main_file(decode(data)):
            return set(), set(), False
        if not _NAMES_OTHER_FILES.search(data):
            return set(), set(), True
        joiner = Joiner(FolderFiles(source.parent), source.name, data)
        text = joiner.join()
    except (OSError, UnreadablePaperError):
        return set(), set(), True
    names = _GRAPHIC.findall(text) if with_figures else []
    figures = {re.sub(r"(?i)\.pdf$", "", name.strip().rpartition("/")[2]) for name in names}
    figures |= {f"{name.removesuffix('.eps')}-eps-converted-to" for name in figures}
    return {source.parent / name for name in joiner.used} - {source}, figures, True


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # Reading it will report why it cannot be listed.
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in seen:
            yield from _walk(entry, seen)


def _may_be_paper(file: Path) -> bool:
    if file.suffix.lower() in PAPER_SUFFIXES or ARXIV_NAME.fullmatch(file.name) or file.is_dir():
        return True
    if file.suffix.lower() != ".xml" or not file.is_file():
        return False
    try:
        with file.open("rb") as stream:
            return file.name.lower().endswith(".tei.xml") or b"<TEI" in stream.read(SNIFFED_BYTES)
    except OSError:
        return True
