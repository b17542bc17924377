"""The bytes that make up a paper, found without parsing it."""

import hashlib
from pathlib import Path

from kg.batch.limits import MAX_PAPER_BYTES
from kg.extract.readers.discovery import SNIFFED_BYTES
from kg.extract.readers.latex.archives import is_archive
from kg.extract.readers.latex.sources import TEX_SUFFIXES, FolderFiles, Joiner, read_source_file
from kg.ontology.support.errors import UnreadablePaperError


def content_digest(path: Path) -> str:
    """The `sha256` that reading the paper will give it. Raises OSError and UnreadablePaperError."""
    if _is_latex(path):
        return hashlib.sha256(b"".join(content_files(path).values())).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_files(path: Path) -> dict[str, bytes]:
    """The file, followed by those that it inputs, by their paths from its folder."""
    if not _is_latex(path):
        return {path.name: path.read_bytes()}
    joiner = Joiner(FolderFiles(path.parent), path.name, read_source_file(path))
    joiner.join()
    return joiner.used


def _is_latex(path: Path) -> bool:
    if path.is_dir():
        next(path.iterdir(), None)  # Says why the folder could not be searched.
    size = path.stat().st_size
    if not path.is_file():
        raise UnreadablePaperError("it is not a regular file")
    if size > MAX_PAPER_BYTES:
        raise UnreadablePaperError(f"it is larger than the limit of {MAX_PAPER_BYTES:,} bytes")
    with path.open("rb") as file:
        head = file.read(SNIFFED_BYTES)
    is_other = is_archive(head) or head.startswith(b"%PDF-") or b"<TEI" in head
    return not is_other and (path.suffix.lower() in TEX_SUFFIXES or b"\\documentclass" in head)
