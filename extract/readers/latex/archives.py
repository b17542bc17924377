"""The source files in an arXiv archive (tar, gzip or zip), read into memory and never unpacked."""

import gzip
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from kg.extract.readers.latex.sources import MAX_SOURCE_BYTES, TEX_SUFFIXES
from kg.ontology.support.errors import UnreadablePaperError

MAX_MEMBERS = 20_000
MAX_UNPACKED_BYTES = 1_000_000_000
DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, ValueError, OverflowError, OSError),
)
"""All that the standard library raises on a damaged archive."""

_SOURCE_SUFFIXES = (*TEX_SUFFIXES, ".sty", ".bbl", ".txt", ".tab", ".inc", ".def")
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_TAR_MAGIC = slice(257, 262)


def is_archive(head: bytes) -> bool:
    return head.startswith((_GZIP, _ZIP)) or head[_TAR_MAGIC] == b"ustar"


def read_archive(path: Path) -> dict[str, bytes]:
    """The archive's source files by their relative paths."""
    files: dict[str, bytes] = {}
    kept = 0
    try:
        for name, member in _members(path):
            data = member.read(MAX_SOURCE_BYTES - kept + 1)
            kept += len(data)
            if kept > MAX_SOURCE_BYTES:
                raise UnreadablePaperError(
                    f"the archive holds more than {MAX_SOURCE_BYTES:,} bytes of LaTeX"
                )
            files[posixpath.normpath(name)] = data
    except DAMAGE as error:
        raise UnreadablePaperError(f"the archive is damaged or cut short ({error})") from error
    except (RuntimeError, NotImplementedError) as error:
        raise UnreadablePaperError("the archive is encrypted or oddly compressed") from error
    return files


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with path.open("rb") as file:
        magic = file.read(len(_ZIP))
    if magic == _ZIP:
        yield from _zip_members(path)
        return
    with gzip.open(path) if magic.startswith(_GZIP) else path.open("rb") as stream:
        is_tar = stream.read(tarfile.BLOCKSIZE)[_TAR_MAGIC] == b"ustar"
        stream.seek(0)
        if not is_tar:
            # arXiv serves a paper of one file as that file, compressed.
            yield "main.tex", io.BytesIO(stream.read(MAX_SOURCE_BYTES + 1))
            return
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                _check_size(count, member.offset_data + member.size)
                is_wanted = member.isfile() and _is_source(member.name)
                if is_wanted and (content := archive.extractfile(member)):
                    yield member.name, content


def _zip_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(path) as archive:
        _check_size(len(archive.infolist()), 0)
        for member in archive.infolist():
            if not member.is_dir() and _is_source(member.filename):
                with archive.open(member) as content:
                    yield member.filename, content


def _is_source(name: str) -> bool:
    base = posixpath.basename(name).lower()
    return not base.startswith(".") and (base.endswith(_SOURCE_SUFFIXES) or "." not in base)


def _check_size(members: int, unpacked: int) -> None:
    if members > MAX_MEMBERS or unpacked > MAX_UNPACKED_BYTES:
        raise UnreadablePaperError(
            f"the archive holds more than {MAX_MEMBERS:,} files or {MAX_UNPACKED_BYTES:,} bytes"
        )
