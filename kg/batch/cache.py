"""Parsed documents, records and downloads, kept between runs. Any of it may be deleted at any time.

Entries are gzipped JSON, filed under a digest of the code that made them. So no release reads
another's entries, and an entry that is damaged or cannot be written only costs time.
"""

import gzip
import os
import shutil
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import kg.extract
import kg.ontology
from kg.api.cache_folder import FORMAT_VERSION, answers_in
from kg.extract.document import Document
from kg.extract.interpretation.language_model.endpoint import has_fallen_back
from kg.ontology.records import PaperRecord, Run
from kg.views.files.output import binary_output

UNUSED_DAYS = 30

Entry = TypeVar("Entry")

_codecs: dict[type, Any] = {}


@dataclass(frozen=True)
class Cache:
    """Without folders, it keeps nothing."""

    documents: Path | None = None
    records: Path | None = None
    downloads: Path | None = None
    places: Path | None = None
    answers: Path | None = None

    @classmethod
    def open(
        cls, folder: Path, run: Run, grobid_url: str | None = None, ocr: bool = False
    ) -> "Cache":
        root = folder.absolute() / f"v{FORMAT_VERSION}"
        extract, ontology = Path(kg.extract.__file__).parent, Path(kg.ontology.__file__).parent
        reading = _digest(
            [extract / "document.py", *(extract / "readers").rglob("*")],
            (
                version("pdfminer.six"),
                version("pypdfium2"),
                version("leaderboard-kg"),
                grobid_url,
                ocr,
            ),
        )
        extraction = _digest([*extract.rglob("*"), *ontology.rglob("*")], (reading, run))
        documents, records = root / "documents" / reading, root / "records" / extraction
        _mark_and_sweep(documents)
        _mark_and_sweep(records)
        return cls(documents, records, root / "downloads", root / "places", answers_in(folder))

    def document(self, digest: str) -> Document | None:
        return _load(self.documents, digest, Document)

    def keep_document(self, document: Document) -> None:
        _keep(self.documents, document.paper.sha256, document)

    def record(self, digest: str) -> PaperRecord | None:
        return _load(self.records, digest, PaperRecord)

    def keep_record(self, record: PaperRecord) -> None:
        if not (record.error or has_fallen_back(record.run)):
            _keep(self.records, record.paper.sha256, record)

    def keep_place(self, digest: str, path: Path) -> None:
        """For `last_place`. The graph is for publishing, so it holds no paths of this machine."""
        if self.places:
            with suppress(OSError):
                self.places.mkdir(parents=True, exist_ok=True)
                (self.places / digest).unlink(missing_ok=True)
                (self.places / digest).symlink_to(path)


def _digest(files: Iterable[Path], details: object) -> str:
    hashed = sha256(repr(details).encode())
    for file in sorted(file for file in files if file.suffix in (".py", ".tsv")):
        hashed.update(file.read_bytes())
    return hashed.hexdigest()[:16]


def _mark_and_sweep(folder: Path) -> None:
    """Removes what other releases and models left, once it has long been unused."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        for other in folder.parent.glob("[0-9a-f]" * len(folder.name)):
            if other.stat().st_mtime < time.time() - UNUSED_DAYS * 86_400:
                shutil.rmtree(other)


def _path(folder: Path, digest: str) -> Path:
    return folder / digest[:2] / f"{digest}.json.gz"


def _codec(kind: type) -> Any:
    from pydantic import TypeAdapter

    if kind not in _codecs:
        _codecs[kind] = TypeAdapter(kind)
    return _codecs[kind]


def _load(folder: Path | None, digest: str, kind: type[Entry]) -> Entry | None:
    if folder:
        with suppress(OSError, EOFError, zlib.error, ValueError):
            content = gzip.decompress(_path(folder, digest).read_bytes())
            entry: Entry = _codec(kind).validate_json(content)
            return entry
    return None


def _keep(folder: Path | None, digest: str | None, entry: Document | PaperRecord) -> None:
    if folder and digest:
        with suppress(OSError, ValueError):
            content = _codec(type(entry)).dump_json(entry, exclude_defaults=True, warnings=False)
            path = _path(folder, digest)
            path.parent.mkdir(parents=True, exist_ok=True)
            with binary_output(path) as file:
                file.write(content)
