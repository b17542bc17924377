"""Uploaded PDFs on their way into the store, one at a time, in a worker process."""

import re
import secrets
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kg.api.graph import KnowledgeGraph
from kg.api.paper_files import PaperFiles
from kg.api.storage.papers import Arrival
from kg.extract.settings import Settings
from kg.ontology.support.errors import KgError, UsageError

if TYPE_CHECKING:
    from kg.batch import Batch

MAX_WAITING = 2_000
MAX_REMEMBERED = 5_000
MAX_NAME_BYTES = 150


@dataclass(frozen=True, kw_only=True)
class Upload:
    id: str
    name: str
    state: Literal["waiting", "reading", "done", "failed"] = "waiting"
    error: str | None = None
    paper_iri: str | None = None
    title: str | None = None
    results: int | None = None
    warnings: tuple[str, ...] = ()
    is_known: bool = False
    """The store had this very file already, and nothing was changed."""


def file_name(typed: str) -> str:
    """One that is safe in any file system."""
    stem = re.split(r"[/\\]", typed)[-1]
    stem = re.sub(r"[^\w .,()+-]", "_", re.sub(r"(?i)\.pdf$", "", stem)).strip(" .-")
    return f"{stem.encode()[:MAX_NAME_BYTES].decode(errors='ignore') or 'paper'}.pdf"


class Uploads:
    def __init__(self, graph: KnowledgeGraph, files: PaperFiles, settings: Settings) -> None:
        self._graph, self._files, self._settings = graph, files, settings
        self._lock = threading.Lock()
        self._uploads: dict[str, Upload] = {}
        self._thread = ThreadPoolExecutor(1)
        self._batch: Batch | None = None
        self._is_closed = False

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._thread.shutdown(wait=False, cancel_futures=True)
            if self._batch:
                self._batch.close()

    def all(self) -> list[Upload]:
        with self._lock:
            return list(self._uploads.values())

    def check_room(self) -> None:
        if sum(upload.state == "waiting" for upload in self.all()) >= MAX_WAITING:
            raise KgError(f"{MAX_WAITING:,} papers are already waiting; try again later")

    def submit(self, received: Path, name: str, sha256: str) -> Upload:
        """Takes the received file over."""
        with received.open("rb") as file:
            if b"%PDF-" not in (head := file.read(1024)):
                raise UsageError(f"{name} is {'not a PDF' if head else 'empty'}")
        folder = self._files.upload_folder(sha256)
        upload = Upload(id=secrets.token_hex(6), name=name)
        with self._lock:
            folder.mkdir(exist_ok=True)
            path = next(folder.iterdir(), None) or received.replace(folder / name)
            self._uploads[upload.id] = upload
            if len(self._uploads) > MAX_REMEMBERED:
                del self._uploads[next(iter(self._uploads))]
        self._thread.submit(self._take_in, upload, path, sha256)
        return upload

    def _take_in(self, upload: Upload, path: Path, sha256: str) -> None:
        self._note(replace(upload, state="reading"))
        try:
            self._note(self._known(upload, sha256) or self._extracted(upload, path))
        except Exception as error:
            self._note(replace(upload, state="failed", error=str(error) or type(error).__name__))
            # It may be the only copy of a paper that an earlier upload put in the store.
            if not self._is_closed and not any(self._graph.papers.matching([f"sha256:{sha256}"])):
                shutil.rmtree(path.parent, ignore_errors=True)

    def _known(self, upload: Upload, sha256: str) -> Upload | None:
        for paper in self._graph.papers.matching([f"sha256:{sha256}"]):
            if (record := self._graph.papers.parts(paper)[0].stored).run:
                done = replace(upload, state="done", is_known=True, paper_iri=str(paper))
                return replace(done, title=record.paper.title, results=len(record.results))
        return None

    def _extracted(self, upload: Upload, path: Path) -> Upload:
        outcome = self._started().prepare_file(path, upload.name, self._graph.iris.base)[0]
        if (record := outcome.record) is None or record.error:
            raise KgError(outcome.detail)
        [paper] = self._graph.papers.add([Arrival(record, prepared=outcome.prepared)])
        if paper is None:
            raise KgError("the store already has a later version of this paper")
        done = replace(upload, state="done", paper_iri=str(paper), title=record.paper.title)
        return replace(done, results=len(record.results), warnings=record.warnings)

    def _started(self) -> "Batch":
        from kg.batch import Batch

        with self._lock:
            if self._is_closed:
                raise KgError("the server has stopped")
            self._batch = self._batch or Batch(self._settings, jobs=1)
            return self._batch

    def _note(self, upload: Upload) -> None:
        with self._lock:
            self._uploads[upload.id] = upload
