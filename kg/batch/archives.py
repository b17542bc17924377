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
import zlib
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from kg.batch.limits import FREE_ARCHIVE_BYTES, MAX_ARCHIVE_EXPANSION, MAX_ARCHIVE_MEMBERS
from kg.extract.readers import find_papers
from kg.extract.readers.discovery import MAX_MAIN_FILES
from kg.extract.readers.latex.sources import TEX_SUFFIXES
from kg.ontology.errors import UnreadablePaperError

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OPENERS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\x00": lzma.open}
_COMPRESSED = tuple(_OPENERS)
_PROJECT_SUFFIXES = (".bbl", ".bib", ".bst", ".cls", ".sty")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".eps", ".svg", ".gif", ".mp4")
_CHUNK_BYTES = 1 << 20
_MAX_STEPS = 15


def is_archive(path: Path) -> bool:
    if path.suffix.lower() in (".pdf", *TEX_SUFFIXES) or not path.is_file():
        return False
    head = _head(path)
    return head.startswith((*_ZIP, *_COMPRESSED)) or head[257:262] == b"ustar"


def unpack(path: Path, folder: Path) -> tuple[list[Path], str | None]:
    """The papers, put into `folder`, and what kept the rest of the archive from being read.

    For one paper's LaTeX source, that paper is `path` itself.
    """
    problem = None
    try:
        _unpack(path, folder)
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


def _unpack(path: Path, folder: Path) -> None:
    allowed = FREE_ARCHIVE_BYTES + MAX_ARCHIVE_EXPANSION * path.stat().st_size
    left = allowed
    target = None
    members = _members(path)
    try:
        for count, (name, member) in enumerate(members, 1):
            if count > MAX_ARCHIVE_MEMBERS:
                raise UnreadablePaperError(
                    f"the archive holds more than the limit of {MAX_ARCHIVE_MEMBERS:,} files"
                )
            target = _place(folder, name) if member else None
            with ExitStack() as stack:
                file = stack.enter_context(target.open("wb")) if target else None
                while member and (chunk := member.read(_CHUNK_BYTES)):
                    left -= len(chunk)
                    if left < 0:
                        raise UnreadablePaperError(
                            f"the archive unpacks to more than the limit of {allowed:,} bytes"
                        )
                    if file:
                        file.write(chunk)
            target = None
    except (RuntimeError, NotImplementedError):
        raise UnreadablePaperError("the archive is encrypted or oddly compressed") from None
    except (
        *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
        *(EOFError, ValueError, OSError),
    ) as error:
        if isinstance(error, OSError) and error.errno in FULL_DISK:
            raise OSError(error.errno, error.strerror, str(folder)) from None
        raise UnreadablePaperError(f"the archive is damaged or cut short ({error})") from None
    finally:
        members.close()
        if target:
            target.unlink(missing_ok=True)


def _members(path: Path) -> Generator[tuple[str, IO[bytes] | None], None, None]:
    """Links, folders and devices have no content."""
    head = _head(path)
    if head.startswith(_ZIP):
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if entry.is_dir() or stat.S_ISLNK(entry.external_attr >> 16):
                    yield entry.filename, None
                    continue
                with zipped.open(entry) as content:
                    yield _zip_name(entry), content
        return
    opener: Any = next((o for magic, o in _OPENERS.items() if head.startswith(magic)), open)
    with opener(path, "rb") as stream:
        start = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        if start[257:262] != b"ustar":
            yield _lone_name(path, start), stream
            return
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            for member in tar:
                yield member.name, tar.extractfile(member) if member.isfile() else None
            # Python takes a tar that stops at a header for a whole one.
            stream.seek(tar.offset)
            if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("it has no end mark")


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
