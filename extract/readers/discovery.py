"""Which files and folders are papers."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kg.extract.readers.latex.macros import expand_macros
from kg.extract.readers.latex.sources import (
    TEX_SUFFIXES,
    FolderFiles,
    Joiner,
    decode,
    is_main_file,
    read_source_file,
)
from kg.ontology.support.errors import UnreadablePaperError

ARCHIVE_SUFFIXES = (".tar", ".tgz", ".gz", ".zip", ".bz2", ".tbz2", ".xz", ".txz")
PAPER_SUFFIXES = (".pdf", ".tei", *ARCHIVE_SUFFIXES, *TEX_SUFFIXES)
SNIFFED_BYTES = 2048
# A paper may come with a supplement and a letter. A folder with more is a collection of papers.
MAX_MAIN_FILES = 3

_ARXIV_NAME = re.compile(r"(?:arXiv-)?\d{4}\.\d{4,5}(?:v\d{1,2})?")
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
    unreadable: set[Path] = set()
    for source in sources:
        try:
            inputs, figures, is_main = _inspect(source, with_figures=bool(pdfs))
        except (OSError, UnreadablePaperError):
            # Reading it will say why. Which files it inputs is unknown, so they may be any.
            inputs, figures, is_main = set(), set(), True
            unreadable.add(source.parent)
        if not is_main:
            fragments.append(source)
            continue
        parts |= inputs
        parts |= {p for stem in figures for p in pdfs.get(stem, ()) if source.parent in p.parents}
        mains.setdefault(source.parent, []).append(source)
    holders = {folder for part in parts for folder in part.parents}
    projects = {f for f, inside in mains.items() if f in holders and len(inside) <= MAX_MAIN_FILES}
    figure_folders = {part.parent for part in parts if part.suffix.lower() == ".pdf"} - set(mains)
    # Projects keep drafts and figures that they no longer use.
    with_drafts = projects | unreadable
    parts |= {draft for draft in fragments if not with_drafts.isdisjoint(draft.parents)}
    parts |= {pdf for same in pdfs.values() for pdf in same if pdf.parent in figure_folders}
    # A project's compiled PDF is the same paper again.
    parts |= {main.with_suffix(".pdf") for parent in projects for main in mains[parent]}
    return [file for file in files if file not in parts]


def _inspect(source: Path, with_figures: bool) -> tuple[set[Path], set[str], bool]:
    """The files that a source inputs, the stems of its figures, and whether it is a main file."""
    data = read_source_file(source)
    if not is_main_file(decode(data)):
        return set(), set(), False
    if not _NAMES_OTHER_FILES.search(data):
        return set(), set(), True
    joiner = Joiner(FolderFiles(source.parent), source.name, data)
    text = joiner.join()
    names = _GRAPHIC.findall(expand_macros(text)[0]) if with_figures else []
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
    if file.suffix.lower() in PAPER_SUFFIXES or _ARXIV_NAME.fullmatch(file.name) or file.is_dir():
        return True
    if file.suffix.lower() != ".xml" or not file.is_file():
        return False
    try:
        with file.open("rb") as stream:
            return file.name.lower().endswith(".tei.xml") or b"<TEI" in stream.read(SNIFFED_BYTES)
    except OSError:
        return True
