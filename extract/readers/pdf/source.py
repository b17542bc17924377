"""Opens a PDF with PDFium, or says truly why it cannot be opened."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from kg.extract.readers.pdf import limits
from kg.ontology.support.errors import UnreadablePaperError

_HEADER_WITHIN = 1_024
_TRAILER_WITHIN = 4_096
_PDFIUM = threading.RLock()
"""PDFium must not be entered by two threads at once, even for different files."""


def load_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MAX_BYTES:
            raise UnreadablePaperError(
                f"the file is larger than the limit of {limits.MAX_BYTES // 10**6} MB"
            )
        content = path.read_bytes()
    except OSError as error:
        raise UnreadablePaperError(f"the file cannot be opened: {error.strerror}") from error
    if not content.strip():
        raise UnreadablePaperError("the file is empty")
    start = content.find(b"%PDF-", 0, _HEADER_WITHIN)
    if start < 0:
        is_page = (
            content.lstrip(b"\xef\xbb\xbf \r\n\t")[:14].lower().startswith((b"<!doc", b"<html"))
        )
        raise UnreadablePaperError(
            "the file is not a PDF" + (" but a web page; download it again" if is_page else "")
        )
    return content[start:]


def is_cut_short(content: bytes) -> bool:
    return b"%%EOF" not in content.rstrip(b"\x00 \r\n")[-_TRAILER_WITHIN:]


@contextmanager
def open_document(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            raise UnreadablePaperError(_cause(error.err_code, content)) from error
        try:
            if len(document) > limits.MAX_PAGES:
                raise UnreadablePaperError(
                    f"the PDF has {len(document):,} pages, and the limit is {limits.MAX_PAGES:,}"
                )
            yield document
        finally:
            document.close()


def _cause(code: int | None, content: bytes) -> str:
    if code == raw.FPDF_ERR_PASSWORD:
        return "the PDF is encrypted and needs a password; save a copy without one"
    if code == raw.FPDF_ERR_SECURITY:
        return "the PDF is encrypted in a way that cannot be opened; save a copy without encryption"
    if is_cut_short(content):
        return "the PDF is cut short; download it again"
    return "the PDF has no pages" if code == raw.FPDF_ERR_SUCCESS else "the PDF is damaged"
