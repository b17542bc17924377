"""Chooses the reader for a file by its content, and failing that by its suffix."""

import hashlib
from dataclasses import replace
from pathlib import Path

from kg.extract.document import Document
from kg.extract.readers.discovery import SNIFFED_BYTES
from kg.extract.readers.latex import read_latex
from kg.extract.readers.latex.archives import is_archive
from kg.extract.readers.latex.sources import TEX_SUFFIXES
from kg.ontology.support.errors import UnreadablePaperError


def read_document(path: Path, grobid_url: str | None = None, *, ocr: bool = False) -> Document:
    """Reads a PDF, a TEI file, or LaTeX as a file, folder or archive.

    With `grobid_url`, that server gives a PDF's metadata and sections. With `ocr`, a PDF's scanned
    pages and the tables that are pictures are read too.
    """
    try:
        document = read_latex(path) if path.is_dir() else _read_file(path, grobid_url, ocr)
        return document if document.paper.sha256 else _with_digest(document, path)
    except FileNotFoundError as error:
        raise UnreadablePaperError("there is no such file") from error
    except OSError as error:
        raise UnreadablePaperError(f"it cannot be read ({error.strerror or error})") from error


def _with_digest(document: Document, path: Path) -> Document:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return replace(document, paper=replace(document.paper, sha256=digest))


def _read_file(path: Path, grobid_url: str | None, ocr: bool) -> Document:
    if path.exists() and not path.is_file():
        raise UnreadablePaperError("it is not a regular file")
    with path.open("rb") as file:
        head = file.read(SNIFFED_BYTES)
    suffix = path.suffix.lower()
    if not head.strip() and len(head) < SNIFFED_BYTES:
        raise UnreadablePaperError("the file is empty")
    if is_archive(head) and suffix != ".pdf":
        return _with_digest(read_latex(path), path)
    if head.startswith(b"%PDF-") or (b"%PDF-" in head and suffix not in TEX_SUFFIXES):
        return _read_pdf(path, grobid_url, ocr)
    if b"<TEI" in head or suffix in (".xml", ".tei"):
        from kg.extract.readers.tei import read_tei

        return read_tei(path)
    if suffix in TEX_SUFFIXES or b"\\documentclass" in head:
        return read_latex(path)
    if suffix == ".pdf":
        return _read_pdf(path, grobid_url, ocr)
    raise UnreadablePaperError("it is not a PDF, LaTeX source, source archive or TEI file")


def _read_pdf(path: Path, grobid_url: str | None, ocr: bool) -> Document:
    from kg.extract.readers.pdf import read_pdf

    document = read_pdf(path, ocr=ocr)
    if grobid_url is None:
        return document
    from kg.extract.readers.grobid import improve_with_grobid

    return improve_with_grobid(document, path, grobid_url)
