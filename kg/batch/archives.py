"""Archives that hold several papers, as against one paper's LaTeX source."""

import bz2
import errno
import gzip
import lzma
import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from kg.batch.limits import FREE_ARCHIVE_BYTES, MAX_ARCHIVE_EXPANSION, MAX_ARCHIVE_MEMBERS
from kg.extract.readers import find_papers
from kg.extract.readers.discovery import MAX_MAIN_FILES
from kg.extract.readers.latex.archives import DAMAGE
from kg.extract.readers.latex.sources import TEX_SUFFIXES
from kg.ontology.support.errors import UnreadablePaperError

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OPENERS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\x00": lzma.open}
_COMPRESSED = tuple(_OPENERS)
_PROJECT_SUFFIXES = (".bbl", ".bib", ".bst", ".cls", ".sty")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".eps", ".svg", ".gif", ".mp4")
_TAR_MAGIC = slice(257, 262)
_CHUNK_BYTES = 1 << 20
_MAX_STEPS = 15


class _DamageError(UnreadablePaperError):
    """As against a limit, after which nothing more is read."""


class Allowance:
    """What an archive may unpack to, together with the archives inside it."""

    def __init__(self, path: Path) -> None:
        self._most_bytes = FREE_ARCHIVE_BYTES + MAX_ARCHIVE_EXPANSION * path.stat().st_size
        self._bytes = self._files = 0

    def spend(self, *, files: int = 0, size: int = 0) -> None:
        self._files += files
        self._bytes += size
        if self._files > MAX_ARCHIVE_MEMBERS:
            raise UnreadablePaperError(
                f"the archive holds more than the limit of {MAX_ARCHIVE_MEMBERS:,} files"
            )
        if self._bytes > self._most_bytes:
            raise UnreadablePaperError(
                f"the archive unpacks to more than the limit of {self._most_bytes:,} bytes"
            )


class _Metered:
    """Bounds what tarfile reads and skips, which is as much as a header tells it to."""

    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance
        self.tell = stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _CHUNK_BYTES:
            raise tarfile.ReadError("a header is too long")
        self.last_read = self._stream.read(size)
        return self.last_read

    def seek(self, position: int) -> int:
        self._allowance.spend(size=max(0, position - self.tell()))
        return self._stream.seek(position)


def is_archive(path: Path) -> bool:
    if path.suffix.lower() in (".pdf", *TEX_SUFFIXES) or not path.is_file():
        return False
    head = _head(path)
    return head.startswith((*_ZIP, *_COMPRESSED)) or head[_TAR_MAGIC] == b"ustar"


def unpack(path: Path, folder: Path, allowance: Allowance) -> tuple[list[Path], str | None]:
    """The papers, put into `folder`, and what kept the rest of the archive from being read.

    For one paper's LaTeX source, that paper is `path` itself.
    """
    problem = None
    try:
        _unpack(path, folder, allowance)
    except UnreadablePaperError as error:
        problem = str(error)
    papers = find_papers([folder])
    if _is_one_project(papers) and problem is None:
        # The LaTeX reader opens the formats that arXiv uses, and no other.
        if not _head(path).startswith(_COMPRESSED[1:]):
            return [path], None
        papers = [paper for paper in papers if paper.suffix.lower() in TEX_SUFFIXES]
    return papers, problem or (None if papers else "the archive holds no papers")


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(tarfile.BLOCKSIZE)


def _is_one_project(papers: list[Path]) -> bool:
    """A project may hold a supplement, and PDFs that it no longer uses as figures."""
    mains = [paper for paper in papers if paper.suffix.lower() in TEX_SUFFIXES]
    homes = {main.parent for main in mains}
    if len(homes) != 1 or len(mains) > MAX_MAIN_FILES:
        return False
    home = homes.pop()
    is_typeset = any(file.suffix.lower() in _PROJECT_SUFFIXES for file in home.iterdir())
    return len(papers) == 1 or (is_typeset and all(home in paper.parents for paper in papers))


