"""Finds the file that a paper was read from. Only one with the stored SHA-256 counts."""

import hashlib
import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

from kg.api.cache_folder import last_place
from kg.api.graph import KnowledgeGraph
from kg.api.scores import NotFoundError
from kg.extract.document import Document
from kg.loaders.stores.embedded import EmbeddedStore
from kg.ontology.records import PaperRecord
from kg.ontology.support.errors import KgError, UsageError

RESCAN_SECONDS = 5.0
MAX_BYTES = 1_000_000_000
REMOTE_UPLOADS = Path("kg-uploads")


class PaperFiles:
    def __init__(
        self, graph: KnowledgeGraph, folders: Sequence[Path] = (), uploads: Path | None = None
    ) -> None:
        """`folders` are searched by content, so the PDFs in them may have any names."""
        for folder in folders:
            if not folder.is_dir():
                raise UsageError(f"{folder}: there is no such folder of papers")
        home = graph.store.folder if isinstance(graph.store, EmbeddedStore) else None
        self.uploads = (uploads or (home / "papers" if home else REMOTE_UPLOADS)).absolute()
        self._roots = [Path.cwd(), *([home.parent] if home else []), *folders]
        self._folders = folders
        self._lock = threading.Lock()
        self._scanned: dict[str | None, Path] = {}
        self._next_scan = 0.0

    def upload_folder(self, sha256: str) -> Path:
        return self.uploads / sha256[:16]

    def pdf(self, record: PaperRecord) -> Path | None:
        if not (wanted := record.paper.sha256) or not wanted.isalnum():
            return None
        for path in (*self._named(record), *self.upload_folder(wanted).glob("*")):
            if _pdf_digest(path) == wanted:
                return path
        return self._in_folders(wanted)

    def source(self, record: PaperRecord) -> tuple[Path, Document]:
        """Of any format, read again."""
        pdf = self.pdf(record)
        ocr = any(result.evidence and result.evidence.ocr for result in record.results)
        for path in [pdf] if pdf else self._named(record):
            try:
                document = _read(path, path.stat().st_mtime_ns, ocr)
            except (KgError, OSError, ValueError):
                continue
            if document.paper.sha256 == record.paper.sha256:
                return path, document
        raise NotFoundError(
            f"{record.source} has moved or changed since it was read; name its folder with --papers"
        )

    def check_page(self, record: PaperRecord, page: int) -> None:
        """Without its PDF, a paper may have any page."""
        from kg.extract.readers.pdf.source import load_bytes, open_document

        if path := self.pdf(record):
            with open_document(load_bytes(path)) as document:
                if page > len(document):
                    raise UsageError(f"the paper has no page {page}; its last is {len(document)}")

    def _named(self, record: PaperRecord) -> list[Path]:
        names = (record.source, Path(record.source).name)
        paths = (root / name for root in self._roots for name in names)
        return list(dict.fromkeys(filter(None, (*paths, last_place(record.paper.sha256 or "")))))

    def _in_folders(self, wanted: str) -> Path | None:
        with self._lock:
            if (path := self._scanned.get(wanted)) and _pdf_digest(path) == wanted:
                return path
            if time.monotonic() < self._next_scan:
                return None
            found = (path for folder in self._folders for path in folder.rglob("*.[pP][dD][fF]"))
            self._scanned = {_pdf_digest(path): path for path in found}
            self._next_scan = time.monotonic() + RESCAN_SECONDS
            return self._scanned.get(wanted)


def _pdf_digest(path: Path) -> str | None:
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            return None
        return _digest(path, status.st_size, status.st_ctime_ns)
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=1 << 17)
def _digest(path: Path, size: int, changed: int) -> str | None:
    with path.open("rb") as file:
        if b"%PDF-" not in file.read(1024):
            return None
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=8)
def _read(path: Path, changed: int, ocr: bool) -> Document:
    from kg.extract.readers import read_document

    return read_document(path, ocr=ocr)
