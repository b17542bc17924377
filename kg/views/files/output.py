"""Where output goes: a stream, or a file that appears whole or not at all."""

import gzip
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

Destination = str | os.PathLike[str] | IO[bytes] | IO[str] | None
"""None is standard output."""


@contextmanager
def binary_output(destination: Destination, *, compress: bool = False) -> Iterator[IO[bytes]]:
    """A file whose name ends in .gz is gzipped, without a time or name that would vary."""
    if isinstance(destination, str | os.PathLike):
        compress = compress or Path(destination).suffix == ".gz"
    with _opened(destination) as stream:
        if compress:
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield stream


@contextmanager
def text_output(destination: Destination) -> Iterator[IO[str]]:
    if destination is None:
        yield sys.stdout
        return
    with binary_output(destination) as stream, as_text(stream) as text:
        yield text


@contextmanager
def as_text(stream: IO[bytes]) -> Iterator[IO[str]]:
    """Leaves the stream open."""
    text = io.TextIOWrapper(cast(Any, stream), "utf-8", "backslashreplace", newline="")
    try:
        yield text
    finally:
        text.detach()


@contextmanager
def _opened(destination: Destination) -> Iterator[IO[bytes]]:
    if isinstance(destination, str | os.PathLike):
        with _replacing(Path(destination)) as file:
            yield file
        return
    stream: Any = destination or sys.stdout
    if hasattr(stream, "buffer"):
        stream.flush()
        yield stream.buffer
    elif isinstance(stream, io.TextIOBase):
        collected = io.BytesIO()
        yield collected
        stream.write(collected.getvalue().decode())
    else:
        yield stream
    stream.flush()


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.is_symlink() or (path.exists() and not path.is_file()):
        with path.open("wb") as file:  # Such as /dev/stdout or a pipe.
            yield file
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(partial)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
