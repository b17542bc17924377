"""From inputs to paper files. Downloads and archives are opened only when their turn comes."""

import shutil
import tempfile
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from kg.batch.archives import FULL_DISK, Allowance, is_archive, unpack
from kg.batch.content import content_digest
from kg.batch.inputs import Input, shown
from kg.batch.limits import MAX_ARCHIVE_DEPTH, MAX_PAPER_BYTES
from kg.ontology.records import Paper
from kg.ontology.support.errors import UnreadablePaperError

if TYPE_CHECKING:
    from kg.batch.downloads import Downloader


@dataclass(frozen=True)
class PaperFile:
    source: str
    path: Path
    digest: str
    arxiv: tuple[str, int | None] | None
    is_temporary: bool
    description: Paper | None = None


@dataclass(frozen=True)
class Failure:
    source: str
    cause: str


@dataclass(frozen=True)
class Unpacked:
    """Follows an archive's papers. The folder can go once they are done."""

    folder: Path

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


class PaperFiles:
    def __init__(
        self,
        inputs: list[Input],
        scratch: Path,
        downloads: Path | None,
        refresh: bool,
        known: Container[str],
    ) -> None:
        """`known` holds digests of single papers. An archive among them needs no unpacking."""
        self._known = known
        self.expected = len(inputs)
        """How many papers there are, counting each archive that is yet to be opened as one."""
        self._inputs, self._scratch = inputs, scratch
        self._downloads, self._refresh = downloads or scratch / "downloads", refresh
        self._downloader: Downloader | None = None

    def __iter__(self) -> Iterator[PaperFile | Failure | Unpacked]:
        try:
            yield from self._open_all(self._inputs, 0, None)
        finally:
            if self._downloader:
                self._downloader.close()

    def _open_all(
        self, inputs: Iterable[Input], depth: int, allowance: Allowance | None
    ) -> Iterator[PaperFile | Failure | Unpacked]:
        for item in inputs:
            try:
                yield from self._open(item, depth, allowance)
            except UnreadablePaperError as error:
                yield Failure(item.source, str(error))
            except FileNotFoundError:
                yield Failure(item.source, "there is no such file")
            except OSError as error:
                if error.errno in FULL_DISK:
                    raise
                yield Failure(item.source, f"it cannot be read ({error.strerror or error})")

    def _open(
        self, item: Input, depth: int, allowance: Allowance | None
    ) -> Iterator[PaperFile | Failure | Unpacked]:
        if item.error:
            raise UnreadablePaperError(item.error)
        if item.collection:
            from kg.batch.services.listing import papers_of

            listed = papers_of(item.collection, self._opened_downloader())
            self.expected += len(listed) - 1
            yield from self._open_all(listed, depth, allowance)
            return
        path = item.path or self._opened_downloader().fetch(item)
        if is_archive(path) and not self._is_known(path):
            if depth == MAX_ARCHIVE_DEPTH:
                raise UnreadablePaperError(f"archives are nested more than {depth} deep")
            unpacked = Unpacked(Path(tempfile.mkdtemp(dir=self._scratch)))
            allowance = allowance or Allowance(path)
            papers, problem = unpack(path, unpacked.folder, allowance)
            if papers != [path]:
                inside = [
                    Input(f"{item.source}/{shown(p.relative_to(unpacked.folder).as_posix())}", p)
                    for p in papers
                ]
                inside += [replace(item, error=problem)] if problem else []
                self.expected += len(inside) - 1
                yield from self._open_all(inside, depth + 1, allowance)
                yield unpacked
                return
            unpacked.remove()
        is_temporary = path.is_relative_to(self._scratch)
        digest = content_digest(path)
        yield PaperFile(
            item.source, path.absolute(), digest, item.arxiv, is_temporary, item.description
        )

    def _is_known(self, path: Path) -> bool:
        may_be = bool(self._known) and path.stat().st_size <= MAX_PAPER_BYTES
        return may_be and content_digest(path) in self._known

    def _opened_downloader(self) -> "Downloader":
        from kg.batch.downloads import Downloader

        self._downloader = self._downloader or Downloader(self._downloads, refresh=self._refresh)
        return self._downloader