def _unpack(path: Path, folder: Path, allowance: Allowance) -> None:
    with _explained(folder):
        if _head(path).startswith(_ZIP):
            _unzip(path, folder, allowance)
        else:
            _untar(path, folder, allowance)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, NotImplementedError):
        raise _DamageError("the archive is encrypted or oddly compressed") from None
    except DAMAGE as error:
        if isinstance(error, OSError) and error.errno in FULL_DISK:
            raise OSError(error.errno, error.strerror, str(folder)) from None
        raise _DamageError(f"the archive is damaged or cut short ({error})") from None


def _unzip(path: Path, folder: Path, allowance: Allowance) -> None:
    """Members are compressed one by one, so those after a damaged one can still be read."""
    lost: dict[str, _DamageError] = {}
    with zipfile.ZipFile(path) as archive:
        allowance.spend(files=len(archive.infolist()))
        for entry in archive.infolist():
            if entry.filename.endswith("/") or stat.S_ISLNK(entry.external_attr >> 16):
                continue
            try:
                with _explained(folder), archive.open(entry) as content:
                    _copy(content, _place(folder, _zip_name(entry)), allowance)
            except _DamageError as error:
                lost[_zip_name(entry)] = error
    if lost:
        name, first = next(iter(lost.items()))
        more = f" and {len(lost) - 1:,} more" * (len(lost) > 1)
        raise UnreadablePaperError(f"{first}, so {name}{more} could not be read")


def _untar(path: Path, folder: Path, allowance: Allowance) -> None:
    """A tar, compressed or not, or one compressed file. Links and devices are left out."""
    head = _head(path)
    opener: Any = next((o for magic, o in _OPENERS.items() if head.startswith(magic)), open)
    with opener(path, "rb") as stream:
        start = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        if start[_TAR_MAGIC] != b"ustar":
            _copy(stream, _place(folder, _lone_name(path, start)), allowance)
            return
        metered: Any = _Metered(stream, allowance)
        with tarfile.open(fileobj=metered, mode="r:") as archive:
            for member in archive:
                allowance.spend(files=1)
                if member.isfile() and (content := archive.extractfile(member)):
                    _copy(content, _place(folder, member.name), allowance)
        # tarfile stops without a word at a damaged header, and before the compression's checksum.
        if metered.last_read != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it has no end mark")
        while chunk := stream.read(_CHUNK_BYTES):
            allowance.spend(size=len(chunk))


def _copy(content: IO[bytes], target: Path | None, allowance: Allowance) -> None:
    if target is None:
        return
    try:
        with target.open("wb") as file:
            while chunk := content.read(_CHUNK_BYTES):
                allowance.spend(size=len(chunk))
                file.write(chunk)
    except BaseException:
        target.unlink(missing_ok=True)
        raise


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 names without saying so."""
    with suppress(UnicodeError):
        if not entry.flag_bits & 0x800:
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _lone_name(path: Path, start: bytes) -> str:
    """Of one compressed file. arXiv serves LaTeX so, under the paper's id."""
    if Path(path.stem).suffix.lower() in (".pdf", ".xml", ".tei", *TEX_SUFFIXES):
        return path.stem
    return f"{path.stem}{'.pdf' if start.startswith(b'%PDF-') else '.tex'}"


def _place(folder: Path, name: str) -> Path | None:
    """A free path inside `folder`, whatever the name says. None for a file that nothing reads."""
    steps = [step for step in re.split(r"[/\\:]", name) if step not in ("", ".", "..")]
    if not steps or name.lower().endswith(_PICTURE_SUFFIXES):
        return None
    *folders, last = (os.fsdecode(os.fsencode(step)[-200:]) for step in steps[-_MAX_STEPS:])
    for step in folders:
        folder /= f"{step}-folder" if (folder / step).is_file() else step
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / last
    if path.exists():
        path = path.with_name(f"{path.stem} ({sum(1 for _ in folder.iterdir())}){path.suffix}")
    return path
